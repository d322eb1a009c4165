#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heddle {

// The candidate that `word` most likely misspells, if it plausibly misspells any: case aside, one
// slip is allowed in a short word and up to three in a long one. A slip adds, drops or changes a
// letter, or swaps two. Of equally near candidates, the first wins.
std::optional<std::string> Nearest(std::string_view word,
                                   std::span<const std::string_view> candidates);

}  // namespace heddle
