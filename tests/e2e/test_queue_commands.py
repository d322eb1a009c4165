"""Hadoop's `yarn` command on queues, priorities, lifetimes and labels."""

import pytest

from harness import Cluster, queue_files, yarn
from harness.reports import fields

QUEUES = {
    "maximum-am-resource-percent": 1,
    "root.queues": "day,night",
    "root.day.capacity": 25,
    "root.day.maximum-capacity": 25,
    "root.night.capacity": 75,
    "root.night.maximum-capacity": 75,
    "root.night.maximum-application-lifetime": 7200,
}


@pytest.fixture(scope="module")
def cluster(peer):
    settings = {
        **queue_files.CAPACITY,
        "yarn.cluster.max-application-priority": 10,
        "yarn.node-labels.enabled": "true",
    }
    with Cluster(peer, settings=settings, files=queue_files.capacity(QUEUES)) as shared:
        yield shared


def test_change_queue(cluster, driver):
    application = driver.start("a", "queue=day ask=5")
    driver.wait_for("holds", "a=2")

    cluster.run(yarn("application", "-appId", application, "-changeQueue", "night"))

    driver.wait_for("holds", "a=5")
    assert fields(cluster.run(yarn("application", "-status", application)))["Queue"] == "root.night"


def test_update_priority(cluster, driver):
    application = driver.start("a", "queue=day")

    cluster.run(yarn("application", "-appId", application, "-updatePriority", 99))

    assert driver.do("priority a") == "10"


def test_update_lifetime(cluster, driver):
    application = driver.start("a", "queue=night")
    assert driver.do("lifetime a") == "120 min"

    cluster.run(yarn("application", "-appId", application, "-updateLifetime", 1))

    driver.wait_for("state a", "KILLED")


def test_queue_status(cluster, driver):
    driver.do("submit a queue=night ask=3")
    driver.wait_for("holds", "a=3")

    report = fields(cluster.run(yarn("queue", "-status", "night")))

    expected = {
        "Scheduler Name": "CapacityScheduler",
        "Queue Name": "night",
        "Queue Path": "root.night",
        "State": "RUNNING",
        "Capacity": "75.00%",
        "Current Capacity": "50.00%",
        "Maximum Capacity": "75.00%",
    }
    assert {name: report.get(name) for name in expected} == expected


def test_labels_are_added_given_to_a_node_and_removed(cluster):
    node = cluster.nodemanagers[0].settings["yarn.nodemanager.address"]

    def listed():
        return cluster.run(yarn("cluster", "--list-node-labels")).stdout

    cluster.run(yarn("rmadmin", "-addToClusterNodeLabels", "ssd,spare(exclusive=false)"))
    cluster.run(yarn("rmadmin", "-replaceLabelsOnNode", f"{node}=ssd"))
    assert fields(cluster.run(yarn("node", "-status", node)))["Node-Labels"] == "ssd"
    cluster.run(yarn("rmadmin", "-replaceLabelsOnNode", node))

    unknown = cluster.run(yarn("rmadmin", "-replaceLabelsOnNode", f"{node}=tape"), check=False)
    assert unknown.returncode != 0
    assert "tape" in unknown.stderr

    cluster.run(yarn("rmadmin", "-removeFromClusterNodeLabels", "ssd"))
    assert listed().split() == ["Node", "Labels:", "<spare:exclusivity=false>"]
