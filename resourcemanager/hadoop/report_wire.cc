#include "resourcemanager/hadoop/report_wire.h"

#include <array>

#include <absl/time/time.h>

#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/net/event_loop.h"

namespace heddle::resourcemanager {
namespace {

using cluster::ApplicationState;

// Each is in the order of the core's enum.
constexpr std::array kApplicationStates = {hadoop::ACCEPTED, hadoop::RUNNING, hadoop::FINISHED,
                                           hadoop::FAILED, hadoop::KILLED};
constexpr std::array kAttemptStates = {hadoop::APP_ATTEMPT_SCHEDULED, hadoop::APP_ATTEMPT_LAUNCHED,
                                       hadoop::APP_ATTEMPT_RUNNING,   hadoop::APP_ATTEMPT_FINISHING,
                                       hadoop::APP_ATTEMPT_FINISHED,  hadoop::APP_ATTEMPT_FAILED,
                                       hadoop::APP_ATTEMPT_KILLED};
// Hadoop has no word for a cordon.
constexpr std::array kNodeStates = {hadoop::NS_RUNNING,       hadoop::NS_LOST,
                                    hadoop::NS_SHUTDOWN,      hadoop::NS_UNHEALTHY,
                                    hadoop::NS_RUNNING,       hadoop::NS_DECOMMISSIONING,
                                    hadoop::NS_DECOMMISSIONED};

constexpr std::array kQueueStates = {hadoop::Q_STOPPED, hadoop::Q_RUNNING, hadoop::Q_DRAINING};

constexpr std::string_view kFair = "FairScheduler";

float PartOf(const Resources& part, const Resources& whole) {
  return static_cast<float>(cluster::PartOf(part, whole));
}

std::string OrNone(const std::string& url) { return url.empty() ? "N/A" : url; }

hadoop::ApplicationResourceUsageReport UsageOf(const cluster::ApplicationReport& report,
                                               const ResourceTypes& types) {
  hadoop::ApplicationResourceUsageReport usage;
  usage.set_num_used_containers(static_cast<int32_t>(report.containers));
  usage.set_num_reserved_containers(static_cast<int32_t>(report.reservations));
  *usage.mutable_used_resources() = rpc::ToWire(report.used, types);
  *usage.mutable_reserved_resources() = rpc::ToWire(report.reserved, types);
  *usage.mutable_needed_resources() = rpc::ToWire(report.used + report.reserved, types);
  usage.set_memory_seconds(report.used_seconds.memory_mb());
  usage.set_vcore_seconds(report.used_seconds.vcores());
  usage.set_queue_usage_percentage(static_cast<float>(100 * report.queue_fraction));
  usage.set_cluster_usage_percentage(static_cast<float>(100 * report.cluster_fraction));
  for (int type = 0; type < types.size(); ++type) {
    hadoop::StringLongMap& entry = *usage.add_application_resource_usage_map();
    entry.set_key(types[type].name);
    entry.set_value(report.used_seconds[type]);
  }
  return usage;
}

hadoop::AppTimeoutsMap LifetimeOf(const cluster::ApplicationReport& report) {
  hadoop::AppTimeoutsMap entry;
  entry.set_application_timeout_type(hadoop::APP_TIMEOUT_LIFETIME);
  hadoop::ApplicationTimeout& timeout = *entry.mutable_application_timeout();
  timeout.set_application_timeout_type(hadoop::APP_TIMEOUT_LIFETIME);
  timeout.set_expire_time("UNLIMITED");
  timeout.set_remaining_time(-1);
  if (report.deadline != kNever) {
    timeout.set_expire_time(FormatTime(report.deadline));
    timeout.set_remaining_time(report.time_left / std::chrono::seconds(1));
  }
  return entry;
}

hadoop::QueueStatistics StatisticsOf(const cluster::QueueReport& report) {
  std::map<ApplicationState, int64_t> counts = report.load.applications;
  int64_t submitted = 0;
  for (const auto& [state, count] : counts) submitted += count;
  hadoop::QueueStatistics statistics;
  statistics.set_num_apps_submitted(submitted);
  statistics.set_num_apps_pending(counts[ApplicationState::kAccepted]);
  statistics.set_num_apps_running(counts[ApplicationState::kRunning]);
  statistics.set_num_apps_completed(counts[ApplicationState::kFinished]);
  statistics.set_num_apps_failed(counts[ApplicationState::kFailed]);
  statistics.set_num_apps_killed(counts[ApplicationState::kKilled]);
  statistics.set_available_memory_mb(report.available.memory_mb());
  statistics.set_available_vcores(report.available.vcores());
  statistics.set_allocated_memory_mb(report.used.memory_mb());
  statistics.set_allocated_vcores(report.used.vcores());
  statistics.set_allocated_containers(report.containers);
  statistics.set_reserved_memory_mb(report.reserved.memory_mb());
  statistics.set_reserved_vcores(report.reserved.vcores());
  statistics.set_pending_memory_mb(report.load.pending.memory_mb());
  statistics.set_pending_vcores(report.load.pending.vcores());
  statistics.set_pending_containers(report.load.pending_containers);
  return statistics;
}

void AddFairFields(const cluster::QueueReport& report, hadoop::QueueInfo& wire) {
  const auto vcores = [](const Resources& amounts) {
    return static_cast<int32_t>(amounts.vcores());
  };
  wire.set_capacity(PartOf(report.current_share, report.whole));
  wire.set_maximum_capacity(PartOf(report.maximum, report.whole));
  wire.set_current_capacity(PartOf(report.used, report.current_share));
  wire.set_min_resource_memory(report.guarantee.memory_mb());
  wire.set_min_resource_vcore(vcores(report.guarantee));
  wire.set_max_resource_memory(report.maximum.memory_mb());
  wire.set_max_resource_vcore(vcores(report.maximum));
  wire.set_reserved_resource_memory(report.reserved.memory_mb());
  wire.set_reserved_resource_vcore(vcores(report.reserved));
  wire.set_steady_fair_share_memory(report.entitlement.memory_mb());
  wire.set_steady_fair_share_vcore(vcores(report.entitlement));
  wire.set_max_running_app(report.max_running);
}

void AddCapacityFields(const cluster::QueueReport& report, hadoop::QueueInfo& wire) {
  wire.set_capacity(static_cast<float>(report.part_of_parent));
  wire.set_maximum_capacity(static_cast<float>(report.maximum_part));
  wire.set_current_capacity(PartOf(report.used, report.guarantee));
  wire.set_max_parallel_apps(report.max_running);
  wire.set_intra_queue_preemption_disabled(!report.preempts_within);
  wire.mutable_accessible_node_labels()->Assign(report.labels.begin(), report.labels.end());
  if (!report.default_label.empty()) wire.set_default_node_label_expression(report.default_label);
}

}  // namespace

std::string FormatTime(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3S%z", absl::FromUnixMillis(EpochMs(time)),
                          absl::UTCTimeZone());
}

