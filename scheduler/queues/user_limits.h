// How the users of a leaf queue share it. A user has a maximum, which is never passed, and a share,
// which shrinks as more users are active. A user below the share may take one more container, so
// the user with least is never held back by it.

#pragma once

#include "scheduler/queues/queue.h"
#include "scheduler/sizing.h"

namespace heddle::scheduler {

// Null if the users of `leaf` have no limits.
inline const UserLimits* UserLimitsOf(const QueueSeat& leaf) {
  const std::optional<UserLimits>& limits = leaf.queue->spec->user_limits;
  return limits && leaf.pool->index != Pool::kBorrowed ? &*limits : nullptr;
}

Resources MaximumOf(const UserSeat& user, const Sizing& sizing);

// As Measure() gives it. The leaf must have limits.
double ShareOf(const UserSeat& user, const Sizing& sizing);

inline bool IsWithinShare(const UserSeat& user, const Sizing& sizing) {
  return UserLimitsOf(user.leaf()) == nullptr || (user.is_exempt() && user.holds == 0) ||
         static_cast<double>(user.load) < ShareOf(user, sizing);
}

}  // namespace heddle::scheduler
