"""Grants a second in the core alone, by scheduler, and the costs of admission and refresh."""

import argparse
import json
import statistics
import subprocess
import sys

from harness import tools
from report import Table

_PROGRAM = tools.REPOSITORY / "build/bench/core_bench"
_SCHEDULERS = ("fair", "drf", "capacity", "dominant", "fifo")
# Nodes, leaf queues and applications.
_LARGE = (10_000, 1_000, 10_000)
_SMALL = (1_000, 100, 1_000)
_MANY_QUEUES = (10_000, 5_000, 10_000)
# Some start, and over 10,000 are left to wait.
_SUBMITTED = 13_000

Figures = dict[str, float]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="runs of each case")
    parser.add_argument("--seconds", type=float, default=2, help="the length of a run")


def _measure(scheduler: str, options: argparse.Namespace) -> dict[str, Figures]:
    """Medians by case. The cases alternate, so that the machine's drift touches all alike."""
    seconds = options.seconds
    cases = {
        "steady": ("steady", *_LARGE, seconds, 0),
        "small steady": ("steady", *_SMALL, seconds, 0),
        "backlog": ("backlog", *_LARGE, seconds, 0),
        "small backlog": ("backlog", *_SMALL, seconds, 0),
        "waiting": ("backlog", *_LARGE, 3 * seconds, _SUBMITTED),
        "refresh": ("steady", *_MANY_QUEUES, 0.1, 0),
    }
    runs: dict[str, list[Figures]] = {name: [] for name in cases}
    for _ in range(options.rounds):
        for name, arguments in cases.items():
            command = [str(word) for word in (_PROGRAM, scheduler, *arguments)]
            runs[name].append(json.loads(subprocess.check_output(command)))
    return {
        name: {key: statistics.median(each[key] for each in figures) for key in figures[0]}
        for name, figures in runs.items()
    }


def run(options: argparse.Namespace) -> Table:
    if not _PROGRAM.exists():
        sys.exit(f"{_PROGRAM} does not exist: run `make build-tests` first")
    rows = []
    for scheduler in _SCHEDULERS:
        print(f"Measuring {scheduler}...", file=sys.stderr)
        cases = _measure(scheduler, options)
        rate = {name: figures["grants_per_s"] for name, figures in cases.items()}
        row: dict[str, str | float] = {"scheduler": scheduler}
        for load in ("steady", "backlog"):
            row[f"{load}_grants_per_s"] = round(rate[load])
            row[f"{load}_cost_ratio"] = round(rate[f"small {load}"] / rate[load], 2)
        row["waiting"] = cases["waiting"]["waiting"]
        row["admission_cost"] = f"{cases['waiting']['admission_cost']:+.1%}"
        row["refresh_s"] = cases["refresh"]["refresh_s"]
        rows.append(row)
    return Table(
        rows,
        [
            "Grants: {:,} nodes, {:,} leaf queues, {:,} applications.".format(*_LARGE),
            "Cost ratio: the time for a grant, over that in a cluster a tenth the size.",
            "Admission cost: a backlog's grant with that many AMs held back, over one with none.",
            f"Refresh: from the files to the last grant, with {_MANY_QUEUES[1]:,} leaf queues.",
            f"Medians of {options.rounds} runs, in processor time of one thread.",
        ],
    )
