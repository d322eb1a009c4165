// Files that a user names for results.

#pragma once

#include <span>
#include <string_view>

#include "common/files.h"
#include "common/status.h"

namespace heddle::cli {

// Fails if WriteOutputFile() would, or if `path` is one of `taken`. It leaves nothing behind, so
// that an interrupted run does not either.
Status CheckOutputFile(const fs::path& path, std::span<const fs::path> taken);

// A plain file is replaced whole or not at all. A link, a pipe or a device is written through.
Status WriteOutputFile(const fs::path& path, std::string_view content);

}  // namespace heddle::cli
