#include "scheduler/fair/amounts.h"

#include <cmath>

#include <re2/re2.h>

#include "common/key.h"
#include "common/text.h"

namespace heddle::scheduler {
namespace {

using Unit = Quota::Unit;

Result<Quota::Part> ParsePart(int type, std::string_view text, const ResourceTypes& types) {
  if (text.ends_with('%')) {
    ASSIGN_OR_RETURN(const double percent, ParseReal(text.substr(0, text.size() - 1), 0, kNoBound));
    return Quota::Part{Unit::kFraction, percent / 100};
  }
  ASSIGN_OR_RETURN(const int64_t amount, types.ParseAmount(type, text));
  return Quota::Part{Unit::kAbsolute, static_cast<double>(amount)};
}

Result<Quota> ParsePairs(const std::string& text, const ResourceTypes& types) {
  Quota quota;
  for (const std::string& pair : Split(text, ',')) {
    const std::vector<std::string> sides = Split(pair, '=');
    const std::optional<int> type = sides.size() == 2 ? types.FindLoosely(sides[0]) : std::nullopt;
    if (!type) {
      return Error(Code::kInvalid,
                   "'{}' is not memory-mb, vcores or one of yarn.resource-types, "
                   "with an amount",
                   pair);
    }
    ASSIGN_OR_RETURN(quota.parts[*type], ParsePart(*type, sides[1], types));
  }
  return quota;
}

}  // namespace

Result<Quota> ParseFairAmounts(const std::string& text, const ResourceTypes& types) {
  if (text.find('=') != std::string::npos) return ParsePairs(text, types);
  const std::string lower = ToLower(Trim(text));
  if (lower.ends_with('%') && lower.find(',') == std::string::npos) {
    ASSIGN_OR_RETURN(const Quota::Part part, ParsePart(0, lower, types));
    return Quota::Uniform(part.unit, part.value);
  }
  // A fraction of a megabyte or of a vcore is dropped.
  static const RE2 kTerm(
      R"([\s,]*(?:(-?\d+)(?:\.\d*)?\s*(mb|vcores)|(-?[\d.]+\s*%)\s*(memory|cpu))[\s,]*)");
  Quota quota;
  re2::StringPiece rest(lower);
  std::string amount;
  std::string unit;
  std::string percent;
  std::string name;
  while (RE2::Consume(&rest, kTerm, &amount, &unit, &percent, &name)) {
    const int type = unit == "mb" || name == "memory" ? 0 : 1;
    ASSIGN_OR_RETURN(quota.parts[type], ParsePart(type, amount + percent, types));
  }
  if (rest.empty() && quota.parts[0].unit != Unit::kUnset && quota.parts[1].unit != Unit::kUnset) {
    return quota;
  }
  return Error(Code::kInvalid, "'{}' is not like '2048 mb, 2 vcores', 'memory-mb=2048' or '50%'",
               Trim(text));
}

}  // namespace heddle::scheduler
