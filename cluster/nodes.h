#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/containers.h"
#include "cluster/labels.h"
#include "cluster/life_cycle.h"
#include "cluster/recovery.h"
#include "cluster/state.h"
#include "cluster/upkeep/upkeep.h"

namespace heddle::cluster {

// All that a node has, sent each time it connects.
struct NodeInventory {
  NodeId id;
  std::string http_address;
  std::string rack = "/default-rack";
  std::string label;
  Resources capacity;
  std::vector<ContainerNews> containers;
  std::vector<ApplicationId> applications;
  int64_t incarnation = 0;  // It changes when the node forgets its containers.
  std::string address;      // That it calls from, if that is another machine's.
  std::string sickness;
  std::vector<ApplicationId> shuffles;
};

// What nodes tell the cluster. Word from a node that has not joined, or has been lost, is ignored.
class Nodes {
 public:
  Nodes(State& state, Containers& containers, LifeCycle& life_cycle, Labels& labels,
        Recovery& recovery, Upkeep& upkeep)
      : state_(state),
        containers_(containers),
        life_cycle_(life_cycle),
        labels_(labels),
        recovery_(recovery),
        upkeep_(upkeep) {}

  // The node is new or back. Whatever was missed while it was away is settled, both ways.
  Status Join(const NodeInventory& inventory);

  void Heartbeat(const NodeId& id);
  void Report(const NodeId& id, const ContainerNews& news);

  // Why it should take no work. Empty if it should.
  void ReportHealth(const NodeId& id, const std::string& sickness);
  // It serves the application's map output.
  void NoteShuffle(const NodeId& id, const ApplicationId& application);
  // While it cannot be reached it gets no new container. It is lost unless it is heard in time.
  void SetReachable(const NodeId& id, bool is_reachable);

  // It has shut down.
  void Leave(const NodeId& id);

  void Expire();
  // Carries out the drains and the shrinking that have come due.
  void EndDrains();
  Time next_deadline() const;

 private:
  Node* FindRunning(const NodeId& id);
  void Remove(Node& node, NodeState state, const std::string& why);
  void EndContainers(const std::vector<ContainerId>& ids, const std::string& why);
  void NoteApplication(const Node& node, const ApplicationId& id);

  State& state_;
  Containers& containers_;
  LifeCycle& life_cycle_;
  Labels& labels_;
  Recovery& recovery_;
  Upkeep& upkeep_;
};

}  // namespace heddle::cluster
