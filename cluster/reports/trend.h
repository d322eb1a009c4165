#pragma once

#include <deque>

#include "common/time.h"
#include "scheduler/scheduler.h"

namespace heddle::cluster {

// How full the cluster has lately been. It changes only when the cluster does.
class Trend {
 public:
  static constexpr std::chrono::seconds kStep{2};
  static constexpr size_t kMaxPoints = 900;

  // Over all labels. It holds until the next one.
  struct Point {
    static Point Of(const scheduler::Scheduler& scheduler);
    bool operator==(const Point&) const = default;

    Resources capacity;
    Resources used;
    Resources masters;  // A part of `used`.
    Resources reserved;
    int waiting_to_start = 0;  // These two count applications.
    int waiting_for_tasks = 0;
  };
  using Points = std::deque<std::pair<Time, Point>>;

  // Of those within one step, the last is kept.
  void Record(const scheduler::Scheduler& scheduler, Time now);
  const Points& points() const { return points_; }

 private:
  Points points_;
};

}  // namespace heddle::cluster
