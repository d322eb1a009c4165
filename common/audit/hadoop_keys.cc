#include "common/audit/hadoop_keys.h"

#include <array>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "common/audit/names.h"

namespace heddle::audit {
namespace {

struct Topic {
  Kind kind;
  const char* reason;
  const char* names;  // A word that ends in a colon is the start of the names that follow it.
};

// A whole name comes before a pattern, and an earlier pattern before a later one. A pattern should
// not be so wide that it takes in the misspellings of a declared key.
constexpr auto kTopics = std::to_array<Topic>({
    {Kind::kForeign, "for clients",
     R"(
        yarn.: application.classpath app.<*> client.<*> ipc.<*> is.minicluster
          minicluster.<*> log.server.url log.server.web-service.url
        yarn.resourcemanager.: connect.max-wait.ms connect.retry-interval.ms)"},
    {Kind::kNeedless, "Heddle schedules on events, so there are no heartbeats or passes to tune",
     R"(
        yarn.resourcemanager.: nodemanagers.heartbeat-interval-max-ms
          nodemanagers.heartbeat-interval-min-ms
          nodemanagers.heartbeat-interval-scaling-enable
          nodemanagers.heartbeat-interval-slowdown-factor
          nodemanagers.heartbeat-interval-speedup-factor amliveliness-monitor.interval-ms
          nm.liveness-monitor.interval-ms container.liveness-monitor.interval-ms
          application-timeouts.monitor.interval-ms auto-update.containers
        yarn.scheduler.: skip.node.multiplier
        yarn.scheduler.fair.: assignmultiple continuous-scheduling-enabled
          continuous-scheduling-sleep-ms dynamic.max.assign max.assign
        yarn.scheduler.capacity.: per-node-heartbeat.<*> schedule-asynchronously.<*>
          multi-node-placement-enabled multi-node-sorting.<*>
          reservations-continue-look-all-nodes
          skip-allocate-on-nodes-with-reserved-containers
        yarn.resourcemanager.monitor.capacity.: queue-management.monitoring-interval)"},
    {Kind::kNeedless, "Heddle has none of the JVMs, thread pools and caches that this tunes",
     R"(
        yarn.: apps.cache.<*> dispatcher.<*>
        yarn.resourcemanager.: admin.client.thread-count amlauncher.thread-count
          client.thread-count resource-tracker.client.thread-count
          scheduler.client.thread-count node-ip-cache.expiry-interval-secs
          nodemanager-connect-retries nodemanager.minimum.version
        yarn.nodemanager.: container-localizer.<*> container-manager.thread-count
          delete.thread-count dispatcher.metric.enable local-cache.max-files-per-directory
          localizer.address localizer.cache.cleanup.interval-ms
          localizer.client.thread-count log.deletion-threads-count process-kill-wait.ms
          resourcemanager.minimum.version
        mapreduce.shuffle.: listen.queue.size manage.os.cache max.threads pathcache.<*>
          readahead.bytes transfer.buffer.size transferTo.allowed)"},
    {Kind::kNeedless, "Heddle loads no Java classes, and has MapReduce's shuffle built in",
     R"(
        yarn.nodemanager.: aux-services.<name>.class aux-services.<name>.classpath
          aux-services.<name>.remote-classpath aux-services.<name>.system-classes)"},
    {Kind::kUnsupported,
     "Heddle preempts only what a starved request needs, with no rounds to tune",
     R"(
        yarn.resourcemanager.monitor.capacity.: preemption.<*>
        yarn.scheduler.fair.: waitTimeBeforeNextStarvationCheck preemptionInterval
        yarn.scheduler.capacity.: lazy-preemption-enabled
          ordering-policy.priority-utilization.<*>)"},
    {Kind::kUnsupported, "Heddle's scheduler has no such setting",
     R"(
        yarn.scheduler.: app-placement-allocator.class configuration.<*>
          include-port-in-node-name queue-placement-rules
          reservation-threshold.increment-multiple
        yarn.scheduler.fair.: am.preemption.<queue> migration.mode no-terminal-rule.check
        yarn.scheduler.capacity.: application.fail-fast
          queue.auto.refresh.monitoring-interval rack-locality-full-reset
          workflow-priority-mappings workflow-priority-mappings-override.enable
        yarn.scheduler.capacity.<queue>.:
          auto-create-child-queue.fail-on-exceeding-parent-capacity
          auto-create-child-queue.management-policy multi-node-sorting.policy
        yarn.resourcemanager.: application-master-service.processors
          application-tag-based-placement.<*> application.max-tag.length
          application.max-tags configuration.file-system-based-store
          configuration.provider-class resource-profiles.<*> submission-preprocessor.<*>
        yarn.: workflow-id.tag-prefix app.attempt.diagnostics.limit.kc)"},
    {Kind::kUnsupported,
     "Heddle has no reservation system, placement constraints or opportunistic containers",
     R"(
        yarn.resourcemanager.: nm-container-queuing.<*> opportunistic<*>
          placement-constraints.<*> reservation-system.<*>
        yarn.nodemanager.: distributed-scheduling.enabled opportunistic<*>
        yarn.: acl.reservation-enable
        yarn.scheduler.capacity.<queue>.: acl_administer_reservations acl_list_reservations
          acl_submit_reservations average-capacity instantaneous-max-capacity reservable
          reservation-agent reservation-enforcement-window reservation-move-on-expiry
          reservation-planner reservation-policy reservation-window
          show-reservations-as-queues)"},
    {Kind::kUnsupported,
     "Heddle keeps labels in its own store, and has no label scripts or attributes",
     R"(
        yarn.: node-attribute.<*> node-labels.configuration-type
          node-labels.exclusive-enforced-partitions node-labels.fs-store.<*>
          node-labels.manager-class
        yarn.resourcemanager.: node-labels.<*>
        yarn.nodemanager.: node-attributes.<*> node-labels.provider.fetch-interval-ms
          node-labels.provider.fetch-timeout-ms node-labels.provider.script.opts
          node-labels.provider.script.path node-labels.resync-interval-ms)"},
    {Kind::kNeedless, "Heddle has a store and an election of its own, which do not use this",
     R"(
        yarn.: fail-fast fs-store.file.replication
        yarn.resourcemanager.: cluster-id epoch epoch.range fail-fast fs.state-store.<*>
          ha.automatic-failover.embedded ha.automatic-failover.zk-base-path
          ha.curator-leader-elector.enabled ha.failover-controller.<*> leveldb-state-store.<*>
          nodestore-rootdir.<*> state-store.max-completed-applications
          work-preserving-recovery.enabled zk-appid-node.split-index
          zk-delegation-token-node.split-index zk-state-store.root-node.acl
        yarn.nodemanager.: recovery.compaction-interval-secs
        hadoop.zk.: num-retries retry-interval-ms)"},
    {Kind::kUnsupported, "Heddle speaks to ZooKeeper without TLS or Kerberos",
     R"(
        yarn.resourcemanager.: zk-client-ssl.enabled
        hadoop.zk.: kerberos.<*> server.principal ssl.<*>)"},
    {Kind::kNeedless, "HA is off, or yarn.resourcemanager.ha.rm-ids does not have that id",
     R"(
        yarn.resourcemanager.: admin.address.<id> address.<id> bind-host.<id> hostname.<id>
          resource-tracker.address.<id> scheduler.address.<id> webapp.address.<id>)"},
    {Kind::kUnsupported, "Heddle serves its own pages and proxy, over plain HTTP to trusted hosts",
     R"(
        yarn.: http.<*> tracking.url.generator web-proxy.<*> webapp.<*>
        yarn.resourcemanager.: application-https.policy proxy.<*> webapp.<*>
        yarn.nodemanager.: webapp.cross-origin.enabled webapp.https.address
          webapp.rest-csrf.<*> webapp.spnego-<*> webapp.xfs-filter.<*>)"},
    {Kind::kNeedless, "Heddle watches its nodes in its own way",
     R"(
        yarn.resourcemanager.: decommissioning-nodes-watcher.<*>
          enable-node-untracked-without-include-path node-removal-untracked.<*>
          resource-tracker.nm.ip-hostname-check am-scheduling.node-blacklisting-enabled
          am-scheduling.node-blacklisting-disable-threshold)"},

    {Kind::kUnsupported, "Heddle has no Kerberos or delegation tokens",
     R"(
        yarn.: authorization-provider intermediate-data-encryption.enable
        yarn.resourcemanager.: delayed.delegation-token.<*> delegation<*> keytab principal
          proxy-user-privileges.enabled
        yarn.nodemanager.: keytab principal
        mapreduce.shuffle.: ssl.<*>)"},

    {Kind::kUnsupported, "Heddle asks the system for a user's groups",
     R"(
        hadoop.security.: group.mapping)"},
    {Kind::kForeign, "for MapReduce's history server, which removes old logs",
     R"(
        yarn.: log-aggregation.retain-seconds log-aggregation.retain-check-interval-seconds)"},

    {Kind::kUnsupported, "a node uploads all of an application's logs as a TFile, when it ends",
     R"(
        yarn.: log-aggregation-status.time-out.ms log-aggregation.<*>
        yarn.resourcemanager.: max-log-aggregation-diagnostics-in-memory
        yarn.nodemanager.: log-aggregation.<*> log-container-debug-info<*> log.delete.threshold
          log.trigger.<*> logaggregation.<*> remote-app-log-dir<*>)"},

    {Kind::kUnsupported, "Heddle has no timeline service, and publishes no metrics",
     R"(
        yarn.: rm.system-metrics-publisher.emit-container-events
          system-metrics-publisher.enabled timeline-service.<*>
        yarn.resourcemanager.: activities-manager.<*> history-writer.<*> metrics.<*>
          system-metrics-publisher.<*>
        yarn.nodemanager.: collector-service.<*> container-metrics.<*>
          emit-container-events
        yarn.scheduler.capacity.: user-metrics.enable)"},
    {Kind::kUnsupported, "Heddle has no federation, shared cache, registry or service framework",
     R"(
        yarn.: federation.<*> registry.class router.<*> service.<*> sharedcache.<*>
        yarn.nodemanager.: amrmproxy.<*> least-load-policy-selector.<*>)"},
    {Kind::kUnsupported,
     "Heddle starts containers itself, as their users if it is root, and limits only their "
     "memory, CPU and processes",
     R"(
        yarn.nodemanager.: container-executor.<*> container-monitor.enabled
          container-monitor.process-tree.class container-monitor.procfs-tree.<*>
          container-monitor.resource-calculator.class
          default-container-executor.<*> elastic-memory-control.<*>
          linux-container-executor.<*> network-tagging<*> numa-awareness.<*>
          resource-monitor.interval-ms resource.cpu.enabled
          resource.disk.enabled resource.memory.cgroups.<*> resource.memory.enabled
          resource.memory.enforced resource.network.<*>
          resource.percentage-physical-cpu-limit windows-<*>)"},
    {Kind::kUnsupported, "Heddle has no Docker, runC or sandbox runtime",
     R"(
        yarn.nodemanager.: csi-driver<*> runtime.linux.<*>)"},
    {Kind::kUnsupported, "Heddle detects only memory and logical processors, by a fixed rule",
     R"(
        yarn.nodemanager.: pluggable-device-framework.<*> resource-calculator.class
          resource-plugins resource-plugins.<*> resource.count-logical-processors-as-cores
          resource.pcores-vcores-multiplier
          resource.system-reserved-memory-mb)"},
    {Kind::kUnsupported, "Heddle's checks of disks have no such setting",
     R"(
        yarn.nodemanager.: disk-health-checker.<*> disk-validator)"},
    {Kind::kUnsupported, "Heddle's NodeManager has no such setting",
     R"(
        yarn.nodemanager.: aux-services.manifest aux-services.manifest.<*>
          container-diagnostics-maximum-size container-retry-minimum-interval-ms
          container-state-transition-listener.classes container.stderr.<*>
          containers-launcher.class force.path resourcemanager.connect.<*>
        mapreduce.shuffle.: connection-keep-alive.timeout max.connections
          max.session-open-files)"},
});

struct Index {
  Index() {
    for (const Topic& topic : kTopics) {
      std::istringstream words(topic.names);
      std::string start;
      for (std::string word; words >> word;) {
        if (word.ends_with(':')) {
          start = word.substr(0, word.size() - 1);
        } else {
          Add(start + word, topic);
        }
      }
    }
  }

