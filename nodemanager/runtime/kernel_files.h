// Files in /proc and /sys.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/files.h"

namespace heddle::nodemanager {

// It is empty if it cannot be read, as when its process has gone.
std::string ReadKernelFile(const fs::path& path);

// The number that follows `label` at the start of a line, or 0.
int64_t NumberAfter(std::string_view label, const std::string& text);

}  // namespace heddle::nodemanager
