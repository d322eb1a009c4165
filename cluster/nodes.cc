#include "cluster/nodes.h"

#include <algorithm>

#include "common/prefetch.h"
#include "common/text.h"

namespace heddle::cluster {

constexpr size_t kMaxSicknessBytes = 4096;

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
  if (node.name == nullptr || node.name->http_address != inventory.http_address) {
    node.name = &state_.node_names.emplace_back(NodeName{inventory.id, inventory.http_address});
  }
  node.own_label = inventory.label;
  node.incarnation = inventory.incarnation;
  state_.NoteUnsaved(inventory.id);
  node.id = inventory.id;
  node.capacity = inventory.capacity;
  node.address = inventory.address;
  node.sickness = Truncate(inventory.sickness, kMaxSicknessBytes);
  node.shuffles = {inventory.shuffles.begin(), inventory.shuffles.end()};
  node.is_reachable = true;
  // A node keeps its rack while it runs: a script that fails once must not move it.
  if (node.room == nullptr) {
    node.rack = inventory.rack;
    // At first it has room for whatever may have been granted before a restart.
    const Resources room = Max(node.capacity, upkeep_.SizeOf(node));
    node.room = &state_.scheduler.AddNode(node.id, node.rack, room, labels_.PoolOf(node));
    state_.gone_nodes.Erase(node.id);
    state_.SetState(node, NodeState::kRunning);
  }
  node.room->owner = node.name;
  labels_.Apply(node);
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
  upkeep_.OnJoined(node);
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

void Nodes::ReportHealth(const NodeId& id, const std::string& sickness) {
  if (Node* node = FindRunning(id)) {
    node->sickness = Truncate(sickness, kMaxSicknessBytes);
    upkeep_.Apply(*node);
  }
}

void Nodes::NoteShuffle(const NodeId& id, const ApplicationId& application) {
  if (Node* node = FindRunning(id)) {
    std::erase_if(node->shuffles, [this](const ApplicationId& each) {
      return !state_.live_applications.contains(each);
    });
    node->shuffles.insert(application);
  }
}

void Nodes::SetReachable(const NodeId& id, bool is_reachable) {
  if (Node* node = FindRunning(id)) {
    node->is_reachable = is_reachable;
    upkeep_.Apply(*node);
  }
}

void Nodes::EndDrains() {
  while (const std::optional<ContainerId> id = upkeep_.NextExcess()) {
    life_cycle_.AbortContainer(*state_.FindContainer(*id),
                               "Container released on a node that has been made smaller");
  }
  for (const auto& [node, must_leave] : upkeep_.TakeDrained()) {
    const std::string why = "Container released on a node that has been decommissioned";
    for (const ContainerId& id : node->Containers()) {
      if (Container* container = state_.FindContainer(id))
        life_cycle_.AbortContainer(*container, why);
    }
    if (must_leave && node->room != nullptr) Remove(*node, NodeState::kDecommissioned, why);
  }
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
  node.reason.clear();
  node.suspicion.clear();
  upkeep_.Apply(node);
  state_.SetState(node, state);
}

void Nodes::EndContainers(const std::vector<ContainerId>& ids, const std::string& why) {
  for (const ContainerId& id : ids) {
    // An AM takes its tasks with it, so some may have gone already.
    if (Container* container = state_.FindContainer(id)) {
      life_cycle_.EndContainer(*container, {ContainerExit::kAborted, why});
    }
  }
}

void Nodes::Expire() {
  // AMs must hear of these, as nothing else tells them that their tasks there have gone.
  for (const auto& [id, stored] : recovery_.Expire()) {
    const NodeName& name = state_.node_names.emplace_back(NodeName{id, stored.http_address});
    Node& node = state_.nodes[id] = {id, &name, stored.rack, stored.label, stored.capacity};
    state_.gone_nodes.Renew(id, state_.now);
    state_.SetState(node, NodeState::kLost);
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
                   recovery_.next_deadline(), upkeep_.next_deadline()});
}

}  // namespace heddle::cluster
