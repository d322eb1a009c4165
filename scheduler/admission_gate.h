#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/time.h"
#include "scheduler/node_index.h"
#include "scheduler/queues/queue.h"
#include "scheduler/wait_reason.h"

namespace heddle::scheduler {

class Gangs;
class MasterLines;
class QueueTree;

// Decides whether one more AM may start, once the site's own limits allow it. As it stands here, it
// lets in all. The scheduler tells it what happens, and asks about the head of each line of waiting
// AMs. A refusal stops the line until an AM ends, the queues change or TakeWakeups() says so.
class AdmissionGate {
 public:
  // What a gate may read. All of it outlives the gate, but is not ready in its constructor.
  struct View {
    const QueueTree& queues;
    const NodeIndex& nodes;
    const MasterLines& lines;
    const Gangs& gangs;
    const Time& now;
  };
  using Factory = std::unique_ptr<AdmissionGate> (*)(const View&);

  // What may turn refusals around.
  struct Wakeups {
    bool all = false;               // But those of the kind kPace.
    std::vector<const App*> heads;  // Of any kind.
  };

  virtual ~AdmissionGate() = default;

  // Why the AM of `seat` may not start on any node.
  virtual std::optional<WaitReason> Refusal(const AppSeat& /*seat*/,
                                            const Resources& /*size*/) const {
    return std::nullopt;
  }

  // Why it may not start on `node`. Asked only if there is no refusal for all nodes.
  virtual std::optional<WaitReason> RefusalOn(const Node& /*node*/, const AppSeat& /*seat*/,
                                              const Resources& /*size*/) const {
    return std::nullopt;
  }

  // The line that `seat` heads has been stopped.
  virtual void OnRefused(const AppSeat& /*seat*/, const WaitReason& /*reason*/) {}

  // Since the last call.
  virtual Wakeups TakeWakeups() { return {}; }

  // The node is new to its pool, or its AMs have changed.
  virtual void OnNodeChanged(const Node& /*node*/) {}
  virtual void OnNodeRemoved(const Node& /*node*/) {}

  // Its AM has been placed or has registered, or it has asked for the first time or for a larger
  // size, or it has its new seats or priority.
  virtual void OnChanged(const App& /*app*/) {}
  // Its attempt has ended, or its seats or its priority are about to change.
  virtual void OnLeaving(const App& /*app*/) {}
  // This follows OnLeaving().
  virtual void OnAttemptEnded(const App& /*app*/) {}
  // It has ended, and has left.
  virtual void OnRemoved(const App& /*app*/) {}

  // The clock has moved. Nothing that fits and is allowed is waiting.
  virtual void Advance() {}
  virtual Time next_deadline() const { return kNever; }
};

}  // namespace heddle::scheduler
