#pragma once

#include <span>

#include "cluster/state.h"

namespace heddle::cluster {

inline constexpr size_t kMaxNameBytes = 1024;

// Checks the rows of a submission or an allocate call, and rounds their sizes in place.
Status NormalizeAsks(const State& state, std::span<Ask> asks);

}  // namespace heddle::cluster
