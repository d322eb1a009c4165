#pragma once

#include <memory>

#include "resourcemanager/store/format.h"
#include "resourcemanager/store/settings.h"

namespace heddle::resourcemanager {

// A site's store, open and read. `where` is for messages.
struct StoredState {
  static Result<StoredState> Read(std::unique_ptr<rpc::Store> store, const StoreSettings& where,
                                  const ResourceTypes& types);

  // The same for a ResourceManager that starts. It fails on any damage, and else raises the epoch.
  static Result<StoredState> Claim(std::unique_ptr<rpc::Store> store, const StoreSettings& where,
                                   const ResourceTypes& types);

  std::unique_ptr<rpc::Store> store;  // Null if the site has turned recovery off.
  StoreContents contents;
};

// For a tool. A store that a ResourceManager uses cannot be opened, except to read ZooKeeper's.
Result<std::unique_ptr<rpc::Store>> OpenExistingStore(const StoreSettings& settings, bool to_write);

}  // namespace heddle::resourcemanager
