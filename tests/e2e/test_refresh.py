"""Queues change while applications run, and a bad file changes nothing."""

import re
import signal

import pytest

from harness import Cluster, heddle, queue_files, yarn

pytestmark = pytest.mark.heddle_only


def capacities(day, night):
    return queue_files.capacity(
        {
            "root.queues": "day,night",
            "root.day.capacity": day,
            "root.day.maximum-capacity": day,
            "root.night.capacity": night,
        }
    )


@pytest.fixture(scope="module")
def cluster():
    with Cluster(settings=queue_files.CAPACITY, files=capacities(25, 75)) as shared:
        yield shared


def by_command(command):
    def refresh(cluster):
        client = cluster.run(command, check=False)
        return client.stderr if client.returncode else None

    return refresh


def by_signal(cluster):
    manager = cluster.resourcemanager.process
    earlier = len(manager.stderr)
    manager.send_signal(signal.SIGHUP)
    outcome = re.compile(r".*capacity-scheduler\.xml.*\n")
    return manager.wait_until(lambda: outcome.search(manager.stderr, earlier), "its verdict")[0]


@pytest.mark.parametrize(
    "refresh",
    [by_command(yarn("rmadmin", "-refreshQueues")), by_command(heddle("refresh")), by_signal],
    ids=["rmadmin", "heddle", "sighup"],
)
def test_a_refresh_is_all_or_nothing(cluster, driver, refresh):
    queue_files.replace(cluster, capacities(25, 75))
    driver.do("refresh")
    driver.do("submit a queue=day ask=8")
    driver.wait_for("holds", "a=2")

    queue_files.replace(cluster, capacities(50, 60))
    complaint = refresh(cluster)
    assert "capacity-scheduler.xml" in complaint
    assert re.search(r"\b110\b", complaint)
    assert driver.do("holds") == "a=2"

    queue_files.replace(cluster, capacities(75, 25))
    refresh(cluster)
    driver.wait_for("holds", "a=6")


def test_fairs_file_is_read_again_when_it_changes(start_cluster, drive):
    def capped_at(amount):
        return queue_files.fair(f'<queue name="day"><maxResources>{amount}</maxResources></queue>')

    cluster = start_cluster(nodes=1, files=capped_at("25%"))
    driver = drive(cluster)
    driver.do("submit a queue=day ask=4")
    driver.wait_for("holds", "a=1")

    queue_files.replace(cluster, capped_at("plenty"))
    manager = cluster.resourcemanager.process
    manager.wait_until(lambda: "fair-scheduler.xml:2: " in manager.stderr, "it named the fault")
    assert driver.do("holds") == "a=1"

    queue_files.replace(cluster, capped_at("75%"))
    driver.wait_for("holds", "a=3")
