"""Unmodified Spark, through spark-submit."""

import functools
import json
import re

import pytest

from harness import ids, queue_files
from harness.gate import Gate
from harness.ha import HaCluster
from harness.spark import COUNTS, JOBS, SUMS, start_sums, start_word_count, submit


@pytest.fixture
def count_words(cluster, folder, gate):
    return functools.partial(start_word_count, cluster, folder, gate)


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
    job = start_sums(cluster, result, "--num-executors=1").wait()

    assert result.read_text() == SUMS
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


FAIR_QUEUES = """
<defaultFairSharePreemptionTimeout>0</defaultFairSharePreemptionTimeout>
<defaultFairSharePreemptionThreshold>1.0</defaultFairSharePreemptionThreshold>
<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
<queue name="early"><weight>2</weight></queue>
<queue name="late"><weight>3</weight></queue>
"""
CAPACITY_QUEUES = {
    "root.queues": "early,late",
    "root.early.capacity": 40,
    "root.early.user-limit-factor": 3,
    "root.late.capacity": 60,
}


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        pytest.param(queue_files.FAIR_PREEMPTION, queue_files.fair(FAIR_QUEUES), id="fair"),
        pytest.param(
            queue_files.CAPACITY_PREEMPTION, queue_files.capacity(CAPACITY_QUEUES), id="capacity"
        ),
    ],
)
def test_a_late_job_takes_its_share_and_both_are_right(start_cluster, settings, files):
    size = {"yarn.nodemanager.resource.memory-mb": 5120}
    cluster = start_cluster(nodes=1, settings=settings | size, files=files)

    def start(queue):
        gate = Gate(cluster.root)
        in_queue = {"spark.yarn.queue": queue}
        job = start_word_count(cluster, gate.folder, gate, "client", settings=in_queue)
        return job, gate, gate.wait_for(2, job)

    # With its AM, each job takes 3 GB of the five. The early one's share is 2 GB.
    early, early_gate, executors = start("early")
    late, late_gate, _ = start("late")

    notice = r"(container_\w+) on host: \S+ was preempted"
    victim = early.wait_until(lambda: re.search(notice, early.stderr), "it heard of preemption")[1]
    (survivor,) = set(executors) - {victim}
    assert cluster.container_pids(survivor)
    assert cluster.container_pids(ids.master_of(survivor))
    # The early job ends first, so that it starts no more executors.
    for job, gate in (early, early_gate), (late, late_gate):
        gate.open()
        assert result_of(job, gate.folder)["counts"] == COUNTS


def test_a_job_outlives_its_resourcemanager(cluster, count_words, folder, gate):
    job = count_words("cluster")
    victim, _ = gate.wait_for(2, job)
    cluster.resourcemanager.kill()
    cluster.kill_container(victim)
    cluster.resourcemanager.start()
    executors = gate.wait_for(3, job)
    gate.open()

    assert result_of(job, folder) == {"counts": COUNTS, "driver_container": ids.master_of(victim)}
    assert [ids.attempt_number_of(each) for each in executors] == [1, 1, 1]


def test_a_job_outlives_a_failover_and_its_nodes(start_cluster, folder):
    cluster = start_cluster(kind=HaCluster)
    gate = Gate(cluster.root)
    job = start_word_count(cluster, folder, gate, "cluster")
    victim, _ = gate.wait_for(2, job)

    cluster.resourcemanager.kill()
    for node in cluster.nodemanagers:
        node.kill()
        node.start()
    cluster.kill_container(victim)
    executors = gate.wait_for(3, job)
    gate.open()

    assert result_of(job, folder) == {"counts": COUNTS, "driver_container": ids.master_of(victim)}
    assert [ids.attempt_number_of(each) for each in executors] == [1, 1, 1]
