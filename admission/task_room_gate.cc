#include "admission/task_room_gate.h"

namespace heddle::admission {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::Node;
using scheduler::QueueSeat;
using scheduler::Seat;
using scheduler::UserSeat;
using scheduler::WaitReason;

namespace {

const Seat& RootOf(const Seat& seat) {
  return seat.parent == nullptr ? seat : RootOf(*seat.parent);
}

Resources TaskRoom(const Node& node) { return node.limit - node.masters; }

WaitReason NoRoomFor(const Resources& task, const Seat& seat) {
  WaitReason reason{.kind = WaitReason::Kind::kNoRoomForTasks, .limit = task};
  reason.count = seat.master_count;
  if (seat.kind == Seat::Kind::kUser) {
    const auto& user = static_cast<const UserSeat&>(seat);
    reason.queue = user.leaf().queue->path;
    reason.user = user.name;
    reason.setting = user.leaf().queue->spec->user_limits->factor.setting;
  } else {
    const auto& queue = static_cast<const QueueSeat&>(seat);
    reason.queue = queue.queue->path;
    reason.setting = queue.allotment->maximum.setting;
  }
  return reason;
}

}  // namespace

template <typename LacksRoom>
std::optional<WaitReason> TaskRoomGate::Check(const Seat& seat, LacksRoom lacks_room) const {
  if (seat.master_count == 0) return std::nullopt;
  if (lacks_room(smallest_task_)) return NoRoomFor(smallest_task_, seat);
  const auto sizes = task_sizes_.find(&seat);
  if (sizes == task_sizes_.end()) return std::nullopt;
  for (const auto& [task, apps] : sizes->second) {
    // No amount of waiting would make room for a task that is too large anyway.
    if (lacks_room(task) && task.FitsIn(seat.maximum) && seat.pool->AnyNodeHolds(task)) {
      return NoRoomFor(task, seat);
    }
  }
  return std::nullopt;
}

std::optional<WaitReason> TaskRoomGate::Refusal(const UserSeat& user, const Resources& size) const {
  for (const Seat* level = &user; level != nullptr; level = level->parent) {
    const auto over_maximum = [&](const Resources& task) {
      return !(size + task).FitsIn(level->maximum.Beyond(level->masters));
    };
    if (auto refusal = Check(*level, over_maximum)) return refusal;
  }
  // Some node must take the AM, and then either that node or another must take the task.
  return Check(RootOf(user), [&](const Resources& task) {
    const Rooms& rooms = rooms_.at(user.pool);
    const auto any = [](const Node&) { return true; };
    if (rooms.Find(size + task, any) != nullptr) return false;
    const Node* for_task = rooms.Find(task, any);
    if (for_task == nullptr) return true;
    const auto other = [&](const Node& node) { return &node != for_task; };
    return rooms.Find(size, other) == nullptr &&
           (!size.FitsIn(TaskRoom(*for_task)) || rooms.Find(task, other) == nullptr);
  });
}

std::optional<WaitReason> TaskRoomGate::Refusal(const UserSeat& user, const Resources& size,
                                                const Node& node) const {
  return Check(RootOf(user), [&](const Resources& task) {
    const auto other = [&](const Node& each) { return &each != &node; };
    return !(size + task).FitsIn(TaskRoom(node)) &&
           rooms_.at(user.pool).Find(task, other) == nullptr;
  });
}

void TaskRoomGate::OnNodeChanged(const Node& node) {
  Rooms& rooms = rooms_[node.pool];
  const auto [slot, is_new] = slots_.try_emplace(&node);
  if (is_new) slot->second = rooms.Add(&node);
  rooms.Set(slot->second, {-TaskRoom(node).memory_mb(), 0, node.sequence}, TaskRoom(node));
  relaxed_ = relaxed_ || is_new;
}

void TaskRoomGate::OnNodeRemoved(const Node& node) {
  rooms_[node.pool].Remove(slots_.extract(&node).mapped());
  relaxed_ = true;  // A task that only this node could hold no longer counts.
}

void TaskRoomGate::OnMasterPlaced(const AppSeat& seat, const Resources& size) {
  AddTaskSize(seat, size);
  guesses_.Renew(seat.app, now_);
}

void TaskRoomGate::OnTaskAsked(const AppSeat& seat, const Resources& size) {
  if (guesses_.Erase(seat.app)) ForgetTaskSizes(*seat.app);
  AddTaskSize(seat, size);
}

void TaskRoomGate::OnAttemptEnded(const App& app) {
  guesses_.Erase(&app);
  ForgetTaskSizes(app);
}

void TaskRoomGate::Advance(Time now) {
  now_ = now;
  while (const std::optional<const App*> app = guesses_.PopExpired(now)) ForgetTaskSizes(**app);
}

void TaskRoomGate::AddTaskSize(const AppSeat& seat, const Resources& size) {
  if (!needs_[seat.app].emplace(&seat, size).second) return;
  for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
    ++task_sizes_[level][size];
  }
}

void TaskRoomGate::ForgetTaskSizes(const App& app) {
  const auto needs = needs_.extract(&app);
  if (needs.empty()) return;
  for (const auto& [seat, size] : needs.mapped()) {
    for (const Seat* level = seat->parent; level != nullptr; level = level->parent) {
      std::map<Resources, int>& sizes = task_sizes_[level];
      if (--sizes[size] > 0) continue;
      sizes.erase(size);
      if (sizes.empty()) task_sizes_.erase(level);
      relaxed_ = true;
    }
  }
}

}  // namespace heddle::admission
