"""Small Spark jobs that start quickly."""

import re
from collections.abc import Mapping
from pathlib import Path

from harness import tools
from harness.commands import Argument, spark_submit
from harness.jars import stock_jar
from harness.process import Process
from harness.workspace import Workspace

SUMS = "{0=166833, 1=166167, 2=166500}"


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


def await_id(job: Process) -> str:
    submitted = r"Submitted application (\S+)"
    return job.wait_until(lambda: re.search(submitted, job.stderr), "it was submitted")[1]
