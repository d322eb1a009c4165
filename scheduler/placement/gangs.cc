#include "scheduler/placement/gangs.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

bool AnyNode(const Node& /*node*/) { return true; }

const Gang& GangOf(const App& app) {
  static const Gang kNone;
  return app.profile.gang ? *app.profile.gang : kNone;
}

// Without the exemption of a user's first task, which does not stretch to a gang.
const Seat* TooTight(const AppSeat& seat, const Resources& amount) {
  const Seat* level = seat.parent;
  while (level != nullptr && amount.FitsIn(level->maximum.Beyond(level->charged))) {
    level = level->parent;
  }
  return level;
}

}  // namespace

int64_t CountFitting(const Resources& size, const Resources& room) {
  int64_t count = std::numeric_limits<int32_t>::max();
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (size[type] > 0) count = std::min(count, room[type] / size[type]);
  }
  return std::max<int64_t>(count, 0);
}

int Missing(const App& app) {
  int64_t missing = GangOf(app).count;
  for (const auto& seat : app.seats) missing -= seat->containers - seat->master_count;
  return static_cast<int>(std::max<int64_t>(missing, 0));
}

std::optional<WaitReason> Gangs::Refusal(const AppSeat& seat, const Resources& size,
                                         const Node* node) const {
  const int missing = Missing(*seat.app);
  if (missing == 0) return std::nullopt;
  const Gang& gang = GangOf(*seat.app);
  const Pool& pool = nodes_.pools()[gang.pool];
  const Resources master = &pool == seat.pool ? size : Resources();
  WaitReason reason{.kind = WaitReason::Kind::kGang, .count_limit = missing, .task = gang.size};

  if (const Seat* level = TooTight(*seat.app->SeatIn(pool), master + gang.size.Times(missing))) {
    reason.NameMaximum(*level);
    reason.count = CountFitting(gang.size, level->maximum.Beyond(level->charged + master));
    return reason;
  }
  // How many tasks the AM would displace on a node.
  const auto loss = [&](const Node& host) {
    return CountFitting(gang.size, host.offered) - CountFitting(gang.size, host.offered - master);
  };
  int64_t places = 0;
  int64_t most_loss = 0;
  nodes_.Find(pool, {.size = gang.size}, {}, [&](const Node& host) {
    places += CountFitting(gang.size, host.offered);
    most_loss = std::max(most_loss, loss(host));
    return node == nullptr ? places - most_loss >= missing : places - loss(*node) >= missing;
  });
  const auto leaves_enough = [&](const Node& host) { return places - loss(host) >= missing; };
  const bool fits = node != nullptr
                        ? leaves_enough(*node)
                        : places >= missing &&
                              nodes_.Find(*seat.pool, {.size = size}, {}, leaves_enough) != nullptr;
  if (fits) return std::nullopt;
  reason.count = std::clamp<int64_t>(places - most_loss, 0, missing - 1);
  return reason;
}

const Seat* Gangs::ShortOfRoom(const AppSeat& seat, const Resources& size) const {
  if (!Refusal(seat, size)) return nullptr;
  const Gang& gang = GangOf(*seat.app);
  const AppSeat& own = *seat.app->SeatIn(nodes_.pools()[gang.pool]);
  const Resources whole = gang.size.Times(gang.count) + (&own == &seat ? size : Resources());
  int64_t places = 0;
  for (const auto& [limit, nodes] : own.pool->limits)
    places += nodes * CountFitting(gang.size, limit);
  if (places < gang.count || whole.memory_mb() > own.leaf().ceiling.memory_mb()) return nullptr;
  const Seat* level = TooTight(own, whole);
  if (level == nullptr) return &own.Root();
  return whole.FitsIn(level->maximum) ? level : nullptr;
}

void Gangs::Berth(App& app) {
  if (app.profile.gang) started_.insert(&app);
  const Gang& gang = GangOf(app);
  const Pool& pool = nodes_.pools()[gang.pool];
  for (int missing = Missing(app); missing > 0; --missing) {
    Node& node = *nodes_.Find(pool, {.size = gang.size}, {}, AnyNode);
    app.berths.push_back(&node);
    nodes_.AddHeld(node, gang.size);
    ranking_.Add(*app.SeatIn(pool), {.amount = gang.size, .holds = 1});
    berthed_[app.sequence] = &app;
  }
  ranking_.Refresh(app);
}

void Gangs::Free(App& app, size_t berth) {
  const Gang& gang = GangOf(app);
  std::swap(app.berths[berth], app.berths.back());
  nodes_.AddHeld(*app.berths.back(), Resources() - gang.size);
  app.berths.pop_back();
  ranking_.Add(*app.SeatIn(nodes_.pools()[gang.pool]),
               -Ranking::Charge{.amount = gang.size, .holds = 1});
  ranking_.Refresh(app);
  if (!app.berths.empty()) return;
  berthed_.erase(app.sequence);
  asking_.erase(app.sequence);
}

void Gangs::Unberth(App& app) {
  while (!app.berths.empty()) Free(app, 0);
}

void Gangs::UnberthFrom(const Node& node) {
  for (const auto& [sequence, app] : std::map(berthed_)) {
    for (size_t berth = app->berths.size(); berth-- > 0;) {
      if (app->berths[berth] == &node) Free(*app, berth);
    }
  }
}

Resources Gangs::IncompleteOn(const Node& node) const {
  Resources held;
  if (started_.empty()) return held;  // Each grant would be a miss in the cache.
  for (const Grant* grant : node.grants) {
    const App* app = grant->seat->app;
    if (!grant->is_master && started_.contains(app) && !app->asks.wanted().empty())
      held += grant->size();
  }
  return held;
}

void Gangs::OnAsked(App& app) {
  if (!app.berths.empty()) asking_[app.sequence] = &app;
}

std::optional<Gangs::Boarding> Gangs::Board() {
  while (!asking_.empty()) {
    App& app = *asking_.begin()->second;
    const Pool& pool = nodes_.pools()[GangOf(app).pool];
    const auto wanted = std::ranges::find_if(app.asks.wanted(), [&](const auto& entry) {
      return entry.second.is_open() && entry.second.pool == pool.index && entry.first.grows == 0;
    });
    if (wanted == app.asks.wanted().end()) {
      asking_.erase(app.sequence);
      continue;
    }
    // A task that is larger than was declared takes several berths.
    Free(app, app.berths.size() - 1);
    AppSeat& seat = *app.SeatIn(pool);
    if (TooTight(seat, wanted->second.size) != nullptr) continue;
    if (Node* node = nodes_.Find(pool, wanted->second, app.blacklist, AnyNode)) {
      return Boarding{&seat, wanted->first, node};
    }
  }
  return std::nullopt;
}

}  // namespace heddle::scheduler
