#include "cluster/nodes.h"

#include <algorithm>

#include "common/prefetch.h"

namespace heddle::cluster {

Node* Nodes::FindRunning(const NodeId& id) {
  const auto node = state_.nodes.find(id);
  return node == state_.nodes.end() || node->second.room == nullptr ? nullptr : &node->second;
}

Status Nodes::Join(const NodeInventory& inventory) {
  const Settings& settings = state_.settings;
  const Resources& minimum = state_.scheduler.sizing().minimum;
  if (!minimum.FitsIn(inventory.capacity)) {
    return Error(Code::kInvalid,
                 "The node has {}, which is less than the scheduler's minimum allocation of {}",
                 settings.types.Describe(inventory.capacity), settings.types.Describe(minimum));
  }
  RETURN_IF_ERROR(labels_.Adopt(inventory.label));
  Node& node = state_.nodes[inventory.id];
  // A node keeps its rack while it runs: a script that fails once must not cost its containers.
  if (node.room != nullptr && node.capacity != inventory.capacity) {
    Remove(node, NodeState::kShutdown, "Container released on a node that changed its size");
  }
  if (node.name == nullptr || node.name->http_address != inventory.http_address) {
    node.name = &state_.node_names.emplace_back(NodeName{inventory.id, inventory.http_address});
  }
  node.own_label = inventory.label;
  node.incarnation = inventory.incarnation;
  state_.NoteUnsaved(inventory.id);
  if (node.room == nullptr) {
    node.id = inventory.id;
    node.rack = inventory.rack;
    node.capacity = inventory.capacity;
    node.room = &state_.scheduler.AddNode(node.id, node.rack, node.capacity, labels_.PoolOf(node));
    state_.gone_nodes.Erase(node.id);
    NoteChange(node, NodeState::kRunning);
  }
  node.room->owner = node.name;
  labels_.Apply(node);
  state_.scheduler.SetOpen(*node.room, true);
  Heartbeat(node.id);
  recovery_.OnJoined(node, inventory.containers);

  const std::vector<ContainerId> counted = node.Containers();
  std::set<ContainerId> missing(counted.begin(), counted.end());
  for (const ContainerNews& news : inventory.containers) missing.erase(news.id);
  std::erase_if(missing, [this](const ContainerId& id) {
    return state_.FindContainer(id)->stage != Container::Stage::kStarted;
  });
  for (const ContainerNews& news : inventory.containers) Report(node.id, news);
  EndContainers({missing.begin(), missing.end()}, "Container was lost when its node reconnected");
  for (const ApplicationId& id : inventory.applications) NoteApplication(node, id);
  return {};
}

void Nodes::Heartbeat(const NodeId& id) {
  if (Node* node = FindRunning(id)) {
    node->last_heard = state_.wall_time();
    state_.silent_nodes.Renew(id, state_.now);
  }
}

void Nodes::Report(const NodeId& id, const ContainerNews& news) {
  Container* container = state_.FindContainer(news.id);
  if (container != nullptr) Prefetch(container);
  // A node that has a container is running.
  if (container != nullptr && *container->node_name == id) {
    // A node cannot know of a container before its AM does.
    if (container->stage == Container::Stage::kGranted) return;
    Containers::MarkStarted(*container);
    if (news.exit) life_cycle_.EndContainer(*container, *news.exit);
  } else if (const Node* node = news.exit ? nullptr : FindRunning(id)) {
    // Its token was still good when its room had been taken back.
    const std::string why = "The ResourceManager does not count this container";
    state_.effects.emplace_back(effect::StopContainer{id, news.id, why});
    containers_.TellOfEarlier(news.id, {ContainerExit::kAborted, why}, node->name);
    NoteApplication(*node, news.id.application());
  }
}

void Nodes::NoteApplication(const Node& node, const ApplicationId& id) {
  const auto application = state_.live_applications.find(id);
  if (application != state_.live_applications.end()) {
    application->second->nodes_used.insert(node.name);
  } else {
    state_.effects.emplace_back(effect::FinishApplication{node.id, id});
  }
}

void Nodes::Disconnect(const NodeId& id) {
  if (Node* node = FindRunning(id)) state_.scheduler.SetOpen(*node->room, false);
}

void Nodes::Leave(const NodeId& id) {
  if (Node* node = FindRunning(id)) {
    Remove(*node, NodeState::kShutdown, "Container released on a node that shut down");
  }
}

void Nodes::Remove(Node& node, NodeState state, const std::string& why) {
  EndContainers(node.Containers(), why);
  state_.scheduler.RemoveNode(*std::exchange(node.room, nullptr));
  state_.silent_nodes.Erase(node.id);
  state_.gone_nodes.Renew(node.id, state_.now);
  NoteChange(node, state);
}

void Nodes::EndContainers(const std::vector<ContainerId>& ids, const std::string& why) {
  for (const ContainerId& id : ids) {
    // An AM takes its tasks with it, so some may have gone already.
    if (Container* container = state_.FindContainer(id)) {
      life_cycle_.EndContainer(*container, {ContainerExit::kAborted, why});
    }
  }
}

void Nodes::NoteChange(Node& node, NodeState state) {
  node.state = state;
  state_.NoteUnsaved(node.id);
  state_.node_changes.erase(node.last_change);
  node.last_change = ++state_.last_node_change;
  state_.node_changes[node.last_change] = &node;
}

void Nodes::Expire() {
  // AMs must hear of these, as nothing else tells them that their tasks there have gone.
  for (const auto& [id, stored] : recovery_.Expire()) {
    const NodeName& name = state_.node_names.emplace_back(NodeName{id, stored.http_address});
    Node& node = state_.nodes[id] = {id, &name, stored.rack, stored.label, stored.capacity};
    state_.gone_nodes.Renew(id, state_.now);
    NoteChange(node, NodeState::kLost);
    state_.effects.emplace_back(effect::NodeLost{id});
  }
  while (const std::optional<NodeId> id = state_.silent_nodes.PopExpired(state_.now)) {
    Remove(state_.nodes.at(*id), NodeState::kLost, "Container released on a *lost* node");
    state_.effects.emplace_back(effect::NodeLost{*id});
  }
  while (const std::optional<NodeId> id = state_.gone_nodes.PopExpired(state_.now)) {
    state_.node_changes.erase(state_.nodes.at(*id).last_change);
    state_.nodes.erase(*id);
  }
}

Time Nodes::next_deadline() const {
  return std::min({state_.silent_nodes.next_deadline(), state_.gone_nodes.next_deadline(),
                   recovery_.next_deadline()});
}

}  // namespace heddle::cluster
