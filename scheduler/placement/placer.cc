#include "scheduler/placement/placer.h"

#include <cmath>

#include "common/prefetch.h"
#include "scheduler/queues/ordering.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {
namespace {

// How many applications, and how many asks of each, are looked at for a reservation.
constexpr int kLookAhead = 8;
// At most this part of a pool's nodes is reserved, unless the settings give one application more.
constexpr double kReservableInAll = 0.25;

// Shows `visit` the applications that want something, in the order of service, until it is done.
template <typename Visit>
bool InOrder(Seat& seat, const Visit& visit) {
  if (seat.kind == Seat::Kind::kApp) return visit(static_cast<AppSeat&>(seat));
  const auto descend = [&](Seat& member) { return InOrder(member, visit); };
  return seat.members.Find(Resources::Unlimited(), descend) != nullptr;
}

int AsksToLookAt(const AppSeat& seat, double most_holds, Time now) {
  return seat.holds < most_holds && seat.app->may_reserve_at <= now ? kLookAhead : 0;
}

bool IsFirstInLine(const AppSeat& app, const AskKey& key) {
  for (const Seat* seat = &app; seat->parent != nullptr; seat = seat->parent) {
    if (seat->parent->members.best_rank() < seat->rank) return false;
  }
  return app.app->asks.wanted().begin()->first.priority == key.priority;
}

}  // namespace

Placer::Choice Placer::Choose(Pool& pool) {
  while (true) {
    if (const Choice held = FromHolds(pool)) return held;
    const Choice choice = Search(pool);
    if (!choice) break;
    if (choice.node != nullptr) {
      if (!ReserveAhead(choice)) return choice;
    } else if (!IsWithinShare(choice.seat->user(), queues_.policy().rules().sizing)) {
      Ranking::Park(choice.seat->user());
      ranking_.Refresh(*choice.seat->app);
    } else {
      StopLine(*choice.seat);
    }
  }
  ranking_.Close(pool);
  return {};
}

void Placer::StopLine(const AppSeat& seat) {
  using Until = MasterLines::Until;
  const WaitReason reason = MasterRefusal(seat, seat.app->master_ask().size).value_or(WaitReason());
  Until until = Until::kLimitEases;
  if (reason.kind == WaitReason::Kind::kGang) until = Until::kRoomIsFree;
  if (reason.kind == WaitReason::Kind::kPace) until = Until::kGateSays;
  lines_.Stop(*seat.app, until);
  gate_.OnRefused(seat, reason);
}

Placer::Choice Placer::FromHolds(const Pool& pool) {
  const auto [hold,
              node] = holds_.FindRipe(pool, [&](const Hold& each, Holds::Where where) -> Node* {
    const AppSeat& seat = *each.seat;
    if (seat.app->wants_master && MasterRefusal(seat, each.size)) return nullptr;
    if (where == Holds::Where::kOwnNode)
      return GateAllows(seat, each.size, *each.node) ? each.node : nullptr;
    return FindNode(seat, seat.app->asks.wanted().at(each.key), where == Holds::Where::kFreshNodes);
  });
  if (hold == nullptr) return {};
  const Choice choice{hold->seat, hold->key, node};
  holds_.Redeem(*hold, *node);
  return choice;
}

// What has been reopened may go to any node, and everyone else only to a fresh one.
Placer::Choice Placer::Search(const Pool& pool) {
  if (pool.offered == Resources()) return {};
  Seat& root = queues_.root().SeatIn(pool);
  Seat* scope = pool.all_fresh ? &root : ranking_.scope(pool);
  if (!pool.all_fresh && pool.OffersOnlyFresh()) scope = nullptr;

  Choice reopened;
  if (scope != nullptr) {
    reopened = Walk(
        *scope, Min(nodes_.MostOffered(pool).value_or(Resources()), scope->RoomOnPath()), false);
  }
  const Resources most_fresh = scope == &root ? Resources() : pool.MostFresh();
  if (most_fresh == Resources()) return reopened;
  const Choice other = Walk(root, most_fresh, true);
  return other && (!reopened || Precedes(*other.seat, *reopened.seat)) ? other : reopened;
}

