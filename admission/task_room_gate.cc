#include "admission/task_room_gate.h"

#include <algorithm>

namespace heddle::admission {

using scheduler::App;
using scheduler::Node;
using scheduler::Queue;
using scheduler::WaitReason;

namespace {

const Queue& RootOf(const Queue& queue) {
  return queue.parent == nullptr ? queue : RootOf(*queue.parent);
}

}  // namespace

template <typename LacksRoom>
std::optional<WaitReason> TaskRoomGate::Check(const Queue& queue, const Resources& size,
                                              LacksRoom lacks_room) const {
  const auto found = ledgers_.find(&queue);
  if (found == ledgers_.end() || found->second.masters == 0) return std::nullopt;
  const Ledger& ledger = found->second;
  const auto refuse = [&](const Resources& task) {
    return WaitReason{
        WaitReason::Kind::kNoRoomForTasks, size, {}, queue.path, task, ledger.masters};
  };
  if (lacks_room(ledger, smallest_task_)) return refuse(smallest_task_);
  for (const auto& [task, apps] : ledger.task_sizes) {
    // No amount of waiting would make room for a task that is too large anyway.
    if (lacks_room(ledger, task) && task.FitsIn(queue.maximum) && AnyNodeHolds(task)) {
      return refuse(task);
    }
  }
  return std::nullopt;
}

std::optional<WaitReason> TaskRoomGate::Refusal(const Queue& queue, const Resources& size) const {
  for (const Queue* level = &queue; level != nullptr; level = level->parent) {
    const auto over_maximum = [&](const Ledger& ledger, const Resources& task) {
      return !(ledger.master_total + size + task).FitsIn(level->maximum);
    };
    if (auto refusal = Check(*level, size, over_maximum)) return refusal;
  }
  // Some node must take the AM, and then either that node or another must take the task.
  return Check(RootOf(queue), size, [&](const Ledger&, const Resources& task) {
    const auto any = [](const NodeRoom&) { return true; };
    if (rooms_.Find(size + task, any) != nullptr) return false;
    const NodeRoom* for_task = rooms_.Find(task, any);
    if (for_task == nullptr) return true;
    const auto other = [&](const NodeRoom& room) { return &room != for_task; };
    return rooms_.Find(size, other) == nullptr &&
           (!size.FitsIn(for_task->room) || rooms_.Find(task, other) == nullptr);
  });
}

std::optional<WaitReason> TaskRoomGate::Refusal(const Queue& queue, const Resources& size,
                                                const Node& node) const {
  const NodeRoom& taken = nodes_.at(&node);
  return Check(RootOf(queue), size, [&](const Ledger&, const Resources& task) {
    const auto other = [&](const NodeRoom& room) { return &room != &taken; };
    return !(size + task).FitsIn(taken.room) && rooms_.Find(task, other) == nullptr;
  });
}

bool TaskRoomGate::AnyNodeHolds(const Resources& task) const {
  return std::ranges::any_of(capacities_,
                             [&](const auto& kind) { return task.FitsIn(kind.first); });
}

void TaskRoomGate::OnNodeAdded(const Node& node) {
  NodeRoom& room = nodes_[&node];
  room.slot = rooms_.Add(&room);
  ++capacities_[node.capacity];
  AddRoom(node, node.capacity);
  relaxed_ = true;
}

void TaskRoomGate::OnNodeRemoved(const Node& node) {
  rooms_.Remove(nodes_.at(&node).slot);
  nodes_.erase(&node);
  if (--capacities_[node.capacity] == 0) capacities_.erase(node.capacity);
  relaxed_ = true;  // A task that only this node could hold no longer counts.
}

void TaskRoomGate::OnMasterPlaced(const App& app, const Node& node, const Resources& size) {
  tenants_[&app] = {&node, size};
  AddRoom(node, Resources() - size);
  CountMaster(app, size, 1);
  AddTaskSize(app, size);
  guesses_.Renew(&app, now_);
}

void TaskRoomGate::OnTaskAsked(const App& app, const Resources& size) {
  if (guesses_.Erase(&app)) ForgetTaskSizes(app);
  AddTaskSize(app, size);
}

void TaskRoomGate::OnAttemptEnded(const App& app) {
  if (!tenants_.contains(&app)) return;
  guesses_.Erase(&app);
  ForgetTaskSizes(app);
  const Tenant tenant = std::move(tenants_.extract(&app).mapped());
  if (tenant.master_node == nullptr) return;
  AddRoom(*tenant.master_node, tenant.master_size);
  CountMaster(app, Resources() - tenant.master_size, -1);
}

void TaskRoomGate::Advance(Time now) {
  now_ = now;
  while (const std::optional<const App*> app = guesses_.PopExpired(now)) ForgetTaskSizes(**app);
}

void TaskRoomGate::AddRoom(const Node& node, const Resources& change) {
  NodeRoom& room = nodes_.at(&node);
  room.room += change;
  rooms_.Set(room.slot, {-static_cast<double>(room.room.memory_mb()), node.sequence}, room.room);
}

void TaskRoomGate::CountMaster(const App& app, const Resources& size, int change) {
  for (const Queue* queue = app.parent; queue != nullptr; queue = queue->parent) {
    ledgers_[queue].masters += change;
    ledgers_[queue].master_total += size;
  }
}

void TaskRoomGate::AddTaskSize(const App& app, const Resources& size) {
  if (!tenants_[&app].task_sizes.insert(size).second) return;
  for (const Queue* queue = app.parent; queue != nullptr; queue = queue->parent) {
    ++ledgers_[queue].task_sizes[size];
  }
}

void TaskRoomGate::ForgetTaskSizes(const App& app) {
  for (const Resources& size : std::exchange(tenants_.at(&app).task_sizes, {})) {
    for (const Queue* queue = app.parent; queue != nullptr; queue = queue->parent) {
      std::map<Resources, int>& sizes = ledgers_[queue].task_sizes;
      if (--sizes[size] == 0) sizes.erase(size);
    }
  }
  relaxed_ = true;
}

}  // namespace heddle::admission
