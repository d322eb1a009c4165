"""The two implementations of YARN that a cluster can run."""

import enum

from harness.daemons import Daemon, HadoopDaemon, HeddleDaemon
from harness.site_files import Settings

_HADOOP_SETTINGS: Settings = {
    # By default Hadoop grants one container per node per second.
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
    "yarn.scheduler.fair.assignmultiple": "true",
    "yarn.scheduler.fair.dynamic.max.assign": "false",
    # By default Fair notices new demand only twice a second.
    "yarn.scheduler.fair.update-interval-ms": 10,
    # By default it kills a JVM for its address space.
    "yarn.nodemanager.vmem-check-enabled": "false",
    # By default it ignores the size of its nodes for its first ten seconds.
    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": 0,
    # These folders would be in /tmp.
    "yarn.node-labels.fs-store.root-dir": "file://${hadoop.tmp.dir}/node-labels",
    "yarn.node-attribute.fs-store.root-dir": "file://${hadoop.tmp.dir}/node-attributes",
}

# The defaults reach a higher peak speed than the tests' options. vfork saves a helper process.
BEST_JVM = ("-Djdk.lang.Process.launchMechanism=VFORK",)

# Its fastest. Heddle has its own store, whatever class is named.
HADOOP_STORE: Settings = {
    "yarn.resourcemanager.leveldb-state-store.path": "${hadoop.tmp.dir}/leveldb",
    "yarn.resourcemanager.recovery.enabled": "true",
    "yarn.resourcemanager.store.class": (
        "org.apache.hadoop.yarn.server.resourcemanager.recovery.LeveldbRMStateStore"
    ),
}


class Peer(enum.StrEnum):
    HEDDLE = "heddle"
    HADOOP = "hadoop"

    @property
    def daemon(self) -> type[Daemon]:
        return HadoopDaemon if self is Peer.HADOOP else HeddleDaemon

    @property
    def settings(self) -> Settings:
        """The tuning that this peer needs. Heddle is tested with none."""
        return _HADOOP_SETTINGS if self is Peer.HADOOP else {}
