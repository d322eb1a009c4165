#pragma once

#include <cstdint>

#include "nodemanager/localizer/resource.h"
#include "nodemanager/localizer/unpack.h"

namespace heddle::nodemanager {

// Copies or unpacks `resource` to `destination`, with its files read-only and executable. Returns
// the bytes that it takes there. It blocks.
Result<int64_t> Fetch(const Resource& resource, const fs::path& destination,
                      const UnpackLimits& limits);

}  // namespace heddle::nodemanager
