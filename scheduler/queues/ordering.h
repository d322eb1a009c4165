// The order of siblings. A rank depends only on the seat itself and on its pool's capacity.

#pragma once

#include "scheduler/queues/queue.h"

namespace heddle::scheduler {

// `amounts` as one number, the way `queue` measures its members: their memory or, if it goes by the
// scarcest type, the memory that would be as large a part of the pool.
int64_t Measure(const QueueSeat& queue, const Resources& amounts);

// The other way: a part of the pool that measures `load`. Unlimited in types that do not count.
Resources Unmeasure(const QueueSeat& queue, double load);

double WeightOf(const AppSeat& seat);

Rank RankOf(const QueueSeat& seat);
Rank RankOf(const AppSeat& seat);

// Whether `a` is served before `b`. Both must want something of the same pool.
bool Precedes(const AppSeat& a, const AppSeat& b);

}  // namespace heddle::scheduler
