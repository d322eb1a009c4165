"""Each daemon's time to ready, and its memory when idle."""

import argparse
import time

from harness import Cluster, Peer, procfs, site_files
from harness.daemons import Daemon
from report import Measures, Report, side_by_side

_POLL_S = 0.001
_IDLE_S = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=5, help="each on new daemons")


def run(options: argparse.Namespace) -> Report:
    return Report(
        side_by_side(_measure, options.rounds),
        [
            "A ResourceManager is ready when it serves, and a NodeManager when it has joined.",
            f"Memory is resident, {_IDLE_S} s later. A node's includes its helper process.",
            "Hadoop's JVMs have their default options.",
        ],
    )


def _start_ms(daemon: Daemon) -> float:
    start = time.monotonic()
    daemon.start(wait=False)
    while not daemon.is_ready() and daemon.process.returncode is None:
        time.sleep(_POLL_S)
    elapsed_s = time.monotonic() - start
    daemon.wait_ready()
    return 1000 * elapsed_s


def _measure(peer: Peer) -> Measures:
    files = {"log4j.properties": site_files.log4j("WARN")}
    cluster = Cluster(peer, nodes=1, files=files, jvm_options=())
    try:
        figures = {
            ("RM, time to ready", "ms"): _start_ms(cluster.resourcemanager),
            ("NodeManager, time to ready", "ms"): _start_ms(cluster.nodemanagers[0]),
        }
        time.sleep(_IDLE_S)
        manager = cluster.resourcemanager.process.pid
        figures["RM, idle", "MB"] = procfs.resident_mb(manager)
        figures["NodeManager, idle", "MB"] = sum(
            procfs.resident_mb(pid) for pid in cluster.pids() if pid != manager
        )
        return figures
    finally:
        cluster.close()
