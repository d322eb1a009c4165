"""Grants a second that one ResourceManager holds on one core, under the load generator."""

import argparse
import json
import os
from typing import Any

from harness import Cluster, load, procfs, queue_files
from report import Table

_FAN_OUT = 10
_WARM_UP_S = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nodes", type=int, default=50_000, help="each with room for 8 containers")
    parser.add_argument("--applications", type=int, default=10_000, help="they fill 95%% of that")
    parser.add_argument("--depth", type=int, default=3, help=f"there are {_FAN_OUT}^DEPTH queues")
    parser.add_argument(
        "--scheduler", choices=["fair", "capacity"], default="fair", help="with equal shares"
    )
    parser.add_argument("--batch", type=int, default=10, help="grants in each allocate call")
    parser.add_argument(
        "--rate",
        type=int,
        default=100_000,
        help="the paced phases offer half of it, and three times",
    )
    parser.add_argument("--seconds", type=int, default=60, help="flat out; the rest take a third")


def run(options: argparse.Namespace) -> Table:
    short_s = max(1, options.seconds // 3)
    phases = [
        ("warm-up", 0, min(_WARM_UP_S, options.seconds)),
        ("flat out", 0, options.seconds),
        ("half rate", options.rate // 2, short_s),
        ("overload", options.rate * 3, short_s),
        ("half rate again", options.rate // 2, short_s),
    ]
    *others, own_core = sorted(os.sched_getaffinity(0))
    leaves, site = _queues(options.scheduler, options.depth)
    # The daemon's threads inherit the one core.
    os.sched_setaffinity(0, [own_core])
    with Cluster(nodes=0, **site) as cluster:
        os.sched_setaffinity(0, others or [own_core])
        manager = cluster.resourcemanager
        counts = {name: getattr(options, name) for name in ("nodes", "applications", "batch")}
        command = load.command(cluster, [phase[1:] for phase in phases], leaves, **counts)
        lines = cluster.run(command, timeout_s=600 + 3 * options.seconds).stdout.splitlines()
        peak_mb = round(procfs.peak_resident_mb(manager.process.pid))
        silent = manager.process.stderr.count("is silent")
    rows = {name: json.loads(line) for (name, _, _), line in zip(phases, lines, strict=True)}
    return Table(
        [{"phase": name, **row} for name, row in rows.items()][1:],
        [
            f"{options.nodes:,} nodes on gRPC, ten to a connection.",
            f"{options.applications:,} AMs on Hadoop RPC, in {len(leaves):,} queues.",
            f"A call gives back {options.batch} containers, and gets as many.",
            f"The RM's memory peaked at {peak_mb} MB, and it found {silent} nodes silent.",
        ],
        summary={
            "nodes": options.nodes,
            "grants_per_s": rows["flat out"]["grants_per_s"],
            "peak_memory_mb": peak_mb,
            "allocate_p99_ms": rows["half rate"]["p99_ms"],
            "silent_nodes": silent,
        },
    )


def _queues(scheduler: str, depth: int) -> tuple[list[str], dict[str, Any]]:
    """The leaves, and a cluster's options."""
    names = [f"q{number}" for number in range(_FAN_OUT)]
    level, elements = ["root"], ""
    keys: dict[str, str | int] = {"maximum-applications": 1_000_000}
    for _ in range(depth):
        elements = "".join(f'<queue name="{name}">{elements}</queue>' for name in names)
        keys |= {f"{parent}.queues": ",".join(names) for parent in level}
        level = [f"{parent}.{name}" for parent in level for name in names]
        keys |= {f"{path}.capacity": 100 // _FAN_OUT for path in level}
    if scheduler == "fair":
        return level, {"settings": queue_files.FAIR, "files": queue_files.fair(elements)}
    return level, {"settings": queue_files.CAPACITY, "files": queue_files.capacity(keys)}
