#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/containers.h"
#include "cluster/labels.h"
#include "cluster/life_cycle.h"
#include "cluster/recovery.h"
#include "cluster/state.h"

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
};

// What nodes tell the cluster. Word from a node that has not joined, or has been lost, is ignored.
class Nodes {
 public:
  Nodes(State& state, Containers& containers, LifeCycle& life_cycle, Labels& labels,
        Recovery& recovery)
      : state_(state),
        containers_(containers),
        life_cycle_(life_cycle),
        labels_(labels),
        recovery_(recovery) {}

  // The node is new or back. Whatever was missed while it was away is settled, both ways.
  Status Join(const NodeInventory& inventory);

  void Heartbeat(const NodeId& id);
  void Report(const NodeId& id, const ContainerNews& news);

  // Its connection broke. It gets no new container, and is lost unless it joins again in time.
  void Disconnect(const NodeId& id);

  // It has shut down.
  void Leave(const NodeId& id);

  void Expire();
  Time next_deadline() const;

 private:
  Node* FindRunning(const NodeId& id);
  void Remove(Node& node, NodeState state, const std::string& why);
  void EndContainers(const std::vector<ContainerId>& ids, const std::string& why);
  void NoteApplication(const Node& node, const ApplicationId& id);
  void NoteChange(Node& node, NodeState state);

  State& state_;
  Containers& containers_;
  LifeCycle& life_cycle_;
  Labels& labels_;
  Recovery& recovery_;
};

}  // namespace heddle::cluster
