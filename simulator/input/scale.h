#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <string_view>
#include <type_traits>

#include "common/resource_types.h"
#include "common/status.h"
#include "common/time.h"

namespace heddle::simulator {

// The latest and the longest time in a workload.
inline constexpr Duration kMaxTime = std::chrono::days(3650);

// How a kind of number is written, and the values that it may take.
struct Scale {
  static Scale Whole(double min, double max);
  static Scale Real(double min, double max);
  // "90s", or a bare number of seconds. Gives milliseconds, as do the next two.
  static Scale Seconds();
  static Scale Milliseconds();
  static Scale EpochMilliseconds();
  // "128m", or a bare number of MB. Gives bytes.
  static Scale Bytes();
  // Of one resource type, in its own unit. `types` must outlive the result.
  static Scale Amount(const ResourceTypes& types, int type);

  Result<double> Read(std::string_view text) const;

  std::function<Result<double>(std::string_view)> parse;
  double min = 0;
  double max = 0;
  bool whole = true;
  std::string_view unit;  // For messages, with its space.
};

// A number from a Scale, as a count, an amount, a Duration or itself.
template <typename T>
T As(double number) {
  if constexpr (std::is_floating_point_v<T>) {
    return number;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::llround(number));
  } else {
    return Duration(std::llround(number));
  }
}

}  // namespace heddle::simulator
