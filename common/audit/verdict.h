#pragma once

#include <string>
#include <string_view>

namespace heddle::audit {

// Why Heddle does not act on a key. The kinds that most need an operator come first.
enum class Kind {
  kMisspelt,
  kMisplaced,
  kUnknown,      // Neither Heddle nor Hadoop has it, and nothing is near it.
  kUnsupported,  // Hadoop acts on it.
  kNeedless,     // Nothing is lost without it.
  kForeign,      // It is for clients, HDFS or MapReduce, or is the site's own variable. No fault.
};

// "misspelt", "misplaced" and so on.
std::string_view Name(Kind kind);

struct Verdict {
  Kind kind = Kind::kUnknown;
  std::string reason;  // Reads well for one key or for several.
};

// `kind`, with the key that was likely meant.
Verdict Suggest(Kind kind, std::string_view meant);

}  // namespace heddle::audit