Result<Time> ParseTime(const std::string& text) {
  absl::Time time;
  if (absl::ParseTime("%Y-%m-%dT%H:%M:%E*S%z", text, &time, nullptr) && time > absl::UnixEpoch() &&
      time < absl::FromUnixSeconds(int64_t{1} << 37)) {
    return Time(Duration(absl::ToUnixMillis(time)));
  }
  return Error(Code::kInvalid, "'{}' is not a time such as 2030-01-31T12:00:00.000+0000",
               Truncate(text, 100));
}

const std::string& NameOf(const cluster::QueueReport& report, std::string_view scheduler) {
  return scheduler == kFair ? report.path : report.name;
}

hadoop::ApplicationReport ToWire(const cluster::ApplicationReport& report,
                                 const ResourceTypes& types, const Links& links) {
  const cluster::AttemptReport& attempt = report.attempt;
  hadoop::ApplicationReport wire;
  *wire.mutable_application_id() = rpc::ToWire(report.id);
  *wire.mutable_current_application_attempt_id() = rpc::ToWire(attempt.id);
  wire.set_user(report.user);
  wire.set_queue(report.queue);
  wire.set_name(report.name);
  wire.set_application_type(report.type);
  wire.mutable_application_tags()->Assign(report.tags.begin(), report.tags.end());
  wire.set_unmanaged_application(report.unmanaged);
  *wire.mutable_priority() = rpc::PriorityToWire(report.priority);
  wire.set_yarn_application_state(kApplicationStates.at(static_cast<size_t>(report.state)));
  wire.set_final_application_status(
      static_cast<hadoop::FinalApplicationStatus>(report.final_status));
  wire.set_diagnostics(report.diagnostics);
  wire.set_progress(HasEnded(report.state) ? 1 : attempt.progress);
  wire.set_host(attempt.endpoint.host);
  wire.set_rpc_port(attempt.endpoint.port);
  wire.set_tracking_url(OrNone(links.TrackingUrl(attempt)));
  wire.set_original_tracking_url(OrNone(attempt.endpoint.tracking_url));
  wire.set_submit_time(EpochMs(report.submit_time));
  wire.set_start_time(EpochMs(report.submit_time));
  wire.set_launch_time(EpochMs(report.launch_time));
  wire.set_finish_time(EpochMs(report.finish_time));
  *wire.mutable_app_resource_usage() = UsageOf(report, types);
  *wire.add_app_timeouts() = LifetimeOf(report);
  wire.set_log_aggregation_status(hadoop::LOG_DISABLED);
  wire.set_app_node_label_expression(report.label.empty() ? "<Not set>" : report.label);
  if (!report.unmanaged) {
    wire.set_am_node_label_expression(report.master_label.empty() ? "<DEFAULT_PARTITION>"
                                                                  : report.master_label);
  }
  return wire;
}

