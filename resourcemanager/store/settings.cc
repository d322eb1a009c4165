#include "resourcemanager/store/settings.h"

#include "common/keys.h"

namespace heddle::resourcemanager {

StoreSettings StoreSettings::Read(SettingsReader& reader) {
  const std::string full_name = reader.Get(keys::kStoreClass);
  const std::string name = full_name.substr(full_name.rfind('.') + 1);
  const bool is_zoo = name == "ZKRMStateStore";
  const bool is_disk = name == "FileSystemRMStateStore" || name == "LeveldbRMStateStore";
  const bool is_none = name == "NullRMStateStore" || name == "MemoryRMStateStore";
  if (!full_name.empty() && !is_zoo && !is_disk && !is_none) {
    reader.Reject(
        keys::kStoreClass.name,
        "it must be Hadoop's ZKRMStateStore, FileSystemRMStateStore, LeveldbRMStateStore, "
        "MemoryRMStateStore or NullRMStateStore");
  }
  const bool is_ha = reader.Get(keys::kHaEnabled);
  if (is_ha && is_disk) reader.Warn(keys::kStoreClass.name, "under HA the store is in ZooKeeper");

  StoreSettings settings{.recovers = reader.Get(keys::kRecovery) && !is_none};
  if (is_ha || (is_zoo && settings.recovers)) {
    settings.zoo = ZooSettings::Read(reader);
  } else if (settings.recovers) {
    const std::vector<fs::path> folders = reader.Get(keys::kStoreFolder);
    if (folders.size() > 1) reader.Reject(keys::kStoreFolder.name, "it must name one folder");
    // It is made private and RocksDB tidies it, so it must be nobody else's.
    if (!folders.empty()) settings.folder = folders[0] / "heddle-store";
  }
  return settings;
}

}  // namespace heddle::resourcemanager
