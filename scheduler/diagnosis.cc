#include "scheduler/diagnosis.h"

#include <algorithm>

#include "scheduler/queues/ordering.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {
namespace {

using Kind = WaitReason::Kind;

constexpr size_t kMaxHolders = 3;
// With more applications than this, the list of holders may be as old as that.
constexpr int kManyApps = 500;
constexpr std::chrono::seconds kHoldersLifespan{1};

bool AnyNode(const Node& /*node*/) { return true; }

bool HasHolders(Kind kind) {
  return kind != Kind::kNoNodes && kind != Kind::kTooLarge && kind < Kind::kLocality;
}

WaitReason::Holder HolderOf(const AppSeat& seat, Time now) {
  const App& app = *seat.app;
  Time since = now;
  for (const Grant* grant : app.grants) since = std::min(since, grant->since);
  return {app.id, app.user, app.queue->path, seat.used(), now - since};
}

}  // namespace

std::optional<WaitReason> Diagnosis::Why(const App& app) const {
  if (app.asks.wanted().empty()) return std::nullopt;
  const auto& [key, group] = *app.asks.wanted().begin();
  const Pool& pool = nodes_.pools()[group.pool];
  // Those who stand in line wait for what its head does.
  const App& head = lines_.HeadFor(app);
  WaitReason reason = Cause(*head.SeatIn(pool), head.asks.wanted().begin()->second);
  int64_t victims = 0;
  for (const Hold* hold : app.holds) {
    if (hold->key != key) continue;
    reason.reserved_node = hold->node->address;
    victims += std::ssize(hold->victims);
  }
  if (victims > 0) {
    reason = {.kind = Kind::kPreemption, .count = victims, .reserved_node = reason.reserved_node};
  }
  reason.size = group.size;
  reason.label = pool.label;
  if (app.wants_master) {
    reason.place = static_cast<int>(PlaceOf(app) - app.queue->line.begin()) + 1;
    reason.line_length = static_cast<int>(app.queue->line.size());
  }
  if (HasHolders(reason.kind)) reason.holders = Holders(reason, pool);
  return reason;
}

WaitReason Diagnosis::Cause(const AppSeat& seat, const AskTable::Group& group) const {
  const App& app = *seat.app;
  const Pool& pool = *seat.pool;
  if (!app.running) return run_limits_.Refusal(app).value_or(WaitReason());
  if (pool.limits.empty()) {
    return {.kind = Kind::kNoNodes, .count = nodes_.size(), .count_limit = pool.all.size};
  }
  if (!pool.AnyNodeHolds(group.size)) return {.kind = Kind::kTooLarge, .limit = pool.LargestNode()};
  if (app.wants_master) {
    if (auto refusal = queues_.policy().MasterRefusal(seat.user(), group.size)) return *refusal;
    if (auto refusal = app.profile.gang ? placer_.MasterRefusal(seat, group.size) : std::nullopt)
      return *refusal;
  }
  std::optional<WaitReason> limit = LimitOn(seat, group);
  return limit ? *limit : LackOfPlace(seat, group);
}

std::optional<WaitReason> Diagnosis::LimitOn(const AppSeat& seat,
                                             const AskTable::Group& group) const {
  const Resources& size = group.size;
  const Resources own = size.Times(group.held);  // What is held for this ask is not in its way.
  const auto is_full = [&](const Seat& level) {
    const bool is_exempt = level.is_exempt() && (level.holds == 0 || group.held > 0);
    return !is_exempt && !size.FitsIn(level.maximum.Beyond(level.charged - own));
  };
  for (const QueueSeat* queue = &seat.leaf(); queue != nullptr; queue = queue->parent_queue()) {
    if (!is_full(*queue)) continue;
    return WaitReason{.kind = Kind::kQueueMaximum,
                      .queue = queue->queue->path,
                      .setting = queue->allotment->maximum.setting,
                      .limit = queue->maximum,
                      .in_use = queue->charged - own};
  }
  const UserSeat& user = seat.user();
  const UserLimits* limits = UserLimitsOf(seat.leaf());
  const Sizing& sizing = queues_.policy().rules().sizing;
  WaitReason reason{.queue = seat.app->queue->path, .user = user.name};
  reason.in_use = user.charged - own;
  if (is_full(user)) {
    reason.kind = Kind::kUserMaximum;
    reason.setting = limits->factor.setting;
    reason.limit = user.maximum;
    return reason;
  }
  if (IsWithinShare(user, sizing) || group.held > 0) return std::nullopt;
  reason.kind = Kind::kUserShare;
  reason.setting = limits->least_fraction.setting;
  reason.limit = Unmeasure(seat.leaf(), ShareOf(user, sizing));
  reason.count = std::ranges::count_if(seat.leaf().users,
                                       [](const auto& each) { return each.second->active; });
  return reason;
}

WaitReason Diagnosis::LackOfPlace(const AppSeat& seat, const AskTable::Group& group) const {
  const App& app = *seat.app;
  const Pool& pool = *seat.pool;
  if (nodes_.Find(pool, {.size = group.size}, {}, AnyNode) == nullptr) {
    return {.kind = Kind::kNoRoom,
            .limit = nodes_.MostOffered(pool).value_or(Resources()),
            .in_use = pool.offered,
            .reserved_by_others = queues_.root().SeatIn(pool).held - seat.held};
  }
  const Node* node = nodes_.Find(pool, group, app.blacklist, AnyNode);
  if (node == nullptr) return {.kind = Kind::kLocality};
  if (app.wants_master) {
    if (auto refusal = placer_.MasterRefusal(seat, group.size)) return *refusal;
    if (auto refusal = placer_.MasterRefusalOn(*node, seat, group.size)) return *refusal;
  }
  return {.kind = placer_.WaitsForUnheard(seat, group.size) ? Kind::kRestart : Kind::kLocalityWait};
}

const std::vector<WaitReason::Holder>& Diagnosis::Holders(const WaitReason& reason,
                                                          const Pool& pool) const {
  const bool is_old = now_ - holders_found_at_ >= kHoldersLifespan;
  if (is_old || (changed_ && queues_.root().app_count <= kManyApps)) {
    holders_.clear();
    holders_found_at_ = now_;
    changed_ = false;
  }
  const auto [entry, is_new] = holders_.try_emplace({reason.queue, reason.user, pool.index});
  if (!is_new) return entry->second;

  const Queue* queue = queues_.At(reason.queue);
  std::vector<const AppSeat*> seats;
  ForEachApp(queue == nullptr ? queues_.root() : *queue, [&](const App& app) {
    if (!reason.user.empty() && app.user != reason.user) return;
    for (const auto& seat : app.seats) {
      const bool borrows = !pool.exclusive && seat->pool->index == Pool::kBorrowed;
      if (seat->containers > 0 && (seat->pool == &pool || borrows)) seats.push_back(seat.get());
    }
  });
  const auto shown = static_cast<ptrdiff_t>(std::min(seats.size(), kMaxHolders));
  std::ranges::partial_sort(seats, seats.begin() + shown, {}, [](const AppSeat* seat) {
    return std::pair(-seat->used().memory_mb(), seat->app->sequence);
  });
  for (const AppSeat* seat : std::span(seats).first(shown)) {
    entry->second.push_back(HolderOf(*seat, now_));
  }
  return entry->second;
}

}  // namespace heddle::scheduler
