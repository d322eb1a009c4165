#include "nodemanager/settings.h"

#include <unistd.h>

#include <array>
#include <climits>

#include "common/keys.h"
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

// Hadoop's own default for both amounts is -1, which sites copy.
template <typename KeyType>
int64_t ReadAmount(SettingsReader& reader, const KeyType& key) {
  return reader.Find(key.name) == "-1" ? *key.Parse(key.default_value) : reader.Get(key);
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
      .capacity{ReadAmount(reader, keys::kNodeMemory), ReadAmount(reader, keys::kNodeVcores)},
      .local_folders = reader.Get(keys::kLocalFolders),
      .log_folders = reader.Get(keys::kLogFolders),
      .log_retention = reader.Get(keys::kLogRetention),
      .delete_delay = reader.Get(keys::kDeleteDelay),
      .cache_bytes = reader.Get(keys::kCacheSize) * SizeKey::kMb,
      .max_unpacked_bytes = reader.Get(keys::kMaxUnpackedSize),
      .fetch_threads = reader.Get(keys::kFetchThreads),
      .environment = SiteEnvironment::Read(reader),
      .keeper_limits = {reader.Get(keys::kKillGrace)},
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
  if (settings.recovers) {
    settings.is_supervised = reader.Get(keys::kNodeSupervised);
    // By then the ResourceManager has written the node's containers off.
    settings.keeper_limits.patience = reader.Get(keys::kNodeExpiry);
  }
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
