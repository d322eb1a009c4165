#pragma once

#include <string>

#include "simulator/report/comparison.h"

namespace heddle::simulator::html {

// For each variant, who held the room over time, how many jobs waited, and where it stood still.
// All have the same scales. Its size does not grow with the number of jobs or standstills.
std::string Timelines(const Comparison& comparison);

}  // namespace heddle::simulator::html
