#include "nodemanager/settings.h"

#include <unistd.h>

#include <array>

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/hardware.h"
#include "rpc/daemon.h"
#include "rpc/managers.h"

namespace heddle::nodemanager {
namespace {

constexpr uintmax_t kStateBytes = 64 << 20;

// A node of a cluster that spans machines must be reached from them, as it is in Hadoop.
void ReadAddresses(SettingsReader& reader, Settings& settings) {
  const auto is_set = [&](const Key& key) { return reader.config().Find(key.name) != nullptr; };
  settings.host = reader.Get(keys::kNodeAddress).host;
  settings.listen = rpc::ReadListenAddress(reader, keys::kNodeAddress, keys::kNodeBindHost);
  settings.web = rpc::ReadListenAddress(reader, keys::kNodeWebAddress, keys::kNodeBindHost);
  if (!settings.access.credential_file().empty() && !is_set(keys::kNodeHost) &&
      !std::ranges::all_of(settings.managers, &Address::IsLoopback)) {
    for (std::string* host :
         {&settings.host, &settings.listen.address.host, &settings.web.address.host}) {
      if (*host == keys::kNodeHost.default_value) *host = "0.0.0.0";
    }
  }
  if (settings.host == "0.0.0.0" || settings.host == "::") settings.host = rpc::FullHostName();
  // Several nodes may share a machine.
  if (!is_set(keys::kNodeWebAddress))
    settings.web.earlier_port = std::exchange(settings.web.address.port, 0);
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

// The one that is in use, wherever the list now has it. Otherwise the first with room.
fs::path FindStateFolder(const std::vector<fs::path>& parents) {
  for (const fs::path& parent : parents) {
    if (!ListFolder(parent / kStateFolderName).empty()) return parent / kStateFolderName;
  }
  for (const fs::path& parent : parents) {
    fs::path existing = parent;
    std::error_code error;
    while (!fs::exists(existing, error) && existing.has_relative_path())
      existing = existing.parent_path();
    const bool has_room = fs::space(existing, error).available >= kStateBytes && !error;
    if (has_room && access((existing / ".").c_str(), W_OK) == 0) return parent / kStateFolderName;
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
      .audit_file = rpc::ReadAuditFile(reader),
      .accounts = AccountRules::Read(reader),
      .health = HealthRules::Read(reader),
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
  settings.sources = SourceSettings::Read(reader, settings.environment.inherited);
  settings.aggregation = Aggregation::Read(reader, settings.sources);
  if (reader.Get(keys::kLogMonitor)) {
    settings.max_log_bytes =
        std::min(reader.Get(keys::kLogFolderLimit), reader.Get(keys::kLogTotalLimit));
    settings.log_watch_interval = reader.Get(keys::kLogMonitorInterval);
  }
  ReadAddresses(reader, settings);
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
