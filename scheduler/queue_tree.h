#pragma once

#include <optional>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "common/status.h"
#include "scheduler/policy.h"
#include "scheduler/queue.h"

namespace heddle::scheduler {

// Keeps queues and applications in the policy's order, and their totals in step.
class QueueTree {
 public:
  static constexpr int kMaxQueues = 100'000;
  static constexpr size_t kMaxPathBytes = 1024;

  // `policy` must outlive the tree.
  explicit QueueTree(const Policy& policy);

  const Queue& root() const { return root_; }

  // By its path, with or without "root." in front. Null if there is none.
  const Queue* Find(std::string_view path) const;

  // The leaf queue of `placement`, made now if that is allowed.
  Result<Queue*> FindOrCreateLeaf(const Policy::Placement& placement);

  // An application must hold nothing when it leaves.
  void Enter(App& app, Queue& leaf);
  void Leave(App& app);

  // Adds to what `app` and its queues hold. Offer() must follow, as their ranks have changed.
  static void Charge(App& app, const Resources& amount, int containers);

  // Says that `app` wants containers no smaller than `demand`, or none.
  void Offer(App& app, const std::optional<Resources>& demand);

  // Shows `accept` the applications that might use some of `room`, in the order of service, until
  // it takes one. It also gets `room`, cut down to what the application's queues allow.
  using Accept = absl::FunctionRef<bool(App&, const Resources& room)>;
  bool FindApp(const Resources& room, Accept accept) const { return FindApp(root_, room, accept); }

 private:
  void Declare(const QueueSpec& spec, Queue& queue);
  Queue& AddChild(const QueueSpec& spec, Queue& parent);
  static bool FindApp(const Queue& queue, const Resources& room, Accept accept);

  const Policy& policy_;
  Queue root_;
  int queue_count_ = 0;
  int64_t apps_entered_ = 0;
};

}  // namespace heddle::scheduler
