#include "scheduler/preemption/balances.h"

#include <algorithm>

#include "scheduler/queues/ordering.h"
#include "scheduler/queues/shares.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {

bool Balance::CanPay(const Resources& loss) const {
  return Min(holding.Beyond(share), loss) != Resources();
}

bool Balance::CanPayInFull(const Resources& loss) const {
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (loss[type] > 0 && holding[type] - loss[type] >= share[type]) return true;
  }
  return false;
}

Balances::Balances(const Queue& root, const Pool& pool, const Policy& policy) : policy_(policy) {
  const QueueSeat& seat = root.SeatIn(pool);
  Gather(seat);
  Of(seat).share = Min(sizing_.Counted(seat.ceiling), Of(seat).demand);
  ShareOut(seat);
}

void Balances::AddHolding(const Seat& seat, const Resources& change) {
  for (const Seat* level = &seat; level != nullptr; level = level->parent) {
    Of(*level).holding += change;
  }
}

void Balances::Gather(const QueueSeat& queue) {
  Balance& total = Of(queue);
  const auto add = [&](const Seat& member) {
    Balance& balance = Of(member);
    balance.demand = Min(balance.demand, Max(member.maximum, balance.holding));
    total.holding += balance.holding;
    total.demand += balance.demand;
    total.kept += balance.kept;
  };
  for (const auto& [name, child] : queue.queue->children) {
    if (child->running == 0) continue;
    Gather(child->SeatIn(*queue.pool));
    add(child->SeatIn(*queue.pool));
  }
  for (const auto& [sequence, app] : queue.queue->apps) {
    if (const AppSeat* seat = app->SeatIn(*queue.pool)) Gather(*seat);
  }
  for (const auto& [name, user] : queue.users) add(*user);
  if (!queue.users.empty() && !queue.queue->spec->preemption.may_lose) total.kept = total.holding;
}

void Balances::Gather(const AppSeat& seat) {
  const App& app = *seat.app;
  const Pool& pool = *seat.pool;
  Balance& balance = Of(seat);
  balance.holding = balance.demand = seat.used();
  for (const Hold* hold : app.holds) {
    if (hold->preempts && hold->seat == &seat) balance.holding += hold->size;
  }
  for (size_t i = 0; app.doomed > 0 && i < app.grants.size(); ++i) {
    const Grant& grant = *app.grants[i];
    if (grant.doomed_for != nullptr && grant.seat == &seat) balance.holding -= grant.size();
  }
  for (const auto& [key, group] : app.asks.wanted()) {
    if (!app.competes() || group.pool != pool.index || !pool.AnyNodeHolds(group.size)) continue;
    balance.demand += Min(group.size.Times(group.total.count), pool.capacity);
  }
  Balance& user = Of(seat.user());
  user.holding += balance.holding;
  user.demand += balance.demand;
}

void Balances::ShareOut(const QueueSeat& queue) {
  std::vector<const QueueSeat*> seats;
  std::vector<Claim> claims;
  for (const auto& [name, child] : queue.queue->children) {
    if (child->running == 0) continue;
    const QueueSeat& seat = *seats.emplace_back(&child->SeatIn(*queue.pool));
    claims.push_back(
        {seat.weight, Max(seat.guarantee, Of(seat).kept), Min(Of(seat).demand, seat.maximum)});
  }
  const std::vector<Resources> shares = Divide(Of(queue).share, claims);
  for (size_t i = 0; i < seats.size(); ++i) {
    Balance& balance = Of(*seats[i]);
    balance.share = shares[i];
    ShareOut(*seats[i]);
    balance.share = Max(balance.share, Min(policy_.SafeShare(*seats[i]), balance.demand));
  }
}

void Balances::ShareOutWithin(const QueueSeat& leaf) {
  std::vector<const AppSeat*> seats;
  for (const auto& [sequence, app] : leaf.queue->apps) {
    if (const AppSeat* seat = app->SeatIn(*leaf.pool)) seats.push_back(seat);
  }
  // What is not scheduled is not scarce.
  Resources left = Min(sizing_.Counted(Of(leaf).holding), Of(leaf).demand);
  if (leaf.queue->spec->ordering == Ordering::kFair) {
    std::vector<Claim> claims;
    for (const AppSeat* seat : seats) claims.push_back({WeightOf(*seat), {}, Of(*seat).demand});
    const std::vector<Resources> shares = Divide(left, claims);
    for (size_t i = 0; i < seats.size(); ++i) Of(*seats[i]).share = shares[i];
    return;
  }
  for (const auto& [name, user] : leaf.users) {
    const bool limited = UserLimitsOf(leaf) != nullptr;
    Of(*user).share = limited ? Min(user->maximum, Unmeasure(leaf, ShareOf(*user, sizing_)))
                              : Resources::Unlimited();
  }
  absl::flat_hash_map<const Seat*, Resources> given;
  std::ranges::sort(seats, Earlier(), &AppSeat::app);
  for (const AppSeat* seat : seats) {
    Resources& to_user = given[seat->parent];
    const Resources share = Min(Of(*seat).demand, Min(left, Of(seat->user()).share - to_user));
    Of(*seat).share = share;
    to_user += share;
    left -= share;
  }
}

}  // namespace heddle::scheduler
