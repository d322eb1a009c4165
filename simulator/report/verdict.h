#pragma once

#include <string>
#include <vector>

#include "simulator/report/comparison.h"

namespace heddle::simulator {

// The variants with the shortest makespan, to within half a percent, shortest first. To drop jobs
// is no way to win: only those that finish the most take part.
std::vector<const Variant*> Fastest(const Comparison& comparison);

// What the comparison shows, in one sentence.
std::string Verdict(const Comparison& comparison);

}  // namespace heddle::simulator
