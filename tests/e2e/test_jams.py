"""Gangs, standstills and deadlines, with unmodified Spark."""

import pytest

from harness import Cluster, heddle, heddle_shell, ids, reports, spark

pytestmark = pytest.mark.heddle_only


@pytest.fixture(scope="module")
def cluster():
    with Cluster(nodes=1) as shared:
        yield shared


def hog(cluster, gate, gigabytes):
    job = cluster.spawn(heddle_shell(gate.script, "--memory", f"{gigabytes}g"))
    return ids.application_of(gate.wait_for(1, job)[0])


def test_a_gang_declared_in_a_tag_waits_until_all_of_it_fits(cluster, folder, gate):
    hog(cluster, gate, 2)
    options = "--num-executors=2", "--conf=spark.yarn.tags=heddle.gang=2x1g"
    job = spark.start_sums(cluster, folder / "result", *options)
    application = spark.await_id(job)

    assert reports.why(cluster, application)["kind"] == "gang"
    assert reports.application(cluster, application)["containers"] == 0
    gate.open()
    job.wait()
    assert (folder / "result").read_text() == spark.SUMS


def test_drivers_that_leave_no_room_for_an_executor_take_turns(start_cluster, folder, gate):
    cluster = start_cluster(nodes=1)  # It has learned nothing of this job.
    # The hog makes both start at once, before either has said that its executor takes 3 GB.
    hog(cluster, gate, 4)
    options = "--num-executors=1", "--executor-memory=2g"
    jobs = {
        path: spark.start_sums(cluster, path, *options) for path in (folder / "a", folder / "b")
    }
    applications = [spark.await_id(job) for job in jobs.values()]
    gate.open()

    for path, job in jobs.items():
        job.wait()
        assert path.read_text() == spark.SUMS
    attempts = {reports.application(cluster, each)["attempt"]: each for each in applications}
    assert attempts.keys() == {1, 2}
    assert f"{attempts[2]} is requeued" in cluster.resourcemanager.process.stderr


def test_a_job_that_misses_its_deadline_says_what_held_it(cluster, gate):
    holder = hog(cluster, gate, 4)

    job = cluster.run(heddle("run", "--tag=heddle.start-within=100ms", "--", "true"), check=False)

    assert job.returncode == 1
    assert "did not start within its deadline" in job.stderr
    assert holder in job.stderr
