#pragma once

#include <span>

#include "cluster/state.h"

namespace heddle::cluster {

inline constexpr size_t kMaxNameBytes = 1024;

// The least of the cluster's maximum, the queue's, and the largest node.
Resources LargestContainer(const State& state, const scheduler::Queue& leaf);

// Checks the rows of a submission or an allocate call, rounds their sizes and finds their pools. A
// row with no label gets `label` or, if that is empty, the queue's default.
Status NormalizeAsks(State& state, const scheduler::Queue& leaf, const std::string& label,
                     std::span<Ask> asks);

}  // namespace heddle::cluster
