#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "common/ids.h"
#include "common/resources.h"
#include "scheduler/ask_table.h"
#include "scheduler/ranked_set.h"
#include "scheduler/sizing.h"

namespace heddle::scheduler {

struct Grant;
struct Hold;
struct Node;

// The nodes of one pool in one rack. The whole pool is kept as one more rack. Only NodeIndex may
// read `nodes` and `offered`, as it brings them up to date first.
struct Rack {
  RankedSet<Node, Supply> nodes;
  Resources offered;
  int size = 0;
};

// Nodes that are shared out together: those with one label, or with none.
struct Pool {
  static constexpr int kUnlabelled = 0;
  // The nodes of every non-exclusive label once more, for unlabelled tasks to borrow.
  static constexpr int kBorrowed = 1;

  bool Contains(const Node& node) const;
  // Whether some node could hold `size` if it were empty.
  bool AnyNodeHolds(const Resources& size) const;
  // These two go type by type.
  Resources LargestNode() const;
  Resources MostFresh() const;
  bool OffersOnlyFresh() const;

  int index = 0;
  std::string label;
  bool exclusive = true;
  Rack all;
  std::map<std::string, Rack, std::less<>> racks;
  Resources capacity;
  Resources offered;
  std::map<Resources, int> limits;  // How many nodes in service have each.

  // The nodes that have gained room since nothing more could be granted. Whatever was waiting then
  // can fit on these alone. Past a few, they are not tracked.
  absl::InlinedVector<Node*, 8> fresh;
  bool all_fresh = false;
};

// A node as the scheduler sees it.
struct Node {
  struct Listing {
    absl::InlinedVector<std::pair<Rack*, int>, 2> slots;
    Resources offered;
  };

  Resources Free() const { return limit - used; }

  // What every grant reads comes first.
  static constexpr size_t kHotBytes = 448;
  Pool* pool = nullptr;
  const void* owner = nullptr;  // For the scheduler's user.
  std::vector<Grant*> grants;
  std::vector<Hold*> holds;

  // Only NodeIndex changes these.
  bool open = true;
  bool is_shrinking = false;  // It has more capacity than it should, for containers that use it.
  std::array<bool, 2> is_stale{};  // For each of `listings`: it may differ from `offered`.
  int64_t sequence = 0;
  Resources limit;  // The capacity, but boundless in a type that is not scheduled.
  Resources used;
  Resources held;     // For containers that do not fit yet.
  Resources offered;  // What is free and not held, or zero while nothing can be placed here.
  std::array<Listing, 2> listings;  // In its pools as wholes, and in their racks.
  NodeId id;
  std::string address;  // id as text.
  std::string rack;
  Resources capacity;

  Resources masters;       // The part of `used` that AMs have.
  Resources size;          // The capacity that it should have.
  bool in_service = true;  // If not, it should have none.
};

// Hosts, "host:port"s and racks that an application will not use.
using Blacklist = std::set<std::string, std::less<>>;

// How near a node is to where an ask would like to be.
enum class Nearness { kHost, kRack, kAnywhere };

// Nothing if `group` will not go to `node` at all.
std::optional<Nearness> NearnessOf(const Node& node, const AskTable::Group& group,
                                   const Blacklist& blacklist);

// Which of several nodes, equally near, gets a container.
enum class NodeChoice {
  kSpread,  // The one with the most free memory.
  kPack,    // The one with the least, which keeps others whole for large containers.
};

// Finds room for a container in about log(nodes) steps.
class NodeIndex {
 public:
  using Filter = absl::FunctionRef<bool(const Node&)>;

  // A node with less free than the smallest container counts as full.
  NodeIndex(const Sizing& sizing, NodeChoice choice);

  // A pool is never destroyed, so its index stays good.
  Pool& AddPool(const std::string& label);
  std::deque<Pool>& pools() { return pools_; }
  const std::deque<Pool>& pools() const { return pools_; }

  // The node lives until Remove(), by when it must be empty.
  Node& Add(const NodeId& id, const std::string& rack, const Resources& capacity, Pool& pool);
  void Remove(Node& node);
  void Move(Node& node, Pool& pool);
  // Its capacity becomes what it should be, or as near as its containers allow.
  void Refit(Node& node, Resources size, bool in_service);

  // A closed node keeps its containers but gets no more.
  void SetOpen(Node& node, bool open);
  void AddUsed(Node& node, const Resources& change);
  void AddHeld(Node& node, const Resources& change);

  // The nearest node of `pool` that offers room for one container of `group` and passes `filter`,
  // or null.
  Node* Find(const Pool& pool, const AskTable::Group& group, const Blacklist& blacklist,
             Filter filter) const;
  // The same, among the pool's fresh nodes.
  Node* FindFresh(const Pool& pool, const AskTable::Group& group, const Blacklist& blacklist,
                  Filter filter) const;

  // The nearest that any node of `pool` could be, once it had room.
  Nearness BestHope(const Pool& pool, const AskTable::Group& group,
                    const Blacklist& blacklist) const;

  // Type by type, the most that one node offers. Nothing if all are full.
  std::optional<Resources> MostOffered(const Pool& pool) const;
  Resources Offered(const Pool& pool, const Blacklist& blacklist) const;

  // Type by type, over all pools, in service or not. Nothing if there is no node.
  std::optional<Resources> LargestNode() const;

  // Among nodes that are equally near, the least gets the next container.
  Rank RankOf(const Resources& offered, int64_t sequence) const;

  // Oldest first.
  const std::map<int64_t, std::unique_ptr<Node>>& all() const { return nodes_; }
  int size() const { return static_cast<int>(nodes_.size()); }

 private:
  enum Level { kPools, kRacks };

  void Enter(Node& node, Pool& pool);
  void Leave(Node& node);
  void Refresh(Node& node);
  void Update(Level level) const;
  absl::InlinedVector<Pool*, 2> PoolsOf(const Node& node);
  const std::vector<Node*>& Named(const std::string& name) const;

  Sizing sizing_;
  NodeChoice choice_;
  std::deque<Pool> pools_;
  std::map<int64_t, std::unique_ptr<Node>> nodes_;
  absl::flat_hash_map<std::string, std::vector<Node*>> by_name_;  // By host and by address.
  std::map<Resources, int> sizes_;                                // How many nodes have each.
  int64_t next_sequence_ = 0;
  // In a full cluster, what a node frees is granted again at once, and many sites never ask for a
  // rack. So each level of trees is brought up to date only when it is read.
  mutable std::array<std::vector<Node*>, 2> stale_;
};

}  // namespace heddle::scheduler
