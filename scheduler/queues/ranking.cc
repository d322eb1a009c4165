#include "scheduler/queues/ranking.h"

#include "scheduler/queues/ordering.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {
namespace {

template <typename Kind>
std::unique_ptr<Kind> MakeSeat(Seat::Kind kind, Seat* parent, Pool& pool) {
  auto seat = std::make_unique<Kind>();
  seat->kind = kind;
  seat->parent = parent;
  seat->pool = &pool;
  if (parent != nullptr) {
    seat->depth = parent->depth + 1;
    seat->slot = parent->members.Add(seat.get());
  }
  return seat;
}

// What the members of `seat` want at least. A seat that has no room for that drops out, so that
// searches do not keep running into it.
const Resources* LeastThatFits(const Seat& seat) {
  const Resources* least = seat.members.bound();
  return least != nullptr && least->FitsIn(seat.Room()) ? least : nullptr;
}

void Unpark(UserSeat& user) {
  user.leaf().parked.erase({*user.parked_at, user.sequence});
  user.parked_at.reset();
}

}  // namespace

Ranking::Ranking(const QueueTree& queues, NodeIndex& nodes, const Time& now)
    : queues_(queues), nodes_(nodes), now_(now) {
  Reallot();
}

void Ranking::Furnish(Queue& queue) {
  while (queue.seats.size() < nodes_.pools().size()) {
    Pool& pool = nodes_.pools()[queue.seats.size()];
    Seat* parent = queue.parent == nullptr ? nullptr : &queue.parent->SeatIn(pool);
    queue.seats.push_back(MakeSeat<QueueSeat>(Seat::Kind::kQueue, parent, pool));
    queue.seats.back()->queue = &queue;
  }
}

void Ranking::Reallot() {
  Queue& root = queues_.root();
  Furnish(root);
  ReopenAll();
  for (const auto& seat : root.seats) {
    seat->allotment = &root.spec->AllotmentOf("");
    seat->guarantee = seat->pool->capacity;
    seat->maximum = seat->allotment->maximum.value.Of(seat->guarantee, Resources::kUnlimited);
    seat->ceiling = Min(seat->maximum, seat->guarantee);
    Reallot(*seat, true);
  }
  if (nodes_.pools()[Pool::kBorrowed].all.size == 0) return;
  ForEachApp(root, [this](App& app) {
    if (app.SeatIn(nodes_.pools()[Pool::kUnlabelled]) == nullptr) return;
    Offer(Admit(app, nodes_.pools()[Pool::kBorrowed]));
  });
}

void Ranking::Reallot(Queue& parent) {
  ReopenAll();  // The scope may have been a queue that has just gone.
  for (const auto& seat : parent.seats) Reallot(*seat, false);
}

void Ranking::Reallot(QueueSeat& seat, bool changed) {
  const Queue& queue = *seat.queue;
  for (QueueSeat::Division& division : seat.divisions) division.divided.reset();
  std::vector<std::optional<Resources>> before;
  for (const auto& [name, child] : queue.children) {
    Furnish(*child);
    const QueueSeat& old = child->SeatIn(*seat.pool);
    before.push_back(old.allotment == nullptr ? std::nullopt : std::optional(old.guarantee));
  }
  if (!queue.children.empty()) queues_.policy().Allot(seat);
  auto old_guarantee = before.begin();
  for (const auto& [name, child] : queue.children) {
    QueueSeat& next = child->SeatIn(*seat.pool);
    next.ceiling = Min(next.maximum, seat.ceiling);
    if (*old_guarantee++ != next.guarantee || changed) Reallot(next, true);
  }
  for (const auto& [name, user] : seat.users) SetLimits(*user);
  for (const auto& [sequence, app] : queue.apps) {
    if (AppSeat* app_seat = app->SeatIn(*seat.pool)) Offer(*app_seat);
  }
}

void Ranking::SetLimits(UserSeat& user) const {
  double weight = 1;
  if (const UserLimits* limits = UserLimitsOf(user.leaf())) {
    const auto own = limits->weights.find(user.name);
    if (own != limits->weights.end()) weight = own->second;
  }
  if (user.active) user.leaf().active_weight += weight - user.weight;
  user.weight = weight;
  user.maximum = MaximumOf(user, sizing());
}

AppSeat& Ranking::Admit(App& app, Pool& pool) {
  if (AppSeat* seat = app.SeatIn(pool)) return *seat;
  QueueSeat& leaf = app.queue->SeatIn(pool);
  // Users who have no limits need no seats of their own.
  const std::string name = app.queue->spec->user_limits ? app.user : "";
  std::unique_ptr<UserSeat>& user = leaf.users[name];
  if (user == nullptr) {
    user = MakeSeat<UserSeat>(Seat::Kind::kUser, &leaf, pool);
    user->name = name;
    user->sequence = users_seated_++;
    SetLimits(*user);
  }
  ++user->apps;
  AppSeat& seat = *app.seats.emplace_back(MakeSeat<AppSeat>(Seat::Kind::kApp, user.get(), pool));
  seat.app = &app;
  Pool& borrowed = nodes_.pools()[Pool::kBorrowed];
  if (pool.index == Pool::kUnlabelled && borrowed.all.size > 0) Admit(app, borrowed);
  return seat;
}

