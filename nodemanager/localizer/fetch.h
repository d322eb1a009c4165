#pragma once

#include <cstdint>

#include "nodemanager/localizer/source.h"

namespace heddle::nodemanager {

// Copies or unpacks `asked` to `destination`, with its files read-only and executable. Returns
// the bytes that it takes there. It blocks, and tries again for a while if its source is away.
// `destination` must be alone in its folder. All is done with the user's rights.
Result<int64_t> Fetch(const Resource& asked, const SourceUser& user, const fs::path& destination,
                      const SourceSettings& settings, const UnpackLimits& limits);

}  // namespace heddle::nodemanager
