#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {

// The paths of the queues that an administrator has put on hold, each with the reason.
using HeldQueues = std::map<std::string, std::string>;

// Limits how many applications run in each queue, and for each user. One that must wait stands in
// line at one limit that holds it, and is looked at again only when that limit has room.
class RunLimits {
 public:
  explicit RunLimits(const QueueTree& queues) : queues_(queues) {}

  // Sets `app.running` if the limits allow it. One that runs already keeps running.
  void Enter(App& app);

  // Leaves `app.running` as it is. Refill() must follow.
  void Leave(App& app);

  // These return the applications that now run: in the place of one that has left, or under new
  // limits.
  std::vector<App*> Refill(const Queue& leaf, const std::string& user);
  std::vector<App*> Reconsider();

  // No application starts to run beneath them, but for a running launcher's child. Reconsider()
  // must follow.
  void set_held_queues(HeldQueues queues) { held_queues_ = std::move(queues); }
  const HeldQueues& held_queues() const { return held_queues_; }
  // The queue on hold that keeps `app` from starting, or null.
  const Queue* HeldQueue(const App& app) const;

  // Launchers' children that a limit holds back.
  const std::set<App*, Earlier>& held_children() const { return held_children_; }
  // The first of `running` whose places would let `child` run. None, if they cannot.
  std::vector<App*> InTheWayOf(const App& child, std::span<App* const> running) const;

  // Why `app` could not start to run now.
  std::optional<WaitReason> Refusal(const App& app) const;

 private:
  using Line = std::set<App*, Earlier>;

  struct Account {
    int applications = 0;
    int running = 0;
    int launchers = 0;          // Among those that run.
    std::array<Line, 2> lines;  // Launchers stand in the second.
  };

  static const Queue* FullQueue(const App& app);
  bool IsFull(const std::string& user, bool for_launcher) const;
  // The earliest of those who stand at a limit that now has room.
  App* NextInLine(const Queue& leaf, const std::string& user) const;
  Line& LineAt(const Queue* queue, const App& app);
  bool TryToRun(App& app);
  void Count(const App& app, int change);
  void StepOutOfLine(App& app);

  const QueueTree& queues_;
  absl::node_hash_map<std::string, Account> users_;
  // None is empty. Launchers have lines of their own.
  absl::node_hash_map<std::pair<const Queue*, bool>, Line> queue_lines_;
  absl::flat_hash_map<App*, const Queue*> held_by_;  // Null stands for its user.
  Line held_children_;
  HeldQueues held_queues_;
  Line on_hold_;
};

}  // namespace heddle::scheduler
