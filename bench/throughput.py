"""Grants, short containers and durable submissions a second, and what each costs the daemons."""

import argparse
import time
from pathlib import Path
from typing import Any

from harness import Cluster, Peer, Process, java, procfs, queue_files, site_files
from harness.ha import HaCluster
from harness.jars import STOCK_SOURCES, build_jar
from harness.peers import BEST_JVM, HADOOP_STORE
from report import Measures, Report, side_by_side

_LINE_MS = 20
_LARGE_NODES = {
    "yarn.nodemanager.resource.memory-mb": 1 << 20,
    "yarn.nodemanager.resource.cpu-vcores": 1024,
}
_QUEUE = {"root.queues": "default", "root.default.capacity": "100"}
_CAPACITY_TUNING = {
    "node-locality-delay": "-1",
    "per-node-heartbeat.maximum-container-assignments": "-1",
    "per-node-heartbeat.maximum-offswitch-assignments": "10000",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="each on new daemons")
    parser.add_argument("--warm-up", type=int, default=15, help="seconds")
    parser.add_argument("--seconds", type=int, default=8, help="that are measured")
    parser.add_argument(
        "--only", choices=["grants", "containers", "submissions"], help="kind of work"
    )


def run(options: argparse.Namespace) -> Report:
    return Report(
        side_by_side(lambda peer: _measure(peer, options), options.rounds),
        [
            f"One stock client, for {options.seconds} s after {options.warm_up} s of warm-up.",
            "Hadoop: 100 ms heartbeats, no limit on grants in one, and no libhadoop.so.",
            "It has a store only for submissions: ZooKeeper syncs, and its LevelDB does not.",
            "Heddle always has its own store, and syncs.",
        ],
    )


def _measure(peer: Peer, options: argparse.Namespace) -> Measures:
    is_hadoop = peer is Peer.HADOOP
    figures = {}

    def work(
        kind: str, threads: int, make: type[Cluster] = Cluster, **site: Any
    ) -> tuple[float, float]:
        """The rate, and the RM's microseconds for each."""
        site["files"] = {"log4j.properties": site_files.log4j("WARN"), **site.get("files", {})}
        jar = build_jar("bench", STOCK_SOURCES / "heddle/client", Path(__file__).parent / "src")
        with make(peer, jvm_options=BEST_JVM, **site) as cluster:
            client = cluster.spawn(
                java("heddle.bench.Throughput", kind, threads, _LINE_MS, jar=jar)
            )
            client.wait_until(lambda: client.stdout, "it began")
            marks = [_mark(cluster, client, pause) for pause in (options.warm_up, options.seconds)]
            client.kill()
        count, seconds, cpu_s = (after - before for before, after in zip(*marks, strict=True))
        return count / seconds, 1e6 * cpu_s / count

    if options.only in (None, "grants"):
        capacity = queue_files.capacity({**_QUEUE, **(_CAPACITY_TUNING if is_hadoop else {})})
        for name, scheduler, files in (
            ("Fair", queue_files.FAIR, {}),
            ("Capacity", queue_files.CAPACITY, capacity),
        ):
            rate, cost = work("grants", 4, settings={**scheduler, **_LARGE_NODES}, files=files)
            figures[f"Grants, {name}", "/s"] = rate
            figures[f"RM CPU per grant, {name}", "us"] = cost
    if options.only in (None, "containers"):
        figures["Short containers", "/s"] = work("containers", 4, settings=_LARGE_NODES)[0]
    if options.only in (None, "submissions"):
        # Fair would go through every waiting application at each update.
        calm = {"yarn.scheduler.fair.update-interval-ms": 60_000}
        if is_hadoop:
            alone = {"yarn.resourcemanager.ha.enabled": "false", **calm}
            synced = work("submissions", 16, HaCluster, managers=1, nodes=0, settings=alone)
            unsynced = work("submissions", 16, nodes=0, settings={**HADOOP_STORE, **calm})
        else:
            many = {"heddle.resourcemanager.max-active-applications": 10_000_000}
            synced = unsynced = work("submissions", 16, nodes=0, settings=many)
        figures["Submissions, against ZooKeeper", "/s"] = synced[0]
        figures["Submissions, against LevelDB", "/s"] = unsynced[0]
    return figures


def _mark(cluster: Cluster, client: Process, after_s: int) -> tuple[int, float, float]:
    """The work done, the time and the RM's CPU time."""
    time.sleep(after_s)
    if client.returncode is not None:
        raise AssertionError(client.output_tail())
    cpu_s = procfs.cpu_seconds(cluster.resourcemanager.process.pid)
    return int(client.stdout.split()[-1]), time.monotonic(), cpu_s
