#include "resourcemanager/web/monitoring.h"

#include "common/text.h"
#include "resourcemanager/hadoop/report_wire.h"
#include "resourcemanager/web/cluster.h"

namespace heddle::resourcemanager::web {
namespace {

using cluster::ApplicationState;
using cluster::QueueReport;

constexpr std::string_view kService = "ResourceManager";

std::vector<const QueueReport*> MonitoredQueues(const QueueReport& root) {
  std::vector<const QueueReport*> queues = {&root};
  for (size_t next = 0; next < queues.size(); ++next) {
    for (const QueueReport& child : queues[next]->children) {
      if (queues.size() < kMaxMonitoredQueues) queues.push_back(&child);
    }
  }
  return queues;
}

rpc::Json BeanOf(const QueueReport& queue) {
  std::string name = "QueueMetrics";
  for (int depth = 0; const std::string& part : Split(queue.path, '.')) {
    name += fmt::format(",q{}={}", depth++, part);
  }
  return rpc::Bean(kService, name,
                   {{"tag.Queue", queue.path},
                    {"AmResourceUsageMB", queue.masters.memory_mb()},
                    {"AmResourceUsageVCores", queue.masters.vcores()},
                    {"FairShareMB", queue.current_share.memory_mb()},
                    {"FairShareVCores", queue.current_share.vcores()},
                    {"MaxApps", queue.max_running},
                    {"MaxShareMB", queue.maximum.memory_mb()},
                    {"MaxShareVCores", queue.maximum.vcores()},
                    {"MinShareMB", queue.guarantee.memory_mb()},
                    {"MinShareVCores", queue.guarantee.vcores()},
                    {"SteadyFairShareMB", queue.entitlement.memory_mb()},
                    {"SteadyFairShareVCores", queue.entitlement.vcores()},
                    {"AllocatedContainers", queue.containers},
                    {"AllocatedMB", queue.used.memory_mb()},
                    {"AllocatedVCores", queue.used.vcores()},
                    {"AppsCompleted", CountApplications(queue, ApplicationState::kFinished)},
                    {"AppsFailed", CountApplications(queue, ApplicationState::kFailed)},
                    {"AppsKilled", CountApplications(queue, ApplicationState::kKilled)},
                    {"AppsPending", CountApplications(queue, ApplicationState::kAccepted)},
                    {"AppsRunning", CountApplications(queue, ApplicationState::kRunning)},
                    {"AppsSubmitted", CountApplications(queue)},
                    {"AvailableMB", queue.available.memory_mb()},
                    {"AvailableVCores", queue.available.vcores()},
                    {"PendingContainers", queue.load.pending_containers},
                    {"PendingMB", queue.load.pending.memory_mb()},
                    {"PendingVCores", queue.load.pending.vcores()},
                    {"ReservedContainers", queue.reservations},
                    {"ReservedMB", queue.reserved.memory_mb()},
                    {"ReservedVCores", queue.reserved.vcores()}});
}

using Amounts = std::initializer_list<std::pair<const char*, Resources>>;

void AddAmounts(const std::string& prefix, const char* help, rpc::Metrics::Labels labels,
                Amounts amounts, rpc::Metrics& metrics) {
  for (const auto& [kind, amount] : amounts) {
    labels["kind"] = kind;
    metrics.Add(prefix + "_memory_bytes", help, std::min(amount.memory_mb(), INT64_MAX >> 20) << 20,
                labels);
    metrics.Add(prefix + "_vcores", help, amount.vcores(), labels);
  }
}

void AddQueue(const QueueReport& queue, rpc::Metrics& metrics) {
  const auto labels = [&](std::string_view state) {
    return rpc::Metrics::Labels{{"queue", queue.path}, {"state", ToLower(state)}};
  };
  AddAmounts("queue", "What a queue has, wants and may have.", {{"queue", queue.path}},
             {{"used", queue.used},
              {"pending", queue.load.pending},
              {"guarantee", queue.guarantee},
              {"maximum", queue.maximum}},
             metrics);
  for (const auto state : {ApplicationState::kAccepted, ApplicationState::kRunning}) {
    metrics.Add("queue_applications", "Applications that have not ended.",
                CountApplications(queue, state), labels(NameOf(state)));
  }
}

}  // namespace

std::vector<rpc::Json> DescribeBeans(const cluster::ClusterReport& report) {
  const hadoop::YarnClusterMetrics nodes = ToWire(report.nodes);
  std::vector<rpc::Json> beans;
  beans.push_back(rpc::Bean(kService, "ClusterMetrics",
                            {{"tag.ClusterMetrics", kService},
                             {"CapabilityMB", report.root.whole.memory_mb()},
                             {"CapabilityVirtualCores", report.root.whole.vcores()},
                             {"NumActiveNMs", nodes.num_active_nms()},
                             {"NumDecommissionedNMs", nodes.num_decommissioned_nms()},
                             {"NumDecommissioningNMs", nodes.num_decommissioning_nms()},
                             {"NumLostNMs", nodes.num_lost_nms()},
                             {"NumRebootedNMs", 0},
                             {"NumShutdownNMs", nodes.num_shutdown_nms()},
                             {"NumUnhealthyNMs", nodes.num_unhealthy_nms()}}));
  for (const QueueReport* queue : MonitoredQueues(report.root)) beans.push_back(BeanOf(*queue));
  rpc::Add(beans[1], {{"AggregateContainersAllocated", report.grants},
                      {"AggregateContainersPreempted", report.preemptions}});
  return beans;
}

rpc::Metrics Measure(const cluster::ClusterReport* report) {
  rpc::Metrics metrics;
  metrics.Add("active", "1 on the active ResourceManager, and 0 on a standby.",
              report == nullptr ? 0 : 1);
  if (report == nullptr) return metrics;
  metrics.Add("store_failing", "1 while writes to the store fail.", report->store_fails ? 1 : 0);
  metrics.Add("standstill_applications", "Applications that wait for each other's room.",
              report->at_standstill);
  metrics.Add("grants_total", "Containers granted.", report->grants);
  metrics.Add("preemptions_total", "Containers preempted.", report->preemptions);
  metrics.Add("pending_containers", "Containers asked for.", report->root.load.pending_containers);
  for (const auto state :
       {ApplicationState::kFinished, ApplicationState::kFailed, ApplicationState::kKilled}) {
    metrics.Add("ended_applications_total", "Applications that have ended.",
                CountApplications(report->root, state), {{"state", ToLower(NameOf(state))}});
  }
  for (int index = 0; index <= static_cast<int>(cluster::NodeState::kDecommissioned); ++index) {
    const auto state = static_cast<cluster::NodeState>(index);
    metrics.Add("nodes", "Nodes in each state.",
                report->nodes.contains(state) ? report->nodes.at(state) : 0,
                {{"state", std::string(NameOf(state))}});
  }
  for (const cluster::ClusterReport::Pool& pool : report->pools) {
    metrics.Add("containers", "Containers that hold room.", pool.containers,
                {{"label", pool.label}});
    AddAmounts("cluster", "How the nodes of each label are used.", {{"label", pool.label}},
               {{"masters", pool.masters},
                {"tasks", pool.used - pool.masters},
                {"reserved", pool.reserved},
                {"idle", pool.capacity.Beyond(pool.used + pool.reserved)}},
               metrics);
  }
  for (const QueueReport* queue : MonitoredQueues(report->root)) AddQueue(*queue, metrics);
  return metrics;
}

}  // namespace heddle::resourcemanager::web
