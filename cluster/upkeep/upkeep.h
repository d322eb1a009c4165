#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/upkeep/node_lists.h"

namespace heddle::cluster {

// Which nodes take work, and how much: by their health, the site's files and administrators'
// orders. A command that fails changes nothing.
class Upkeep {
 public:
  // A node whose drain is over.
  struct Drained {
    Node* node = nullptr;
    bool must_leave = false;
  };

  explicit Upkeep(State& state) : state_(state) {}

  // A name is a node's id, or with port 0 all of a host's nodes. Each returns the nodes named.
  using Names = std::span<const NodeId>;
  Result<std::vector<NodeId>> Cordon(Names names, const User& user, const std::string& reason);
  // It is over when no container or live shuffle output is left, or at the timeout. With none it
  // takes the site's, and a negative one is for ever.
  Result<std::vector<NodeId>> Drain(Names names, const User& user, const std::string& reason,
                                    std::optional<Duration> timeout);
  // Ends a cordon or a drain, and takes back a node that has been set aside.
  Result<std::vector<NodeId>> Uncordon(Names names, const User& user);

  struct Resize {
    NodeId node;
    Resources size;                   // Only memory and vcores are read.
    std::optional<Duration> timeout;  // After which containers that do not fit are ended.
  };
  Status SetSizes(std::span<const Resize> resizes, const User& user);

  // The caller has checked that an administrator wants these. Nodes that the lists shut out drain
  // for `timeout`, or with none for what the lists give.
  void SetLists(NodeLists lists, std::optional<Duration> timeout);
  void SetSizes(NodeSizes sizes);

  // Call it when the node has joined, before anything is placed there.
  void OnJoined(Node& node);
  // What the node should have, by its own word unless it is overruled.
  Resources SizeOf(const Node& node) const;
  // Brings the node's state and the scheduler into line with all that is known of it.
  void Apply(Node& node);

  // What has come due. The caller ends the containers of each, and removes those that must leave.
  std::vector<Drained> TakeDrained();
  std::optional<ContainerId> NextExcess();
  Time next_deadline() const { return watched_.empty() ? kNever : next_look_; }

 private:
  template <typename Change>
  Result<std::vector<NodeId>> Order(Names names, const User& user, const Change& change);
  NodeOrders OrdersOf(const NodeId& id) const;
  void SetOrders(Node& node, NodeOrders orders);
  void FollowLists(Node& node, std::optional<Duration> timeout);
  Time DeadlineAfter(Duration timeout) const;

  State& state_;
  NodeLists lists_;
  NodeSizes sizes_;
  std::set<NodeId> watched_;  // They drain, or have a deadline for shrinking.
  Time next_look_;
};

}  // namespace heddle::cluster
