#include "scheduler/queue_tree.h"

#include "common/text.h"

namespace heddle::scheduler {

QueueTree::QueueTree(const Policy& policy) : policy_(policy) { Declare(policy.queues(), root_); }

void QueueTree::Declare(const QueueSpec& spec, Queue& queue) {
  queue.name = spec.name;
  queue.path = queue.parent == nullptr ? spec.name : queue.parent->path + "." + spec.name;
  queue.weight = spec.weight;
  queue.maximum = spec.maximum;
  queue.is_parent = spec.is_parent;
  queue.sequence = queue_count_++;
  for (const QueueSpec& child : spec.children) AddChild(child, queue);
}

Queue& QueueTree::AddChild(const QueueSpec& spec, Queue& parent) {
  Queue& child = *(parent.children[spec.name] = std::make_unique<Queue>());
  child.parent = &parent;
  child.slot = parent.members.Add(&child);
  Declare(spec, child);
  return child;
}

const Queue* QueueTree::Find(std::string_view path) const {
  const std::vector<std::string> names = Split(path, '.');
  if (names.empty()) return nullptr;
  const Queue* queue = &root_;
  for (const std::string& name : std::span(names).subspan(names[0] == root_.name ? 1 : 0)) {
    const auto child = queue->children.find(name);
    if (child == queue->children.end()) return nullptr;
    queue = child->second.get();
  }
  return queue;
}

Result<Queue*> QueueTree::FindOrCreateLeaf(const Policy::Placement& placement) {
  const std::string& path = placement.path;
  const std::vector<std::string> names = Split(path, '.');
  if (path.size() > kMaxPathBytes || Join(names, ".") != path) {
    return Error(Code::kInvalid,
                 "'{}' is not a queue's name: it has an empty part, or passes {} bytes",
                 Truncate(path, 100), kMaxPathBytes);
  }
  Queue* queue = &root_;
  for (size_t i = 1; i < names.size(); ++i) {
    if (const auto child = queue->children.find(names[i]); child != queue->children.end()) {
      queue = child->second.get();
    } else if (!placement.may_create) {
      return Error(Code::kInvalid, "The queue {} does not exist", path);
    } else if (!queue->is_parent) {
      return Error(Code::kInvalid, "The queue {} cannot be made: {} is a leaf", path, queue->path);
    } else if (queue_count_ >= kMaxQueues) {
      return Error(Code::kInvalid, "The queue {} cannot be made: there are {}", path, kMaxQueues);
    } else {
      queue = &AddChild({.name = names[i], .is_parent = i + 1 < names.size()}, *queue);
    }
  }
  if (queue->is_parent) return Error(Code::kInvalid, "{} is not a leaf queue", path);
  return queue;
}

void QueueTree::Enter(App& app, Queue& leaf) {
  app.parent = &leaf;
  app.slot = leaf.members.Add(&app);
  app.sequence = apps_entered_++;
}

void QueueTree::Leave(App& app) {
  Offer(app, std::nullopt);
  app.parent->members.Remove(app.slot);
}

void QueueTree::Charge(App& app, const Resources& amount, int containers) {
  for (Member* member = &app; member != nullptr; member = member->parent) {
    member->used += amount;
    member->containers += containers;
  }
}

void QueueTree::Offer(App& app, const std::optional<Resources>& demand) {
  if (demand) {
    app.parent->members.Set(app.slot, policy_.RankOf(app), *demand);
  } else {
    app.parent->members.Clear(app.slot);
  }
  for (Queue* queue = app.parent; queue->parent != nullptr; queue = queue->parent) {
    // A queue at its maximum drops out, so that searches do not keep running into it.
    const std::optional<Resources> least = queue->members.bound();
    if (least && least->FitsIn(queue->maximum - queue->used)) {
      queue->parent->members.Set(queue->slot, policy_.RankOf(*queue), *least);
    } else {
      queue->parent->members.Clear(queue->slot);
    }
  }
}

bool QueueTree::FindApp(const Queue& queue, const Resources& room, Accept accept) {
  const Resources allowed = Min(room, queue.maximum - queue.used);
  const auto descend = [&](Member& member) {
    return queue.is_parent ? FindApp(static_cast<Queue&>(member), allowed, accept)
                           : accept(static_cast<App&>(member), allowed);
  };
  return queue.members.Find(allowed, descend) != nullptr;
}

}  // namespace heddle::scheduler
