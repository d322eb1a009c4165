"""Live makespans on Heddle, beside those that `heddle sim` gives for the same history."""

import argparse
import json
import sys
from collections.abc import Callable
from datetime import datetime

from harness import Cluster, bursts, heddle, reports
from report import Table

_SEEDS = 10


def _stock(*kinds: tuple[int, int, int]) -> Callable[[Cluster], None]:
    """Each kind is a number of jobs, the tasks of each, and the seconds of a task."""

    def run_all(cluster: Cluster) -> None:
        clients = [bursts.start_stock(cluster, n, tasks, f"sleep {s}") for n, tasks, s in kinds]
        for client in clients:
            bursts.await_stock(client)

    return run_all


_WORKLOADS: dict[str, Callable[[Cluster], None]] = {
    "burst": _stock((12, 4, 5)),
    "mixed": _stock((3, 16, 2), (6, 1, 10), (4, 4, 4)),
    "mapreduce and spark": lambda cluster: bursts.run_real(cluster, pairs=4),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="only the workloads whose names start so")


def _compare(name: str) -> dict[str, str | float]:
    print(f"Running {name}...", file=sys.stderr)
    with Cluster() as cluster:
        _WORKLOADS[name](cluster)
        jobs = reports.await_all_ended(cluster)
        history = cluster.root / "history.json"
        history.write_text(json.dumps({"applications": jobs}))
        options = ("--nodes=2", "--node-size=4g,8", "--policy=safe", f"--seeds={_SEEDS}", "--json")
        (variant,) = json.loads(cluster.run(heddle("sim", history, *options)).stdout)["variants"]

    def times(key: str) -> list[float]:
        return [datetime.fromisoformat(job[key]).timestamp() for job in jobs]

    live = max(times("finish_time")) - min(times("submit_time"))
    simulated = variant["mean"]["makespan_s"]
    return {
        "workload": name,
        "jobs": len(jobs),
        "live_s": round(live, 1),
        "simulated_s": round(simulated, 1),
        "error": f"{simulated / live - 1:+.1%}",
    }


def run(options: argparse.Namespace) -> Table:
    names = [name for name in _WORKLOADS if name.startswith(tuple(options.names or [""]))]
    if not names:
        sys.exit(f"The workloads are {', '.join(_WORKLOADS)}")
    return Table(
        [_compare(name) for name in names],
        [
            "One live run on two 4 GB nodes, under the Fair Scheduler.",
            f"The simulator has each job's measured times, and gives the mean of {_SEEDS} seeds.",
        ],
    )
