// Every configuration key that Heddle acts on, apart from those of scheduler/keys.h and those that
// carry a resource type's name.

#pragma once

#include <chrono>

#include "common/key.h"

namespace heddle::keys {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

// Both daemons.

inline const TextKey kStateFolder{"hadoop.tmp.dir", "${heddle.state.dir}",
                                  "Holds the other folders, unless they are set."};
inline const TextKey kAuthentication{"hadoop.security.authentication", "simple",
                                     "Only `simple` is served."};
inline const ListKey kRpcProtection{"hadoop.rpc.protection", "authentication",
                                    "Must include `authentication`."};
inline const BoolKey kHaEnabled{"yarn.resourcemanager.ha.enabled", "false",
                                "One ResourceManager is active, and the others stand by."};
inline const ListKey kManagerIds{"yarn.resourcemanager.ha.rm-ids", "",
                                 "Under HA, their ids. Each has its own `hostname`, `bind-host` "
                                 "and address keys, which end in `.ID`."};
inline const BoolKey kAclsEnabled{"yarn.acl.enable", "false",
                                  "Queues' and applications' access control lists apply."};
inline const TextKey kAdministrators{
    "yarn.admin.acl", "*",
    "Who may refresh queues and change labels, and view and kill any application."};
inline const TextKey kStaticGroups{
    "hadoop.user.group.static.mapping.overrides", "dr.who=;",
    "Groups in place of the system's, such as `alice=etl,staff;bob=staff`."};
inline const DurationKey kGroupsLifespan{"hadoop.security.groups.cache.secs", "300", 1s, 0s,
                                         "How long a user's groups are remembered."};
inline const BoolKey kLabelsEnabled{"yarn.node-labels.enabled", "false", "Nodes may have labels."};
inline const ListKey kAllowedUsers{
    "heddle.security.allowed-users", "",
    "Local accounts, besides the daemon's own and root, whose jobs may run as the daemon's user. "
    "`*` is all."};
inline const TextKey kCredentialFile{
    "heddle.security.credential", "secrets/heddle.pem",
    "What daemons on different machines know each other by. A relative path starts at the "
    "configuration folder."};
inline const TextKey kAuditFile{"heddle.security.audit-file", "",
                                "Refusals and changes go here. Unset means the daemon's own log."};
inline const SizeKey kMaxCallSize{"ipc.maximum.data.length", "134217728", 1,
                                  "The largest Hadoop IPC call."};
inline const ListKey kResourceTypes{"yarn.resource-types", "",
                                    "Up to six resource types beside memory and vcores."};

// The ResourceManager.

inline const TextKey kManagerHost{"yarn.resourcemanager.hostname", "127.0.0.1",
                                  "The host in the ResourceManager's addresses."};
inline const TextKey kManagerBindHost{"yarn.resourcemanager.bind-host", "",
                                      "Where it listens, if not on that host."};
inline const AddressKey kClientAddress{"yarn.resourcemanager.address",
                                       "${yarn.resourcemanager.hostname}:8032",
                                       "Serves Hadoop's clients."};
inline const AddressKey kMasterAddress{"yarn.resourcemanager.scheduler.address",
                                       "${yarn.resourcemanager.hostname}:8030",
                                       "Serves Hadoop's ApplicationMasters."};
inline const AddressKey kGrpcAddress{"yarn.resourcemanager.resource-tracker.address",
                                     "${yarn.resourcemanager.hostname}:8031",
                                     "Serves NodeManagers, the CLI and the gRPC API."};
inline const AddressKey kAdminAddress{"yarn.resourcemanager.admin.address",
                                      "${yarn.resourcemanager.hostname}:8033",
                                      "Serves `yarn rmadmin`."};
inline const AddressKey kWebAddress{
    "yarn.resourcemanager.webapp.address", "${yarn.resourcemanager.hostname}:8088",
    "Serves the web UI, REST and metrics, and says which ResourceManager is active."};
inline const PortKey kProxyPort{
    "heddle.resourcemanager.proxy.port", "0",
    "Serves applications' own pages to browsers. 0 takes 9099, or else a free port."};
inline const TextKey kOuterProxy{
    "yarn.web-proxy.address", "",
    "A proxy that runs apart, such as Hadoop's. Tracking URLs then lead there."};
inline const ListKey kAllowedHosts{
    "heddle.security.allowed-hosts", "",
    "Names, addresses and ranges, such as `10.1.0.0/16`, from which clients may call under any "
    "name. The cluster's own machines always may."};
inline const TextKey kProxyHosts{"hadoop.proxyuser.<user>.hosts", "",
                                 "The hosts from which the user may act for others."};
inline const TextKey kProxyUsers{"hadoop.proxyuser.<user>.users", "", "Whom the user may act for."};
inline const TextKey kProxyGroups{"hadoop.proxyuser.<user>.groups", "",
                                  "The groups whose members the user may act for."};
inline const BoolKey kServiceAcls{
    "hadoop.security.authorization", "false",
    "`hadoop-policy.xml` says who may be a client, and who may call the admin port."};
inline const TextKey kIncludeFile{"yarn.resourcemanager.nodes.include-path", "",
                                  "If it lists any host, only those may be nodes."};
inline const TextKey kExcludeFile{"yarn.resourcemanager.nodes.exclude-path", "",
                                  "The hosts that may not be nodes."};
inline const DurationKey kDrainTimeout{
    "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs", "3600", 1s, -1s,
    "How long a drain waits for work, unless it is told. -1 is for ever."};
inline const ListKey kLabels{"heddle.node-labels", "",
                             "The labels that exist at start, such as `gpu,ssd(exclusive=false)`."};
inline const TextKey kMasterLabel{
    "yarn.resourcemanager.node-labels.am.default-node-label-expression", "",
    "The label of AMs that ask for none."};
inline const TextKey kTopologyClass{
    "net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.ScriptBasedMapping",
    "Racks come from the script, or with `TableMapping` from the table."};
inline const TextKey kTopologyScript{"net.topology.script.file.name", "",
                                     "Prints the rack of the address that it is given."};
inline const TextKey kTopologyTable{"net.topology.table.file.name", "",
                                    "Has a host or address and its rack on each line."};
inline const TextKey kSchedulerClass{
    "yarn.resourcemanager.scheduler.class", "",
    "Hadoop's class name for the Capacity, Fair or FIFO scheduler. Unset means Capacity."};
inline const TextKey kFairFile{"yarn.scheduler.fair.allocation.file", "fair-scheduler.xml",
                               "The queues. A relative path starts at the configuration folder."};
inline const BoolKey kUserAsDefaultQueue{
    "yarn.scheduler.fair.user-as-default-queue", "true",
    "Under the Fair Scheduler, a job that names no queue goes to root.<user>."};
inline const BoolKey kUndeclaredQueues{"yarn.scheduler.fair.allow-undeclared-pools", "true",
                                       "A job may create the queue that it names."};
inline const SizeKey kMinimumMemory{"yarn.scheduler.minimum-allocation-mb", "1024", SizeKey::kMb,
                                    "Smaller containers are raised to this."};
inline const IntKey kMinimumVcores{"yarn.scheduler.minimum-allocation-vcores", "1", 0,
                                   "Smaller containers are raised to this."};
inline const SizeKey kMaximumMemory{"yarn.scheduler.maximum-allocation-mb", "8192", SizeKey::kMb,
                                    "Larger containers are refused."};
inline const IntKey kMaximumVcores{"yarn.scheduler.maximum-allocation-vcores", "4", 1,
                                   "Larger containers are refused."};
inline const IntKey kMaxPriority{"yarn.cluster.max-application-priority", "0", 0,
                                 "Higher priorities are lowered to this."};
inline const IntKey kMaxAttempts{"yarn.resourcemanager.am.max-attempts", "2", 1,
                                 "Attempts for an application that names no number."};
inline const IntKey kGlobalMaxAttempts{"yarn.resourcemanager.am.global.max-attempts",
                                       "${yarn.resourcemanager.am.max-attempts}", 1,
                                       "The most attempts that an application may ask for."};
inline const IntKey kMaxActiveApplications{"heddle.resourcemanager.max-active-applications",
                                           "100000", 1, "Past this, submissions are refused."};
inline const IntKey kMaxCompletedApplications{"yarn.resourcemanager.max-completed-applications",
                                              "1000", 0, "How many ended applications are kept."};
inline const BoolKey kRecovery{"yarn.resourcemanager.recovery.enabled", "true",
                               "Applications outlive a restart of the ResourceManager."};
inline const FoldersKey kStoreFolder{"heddle.store.dir", "${hadoop.tmp.dir}",
                                     "The ResourceManager keeps its state in `heddle-store` here."};
inline const TextKey kStoreClass{"yarn.resourcemanager.store.class", "",
                                 "`ZKRMStateStore` means ZooKeeper, which HA always uses. Hadoop's "
                                 "stores on disk mean RocksDB."};
inline const TextKey kManagerId{"yarn.resourcemanager.ha.id", "",
                                "Which of the ids this is. Unset means the one on this machine."};
inline const BoolKey kAutomaticFailover{
    "yarn.resourcemanager.ha.automatic-failover.enabled", "true",
    "If false, a standby takes over only on `yarn rmadmin -transitionToActive`."};
inline const ListKey kZooAddress{"hadoop.zk.address", "",
                                 "ZooKeeper's servers, each as host:port."};
inline const DurationKey kZooTimeout{
    "hadoop.zk.timeout-ms", "10000", 1ms, 1ms,
    "An active ResourceManager that ZooKeeper has not heard for this long is replaced."};
inline const TextKey kZooAcl{"hadoop.zk.acl", "",
                             "The ACL of new nodes, as scheme:id:rights,... or @FILE. Unset means "
                             "those who hold the credentials."};
inline const TextKey kZooAuth{"hadoop.zk.auth", "",
                              "Credentials for ZooKeeper, as scheme:secret,... or @FILE. With no "
                              "ACL either, Heddle makes a password."};
inline const TextKey kZooParent{"yarn.resourcemanager.zk-state-store.parent-path", "/rmstore",
                                "The store in ZooKeeper is `heddle` beneath this."};
inline const SizeKey kZooRecordSize{
    "yarn.resourcemanager.zk-max-znode-size.bytes", "1048576", 1,
    "The largest write to ZooKeeper. A submission may take three quarters of it."};
inline const DurationKey kReportWait{
    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "10000", 1ms, 0ms,
    "After a restart, the longest that new ApplicationMasters and queues near their limits wait "
    "for all nodes to report."};
inline const DurationKey kMasterExpiry{"yarn.am.liveness-monitor.expiry-interval-ms", "900000", 1ms,
                                       1ms, "An ApplicationMaster this silent has failed."};
inline const DurationKey kNodeExpiry{"yarn.nm.liveness-monitor.expiry-interval-ms", "600000", 1ms,
                                     1ms, "A node this silent is lost."};
inline const DurationKey kGrantExpiry{
    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "600000", 1ms, 1ms,
    "A container not started in this time is taken back."};
inline const DurationKey kHeartbeatInterval{
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "1000", 1ms, 1ms,
    "How often a node says that it lives. No work waits for it. It doubles at 4,000 nodes, and "
    "again each time that they double."};
inline const DurationKey kMasterKeyRoll{
    "yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs", "86400", 1s, 1s,
    "How often the key of ApplicationMasters' tokens changes."};
inline const DurationKey kNodeKeyRoll{
    "yarn.resourcemanager.nm-tokens.master-key-rolling-interval-secs", "86400", 1s, 1s,
    "How often the key of node tokens changes."};
inline const DurationKey kContainerKeyRoll{
    "yarn.resourcemanager.container-tokens.master-key-rolling-interval-secs", "86400", 1s, 1s,
    "How often the key of container tokens changes."};

// The NodeManager.

inline const TextKey kNodeHost{"yarn.nodemanager.hostname", "localhost",
                               "The host in the NodeManager's addresses. With a credential and a "
                               "ResourceManager off loopback, unset means 0.0.0.0."};
inline const TextKey kNodeBindHost{"yarn.nodemanager.bind-host", "",
                                   "Where it listens, if not on that host."};
inline const AddressKey kNodeAddress{"yarn.nodemanager.address", "${yarn.nodemanager.hostname}:0",
                                     "Serves ApplicationMasters. Port 0 takes a free one."};
inline const AddressKey kNodeWebAddress{
    "yarn.nodemanager.webapp.address", "${yarn.nodemanager.hostname}:8042",
    "Serves REST, metrics and logs. If it is unset and the port is taken, a free one does."};
inline const SizeKey kNodeMemory{
    "yarn.nodemanager.resource.memory-mb", "-1", SizeKey::kMb,
    "Memory for containers. -1 means 80% of the machine's, or with detection off 8192."};
inline const IntKey kNodeVcores{
    "yarn.nodemanager.resource.cpu-vcores", "-1", 1,
    "Vcores for containers. -1 means the machine's logical processors, or with detection off 8."};
inline const BoolKey kDetectHardware{"yarn.nodemanager.resource.detect-hardware-capabilities",
                                     "true", "A size that is not set comes from the machine."};
inline const BoolKey kPhysicalCheck{"yarn.nodemanager.pmem-check-enabled", "true",
                                    "A container that uses more memory than its size is killed."};
inline const BoolKey kVirtualCheck{"yarn.nodemanager.vmem-check-enabled", "false",
                                   "So is one that maps too much address space."};
inline const RealKey kVirtualRatio{"yarn.nodemanager.vmem-pmem-ratio", "2.1", 1, 1e6,
                                   "How many times its size that is."};
inline const DurationKey kMonitorInterval{"yarn.nodemanager.container-monitor.interval-ms", "1000",
                                          1ms, 1ms, "How often a container's memory is measured."};
inline const BoolKey kUseCgroups{
    "heddle.nodemanager.cgroups.enabled", "true",
    "Each container gets a control group beneath the daemon's, if the daemon may make one."};
inline const IntKey kMaxProcesses{"heddle.nodemanager.cgroups.max-processes", "16384", 1,
                                  "The most processes and threads in one container."};
inline const BoolKey kStrictCpu{
    "yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage", "false",
    "A container gets only its vcores' part of the processors, even if they are idle."};
inline const TextKey kSharedAccount{
    "yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user", "",
    "A NodeManager that is root runs all containers as this account, not as their users'."};
inline const BoolKey kUsesSharedAccount{
    "yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", "",
    "True without a `local-user` means `nobody`. False sets `local-user` aside."};
inline const IntKey kMinUserId{
    "heddle.nodemanager.min-user-id", "1000", 1,
    "A name that comes from another machine may not have an account below this."};
inline const BoolKey kDiskCheck{"yarn.nodemanager.disk-health-checker.enable", "true",
                                "Folders that are full or cannot be written are left out."};
inline const DurationKey kDiskInterval{"yarn.nodemanager.disk-health-checker.interval-ms", "10000",
                                       1ms, 1ms, "How often they are checked."};
inline const RealKey kDiskFull{
    "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "90", 0, 100,
    "A disk is full above this."};
inline const RealKey kDiskUsable{
    "yarn.nodemanager.disk-health-checker.disk-utilization-watermark-low-per-disk-percentage",
    "100", 0, 100, "A disk that was full stays so above this too."};
inline const SizeKey kDiskMinFree{"yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb",
                                  "0", SizeKey::kMb, "A disk is also full with less free."};
inline const RealKey kMinGoodDisks{
    "yarn.nodemanager.disk-health-checker.min-healthy-disks", "0.25", 0, 1,
    "With a smaller part of its local or log folders left, the node is unhealthy."};
inline const ListKey kHealthScripts{"yarn.nodemanager.health-checker.scripts", "script",
                                    "The names of the health scripts."};
inline const TextKey kHealthScript{
    "yarn.nodemanager.health-checker.<name>.path", "",
    "The node is unhealthy while this prints a line that starts with ERROR, or takes too long."};
inline const TextKey kHealthArguments{"yarn.nodemanager.health-checker.<name>.opts", "",
                                      "Its arguments, with commas between."};
inline const DurationKey kHealthOwnInterval{"yarn.nodemanager.health-checker.<name>.interval-ms",
                                            "", 1ms, 1ms, "How often it is run."};
inline const DurationKey kHealthOwnTimeout{"yarn.nodemanager.health-checker.<name>.timeout-ms", "",
                                           1ms, 1ms, "How long it may take."};
inline const DurationKey kHealthInterval{"yarn.nodemanager.health-checker.interval-ms", "600000",
                                         1ms, 1ms,
                                         "How often health scripts run, unless they set it."};
inline const DurationKey kHealthTimeout{"yarn.nodemanager.health-checker.timeout-ms", "1200000",
                                        1ms, 1ms, "How long they may take, unless they set it."};
inline const BoolKey kHealthFirst{"yarn.nodemanager.health-checker.run-before-startup", "false",
                                  "The node is unhealthy until its scripts have run."};
inline const TextKey kLabelProvider{
    "yarn.nodemanager.node-labels.provider", "",
    "With `config`, the node has the label in its configured-node-partition."};
inline const TextKey kNodeLabel{"yarn.nodemanager.node-labels.provider.configured-node-partition",
                                "", "The node's label."};
inline const FoldersKey kLocalFolders{"yarn.nodemanager.local-dirs",
                                      "${hadoop.tmp.dir}/nm-local-dir",
                                      "Caches and containers' working folders."};
inline const BoolKey kNodeRecovery{"yarn.nodemanager.recovery.enabled", "true",
                                   "Containers outlive a crash of the NodeManager."};
inline const BoolKey kNodeSupervised{"yarn.nodemanager.recovery.supervised", "false",
                                     "They also outlive its SIGTERM, as it will be started again."};
inline const FoldersKey kNodeStoreFolder{
    "yarn.nodemanager.recovery.dir", "${yarn.nodemanager.local-dirs}",
    "The NodeManager keeps its state in `heddle-node` in one of these."};
inline const TextKey kLogRoot{"yarn.log.dir", "${hadoop.tmp.dir}/logs", "Holds the log folders."};
inline const FoldersKey kLogFolders{"yarn.nodemanager.log-dirs", "${yarn.log.dir}/userlogs",
                                    "Containers' logs."};
inline const DurationKey kLogRetention{
    "yarn.nodemanager.log.retain-seconds", "10800", 1s, 0s,
    "How long logs outlive their application, unless they are aggregated."};
inline const BoolKey kAggregation{"yarn.log-aggregation-enable", "false",
                                  "When an application ends, each node uploads its logs."};
inline const TextKey kRemoteLogs{"yarn.nodemanager.remote-app-log-dir", "/tmp/logs",
                                 "Where to, as a URL or a path in `fs.defaultFS`."};
inline const TextKey kRemoteSuffix{"yarn.nodemanager.remote-app-log-dir-suffix", "logs",
                                   "Part of the name of each user's folder there."};
inline const TextKey kOwnRemoteLogs{"yarn.log-aggregation.TFile.remote-app-log-dir",
                                    "${yarn.nodemanager.remote-app-log-dir}",
                                    "Overrides `yarn.nodemanager.remote-app-log-dir`."};
inline const TextKey kOwnRemoteSuffix{"yarn.log-aggregation.TFile.remote-app-log-dir-suffix",
                                      "${yarn.nodemanager.remote-app-log-dir-suffix}-tfile",
                                      "Overrides that suffix."};
inline const ListKey kLogFormats{"yarn.log-aggregation.file-formats", "TFile",
                                 "Must include `TFile`, which is what Heddle writes."};
inline const TextKey kLogCodec{"yarn.nodemanager.log-aggregation.compression-type", "none",
                               "`none` or `gz`."};
inline const BoolKey kLogMonitor{"yarn.nodemanager.container-log-monitor.enable", "false",
                                 "A container whose logs pass their limit is killed."};
inline const DurationKey kLogMonitorInterval{"yarn.nodemanager.container-log-monitor.interval-ms",
                                             "60000", 1ms, 1ms, "How often they are measured."};
inline const SizeKey kLogFolderLimit{"yarn.nodemanager.container-log-monitor.dir-size-limit-bytes",
                                     "1000000000", 1, "The limit for a container's log folder."};
inline const SizeKey kLogTotalLimit{"yarn.nodemanager.container-log-monitor.total-size-limit-bytes",
                                    "10000000000", 1, "The same. A container has one log folder."};
inline const DurationKey kDeleteDelay{"yarn.nodemanager.delete.debug-delay-sec", "0", 1s, -1s,
                                      "How long working folders outlive their use. -1 keeps them."};
inline const DurationKey kKillGrace{"yarn.nodemanager.sleep-delay-before-sigkill.ms", "250", 1ms,
                                    0ms, "The time from SIGTERM to SIGKILL."};
inline const ListKey kEnvironmentWhitelist{
    "yarn.nodemanager.env-whitelist",
    "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR,CLASSPATH_PREPEND_DISTCACHE,"
    "HADOOP_YARN_HOME,HADOOP_MAPRED_HOME,HADOOP_HOME,PATH,LANG,TZ",
    "The NodeManager's variables that containers inherit."};
inline const ListKey kAdminEnvironment{"yarn.nodemanager.admin-env",
                                       "MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX",
                                       "NAME=value pairs for every container."};
inline const TextKey kUserHome{"yarn.nodemanager.user-home-dir", "/home/", "Containers' $HOME."};
inline const SizeKey kCacheSize{"yarn.nodemanager.localizer.cache.target-size-mb", "10240",
                                SizeKey::kMb, "Above this, unused cached files are removed."};
inline const IntKey kFetchThreads{"yarn.nodemanager.localizer.fetch.thread-count", "4", 1,
                                  "How many files are localized at once."};
inline const SizeKey kMaxUnpackedSize{
    "heddle.nodemanager.max-unpacked-size", "64g", 1,
    "The most that one download may have, or one archive unpack to."};
inline const ListKey kAuxServices{"yarn.nodemanager.aux-services", "",
                                  "`mapreduce_shuffle` is the one that is served."};
inline const PortKey kShufflePort{"mapreduce.shuffle.port", "13562",
                                  "Serves map output. 0 takes a free port."};
inline const BoolKey kShuffleKeepAlive{"mapreduce.shuffle.connection-keep-alive.enable", "false",
                                       "Keep connections open even if reducers do not ask."};

}  // namespace heddle::keys
