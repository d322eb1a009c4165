#pragma once

#include <memory>

#include "common/settings_reader.h"
#include "resourcemanager/store/format.h"

namespace heddle::resourcemanager {

// A site's store, open and read.
struct StoredState {
  static fs::path ReadFolder(SettingsReader& reader);

  // Makes an empty one if there is none.
  static Result<StoredState> Open(const fs::path& folder, const ResourceTypes& types);

  // The same for a ResourceManager that starts. It fails on any damage, and else raises the epoch.
  static Result<StoredState> Claim(const fs::path& folder, const ResourceTypes& types);

  std::unique_ptr<Store> store;  // Null if the site has turned recovery off.
  StoreContents contents;
};

}  // namespace heddle::resourcemanager
