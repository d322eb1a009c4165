// Nothing waits in vain, and the reason given is true. Both go by a look at every node.

#include <algorithm>

#include "cluster/invariants.h"
#include "scheduler/placement/placer.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::cluster {
namespace {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::Queue;
using scheduler::Seat;
using scheduler::WaitReason;
using Group = scheduler::AskTable::Group;
using Kind = WaitReason::Kind;

template <typename Test>
bool AnyNode(const State& state, const scheduler::Pool& pool, Test test) {
  return std::ranges::any_of(state.scheduler.nodes().all(), [&](const auto& entry) {
    return pool.Contains(*entry.second) && test(*entry.second);
  });
}

bool MayStartMaster(const State& state, const AppSeat& seat, const Resources& size,
                    const scheduler::Node& node) {
  if (!seat.app->wants_master) return true;
  const scheduler::Placer& placer = state.scheduler.placer();
  const AppSeat& head = state.scheduler.lines().HeadFor(*seat.app).SeatForMaster();
  return !placer.MasterRefusal(head, size) && !placer.MasterRefusalOn(node, head, size);
}

bool HasPlace(const State& state, const AppSeat& seat, const Group& group) {
  return AnyNode(state, *seat.pool, [&](const scheduler::Node& node) {
    return group.size.FitsIn(node.offered) && NearnessOf(node, group, seat.app->blacklist) &&
           MayStartMaster(state, seat, group.size, node);
  });
}

bool CouldBeGranted(const State& state, const AppSeat& seat, const Group& group) {
  return group.is_open() && MayUse(*seat.pool, *seat.app, group) &&
         group.size.FitsIn(seat.RoomOnPath()) &&
         IsWithinShare(seat.user(), state.scheduler.sizing()) && HasPlace(state, seat, group);
}

bool CouldBeRedeemed(const State& state, const scheduler::Hold& hold) {
  for (const Seat* seat = hold.seat->parent; seat != nullptr; seat = seat->parent) {
    if (!seat->is_exempt() && !(seat->used() + hold.size).FitsIn(seat->maximum)) return false;
  }
  return (hold.size.FitsIn(hold.node->Free()) &&
          MayStartMaster(state, *hold.seat, hold.size, *hold.node)) ||
         HasPlace(state, *hold.seat, hold.seat->app->asks.wanted().at(hold.key));
}

int CountRunning(const Queue& queue, const std::string& user) {
  int running = 0;
  ForEachApp(queue, [&](const App& app) {
    running += app.running && (user.empty() || app.user == user) ? 1 : 0;
  });
  return running;
}

bool IsTrue(const State& state, const App& app, const WaitReason& reason) {
  const Group& group = app.asks.wanted().begin()->second;
  const AppSeat& seat = *app.SeatIn(state.scheduler.nodes().pools()[group.pool]);
  const scheduler::Pool& pool = *seat.pool;
  const Queue* named = state.scheduler.queues().At(reason.queue);
  const Seat* queue = named == nullptr ? nullptr : &named->SeatIn(pool);
  if (queue != nullptr && !seat.IsWithin(*queue)) return false;
  const auto offers = [&](const scheduler::Node& node) { return group.size.FitsIn(node.offered); };
  const bool exceeds = !group.size.FitsIn(reason.limit.Beyond(reason.in_use));
  const int kept_for_child = app.is_launcher() ? 1 : 0;
  switch (reason.kind) {
    case Kind::kNoNodes:
      return !AnyNode(state, pool, [](const auto& node) { return node.in_service; });
    case Kind::kTooLarge:
      return !AnyNode(state, pool, [&](const auto& node) {
        return node.in_service && group.size.FitsIn(node.limit);
      });
    case Kind::kNoRoom:
      return !AnyNode(state, pool, offers);
    case Kind::kQueueMaximum:
      return exceeds && reason.limit == queue->maximum && reason.in_use.FitsIn(queue->charged);
    case Kind::kUserMaximum:
      return exceeds && reason.limit == seat.user().maximum &&
             reason.in_use.FitsIn(seat.user().charged);
    case Kind::kUserShare:
      return !IsWithinShare(seat.user(), state.scheduler.sizing());
    case Kind::kMasterShare:
      return exceeds && app.wants_master && reason.in_use == queue->masters;
    case Kind::kUserMasterShare:
      return exceeds && app.wants_master && reason.in_use == seat.user().masters;
    case Kind::kQueueRunning:
      return CountRunning(*named, "") + kept_for_child >= named->spec->max_running.value &&
             !app.running;
    case Kind::kUserRunning:
      return CountRunning(state.scheduler.queues().root(), app.user) + kept_for_child >=
                 reason.count_limit &&
             !app.running;
    case Kind::kReserve:
      return exceeds && app.wants_master && reason.in_use == seat.Root().masters;
    case Kind::kNoRoomForTasks:
    case Kind::kNoRoomForChild:
    case Kind::kPace:
    case Kind::kGang:
    case Kind::kTurn:
    case Kind::kChildFirst:
      return app.wants_master && !HasPlace(state, seat, group);
    case Kind::kLocality:
      return AnyNode(state, pool, offers) && !HasPlace(state, seat, group);
    case Kind::kLocalityWait:
      return app.locality_alarm != kNever;
    case Kind::kQueueHeld:
      return !app.running && state.scheduler.run_limits().held_queues().contains(reason.queue);
    case Kind::kRestart:
      return state.scheduler.unheard() != Resources();
    case Kind::kPreemption:
      return std::ranges::any_of(app.holds,
                                 [](const auto* hold) { return !hold->victims.empty(); });
  }
  return false;
}

}  // namespace

std::vector<std::string> BrokenWaitingInvariants(const State& state, const App& app) {
  std::vector<std::string> broken;
  const std::optional<WaitReason> reason = state.scheduler.Why(app);
  if (reason.has_value() == app.asks.wanted().empty())
    broken.emplace_back("whoever waits is told why");
  if (!reason) return broken;
  const std::string why = fmt::format("{}: {}", app.id, reason->Describe(state.settings.types));
  if (!IsTrue(state, state.scheduler.lines().HeadFor(app), *reason))
    broken.push_back("a reason is true: " + why);
  if (!app.running) return broken;

  for (const auto& seat : app.seats) {
    for (const auto& [key, group] : app.asks.wanted()) {
      const bool may_wait =
          app.locality_alarm != kNever && !(group.hosts.empty() && group.racks.empty());
      if (!may_wait && CouldBeGranted(state, *seat, group)) {
        broken.push_back(
            fmt::format("nothing that fits and is allowed is left waiting: {} in pool {}, of {}",
                        state.settings.types.Describe(group.size), seat->pool->index, why));
      }
    }
  }
  for (const scheduler::Hold* hold : app.holds) {
    if (CouldBeRedeemed(state, *hold))
      broken.push_back("held room is used once it is there: " + why);
  }
  return broken;
}

}  // namespace heddle::cluster
