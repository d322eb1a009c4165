#include "cluster/upkeep/upkeep.h"

#include <algorithm>

#include "cluster/rules/access.h"
#include "common/keys.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

using Service = NodeOrders::Service;

// Looking is cheaper than telling this class of every container and application that ends.
constexpr std::chrono::seconds kLookInterval{1};
constexpr size_t kMaxReasonBytes = 1024;

// The entry of `list` that names `node`.
template <typename List>
auto FindIn(const List& list, const Node& node) {
  auto entry = list.find(ToLower(node.id.ToString()));
  if (entry == list.end()) entry = list.find(ToLower(node.id.host));
  return entry == list.end() ? list.find(node.address) : entry;
}

std::pair<NodeState, std::string> StateOf(const Node& node, const NodeOrders& orders) {
  if (orders.service == Service::kDrained) return {NodeState::kDecommissioned, orders.reason};
  if (orders.service == Service::kDraining) return {NodeState::kDraining, orders.reason};
  if (!node.sickness.empty()) return {NodeState::kUnhealthy, node.sickness};
  if (orders.service == Service::kCordoned) return {NodeState::kCordoned, orders.reason};
  // AMs would rerun what they have done on an unhealthy one, and it may have done that well.
  if (!node.suspicion.empty()) return {NodeState::kCordoned, node.suspicion};
  return {NodeState::kRunning, ""};
}

}  // namespace

template <typename Change>
Result<std::vector<NodeId>> Upkeep::Order(Names names, const User& user, const Change& change) {
  RETURN_IF_ERROR(CheckAdministrator(state_.access, user));
  std::set<NodeId> ids;
  for (const NodeId& name : names) {
    const auto first = state_.nodes.lower_bound(name);
    const auto last =
        state_.nodes.upper_bound(name.port == 0 ? NodeId{name.host, Address::kMaxPort} : name);
    if (first == last) {
      return Error(Code::kInvalid, "There is no node {}. `heddle node list` has their names",
                   Truncate(name.port == 0 ? name.host : name.ToString(), kMaxReasonBytes));
    }
    for (auto node = first; node != last; ++node) ids.insert(node->first);
  }
  for (const NodeId& id : ids) {
    if (!OrdersOf(id).is_unlisted) continue;
    return Error(Code::kFailed,
                 "{} drains as {}. Change that, and run `yarn rmadmin -refreshNodes`", id,
                 OrdersOf(id).reason);
  }
  for (const NodeId& id : ids) {
    Node& node = state_.nodes.at(id);
    NodeOrders orders = OrdersOf(id);
    change(node, orders);
    SetOrders(node, std::move(orders));
  }
  return std::vector(ids.begin(), ids.end());
}

Result<std::vector<NodeId>> Upkeep::Cordon(Names names, const User& user,
                                           const std::string& reason) {
  return Order(names, user, [&](Node&, NodeOrders& orders) {
    orders = {
        .service = Service::kCordoned, .reason = ByOrderOf(user, reason), .size = orders.size};
  });
}

Result<std::vector<NodeId>> Upkeep::Drain(Names names, const User& user, const std::string& reason,
                                          std::optional<Duration> timeout) {
  return Order(names, user, [&](Node&, NodeOrders& orders) {
    if (orders.service == Service::kDrained) return;
    orders = {.service = Service::kDraining,
              .reason = ByOrderOf(user, reason),
              .deadline = DeadlineAfter(timeout.value_or(lists_.drain_timeout)),
              .size = orders.size};
  });
}

Result<std::vector<NodeId>> Upkeep::Uncordon(Names names, const User& user) {
  return Order(names, user, [](Node& node, NodeOrders& orders) {
    node.suspicion.clear();
    orders = {.size = orders.size};
  });
}

Status Upkeep::SetSizes(std::span<const Resize> resizes, const User& user) {
  RETURN_IF_ERROR(CheckAdministrator(state_.access, user));
  for (const Resize& resize : resizes) {
    if (state_.nodes.contains(resize.node)) continue;
    return Error(Code::kInvalid, "There is no node {}", resize.node);
  }
  for (const auto& [id, size, timeout] : resizes) {
    Node& node = state_.nodes.at(id);
    NodeOrders orders = OrdersOf(id);
    orders.size = {size, node.capacity, DeadlineAfter(timeout.value_or(Duration(-1)))};
    SetOrders(node, std::move(orders));
  }
  return {};
}

void Upkeep::SetSizes(NodeSizes sizes) {
  sizes_ = std::move(sizes);
  for (auto& [id, node] : state_.nodes) {
    NodeOrders orders = OrdersOf(id);
    if (sizes_.contains(id)) orders.size.reset();
    SetOrders(node, std::move(orders));
  }
}

void Upkeep::SetLists(NodeLists lists, std::optional<Duration> timeout) {
  lists_ = std::move(lists);
  for (auto& [id, node] : state_.nodes) {
    if (node.room != nullptr) FollowLists(node, timeout);
  }
}

