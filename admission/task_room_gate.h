#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "common/expiry_list.h"
#include "scheduler/admission_gate.h"
#include "scheduler/ranked_set.h"

namespace heddle::admission {

// Starts an AM only if a task can still be placed afterwards.
//
// Tasks end by themselves, but an AM stays until its tasks have run. So what counts is "task room":
// a node's capacity, or a queue's maximum, less the AMs in it. Every size of task that a running
// application has asked for must still fit in the task room of some node, and of its own queues.
// Until an AM asks, its tasks are guessed to be as large as it is.
//
// Where no other AM runs, waiting cannot help, so the AM starts.
class TaskRoomGate : public scheduler::AdmissionGate {
 public:
  // An AM that has asked for nothing by then may never do so, and should not keep others out.
  static constexpr std::chrono::seconds kGuessLifespan{60};

  explicit TaskRoomGate(const Resources& smallest_task) : smallest_task_(smallest_task) {}

  std::optional<scheduler::WaitReason> Refusal(const scheduler::Queue& queue,
                                               const Resources& size) const override;
  std::optional<scheduler::WaitReason> Refusal(const scheduler::Queue& queue, const Resources& size,
                                               const scheduler::Node& node) const override;
  bool TakeRelaxed() override { return std::exchange(relaxed_, false); }

  void OnNodeAdded(const scheduler::Node& node) override;
  void OnNodeRemoved(const scheduler::Node& node) override;
  void OnMasterPlaced(const scheduler::App& app, const scheduler::Node& node,
                      const Resources& size) override;
  void OnTaskAsked(const scheduler::App& app, const Resources& size) override;
  void OnAttemptEnded(const scheduler::App& app) override;

  void Advance(Time now) override;
  Time next_deadline() const override { return guesses_.next_deadline(); }

 private:
  struct NodeRoom {
    Resources room;
    int slot = 0;
  };

  // What runs in a queue and beneath it.
  struct Ledger {
    int masters = 0;
    Resources master_total;
    std::map<Resources, int> task_sizes;  // How many applications need each.
  };

  struct Tenant {
    const scheduler::Node* master_node = nullptr;
    Resources master_size;
    std::set<Resources> task_sizes;
  };

  // A task size in `queue` for which `lacks_room` holds, as a reason to refuse an AM of `size`.
  template <typename LacksRoom>
  std::optional<scheduler::WaitReason> Check(const scheduler::Queue& queue, const Resources& size,
                                             LacksRoom lacks_room) const;
  bool AnyNodeHolds(const Resources& task) const;
  void AddRoom(const scheduler::Node& node, const Resources& change);
  void CountMaster(const scheduler::App& app, const Resources& size, int change);
  void AddTaskSize(const scheduler::App& app, const Resources& size);
  void ForgetTaskSizes(const scheduler::App& app);

  Resources smallest_task_;
  absl::node_hash_map<const scheduler::Node*, NodeRoom> nodes_;
  scheduler::RankedSet<NodeRoom, scheduler::Supply> rooms_;
  std::map<Resources, int> capacities_;  // How many nodes have each.
  absl::flat_hash_map<const scheduler::Queue*, Ledger> ledgers_;
  absl::flat_hash_map<const scheduler::App*, Tenant> tenants_;
  ExpiryList<const scheduler::App*> guesses_{kGuessLifespan};
  Time now_;
  bool relaxed_ = false;
};

}  // namespace heddle::admission