hadoop::ApplicationAttemptReport ToWire(const cluster::AttemptReport& report, const Links& links) {
  hadoop::ApplicationAttemptReport wire;
  *wire.mutable_application_attempt_id() = rpc::ToWire(report.id);
  wire.set_yarn_application_attempt_state(kAttemptStates.at(static_cast<size_t>(report.state)));
  if (report.master) *wire.mutable_am_container_id() = rpc::ToWire(*report.master);
  wire.set_host(report.endpoint.host);
  wire.set_rpc_port(report.endpoint.port);
  wire.set_tracking_url(OrNone(links.TrackingUrl(report)));
  wire.set_original_tracking_url(OrNone(report.endpoint.tracking_url));
  wire.set_diagnostics(report.diagnostics);
  wire.set_start_time(EpochMs(report.start_time));
  wire.set_finish_time(EpochMs(report.finish_time));
  return wire;
}

std::string NameOf(cluster::AttemptState state) {
  return YarnApplicationAttemptState_Name(kAttemptStates.at(static_cast<size_t>(state)))
      .substr(std::string_view("APP_ATTEMPT_").size());
}

hadoop::ContainerReport ToWire(const cluster::ContainerInfo& container,
                               const ResourceTypes& types) {
  hadoop::ContainerReport wire;
  *wire.mutable_container_id() = rpc::ToWire(container.id);
  *wire.mutable_resource() = rpc::ToWire(container.size, types);
  *wire.mutable_node_id() = rpc::ToWire(*container.node);
  *wire.mutable_priority() = rpc::PriorityToWire(container.key.priority);
  wire.set_creation_time(EpochMs(container.created));
  wire.set_container_state(hadoop::C_RUNNING);
  wire.set_node_http_address("http://" + container.node->http_address);
  wire.set_log_url(rpc::LogsUrl(container.node->http_address, container.id, container.user));
  return wire;
}

hadoop::NodeState ToWire(cluster::NodeState state) {
  return kNodeStates.at(static_cast<size_t>(state));
}

hadoop::YarnClusterMetrics ToWire(std::map<cluster::NodeState, int> counts) {
  hadoop::YarnClusterMetrics metrics;
  const int active = counts[cluster::NodeState::kRunning] + counts[cluster::NodeState::kCordoned];
  const int unhealthy = counts[cluster::NodeState::kUnhealthy];
  const int draining = counts[cluster::NodeState::kDraining];
  metrics.set_num_node_managers(active + unhealthy + draining);
  metrics.set_num_active_nms(active);
  metrics.set_num_unhealthy_nms(unhealthy);
  metrics.set_num_decommissioning_nms(draining);
  metrics.set_num_decommissioned_nms(counts[cluster::NodeState::kDecommissioned]);
  metrics.set_num_lost_nms(counts[cluster::NodeState::kLost]);
  metrics.set_num_shutdown_nms(counts[cluster::NodeState::kShutdown]);
  return metrics;
}

hadoop::NodeReport ToWire(const cluster::NodeReport& report, const ResourceTypes& types) {
  hadoop::NodeReport wire;
  *wire.mutable_node_id() = rpc::ToWire(report.id);
  wire.set_http_address(report.http_address);
  wire.set_rack_name(report.rack);
  wire.set_node_state(ToWire(report.state));
  *wire.mutable_capability() = rpc::ToWire(report.capacity, types);
  *wire.mutable_used() = rpc::ToWire(report.used, types);
  wire.set_num_containers(report.containers);
  if (!report.label.empty()) wire.add_node_labels(report.label);
  const bool is_cordoned = report.state == cluster::NodeState::kCordoned;
  wire.set_health_report((is_cordoned ? "Cordoned: " : "") + report.reason);
  if (report.deadline != kNever) {
    const double seconds = Seconds(report.deadline - rpc::WallClock());
    wire.set_decommissioning_timeout(
        static_cast<uint32_t>(std::clamp<double>(seconds, 0, INT32_MAX)));
  }
  wire.set_last_health_report_time(EpochMs(report.last_heard));
  return wire;
}

hadoop::QueueInfo ToWire(const cluster::QueueReport& report, std::string_view scheduler,
                         int depth) {
  hadoop::QueueInfo wire;
  wire.set_queue_name(NameOf(report, scheduler));
  wire.set_queue_path(report.path);
  wire.set_scheduler_type(std::string(scheduler));
  wire.set_state(kQueueStates.at(static_cast<size_t>(report.state)));
  wire.set_weight(static_cast<float>(report.weight.value_or(-1)));
  wire.set_preemption_disabled(!report.may_be_preempted);
  scheduler == kFair ? AddFairFields(report, wire) : AddCapacityFields(report, wire);
  *wire.mutable_queue_statistics() = StatisticsOf(report);
  for (const cluster::QueueReport& child : report.children) {
    if (depth > 0) *wire.add_child_queues() = ToWire(child, scheduler, depth - 1);
  }
  return wire;
}

google::protobuf::RepeatedPtrField<hadoop::ResourceTypeInfo> ToWire(const ResourceTypes& types) {
  google::protobuf::RepeatedPtrField<hadoop::ResourceTypeInfo> wire;
  for (int type = 0; type < types.size(); ++type) {
    hadoop::ResourceTypeInfo& info = *wire.Add();
    info.set_name(types[type].name);
    info.set_units(types[type].unit);
    info.set_type(hadoop::COUNTABLE);
  }
  return wire;
}

}  // namespace heddle::resourcemanager
