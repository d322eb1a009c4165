#pragma once

#include "scheduler/capacity/queue_keys.h"

namespace heddle::scheduler {

// The unit that a queue's capacity is written in, for memory and for unlabelled nodes.
Quota::Unit UnitOf(const QueueSpec& queue);

// Rejects what does not add up between `parent` and its declared children, label by label.
void CheckCapacities(const QueueSpec& parent, const QueueKeys& keys, bool may_mix_units);

// Gives each leaf that has no limit on its applications its part of `in_all`, and its users theirs.
void ShareOutApplications(QueueSpec& leaf, double part, const Limit<int>& in_all);

}  // namespace heddle::scheduler
