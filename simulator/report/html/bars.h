#pragma once

#include <string>

#include "simulator/report/comparison.h"

namespace heddle::simulator::html {

// Three charts with a row for each variant: makespan, job times and fairness.
std::string Bars(const Comparison& comparison);

}  // namespace heddle::simulator::html
