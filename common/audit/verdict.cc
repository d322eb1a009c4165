#include "common/audit/verdict.h"

#include <array>

#include <fmt/core.h>

namespace heddle::audit {

std::string_view Name(Kind kind) {
  constexpr std::array kNames = {"misspelt",    "misplaced", "unknown",
                                 "unsupported", "needless",  "foreign"};
  return kNames.at(static_cast<size_t>(kind));
}

Verdict Suggest(Kind kind, std::string_view meant) {
  return {kind, fmt::format("did you mean {}?", meant)};
}

}  // namespace heddle::audit
