#pragma once

#include <algorithm>
#include <array>

#include "common/resources.h"

namespace heddle::admission {

// Expected amounts, which unlike Resources may be fractions.
class Load {
 public:
  Load() = default;
  explicit Load(const Resources& amounts) {
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      amounts_[type] = static_cast<double>(amounts[type]);
    }
  }

  Load& Add(const Load& other, double factor = 1) {
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      amounts_[type] += other.amounts_[type] * factor;
    }
    return *this;
  }

  // Type by type.
  Load& RaiseTo(const Load& other) {
    std::ranges::transform(amounts_, other.amounts_, amounts_.begin(), std::ranges::max);
    return *this;
  }
  Load& LowerTo(const Load& other) {
    std::ranges::transform(amounts_, other.amounts_, amounts_.begin(), std::ranges::min);
    return *this;
  }

  // How many times `other` fits in this. It is below zero if this is, in a type that `other` has.
  double Over(const Load& other) const {
    double times = kEndless;
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      if (other.amounts_[type] > kNothing)
        times = std::min(times, amounts_[type] / other.amounts_[type]);
    }
    return times;
  }

 private:
  static constexpr double kEndless = 1e18;
  static constexpr double kNothing = 1e-6;  // What sums and differences leave behind.

  std::array<double, Resources::kMaxTypes> amounts_{};
};

}  // namespace heddle::admission
