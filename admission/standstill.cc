#include "admission/standstill.h"

#include <algorithm>
#include <limits>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "admission/packing.h"
#include "common/text.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::admission {
namespace {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::AskTable;
using scheduler::Grant;
using scheduler::Node;
using scheduler::Seat;
using scheduler::WaitReason;

// A wait that is younger may be for a node that is about to join.
constexpr std::chrono::seconds kSettled{2};
constexpr size_t kMaxNamed = 12;
// For how many members it is worked out whether they alone are in another's way.
constexpr size_t kMaxTried = 64;

enum class Waits { kNot, kForTask, kForGang, kForChildren, kPerhaps };

int64_t CountTasks(const App& app) {
  int64_t tasks = 0;
  for (const auto& seat : app.seats) tasks += seat->containers - seat->master_count;
  return tasks;
}

// What the stuck applications hold, and whether one of them could go on if all others ended.
class Reduction {
 public:
  Reduction(const scheduler::Scheduler& scheduler, Time now, Duration quiet)
      : scheduler_(scheduler), now_(now), quiet_(quiet) {}

  std::optional<Standstill> Run() {
    std::vector<const App*> stuck;
    for (const auto& [sequence, app] : scheduler_.apps()) {
      if (!app.grants.empty() && WaitOf(app) != Waits::kNot) stuck.push_back(&app);
    }
    for (const App* app : stuck) Pin(*app, 1);
    const auto frees_itself = [this](const App* app) {
      if (!CanGoOn(*app)) return false;
      Pin(*app, -1);
      return true;
    };
    while (std::erase_if(stuck, frees_itself) > 0) {
    }
    return stuck.empty() ? std::nullopt : Explain(stuck);
  }

 private:
  struct Pinned {
    Resources amount;
    int masters = 0;
  };

  Waits WaitOf(const App& app) const {
    if (app.wants_master) return Waits::kNot;
    if (app.asks.wanted().empty()) {
      return app.children.empty() || CountTasks(app) > 0 ? Waits::kNot : Waits::kForChildren;
    }
    if (app.waiting_since > now_ - kSettled || !app.growing.empty()) return Waits::kNot;
    if (Missing(app) > 0) return Waits::kForGang;
    if (CountTasks(app) == 0) return Waits::kForTask;
    if (app.record.last_active > now_ - quiet_) return Waits::kNot;
    // One that wants more than it could ever have at once is no gang, but just slow.
    return Reduction(scheduler_, now_, quiet_).CouldHaveAll(app) ? Waits::kPerhaps : Waits::kNot;
  }

  void Pin(const App& app, int change) {
    for (const Grant* grant : app.grants) {
      const Resources amount = change > 0 ? grant->size() : Resources() - grant->size();
      on_nodes_[grant->node] += amount;
      for (const Seat* level = grant->seat->parent; level != nullptr; level = level->parent) {
        in_seats_[level].amount += amount;
        in_seats_[level].masters += grant->is_master ? change : 0;
      }
    }
    for (const scheduler::Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
      running_in_[queue] += change;
    }
    running_for_[app.user] += change;
    change > 0 ? void(pinned_.insert(&app)) : void(pinned_.erase(&app));
  }

  // With nobody else there, and with its AM wherever that takes the fewest tasks' room.
  bool CouldHaveAll(const App& app) {
    Pin(app, 1);
    if (CanGoOn(app, Waits::kPerhaps)) return true;
    on_nodes_.clear();
    const AppSeat* seat = app.MasterSeat();
    if (seat == nullptr || !CanGoOn(app, Waits::kPerhaps)) return false;
    const AskTable::Group& group = app.asks.wanted().begin()->second;
    int64_t places = 0;
    int64_t lost = std::numeric_limits<int>::max();
    for (const auto& [sequence, node] : scheduler_.nodes().all()) {
      if (node->pool->index != group.pool || !node->in_service) continue;
      const int64_t fitting = scheduler::CountFitting(group.size, node->limit);
      places += fitting;
      if (!seat->masters.FitsIn(node->limit)) continue;
      lost = std::min(lost,
                      fitting - scheduler::CountFitting(group.size, node->limit - seat->masters));
    }
    return places - lost >= CountTasks(app) + group.total.count;
  }

  bool CanGoOn(const App& app) { return CanGoOn(app, WaitOf(app)); }

  bool CanGoOn(const App& app, Waits waits) {
    if (waits == Waits::kForChildren) {
      return std::ranges::any_of(app.children, [this](const App* child) {
        return !pinned_.contains(child) && (!child->wants_master || CanStart(*child));
      });
    }
    return std::ranges::any_of(app.asks.wanted(), [&](const auto& entry) {
      const AskTable::Group& group = entry.second;
      int64_t count = waits == Waits::kForTask ? 1 : group.total.count;
      if (waits == Waits::kForGang) count = std::min<int64_t>(count, Missing(app));
      return CanHave(app, group, count);
    });
  }

