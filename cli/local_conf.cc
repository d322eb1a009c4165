#include "cli/local_conf.h"

#include <functional>
#include <vector>

#include "common/config.h"
#include "common/keys.h"
#include "common/xml.h"
#include "resourcemanager/zoo/settings.h"
#include "rpc/net/socket.h"

namespace heddle::cli {
namespace {

constexpr const char* kHost = "127.0.0.1";
constexpr int kHadoopPort = 8030;

// Below the ports that the kernel hands out, so that they are still free at the next start.
constexpr int kFirstPort = 20000;
constexpr int kPortSets = 1000;
constexpr int kPortsPerManager = 5;
constexpr int kPortsPerSet = 2 * kPortsPerManager + 1;  // The last is for ZooKeeper.

using Properties = std::vector<std::pair<std::string, std::string>>;

bool AreFree(int first_port, int count) {
  for (int port = first_port; port < first_port + count; ++port) {
    if (!rpc::Listener::Bind({{kHost, port}}, nullptr).ok()) return false;
  }
  return true;
}

// The search starts where the folder's name says, so that clusters started together differ.
Result<int> ChoosePorts(const fs::path& folder, bool ha) {
  if (!ha && folder == DefaultLocalFolder() && AreFree(kHadoopPort, kPortsPerManager))
    return kHadoopPort;
  const int start = static_cast<int>(fs::hash_value(folder) % kPortSets);
  for (int i = 0; i < kPortSets; ++i) {
    const int port = kFirstPort + (start + i) % kPortSets * kPortsPerSet;
    if (AreFree(port, kPortsPerSet)) return port;
  }
  return Error(Code::kUnavailable, "No ports are free on {}", kHost);
}

Status WriteSite(const fs::path& path, const Properties& properties) {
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

// `suffix` ends each key.
void AddAddresses(int port, const std::string& suffix, Properties& site) {
  for (const AddressKey* key : {&keys::kMasterAddress, &keys::kGrpcAddress, &keys::kClientAddress,
                                &keys::kAdminAddress, &keys::kWebAddress}) {
    site.emplace_back(fmt::format("{}{}", key->name, suffix), Address{kHost, port++}.ToString());
  }
}

Status AddHa(const fs::path& folder, int port, Properties& site) {
  // It is kept with ZooKeeper's data, which others may not read either.
  const fs::path password = folder / "zookeeper/password";
  const int zoo_port = port + kPortsPerSet - 1;
  RETURN_IF_ERROR(resourcemanager::MakePasswordFile(password));
  std::error_code error;
  fs::permissions(password.parent_path(), fs::perms::owner_all, error);
  RETURN_IF_ERROR(SystemError(error, "keep others out of " + password.parent_path().string()));
  // Java reads this file as Latin-1, so it names no folder but its own working one.
  RETURN_IF_ERROR(
      WriteFile(folder / "conf" / kZooKeeperFile,
                fmt::format("dataDir=data\nclientPortAddress={}\nclientPort={}\ntickTime=2000\n"
                            "admin.enableServer=false\nautopurge.purgeInterval=1\n",
                            kHost, zoo_port)));
  site.emplace_back(keys::kHaEnabled.name, "true");
  site.emplace_back(keys::kManagerIds.name, "rm1,rm2");
  site.emplace_back(keys::kZooAddress.name, Address{kHost, zoo_port}.ToString());
  site.emplace_back(keys::kZooAuth.name, "@" + password.string());
  AddAddresses(port, ".rm1", site);
  AddAddresses(port + kPortsPerManager, ".rm2", site);
  return {};
}

}  // namespace

fs::path DefaultLocalFolder() { return DefaultStateFolder() / "local"; }

Status WriteLocalConf(const fs::path& folder, bool ha) {
  const fs::path conf = folder / "conf";
  RETURN_IF_ERROR(MakeFolder(conf));
  RETURN_IF_ERROR(
      WriteSite(conf / "core-site.xml", {{std::string(keys::kStateFolder.name), folder / "tmp"}}));
  RETURN_IF_ERROR(WriteSite(conf / "mapred-site.xml",
                            {{"mapreduce.framework.name", "yarn"},
                             {"yarn.app.mapreduce.am.staging-dir", "${hadoop.tmp.dir}/staging"},
                             // With no history server, a client must not wait for one.
                             {"mapreduce.jobhistory.address", ""}}));
  std::error_code error;
  if (fs::exists(conf / "yarn-site.xml", error)) return {};
  ASSIGN_OR_RETURN(const int port, ChoosePorts(folder, ha));
  Properties site;
  site.emplace_back(keys::kAuxServices.name, "mapreduce_shuffle");
  site.emplace_back(keys::kDetectHardware.name, "false");  // No node has the machine to itself.
  site.emplace_back(keys::kDiskFull.name,
                    "100");  // Nor the disk, which on a laptop is often nearly full.
  site.emplace_back(keys::kManagerHost.name, kHost);
  if (ha) {
    RETURN_IF_ERROR(AddHa(folder, port, site));
  } else {
    AddAddresses(port, "", site);
  }
  return WriteSite(conf / "yarn-site.xml", site);
}

}  // namespace heddle::cli
