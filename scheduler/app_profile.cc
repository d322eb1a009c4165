#include "scheduler/app_profile.h"

#include <algorithm>

namespace heddle::scheduler {

void TrackRecord::NoteEnded(int32_t priority, const Resources& size, Time granted, Time now) {
  last_active = now;
  auto* group = std::ranges::find_if(
      ended, [&](const TaskGroup& each) { return each.priority == priority && each.size == size; });
  if (group == ended.end()) {
    // Past the limit the last group takes the rest, so that no work goes uncounted.
    if (ended.size() < kMaxGroups) {
      ended.push_back({.priority = priority, .size = size, .first_granted = granted});
    }
    group = &ended.back();
  }
  const double seconds = Seconds(now - granted);
  group->first_granted = std::min(group->first_granted, granted);
  ++group->count;
  group->seconds += seconds;
  group->square_seconds += seconds * seconds;
}

bool TrackRecord::NoteAsked(int pool, const Resources& size) {
  const auto covers = [&](const auto& own) { return own.first == pool && size.FitsIn(own.second); };
  if (std::ranges::any_of(sizes, covers)) return false;
  const auto covered = std::ranges::remove_if(
      sizes, [&](const auto& own) { return own.first == pool && own.second.FitsIn(size); });
  sizes.erase(covered.begin(), covered.end());
  sizes.emplace_back(pool, size);
  return true;
}

std::optional<double> TrackRecord::task_seconds() const {
  double seconds = 0;
  double square_seconds = 0;
  for (const TaskGroup& group : ended) {
    seconds += group.seconds;
    square_seconds += group.square_seconds;
  }
  return seconds > 0 ? std::optional(square_seconds / seconds) : std::nullopt;
}

}  // namespace heddle::scheduler
