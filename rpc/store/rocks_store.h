#pragma once

#include <memory>

#include "common/files.h"
#include "rpc/store/store.h"

namespace heddle::rpc {

// What a write outlives, once it has returned.
enum class Outlives { kProcess, kPowerLoss };

// A store in a folder that only this account can read, and only this process may use. It is made if
// the folder has none. A damaged one is an error, and is left as it is.
Result<std::unique_ptr<Store>> OpenRocksStore(const fs::path& folder, Outlives outlives);

}  // namespace heddle::rpc
