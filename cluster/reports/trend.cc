#include "cluster/reports/trend.h"

namespace heddle::cluster {

Trend::Point Trend::Point::Of(const scheduler::Scheduler& scheduler) {
  Point point{.waiting_to_start = scheduler.waiting_for_masters(),
              .waiting_for_tasks = scheduler.waiting_apps() - scheduler.waiting_for_masters()};
  for (const auto& seat : scheduler.queues().root().seats) {
    if (seat->pool->index != scheduler::Pool::kBorrowed) point.capacity += seat->pool->capacity;
    point.used += seat->used();
    point.masters += seat->masters;
    point.reserved += seat->held;
  }
  return point;
}

void Trend::Record(const scheduler::Scheduler& scheduler, Time now) {
  const Point point = Point::Of(scheduler);
  if (!points_.empty() && points_.back().second == point) return;
  if (!points_.empty() && now < points_.back().first + kStep) {
    points_.back().second = point;
    return;
  }
  if (points_.size() == kMaxPoints) points_.pop_front();
  points_.emplace_back(now, point);
}

}  // namespace heddle::cluster
