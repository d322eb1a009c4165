#pragma once

#include <map>

#include "cluster/state.h"
#include "cluster/upkeep/upkeep.h"

namespace heddle::cluster {

// Finds nodes that cannot start containers. A failed launch is as likely to be the job's fault, so
// it counts against the node only once that job has got going on another. The attempt that it cost
// is then given back.
class Suspects {
 public:
  // With this many against it, and no success between, a node is set aside for a while.
  static constexpr int kMaxStrikes = 3;
  static constexpr std::chrono::minutes kTimeAside{10};

  Suspects(State& state, Upkeep& upkeep) : state_(state), upkeep_(upkeep) {}

  // Call it before the container is removed.
  void OnExit(const Container& container, int status);
  void OnRegistered(Application& application);
  // Keeps its next AM off the nodes that have failed it, if that leaves the AM somewhere to go.
  void SteerMaster(Application& application);

  void Expire();
  Time next_deadline() const;

 private:
  void OnSuccess(Application& application, const NodeId& id);
  void Strike(const NodeId& id);
  bool HasOtherNode(const Application& application) const;
  void StopSteering(Application& application);

  State& state_;
  Upkeep& upkeep_;
  std::map<NodeId, int> strikes_;
  ExpiryList<NodeId> aside_{kTimeAside};
  ExpiryList<ApplicationId> steered_{std::chrono::seconds(10)};  // Until they are looked at again.
};

}  // namespace heddle::cluster
