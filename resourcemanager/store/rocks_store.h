#pragma once

#include <memory>

#include "common/files.h"
#include "resourcemanager/store/store.h"

namespace heddle::resourcemanager {

// A store in a folder that only this account can read, and only this process may use. It is made if
// the folder has none. A damaged one is an error, and is left as it is.
Result<std::unique_ptr<Store>> OpenRocksStore(const fs::path& folder);

}  // namespace heddle::resourcemanager
