"""Hadoop's `yarn` command, on a job that is held with its AM and one task running."""

import getpass
from dataclasses import dataclass

import pytest

from harness import Process, ids, stock, wait_until, yarn
from harness.gate import Gate
from harness.reports import fields


@dataclass
class Job:
    client: Process
    task: str

    def __post_init__(self):
        self.application = ids.application_of(self.task)
        self.attempt = ids.attempt_of(self.task)
        self.master = ids.master_of(self.task)


def hold_job(cluster):
    gate = Gate(cluster.root)
    task = gate.folder / "task"
    task.write_text(f'touch "{gate.folder}/$CONTAINER_ID"\nexec sleep infinity\n')
    client = cluster.spawn(stock("jobs.Burst", 1, 1, f"sh {task}"))
    return Job(client, *gate.wait_for(1, client))


@pytest.fixture(scope="module")
def job(cluster):
    return hold_job(cluster)


def rows(process):
    """The rows of a listing, by their first cell."""
    lines = [line for line in process.stdout.splitlines() if "\t" in line]
    header, *body = [[cell.strip() for cell in line.split("\t")] for line in lines]
    return {cells[0]: dict(zip(header, cells, strict=True)) for cells in body}


def assert_includes(actual, expected):
    assert {name: actual.get(name) for name in expected} == expected


def node_ids(cluster):
    return {node.settings["yarn.nodemanager.address"] for node in cluster.nodemanagers}


def test_application(cluster, job):
    expected = {
        "Application-Type": "YARN",
        "User": getpass.getuser(),
        "Queue": "root.default",
        "State": "RUNNING",
        "Final-State": "UNDEFINED",
    }
    listing = rows(cluster.run(yarn("application", "-list")))
    assert list(listing) == [job.application]
    assert_includes(listing[job.application], expected)

    report = fields(cluster.run(yarn("application", "-status", job.application)))
    assert_includes(report, expected | {"AM Host": "localhost", "Finish-Time": "0"})


def test_unknown_application(cluster):
    status = cluster.run(yarn("application", "-status", "application_1_0001"), check=False)

    assert status.returncode != 0
    assert "doesn't exist in RM" in status.stdout


def test_applicationattempt(cluster, job):
    listing = rows(cluster.run(yarn("applicationattempt", "-list", job.application)))
    assert list(listing) == [job.attempt]
    assert_includes(listing[job.attempt], {"State": "RUNNING", "AM-Container-Id": job.master})

    report = fields(cluster.run(yarn("applicationattempt", "-status", job.attempt)))
    assert_includes(report, {"State": "RUNNING", "AMContainer": job.master, "AM Host": "localhost"})


def test_container(cluster, job):
    listing = rows(cluster.run(yarn("container", "-list", job.attempt)))
    states = {container: row["State"] for container, row in listing.items()}
    assert states == {job.master: "RUNNING", job.task: "RUNNING"}

    report = fields(cluster.run(yarn("container", "-status", job.task)))
    assert_includes(report, {"Container-Id": job.task, "State": "RUNNING"})
    assert report["Host"] in node_ids(cluster)
    assert job.task in report["LOG-URL"]


@pytest.mark.usefixtures("job")
def test_node(cluster):
    listing = rows(cluster.run(yarn("node", "-list", "-all")))
    assert listing.keys() == node_ids(cluster)
    assert {row["Node-State"] for row in listing.values()} == {"RUNNING"}
    running = {node: int(row["Number-of-Running-Containers"]) for node, row in listing.items()}
    assert sum(running.values()) == 2

    busiest = max(running, key=running.get)
    expected = {
        "Rack": "/default-rack",
        "Memory-Used": f"{1024 * running[busiest]}MB",
        "Memory-Capacity": "4096MB",
        "CPU-Capacity": "8 vcores",
    }
    assert_includes(fields(cluster.run(yarn("node", "-status", busiest))), expected)


@pytest.mark.usefixtures("job")
def test_queue(cluster):
    report = fields(cluster.run(yarn("queue", "-status", "root.default")))
    expected = {"Scheduler Name": "FairScheduler", "Queue Name": "root.default", "State": "RUNNING"}
    assert_includes(report, expected)

    missing = cluster.run(yarn("queue", "-status", "missing"), check=False)
    assert missing.returncode != 0
    assert "Cannot get queue from RM by queueName = missing" in missing.stdout


def test_application_kill(cluster):
    job = hold_job(cluster)
    cluster.run(yarn("application", "-kill", job.application))

    assert job.client.wait().stdout.split()[:2] == [job.application, "KILLED"]
    wait_until(
        lambda: not cluster.container_pids(job.master) + cluster.container_pids(job.task),
        "the job's processes to end",
    )
    killed = rows(cluster.run(yarn("application", "-list", "-appStates", "KILLED")))
    assert list(killed) == [job.application]
