// What each fuzz target defines.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::fuzz {

// Valid inputs to start from.
std::vector<std::string> Seeds();

// Returns whether the parser accepted `input`. Aborts if it broke a promise.
bool Run(std::string_view input);

}  // namespace heddle::fuzz
