"""Jobs that come together, with more AMs than a cluster has room for. Each AM and task is 1 GB."""

from dataclasses import dataclass

from harness import spark
from harness.commands import mapreduce_example, stock
from harness.process import Process
from harness.workspace import Workspace

_TIMEOUT_S = 600


@dataclass
class Job:
    id: str
    submitted_s: float
    ended_s: float


def start_stock(workspace: Workspace, jobs: int, tasks: int, command: str) -> Process:
    """Each job is a Java AM on Hadoop's client libraries, which runs `command` in its tasks."""
    return workspace.spawn(stock("jobs.Burst", jobs, tasks, command))


def await_stock(burst: Process) -> list[Job]:
    """Fails unless all have succeeded."""
    rows = [line.split() for line in burst.wait(timeout_s=_TIMEOUT_S).stdout.splitlines()]
    if any(verdict != "SUCCEEDED" for _, verdict, _, _ in rows):
        raise AssertionError(f"A job failed:\n{burst.stdout}")
    return [Job(name, int(start) / 1000, int(end) / 1000) for name, _, start, end in rows]


def run_real(workspace: Workspace, pairs: int) -> None:
    """Runs that many MapReduce jobs and as many of Spark, and checks their results."""
    (workspace.root / "words").write_text("warp weft warp\n")
    counts = [workspace.root / f"counts-{number}" for number in range(pairs)]
    sums = [workspace.root / f"sums-{number}" for number in range(pairs)]
    clients = [
        *(workspace.spawn(mapreduce_example("wordcount", "words", path)) for path in counts),
        *(spark.start_sums(workspace, path, "--num-executors=1") for path in sums),
    ]
    for client in clients:
        client.wait(timeout_s=_TIMEOUT_S)
    results = [path.read_text() for path in (*(each / "part-r-00000" for each in counts), *sums)]
    if results != ["warp\t2\nweft\t1\n"] * pairs + [spark.SUMS] * pairs:
        raise AssertionError(f"Wrong results: {results}")
