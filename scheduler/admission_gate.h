#pragma once

#include <optional>

#include "common/time.h"
#include "scheduler/node_index.h"
#include "scheduler/queues/queue.h"
#include "scheduler/wait_reason.h"

namespace heddle::scheduler {

// Decides whether one more AM may start. The scheduler tells it what happens, and asks it last.
//
// A refusal must depend only on the AM's user seat and size, and on the node: the scheduler holds
// back all like AMs on one answer, and asks again only when TakeRelaxed() says so.
class AdmissionGate {
 public:
  virtual ~AdmissionGate() = default;

  // Why no AM of `size` may start for `user`, on any node.
  virtual std::optional<WaitReason> Refusal(const UserSeat& user, const Resources& size) const = 0;

  // Why it may not start on `node`. Asked only if there is no refusal for all nodes.
  virtual std::optional<WaitReason> Refusal(const UserSeat& user, const Resources& size,
                                            const Node& node) const = 0;

  // Whether, since the last call, something has happened that may turn a refusal around.
  virtual bool TakeRelaxed() = 0;

  // The node is new to its pool, or its AMs have changed.
  virtual void OnNodeChanged(const Node& node) = 0;
  virtual void OnNodeRemoved(const Node& node) = 0;
  virtual void OnMasterPlaced(const AppSeat& seat, const Resources& size) = 0;
  virtual void OnTaskAsked(const AppSeat& seat, const Resources& size) = 0;
  // Its asks have gone, and its seats may go next.
  virtual void OnAttemptEnded(const App& app) = 0;

  virtual void Advance(Time now) = 0;
  virtual Time next_deadline() const = 0;
};

}  // namespace heddle::scheduler
