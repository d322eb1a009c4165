#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"

namespace heddle::cluster {

// The promises that a settled state breaks, worked out afresh from its containers and asks.
//
// A limit may be lowered below what is held, so limits are checked for the grants whose sequences
// are above `grants_checked`, which is then brought up to date.
std::vector<std::string> BrokenInvariants(const State& state, int64_t& grants_checked);

// The part of that which is about who waits, and why.
std::vector<std::string> BrokenWaitingInvariants(const State& state, const scheduler::App& app);

}  // namespace heddle::cluster
