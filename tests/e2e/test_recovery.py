"""The ResourceManager's store: restarts, a full disk, damage, and `heddle state`."""

import json
import resource
import shutil
from pathlib import Path

import pytest

from harness import heddle, reports, wait_until
from harness.api import Api
from harness.daemons import Daemon
from harness.gate import Gate
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

SAMPLES = Path(__file__).parent / "stores"
SMALL = {"memory_mb": 1024, "vcores": 1}


def call(cluster, method, **fields):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        return api.call(method, **fields)


def failure(cluster, method, **fields):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        return api.failure(method, **fields)


def shell(script):
    return {"argv": [b"sh", b"-c", script.encode()]}


def submit(cluster, script):
    """Its AM runs `script`, and must not be started twice."""
    fields = {"master": shell(script), "master_size": SMALL, "max_attempts": 1}
    return call(cluster, "Submit", **fields).application_id


def store_of(cluster):
    return cluster.root / "state/heddle-store"


def state(cluster, *arguments, **options):
    return cluster.run(heddle("state", *arguments), **options)


def refusal_to_start(cluster):
    command = heddle("resourcemanager", "--conf", cluster.resourcemanager.conf)
    process = cluster.run(command, check=False)
    assert process.returncode == 1
    return process.stderr


@pytest.mark.parametrize("end", [Daemon.stop, Daemon.kill])
def test_running_waiting_and_ended_applications_all_come_back(start_cluster, end):
    cluster = start_cluster(nodes=1, settings={"yarn.nodemanager.resource.memory-mb": 2048})
    gate = Gate(cluster.root)
    cluster.run(heddle("run", "--name=early", "--tag=kept", "--", "echo", "from before"))
    [ended] = reports.await_all_ended(cluster)
    running = submit(cluster, f"{gate.script}; exit 7")
    waiting = submit(cluster, "exit 8")
    wait_until(gate.arrivals, "the first AM")

    end(cluster.resourcemanager)
    cluster.resourcemanager.start()

    wait_until(lambda: reports.application(cluster, running)["containers"], "its AM's return")
    assert reports.await_state(cluster, waiting, "ACCEPTED")["containers"] == 0
    assert "from before" in cluster.run(heddle("app", "logs", ended["id"])).stdout
    assert reports.application(cluster, ended["id"]) | {"nodes": []} == ended
    gate.open()
    assert "exitCode: 7" in reports.await_state(cluster, running, "FAILED")["diagnostics"]
    assert "exitCode: 8" in reports.await_state(cluster, waiting, "FAILED")["diagnostics"]
    assert len(gate.arrivals()) == 1


def test_a_master_hears_just_once_of_each_task_that_ended(start_cluster):
    cluster = start_cluster(nodes=1)
    gate = Gate(cluster.root)
    token = call(cluster, "Submit").master_token
    call(cluster, "Register", token=token)

    def allocate(response_id, **fields):
        return call(cluster, "Allocate", token=token, response_id=response_id, **fields)

    early, late = (each.id for each in allocate(0, asks=[{"size": SMALL, "count": 2}]).granted)
    call(cluster, "Start", token=token, container_id=early, command=shell("true"))
    assert len(allocate(1, wait={"seconds": 60}).completed) == 1
    allocate(2)
    # The node gets its orders in turn, so it has been told of the first by then.
    call(cluster, "Start", token=token, container_id=late, command=shell(f"{gate.script}; exit 3"))
    wait_until(gate.arrivals, "the second task")

    cluster.resourcemanager.kill()
    gate.open()
    wait_until(lambda: not cluster.container_pids(late), "the second task's end")
    cluster.resourcemanager.start()

    assert failure(cluster, "Allocate", token=token, response_id=3)[0] == "FAILED_PRECONDITION"
    call(cluster, "Register", token=token)
    completed = allocate(0, wait={"seconds": 60}).completed
    assert [(each.container_id, each.exit_status) for each in completed] == [(late, 3)]


