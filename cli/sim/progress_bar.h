#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace heddle::cli {

// A line on stderr that is redrawn in place, if that is a terminal. Any thread may call it.
class ProgressBar {
 public:
  explicit ProgressBar(int64_t runs) : runs_(runs) {}
  ~ProgressBar() { Erase(); }

  // Adds a part of one run.
  void Advance(double part);

  // Remark(), on a line of its own.
  void Say(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPause{100};

  void Erase();

  const int64_t runs_;
  std::mutex mutex_;  // Guards the rest.
  double done_ = 0;
  bool drawn_ = false;
  Clock::time_point next_draw_ = Clock::now() + kPause;
};

}  // namespace heddle::cli
