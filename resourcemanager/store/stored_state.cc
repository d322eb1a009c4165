#include "resourcemanager/store/stored_state.h"

#include "common/keys.h"
#include "common/text.h"
#include "resourcemanager/store/rocks_store.h"

namespace heddle::resourcemanager {

fs::path StoredState::ReadFolder(SettingsReader& reader) {
  const std::vector<fs::path> folders = reader.Get(keys::kStoreFolder);
  // It is made private and RocksDB tidies it, so it must be nobody else's.
  if (folders.size() == 1) return folders[0] / "heddle-store";
  reader.Reject(keys::kStoreFolder.name, "it must name one folder");
  return {};
}

Result<StoredState> StoredState::Open(const fs::path& folder, const ResourceTypes& types) {
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, OpenRocksStore(folder));
  Result<StoreContents> contents = ReadContents(*store, types);
  RETURN_IF_ERROR(
      contents.status().In(fmt::format("The store in {} cannot be read", folder.string())));
  return StoredState{std::move(store), std::move(*contents)};
}

Result<StoredState> StoredState::Claim(const fs::path& folder, const ResourceTypes& types) {
  ASSIGN_OR_RETURN(StoredState state, Open(folder, types));
  if (!state.contents.damaged.empty()) {
    return Error(Code::kFailed,
                 "The store in {} has damaged records. `heddle state remove` takes out an "
                 "application's:\n{}",
                 folder.string(), Join(state.contents.damaged, "\n"));
  }
  const Status written = state.store->Write(EncodeEpoch(++state.contents.epoch));
  RETURN_IF_ERROR(written.In(fmt::format("The store in {} cannot be written", folder.string())));
  return state;
}

}  // namespace heddle::resourcemanager
