#include "admission/safe/task_room.h"

#include <algorithm>

namespace heddle::admission {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::Node;
using scheduler::Pool;
using scheduler::Seat;
using scheduler::WaitReason;

namespace {

constexpr int kAmpleNodes = 4;

Resources RoomOf(const Node& node) { return node.limit - node.masters; }
Resources RoomOf(const Seat& seat) { return seat.maximum.Beyond(seat.masters); }

Sizes With(Sizes sizes, const Resources& more) {
  sizes.push_back(more);
  return sizes;
}

}  // namespace

WaitReason TaskRoom::Lack::Reason() const {
  WaitReason reason{.kind = sizes.size() > 1 ? WaitReason::Kind::kNoRoomForChild
                                             : WaitReason::Kind::kNoRoomForTasks,
                    .count = seat->master_count,
                    .task = Sum(sizes)};
  reason.NameMaximum(*seat);
  if (seat->parent == nullptr) reason.setting.clear();  // It is the nodes that are short.
  return reason;
}

const Resources& TaskRoom::Rooms::Ample() const {
  if (ample) return *ample;
  Resources least = Resources::Unlimited();
  int count = 0;
  const bool are_enough = nodes.Find({}, [&](const Node& node) {
    least = Min(least, RoomOf(node));
    return ++count == kAmpleNodes;
  }) != nullptr;
  return ample.emplace(are_enough ? least : Resources());
}

bool TaskRoom::Fits(const Sizes& sizes, const Pool& pool, const Node* host,
                    const Resources& taken) const {
  const auto all = rooms_.find(&pool);
  if (all == rooms_.end()) return false;
  const auto is_small = [&](const Resources& size) { return size.FitsIn(all->second.Ample()); };
  if (std::ranges::all_of(sizes, is_small)) return true;
  // If a size fits on as many nodes as there are sizes, one of those is always left for it.
  absl::InlinedVector<const Node*, 10> nodes;
  absl::InlinedVector<Resources, 10> rooms;
  if (host != nullptr) {
    nodes.push_back(host);
    rooms.push_back(RoomOf(*host) - taken);
  }
  for (const Resources& size : sizes) {
    size_t found = 0;
    all->second.nodes.Find(size, [&](const Node& node) {
      if (std::ranges::count(nodes, &node) == 0) {
        nodes.push_back(&node);
        rooms.push_back(RoomOf(node));
      }
      return &node != host && ++found == sizes.size();
    });
  }
  return Packs(sizes, rooms);
}

bool TaskRoom::WaitingHelps(const Seat& level, const App& app) const {
  const auto found = levels_.find(&level);
  // A guess must not keep out what may be a launcher's child.
  const bool waits_for_launchers =
      (app.is_launcher() && !app.is_child()) || !app.record.sizes.empty();
  return level.master_count >
         (found == levels_.end() || waits_for_launchers ? 0 : found->second.launchers);
}

template <typename IsLost>
std::optional<TaskRoom::Lack> TaskRoom::FindLost(const Seat& level, const App& app,
                                                 IsLost is_lost) const {
  const auto found = levels_.find(&level);
  if (found == levels_.end()) return std::nullopt;
  const bool minds_children = app.is_launcher() && !app.is_child();
  for (const auto& [sizes, apps] : found->second.needs) {
    if ((sizes.size() == 1 || minds_children) && is_lost(sizes)) return Lack{&level, sizes};
  }
  return std::nullopt;
}

std::optional<TaskRoom::Lack> TaskRoom::LackFor(const AppSeat& seat, const Resources& size,
                                                std::span<const Sizes> needs) const {
  const App& app = *seat.app;
  for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
    const auto fits = [&](const Sizes& sizes) {
      return Sum(sizes).FitsIn(RoomOf(*level)) &&
             (level->parent != nullptr || Fits(sizes, *seat.pool));
    };
    if (level->parent != nullptr && level->maximum == Resources::Unlimited()) continue;
    const auto is_lost = [&](const Sizes& sizes) {
      return !fits(With(sizes, size)) && fits(sizes);
    };
    if (auto lack = FindLost(*level, app, is_lost)) return lack;
    if (!WaitingHelps(*level, app)) continue;
    for (const Sizes& own : needs) {
      if (!fits(With(own, size)) && IsPossible(With(own, size), seat)) return Lack{level, own};
    }
  }
  return std::nullopt;
}

