// Max-min fair division, by weight, between a floor and a cap.

#pragma once

#include <span>
#include <vector>

#include "scheduler/queues/queue.h"

namespace heddle::scheduler {

struct Claim {
  double weight = 1;  // A claim of weight 0 gets more than its floor only if nobody else wants it.
  Resources floor;
  Resources cap;
};

// Divides each type by itself, in n log n steps. Floors that add up to more than `total` shrink in
// proportion.
std::vector<Resources> Divide(const Resources& total, std::span<const Claim> claims);

// A queue's part of its pool, among all queues, and among those with a running application. They
// are worked out when asked for, and kept until Ranking or RunLimits forgets the parent's division.
Resources SteadyShare(const QueueSeat& queue);
Resources CurrentShare(const QueueSeat& queue);

void ForgetCurrentShares(const Queue& parent);

}  // namespace heddle::scheduler
