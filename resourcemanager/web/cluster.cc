#include "resourcemanager/web/cluster.h"

#include "resourcemanager/hadoop/report_wire.h"
#include "rpc/http/monitoring.h"

namespace heddle::resourcemanager::web {

using cluster::ApplicationState;
using rpc::Json;
using rpc::Object;

Json DescribeAmounts(const Resources& amounts, const ResourceTypes& types) {
  Json all = Json::array();
  for (int type = 0; type < types.size(); ++type) {
    all.push_back(Object({{"attributes", Json::object()},
                          {"maximumAllocation", INT64_MAX},
                          {"minimumAllocation", 0},
                          {"name", types[type].name},
                          {"resourceType", "COUNTABLE"},
                          {"units", types[type].unit},
                          {"value", amounts[type]}}));
  }
  return Object({{"memory", amounts.memory_mb()},
                 {"vCores", std::min<int64_t>(amounts.vcores(), INT32_MAX)},
                 {"resourceInformations", Object({{"resourceInformation", std::move(all)}})}});
}

std::string StateOf(const cluster::NodeReport& node) {
  return NodeState_Name(ToWire(node.state)).substr(std::string_view("NS_").size());
}

Json DescribeNode(const cluster::NodeReport& node, const ResourceTypes& types) {
  const hadoop::NodeReport wire = ToWire(node, types);
  const Resources free = node.capacity.Beyond(node.used);
  return Object({
      {"rack", node.rack},
      {"state", StateOf(node)},
      {"id", node.id.ToString()},
      {"nodeHostName", node.id.host},
      {"nodeHTTPAddress", node.http_address},
      {"lastHealthUpdate", wire.last_health_report_time()},
      {"version", rpc::kHadoopVersion},
      {"healthReport", wire.health_report()},
      {"numContainers", node.containers},
      {"usedMemoryMB", node.used.memory_mb()},
      {"availMemoryMB", free.memory_mb()},
      {"usedVirtualCores", node.used.vcores()},
      {"availableVirtualCores", free.vcores()},
      // There are no opportunistic containers.
      {"numRunningOpportContainers", 0},
      {"usedMemoryOpportGB", 0},
      {"usedVirtualCoresOpport", 0},
      {"numQueuedContainers", 0},
      {"nodeLabels", rpc::When(!node.label.empty(), Json::array({node.label}))},
      {"allocationTags", Json::object()},
      {"usedResource", DescribeAmounts(node.used, types)},
      {"availableResource", DescribeAmounts(free, types)},
      {"nodeAttributesInfo", Json::object()},
      {"totalResource", DescribeAmounts(node.capacity, types)},
  });
}

int64_t CountApplications(const cluster::QueueReport& queue,
                          std::optional<ApplicationState> state) {
  int64_t sum = 0;
  for (const auto& [each, count] : queue.load.applications) {
    if (state.value_or(each) == each) sum += count;
  }
  return sum;
}

Json DescribeTotals(const cluster::ClusterReport& report, const ResourceTypes& types) {
  const cluster::QueueReport& root = report.root;
  const hadoop::YarnClusterMetrics nodes = ToWire(report.nodes);
  cluster::ClusterReport::Pool all;
  for (const cluster::ClusterReport::Pool& pool : report.pools) {
    all.capacity += pool.capacity;
    all.used += pool.used;
    all.reserved += pool.reserved;
    all.containers += pool.containers;
  }
  return Object({
      {"appsSubmitted", CountApplications(root)},
      {"appsCompleted", CountApplications(root, ApplicationState::kFinished)},
      {"appsPending", CountApplications(root, ApplicationState::kAccepted)},
      {"appsRunning", CountApplications(root, ApplicationState::kRunning)},
      {"appsFailed", CountApplications(root, ApplicationState::kFailed)},
      {"appsKilled", CountApplications(root, ApplicationState::kKilled)},
      {"reservedMB", root.reserved.memory_mb()},
      {"availableMB", root.available.memory_mb()},
      {"allocatedMB", root.used.memory_mb()},
      {"pendingMB", root.load.pending.memory_mb()},
      {"reservedVirtualCores", root.reserved.vcores()},
      {"availableVirtualCores", root.available.vcores()},
      {"allocatedVirtualCores", root.used.vcores()},
      {"pendingVirtualCores", root.load.pending.vcores()},
      {"containersAllocated", root.containers},
      {"containersReserved", root.reservations},
      {"containersPending", root.load.pending_containers},
      {"totalMB", root.whole.memory_mb()},
      {"totalVirtualCores", root.whole.vcores()},
      {"totalNodes", nodes.num_node_managers() + nodes.num_lost_nms() +
                         nodes.num_decommissioned_nms() + nodes.num_shutdown_nms()},
      {"lostNodes", nodes.num_lost_nms()},
      {"unhealthyNodes", nodes.num_unhealthy_nms()},
      {"decommissioningNodes", nodes.num_decommissioning_nms()},
      {"decommissionedNodes", nodes.num_decommissioned_nms()},
      {"rebootedNodes", 0},  // One that has rebooted joins as any other does.
      {"activeNodes", nodes.num_active_nms()},
      {"shutdownNodes", nodes.num_shutdown_nms()},
      {"totalUsedResourcesAcrossPartition", DescribeAmounts(all.used, types)},
      {"totalClusterResourcesAcrossPartition", DescribeAmounts(all.capacity, types)},
      {"totalReservedResourcesAcrossPartition", DescribeAmounts(all.reserved, types)},
      {"totalAllocatedContainersAcrossPartition", all.containers},
      {"crossPartitionMetricsAvailable", true},
  });
}

}  // namespace heddle::resourcemanager::web
