#include "scheduler/queues/user_limits.h"

#include "scheduler/queues/ordering.h"

namespace heddle::scheduler {

Resources MaximumOf(const UserSeat& user, const Sizing& sizing) {
  const QueueSeat& leaf = user.leaf();
  const UserLimits* limits = UserLimitsOf(leaf);
  if (limits == nullptr || limits->factor.value < 0) return Resources::Unlimited();
  Resources maximum = Max(leaf.guarantee, sizing.minimum)
                          .Times(limits->factor.value)
                          .RoundedUp(sizing.minimum)
                          .Times(user.weight);
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    // Where the queue has no guarantee, or its own maximum comes first, the user needs none.
    if (leaf.guarantee[type] == 0 || maximum[type] >= leaf.ceiling[type]) {
      maximum[type] = Resources::kUnlimited;
    }
  }
  return sizing.Counted(maximum);
}

double ShareOf(const UserSeat& user, const Sizing& sizing) {
  const QueueSeat& leaf = user.leaf();
  const int64_t step = Measure(leaf, sizing.minimum);
  const int64_t guarantee = std::max(Measure(leaf, leaf.guarantee), step);
  const int64_t load = Measure(leaf, leaf.charged);
  const auto size = static_cast<double>(load < guarantee ? guarantee : load + step);
  const double equal_part = leaf.active_weight > 0
                                ? static_cast<double>(leaf.active_load + step) / leaf.active_weight
                                : 0;
  return user.weight * std::max(equal_part, size * UserLimitsOf(leaf)->least_fraction.value);
}

}  // namespace heddle::scheduler
