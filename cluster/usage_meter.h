#pragma once

#include <array>
#include <chrono>

#include "common/resources.h"
#include "common/time.h"

namespace heddle::cluster {

// Adds up what has been held over time.
class UsageMeter {
 public:
  void Change(const Resources& amount, Time now) {
    for (int type = 0; type < Resources::kMaxTypes; ++type) seconds_[type] = Total(type, now);
    held_ += amount;
    since_ = now;
  }

  // Starts from an earlier Total().
  void Resume(const Resources& total, Time now) {
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      seconds_[type] = static_cast<double>(total[type]);
    }
    since_ = now;
  }

  // In resource-seconds.
  Resources Total(Time now) const {
    Resources total;
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      total[type] = Resources::Clamp(Total(type, now));
    }
    return total;
  }

 private:
  double Total(int type, Time now) const {
    const std::chrono::duration<double> elapsed = now - since_;
    return seconds_[type] + static_cast<double>(held_[type]) * elapsed.count();
  }

  std::array<double, Resources::kMaxTypes> seconds_{};  // Up to since_.
  Resources held_;
  Time since_;
};

}  // namespace heddle::cluster
