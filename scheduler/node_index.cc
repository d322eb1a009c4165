#include "scheduler/node_index.h"

namespace heddle::scheduler {
namespace {

Rank RankOf(const Node& node) {
  return {-static_cast<double>(node.offered.memory_mb()), node.sequence};
}

}  // namespace

Node& NodeIndex::Add(const NodeId& id, const std::string& rack, const Resources& capacity) {
  auto owned = std::make_unique<Node>(Node{id, id.ToString(), &racks_[rack], capacity});
  Node& node = *owned;
  nodes_[&node] = std::move(owned);
  node.rack->name = rack;
  node.sequence = next_sequence_++;
  node.cluster_slot = cluster_.nodes.Add(&node);
  node.rack_slot = node.rack->nodes.Add(&node);
  by_name_[id.host].push_back(&node);
  by_name_[node.address].push_back(&node);
  ++capacities_[capacity];
  capacity_ += capacity;
  Refresh(node);
  return node;
}

void NodeIndex::Remove(Node& node) {
  SetOpen(node, false);
  cluster_.nodes.Remove(node.cluster_slot);
  node.rack->nodes.Remove(node.rack_slot);
  for (const std::string& name : {node.id.host, node.address}) {
    std::erase(by_name_[name], &node);
    if (by_name_[name].empty()) by_name_.erase(name);
  }
  if (--capacities_[node.capacity] == 0) capacities_.erase(node.capacity);
  capacity_ -= node.capacity;
  nodes_.erase(&node);
}

void NodeIndex::SetOpen(Node& node, bool open) {
  node.open = open;
  Refresh(node);
}

void NodeIndex::SetUsed(Node& node, const Resources& used) {
  node.used = used;
  Refresh(node);
}

void NodeIndex::Refresh(Node& node) {
  const Resources free = node.capacity - node.used;
  const bool usable = node.open && smallest_.FitsIn(free);
  const Resources change = (usable ? free : Resources()) - node.offered;
  node.offered += change;
  for (const auto& [rack, slot] :
       {std::pair(&cluster_, node.cluster_slot), std::pair(node.rack, node.rack_slot)}) {
    rack->offered += change;
    if (usable) {
      rack->nodes.Set(slot, RankOf(node), free);
    } else {
      rack->nodes.Clear(slot);
    }
  }
}

const std::vector<Node*>& NodeIndex::Named(const std::string& name) const {
  static const std::vector<Node*> kNone;
  const auto nodes = by_name_.find(name);
  return nodes == by_name_.end() ? kNone : nodes->second;
}

Node* NodeIndex::Find(const AskTable::Group& group, const Blacklist& blacklist,
                      Filter filter) const {
  const auto allowed = [&](const Node& node) {
    return !blacklist.contains(node.id.host) && !blacklist.contains(node.address) &&
           !blacklist.contains(node.rack->name) && filter(node);
  };
  for (const auto& [host, row] : group.hosts) {
    Node* best = nullptr;
    for (Node* node : Named(host)) {
      if (!group.size.FitsIn(node->offered)) continue;
      if ((best == nullptr || RankOf(*node) < RankOf(*best)) && allowed(*node)) best = node;
    }
    if (best != nullptr) return best;
  }
  for (const auto& [name, row] : group.racks) {
    const auto rack = racks_.find(name);
    if (!row.relax_locality || rack == racks_.end()) continue;
    if (Node* node = rack->second.nodes.Find(group.size, allowed)) return node;
  }
  return group.total.relax_locality ? cluster_.nodes.Find(group.size, allowed) : nullptr;
}

std::optional<Resources> NodeIndex::LargestCapacity() const {
  std::optional<Resources> largest;
  for (const auto& [capacity, nodes] : capacities_) {
    largest = Max(capacity, largest.value_or(capacity));
  }
  return largest;
}

Resources NodeIndex::Offered(const Blacklist& blacklist) const {
  Resources offered = cluster_.offered;
  for (const std::string& name : blacklist) {
    if (const auto rack = racks_.find(name); rack != racks_.end()) offered -= rack->second.offered;
    for (const Node* node : Named(name)) {
      // A node that is listed under several names is taken off under the widest.
      const bool host_listed = name != node->id.host && blacklist.contains(node->id.host);
      if (!host_listed && !blacklist.contains(node->rack->name)) offered -= node->offered;
    }
  }
  return offered;
}

}  // namespace heddle::scheduler
