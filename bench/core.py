"""Grants a second in the core alone, under each scheduler, and the time of a refresh."""

import argparse
import json
import statistics
import subprocess
import sys

from harness import tools
from report import Table

_SCHEDULERS = ("fair", "drf", "capacity", "dominant", "fifo")
_LOADS = ("steady", "backlog")
# Nodes, leaf queues and applications.
_LARGE = (10_000, 1_000, 10_000)
_SMALL = (1_000, 100, 1_000)
_MANY_QUEUES = (10_000, 5_000, 10_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="runs of each case")
    parser.add_argument("--seconds", type=float, default=2, help="the length of a run")


def run(options: argparse.Namespace) -> Table:
    program = tools.REPOSITORY / "build/bench/core_bench"
    if not program.exists():
        sys.exit(f"{program} does not exist: run `make build-tests` first")

    def median(figure: str, scheduler: str, load: str, size: tuple[int, ...], s: float) -> float:
        command = [str(word) for word in (program, scheduler, load, *size, s)]
        runs = [json.loads(subprocess.check_output(command)) for _ in range(options.rounds)]
        return statistics.median(float(each[figure]) for each in runs)

    rows = []
    for scheduler in _SCHEDULERS:
        print(f"Measuring {scheduler}...", file=sys.stderr)
        row: dict[str, str | float] = {"scheduler": scheduler}
        for load in _LOADS:
            large = median("grants_per_s", scheduler, load, _LARGE, options.seconds)
            small = median("grants_per_s", scheduler, load, _SMALL, options.seconds)
            row[f"{load}_grants_per_s"] = round(large)
            row[f"{load}_cost_ratio"] = round(small / large, 2)
        row["refresh_s"] = median("refresh_s", scheduler, "steady", _MANY_QUEUES, 0.1)
        rows.append(row)
    return Table(
        rows,
        [
            "Grants: {:,} nodes, {:,} leaf queues, {:,} applications.".format(*_LARGE),
            "Cost ratio: the time for a grant, over that in a cluster a tenth the size.",
            f"Refresh: from the files to the last grant, with {_MANY_QUEUES[1]:,} leaf queues.",
            f"Medians of {options.rounds} runs, in processor time of one thread.",
        ],
    )