void Ranking::Dismiss(App& app) {
  for (const std::unique_ptr<AppSeat>& seat : std::exchange(app.seats, {})) {
    UserSeat& user = seat->user();
    QueueSeat& leaf = user.leaf();
    // The scope must not be left at a seat that goes.
    if (const Seat* scope = scopes_[seat->pool->index]; scope != nullptr && scope->IsWithin(user)) {
      Widen(leaf);
    }
    user.members.Remove(seat->slot);
    OfferUser(user);
    if (--user.apps == 0) {
      leaf.members.Remove(user.slot);
      leaf.users.erase(leaf.users.find(user.name));
    }
    OfferQueues(leaf);
  }
}

void Ranking::Add(AppSeat& seat, const Charge& charge, bool may_open) {
  const bool frees = may_open && !Resources().FitsIn(charge.amount);
  Seat* highest_tight = nullptr;
  for (Seat* level = &seat; level != nullptr; level = level->parent) {
    if (frees && !sizing().maximum.FitsIn(level->maximum - level->charged) &&
        level->kind != Seat::Kind::kApp) {
      highest_tight = level;
    }
    level->charged += charge.amount;
    level->containers += charge.containers;
    if (charge.holds != 0) {
      level->holds += charge.holds;
      level->held += charge.amount;
    } else if (charge.is_master) {
      level->master_count += charge.containers;
      level->masters += charge.amount;
    }
  }
  if (highest_tight != nullptr) Widen(*highest_tight);
}

void Ranking::Refresh(App& app) {
  if (app.asks.wanted().empty() != (app.waiting_since == kNever)) {
    app.waiting_since = app.waiting_since == kNever ? now_ : kNever;
    waiting_apps_ += app.waiting_since == kNever ? -1 : 1;
  }
  for (const std::unique_ptr<AppSeat>& seat : app.seats) Offer(*seat);
}

void Ranking::Reopen(App& app) {
  Refresh(app);
  if (app.asks.wanted().empty()) return;
  for (const std::unique_ptr<AppSeat>& seat : app.seats) Widen(*seat);
}

void Ranking::ReopenAll() {
  scopes_.clear();
  for (const auto& seat : queues_.root().seats) scopes_.push_back(seat.get());
}

std::optional<Resources> Ranking::DemandOf(const AppSeat& seat) {
  const App& app = *seat.app;
  if (!app.competes()) return std::nullopt;
  const std::optional<Resources> own = app.asks.SmallestSize(seat.pool->index);
  // An AM borrows nothing: it would be the first to be preempted.
  if (seat.pool->index != Pool::kBorrowed || app.wants_master) return own;
  const std::optional<Resources> unlabelled = app.asks.SmallestSize(Pool::kUnlabelled);
  if (own && unlabelled) return Min(*own, *unlabelled);
  return own ? own : unlabelled;
}

void Ranking::Offer(AppSeat& seat) {
  if (const std::optional<Resources> demand = DemandOf(seat)) {
    seat.rank = RankOf(seat);
    seat.parent->members.Set(seat.slot, seat.rank, *demand);
  } else {
    seat.parent->members.Clear(seat.slot);
  }
  OfferUser(seat.user());
  OfferQueues(seat.leaf());
}

void Ranking::OfferUser(UserSeat& user) {
  QueueSeat& leaf = user.leaf();
  const bool active = !user.members.empty() || user.holds > 0;
  if (user.active) leaf.active_load -= user.load;
  user.load = Measure(leaf, user.charged);
  if (active) leaf.active_load += user.load;
  if (std::exchange(user.active, active) != active) {
    leaf.active_weight += active ? user.weight : -user.weight;
    if (leaf.active_weight < 1e-9) leaf.active_weight = 0;
  }
  if (user.parked_at) {
    Unpark(user);
    if (active && !IsWithinShare(user, sizing())) return Park(user);
    if (active) Widen(user);
  }
  if (const Resources* least = LeastThatFits(user)) {
    user.rank = user.members.best_rank();
    leaf.members.Set(user.slot, user.rank, *least);
  } else {
    leaf.members.Clear(user.slot);
  }
}

void Ranking::Park(UserSeat& user) {
  QueueSeat& leaf = user.leaf();
  user.parked_at = static_cast<double>(user.load) / std::max(user.weight, 1e-9);
  leaf.parked[{*user.parked_at, user.sequence}] = &user;
  leaf.members.Clear(user.slot);
}

void Ranking::OfferQueues(QueueSeat& leaf) {
  while (!leaf.parked.empty() && IsWithinShare(*leaf.parked.begin()->second, sizing())) {
    OfferUser(*leaf.parked.begin()->second);
  }
  for (QueueSeat* seat = &leaf; seat->parent != nullptr; seat = seat->parent_queue()) {
    if (const Resources* least = LeastThatFits(*seat)) {
      seat->rank = RankOf(*seat);
      seat->parent->members.Set(seat->slot, seat->rank, *least);
    } else {
      seat->parent->members.Clear(seat->slot);
    }
  }
}

void Ranking::Widen(Seat& seat) {
  Seat*& scope = scopes_[seat.pool->index];
  if (scope == nullptr) scope = &seat;
  while (!seat.IsWithin(*scope)) scope = scope->parent;
}

void Ranking::Close(Pool& pool) {
  scopes_[pool.index] = nullptr;
  pool.fresh.clear();
  pool.all_fresh = false;
}

}  // namespace heddle::scheduler
