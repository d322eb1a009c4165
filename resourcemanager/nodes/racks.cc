#include "resourcemanager/nodes/racks.h"

#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/net/socket.h"
#include "rpc/shell.h"

namespace heddle::resourcemanager {
namespace {

constexpr const char* kDefaultRack = "/default-rack";
constexpr int kWorkers = 4;
constexpr int kScriptSeconds = 30;

std::string AsRack(const std::string& name) { return name.starts_with('/') ? name : "/" + name; }

// Hadoop looks a host up by its IPv4 address, so that is what sites' scripts and tables expect.
std::string NumberOf(const std::string& host) {
  for (const std::string& number : rpc::AddressesOf(host)) {
    if (number.find(':') == std::string::npos) return number;
  }
  return host;
}

void ReadTable(const fs::path& path, SettingsReader& reader, Topology& topology) {
  std::ifstream file(path);
  if (!file) {
    return reader.Warn(
        keys::kTopologyTable.name,
        fmt::format("{} cannot be read, so all nodes are in one rack", path.string()));
  }
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    std::istringstream stream(line.substr(0, line.find('#')));
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (words.size() == 2) {
      topology.table[words[0]] = AsRack(words[1]);
    } else if (!words.empty()) {
      reader.AddWarning(fmt::format("{}:{}: this is not a host and a rack", path.string(), number));
    }
  }
}

}  // namespace

Topology Topology::Read(SettingsReader& reader) {
  Topology topology;
  const fs::path& folder = reader.config().folder();
  const std::string name = reader.Get(keys::kTopologyClass);
  if (name.ends_with("TableMapping")) {
    ReadTable(folder / reader.Get(keys::kTopologyTable), reader, topology);
  } else if (!name.ends_with("ScriptBasedMapping")) {
    reader.Warn(
        keys::kTopologyClass.name,
        "only ScriptBasedMapping and TableMapping are served, so all nodes are in one rack");
  } else if (const std::string script = reader.Get(keys::kTopologyScript); !script.empty()) {
    topology.script = folder / script;
    if (access(topology.script.c_str(), X_OK) != 0) {
      reader.Warn(keys::kTopologyScript.name, ErrnoError("run " + script).message());
    }
  }
  return topology;
}

void Racks::Find(const std::string& host, absl::AnyInvocable<void(std::string)> done) {
  if (topology_.script.empty() && topology_.table.empty()) return done(kDefaultRack);
  if (const auto rack = known_.find(host); rack != known_.end()) return done(rack->second);
  if (workers_ == nullptr) workers_ = std::make_unique<rpc::WorkerPool>(kWorkers);
  workers_->Post([this, host, done = std::move(done)]() mutable {
    rpc::EventLoop::Main().Post(
        [this, host, rack = LookUp(host), done = std::move(done)]() mutable {
          if (rack.ok()) return done(known_[host] = *rack);
          LOG(WARNING) << host << " goes in " << kDefaultRack << ": " << rack.status().message();
          done(kDefaultRack);
        });
  });
}

Result<std::string> Racks::LookUp(const std::string& host) const {
  const std::string number = NumberOf(host);
  if (topology_.script.empty()) {
    auto rack = topology_.table.find(number);
    if (rack == topology_.table.end()) rack = topology_.table.find(host);
    return std::string(rack == topology_.table.end() ? kDefaultRack : rack->second);
  }
  const rpc::CommandResult result =
      rpc::RunCommand(ShellQuote(topology_.script.native()) + " " + ShellQuote(number),
                      std::chrono::seconds(kScriptSeconds));
  std::string rack;
  std::istringstream(result.succeeded ? result.output : "") >> rack;
  if (!rack.empty()) return AsRack(Truncate(rack, 255));
  return Error(Code::kFailed, "{} failed, took over {} s or printed no rack",
               topology_.script.string(), kScriptSeconds);
}

}  // namespace heddle::resourcemanager
