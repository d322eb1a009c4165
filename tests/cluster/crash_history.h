#pragma once

#include <string>
#include <vector>

namespace heddle::cluster {

// A fault in what surrounds the core, to show that the checks notice.
enum class Planted { kNothing, kAnswerBeforeSync, kSameEpoch, kSilentTasks, kForgottenEnds };

// Plays jobs on the real core, with models of a store, nodes and AMs. The ResourceManager crashes
// at any write and loses what it has not synced, and messages come late, twice or never. Returns
// the promises that were broken.
std::vector<std::string> PlayCrashHistory(int seed, Planted planted = Planted::kNothing);

}  // namespace heddle::cluster
