#include "resourcemanager/web/applications.h"

#include <fmt/format.h>

#include "resourcemanager/hadoop/report_wire.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager::web {
namespace {

using rpc::Json;
using rpc::LogsUrl;
using rpc::Object;
using rpc::When;

Json Entry(const std::string& key, int64_t value) {
  return Object({{"key", key}, {"value", std::to_string(value)}});
}

// Hadoop repeats the name.
Json SecondsMap(const Resources& seconds, const ResourceTypes& types) {
  Json map = Json::object();
  auto& members = map.get_ref<Json::object_t&>();
  members.reserve(types.size());
  for (int type = 0; type < types.size(); ++type) {
    members.emplace_back("entry", Entry(types[type].name, seconds[type]));
  }
  return map;
}

}  // namespace

Json DescribeTimeout(const cluster::ApplicationReport& report) {
  const bool is_set = report.deadline != kNever;
  return Object(
      {{"type", "LIFETIME"},
       {"expiryTime", is_set ? FormatTime(report.deadline) : "UNLIMITED"},
       {"remainingTimeInSeconds", is_set ? report.time_left / std::chrono::seconds(1) : -1}});
}

Json DescribeApplication(const cluster::ApplicationReport& report, const Scene& scene) {
  const cluster::AttemptReport& attempt = report.attempt;
  const cluster::MasterEndpoint& endpoint = attempt.endpoint;
  const cluster::Preemptions& preempted = report.preempted;
  const std::string& node_web = report.master_http_address;
  const bool has_ended = HasEnded(report.state);
  const bool is_running = report.state == cluster::ApplicationState::kRunning;
  const auto while_live = [&](int64_t amount) { return has_ended ? -1 : amount; };
  const char* tracker = is_running ? "ApplicationMaster" : "UNASSIGNED";
  const std::string url = scene.links.TrackingUrl(attempt);
  Json description = Object({
      {"id", report.id.ToString()},
      {"user", report.user},
      {"name", report.name},
      {"queue", report.queue},
      {"state", NameOf(report.state)},
      {"finalStatus", NameOf(report.final_status)},
      {"progress", has_ended ? 100 : 100 * attempt.progress},
      {"trackingUI", has_ended ? "History" : tracker},
      {"trackingUrl",
       When(report.state != cluster::ApplicationState::kAccepted && !url.empty(), url)},
      {"diagnostics", report.diagnostics},
      {"placeInLine",
       report.reason && report.reason->place > 0 ? Json(report.reason->place) : Json()},
      {"clusterId", report.id.cluster_timestamp_ms},
      {"applicationType", report.type},
      {"applicationTags", fmt::to_string(fmt::join(report.tags, ","))},
      {"priority", report.priority},
      {"startedTime", EpochMs(report.submit_time)},
      {"launchTime", EpochMs(report.launch_time)},
      {"finishedTime", EpochMs(report.finish_time)},
      {"elapsedTime", ((has_ended ? report.finish_time : scene.now) - report.submit_time).count()},
      {"amContainerLogs", attempt.master && !node_web.empty()
                              ? Json(LogsUrl(node_web, *attempt.master, report.user))
                              : Json()},
      {"amHostHttpAddress", When(!node_web.empty(), node_web)},
      {"amRPCAddress",
       endpoint.port > 0 ? Json(fmt::format("{}:{}", endpoint.host, endpoint.port)) : Json()},
      {"masterNodeId", attempt.master ? Json(attempt.master_node.ToString()) : Json()},
      {"allocatedMB", while_live(report.used.memory_mb())},
      {"allocatedVCores", while_live(report.used.vcores())},
      {"reservedMB", while_live(report.reserved.memory_mb())},
      {"reservedVCores", while_live(report.reserved.vcores())},
      {"runningContainers", while_live(report.containers)},
      {"memorySeconds", report.used_seconds.memory_mb()},
      {"vcoreSeconds", report.used_seconds.vcores()},
      {"queueUsagePercentage", 100 * report.queue_fraction},
      {"clusterUsagePercentage", 100 * report.cluster_fraction},
      {"resourceSecondsMap", SecondsMap(report.used_seconds, scene.types)},
      {"preemptedResourceMB", preempted.size.memory_mb()},
      {"preemptedResourceVCores", preempted.size.vcores()},
      {"numNonAMContainerPreempted", preempted.tasks},
      {"numAMContainerPreempted", preempted.masters},
      {"preemptedMemorySeconds", preempted.seconds.memory_mb()},
      {"preemptedVcoreSeconds", preempted.seconds.vcores()},
      {"preemptedResourceSecondsMap", preempted.tasks + preempted.masters > 0
                                          ? SecondsMap(preempted.seconds, scene.types)
                                          : Json::object()},
      {"logAggregationStatus", When(!scene.aggregates_logs, "DISABLED")},
      {"unmanagedApplication", report.unmanaged},
      {"appNodeLabelExpression", report.label},
      {"amNodeLabelExpression", When(!report.unmanaged, report.master_label)},
      {"timeouts", Object({{"timeout", Json::array({DescribeTimeout(report)})}})},
  });
  for (const std::string& name : scene.left_out) description.erase(name);
  return description;
}