  bool IsAllPinned() {
    return std::ranges::all_of(scheduler_.queues().root().seats, [this](const auto& root) {
      return in_seats_[root.get()].amount == root->used();
    });
  }

  bool CanStart(const App& child) {
    const scheduler::Policy& policy = scheduler_.policy();
    const AppSeat& seat = child.SeatForMaster();
    const Resources& size = child.master_ask().size;
    if (IsAllPinned()) {
      // The scheduler has had its say, and nothing will end.
      lack_ = scheduler_.Why(child).value_or(WaitReason());
      return lack_.kind == WaitReason::Kind::kPace || lack_.kind == WaitReason::Kind::kTurn;
    }
    if (!child.running) {
      lack_ = scheduler_.Why(child).value_or(WaitReason());
      if (running_for_[child.user] >= policy.rules().MaxRunningOf(child.user).value) return false;
      for (const scheduler::Queue* queue = child.queue; queue != nullptr; queue = queue->parent) {
        if (running_in_[queue] >= queue->spec->max_running.value) return false;
      }
    }
    // With no other AM to wait for, any refusal stands for good. But a gang waits for tasks too.
    if (const auto refusal = scheduler_.placer().MasterRefusal(seat, size)) {
      const scheduler::Queue* queue = scheduler_.queues().At(refusal->queue);
      const Seat* level = queue == nullptr ? &seat.Root() : &queue->SeatIn(*seat.pool);
      if (!refusal->user.empty()) level = seat.parent;
      const bool passes =
          refusal->kind == WaitReason::Kind::kPace ||
          (refusal->kind == WaitReason::Kind::kGang && in_seats_[level].amount != level->charged);
      lack_ = *refusal;
      lack_.size = size;
      if (!passes && in_seats_[level].masters == level->master_count && level->master_count > 0)
        return false;
    }
    return CanHave(child, child.master_ask(), 1);
  }

  bool CanHave(const App& app, const AskTable::Group& group, int64_t count) {
    return std::ranges::any_of(app.seats, [&](const auto& seat) {
      return MayUse(*seat->pool, app, group) && CanHaveIn(*seat, group, count);
    });
  }

  bool CanHaveIn(const AppSeat& seat, const AskTable::Group& group, int64_t count) {
    const auto note = [&](const Seat& level, const Resources& room) {
      if (seat.pool->index != group.pool) return false;
      lack_ = {
          .kind = WaitReason::Kind::kNoRoom, .size = group.size, .limit = room, .count = count};
      lack_.NameMaximum(level);
      return false;
    };
    for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
      const Pinned& pinned = in_seats_[level];
      const bool is_exempt = level == seat.parent && count == 1 && !seat.app->wants_master &&
                             CountTasks(*seat.app) == 0 && pinned.amount.FitsIn(level->masters);
      const Resources room = level->maximum.Beyond(pinned.amount);
      if (!is_exempt && scheduler::CountFitting(group.size, room) < count)
        return note(*level, room);
    }
    if (!IsWithinShare(seat.user(), scheduler_.sizing()) && IsAllPinned())
      return note(*seat.parent, {});
    int64_t places = 0;
    Resources most;
    for (const auto& [sequence, node] : scheduler_.nodes().all()) {
      if (!node->in_service || !seat.pool->Contains(*node) ||
          !NearnessOf(*node, group, seat.app->blacklist))
        continue;
      const auto pinned = on_nodes_.find(node.get());
      const Resources room = pinned == on_nodes_.end() ? node->limit : node->limit - pinned->second;
      places += scheduler::CountFitting(group.size, room);
      if (places >= count) return true;
      most = Max(most, room);
    }
    return note(seat.Root(), most);
  }

  // Whether its AM and what it waits for would fit, with nobody else there.
  bool IsFeasible(const App& app) const {
    const Waits waits = WaitOf(app);
    if (waits == Waits::kForChildren) {
      return std::ranges::any_of(app.children, [](const App* child) {
        return !child->wants_master ||
               child->SeatForMaster().pool->AnyNodeHolds(child->master_ask().size);
      });
    }
    return Reduction(scheduler_, now_, quiet_).CanGoOn(app, waits);
  }

  // Whether what it waits for would fit if its own AM were elsewhere.
  static bool IsMisplaced(const App& app) {
    const AppSeat* seat = app.MasterSeat();
    if (seat == nullptr || CountTasks(app) > 0) return false;
    const auto fits_with = [&](Sizes sizes) {
      sizes.push_back(seat->masters);
      return IsPossible(sizes, *seat);
    };
    const auto task_fits = [&](const auto& entry) {
      const AskTable::Group& group = entry.second;
      return group.pool == seat->pool->index && group.total.relax_locality &&
             fits_with({group.size});
    };
    const auto child_fits = [&](const App* child) {
      const scheduler::ChildNeed need = NeedOfChild(*child);
      return child->running && !child->profile.gang && fits_with({need[0], need[1]});
    };
    return std::ranges::any_of(app.asks.wanted(), task_fits) ||
           std::ranges::any_of(app.children, child_fits);
  }

