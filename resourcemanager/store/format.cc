#include "resourcemanager/store/format.h"

#include "resourcemanager/store/application_record.h"
#include "rpc/convert.h"
#include "rpc/reply.h"

namespace heddle::resourcemanager {
namespace {

constexpr const char* kHeaderKey = "header";
constexpr const char* kKeysKey = "keys";
constexpr const char* kLabelsKey = "labels";
constexpr const char* kHeldQueuesKey = "held_queues";
constexpr std::string_view kNodePrefix = "node_";
constexpr std::string_view kOrdersPrefix = "orders_";

std::string EncodeNode(const NodeId& id, const cluster::StoredNode& node,
                       const ResourceTypes& types) {
  store::Node wire;
  *wire.mutable_id() = rpc::ToWire(id);
  wire.set_http_address(node.http_address);
  wire.set_rack(node.rack);
  wire.set_label(node.label);
  *wire.mutable_capacity() = Encode(node.capacity, types);
  wire.set_incarnation(node.incarnation);
  wire.set_address(node.address);
  return wire.SerializeAsString();
}

std::string EncodeOrders(const NodeId& id, const cluster::NodeOrders& orders,
                         const ResourceTypes& types) {
  store::Orders wire;
  *wire.mutable_id() = rpc::ToWire(id);
  wire.set_service(static_cast<store::Orders::Service>(orders.service));
  wire.set_reason(orders.reason);
  wire.set_deadline(EpochMs(orders.deadline));
  wire.set_is_unlisted(orders.is_unlisted);
  if (orders.size) {
    *wire.mutable_size() = Encode(orders.size->ordered, types);
    *wire.mutable_own_size() = Encode(orders.size->own, types);
    wire.set_size_deadline(EpochMs(orders.size->deadline));
  }
  return wire.SerializeAsString();
}

cluster::NodeOrders DecodeOrders(const store::Orders& wire, const ResourceTypes& types) {
  cluster::NodeOrders orders{static_cast<cluster::NodeOrders::Service>(wire.service()),
                             wire.reason(), Time(Duration(wire.deadline())), wire.is_unlisted()};
  if (wire.has_size()) {
    orders.size = {Decode(wire.size(), types), Decode(wire.own_size(), types),
                   Time(Duration(wire.size_deadline()))};
  }
  return orders;
}

std::string EncodeLabels(const cluster::StoredLabels& labels) {
  store::Labels wire;
  for (const cluster::Label& label : labels.added) {
    (*wire.mutable_is_exclusive())[label.name] = label.exclusive;
  }
  for (const auto& [node, label] : labels.assigned) {
    store::Labels::Assignment& assignment = *wire.add_assigned();
    *assignment.mutable_node() = rpc::ToWire(node);
    assignment.set_label(label);
  }
  return wire.SerializeAsString();
}

cluster::StoredLabels DecodeLabels(const store::Labels& wire) {
  cluster::StoredLabels labels;
  for (const auto& [name, exclusive] :
       std::map(wire.is_exclusive().begin(), wire.is_exclusive().end())) {
    labels.added.push_back({name, exclusive});
  }
  for (const auto& each : wire.assigned())
    labels.assigned[rpc::FromWire(each.node())] = each.label();
  return labels;
}

std::string EncodeHeldQueues(const std::map<std::string, std::string>& reasons) {
  store::HeldQueues wire;
  for (const auto& [path, reason] : reasons) {
    store::HeldQueues::Queue& queue = *wire.add_queues();
    queue.set_path(path);
    queue.set_reason(reason);
  }
  return wire.SerializeAsString();
}

Status ReadRecord(const std::string& key, const std::string& bytes, const ResourceTypes& types,
                  StoreContents& contents) {
  if (key == kKeysKey) {
    ASSIGN_OR_RETURN(contents.keys, rpc::ParseMessage<store::Keys>(bytes));
  } else if (key == kLabelsKey) {
    ASSIGN_OR_RETURN(const auto wire, rpc::ParseMessage<store::Labels>(bytes));
    contents.cluster.labels = DecodeLabels(wire);
  } else if (key == kHeldQueuesKey) {
    ASSIGN_OR_RETURN(const auto wire, rpc::ParseMessage<store::HeldQueues>(bytes));
    auto& reasons = contents.cluster.held_queues.emplace();
    for (const auto& queue : wire.queues()) reasons[queue.path()] = queue.reason();
  } else if (key.starts_with(kNodePrefix)) {
    ASSIGN_OR_RETURN(const auto wire, rpc::ParseMessage<store::Node>(bytes));
    contents.cluster.nodes[rpc::FromWire(wire.id())] = {
        wire.http_address(), wire.rack(),   wire.label(), Decode(wire.capacity(), types),
        wire.incarnation(),  wire.address()};
  } else if (key.starts_with(kOrdersPrefix)) {
    ASSIGN_OR_RETURN(const auto wire, rpc::ParseMessage<store::Orders>(bytes));
    contents.cluster.orders[rpc::FromWire(wire.id())] = DecodeOrders(wire, types);
  } else if (const Result<ApplicationId> id = ApplicationId::Parse(key); id.ok()) {
    ASSIGN_OR_RETURN(const auto wire, rpc::ParseMessage<store::Application>(bytes));
    ASSIGN_OR_RETURN(cluster::StoredApplication application, Decode(*id, wire, types));
    contents.cluster.applications[*id] = std::move(application);
  }
  return {};
}

}  // namespace

Result<StoreContents> ReadContents(rpc::Store& store, const ResourceTypes& types) {
  ASSIGN_OR_RETURN(rpc::Records records, store.ReadAll());
  StoreContents contents;
  if (records.empty()) return contents;
  const Result<store::Header> header = rpc::ParseMessage<store::Header>(records[kHeaderKey]);
  if (!header.ok() || !header->has_version()) {
    return Status(Code::kFailed, "it is not Heddle's. Choose another folder");
  }
  RETURN_IF_ERROR(rpc::CheckVersion(header->version(), kStoreVersion));
  contents.epoch = header->epoch();
  for (const auto& [key, bytes] : records) {
    const Status status = ReadRecord(key, bytes, types, contents).In(key);
    if (!status.ok()) contents.damaged.push_back(status.message());
  }
  return contents;
}

rpc::Writes EncodeEpoch(int64_t epoch) {
  store::Header header;
  header.set_version(kStoreVersion);
  header.set_epoch(epoch);
  return {{kHeaderKey, header.SerializeAsString()}};
}

rpc::Writes EncodeKeys(const store::Keys& keys) { return {{kKeysKey, keys.SerializeAsString()}}; }

rpc::Writes EncodeChanges(const cluster::Changes& changes, const ResourceTypes& types,
                          size_t max_record_bytes) {
  rpc::Writes writes;
  for (const auto& [id, application] : changes.applications) {
    std::optional<std::string>& value = writes[id.ToString()];
    if (application)
      value = Abridge(Encode(*application, types), max_record_bytes).SerializeAsString();
  }
  for (const auto& [id, node] : changes.nodes) {
    std::optional<std::string>& value = writes[fmt::format("{}{}", kNodePrefix, id)];
    if (node) value = EncodeNode(id, *node, types);
  }
  for (const auto& [id, orders] : changes.orders) {
    std::optional<std::string>& value = writes[fmt::format("{}{}", kOrdersPrefix, id)];
    if (orders) value = EncodeOrders(id, *orders, types);
  }
  if (changes.labels) writes[kLabelsKey] = EncodeLabels(*changes.labels);
  if (changes.held_queues) writes[kHeldQueuesKey] = EncodeHeldQueues(*changes.held_queues);
  return writes;
}

}  // namespace heddle::resourcemanager
