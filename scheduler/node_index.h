#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "common/ids.h"
#include "common/resources.h"
#include "scheduler/ask_table.h"
#include "scheduler/ranked_set.h"

namespace heddle::scheduler {

struct Rack;

// A node as the scheduler sees it. Only NodeIndex changes it.
struct Node {
  NodeId id;
  std::string address;  // id as text.
  Rack* rack = nullptr;
  Resources capacity;
  Resources used;
  Resources offered;  // What is free, or zero while nothing can be placed here.
  bool open = true;
  int64_t sequence = 0;
  int cluster_slot = 0;
  int rack_slot = 0;
};

// The whole cluster is kept as one more rack.
struct Rack {
  std::string name;
  RankedSet<Node, Supply> nodes;
  Resources offered;
};

// Hosts, "host:port"s and racks that an application will not use.
using Blacklist = std::set<std::string, std::less<>>;

// Finds room for a container in about log(nodes) steps. Within a level of locality it takes the
// node with the most free memory, which spreads the load.
class NodeIndex {
 public:
  using Filter = absl::FunctionRef<bool(const Node&)>;

  // A node with less free than `smallest_container` counts as full.
  explicit NodeIndex(const Resources& smallest_container) : smallest_(smallest_container) {}

  // The node lives until Remove(), by when it must be empty.
  Node& Add(const NodeId& id, const std::string& rack, const Resources& capacity);
  void Remove(Node& node);

  // A closed node keeps its containers but gets no more.
  void SetOpen(Node& node, bool open);
  void SetUsed(Node& node, const Resources& used);

  // A node for one container of `group` that passes `filter`: on a host that it names, else in a
  // rack that it names, else anywhere, as far as the group relaxes locality. Null if there is none.
  Node* Find(const AskTable::Group& group, const Blacklist& blacklist, Filter filter) const;

  // Type by type, the most that any node offers. Nothing if all are full.
  std::optional<Resources> MostOffered() const { return cluster_.nodes.bound(); }

  // Type by type, the largest capacity. Nothing if there is no node.
  std::optional<Resources> LargestCapacity() const;

  Resources Offered(const Blacklist& blacklist) const;
  const Resources& capacity() const { return capacity_; }
  int size() const { return static_cast<int>(nodes_.size()); }

 private:
  void Refresh(Node& node);
  const std::vector<Node*>& Named(const std::string& name) const;

  Resources smallest_;
  absl::flat_hash_map<const Node*, std::unique_ptr<Node>> nodes_;
  absl::flat_hash_map<std::string, std::vector<Node*>> by_name_;  // By host and by address.
  std::map<std::string, Rack, std::less<>> racks_;
  Rack cluster_;
  std::map<Resources, int> capacities_;  // How many nodes have each.
  Resources capacity_;
  int64_t next_sequence_ = 0;
};

}  // namespace heddle::scheduler
