"""Time from submit to the AM running and from ask to grant, and an idle RM's memory."""

import argparse
import collections
import math
import statistics
import sys
from pathlib import Path

from harness import Cluster, Peer, java, procfs, site_files
from harness.jars import STOCK_SOURCES, build_jar
from report import Figure, Report

_TIMINGS = {"submit": "Submit to AM running", "ask": "Ask to grant", "call": "Empty allocate call"}
_POLL_US = 1000
_TIMEOUT_S = 3600


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--samples", type=_positive, default=200, help="timed rounds")
    parser.add_argument("--warm-up", type=_positive, default=300, help="rounds before those")
    parser.add_argument(
        "--heartbeat-ms", type=_positive, default=100, help="Hadoop's node heartbeat interval"
    )


def run(options: argparse.Namespace) -> Report:
    heddle, hadoop = _measure(Peer.HEDDLE, options), _measure(Peer.HADOOP, options)
    return Report(
        [Figure(name, unit, value, hadoop[name, unit]) for (name, unit), value in heddle.items()],
        [
            f"Two nodes. {options.samples} samples, after {options.warm_up} rounds of warm-up.",
            f"One stock client, which polls for a grant every {_POLL_US / 1000:g} ms.",
            f"Hadoop: Fair scheduler, {options.heartbeat_ms} ms heartbeats, no limit on grants per"
            f" heartbeat, demand updated every {_update_ms(options)} ms, warnings-only logs.",
            "Hadoop runs without libhadoop.so, which would about halve its cost of a launch.",
        ],
    )


def _update_ms(options: argparse.Namespace) -> int:
    """Fair sees an ask only at its next update, so that must keep up with the heartbeats."""
    return min(int(options.heartbeat_ms), 10)


def _measure(peer: Peer, options: argparse.Namespace) -> dict[tuple[str, str], float]:
    """Each figure for one peer, by name and unit."""
    print(f"Measuring {peer}...", file=sys.stderr)
    jar = build_jar("bench", STOCK_SOURCES / "heddle/client", Path(__file__).parent / "src")
    arguments = (options.warm_up, options.samples, _POLL_US, options.heartbeat_ms)
    tuning = {
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": options.heartbeat_ms,
        "yarn.scheduler.fair.update-interval-ms": _update_ms(options),
    }

    with Cluster(
        peer,
        settings=tuning if peer is Peer.HADOOP else {},
        files={"log4j.properties": site_files.log4j("WARN")},
        # The JVM's own defaults, which reach a higher peak speed than the tests' options.
        jvm_options=(),
    ) as cluster:
        fresh_mb = procfs.resident_mb(cluster.resourcemanager.process.pid)
        client = cluster.run(
            java("heddle.bench.Latency", *arguments, jar=jar), timeout_s=_TIMEOUT_S
        )
        used_mb = procfs.resident_mb(cluster.resourcemanager.process.pid)
        samples_ms = collections.defaultdict(list)
        for kind, nanoseconds in map(str.split, client.stdout.splitlines()):
            samples_ms[kind].append(int(nanoseconds) / 1e6)

    figures = {}
    for kind, name in _TIMINGS.items():
        ordered = sorted(samples_ms[kind])
        figures[f"{name}, median", "ms"] = statistics.median(ordered)
        figures[f"{name}, p99", "ms"] = ordered[math.ceil(0.99 * len(ordered)) - 1]
    figures["Idle RM resident, at start", "MB"] = fresh_mb
    figures["Idle RM resident, after the run", "MB"] = used_mb
    return figures
