#include "scheduler/node_index.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

constexpr size_t kMaxFresh = 8;

bool IsListed(const Node& node, const Blacklist& blacklist) {
  return !blacklist.empty() && (blacklist.contains(node.id.host) ||
                                blacklist.contains(node.address) || blacklist.contains(node.rack));
}

void NoteFresh(Pool& pool, Node& node) {
  if (pool.all_fresh || std::ranges::find(pool.fresh, &node) != pool.fresh.end()) return;
  pool.all_fresh = pool.fresh.size() == kMaxFresh;
  if (!pool.all_fresh) pool.fresh.push_back(&node);
}

}  // namespace

bool Pool::Contains(const Node& node) const {
  return index == kBorrowed ? !node.pool->exclusive : node.pool == this;
}

bool Pool::AnyNodeHolds(const Resources& size) const {
  return std::ranges::any_of(limits, [&](const auto& kind) { return size.FitsIn(kind.first); });
}

Resources Pool::MostFresh() const {
  Resources most;
  for (const Node* node : fresh) most = Max(most, node->offered);
  return most;
}

bool Pool::OffersOnlyFresh() const {
  Resources sum;
  for (const Node* node : fresh) sum += node->offered;
  return sum == offered;
}

Resources Pool::LargestNode() const {
  Resources largest;
  for (const auto& [limit, nodes] : limits) largest = Max(largest, limit);
  return largest;
}

std::optional<Nearness> NearnessOf(const Node& node, const AskTable::Group& group,
                                   const Blacklist& blacklist) {
  if (IsListed(node, blacklist)) return std::nullopt;
  if (group.hosts.contains(node.id.host) || group.hosts.contains(node.address)) {
    return Nearness::kHost;
  }
  const auto rack = group.racks.find(node.rack);
  if (rack != group.racks.end() && rack->second.relax_locality) return Nearness::kRack;
  return group.total.relax_locality ? std::optional(Nearness::kAnywhere) : std::nullopt;
}

NodeIndex::NodeIndex(const Sizing& sizing, NodeChoice choice) : sizing_(sizing), choice_(choice) {
  AddPool("");
  AddPool("");
}

Pool& NodeIndex::AddPool(const std::string& label) {
  return pools_.emplace_back(Pool{static_cast<int>(pools_.size()), label});
}

Node& NodeIndex::Add(const NodeId& id, const std::string& rack, const Resources& capacity,
                     Pool& pool) {
  const int64_t sequence = next_sequence_++;
  nodes_[sequence] = std::make_unique<Node>(Node{.sequence = sequence,
                                                 .limit = capacity + sizing_.Slack(),
                                                 .id = id,
                                                 .address = id.ToString(),
                                                 .rack = rack,
                                                 .capacity = capacity,
                                                 .size = capacity});
  Node& node = *nodes_[sequence];
  by_name_[id.host].push_back(&node);
  by_name_[node.address].push_back(&node);
  Enter(node, pool);
  return node;
}

void NodeIndex::Remove(Node& node) {
  Leave(node);
  for (const std::string& name : {node.id.host, node.address}) {
    std::erase(by_name_[name], &node);
    if (by_name_[name].empty()) by_name_.erase(name);
  }
  nodes_.erase(int64_t{node.sequence});
}

void NodeIndex::Move(Node& node, Pool& pool) {
  Leave(node);
  Enter(node, pool);
}

void NodeIndex::Refit(Node& node, Resources size, bool in_service) {
  Leave(node);
  node.size = size;
  node.in_service = in_service;
  const Resources goal = in_service ? size : Resources();
  node.capacity = Max(goal, Min(node.used, node.capacity));
  node.limit = node.capacity + sizing_.Slack();
  node.is_shrinking = node.capacity != goal;
  Enter(node, *node.pool);
}

absl::InlinedVector<Pool*, 2> NodeIndex::PoolsOf(const Node& node) {
  if (node.pool->exclusive) return {node.pool};
  return {node.pool, &pools_[Pool::kBorrowed]};
}

void NodeIndex::Enter(Node& node, Pool& pool) {
  node.pool = &pool;
  ++sizes_[node.size];
  for (Pool* each : PoolsOf(node)) {
    each->capacity += node.capacity;
    if (node.in_service) ++each->limits[node.limit];
    for (const Level level : {kPools, kRacks}) {
      Rack& rack = level == kPools ? each->all : each->racks[node.rack];
      node.listings[level].slots.emplace_back(&rack, rack.nodes.Add(&node));
      ++rack.size;
    }
  }
  Refresh(node);
}

void NodeIndex::Leave(Node& node) {
  for (const Level level : {kPools, kRacks}) {
    Update(level);
    const Node::Listing listing = std::exchange(node.listings[level], {});
    for (const auto& [rack, slot] : listing.slots) {
      rack->nodes.Remove(slot);
      rack->offered -= listing.offered;
      --rack->size;
    }
  }
  for (Pool* pool : PoolsOf(node)) {
    pool->offered -= node.offered;
    pool->capacity -= node.capacity;
    if (node.in_service && --pool->limits[node.limit] == 0) pool->limits.erase(node.limit);
    if (pool->racks[node.rack].size == 0) pool->racks.erase(node.rack);
    pool->fresh.erase(std::remove(pool->fresh.begin(), pool->fresh.end(), &node),
                      pool->fresh.end());
  }
  node.offered = {};
  if (--sizes_[node.size] == 0) sizes_.erase(node.size);
}

void NodeIndex::SetOpen(Node& node, bool open) {
  node.open = open;
  Refresh(node);
}

void NodeIndex::AddUsed(Node& node, const Resources& change) {
  node.used += change;
  Refresh(node);
}