Placer::Choice Placer::Walk(Seat& seat, const Resources& room, bool fresh_only) {
  Prefetch(&seat);
  if (seat.kind == Seat::Kind::kApp) return Visit(static_cast<AppSeat&>(seat), room, fresh_only);
  const Resources allowed = Min(room, seat.Room());
  Choice best;
  seat.members.Find(allowed, [&](Seat& member) {
    // A user ranks as the user's first application does. If that one cannot be served, another
    // user's may come before the next.
    if (best && best.seat->rank < member.rank) return true;
    const Choice choice = Walk(member, allowed, fresh_only);
    if (choice && (!best || choice.seat->rank < best.seat->rank)) best = choice;
    return best && (member.kind != Seat::Kind::kUser || !(member.rank < best.seat->rank));
  });
  return best;
}

// A choice with no node is to be set aside.
Placer::Choice Placer::Visit(AppSeat& seat, const Resources& room, bool fresh_only) {
  App& app = *seat.app;
  Prefetch(&app, App::kHotBytes);
  const Pool& pool = *seat.pool;
  if (!app.competes() || seat.user().parked_at) return {};
  for (const auto& [key, group] : app.asks.wanted()) {
    const Resources& size = group.size;
    if (!group.is_open() || !MayUse(pool, app, group) || !size.FitsIn(room)) continue;
    if (!IsWithinShare(seat.user(), queues_.policy().rules().sizing)) return {&seat};
    if (app.wants_master && MasterRefusal(seat, size)) return {&seat};
    if (WaitsForUnheard(seat, size)) continue;
    Node* node = FindNode(seat, group, fresh_only);
    if (node != nullptr && !WaitsForNearerNode(app, key, pool, *node)) return {&seat, key, node};
  }
  return {};
}

Node* Placer::FindNode(const AppSeat& seat, const AskTable::Group& group, bool fresh_only) const {
  const auto allowed = [&](const Node& node) { return GateAllows(seat, group.size, node); };
  return fresh_only ? nodes_.FindFresh(*seat.pool, group, seat.app->blacklist, allowed)
                    : nodes_.Find(*seat.pool, group, seat.app->blacklist, allowed);
}

std::optional<WaitReason> Placer::MasterRefusal(const AppSeat& seat, const Resources& size) const {
  if (WaitsForUnheard(seat, size)) return WaitReason{.kind = WaitReason::Kind::kRestart};
  const UserSeat& user = seat.user();
  if (auto refusal = queues_.policy().MasterRefusal(user, size)) return refusal;
  // A user with no task is exempt from the maximum, but only to start one container.
  if (user.master_count > 0 && !size.FitsIn(user.maximum.Beyond(user.masters))) {
    WaitReason reason{
        .kind = WaitReason::Kind::kUserMaximum, .limit = user.maximum, .in_use = user.masters};
    reason.NameMaximum(user);
    return reason;
  }
  const App& app = *seat.app;
  if (app.is_launcher() && !app.is_child() && lines_.HasChildOf(app.user)) {
    return WaitReason{.kind = WaitReason::Kind::kChildFirst};
  }
  if (auto refusal = gate_.Refusal(seat, size)) return refusal;
  return gangs_.Refusal(seat, size);
}

std::optional<WaitReason> Placer::MasterRefusalOn(const Node& node, const AppSeat& seat,
                                                  const Resources& size) const {
  if (auto refusal = gate_.RefusalOn(node, seat, size)) return refusal;
  return gangs_.Refusal(seat, size, &node);
}

bool Placer::WaitsForUnheard(const AppSeat& seat, const Resources& size) const {
  if (unheard_ == Resources()) return false;
  if (seat.app->wants_master) return true;  // Admission must know of all AMs.
  for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
    if (!size.FitsIn(level->maximum.Beyond(level->charged + unheard_))) return true;
  }
  return false;
}

bool Placer::GateAllows(const AppSeat& seat, const Resources& size, const Node& node) const {
  return !seat.app->wants_master || !MasterRefusalOn(node, seat, size);
}

bool Placer::MayGo(const AppSeat& seat, const AskTable::Group& group, const Node& node) const {
  return node.open && seat.pool->Contains(node) &&
         NearnessOf(node, group, seat.app->blacklist).has_value() &&
         GateAllows(seat, group.size, node);
}

bool Placer::IsWanted(const Hold& hold) const {
  const App& app = *hold.seat->app;
  const auto entry = app.asks.wanted().find(hold.key);
  if (entry == app.asks.wanted().end()) return false;
  const AskTable::Group& group = entry->second;
  return group.size == hold.size && group.pool == hold.seat->pool->index &&
         group.held <= group.total.count &&
         !(app.wants_master && MasterRefusal(*hold.seat, hold.size)) &&
         MayGo(*hold.seat, group, *hold.node);
}

