#include "cli/local_conf.h"

#include <functional>
#include <map>

#include "common/config.h"
#include "common/keys.h"
#include "common/xml.h"
#include "rpc/net/socket.h"

namespace heddle::cli {
namespace {

constexpr const char* kHost = "127.0.0.1";
constexpr int kHadoopPort = 8030;

// Below the ports that the kernel hands out, so that they are still free at the next start.
constexpr int kFirstPort = 20000;
constexpr int kPortSets = 3000;
constexpr int kPortsPerSet = 4;

bool AreFree(int first_port) {
  for (int port = first_port; port < first_port + kPortsPerSet; ++port) {
    if (!rpc::Listener::Bind({{kHost, port}}, nullptr).ok()) return false;
  }
  return true;
}

// The search starts where the folder's name says, so that clusters started together differ.
Result<int> ChoosePorts(const fs::path& folder) {
  if (folder == DefaultLocalFolder() && AreFree(kHadoopPort)) return kHadoopPort;
  const int start = static_cast<int>(fs::hash_value(folder) % kPortSets);
  for (int i = 0; i < kPortSets; ++i) {
    const int port = kFirstPort + (start + i) % kPortSets * kPortsPerSet;
    if (AreFree(port)) return port;
  }
  return Error(Code::kUnavailable, "No ports are free on {}", kHost);
}

Status WriteSite(const fs::path& path, const std::map<std::string_view, std::string>& properties) {
  std::error_code error;
  if (fs::exists(path, error)) return {};
  std::string xml =
      "<?xml version=\"1.0\"?>\n"
      "<!-- Edit freely: `heddle local` writes this file only if it is missing. -->\n"
      "<configuration>\n";
  for (const auto& [name, value] : properties) {
    // Only the attribute form can set an empty value.
    xml += value.empty() ? fmt::format("  <property name=\"{}\" value=\"\"/>\n", name)
                         : fmt::format(
                               "  <property>\n    <name>{}</name>\n    <value>{}</value>\n"
                               "  </property>\n",
                               name, EscapeXml(value));
  }
  RETURN_IF_ERROR(WriteFile(path, xml + "</configuration>\n"));
  fs::permissions(path, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add,
                  error);
  return {};
}

}  // namespace

fs::path DefaultLocalFolder() { return DefaultStateFolder() / "local"; }

Status WriteLocalConf(const fs::path& folder) {
  const fs::path conf = folder / "conf";
  RETURN_IF_ERROR(MakeFolder(conf));
  ASSIGN_OR_RETURN(const int port, ChoosePorts(folder));
  RETURN_IF_ERROR(WriteSite(conf / "core-site.xml", {{keys::kStateFolder.name, folder / "tmp"}}));
  RETURN_IF_ERROR(WriteSite(conf / "mapred-site.xml",
                            {{"mapreduce.framework.name", "yarn"},
                             {"yarn.app.mapreduce.am.staging-dir", "${hadoop.tmp.dir}/staging"},
                             // With no history server, a client must not wait for one.
                             {"mapreduce.jobhistory.address", ""}}));
  return WriteSite(conf / "yarn-site.xml",
                   {{keys::kManagerHost.name, kHost},
                    {keys::kMasterAddress.name, Address{kHost, port}.ToString()},
                    {keys::kGrpcAddress.name, Address{kHost, port + 1}.ToString()},
                    {keys::kClientAddress.name, Address{kHost, port + 2}.ToString()},
                    {keys::kAdminAddress.name, Address{kHost, port + 3}.ToString()},
                    {keys::kAuxServices.name, "mapreduce_shuffle"}});
}

}  // namespace heddle::cli
