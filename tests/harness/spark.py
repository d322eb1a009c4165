"""Small Spark jobs that start quickly."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness import tools
from harness.commands import Argument, spark_submit
from harness.gate import Gate
from harness.jars import stock_jar
from harness.process import Process
from harness.workspace import Workspace

SUMS = "{0=166833, 1=166167, 2=166500}"
JOBS = tools.REPOSITORY / "tests/e2e/jobs"

WORDS = "the warp and the weft\nthe warp on the loom\n"
IGNORED = "and on"
COUNTS = {"the": 16, "warp": 8, "weft": 4, "loom": 4}  # The job reads the words four times.


def submit(
    workspace: Workspace,
    mode: str,
    *arguments: Argument,
    upload_jars: bool = False,
    settings: Mapping[str, str] | None = None,
) -> Process:
    """The AM and each executor take 1 GB."""
    site = {
        "spark.yarn.stagingDir": (workspace.root / "staging").as_uri(),
        "spark.driver.memory": "512m",
        "spark.executor.memory": "512m",
        "spark.ui.enabled": "false",
        "spark.yarn.report.interval": "200ms",
        "spark.yarn.scheduler.heartbeat.interval-ms": "200ms",
    }
    if not upload_jars:
        site["spark.yarn.jars"] = f"local:{tools.spark_home()}/jars/*"
    command = spark_submit("--deploy-mode", mode, *arguments, settings={**site, **(settings or {})})
    return workspace.spawn(command)


def start_sums(workspace: Workspace, result: Path, *options: Argument) -> Process:
    """In cluster mode. It writes SUMS to `result`."""
    return submit(
        workspace, "cluster", *options, "--class=heddle.jobs.SparkSums", stock_jar(), result
    )


def start_word_count(
    cluster: Workspace, folder: Path, gate: Gate, mode: str, **options: Any
) -> Process:
    """It writes its counts to result.json in `folder`."""
    (folder / "words.txt").write_text(WORDS)
    (folder / "lists").mkdir()
    (folder / "lists/ignored.txt").write_text(IGNORED)
    archive = shutil.make_archive(str(folder / "lists"), "gztar", folder, "lists")
    arguments: list[Argument] = [
        "--num-executors=2",
        f"--files={folder}/words.txt",
        f"--archives={archive}#dictionary",
        f"--py-files={JOBS}/gated.py",
        *(JOBS / "word_count.py", gate.folder, folder / "result.json"),
    ]
    return submit(cluster, mode, *arguments, **options)


def await_id(job: Process) -> str:
    submitted = r"Submitted application (\S+)"
    return job.wait_until(lambda: re.search(submitted, job.stderr), "it was submitted")[1]