std::optional<TaskRoom::Lack> TaskRoom::LackOn(const Node& node, const AppSeat& seat,
                                               const Resources& size,
                                               std::span<const Sizes> needs) const {
  const Seat& root = seat.Root();
  const Pool& pool = *seat.pool;
  const auto is_lost = [&](const Sizes& sizes) {
    return !Fits(sizes, pool, &node, size) && Fits(With(sizes, size), pool);
  };
  if (const auto own = std::ranges::find_if(needs, is_lost); own != needs.end()) {
    return Lack{&root, *own};
  }
  return FindLost(root, *seat.app, is_lost);
}

std::optional<TaskRoom::Lack> TaskRoom::LackOf(const App& app) const {
  const auto tenant = tenants_.find(&app);
  if (tenant == tenants_.end()) return std::nullopt;
  for (const auto& [seat, sizes] : tenant->second.needs) {
    const Seat* level = seat->parent;
    while (level->parent != nullptr && Sum(sizes).FitsIn(RoomOf(*level))) level = level->parent;
    if (Sum(sizes).FitsIn(RoomOf(*level)) && Fits(sizes, *seat->pool)) continue;
    if (IsPossible(seat->master_count > 0 ? With(sizes, seat->masters) : sizes, *seat)) {
      return Lack{level, sizes};
    }
  }
  return std::nullopt;
}

bool TaskRoom::HasLaunchers(const Seat& seat) const {
  const auto level = levels_.find(&seat);
  return level != levels_.end() && level->second.launchers > 0;
}

bool TaskRoom::Count(const Tenant& tenant, int change) {
  bool any_gone = false;
  const auto edit = [this](const AppSeat& seat, const auto& change_level) {
    for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
      Level& entry = levels_[level];
      change_level(entry);
      if (entry.needs.empty() && entry.launchers == 0) levels_.erase(level);
    }
  };
  for (const Need& need : tenant.needs) {
    edit(*need.seat, [&](Level& level) {
      int& apps = level.needs[need.sizes];
      apps += change;
      if (apps == 0) any_gone = level.needs.erase(need.sizes) > 0;
    });
  }
  if (tenant.launcher_seat != nullptr) {
    edit(*tenant.launcher_seat, [&](Level& level) { level.launchers += change; });
  }
  return any_gone;
}

bool TaskRoom::SetNeeds(const App& app, std::vector<Need> needs) {
  Tenant tenant{std::move(needs), app.is_launcher() ? app.MasterSeat() : nullptr};
  Count(tenant, 1);
  return Count(std::exchange(tenants_[&app], std::move(tenant)), -1);
}

bool TaskRoom::Forget(const App& app) {
  const auto entry = tenants_.extract(&app);
  return !entry.empty() && Count(entry.mapped(), -1);
}

bool TaskRoom::Update(const Node& node) {
  auto& [rooms, ample] = rooms_[node.pool];
  ample.reset();
  const auto [slot, is_new] = slots_.try_emplace(&node);
  if (is_new) slot->second = rooms.Add(&node);
  rooms.Set(slot->second, {-RoomOf(node).memory_mb(), 0, node.sequence}, RoomOf(node));
  return is_new;
}

void TaskRoom::Remove(const Node& node) {
  auto& [rooms, ample] = rooms_[node.pool];
  ample.reset();
  rooms.Remove(slots_.extract(&node).mapped());
}

}  // namespace heddle::admission
