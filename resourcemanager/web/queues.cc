#include "resourcemanager/web/queues.h"

#include "resourcemanager/hadoop/report_wire.h"
#include "resourcemanager/web/cluster.h"
#include "scheduler/policy.h"

namespace heddle::resourcemanager::web {
namespace {

using cluster::ApplicationState;
using cluster::PartOf;
using cluster::QueueReport;
using rpc::Json;
using rpc::Object;
using rpc::When;

const char* NameOf(QueueReport::State state) {
  return std::array{"STOPPED", "RUNNING", "DRAINING"}.at(static_cast<size_t>(state));
}

class Tree {
 public:
  Tree(const cluster::ClusterReport& report, const ResourceTypes& types)
      : largest_(report.largest_container), types_(types) {}

  Json Fair(const QueueReport& queue) const {
    const scheduler::QueueSpec& spec = *queue.spec;
    const bool is_leaf = !spec.is_parent;
    const char* policy = spec.dominant ? "DRF" : "fair";
    return Object({
        {"type", When(is_leaf, "fairSchedulerLeafQueueInfo")},
        {"maxApps", queue.max_running},
        {"minResources", Of(queue.guarantee)},
        {"maxResources", Of(queue.maximum)},
        {"usedResources", Of(queue.used)},
        {"amUsedResources", Of(queue.masters)},
        {"demandResources", Of(queue.used + queue.load.pending)},
        {"steadyFairResources", Of(queue.entitlement)},
        {"fairResources", Of(queue.current_share)},
        {"clusterResources", Of(queue.whole)},
        {"reservedResources", Of(queue.reserved)},
        {"maxContainerAllocation", Of(Min(largest_, spec.largest_container.value))},
        {"pendingContainers", queue.load.pending_containers},
        {"allocatedContainers", queue.containers},
        {"reservedContainers", queue.reservations},
        {"queueName", queue.path},
        {"schedulingPolicy", spec.ordering == scheduler::Ordering::kFifo ? "FIFO" : policy},
        {"preemptable", spec.preemption.may_lose},
        {"numPendingApps", When(is_leaf, CountApplications(queue, ApplicationState::kAccepted))},
        {"numActiveApps", When(is_leaf, CountApplications(queue, ApplicationState::kRunning))},
        {"childQueues", Children(queue, &Tree::Fair)},
    });
  }

  Json Capacity(const QueueReport& queue) const {
    const scheduler::QueueSpec& spec = *queue.spec;
    Json description = Object({
        {"type", When(!spec.is_parent, "capacitySchedulerLeafQueueInfo")},
        {"queuePath", queue.path},
        {"weight", queue.weight.value_or(-1)},
        {"numApplications", CountApplications(queue, ApplicationState::kAccepted) +
                                CountApplications(queue, ApplicationState::kRunning)},
        {"maxParallelApps", queue.max_running},
        {"queueName", queue.name},
        {"state", NameOf(queue.state)},
        {"resourcesUsed", Of(queue.used)},
        {"nodeLabels", When(!queue.labels.empty(), queue.labels)},
        {"allocatedContainers", queue.containers},
        {"reservedContainers", queue.reservations},
        {"pendingContainers", queue.load.pending_containers},
        {"capacities", Object({{"queueCapacitiesByPartition", Json::array({Shares(queue)})}})},
        {"resources", Object({{"resourceUsagesByPartition", Json::array({Use(queue)})}})},
        {"minEffectiveCapacity", Of(queue.guarantee)},
        {"maxEffectiveCapacity", Of(queue.maximum)},
        {"maximumAllocation", Of(Min(largest_, spec.largest_container.value))},
        {"queuePriority", spec.priority},
        {"orderingPolicyInfo", std::array{"fair", "fifo", "utilization", "priority-utilization"}.at(
                                   static_cast<size_t>(spec.ordering))},
        {"queueType", spec.is_parent ? "parent" : "leaf"},
    });
    AddPercentages(queue, description);
    if (!spec.is_parent) AddLeafFields(queue, description);
    if (!queue.children.empty())
      rpc::Add(description, {{"queues", Children(queue, &Tree::Capacity)}});
    return description;
  }

 private:
  Json Of(const Resources& amounts) const { return DescribeAmounts(amounts, types_); }

  Json Children(const QueueReport& queue, Json (Tree::*describe)(const QueueReport&) const) const {
    if (queue.children.empty()) return {};
    return Object({{"queue", rpc::Array(queue.children, std::bind_front(describe, this))}});
  }