def test_a_full_disk_refuses_submissions_while_tasks_go_on(start_cluster):
    cluster = start_cluster(nodes=1)
    token = call(cluster, "Submit").master_token
    call(cluster, "Register", token=token)
    pid, limit = cluster.resourcemanager.process.pid, resource.RLIMIT_FSIZE
    usual = resource.prlimit(pid, limit, (0, resource.RLIM_INFINITY))

    marker = cluster.root / "ran"
    for _ in range(2):
        _, why = failure(cluster, "Submit", master=shell(f"touch {marker}"), master_size=SMALL)
        assert "cannot store its state" in why
    assert call(cluster, "Allocate", token=token, asks=[{"size": SMALL, "count": 2}]).granted

    resource.prlimit(pid, limit, usual)
    command = heddle("run", "--", "true")
    wait_until(lambda: cluster.run(command, check=False).returncode == 0, "a job to be taken")
    cluster.resourcemanager.kill()
    stored = json.loads(state(cluster, "--json").stdout)["applications"]
    assert [each["state"] for each in stored] == ["ACCEPTED", "FAILED", "FINISHED"]
    assert not marker.exists()


def test_the_store_is_private_and_has_one_user_at_a_time(start_cluster):
    cluster = start_cluster(nodes=0)

    assert store_of(cluster).stat().st_mode & 0o077 == 0
    assert "in use by another" in state(cluster, check=False).stderr
    assert "in use by another" in refusal_to_start(cluster)


def flip_a_byte(store):
    [log] = store.glob("*.log")
    data = bytearray(log.read_bytes())
    data[data.index(b"application_", len(data) // 2)] ^= 1
    log.write_bytes(data)


@pytest.mark.parametrize("damage", [flip_a_byte, lambda store: (store / "CURRENT").unlink()])
def test_a_damaged_store_stops_the_start_and_is_kept(start_cluster, damage):
    cluster = start_cluster(nodes=0)
    for _ in range(5):
        submit(cluster, "true")
    cluster.resourcemanager.kill()
    damage(store_of(cluster))
    data = {path: path.read_bytes() for path in store_of(cluster).glob("*.log")}

    assert "restore it from a copy" in refusal_to_start(cluster)
    assert data == {path: path.read_bytes() for path in data}


def test_an_application_is_removed_from_the_store(start_cluster):
    cluster = start_cluster(nodes=0)
    doomed, kept = submit(cluster, "true"), submit(cluster, "true")
    cluster.resourcemanager.stop()

    state(cluster, "remove", doomed)

    assert "does not have" in state(cluster, "remove", doomed, check=False).stderr
    assert kept in state(cluster).stdout
    cluster.resourcemanager.start()
    assert [each.id for each in call(cluster, "List").applications] == [kept]


def test_with_recovery_off_nothing_is_stored(start_cluster):
    cluster = start_cluster(nodes=0, settings={"yarn.resourcemanager.recovery.enabled": "false"})
    submit(cluster, "true")

    cluster.resourcemanager.restart()

    assert not call(cluster, "List").applications
    assert not store_of(cluster).exists()


def test_a_store_of_version_1_opens_whole(start_cluster):
    cluster = start_cluster(nodes=0, settings={"yarn.node-labels.enabled": "true"})
    cluster.resourcemanager.stop()
    shutil.rmtree(store_of(cluster))
    shutil.copytree(SAMPLES / "1/store", store_of(cluster))
    expected = json.loads((SAMPLES / "1/ended.json").read_text())

    cluster.resourcemanager.start()

    expected["original_tracking_url"] = expected.pop("tracking_url")
    assert reports.application(cluster, expected["id"]).items() >= expected.items()
    # Only a node with the stored label can run it.
    [waiting] = call(cluster, "List", states=["ACCEPTED"]).applications
    cluster.add_node().start()
    assert "exitCode: 42" in reports.await_state(cluster, waiting.id, "FAILED")["diagnostics"]
