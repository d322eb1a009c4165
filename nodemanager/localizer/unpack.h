#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "common/files.h"
#include "common/status.h"

namespace heddle::nodemanager {

// What even an empty file is counted as.
inline constexpr int64_t kBlockBytes = 4096;

struct UnpackLimits {
  int64_t max_bytes = 0;
  std::stop_token stop;
};

// Unpacks those entries of a zip or tar archive, gzipped or not, that are `wanted` into `folder`.
// Nothing is written outside that folder: an entry that would be fails the whole archive. Links may
// point anywhere, as those of a Python environment do. Several threads may call `wanted` at once.
Status Unpack(const fs::path& archive, const fs::path& folder, const UnpackLimits& limits,
              const std::function<bool(const std::string&)>& wanted);

}  // namespace heddle::nodemanager
