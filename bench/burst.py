"""Twelve jobs at once on two small nodes, on Heddle and on Hadoop at each AM share."""

import argparse
import statistics
import sys
from dataclasses import dataclass

from harness import Cluster, Peer, bursts, queue_files, site_files
from report import Table

_JOBS, _TASKS, _TASK = 12, 4, "sleep 5"
# Hadoop's own, in place of the harness's tuning.
_UNTUNED = {"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 1000}


@dataclass
class _Setup:
    peer: Peer
    scheduler: str
    share: float
    is_tuned: bool = False


# The cluster has room for eight containers, so shares of 0.25, 0.375 and 0.5 allow two to four AMs.
_SETUPS = [
    _Setup(Peer.HEDDLE, "capacity", 0.1),
    _Setup(Peer.HEDDLE, "capacity", 1),
    _Setup(Peer.HEDDLE, "fair", -1),
    _Setup(Peer.HADOOP, "capacity", 0.1),
    *(
        _Setup(Peer.HADOOP, scheduler, share, is_tuned=True)
        for scheduler in ("capacity", "fair")
        for share in (0.25, 0.375, 0.5)
    ),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=1, help="runs of each case, 12 min a round")


def _measure(setup: _Setup) -> tuple[float, float]:
    """The makespan and the mean job time."""
    print(f"Running {setup.peer}, {setup.scheduler} at {setup.share}...", file=sys.stderr)
    is_hadoop = setup.peer is Peer.HADOOP
    settings = {
        **(queue_files.FAIR if setup.scheduler == "fair" else queue_files.CAPACITY),
        **(_UNTUNED if is_hadoop and not setup.is_tuned else {}),
    }
    files = {"log4j.properties": site_files.log4j("WARN")}
    if setup.scheduler == "fair":
        files |= queue_files.fair(f"<queueMaxAMShareDefault>{setup.share}</queueMaxAMShareDefault>")
    else:
        share = {"maximum-am-resource-percent": str(setup.share)}
        files |= queue_files.capacity(
            {"root.queues": "default", "root.default.capacity": 100, **share}
        )
    with Cluster(setup.peer, settings=settings, files=files) as cluster:
        if is_hadoop:
            bursts.await_stock(bursts.start_stock(cluster, 2, _TASKS, "true"))
        jobs = bursts.await_stock(bursts.start_stock(cluster, _JOBS, _TASKS, _TASK))
    return (
        max(job.ended_s for job in jobs) - min(job.submitted_s for job in jobs),
        statistics.mean(job.ended_s - job.submitted_s for job in jobs),
    )


def run(options: argparse.Namespace) -> Table:
    rounds = [[_measure(setup) for setup in _SETUPS] for _ in range(options.rounds)]
    rows: list[dict[str, str | float]] = [
        {
            "peer": f"{setup.peer}{', tuned' if setup.is_tuned else ''}",
            "scheduler": setup.scheduler,
            "am_share": setup.share,
            "makespan_s": round(statistics.median(makespan for makespan, _ in runs), 1),
            "mean_job_s": round(statistics.median(mean for _, mean in runs), 1),
        }
        for setup, *runs in zip(_SETUPS, *rounds, strict=True)
    ]
    return Table(
        rows,
        [
            f"{_JOBS} jobs of a Java AM and {_TASKS} x `{_TASK}`, 1 GB each, on two 4 GB nodes.",
            "Hadoop is warmed up with two jobs. Heddle has seen none.",
            f"Medians of {options.rounds} runs.",
        ],
    )
