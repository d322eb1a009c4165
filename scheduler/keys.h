// The keys of the schedulers. The Fair Scheduler's queues are in a file of their own.

#pragma once

#include "common/keys.h"

namespace heddle::keys {

inline const TextKey kAdmissionPolicy{"heddle.admission.policy", "safe",
                                      "What decides whether one more ApplicationMaster starts: "
                                      "`safe`, `reserve`, `static` or `none`."};
inline const RealKey kStaticShare{"heddle.admission.static-share", "", 0, 1,
                                  "Under `static`, the AM share of queues that set none. Unset "
                                  "means Hadoop's: 0.1 under Capacity, and 0.5 under Fair."};
inline const DurationKey kGangTimeout{
    "heddle.admission.gang-timeout", "120s", std::chrono::seconds(1), Duration(1),
    "A gang whose tasks have not all started this long after its ApplicationMaster is requeued."};
inline const IntKey kGangRetries{"heddle.admission.gang-retries", "3", 0,
                                 "How often, before it fails."};
inline const DurationKey kSuspectAfter{
    "heddle.admission.suspect-after", "10m", std::chrono::seconds(1), Duration(1),
    "An application that has tasks and wants more is suspected of waiting for them after this long "
    "with no sign of progress."};
inline const BoolKey kRequeueWorking{
    "heddle.admission.requeue-working", "false",
    "To break a standstill, an application may be requeued though its tasks may be at work."};
inline const ListKey kStartWithin{"heddle.admission.start-within", "",
                                  "Deadlines for starting, by queue, such as "
                                  "`root.adhoc=60s,root=1h`. The nearest queue's applies."};
inline const TextKey kNodeChoice{
    "heddle.scheduler.node-choice", "spread",
    "`spread` puts a container on the emptiest node. `pack` puts it on the fullest, which keeps "
    "other nodes whole for large containers."};
inline const RealKey kReservableNodes{
    "yarn.scheduler.fair.reservable-nodes", "0.05", 0, 1,
    "Under any scheduler, the part of the nodes that one application may reserve, rounded up."};

// The Fair Scheduler.

inline const BoolKey kSizeBasedWeight{"yarn.scheduler.fair.sizebasedweight", "false",
                                      "An application that wants more gets a larger share."};
inline const RealKey kHostThreshold{
    "yarn.scheduler.fair.locality.threshold.node", "-1", -kNoBound, kNoBound,
    "How long a container waits for a host that it names, as a part of the heartbeat interval."};
inline const RealKey kRackThreshold{"yarn.scheduler.fair.locality.threshold.rack", "-1", -kNoBound,
                                    kNoBound,
                                    "How long a container then waits for a rack that it names, as "
                                    "a part of the heartbeat interval."};
inline const DurationKey kHostDelay{"yarn.scheduler.fair.locality-delay-node-ms", "-1", 1ms, -1ms,
                                    "The wait for a host, as a time. It overrides the threshold."};
inline const DurationKey kRackDelay{
    "yarn.scheduler.fair.locality-delay-rack-ms", "-1", 1ms, -1ms,
    "The further wait for a rack, as a time. It overrides the threshold."};
inline const BoolKey kFairPreemption{
    "yarn.scheduler.fair.preemption", "false",
    "Starved queues may preempt, if the file gives them timeouts."};
inline const RealKey kFairUtilization{
    "yarn.scheduler.fair.preemption.cluster-utilization-threshold", "0.8", 0, kNoBound,
    "Nothing is preempted until more than this part of the cluster is in use."};
inline const DurationKey kFairGrace{"yarn.scheduler.fair.waitTimeBeforeKill", "15000", 1ms, 0ms,
                                    "The time from the warning to the kill."};
inline const DurationKey kFairInterval{"yarn.scheduler.fair.update-interval-ms", "500", 1ms, -1ms,
                                       "How often starved queues are looked for."};
inline const BoolKey kFairMasterPreemption{"yarn.scheduler.fair.am.preemption", "true",
                                           "An AM may be preempted, if nothing else would do."};

// The Capacity Scheduler, as a whole.

inline const TextKey kCalculator{
    "yarn.scheduler.capacity.resource-calculator",
    "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
    "The default does not schedule vcores. `DominantResourceCalculator` does."};
inline const BoolKey kLegacyQueueMode{
    "yarn.scheduler.capacity.legacy-queue-mode.enabled", "true",
    "If false, siblings may mix percentages, weights and amounts, even type by type."};
inline const IntKey kMaxApplications{
    "yarn.scheduler.capacity.maximum-applications", "10000", 0,
    "Past this many, running or not, submissions are refused. Each queue has its part."};
inline const IntKey kMaxApplicationsOfAnyQueue{
    "yarn.scheduler.capacity.global-queue-max-application", "-1", -1,
    "If above 0, each queue's limit, in place of its part."};
inline const RealKey kMasterShare{
    "yarn.scheduler.capacity.maximum-am-resource-percent", "0.1", 0, kNoBound,
    "The part of a queue that AMs may have. At 0.1, admission takes its place."};
inline const RealKey kUserPercent{"yarn.scheduler.capacity.minimum-user-limit-percent", "100", 0,
                                  kNoBound, "The default for every queue."};
inline const RealKey kUserFactor{"yarn.scheduler.capacity.user-limit-factor", "1", -1, kNoBound,
                                 "The default for every queue."};
inline const IntKey kMaxParallel{"yarn.scheduler.capacity.max-parallel-apps", "2147483647", 0,
                                 "The default for every queue, the root too."};
inline const IntKey kMaxParallelOfAnyUser{"yarn.scheduler.capacity.user.max-parallel-apps",
                                          "2147483647", 0,
                                          "How many applications a user may run, in all queues."};
inline const IntKey kMaxParallelOfUser{"yarn.scheduler.capacity.user.<user>.max-parallel-apps", "",
                                       0,
                                       "How many applications this user may run, in all queues."};
inline const IntKey kHostOpportunities{
    "yarn.scheduler.capacity.node-locality-delay", "40", -1,
    "A container waits for a host that it names for as long as this many nodes take to send a "
    "heartbeat, and for one heartbeat interval at most."};
inline const IntKey kRackOpportunities{
    "yarn.scheduler.capacity.rack-locality-additional-delay", "-1", -1,
    "For how many more nodes than node-locality-delay a container waits for a rack. -1 is the rest "
    "of the interval."};
inline const ListKey kMappings{"yarn.scheduler.capacity.queue-mappings", "",
                               "Rules such as `u:alice:etl` and `g:staff:root.users.%user`."};
inline const ListKey kNameMappings{"yarn.scheduler.queue-placement-rules.app-name", "",
                                   "Rules such as `nightly:etl`, by an application's name."};
inline const BoolKey kMappingsOverride{"yarn.scheduler.capacity.queue-mappings-override.enable",
                                       "false", "The rules apply even if a job names a queue."};
inline const TextKey kMappingFormat{"yarn.scheduler.capacity.mapping-rule-format", "legacy",
                                    "`legacy` or `json`."};
inline const TextKey kMappingJson{"yarn.scheduler.capacity.mapping-rule-json", "",
                                  "The rules, as JSON."};
inline const TextKey kMappingJsonFile{"yarn.scheduler.capacity.mapping-rule-json-file", "",
                                      "A file with the rules, as JSON."};
inline const IntKey kAutoDepth{"yarn.scheduler.capacity.auto-queue-creation-v2.maximum-queue-depth",
                               "2", 0,
                               "How many levels of queues may be made on demand. At most 8."};
inline const DurationKey kAutoExpiry{
    "yarn.scheduler.capacity.auto-queue-creation-v2.queue-expiration-time", "300", 1s, 0s,
    "How long a queue made on demand outlives its last application."};
inline const BoolKey kMonitors{
    "yarn.resourcemanager.scheduler.monitor.enable", "false",
    "Switches on the Capacity Scheduler's monitor policies, and so its preemption."};
inline const ListKey kMonitorPolicies{
    "yarn.resourcemanager.scheduler.monitor.policies",
    "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity."
    "ProportionalCapacityPreemptionPolicy",
    "The default preempts. With `QueueConfigurationAutoRefreshPolicy`, a changed file is "
    "reloaded."};
inline const BoolKey kObserveOnly{"yarn.resourcemanager.monitor.capacity.preemption.observe_only",
                                  "false", "Nothing is preempted after all."};
inline const DurationKey kCapacityInterval{
    "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval", "3000", 1ms, 1ms,
    "How often queues below their guarantees are looked for."};
inline const DurationKey kCapacityGrace{
    "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "15000", 1ms, 0ms,
    "The time from the warning to the kill."};
inline const RealKey kCapacityMargin{
    "yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity", "0.1", 0,
    kNoBound, "A queue that is no further above its guarantee than this loses nothing."};
inline const BoolKey kPreemptWithin{
    "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", "false",
    "Applications may preempt others of their queue, for priority, a user's share or fairness."};

// The Capacity Scheduler's queues. <queue> is a full path, or a template for queues that are made
// on demand: PATH.leaf-queue-template, or PATH.auto-queue-creation-v2.template, .leaf-template or
// .parent-template.

inline const ListKey kQueueChildren{"yarn.scheduler.capacity.<queue>.queues", "",
                                    "Its children. With no file, the root has `default`."};
inline const TextKey kQueueCapacity{
    "yarn.scheduler.capacity.<queue>.capacity", "0",
    "Its guarantee: a percentage of its parent's, a weight such as `2w`, or amounts such as "
    "`[memory=8192,vcores=4]`. For a label, <queue> is PATH.accessible-node-labels.LABEL."};
inline const TextKey kQueueMaximum{
    "yarn.scheduler.capacity.<queue>.maximum-capacity", "100",
    "A percentage of its parent's maximum, or amounts. It may also be set for a label."};
inline const RealKey kQueueMasterShare{
    "yarn.scheduler.capacity.<queue>.maximum-am-resource-percent", "", 0, kNoBound,
    "Overrides the scheduler's setting of this name. It may also be set for a label."};
inline const BoolKey kQueueZeroSum{"yarn.scheduler.capacity.<queue>.allow-zero-capacity-sum",
                                   "false", "Its children's percentages may add up to 0."};
inline const RealKey kQueueUserPercent{
    "yarn.scheduler.capacity.<queue>.minimum-user-limit-percent", "", 0, kNoBound,
    "Active users share the queue equally, but each may have at least this much of it."};
inline const RealKey kQueueUserFactor{
    "yarn.scheduler.capacity.<queue>.user-limit-factor", "", -1, kNoBound,
    "A user may have this many times the queue's guarantee. -1 is no limit."};
inline const RealKey kQueueUserWeight{
    "yarn.scheduler.capacity.<queue>.weight", "1", 0, kNoBound,
    "Multiplies both of a user's limits. Here <queue> is PATH.user-settings.USER."};
inline const IntKey kQueueMaxApplications{"yarn.scheduler.capacity.<queue>.maximum-applications",
                                          "-1", -1, "Past this many, submissions are refused."};
inline const IntKey kQueueMaxParallel{"yarn.scheduler.capacity.<queue>.max-parallel-apps", "", 0,
                                      "Past this many, applications wait."};
inline const TextKey kQueueLargest{"yarn.scheduler.capacity.<queue>.maximum-allocation", "",
                                   "Its largest container, such as `memory-mb=4096,vcores=2`."};
inline const IntKey kQueueLargestMemory{"yarn.scheduler.capacity.<queue>.maximum-allocation-mb",
                                        "-1", -1, "The memory of its largest container."};
inline const IntKey kQueueLargestVcores{"yarn.scheduler.capacity.<queue>.maximum-allocation-vcores",
                                        "-1", -1, "The vcores of its largest container."};
inline const TextKey kQueueOrdering{
    "yarn.scheduler.capacity.<queue>.ordering-policy", "",
    "For a leaf, `fifo` or `fair`. For a parent, `utilization` or `priority-utilization`."};
inline const BoolKey kQueueSizeBasedWeight{
    "yarn.scheduler.capacity.<queue>.ordering-policy.fair.enable-size-based-weight", "false",
    "An application that wants more gets a larger share."};
inline const IntKey kQueuePriority{"yarn.scheduler.capacity.<queue>.priority", "0", -2147483647,
                                   "Under `priority-utilization`, higher goes first."};
inline const TextKey kQueueState{"yarn.scheduler.capacity.<queue>.state", "RUNNING",
                                 "`STOPPED` refuses new applications, here and beneath."};
inline const TextKey kQueueSubmitters{"yarn.scheduler.capacity.<queue>.acl_submit_applications", "",
                                      "Who may submit, here and beneath. For the root, `*`."};
inline const TextKey kQueueAdministrators{
    "yarn.scheduler.capacity.<queue>.acl_administer_queue", "",
    "Who may submit, view, kill and move, here and beneath. For the root, `*`."};
inline const TextKey kQueuePriorityRules{
    "yarn.scheduler.capacity.<queue>.acl_application_max_priority", "",
    "Rules such as `[user=alice group=etl max_priority=5 default_priority=2]`."};
inline const IntKey kQueueDefaultPriority{
    "yarn.scheduler.capacity.<queue>.default-application-priority", "0", -2147483647,
    "The priority of an application that gives none."};
inline const DurationKey kQueueMaxLifetime{
    "yarn.scheduler.capacity.<queue>.maximum-application-lifetime", "-1", 1s, -1s,
    "An application is killed this long after its submission. -1 inherits, and 0 is no limit."};
inline const DurationKey kQueueDefaultLifetime{
    "yarn.scheduler.capacity.<queue>.default-application-lifetime", "-1", 1s, -1s,
    "The lifetime of an application that gives none. -1 inherits."};
inline const ListKey kQueueLabels{"yarn.scheduler.capacity.<queue>.accessible-node-labels", "*",
                                  "The labels that it may use. It inherits its parent's."};
inline const TextKey kQueueDefaultLabel{
    "yarn.scheduler.capacity.<queue>.default-node-label-expression", "",
    "The label of asks that name none."};
inline const BoolKey kQueueNoPreemption{"yarn.scheduler.capacity.<queue>.disable_preemption",
                                        "false", "Nothing is taken from it. This is inherited."};
inline const BoolKey kQueueNoPreemptionWithin{
    "yarn.scheduler.capacity.<queue>.intra-queue-preemption.disable_preemption", "false",
    "Its applications take nothing from each other. This is inherited."};
inline const BoolKey kQueueAutoLeaves{
    "yarn.scheduler.capacity.<queue>.auto-create-child-queue.enabled", "false",
    "Mapping rules may make leaves here, from PATH.leaf-queue-template."};
inline const IntKey kQueueMaxAutoLeaves{
    "yarn.scheduler.capacity.<queue>.auto-create-child-queue.max-queues", "1000", 0,
    "How many leaves may be made here."};
inline const BoolKey kQueueAutoQueues{
    "yarn.scheduler.capacity.<queue>.auto-queue-creation-v2.enabled", "false",
    "Jobs and mapping rules may make queues here, each of weight 1 unless a template says more."};
inline const IntKey kQueueMaxAutoQueues{
    "yarn.scheduler.capacity.<queue>.auto-queue-creation-v2.max-queues", "1000", 0,
    "How many children at most."};
inline const IntKey kQueueAutoDepth{
    "yarn.scheduler.capacity.<queue>.auto-queue-creation-v2.maximum-queue-depth", "", 0,
    "Overrides the scheduler's setting of this name."};
inline const BoolKey kQueueAutoRemoval{
    "yarn.scheduler.capacity.<queue>.auto-queue-creation-v2.queue-auto-removal.enable", "true",
    "In a template: the queue goes when it has been empty for a while."};

}  // namespace heddle::keys
