#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>

namespace heddle {

// An amount of each resource type: memory, vcores, then the site's own types in the order that
// ResourceTypes gives them. A plain value, so that scheduling allocates no memory.
class Resources {
 public:
  static constexpr int kMaxTypes = 8;

  Resources() = default;
  Resources(int64_t memory_mb, int64_t vcores) : amounts_{memory_mb, vcores} {}

  // More than any cluster has, yet safe to add to and subtract from.
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max() / 4;
  static Resources Unlimited() {
    Resources all;
    all.amounts_.fill(kUnlimited);
    return all;
  }

  // For products, which could overflow as integers.
  static int64_t Clamp(double amount) {
    return amount < static_cast<double>(kUnlimited) ? static_cast<int64_t>(amount) : kUnlimited;
  }

  int64_t memory_mb() const { return amounts_[0]; }
  int64_t vcores() const { return amounts_[1]; }
  int64_t operator[](int type) const { return amounts_[type]; }
  int64_t& operator[](int type) { return amounts_[type]; }

  // Whether no amount is above `room`'s.
  bool FitsIn(const Resources& room) const {
    // With no branch for each type, this and the loops below compile to a few vector operations.
    int64_t signs = 0;
    for (int i = 0; i < kMaxTypes; ++i) signs |= room[i] - amounts_[i];
    return signs >= 0;
  }

  Resources operator+(const Resources& other) const { return Zip(other, std::plus()); }
  Resources operator-(const Resources& other) const { return Zip(other, std::minus()); }
  Resources& operator+=(const Resources& other) { return *this = *this + other; }
  Resources& operator-=(const Resources& other) { return *this = *this - other; }

  // Type by type.
  friend Resources Min(const Resources& a, const Resources& b) {
    return a.Zip(b, std::ranges::min);
  }
  friend Resources Max(const Resources& a, const Resources& b) {
    return a.Zip(b, std::ranges::max);
  }

  // Each amount times `factor`, rounded down. What is unlimited stays so.
  Resources Times(double factor) const {
    // Without the nudge, 30% of 10 would be 2.
    return Zip(*this, [factor](int64_t amount, int64_t) {
      return amount == kUnlimited ? amount : Clamp(static_cast<double>(amount) * factor + 1e-6);
    });
  }

  // Each amount as a multiple of `step`'s, where that is above zero.
  Resources RoundedDown(const Resources& step) const {
    return Zip(step, [](int64_t amount, int64_t unit) {
      return unit > 0 && amount != kUnlimited ? amount / unit * unit : amount;
    });
  }
  Resources RoundedUp(const Resources& step) const {
    return Zip(step, [](int64_t amount, int64_t unit) {
      return unit > 0 && amount != kUnlimited ? (amount + unit - 1) / unit * unit : amount;
    });
  }

  // How far each amount is above `other`'s, if at all.
  Resources Beyond(const Resources& other) const { return Max(*this - other, Resources()); }

  bool operator==(const Resources& other) const {
    int64_t differences = 0;
    for (int i = 0; i < kMaxTypes; ++i) differences |= amounts_[i] ^ other[i];
    return differences == 0;
  }

  // An order for sorted containers. It says nothing about fit.
  auto operator<=>(const Resources&) const = default;

 private:
  template <typename Operation>
  Resources Zip(const Resources& other, const Operation& operation) const {
    Resources result;
    for (int i = 0; i < kMaxTypes; ++i) result[i] = operation(amounts_[i], other[i]);
    return result;
  }

  std::array<int64_t, kMaxTypes> amounts_{};
};

}  // namespace heddle
