"""Time from `kill -9` of the ResourceManager to a new grant: by failover, and by restart."""

import argparse
import contextlib
import statistics
import sys
import time
from pathlib import Path

from harness import Cluster, Peer, Process, ha, ipc, java, site_files, wait_until
from harness.daemons import Daemon
from harness.jars import STOCK_SOURCES, build_jar
from harness.peers import HADOOP_STORE
from harness.site_files import CLIENT_ADDRESS, Settings
from report import Figure, Report

_TIMEOUT_S = 1800
_RETRY_MS = 20
_HADOOP_TUNING: Settings = {
    "yarn.client.failover-max-attempts": 100_000,
    "yarn.client.failover-sleep-base-ms": _RETRY_MS,
    "yarn.client.failover-sleep-max-ms": _RETRY_MS,
    # Each update goes through every live application.
    "yarn.scheduler.fair.update-interval-ms": 100,
}
_ON_DISK: Settings = {
    "ipc.client.connect.retry.interval": _RETRY_MS,
    "yarn.resourcemanager.connect.retry-interval.ms": _RETRY_MS,
    **HADOOP_STORE,
}
# The harness shortens this, and under HA it is also how long a client sleeps.
_STOCK_CLIENT: Settings = {"yarn.resourcemanager.connect.retry-interval.ms": 30_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--applications", type=int, default=10_000, help="in the store")
    parser.add_argument("--rounds", type=int, default=5, help="kills of each kind")


def run(options: argparse.Namespace) -> Report:
    figures = []
    for kind in ("Failover", "Restart"):
        heddle, hadoop = (_measure(peer, kind, options) for peer in (Peer.HEDDLE, Peer.HADOOP))
        figures += [Figure(f"{kind}: {name}", "ms", heddle[name], hadoop[name]) for name in heddle]
    return Report(
        figures,
        [
            f"{options.applications} stored applications, half of them live. Two nodes."
            f" {options.rounds} kills of each kind.",
            "Failover: one ZooKeeper server with a 2 s tick, and a 10 s session timeout.",
            f"Hadoop's client and nodes retry every {_RETRY_MS} ms, and it does not wait for nodes."
            " Heddle's client has the default 15 s sleep.",
            f"Restart: RocksDB against LevelDB. Both clients retry every {_RETRY_MS} ms.",
        ],
    )


def _answers(manager: Daemon) -> bool:
    with contextlib.suppress(OSError, EOFError, ipc.RemoteError):
        return bool(ipc.call(manager.port(CLIENT_ADDRESS), "getNewApplication", "bench"))
    return False


def _first_grants(client: Process) -> dict[int, float]:
    """The time of the first grant in each epoch."""
    rows = [line.split() for line in client.stdout.splitlines(keepends=True) if "\n" in line]
    return {int(epoch): int(ms) / 1000 for epoch, ms in reversed(rows)}


def _kill(cluster: Cluster, client: Process) -> tuple[float, float]:
    """The seconds until a ResourceManager answers, and until it has granted."""
    lines = client.stdout.count("\n")
    client.wait_until(lambda: client.stdout.count("\n") > lines + 200, "steady grants")
    victim = next(each for each in cluster.resourcemanagers if _answers(each))
    heir = next((each for each in cluster.resourcemanagers if each is not victim), victim)
    epoch = max(_first_grants(client))
    killed = time.time()
    victim.kill()
    if heir is victim:
        victim.start(wait=False)
    wait_until(lambda: _answers(heir), "an answer")
    answered = time.time()
    client.wait_until(lambda: max(_first_grants(client)) > epoch, "a grant")
    granted = _first_grants(client)[max(_first_grants(client))]
    if heir is not victim:
        victim.start(wait=False)
        wait_until(lambda: ha.state_of(victim) == "STANDBY", "it to stand by")
    return answered - killed, granted - killed


def _measure(peer: Peer, kind: str, options: argparse.Namespace) -> dict[str, float]:
    print(f"Measuring {peer}: {kind}...", file=sys.stderr)
    jar = build_jar("bench", STOCK_SOURCES / "heddle/client", Path(__file__).parent / "src")
    settings = {
        "yarn.resourcemanager.max-completed-applications": options.applications,
        "yarn.am.liveness-monitor.expiry-interval-ms": _TIMEOUT_S * 1000,
        **(_STOCK_CLIENT if kind == "Failover" else _ON_DISK),
        **(_HADOOP_TUNING if peer is Peer.HADOOP else {}),
    }
    files = {"log4j.properties": site_files.log4j("WARN")}
    make = ha.HaCluster if kind == "Failover" else Cluster
    with make(peer, settings=settings, files=files, jvm_options=()) as cluster:
        client = cluster.spawn(java("heddle.bench.Failover", options.applications, jar=jar))
        wait_until(lambda: client.stdout or client.returncode, "the store to fill", _TIMEOUT_S)
        rounds = [_kill(cluster, client) for _ in range(options.rounds)]
    answers, grants = zip(*rounds, strict=True)
    return {
        "first answer, median": 1000 * statistics.median(answers),
        "first grant, median": 1000 * statistics.median(grants),
        "first grant, worst": 1000 * max(grants),
    }
