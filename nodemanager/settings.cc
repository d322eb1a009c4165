#include "nodemanager/settings.h"

#include <unistd.h>

#include <array>
#include <climits>

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/hardware.h"
#include "rpc/daemon.h"
#include "rpc/managers.h"

namespace heddle::nodemanager {
namespace {

// A node that listens on every address goes by the machine's name.
std::string PublicName(const std::string& host) {
  if (host != "0.0.0.0" && host != "::") return host;
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

Resources ReadCapacity(SettingsReader& reader) {
  const Resources usual = reader.Get(keys::kDetectHardware)
                              ? Resources{MachineMemoryMb() * 4 / 5, MachineCores()}
                              : Resources{8192, 8};
  const auto read = [&](const auto& key, int64_t otherwise) -> int64_t {
    return reader.Find(key.name) == "-1" ? otherwise : reader.Get(key);
  };
  return {read(keys::kNodeMemory, usual.memory_mb()), read(keys::kNodeVcores, usual.vcores())};
}

KeeperLimits ReadKeeperLimits(SettingsReader& reader, int64_t node_vcores) {
  KeeperLimits limits{.kill_grace = reader.Get(keys::kKillGrace),
                      .check_interval = reader.Get(keys::kMonitorInterval),
                      .memory = {reader.Get(keys::kPhysicalCheck)},
                      .max_processes = reader.Get(keys::kMaxProcesses)};
  if (reader.Get(keys::kVirtualCheck))
    limits.memory.virtual_ratio = reader.Get(keys::kVirtualRatio);
  if (reader.Get(keys::kStrictCpu))
    limits.cores_per_vcore = MachineCores() / static_cast<double>(node_vcores);
  // By then the ResourceManager has written the node's containers off.
  if (reader.Get(keys::kNodeRecovery)) limits.patience = reader.Get(keys::kNodeExpiry);
  return limits;
}

SourceSettings ReadSources(SettingsReader& reader, const Variables& variables) {
  // HDFS's keys are its own affair, so they are kept apart from those that are audited.
  const fs::path& folder = reader.config().folder();
  Config hdfs = Config::LoadDespiteFaults(
      folder, std::to_array<std::string_view>({"core-site.xml", "hdfs-site.xml"}));
  for (const std::string& error : hdfs.errors()) reader.AddError(error);
  SourceSettings sources{NameNodes(std::move(hdfs))};
  const auto home = variables.find("HADOOP_HOME");
  const std::string program = home == variables.end() ? "" : home->second + "/bin/hadoop";
  if (access(program.c_str(), X_OK) == 0) {
    sources.hadoop_command = fmt::format(
        "HADOOP_CONF_DIR={} {}", ShellQuote(fs::absolute(folder).native()), ShellQuote(program));
  }
  return sources;
}

// The one that is in use, wherever the list now has it.
fs::path FindStateFolder(const std::vector<fs::path>& parents) {
  for (const fs::path& parent : parents) {
    if (!ListFolder(parent / kStateFolderName).empty()) return parent / kStateFolderName;
  }
  return parents.empty() ? fs::path() : parents[0] / kStateFolderName;
}

std::string DescribeOrigin(const Config& config) {
  if (config.Find(keys::kGrpcAddress.name) == nullptr &&
      config.Find(keys::kManagerHost.name) == nullptr) {
    return fmt::format(". That is the default, as {} is not set", keys::kManagerHost.name);
  }
  return fmt::format(". That is what {} gives", keys::kGrpcAddress.name);
}

}  // namespace

Settings Settings::Read(SettingsReader& reader) {
  Settings settings{
      .access = rpc::AccessPolicy::Read(reader),
      .managers = rpc::ReadGrpcAddresses(reader),
      .host = PublicName(reader.Get(keys::kNodeAddress).host),
      .listen = rpc::ReadListenAddress(reader, keys::kNodeAddress, keys::kNodeBindHost),
      .http_port = reader.Get(keys::kNodeWebAddress).port,
      .max_call_bytes = static_cast<size_t>(reader.Get(keys::kMaxCallSize)),
      .types = ResourceTypes::Read(reader),
      .capacity = ReadCapacity(reader),
      .local_folders = reader.Get(keys::kLocalFolders),
      .log_folders = reader.Get(keys::kLogFolders),
      .log_retention = reader.Get(keys::kLogRetention),
      .delete_delay = reader.Get(keys::kDeleteDelay),
      .cache_bytes = reader.Get(keys::kCacheSize) * SizeKey::kMb,
      .max_unpacked_bytes = reader.Get(keys::kMaxUnpackedSize),
      .fetch_threads = reader.Get(keys::kFetchThreads),
      .environment = SiteEnvironment::Read(reader),
      .uses_cgroups = reader.Get(keys::kUseCgroups),
      .state_folder = FindStateFolder(reader.Get(keys::kNodeStoreFolder)),
      .recovers = reader.Get(keys::kNodeRecovery),
      .shuffle_keep_alive = reader.Get(keys::kShuffleKeepAlive),
  };
  settings.types.ReadAmounts(reader, "yarn.nodemanager.resource-type.", "", settings.capacity);
  if (const std::string provider = reader.Get(keys::kLabelProvider); provider == "config") {
    settings.label = reader.Get(keys::kNodeLabel);
  } else if (!provider.empty()) {
    reader.Reject(keys::kLabelProvider.name, "only 'config' is served");
  }
  if (settings.managers.size() == 1) settings.manager_hint = DescribeOrigin(reader.config());
  settings.is_supervised = settings.recovers && reader.Get(keys::kNodeSupervised);
  settings.keeper_limits = ReadKeeperLimits(reader, settings.capacity.vcores());
  settings.sources = ReadSources(reader, settings.environment.inherited);
  if (settings.delete_delay < Duration::zero()) settings.delete_delay.reset();
  for (const std::string& service : reader.Get(keys::kAuxServices)) {
    if (service == kShuffleService) {
      settings.shuffle = {{settings.listen.address.host, reader.Get(keys::kShufflePort)},
                          std::string(keys::kShufflePort.name)};
    } else {
      reader.Warn(
          keys::kAuxServices.name,
          fmt::format("only {} is served, so containers that use '{}' will fail{}", kShuffleService,
                      service, service == "mapreduce.shuffle" ? ". That is its old name" : ""));
    }
  }
  return settings;
}

}  // namespace heddle::nodemanager
