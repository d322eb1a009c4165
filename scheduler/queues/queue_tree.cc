#include "scheduler/queues/queue_tree.h"

#include <algorithm>

#include "common/text.h"

namespace heddle::scheduler {
namespace {

using Origin = Queue::Origin;

constexpr std::string_view kRoot = "root";

bool IsWellFormed(std::string_view path, const std::vector<std::string>& names) {
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  return path.size() <= QueueTree::kMaxPathBytes && Join(names, ".") == path && !names.empty() &&
         names[0] == kRoot && std::ranges::none_of(path, is_control);
}

}  // namespace

QueueTree::QueueTree(std::shared_ptr<const Policy> policy, std::function<void(Queue&)> on_reshaped)
    : policy_(std::move(policy)), on_reshaped_(std::move(on_reshaped)) {
  root_->name = root_->path = kRoot;
  by_path_[root_->path] = root_.get();
  Declare(*root_, policy_->rules().root);
}

Queue* QueueTree::At(std::string_view path) const {
  const auto queue = by_path_.find(absl::string_view(path.data(), path.size()));
  return queue == by_path_.end() ? nullptr : queue->second;
}

Result<std::string> QueueTree::Expand(std::string_view name) const {
  const std::string first(name.substr(0, name.find('.')));
  if (first == kRoot) return std::string(name);
  const auto paths = paths_by_name_.find(first);
  if (!policy_->rules().short_names || paths == paths_by_name_.end()) {
    return fmt::format("{}.{}", kRoot, name);
  }
  if (paths->second.size() > 1) {
    return Error(Code::kInvalid, "The queue name '{}' is ambiguous: it could be {} or {}", first,
                 *paths->second.begin(), *paths->second.rbegin());
  }
  return fmt::format("{}{}", *paths->second.begin(), name.substr(first.size()));
}

Queue* QueueTree::Find(std::string_view name) const {
  const Result<std::string> path = Expand(name);
  return path.ok() ? At(*path) : nullptr;
}

Result<QueueTree::Route> QueueTree::RouteTo(std::string_view path) const {
  Route route{At(path)};
  if (route.last == nullptr) {
    const std::vector<std::string> names = Split(path, '.');
    if (!IsWellFormed(path, names)) {
      return Error(Code::kInvalid,
                   "'{}' is not a queue's name: it has an empty part, stray spaces or a control "
                   "character, or passes {} bytes",
                   Truncate(path, 100), kMaxPathBytes);
    }
    route.last = root_.get();
    auto name = names.begin() + 1;
    for (; route.last->children.contains(*name); ++name) {
      route.last = route.last->children.find(*name)->second.get();
    }
    for (const QueueSpec* parent = route.last->spec.get(); name != names.end(); ++name) {
      QueueSpec::Pointer spec =
          parent->is_parent ? policy_->Template(*parent, name + 1 == names.end()) : nullptr;
      if (spec == nullptr) {
        return Error(Code::kInvalid, "The queue {} does not exist{}", path,
                     parent->is_parent ? "" : fmt::format(", and {} is a leaf", route.last->path));
      }
      parent = route.missing.emplace_back(*name, std::move(spec)).second.get();
    }
  }
  const Queue& last = *route.last;
  if (last.origin == Origin::kRemoved) {
    return Error(Code::kInvalid, "The queue {} has been removed, and is draining", last.path);
  }
  if (route.missing.empty()) {
    if (!last.spec->is_parent) return route;
    return Error(Code::kInvalid, "{} is not a leaf queue", path);
  }
  if (std::ssize(last.children) >= last.spec->max_children.value) {
    return Error(Code::kInvalid, "The queue {} cannot be made: {} has the {} that {} allows", path,
                 last.path, last.children.size(), last.spec->max_children.setting);
  }
  if (std::ssize(by_path_) + std::ssize(route.missing) > kMaxQueues) {
    return Error(Code::kInvalid, "The queue {} cannot be made: there are {}", path, kMaxQueues);
  }
  return route;
}

Status QueueTree::CheckLeaf(std::string_view path) const { return RouteTo(path).status(); }

Result<Queue*> QueueTree::Obtain(std::string_view path) {
  ASSIGN_OR_RETURN(Route route, RouteTo(path));
  Queue* queue = route.last;
  for (auto& [name, spec] : route.missing) {
    queue = &AddChild(*queue, name, std::move(spec), Origin::kOnDemand);
  }
  if (queue != route.last) on_reshaped_(*route.last);
  return queue;
}

void QueueTree::Sweep(Queue& leaf) {
  // One that has had an application has an expiry, or is meant to stay.
  if (leaf.sequence == queues_made_ && leaf.expiry == kNever && leaf.spec->idle_lifespan) {
    Prune(leaf);
  }
}

Queue& QueueTree::AddChild(Queue& parent, const std::string& name, QueueSpec::Pointer spec,
                           Origin origin) {
  Queue& child = *(parent.children[name] = std::make_unique<Queue>());
  child.spec = std::move(spec);
  child.parent = &parent;
  child.sequence = ++queues_made_;
  child.name = name;
  child.path = fmt::format("{}.{}", parent.path, name);
  child.origin = origin;
  by_path_[child.path] = &child;
  paths_by_name_[name].insert(child.path);
  return child;
}

void QueueTree::Enter(App& app, Queue& leaf) {
  app.queue = &leaf;
  leaf.apps[app.sequence] = &app;
  ++leaf.apps_by_user[app.user];
  SetExpiry(leaf, kNever);
  for (Queue* queue = &leaf; queue != nullptr; queue = queue->parent) ++queue->app_count;
}

void QueueTree::Leave(App& app, Time now) {
  Queue& leaf = *std::exchange(app.queue, nullptr);
  leaf.apps.erase(app.sequence);
  if (--leaf.apps_by_user[app.user] == 0) leaf.apps_by_user.erase(app.user);
  for (Queue* queue = &leaf; queue != nullptr; queue = queue->parent) --queue->app_count;
  if (leaf.app_count > 0 || leaf.origin == Origin::kDeclared) return;
  if (leaf.origin == Origin::kRemoved) return SetExpiry(leaf, now);
  if (leaf.spec->idle_lifespan) SetExpiry(leaf, now + *leaf.spec->idle_lifespan);
}

void QueueTree::SetExpiry(Queue& queue, Time expiry) {
  if (queue.expiry != kNever) idle_.erase({queue.expiry, queue.sequence});
  queue.expiry = expiry;
  if (expiry != kNever) idle_[{expiry, queue.sequence}] = &queue;
}

void QueueTree::Expire(Time now) {
  while (next_deadline() <= now) Prune(*idle_.begin()->second);
}

// Removes an empty queue that is not declared, with the parents that were there only for it.
void QueueTree::Prune(Queue& queue) {
  Queue* top = &queue;
  if (top->origin == Origin::kDeclared || top->app_count > 0) return;
  while (top->parent->origin != Origin::kDeclared && top->parent->children.size() == 1) {
    top = top->parent;
  }
  Queue& parent = *top->parent;
  Remove(*top);
  on_reshaped_(parent);
}

void QueueTree::Remove(Queue& queue) {
  while (!queue.children.empty()) Remove(*queue.children.begin()->second);
  SetExpiry(queue, kNever);
  for (const auto& seat : queue.seats) seat->parent->members.Remove(seat->slot);
  by_path_.erase(queue.path);
  paths_by_name_[queue.name].erase(queue.path);
  if (paths_by_name_[queue.name].empty()) paths_by_name_.erase(queue.name);
  removed_.push_back(queue.path);
  queue.parent->children.erase(queue.parent->children.find(queue.name));
}

Status QueueTree::Reconfigure(std::shared_ptr<const Policy> policy) {
  RETURN_IF_ERROR(CheckShape(*root_, *policy->rules().root));
  policy_ = std::move(policy);
  Declare(*root_, policy_->rules().root);
  return {};
}

Status QueueTree::CheckShape(const Queue& queue, const QueueSpec& spec) {
  if (queue.app_count == 0) return {};
  if (queue.spec->is_parent != spec.is_parent) {
    return Error(Code::kInvalid, "The queue {} cannot become a {} while it has applications",
                 queue.path, spec.is_parent ? "parent" : "leaf");
  }
  for (const QueueSpec::Pointer& child : spec.children) {
    const auto old = queue.children.find(child->name);
    if (old != queue.children.end()) RETURN_IF_ERROR(CheckShape(*old->second, *child));
  }
  return {};
}

void QueueTree::Declare(Queue& queue, QueueSpec::Pointer spec) {
  queue.spec = std::move(spec);
  queue.origin = Origin::kDeclared;
  SetExpiry(queue, kNever);
  std::set<std::string_view> declared;
  for (const QueueSpec::Pointer& child : queue.spec->children) {
    declared.insert(child->name);
    const auto old = queue.children.find(child->name);
    Declare(old != queue.children.end() ? *old->second
                                        : AddChild(queue, child->name, child, Origin::kDeclared),
            child);
  }
  for (auto next = queue.children.begin(); next != queue.children.end();) {
    Queue& child = *(next++)->second;
    if (!declared.contains(child.name)) Undeclare(child);
  }
}

void QueueTree::Undeclare(Queue& queue) {
  const Queue& parent = *queue.parent;
  QueueSpec::Pointer spec;
  if (queue.origin == Origin::kOnDemand && parent.origin != Origin::kRemoved &&
      parent.spec->is_parent) {
    spec = policy_->Template(*parent.spec, !queue.spec->is_parent);
  }
  if (spec == nullptr && queue.app_count == 0) return Remove(queue);
  queue.origin = spec == nullptr ? Origin::kRemoved : Origin::kOnDemand;
  if (spec != nullptr) queue.spec = std::move(spec);
  for (auto next = queue.children.begin(); next != queue.children.end();) {
    Undeclare(*(next++)->second);
  }
}

}  // namespace heddle::scheduler