  static void AddPercentages(const QueueReport& queue, Json& description) {
    rpc::Add(description, {{"capacity", 100 * queue.part_of_parent},
                           {"usedCapacity", 100 * PartOf(queue.used, queue.guarantee)},
                           {"maxCapacity", 100 * queue.maximum_part},
                           {"absoluteCapacity", 100 * PartOf(queue.guarantee, queue.whole)},
                           {"absoluteMaxCapacity", 100 * PartOf(queue.maximum, queue.whole)},
                           {"absoluteUsedCapacity", 100 * PartOf(queue.used, queue.whole)}});
  }

  Json Shares(const QueueReport& queue) const {
    Json shares = Object({{"partitionName", ""},
                          {"weight", queue.weight.value_or(-1)},
                          {"effectiveMinResource", Of(queue.guarantee)},
                          {"effectiveMaxResource", Of(queue.maximum)}});
    AddPercentages(queue, shares);
    return shares;
  }

  Json Use(const QueueReport& queue) const {
    return Object({{"partitionName", ""},
                   {"used", Of(queue.used)},
                   {"reserved", Of(queue.reserved)},
                   {"pending", Of(queue.load.pending)},
                   {"amUsed", Of(queue.masters)}});
  }

  void AddLeafFields(const QueueReport& queue, Json& description) const {
    const scheduler::QueueSpec& spec = *queue.spec;
    const scheduler::UserLimits limits = spec.user_limits.value_or(scheduler::UserLimits());
    const auto seconds = [](std::optional<Duration> time) {
      return time ? *time / std::chrono::seconds(1) : -1;
    };
    const Json users = rpc::Array(queue.users, [this](const QueueReport::UserLoad& user) {
      return Object({{"username", user.name},
                     {"resourcesUsed", Of(user.used)},
                     {"numPendingApplications", user.waiting},
                     {"numActiveApplications", user.running},
                     {"AMResourceUsed", Of(user.masters)}});
    });
    rpc::Add(description,
             {{"numActiveApplications", CountApplications(queue, ApplicationState::kRunning)},
              {"numPendingApplications", CountApplications(queue, ApplicationState::kAccepted)},
              {"numContainers", queue.containers},
              {"maxApplications", spec.max_applications.value},
              {"maxApplicationsPerUser", spec.max_applications_per_user.value},
              {"userLimit", 100 * limits.least_fraction.value},
              {"users", Object({{"user", When(!users.empty(), users)}})},
              {"userLimitFactor", limits.factor.value},
              {"usedAMResource", Of(queue.masters)},
              {"preemptionDisabled", !queue.may_be_preempted},
              {"intraQueuePreemptionDisabled", !queue.preempts_within},
              {"defaultNodeLabelExpression", When(!spec.default_label.empty(), spec.default_label)},
              {"defaultPriority", spec.default_priority},
              {"maxApplicationLifetime", seconds(spec.max_lifetime)},
              {"defaultApplicationLifetime", seconds(spec.default_lifetime)}});
  }

  Resources largest_;
  const ResourceTypes& types_;
};

}  // namespace

Json DescribeScheduler(const cluster::ClusterReport& report, const cluster::Settings& settings) {
  const scheduler::Rules& rules = settings.policy->rules();
  const QueueReport& root = report.root;
  const Tree tree(report, settings.types);
  if (rules.name == "FairScheduler") {
    return Object({{"type", "fairScheduler"}, {"rootQueue", tree.Fair(root)}});
  }
  if (rules.name == "CapacityScheduler") {
    Json description = tree.Capacity(root);
    description["type"] = "capacityScheduler";
    return description;
  }
  return Object({{"type", "fifoScheduler"},
                 {"capacity", 1.0},
                 {"usedCapacity", PartOf(root.used, root.whole)},
                 {"qstate", NameOf(root.state)},
                 {"minQueueMemoryCapacity", rules.sizing.minimum.memory_mb()},
                 {"maxQueueMemoryCapacity", report.largest_container.memory_mb()},
                 {"numNodes", ToWire(report.nodes).num_active_nms()},
                 {"usedNodeCapacity", root.used.memory_mb()},
                 {"availNodeCapacity", root.available.memory_mb()},
                 {"totalNodeCapacity", root.whole.memory_mb()},
                 {"numContainers", root.containers}});
}

}  // namespace heddle::resourcemanager::web
