#include "resourcemanager/store/stored_state.h"

#include "common/text.h"
#include "resourcemanager/zoo/zoo_store.h"
#include "rpc/net/event_loop.h"
#include "rpc/store/rocks_store.h"

namespace heddle::resourcemanager {
namespace {

Result<std::unique_ptr<rpc::Store>> OpenZooStore(const ZooSettings& site, bool to_write) {
  ASSIGN_OR_RETURN(const ZooSettings settings, site.WithOwnPassword());
  const auto lease = std::make_shared<ZooLease>(settings, [] {});
  const Time deadline = rpc::Now() + settings.timeout;
  Result<ZooLease::Term> term = lease->Observe();
  while (term.status().code() == Code::kUnavailable && rpc::Now() < deadline)
    term = lease->Observe();
  RETURN_IF_ERROR(term.status());
  if (to_write) {
    if (const std::optional<std::string>& holder = term->holder) {
      return Error(Code::kUnavailable,
                   "The store in {} is in use by {}. Stop every ResourceManager first", settings,
                   *holder);
    }
    RETURN_IF_ERROR(lease->Claim(*term, "heddle state"));
  }
  return std::unique_ptr<rpc::Store>(std::make_unique<ZooStore>(lease));
}

}  // namespace

Result<StoredState> StoredState::Read(std::unique_ptr<rpc::Store> store, const StoreSettings& where,
                                      const ResourceTypes& types) {
  Result<StoreContents> contents = ReadContents(*store, types);
  RETURN_IF_ERROR(contents.status().In(fmt::format("The store in {} cannot be read", where)));
  return StoredState{std::move(store), std::move(*contents)};
}

Result<StoredState> StoredState::Claim(std::unique_ptr<rpc::Store> store,
                                       const StoreSettings& where, const ResourceTypes& types) {
  ASSIGN_OR_RETURN(StoredState state, Read(std::move(store), where, types));
  if (!state.contents.damaged.empty()) {
    return Error(Code::kFailed,
                 "The store in {} has damaged records. `heddle state remove` takes out an "
                 "application's:\n{}",
                 where, Join(state.contents.damaged, "\n"));
  }
  const Status written = state.store->Write(EncodeEpoch(++state.contents.epoch));
  RETURN_IF_ERROR(written.In(fmt::format("The store in {} cannot be written", where)));
  return state;
}

Result<std::unique_ptr<rpc::Store>> OpenExistingStore(const StoreSettings& settings,
                                                      bool to_write) {
  if (!settings.recovers) return Status(Code::kInvalid, "These settings have recovery off");
  if (settings.zoo) return OpenZooStore(*settings.zoo, to_write);
  if (ListFolder(settings.folder).empty()) {
    return Error(Code::kInvalid, "There is no store in {} that this account can read", settings);
  }
  return rpc::OpenRocksStore(settings.folder, rpc::Outlives::kPowerLoss);
}

}  // namespace heddle::resourcemanager
