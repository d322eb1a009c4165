#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"

namespace heddle::cluster {

// Works every total out afresh from the containers, and names each promise that a settled cluster
// does not keep.
std::vector<std::string> BrokenInvariants(const State& state);

}  // namespace heddle::cluster
