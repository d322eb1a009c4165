#include "simulator/input/scale.h"

#include "common/key.h"
#include "common/text.h"

namespace heddle::simulator {
namespace {

Result<double> Widen(const Result<int64_t>& number) {
  if (!number.ok()) return number.status();
  return static_cast<double>(*number);
}

Result<double> ParseNumber(std::string_view text) {
  if (const std::optional<double> number = ParseDouble(text)) return *number;
  return Error(Code::kInvalid, "'{}' is not a number", Truncate(text, 100));
}

}  // namespace

Scale Scale::Whole(double min, double max) { return {ParseNumber, min, max}; }

Scale Scale::Real(double min, double max) { return {ParseNumber, min, max, false}; }

Scale Scale::Seconds() {
  const auto parse = [](std::string_view text) -> Result<double> {
    ASSIGN_OR_RETURN(const Duration time, ParseDuration(text, std::chrono::seconds(1)));
    return static_cast<double>(time.count());
  };
  return {parse, 0, kMaxTime.count(), true, " ms"};
}

Scale Scale::Milliseconds() { return Real(0, kMaxTime.count()); }

// Hadoop writes -1 for a time that it does not know.
Scale Scale::EpochMilliseconds() { return Real(-1, 1e14); }

Scale Scale::Bytes() {
  return {[](std::string_view text) {
            const bool bare = ParseDouble(text).has_value();
            return Widen(ParseSize(std::string(text) + (bare ? "m" : ""), 1));
          },
          1, 0x1p50, true, " bytes"};
}

Scale Scale::Amount(const ResourceTypes& types, int type) {
  constexpr double kMax = ResourceTypes::kMaxAmount;
  if (type == 0) {
    return {[](std::string_view text) { return Widen(ParseSize(text, SizeKey::kMb)); }, 1, kMax,
            true, " MB"};
  }
  if (type == 1) return Whole(1, kMax);
  return {[&types, type](std::string_view text) { return Widen(types.ParseAmount(type, text)); }, 0,
          kMax};
}

Result<double> Scale::Read(std::string_view text) const {
  ASSIGN_OR_RETURN(const double number, parse(Trim(text)));
  if (number < min || number > max) {
    return Error(Code::kInvalid, "'{}' is not from {} to {}{}", Truncate(text, 100), min, max,
                 unit);
  }
  if (whole && number != std::floor(number)) {
    return Error(Code::kInvalid, "'{}' is not a whole number", Truncate(text, 100));
  }
  return number;
}

}  // namespace heddle::simulator
