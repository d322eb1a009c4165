"""Daemons that start out of order, stop, crash or hang."""

import signal

import pytest

from harness import heddle_shell, ids, reports, wait_until
from harness.daemons import Daemon
from harness.gate import Gate

pytestmark = pytest.mark.heddle_only

NODE_EXPIRY = "yarn.nm.liveness-monitor.expiry-interval-ms"

endings = pytest.mark.parametrize("end", [Daemon.stop, Daemon.kill])


def start_task(cluster):
    """Returns the client, and the container, of a task that will not end by itself."""
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"trap '' TERM; setsid sleep 600 & {gate.script}"))
    return job, gate.wait_for(1, job)[0]


def await_end(cluster, task):
    wait_until(lambda: not cluster.container_pids(task), f"{task} to end")


def await_nodes(cluster, *states):
    wait_until(lambda: reports.node_states(cluster) == list(states), f"nodes to be {states}")


def await_clean_node(cluster, task):
    folders = f"node-*/local/**/{ids.application_of(task)}"
    wait_until(lambda: not any(cluster.root.glob(folders)), "the old application's folder to go")


def test_a_node_waits_for_its_resourcemanager(start_cluster):
    cluster = start_cluster(nodes=0)
    cluster.resourcemanager.stop()
    node = cluster.add_node()
    node.start(wait=False)
    node.process.wait_until(lambda: "Trying again" in node.process.stderr, "its first try failed")

    cluster.resourcemanager.start()

    node.wait_ready()
    assert reports.runs_a_job(cluster)


def test_a_job_waits_for_the_first_node(start_cluster):
    cluster = start_cluster(nodes=0)
    job = cluster.spawn(heddle_shell("echo at last"))
    job.wait_until(lambda: "no NodeManager" in job.stderr, "it said what it waits for")

    cluster.add_node().start()

    assert job.wait().stdout == "at last\n"


@endings
def test_a_node_rejoins_a_new_resourcemanager_and_drops_its_old_work(start_cluster, end):
    cluster = start_cluster(nodes=1)
    job, task = start_task(cluster)

    end(cluster.resourcemanager)
    assert job.wait(check=False).returncode == 1
    assert "ResourceManager" in job.stderr
    cluster.resourcemanager.start()

    await_end(cluster, task)
    await_clean_node(cluster, task)
    assert cluster.run(heddle_shell("echo whole", "--memory", "4g")).stdout == "whole\n"


@endings
def test_containers_end_with_their_node(start_cluster, end):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, task = start_task(cluster)

    end(node)
    await_end(cluster, task)
    node.start()

    assert job.wait(check=False).returncode == 1
    assert "task 0 failed" in job.stderr
    await_clean_node(cluster, task)
    assert reports.node_states(cluster) == ["RUNNING"]
    assert cluster.run(heddle_shell("echo whole", "--memory", "4g")).stdout == "whole\n"


def test_a_node_that_stops_is_written_off_at_once(start_cluster):
    cluster = start_cluster(nodes=1)
    job, _ = start_task(cluster)

    cluster.nodemanagers[0].stop()

    assert job.wait(check=False).returncode == 1
    assert reports.node_states(cluster) == ["SHUTDOWN"]


def test_nothing_is_placed_on_a_node_that_has_crashed(start_cluster):
    cluster = start_cluster(nodes=2)
    manager = cluster.resourcemanager.process

    cluster.nodemanagers[0].kill()
    manager.wait_until(lambda: "has disconnected" in manager.stderr, "it noticed")

    job = cluster.run(heddle_shell("echo $NM_PORT", "--tasks", 8))
    assert len(job.stdout.split()) == 8
    assert len(set(job.stdout.split())) == 1


def test_a_node_that_hangs_is_lost_and_then_rejoins(start_cluster):
    cluster = start_cluster(nodes=1, settings={NODE_EXPIRY: 2000})
    node = cluster.nodemanagers[0].process
    job, task = start_task(cluster)

    node.send_signal(signal.SIGSTOP)
    try:
        await_nodes(cluster, "LOST")
        assert job.wait(check=False).returncode == 1
        assert "lost" in job.stderr
    finally:
        node.send_signal(signal.SIGCONT)

    await_nodes(cluster, "RUNNING")
    await_end(cluster, task)
    assert reports.runs_a_job(cluster)
