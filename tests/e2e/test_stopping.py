"""However a job ends, its processes and folders go with it."""

import os
import select
import signal
from pathlib import Path

import pytest

from harness import heddle, heddle_shell, ids, reports, wait_until
from harness.waiting import find

pytestmark = pytest.mark.heddle_only

# They ignore SIGTERM, and leave the task's session, its parentage, or both.
STUBBORN_CHILDREN = "trap '' TERM; setsid sleep 600 & (sleep 600 &); (setsid sleep 600 &)"


@pytest.fixture
def job(cluster, gate):
    held = cluster.spawn(heddle_shell(f"{STUBBORN_CHILDREN}; {gate.script}", "--tasks", 2))
    for task in gate.wait_for(2, held):
        wait_until(lambda task=task: len(cluster.container_pids(task)) >= 4, "the children")
    return held


@pytest.fixture
def application(job, gate):
    return ids.application_of(gate.arrivals()[0])


def assert_leaves_nothing(cluster, gate):
    tasks = gate.arrivals()
    folders = f"node-*/local/usercache/*/appcache/{ids.application_of(tasks[0])}"
    wait_until(lambda: not any(map(cluster.container_pids, tasks)), "the tasks' processes to end")
    wait_until(lambda: not find(cluster.root, folders), "the application's folders to go")


def test_a_task_that_ends_takes_its_children_with_it(cluster, gate, job):
    gate.open()
    job.wait()

    assert not any(map(cluster.container_pids, gate.arrivals()))
    assert_leaves_nothing(cluster, gate)


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_ending_the_client_kills_its_job(cluster, gate, job, application, sent, status):
    job.send_signal(sent)

    assert job.wait(check=False).returncode == status
    reports.await_state(cluster, application, "KILLED")
    assert_leaves_nothing(cluster, gate)


def test_ctrl_c_works_while_nothing_reads_the_output(cluster, folder, gate):
    pager = folder / "pager"
    os.mkfifo(pager)
    task = heddle_shell(f"head -c 1000000 /dev/zero; {gate.script}")
    with pager.open("r+b", buffering=0) as unread:
        job = cluster.spawn(["sh", "-c", 'exec "$@" >"$0"', pager, *task])
        gate.wait_for(1, job)
        job.wait_until(lambda: not select.select([], [unread], [], 0)[1], "the pipe was full")

        job.send_signal(signal.SIGINT)

        assert job.wait(check=False).returncode == 130
    assert_leaves_nothing(cluster, gate)


def test_a_task_that_kills_its_parent_leaves_nothing(cluster, gate):
    job = cluster.spawn(heddle_shell(f"{STUBBORN_CHILDREN}; {gate.script}; kill -KILL $PPID; wait"))
    gate.wait_for(1, job)

    gate.open()

    assert job.wait(check=False).returncode != 0
    assert_leaves_nothing(cluster, gate)


def test_a_job_killed_from_outside_says_why(cluster, gate, job, application):
    cluster.run(heddle("app", "kill", application, "--reason", "the loom is needed"))

    assert job.wait(check=False).returncode == 1
    assert "the loom is needed" in job.stderr
    assert_leaves_nothing(cluster, gate)


def test_a_working_folder_goes_while_its_application_runs_on(cluster, gate):
    script = f"if [ $HEDDLE_TASK_INDEX = 0 ]; then mkdir -m 0 shut; pwd; else {gate.script}; fi"
    job = cluster.spawn(heddle_shell(script, "--tasks", 2))
    working_folder = Path(job.wait_until(lambda: job.stdout.strip(), "a task named its folder"))

    job.wait_until(lambda: not working_folder.exists(), "the folder went")

    assert working_folder.parent.exists()
    gate.open()
    job.wait()