  // Whether some other member, not its own child, could go on without `app` and its children.
  bool IsInTheWay(const App& app, std::span<const App* const> stuck) {
    std::vector<const App*> family = {&app};
    std::ranges::copy_if(app.children, std::back_inserter(family),
                         [this](const App* child) { return pinned_.contains(child); });
    for (const App* each : family) Pin(*each, -1);
    const bool frees =
        std::ranges::any_of(stuck.first(std::min(stuck.size(), kMaxTried)), [&](const App* other) {
          return pinned_.contains(other) && other != app.parent && CanGoOn(*other);
        });
    for (const App* each : family) Pin(*each, 1);
    return frees;
  }

  std::optional<Standstill> Explain(std::span<const App* const> stuck) {
    const auto feasible =
        std::ranges::find_if(stuck, [this](const App* app) { return IsFeasible(*app); });
    if (feasible == stuck.end()) return std::nullopt;  // Each has a reason of its own.
    CanGoOn(**feasible);
    Standstill standstill{.lack = lack_};
    for (const App* app : stuck)
      standstill.members.push_back({app, WaitOf(*app) == Waits::kPerhaps});

    bool any_helps = false;
    for (Standstill::Member& member :
         std::span(standstill.members).last(std::min(stuck.size(), kMaxTried))) {
      member.requeue_helps = IsInTheWay(*member.app, stuck);
      any_helps = any_helps || member.requeue_helps;
    }
    if (any_helps) return standstill;
    // It takes several, or a new place for an AM. The first that could finish stays to do so.
    for (Standstill::Member& member : standstill.members) {
      const App& app = *member.app;
      const bool is_kin =
          &app == *feasible || app.parent == *feasible || (*feasible)->parent == &app;
      member.requeue_helps = !is_kin || IsMisplaced(app);
    }
    return standstill;
  }

  const scheduler::Scheduler& scheduler_;
  const Time now_;
  const Duration quiet_;

  absl::flat_hash_set<const App*> pinned_;
  absl::flat_hash_map<const Node*, Resources> on_nodes_;
  absl::flat_hash_map<const Seat*, Pinned> in_seats_;
  absl::flat_hash_map<const scheduler::Queue*, int> running_in_;
  absl::flat_hash_map<std::string, int> running_for_;
  WaitReason lack_;  // Why the last that could not go on could not.
};

std::string DescribeLack(const WaitReason& lack, const ResourceTypes& types) {
  if (lack.kind != WaitReason::Kind::kNoRoom) {
    WaitReason bare = lack;
    bare.holders.clear();
    return "A launcher's child cannot start. " + bare.Describe(types);
  }
  int scarcest = 0;
  const auto times = [&](int type) {
    return static_cast<double>(lack.limit[type]) / static_cast<double>(lack.size[type]);
  };
  for (int type = 1; type < types.size(); ++type) {
    if (lack.size[type] > 0 && times(type) < times(scarcest)) scarcest = type;
  }
  return fmt::format(
      "They hold so much {} in {}{} that {} of {} cannot be placed.",
      scarcest == 0 ? "memory" : types[scarcest].name, lack.queue,
      lack.user.empty() ? "" : " for user " + lack.user,
      lack.count == 1 ? "a container" : fmt::format("{} more containers", lack.count),
      types.Describe(lack.size));
}

}  // namespace

scheduler::ChildNeed NeedOfChild(const App& child) {
  const AppSeat* seat = child.MasterSeat();
  scheduler::ChildNeed need = {seat != nullptr ? seat->masters : Resources()};
  if (child.wants_master) need[0] = child.master_ask().size;
  for (const auto& [pool, size] : child.record.sizes) need[1] = Max(need[1], size);
  return need;
}

bool Standstill::is_certain() const {
  return std::ranges::none_of(members, &Member::may_be_working);
}

std::string Standstill::Describe(const ResourceTypes& types) const {
  std::vector<std::string> names;
  for (const Member& member : std::span(members).first(std::min(members.size(), kMaxNamed))) {
    names.push_back(fmt::format("{}", member.app->id));
  }
  if (members.size() > kMaxNamed)
    names.push_back(fmt::format("and {} more", members.size() - kMaxNamed));
  return fmt::format("{} of {}. {}", is_certain() ? "Standstill" : "Possible standstill",
                     Join(names, ", "), DescribeLack(lack, types));
}

std::optional<Standstill> FindStandstill(const scheduler::Scheduler& scheduler, Time now,
                                         Duration quiet) {
  return Reduction(scheduler, now, quiet).Run();
}

}  // namespace heddle::admission
