#include "scheduler/capacity/guarantees.h"

#include <algorithm>

#include "common/key.h"
#include "common/text.h"

namespace heddle::scheduler {
namespace {

using Unit = Quota::Unit;

// A bare number is a percentage.
Result<Quota::Part> ParseRelative(std::string_view text) {
  const bool is_weight = text.ends_with('w');
  if (is_weight || text.ends_with('%')) text.remove_suffix(1);
  ASSIGN_OR_RETURN(const double value, ParseReal(text, 0, is_weight ? 10000 : 100));
  return is_weight ? Quota::Part{Unit::kWeight, value} : Quota::Part{Unit::kFraction, value / 100};
}

// Each gets all that it asks for or nothing, oldest first.
void Ration(const QueueSeat& parent, std::span<QueueSeat*> children) {
  std::ranges::sort(children, {}, [](const QueueSeat* seat) { return seat->queue->sequence; });
  Resources left = parent.guarantee;
  for (QueueSeat* seat : children) {
    const Resources wanted = seat->allotment->guarantee.Of(parent.guarantee, 0);
    if (wanted.memory_mb() > left.memory_mb()) continue;
    seat->guarantee = Min(wanted, left);
    left -= seat->guarantee;
  }
}

void DivideType(int type, double left, std::span<QueueSeat*> children) {
  for (const Unit unit : {Unit::kAbsolute, Unit::kFraction, Unit::kWeight}) {
    const auto value_of = [&](const QueueSeat* seat) {
      const Quota::Part& part = seat->allotment->guarantee.parts[type];
      return part.unit == unit ? part.value : 0;
    };
    double sum = 0;
    for (const QueueSeat* seat : children) sum += value_of(seat);
    if (sum == 0) continue;
    const double scale = unit == Unit::kAbsolute   ? std::min(1.0, left / sum)
                         : unit == Unit::kFraction ? left / std::max(1.0, sum)
                                                   : left / sum;
    for (QueueSeat* seat : children) {
      seat->guarantee[type] += Resources::Clamp(value_of(seat) * scale + 1e-6);
    }
    left = std::max(0.0, left - sum * scale);
  }
}

}  // namespace

Result<Quota> ParseCapacity(const std::string& text, const ResourceTypes& types,
                            std::vector<std::string>& unknown) {
  if (!text.starts_with('[') || !text.ends_with(']')) {
    ASSIGN_OR_RETURN(const Quota::Part part, ParseRelative(text));
    return Quota::Uniform(part.unit, part.value);
  }
  Quota quota;
  for (const std::string& pair : Split(text.substr(1, text.size() - 2), ',')) {
    const std::vector<std::string> sides = Split(pair, '=');
    if (sides.size() != 2) return Error(Code::kInvalid, "'{}' is not like memory=1024", pair);
    const std::optional<int> type = types.FindLoosely(sides[0]);
    if (!type) {
      unknown.push_back(sides[0]);
    } else if (sides[1].ends_with('%') || sides[1].ends_with('w')) {
      ASSIGN_OR_RETURN(quota.parts[*type], ParseRelative(sides[1]));
    } else {
      ASSIGN_OR_RETURN(const int64_t amount, types.ParseAmount(*type, sides[1]));
      quota.parts[*type] = {Unit::kAbsolute, static_cast<double>(amount)};
    }
  }
  return quota;
}

void SetGuarantees(const QueueSeat& parent, std::span<QueueSeat*> children) {
  if (parent.queue->spec->rations_guarantees) {
    Ration(parent, children);
  } else {
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      const int64_t whole = parent.guarantee[type];
      if (whole > 0) DivideType(type, static_cast<double>(whole), children);
    }
  }
  for (QueueSeat* seat : children) seat->weight = static_cast<double>(seat->guarantee.memory_mb());
}

}  // namespace heddle::scheduler
