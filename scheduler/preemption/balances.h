#pragma once

#include <absl/container/node_hash_map.h>

#include "scheduler/policy.h"

namespace heddle::scheduler {

// Where one seat stands, once the preemptions under way are done.
struct Balance {
  // Whether it is above its share, in a type that `loss` would reduce.
  bool CanPay(const Resources& loss) const;
  // Whether `loss` would leave it at or above its share in such a type.
  bool CanPayInFull(const Resources& loss) const;

  Resources holding;
  Resources demand;  // What it holds, and what more its limits would let it use.
  Resources share;
  Resources kept;  // The part of its holding that may not be preempted.
};

// The balances of one pool, for one round of preemption. A queue's share is what it would have if
// the pool were divided afresh, with nobody given more than they ask for. One may preempt only to
// get within its share, and is a victim only while above it, so preemption cannot cycle.
class Balances {
 public:
  Balances(const Queue& root, const Pool& pool, const Policy& policy);

  Balance& Of(const Seat& seat) { return balances_[&seat]; }

  // To `seat` and to those above it.
  void AddHolding(const Seat& seat, const Resources& change);

  // Divides what `leaf` holds among its applications, in the leaf's own order.
  void ShareOutWithin(const QueueSeat& leaf);

 private:
  void Gather(const QueueSeat& queue);
  void Gather(const AppSeat& seat);
  void ShareOut(const QueueSeat& queue);

  const Policy& policy_;
  const Sizing& sizing_ = policy_.rules().sizing;
  absl::node_hash_map<const Seat*, Balance> balances_;
};

}  // namespace heddle::scheduler
