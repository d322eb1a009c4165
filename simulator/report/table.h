#pragma once

#include <string>
#include <vector>

#include "simulator/report/comparison.h"

namespace heddle::simulator {

enum class Columns { kFew, kAll };

// The headings, then a row for each variant. A column of mishaps is left out if there were none.
std::vector<std::vector<std::string>> Table(const Comparison& comparison, Columns columns);

}  // namespace heddle::simulator
