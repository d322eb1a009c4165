#pragma once

#include <chrono>
#include <cstdint>

namespace heddle {

using Duration = std::chrono::milliseconds;

// Time since 1970, on the real clock or a virtual one.
using Time = std::chrono::sys_time<Duration>;

// The deadline of something that has none.
inline constexpr Time kNever = Time::max();

inline double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

inline int64_t EpochMs(Time time) { return time.time_since_epoch().count(); }

}  // namespace heddle
