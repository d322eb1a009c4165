"""Unmodified Spark, through spark-submit."""

import json
import shutil
from pathlib import Path

import pytest

from harness import ids, spark_submit, tools
from harness.gate import Gate
from harness.jars import stock_jar

JOBS = Path(__file__).parent / "jobs"

WORDS = "the warp and the weft\nthe warp on the loom\n"
IGNORED = "and on"
COUNTS = {"the": 16, "warp": 8, "weft": 4, "loom": 4}  # The job reads the words four times.


def submit(cluster, mode, *arguments, upload_jars=False, settings=None):
    site = {
        "spark.yarn.stagingDir": (cluster.root / "staging").as_uri(),
        "spark.driver.memory": "512m",
        "spark.executor.memory": "512m",
        "spark.ui.enabled": "false",
        "spark.yarn.report.interval": "200ms",
        "spark.yarn.scheduler.heartbeat.interval-ms": "200ms",
    }
    if not upload_jars:
        site["spark.yarn.jars"] = f"local:{tools.spark_home()}/jars/*"
    command = spark_submit("--deploy-mode", mode, *arguments, settings=site | (settings or {}))
    return cluster.spawn(command)


@pytest.fixture
def count_words(cluster, folder, gate):
    """Starts the word count on two executors."""
    (folder / "words.txt").write_text(WORDS)
    (folder / "lists").mkdir()
    (folder / "lists/ignored.txt").write_text(IGNORED)
    archive = shutil.make_archive(folder / "lists", "gztar", folder, "lists")
    arguments = [
        "--num-executors=2",
        f"--files={folder}/words.txt",
        f"--archives={archive}#dictionary",
        f"--py-files={JOBS}/gated.py",
        *(JOBS / "word_count.py", gate.folder, folder / "result.json"),
    ]
    return lambda mode, **options: submit(cluster, mode, *arguments, **options)


def result_of(job, folder):
    job.wait()
    return json.loads((folder / "result.json").read_text())


@pytest.mark.parametrize(
    ("mode", "jars"), [("client", "local"), ("cluster", "local"), ("cluster", "uploaded")]
)
def test_pyspark_shuffles_across_two_executors(count_words, folder, gate, mode, jars):
    job = count_words(mode, upload_jars=jars == "uploaded")
    executors = gate.wait_for(2, job)
    gate.open()

    driver = ids.master_of(executors[0]) if mode == "cluster" else None
    assert result_of(job, folder) == {"counts": COUNTS, "driver_container": driver}
    assert gate.arrivals() == executors


def test_killed_executor_is_replaced(cluster, count_words, folder, gate):
    job = count_words("client")
    victim, _ = gate.wait_for(2, job)
    cluster.kill_container(victim)
    gate.wait_for(3, job)
    gate.open()

    assert result_of(job, folder)["counts"] == COUNTS
    assert f"Container from a bad node: {victim}" in job.stderr
    assert "Exit status: 137" in job.stderr


def test_jvm_job_in_cluster_mode(cluster, folder):
    result = folder / "result.txt"
    main = "--class=heddle.jobs.SparkSums"
    job = submit(cluster, "cluster", "--num-executors=1", main, stock_jar(), result).wait()

    assert result.read_text() == "{0=166833, 1=166167, 2=166500}"
    assert "final status: SUCCEEDED" in job.stderr


def test_dynamic_allocation_keeps_only_the_executor_with_shuffle_files(cluster, folder, gate):
    mapping, busy, idle = Gate(folder), Gate(folder), gate
    mapping.open()
    settings = {
        "spark.dynamicAllocation.enabled": "true",
        "spark.dynamicAllocation.shuffleTracking.enabled": "true",
        "spark.dynamicAllocation.executorIdleTimeout": "1s",
        "spark.dynamicAllocation.schedulerBacklogTimeout": "1s",
        "spark.dynamicAllocation.maxExecutors": "2",
    }
    job = submit(
        cluster,
        "client",
        f"--py-files={JOBS}/gated.py",
        *(JOBS / "elastic_sum.py", mapping.folder, busy.folder, idle.folder),
        folder / "result.json",
        settings=settings,
    )

    executors = busy.wait_for(2, job)
    (mapper,) = mapping.arrivals()
    (spare,) = set(executors) - {mapper}
    busy.open()
    job.wait_until(lambda: not cluster.container_pids(spare), "the idle executor's end")
    assert cluster.container_pids(mapper)
    idle.open()

    assert result_of(job, folder) == [[0, 166833], [1, 166167], [2, 166500]]
    assert mapping.arrivals() == [mapper]
