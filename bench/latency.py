"""Time from submit to the AM running, from start to running, and from ask to grant."""

import argparse
import collections
import math
import statistics
from pathlib import Path

from harness import Cluster, Peer, java, site_files
from harness.jars import STOCK_SOURCES, build_jar
from harness.peers import BEST_JVM
from report import Measures, Report, side_by_side

_TIMINGS = {
    "submit": "Submit to AM running",
    "start": "startContainers to running",
    "ask": "Ask to grant",
    "call": "Empty allocate call",
}
_POLL_US = 1000
_TIMEOUT_S = 3600


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=_positive, default=3, help="each on new daemons")
    parser.add_argument("--samples", type=_positive, default=100, help="in a round")
    parser.add_argument("--warm-up", type=_positive, default=150, help="requests before those")
    parser.add_argument(
        "--heartbeat-ms", type=_positive, default=100, help="Hadoop's node heartbeat interval"
    )


def run(options: argparse.Namespace) -> Report:
    return Report(
        side_by_side(lambda peer: _measure(peer, options), options.rounds),
        [
            f"Two nodes. {options.samples} samples, after {options.warm_up} of warm-up.",
            f"One stock client, which polls for a grant every {_POLL_US / 1000:g} ms.",
            f"Hadoop: Fair scheduler, {options.heartbeat_ms} ms heartbeats, no limit on grants per"
            f" heartbeat, demand updated every {_update_ms(options)} ms, warnings-only logs.",
            "Hadoop runs without libhadoop.so, which would about halve its cost of a launch.",
        ],
    )


def _update_ms(options: argparse.Namespace) -> int:
    """Fair sees an ask only at its next update, so that must keep up with the heartbeats."""
    return min(int(options.heartbeat_ms), 10)


def _measure(peer: Peer, options: argparse.Namespace) -> Measures:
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
        jvm_options=BEST_JVM,
    ) as cluster:
        client = cluster.run(
            java("heddle.bench.Latency", *arguments, jar=jar), timeout_s=_TIMEOUT_S
        )
        samples_ms = collections.defaultdict(list)
        for kind, nanoseconds in map(str.split, client.stdout.splitlines()):
            samples_ms[kind].append(int(nanoseconds) / 1e6)

    figures = {}
    for kind, name in _TIMINGS.items():
        ordered = sorted(samples_ms[kind])
        figures[f"{name}, median", "ms"] = statistics.median(ordered)
        figures[f"{name}, p99", "ms"] = ordered[math.ceil(0.99 * len(ordered)) - 1]
    return figures
