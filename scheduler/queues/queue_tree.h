#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "common/status.h"
#include "scheduler/policy.h"
#include "scheduler/queues/queue.h"

namespace heddle::scheduler {

// Which queues there are, and which applications are in them.
class QueueTree {
 public:
  static constexpr int kMaxQueues = 100'000;
  static constexpr size_t kMaxPathBytes = 1024;

  // `on_reshaped` hears of a parent that has gained or lost a child, except in Reconfigure().
  explicit QueueTree(
      std::shared_ptr<const Policy> policy,
      std::function<void(Queue&)> on_reshaped = [](Queue&) {});

  const Policy& policy() const { return *policy_; }
  Queue& root() const { return *root_; }

  // By its full path. Null if there is none.
  Queue* At(std::string_view path) const;

  // The full path that `name` stands for, which need not exist. `name` may start at the root, at a
  // child of the root or, if the policy has short names, at any queue whose name is unique.
  Result<std::string> Expand(std::string_view name) const;

  // The queue that `name` stands for, or null.
  Queue* Find(std::string_view name) const;

  // Succeeds if `path` is a leaf that has not been removed, or one that can be made.
  Status CheckLeaf(std::string_view path) const;

  // Makes it if need be. Unless an application enters it at once, call Sweep().
  Result<Queue*> Obtain(std::string_view path);
  void Sweep(Queue& leaf);
  // Removes it, unless it is declared or has an application.
  void Prune(Queue& queue);

  void Enter(App& app, Queue& leaf);
  void Leave(App& app, Time now);

  // Takes up new settings, or fails and changes nothing.
  Status Reconfigure(std::shared_ptr<const Policy> policy);

  // Removes the queues that were made on demand and have been empty for long enough.
  void Expire(Time now);
  Time next_deadline() const { return idle_.empty() ? kNever : idle_.begin()->first.first; }

  // The paths of the queues that have gone since the last call.
  std::vector<std::string> TakeRemoved() { return std::exchange(removed_, {}); }

 private:
  // The deepest queue on a path that exists, and what is to be made beneath it.
  struct Route {
    Queue* last = nullptr;
    std::vector<std::pair<std::string, QueueSpec::Pointer>> missing;
  };

  Result<Route> RouteTo(std::string_view path) const;
  Queue& AddChild(Queue& parent, const std::string& name, QueueSpec::Pointer spec,
                  Queue::Origin origin);
  static Status CheckShape(const Queue& queue, const QueueSpec& spec);
  void Declare(Queue& queue, QueueSpec::Pointer spec);
  void Undeclare(Queue& queue);
  void Remove(Queue& queue);
  void SetExpiry(Queue& queue, Time expiry);

  std::shared_ptr<const Policy> policy_;
  std::function<void(Queue&)> on_reshaped_;
  std::unique_ptr<Queue> root_ = std::make_unique<Queue>();
  absl::flat_hash_map<std::string, Queue*> by_path_;
  absl::flat_hash_map<std::string, std::set<std::string>> paths_by_name_;
  std::map<std::pair<Time, int64_t>, Queue*> idle_;  // By expiry and sequence.
  std::vector<std::string> removed_;
  int64_t queues_made_ = 0;
};

}  // namespace heddle::scheduler