void NodeIndex::AddHeld(Node& node, const Resources& change) {
  node.held += change;
  Refresh(node);
}

Rank NodeIndex::RankOf(const Resources& offered, int64_t sequence) const {
  const int64_t free_mb = offered.memory_mb();
  return {choice_ == NodeChoice::kPack ? free_mb : -free_mb, 0, sequence};
}

void NodeIndex::Refresh(Node& node) {
  const Resources free = node.Free().Beyond(node.held);
  const bool usable = node.open && sizing_.minimum.FitsIn(free);
  const Resources change = (usable ? free : Resources()) - node.offered;
  if (change == Resources()) return;
  node.offered += change;
  for (const Level level : {kPools, kRacks}) {
    if (!std::exchange(node.is_stale[level], true)) stale_[level].push_back(&node);
  }
  for (Pool* pool : PoolsOf(node)) {
    pool->offered += change;
    if (!change.FitsIn(Resources())) NoteFresh(*pool, node);
  }
}

void NodeIndex::Update(Level level) const {
  for (const Node* node : stale_[level]) {
    for (const auto& [rack, slot] : node->listings[level].slots) rack->nodes.PrefetchPath(slot);
  }
  for (Node* node : stale_[level]) {
    node->is_stale[level] = false;
    Node::Listing& listing = node->listings[level];
    if (listing.offered == node->offered) continue;
    const Resources change = node->offered - std::exchange(listing.offered, node->offered);
    for (const auto& [rack, slot] : listing.slots) {
      rack->offered += change;
      if (node->offered == Resources()) {
        rack->nodes.Clear(slot);
      } else {
        rack->nodes.Set(slot, RankOf(node->offered, node->sequence), node->offered);
      }
    }
  }
  stale_[level].clear();
}

std::optional<Resources> NodeIndex::MostOffered(const Pool& pool) const {
  Update(kPools);
  const Resources* most = pool.all.nodes.bound();
  return most == nullptr ? std::nullopt : std::optional(*most);
}

const std::vector<Node*>& NodeIndex::Named(const std::string& name) const {
  static const std::vector<Node*> kNone;
  const auto nodes = by_name_.find(name);
  return nodes == by_name_.end() ? kNone : nodes->second;
}

Node* NodeIndex::Find(const Pool& pool, const AskTable::Group& group, const Blacklist& blacklist,
                      Filter filter) const {
  const auto allowed = [&](const Node& node) { return !IsListed(node, blacklist) && filter(node); };
  for (const auto& [host, row] : group.hosts) {
    Node* best = nullptr;
    for (Node* node : Named(host)) {
      if (!group.size.FitsIn(node->offered) || !pool.Contains(*node)) continue;
      if ((best == nullptr ||
           RankOf(node->offered, node->sequence) < RankOf(best->offered, best->sequence)) &&
          allowed(*node))
        best = node;
    }
    if (best != nullptr) return best;
  }
  Update(kPools);
  if (!group.racks.empty()) Update(kRacks);
  for (const auto& [name, row] : group.racks) {
    const auto rack = pool.racks.find(name);
    if (!row.relax_locality || rack == pool.racks.end()) continue;
    if (Node* node = rack->second.nodes.Find(group.size, allowed)) return node;
  }
  return group.total.relax_locality ? pool.all.nodes.Find(group.size, allowed) : nullptr;
}

Node* NodeIndex::FindFresh(const Pool& pool, const AskTable::Group& group,
                           const Blacklist& blacklist, Filter filter) const {
  Node* best = nullptr;
  std::pair<Nearness, Rank> best_place;
  for (Node* node : pool.fresh) {
    if (!group.size.FitsIn(node->offered)) continue;
    const std::optional<Nearness> nearness = NearnessOf(*node, group, blacklist);
    if (!nearness) continue;
    const std::pair place(*nearness, RankOf(node->offered, node->sequence));
    if ((best == nullptr || place < best_place) && filter(*node)) {
      best = node;
      best_place = place;
    }
  }
  return best;
}

Nearness NodeIndex::BestHope(const Pool& pool, const AskTable::Group& group,
                             const Blacklist& blacklist) const {
  for (const auto& [host, row] : group.hosts) {
    for (const Node* node : Named(host)) {
      if (node->open && pool.Contains(*node) && group.size.FitsIn(node->limit - node->masters) &&
          !IsListed(*node, blacklist)) {
        return Nearness::kHost;
      }
    }
  }
  for (const auto& [name, row] : group.racks) {
    if (row.relax_locality && pool.racks.contains(name) && !blacklist.contains(name)) {
      return Nearness::kRack;
    }
  }
  return Nearness::kAnywhere;
}

std::optional<Resources> NodeIndex::LargestNode() const {
  if (nodes_.empty()) return std::nullopt;
  Resources largest;
  for (const auto& [size, nodes] : sizes_) largest = Max(largest, size + sizing_.Slack());
  return largest;
}

Resources NodeIndex::Offered(const Pool& pool, const Blacklist& blacklist) const {
  if (!blacklist.empty()) Update(kRacks);
  Resources offered = pool.offered;
  for (const std::string& name : blacklist) {
    const auto rack = pool.racks.find(name);
    if (rack != pool.racks.end()) offered -= rack->second.offered;
    for (const Node* node : Named(name)) {
      // A node that is listed under several names is taken off under the widest.
      const bool host_listed = name != node->id.host && blacklist.contains(node->id.host);
      if (pool.Contains(*node) && !host_listed && !blacklist.contains(node->rack)) {
        offered -= node->offered;
      }
    }
  }
  return offered;
}

}  // namespace heddle::scheduler