bool Placer::WaitsForNearerNode(App& app, const AskKey& key, const Pool& pool, const Node& node) {
  const AskTable::Group& group = app.asks.wanted().at(key);
  if (group.hosts.empty() && group.racks.empty()) return false;
  const Nearness nearness = NearnessOf(node, group, app.blacklist).value_or(Nearness::kHost);
  if (nearness == Nearness::kHost) return false;
  const Policy::LocalityWaits waits = queues_.policy().WaitsIn(pool);
  const Time since = std::min(group.waits_since, now_);
  const Time until = since + (nearness == Nearness::kRack ? waits.host : waits.rack);
  if (until <= now_ || nodes_.BestHope(pool, group, app.blacklist) >= nearness) return false;

  app.asks.StartWaiting(key, since);
  if (until < app.locality_alarm) {
    CancelAlarm(app);
    alarms_[{app.locality_alarm = until, app.sequence}] = &app;
  }
  return true;
}

void Placer::Advance() {
  while (next_deadline() <= now_) {
    App& app = *alarms_.begin()->second;
    CancelAlarm(app);
    ranking_.Reopen(app);
  }
}

void Placer::CancelAlarm(App& app) {
  alarms_.erase({std::exchange(app.locality_alarm, kNever), app.sequence});
}

// If `winner` overtakes a larger container, that one gets the node instead, to wait on.
bool Placer::ReserveAhead(const Choice& winner) {
  const Pool& pool = *winner.seat->pool;
  if (pool.index == Pool::kBorrowed || winner.node->held != Resources() ||
      holds_.has_just_lapsed() || unheard_ != Resources() ||
      IsFirstInLine(*winner.seat, winner.key))
    return false;
  const double nodes = pool.all.size;
  const double each = std::ceil(nodes * queues_.policy().rules().reservable_nodes);
  if (holds_.ReservationsIn(pool) >= std::max(each, std::floor(nodes * kReservableInAll))) {
    return false;
  }

  Choice overtaken;
  absl::InlinedVector<const AppSeat*, kLookAhead> refused;
  int looked_at = 0;
  InOrder(queues_.root().SeatIn(pool), [&](AppSeat& seat) {
    const App& app = *seat.app;
    const bool is_winner = &seat == winner.seat;
    if (!is_winner && !Precedes(seat, *winner.seat)) return true;
    int asks = AsksToLookAt(seat, each, now_);
    for (const auto& [key, group] : app.asks.wanted()) {
      if (asks-- == 0 || (is_winner && key.priority >= winner.key.priority)) break;
      if (!DeservesReservation(seat, group, winner)) continue;
      if (app.wants_master && MasterRefusal(seat, group.size)) {
        refused.push_back(&seat);
      } else if (MayGo(seat, group, *winner.node)) {
        overtaken = {&seat, key};
        return true;
      }
    }
    return is_winner || ++looked_at == kLookAhead;
  });
  // Left in the ranking, they would be asked about again at every grant.
  for (const AppSeat* seat : refused) StopLine(*seat);
  if (overtaken) holds_.Reserve(*overtaken.seat, overtaken.key, *winner.node);
  return static_cast<bool>(overtaken);
}

bool Placer::DeservesReservation(const AppSeat& seat, const AskTable::Group& group,
                                 const Choice& winner) const {
  const Node& node = *winner.node;
  const Resources& size = group.size;
  // A gang keeps no room until it can have all.
  if (seat.app->wants_master && seat.app->profile.gang) return false;
  if (!group.is_open() || group.pool != seat.pool->index || seat.app->locality_alarm != kNever ||
      !size.FitsIn(node.limit - node.masters)) {
    return false;
  }
  bool contested = !size.FitsIn(node.offered);
  for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
    if (size.FitsIn(level->Room())) continue;
    contested = true;
    if (!winner.seat->IsWithin(*level) || level->holds > 0 ||
        !size.FitsIn(level->maximum - level->masters)) {
      return false;
    }
  }
  // Tasks end by themselves, but AMs and incomplete gangs may wait for the very room that is held.
  return contested && size.FitsIn(node.limit - node.masters - gangs_.IncompleteOn(node)) &&
         IsWithinShare(seat.user(), queues_.policy().rules().sizing);
}

}  // namespace heddle::scheduler
