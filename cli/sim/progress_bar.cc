#include "cli/sim/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cli/output.h"
#include "common/files.h"

namespace heddle::cli {

void ProgressBar::Advance(double part) {
  const std::lock_guard lock(mutex_);
  done_ += part;
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + kPause;
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr int kWidth = 24;
  const double whole = std::clamp(done_ / static_cast<double>(runs_), 0.0, 1.0);
  const std::string bar(static_cast<size_t>(whole * kWidth), '#');
  std::ignore = WriteAll(STDERR_FILENO,
                         fmt::format("\rSimulating [{:.<{}}] {:3.0f}%", bar, kWidth, whole * 100));
  drawn_ = true;
}

void ProgressBar::Say(std::string_view text) {
  const std::lock_guard lock(mutex_);
  Erase();
  Remark(text);
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, false)) std::ignore = WriteAll(STDERR_FILENO, "\r\033[K");
}

}  // namespace heddle::cli
