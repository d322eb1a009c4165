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
// a node's capacity, or the maximum of a queue or a user, less the AMs in it. Every size of task
// that a running application has asked for must still fit in the task room of some node, and of its
// own queues. Until an AM asks, its tasks are guessed to be as large as it is.
//
// Where no other AM runs, waiting cannot help, so the AM starts.
class TaskRoomGate : public scheduler::AdmissionGate {
 public:
  // An AM that has asked for nothing by then may never do so, and should not keep others out.
  static constexpr std::chrono::seconds kGuessLifespan{60};

  explicit TaskRoomGate(const Resources& smallest_task) : smallest_task_(smallest_task) {}

  std::optional<scheduler::WaitReason> Refusal(const scheduler::UserSeat& user,
                                               const Resources& size) const override;
  std::optional<scheduler::WaitReason> Refusal(const scheduler::UserSeat& user,
                                               const Resources& size,
                                               const scheduler::Node& node) const override;
  bool TakeRelaxed() override { return std::exchange(relaxed_, false); }

  void OnNodeChanged(const scheduler::Node& node) override;
  void OnNodeRemoved(const scheduler::Node& node) override;
  void OnMasterPlaced(const scheduler::AppSeat& seat, const Resources& size) override;
  void OnTaskAsked(const scheduler::AppSeat& seat, const Resources& size) override;
  void OnAttemptEnded(const scheduler::App& app) override;

  void Advance(Time now) override;
  Time next_deadline() const override { return guesses_.next_deadline(); }

 private:
  using Rooms = scheduler::RankedSet<const scheduler::Node, scheduler::Supply>;

  // A task size beneath `seat` for which `lacks_room` holds, as a reason to refuse an AM.
  template <typename LacksRoom>
  std::optional<scheduler::WaitReason> Check(const scheduler::Seat& seat,
                                             LacksRoom lacks_room) const;
  void AddTaskSize(const scheduler::AppSeat& seat, const Resources& size);
  void ForgetTaskSizes(const scheduler::App& app);

  Resources smallest_task_;
  absl::node_hash_map<const scheduler::Pool*, Rooms> rooms_;
  absl::flat_hash_map<const scheduler::Node*, int> slots_;
  // How many applications beneath each seat need each size.
  absl::flat_hash_map<const scheduler::Seat*, std::map<Resources, int>> task_sizes_;
  absl::flat_hash_map<const scheduler::App*,
                      std::set<std::pair<const scheduler::AppSeat*, Resources>>>
      needs_;
  ExpiryList<const scheduler::App*> guesses_{kGuessLifespan};
  Time now_;
  bool relaxed_ = false;
};

}  // namespace heddle::admission
