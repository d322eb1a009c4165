"""Simulated makespans of the default admission policy, `reserve` and every static AM share."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import tools
from report import Table

_WORKLOADS = Path(__file__).parent / "workloads"
_PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"
_SCHEDULERS = {
    "fair": f"{_PACKAGE}.fair.FairScheduler",
    "capacity": f"{_PACKAGE}.capacity.CapacityScheduler",
}
_SHARES = (0.02, 0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8)

Variant = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="only the workloads whose names start so")
    parser.add_argument("--traces", type=Path, help="the folder that the trace workloads read")
    parser.add_argument("--seed", type=int, default=101, help="the first; tuning used 1 to 3")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each case")


def _mean(variant: Variant, figure: str) -> float:
    """Endless if any run left a job unfinished."""
    if any(run["unfinished"] or run["failed"] or run["refused"] for run in variant["runs"]):
        return float("inf")
    return statistics.mean(float(run[figure]) for run in variant["runs"])


def _compare(workload: Path, scheduler: str, options: argparse.Namespace) -> dict[str, str | float]:
    policies = ["safe", "reserve", *(f"static:{share}" for share in _SHARES)]
    command = [
        *(tools.HEDDLE, "sim", workload, "--json", "--conf", workload.parent),
        *("--policy", ",".join(policies), "--seed", options.seed, "--seeds", options.seeds),
        *("-D", f"yarn.resourcemanager.scheduler.class={_SCHEDULERS[scheduler]}"),
    ]
    output = subprocess.check_output([str(word) for word in command])
    safe, reserve, *statics = json.loads(output)["variants"]
    best = min(statics, key=lambda variant: _mean(variant, "makespan_s"))
    makespan = _mean(safe, "makespan_s")
    return {
        "workload": workload.stem,
        "scheduler": scheduler,
        "makespan_s": round(makespan),
        "best_share": best["name"].partition(":")[2],
        "over_best": round(makespan / _mean(best, "makespan_s"), 3),
        "over_reserve": round(makespan / _mean(reserve, "makespan_s"), 3),
        "mean_job_s": round(_mean(safe, "mean_job_s")),
        "best_mean_s": round(_mean(best, "mean_job_s")),
        "p99_job_s": round(_mean(safe, "p99_job_s")),
        "best_p99_s": round(_mean(best, "p99_job_s")),
    }


def run(options: argparse.Namespace) -> Table:
    notes = [
        f"All figures are simulated, and are means of {options.seeds} seeds from {options.seed}.",
        "over_best: the default's makespan, over that of the best static share in hindsight.",
        "best_mean_s and best_p99_s are job times under that share.",
    ]
    rows = []
    with tempfile.TemporaryDirectory(prefix="heddle-bench-") as folder:
        if options.traces:
            Path(folder, "traces").symlink_to(options.traces.resolve())
        else:
            notes.append("The trace workloads were left out: give --traces.")
        for source in sorted(_WORKLOADS.glob("*.toml")):
            is_wanted = source.name.startswith(tuple(options.names or [""]))
            if not is_wanted or (source.name.startswith("trace-") and not options.traces):
                continue
            print(f"Simulating {source.stem}...", file=sys.stderr)
            workload = Path(shutil.copy(source, folder))
            rows += [_compare(workload, scheduler, options) for scheduler in _SCHEDULERS]
    if not rows:
        sys.exit(f"No workload in {_WORKLOADS} has such a name")
    return Table(rows, notes)
