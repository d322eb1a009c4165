"""Time to list applications: many over REST, and a few with each peer's own command."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

from harness import Peer, heddle, site_files, wait_until, web, yarn
from harness.cluster import Cluster
from harness.rest import CLUSTER, Rest
from report import Figure, Report

_FEW = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--applications", type=int, default=10_000, help="all of them waiting")
    parser.add_argument("--rounds", type=int, default=10, help="after as many of warm-up")


def run(options: argparse.Namespace) -> Report:
    own, hadoop = (_measure(peer, options) for peer in (Peer.HEDDLE, Peer.HADOOP))
    return Report(
        [Figure(name, "ms", own[name], hadoop[name]) for name in own],
        [f"Medians of {options.rounds}, with no nodes. Replies are read but not parsed."],
    )


def _median_ms(action: Callable[[], object], rounds: int) -> float:
    samples = []
    for _ in range(2 * rounds):
        start = time.monotonic()
        action()
        samples.append((time.monotonic() - start) * 1000)
    return statistics.median(samples[rounds:])


def _measure(peer: Peer, options: argparse.Namespace) -> dict[str, float]:
    print(f"Measuring {peer}...", file=sys.stderr)
    files = {"log4j.properties": site_files.log4j("WARN")}
    command = heddle("app", "list") if peer is Peer.HEDDLE else yarn("application", "-list")
    figures = {}
    with Cluster(peer, nodes=0, files=files, jvm_options=()) as cluster:
        rest, listed = Rest.of(cluster), 0
        for count in (_FEW, options.applications):
            for _ in range(listed, count):
                last = rest.submit("true")
            listed, state = count, f"apps/{last}/state"
            wait_until(lambda: rest.get(state)["state"] == "ACCEPTED", "the last")  # noqa: B023
            figures[f"REST, {count:,} applications"] = _median_ms(
                lambda: web.request(rest.port, f"{CLUSTER}/apps"), options.rounds
            )
            figures[f"Command, {count:,} applications"] = _median_ms(
                lambda: cluster.run(command), 3
            )
    return figures
