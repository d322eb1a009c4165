#include "common/spelling.h"

#include <algorithm>
#include <cstdlib>

#include <absl/strings/ascii.h>

namespace heddle {
namespace {

bool SameLetter(char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); }

// Branches only where the words differ, so the cost is small for the few `slips` that we allow.
bool IsWithin(std::string_view a, std::string_view b, int slips) {
  if (std::abs(std::ssize(a) - std::ssize(b)) > slips) return false;
  const size_t same = std::ranges::mismatch(a, b, SameLetter).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return true;
  if (slips-- == 0) return false;
  const bool swapped =
      a.size() > 1 && b.size() > 1 && SameLetter(a[0], b[1]) && SameLetter(a[1], b[0]);
  return IsWithin(a.substr(1), b.substr(1), slips) || IsWithin(a.substr(1), b, slips) ||
         IsWithin(a, b.substr(1), slips) || (swapped && IsWithin(a.substr(2), b.substr(2), slips));
}

}  // namespace

std::optional<std::string> Nearest(std::string_view word,
                                   std::span<const std::string_view> candidates) {
  const int most = word.size() < 3 ? 0 : std::clamp(static_cast<int>(word.size() / 5), 1, 3);
  for (int slips = 0; slips <= most; ++slips) {
    for (const std::string_view candidate : candidates) {
      if (IsWithin(word, candidate, slips)) return std::string(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace heddle