void Upkeep::FollowLists(Node& node, std::optional<Duration> timeout) {
  NodeOrders orders = OrdersOf(node.id);
  const auto excluded = FindIn(lists_.excluded, node);
  const bool is_excluded = excluded != lists_.excluded.end();
  if (is_excluded ||
      (!lists_.included.empty() && FindIn(lists_.included, node) == lists_.included.end())) {
    // As in Hadoop, a host's own timeout comes before that of a graceful refresh.
    if (is_excluded && excluded->second && timeout != Duration()) timeout = excluded->second;
    const Time deadline = DeadlineAfter(timeout.value_or(lists_.drain_timeout));
    orders = {.service = Service::kDraining,
              .reason = is_excluded ? fmt::format("{} lists it", keys::kExcludeFile.name)
                                    : fmt::format("{} does not list it", keys::kIncludeFile.name),
              .deadline = orders.is_unlisted ? std::min(orders.deadline, deadline) : deadline,
              .is_unlisted = true,
              .size = orders.size};
  } else if (orders.is_unlisted) {
    orders = {.size = orders.size};
  }
  SetOrders(node, std::move(orders));
}

void Upkeep::OnJoined(Node& node) {
  NodeOrders orders = OrdersOf(node.id);
  if (orders.size && orders.size->own != node.capacity) orders.size.reset();
  const bool was_draining = orders.is_unlisted;
  SetOrders(node, std::move(orders));
  FollowLists(node, Duration(was_draining ? -1 : 0));
}

Time Upkeep::DeadlineAfter(Duration timeout) const {
  return timeout < Duration() ? kNever : state_.wall_time() + timeout;
}

NodeOrders Upkeep::OrdersOf(const NodeId& id) const {
  const auto orders = state_.orders.find(id);
  return orders == state_.orders.end() ? NodeOrders() : orders->second;
}

void Upkeep::SetOrders(Node& node, NodeOrders orders) {
  if (state_.unsaved && orders != OrdersOf(node.id)) state_.unsaved->orders.insert(node.id);
  watched_.erase(node.id);
  if (orders.service == Service::kDraining || (orders.size && orders.size->deadline != kNever)) {
    watched_.insert(node.id);
    next_look_ = state_.now;
  }
  state_.orders.erase(node.id);
  if (orders != NodeOrders()) state_.orders[node.id] = std::move(orders);
  Apply(node);
}

Resources Upkeep::SizeOf(const Node& node) const {
  const NodeOrders orders = OrdersOf(node.id);
  const auto listed = sizes_.find(node.id);
  Resources size = node.capacity;
  for (const int type : {0, 1}) {
    if (listed != sizes_.end()) size[type] = listed->second[type];
    if (orders.size) size[type] = orders.size->ordered[type];
  }
  return size;
}

void Upkeep::Apply(Node& node) {
  state_.closed_nodes.erase(node.id);
  if (node.room == nullptr) return;
  auto [state, reason] = StateOf(node, OrdersOf(node.id));
  node.reason = std::move(reason);
  const bool in_service = state == NodeState::kRunning;
  if (!in_service) state_.closed_nodes.insert(node.id);
  state_.scheduler.SetOpen(*node.room, in_service && node.is_reachable);
  if (const Resources size = SizeOf(node);
      size != node.room->size || in_service != node.room->in_service) {
    state_.scheduler.Refit(*node.room, size, in_service);
  }
  if (state != node.state) state_.SetState(node, state);
}

std::vector<Upkeep::Drained> Upkeep::TakeDrained() {
  std::vector<Drained> drained;
  if (next_deadline() > state_.now) return drained;
  for (const NodeId& id : std::set(watched_)) {
    const auto found = state_.nodes.find(id);
    if (found == state_.nodes.end()) {
      watched_.erase(id);
      continue;
    }
    Node& node = found->second;
    NodeOrders orders = OrdersOf(id);
    const NodeReport report = state_.Report(node);
    const bool is_busy = report.containers > 0 || report.shuffles > 0;
    if (orders.service != Service::kDraining || (is_busy && orders.deadline > state_.wall_time()))
      continue;
    drained.push_back({&node, orders.is_unlisted});
    // The lists themselves keep out one that leaves.
    if (orders.is_unlisted) state_.effects.emplace_back(effect::DismissNode{id, orders.reason});
    SetOrders(node, orders.is_unlisted ? NodeOrders()
                                       : NodeOrders{.service = Service::kDrained,
                                                    .reason = orders.reason,
                                                    .size = orders.size});
  }
  next_look_ = state_.now + kLookInterval;
  return drained;
}

std::optional<ContainerId> Upkeep::NextExcess() {
  if (next_deadline() > state_.now) return std::nullopt;
  for (const NodeId& id : std::set(watched_)) {
    NodeOrders orders = OrdersOf(id);
    const auto node = state_.nodes.find(id);
    if (!orders.size || orders.size->deadline > state_.wall_time() || node == state_.nodes.end())
      continue;
    const scheduler::Node* room = node->second.room;
    if (room != nullptr && !room->used.FitsIn(state_.scheduler.sizing().Counted(room->size))) {
      // The newest task loses least.
      const scheduler::Grant* victim = std::ranges::max(room->grants, {}, [](const auto* grant) {
        return std::pair(!grant->is_master, grant->sequence);
      });
      return static_cast<const Container*>(victim)->id;
    }
    orders.size->deadline = kNever;
    SetOrders(node->second, std::move(orders));
  }
  return std::nullopt;
}

}  // namespace heddle::cluster