Json SummarizeAttempt(const cluster::AttemptReport& attempt, const std::string& user,
                      const std::optional<cluster::NodeReport>& node) {
  return Object({
      {"id", attempt.id.number},
      {"startTime", EpochMs(attempt.start_time)},
      {"finishedTime", EpochMs(attempt.finish_time)},
      {"containerId", attempt.master ? attempt.master->ToString() : ""},
      {"nodeHttpAddress", node ? node->http_address : ""},
      {"nodeId", attempt.master ? attempt.master_node.ToString() : ""},
      {"logsLink",
       attempt.master && node ? LogsUrl(node->http_address, *attempt.master, user) : ""},
      {"appAttemptId", attempt.id.ToString()},
      {"appAttemptState", NameOf(attempt.state)},
  });
}

// In this and the next, Hadoop puts numbers in quotes.
Json DescribeAttempt(const cluster::AttemptReport& attempt, const Links& links) {
  const hadoop::ApplicationAttemptReport wire = ToWire(attempt, links);
  return Object({
      {"appAttemptId", attempt.id.ToString()},
      {"host", wire.host()},
      {"rpcPort", std::to_string(wire.rpc_port())},
      {"trackingUrl", wire.tracking_url()},
      {"originalTrackingUrl", wire.original_tracking_url()},
      {"diagnosticsInfo", attempt.diagnostics},
      {"appAttemptState", NameOf(attempt.state)},
      {"amContainerId", attempt.master ? Json(attempt.master->ToString()) : Json()},
      {"startedTime", std::to_string(wire.start_time())},
      {"finishedTime", std::to_string(wire.finish_time())},
  });
}

Json DescribeContainer(const cluster::ContainerInfo& container, const Scene& scene) {
  const hadoop::ContainerReport wire = ToWire(container, scene.types);
  Json amounts = Json::array();
  for (int type = 0; type < scene.types.size(); ++type) {
    amounts.push_back(Entry(scene.types[type].name, container.size[type]));
  }
  return Object({
      {"containerId", container.id.ToString()},
      {"allocatedMB", std::to_string(container.size.memory_mb())},
      {"allocatedVCores", std::to_string(container.size.vcores())},
      {"assignedNodeId", container.node->ToString()},
      {"priority", std::to_string(container.key.priority)},
      {"startedTime", std::to_string(EpochMs(container.created))},
      {"finishedTime", "0"},
      {"elapsedTime", std::to_string((scene.now - container.created).count())},
      {"logUrl", wire.log_url()},
      {"containerExitStatus", "0"},
      {"containerState", "RUNNING"},
      {"nodeHttpAddress", wire.node_http_address()},
      {"nodeId", container.node->ToString()},
      {"allocatedResources", Object({{"entry", std::move(amounts)}})},
      {"exposedPorts", ""},
  });
}

}  // namespace heddle::resourcemanager::web