  void Add(const std::string& text, const Topic& topic) {
    const std::string_view name = topics.emplace(text, &topic).first->first;
    (name.find('<') == std::string_view::npos ? names : patterns).push_back(name);
    if (name.starts_with(kQueuePrefix))
      queue_properties.push_back(name.substr(kQueuePrefix.size()));
  }

  std::map<std::string, const Topic*, std::less<>> topics;
  std::vector<std::string_view> names;
  std::vector<std::string_view> patterns;
  std::vector<std::string_view> queue_properties;
};

const Index& TheIndex() {
  static const Index kIndex;
  return kIndex;
}

}  // namespace

std::optional<Verdict> JudgeHadoopKey(std::string_view key) {
  const Index& index = TheIndex();
  auto topic = index.topics.find(key);
  for (const std::string_view pattern : index.patterns) {
    if (topic != index.topics.end()) break;
    // Almost anything could be a queue's path, so the caller must put the blank in its place.
    if (!pattern.starts_with(kQueuePrefix) && Fits(key, pattern))
      topic = index.topics.find(pattern);
  }
  if (topic == index.topics.end()) return std::nullopt;
  return Verdict{topic->second->kind, topic->second->reason};
}

std::span<const std::string_view> HadoopNames() { return TheIndex().names; }

std::span<const std::string_view> HadoopQueueProperties() { return TheIndex().queue_properties; }

}  // namespace heddle::audit
