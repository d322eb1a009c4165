"""Daemons that start out of order, stop, crash or hang."""

import signal

import pytest

from harness import heddle_shell, ids, reports, wait_until
from harness.daemons import Daemon
from harness.gate import Gate
from harness.waiting import find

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
    wait_until(lambda: not find(cluster.root, folders), "the old application's folder to go")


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
def test_heddle_run_outlives_the_resourcemanager(start_cluster, end):
    cluster = start_cluster(nodes=1)
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"{gate.script}; echo $HEDDLE_TASK_INDEX", "--tasks", 6))
    gate.wait_for(4, job)

    end(cluster.resourcemanager)
    job.wait_until(lambda: "lost the ResourceManager" in job.stderr, "it noticed")
    gate.open()
    cluster.resourcemanager.start()

    assert sorted(job.wait().stdout.split()) == list("012345")
    assert len(gate.arrivals()) == 6


def test_a_job_whose_client_does_not_come_back_is_killed(start_cluster):
    cluster = start_cluster(nodes=1)
    job, task = start_task(cluster)

    cluster.resourcemanager.kill()
    job.kill()
    cluster.resourcemanager.reconfigure({"yarn.am.liveness-monitor.expiry-interval-ms": 2000})
    cluster.resourcemanager.start()

    killed = reports.await_state(cluster, ids.application_of(task), "KILLED")
    assert "its client has gone" in killed["diagnostics"]
    await_end(cluster, task)


def test_a_node_drops_its_old_work_if_nothing_was_stored(start_cluster):
    cluster = start_cluster(nodes=1, settings={"yarn.resourcemanager.recovery.enabled": "false"})
    job, task = start_task(cluster)

    cluster.resourcemanager.restart()

    assert job.wait(check=False).returncode == 1
    await_end(cluster, task)
    await_clean_node(cluster, task)
    assert cluster.run(heddle_shell("echo whole", "--memory", "4g")).stdout == "whole\n"


@pytest.mark.parametrize(
    ("end", "settings"),
    [(Daemon.stop, {}), (Daemon.kill, {"yarn.nodemanager.recovery.enabled": "false"})],
)
def test_containers_end_with_their_node(start_cluster, end, settings):
    cluster = start_cluster(nodes=1, settings=settings)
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
