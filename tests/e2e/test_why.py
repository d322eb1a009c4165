"""A waiting application gives one reason, wherever it is asked for."""

import re

import pytest

from harness import (
    Cluster,
    heddle,
    heddle_shell,
    queue_files,
    reports,
    spark,
    wait_until,
    yarn,
)
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

QUEUES = """
<queue name="small"><maxResources>2048 mb, 8 vcores</maxResources></queue>
<queue name="single"><maxRunningApps>1</maxRunningApps></queue>
"""


@pytest.fixture(scope="module")
def cluster():
    with Cluster(files=queue_files.fair(QUEUES)) as shared:
        yield shared


def test_a_full_queue_is_named_with_its_setting_and_who_fills_it(cluster, driver):
    holder = driver.start("holder", "queue=small ask=2")
    driver.wait_for("holds", "holder=2")
    waiter = driver.start("waiter", "queue=small ask=1 user=bob")

    reason = reports.why(cluster, waiter)
    text = cluster.run(heddle("why", waiter)).stdout
    status = cluster.run(yarn("application", "-status", waiter))

    assert reason["kind"]
    assert reason["queue"] == "root.small"
    assert "maxResources" in reason["setting"]
    assert holder in str(reason["holders"])
    assert reason["text"] in text
    assert holder in text
    assert reason["text"] in reports.fields(status)["Diagnostics"]


def test_an_application_that_has_all_it_asked_for_has_no_reason(cluster, driver):
    application = driver.start("content", "queue=small ask=1")
    driver.wait_for("holds", "content=1")

    assert not reports.why(cluster, application)


def test_spark_prints_the_reason(cluster, driver):
    driver.do("submit first queue=single am=1024")
    job = spark.start_sums(cluster, cluster.root / "unwritten", "--queue=single")
    printed = job.wait_until(lambda: re.search("diagnostics: (.*)\n", job.stderr), "a report")[1]
    application = spark.await_id(job)

    reason = reports.why(cluster, application)
    cluster.run(heddle("app", "kill", application))
    job.wait(check=False)

    assert "maxRunningApps" in reason["setting"]
    assert reason["text"] in printed


def test_a_job_outlasts_a_node_that_dials_the_wrong_place(start_cluster):
    cluster = start_cluster(nodes=0)
    job = cluster.spawn(heddle_shell("echo ran"))
    application = wait_until(
        lambda: re.search(r"application_\w+", cluster.run(heddle("app", "list")).stdout), "the job"
    )[0]
    lost = cluster.add_node({GRPC_ADDRESS: f"localhost:{cluster.free_port()}"})
    lost.start(wait=False)

    lost.process.wait_until(lambda: GRPC_ADDRESS in lost.process.stderr, "it named the setting")
    assert "no node" in reports.why(cluster, application)["text"].lower()

    cluster.add_node().start()
    assert job.wait().stdout == "ran\n"
