#pragma once

#include <string>

#include "simulator/report/comparison.h"

namespace heddle::simulator::html {

// The whole report as one file. It has no script, and loads nothing.
std::string Page(const Comparison& comparison);

}  // namespace heddle::simulator::html
