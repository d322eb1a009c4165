#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "common/status.h"
#include "scheduler/admission_gate.h"
#include "scheduler/master_lines.h"
#include "scheduler/node_index.h"
#include "scheduler/policy.h"
#include "scheduler/queue_tree.h"
#include "scheduler/sizing.h"
#include "scheduler/wait_reason.h"

namespace heddle::scheduler {

struct Grant {
  App* app = nullptr;
  Node* node = nullptr;
  AskTable::Taken ask;
  bool is_master = false;
};

// Decides who gets the next container, and on which node. It knows nothing of attempts, container
// ids or protocols. Change its inputs, then call Next() until that returns nothing.
//
// It owns the Nodes and Apps that it hands out. They are valid until removed.
class Scheduler {
 public:
  // `policy` and `gate` must outlive the scheduler.
  Scheduler(const Policy& policy, const Sizing& sizing, AdmissionGate& gate);

  Node& AddNode(const NodeId& id, const std::string& rack, const Resources& capacity);
  void SetOpen(Node& node, bool open) { nodes_.SetOpen(node, open); }
  // Every attempt whose AM ran there must have ended, and the node must be empty.
  void RemoveNode(Node& node);

  Result<App*> AddApp(const ApplicationId& id, std::string_view queue, std::string_view user,
                      int priority);
  // Its attempt must have ended, and it must hold nothing.
  void RemoveApp(App& app);

  // Sizes must be rounded already. An AM's rows have one size, and a total of one.
  void AskForMaster(App& app, std::span<const Ask> rows);
  void AskForTasks(App& app, std::span<const Ask> rows);
  static void Blacklist(App& app, std::span<const std::string> additions,
                        std::span<const std::string> removals);
  void CancelAsks(App& app);
  // Drops its asks and its blacklist. What it holds stays until released.
  void EndAttempt(App& app);

  // Makes the next grant, if anything that is wanted fits and is allowed.
  std::optional<Grant> Next();
  // With `ask_again`, the container is wanted once more.
  void Release(const Grant& grant, bool ask_again);

  // What `app` could still get, if nobody else asked.
  Resources Headroom(const App& app) const;
  // What holds back its first ask. Nothing if it wants nothing.
  std::optional<WaitReason> Why(const App& app) const;
  // The configured maximum, or less if no node is that large.
  Resources LargestContainer() const;

  const QueueTree& queues() const { return queues_; }
  const NodeIndex& nodes() const { return nodes_; }

 private:
  struct Choice {
    App* app = nullptr;
    AskKey key;
    Node* node = nullptr;  // Null if admission refuses the AM.
  };

  bool ChooseTask(const App& app, const Resources& room, Choice& choice) const;
  bool ChooseMaster(const App& app, Choice& choice) const;
  Grant Commit(const Choice& choice);
  // Tells the queue tree what `app` wants now. Null is ignored.
  void Refresh(App* app);

  const Policy& policy_;
  Sizing sizing_;
  AdmissionGate& gate_;
  NodeIndex nodes_;
  QueueTree queues_;
  MasterLines lines_;
  absl::flat_hash_map<const App*, std::unique_ptr<App>> apps_;
};

}  // namespace heddle::scheduler
