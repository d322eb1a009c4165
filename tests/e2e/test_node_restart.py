"""A NodeManager that dies or is restarted, and the containers that outlive it."""

import resource
import shutil
import signal

import pytest

from harness import heddle, heddle_shell, ids, reports, wait_until
from harness.daemons import Daemon
from harness.gate import Gate
from harness.site_files import NODE_ADDRESS, SHUFFLE_PORT
from harness.waiting import find

pytestmark = pytest.mark.heddle_only

SUPERVISED = {"yarn.nodemanager.recovery.supervised": "true"}


def start_task(cluster, then="", *options):
    """Returns the client, the gate and the container of a task that runs `then` after the gate."""
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"echo before; {gate.script}; {then}", *options))
    return job, gate, gate.wait_for(1, job)[0]


def await_end(cluster, task):
    wait_until(lambda: not cluster.container_pids(task), f"{task} to end")


def state_of(node):
    return node.home / "local/heddle-node"


@pytest.mark.parametrize(("end", "settings"), [(Daemon.kill, {}), (Daemon.stop, SUPERVISED)])
def test_a_task_runs_on_with_its_files_its_output_and_its_port(start_cluster, end, settings):
    any_port = {NODE_ADDRESS: "localhost:0", SHUFFLE_PORT: 0}
    cluster = start_cluster(nodes=1, settings=settings | any_port)
    [node] = cluster.nodemanagers
    (cluster.root / "yarn").write_text("wool\n")
    where = heddle_shell("echo $NM_PORT $NM_AUX_SERVICE_mapreduce_shuffle")
    ports = cluster.run(where).stdout
    job, gate, task = start_task(cluster, "cat yarn; exit 9", "--file=yarn")

    for _ in range(2):
        end(node)
        node.start()
    gate.open()

    assert (job.wait(check=False).returncode, job.stdout) == (9, "before\nwool\n")
    assert gate.arrivals() == [task]
    assert cluster.run(where).stdout == ports
    left = ("usercache/*/appcache/*", "heddle-node/keepers/*")
    wait_until(lambda: not any(find(node.home / "local", each) for each in left), "tidiness")


def test_a_task_that_ends_meanwhile_has_its_status(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, gate, task = start_task(cluster, "head -c 1000000 /dev/zero; exit 9")

    node.kill()
    gate.open()
    await_end(cluster, task)
    node.start()

    assert job.wait(check=False).returncode == 9
    assert job.stdout == "before\n" + "\0" * 1_000_000


def test_an_adopted_task_can_be_stopped_and_is_counted(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    _, _, task = start_task(cluster, "", "--memory=4g")
    node.kill()
    node.start()
    waiting = cluster.spawn(heddle_shell("echo next"))
    waiting.wait_until(lambda: "application_" in waiting.stderr, "it said why it waits")

    cluster.run(heddle("app", "kill", ids.application_of(task)))

    await_end(cluster, task)
    assert waiting.wait().stdout == "next\n"


def test_a_task_is_lost_with_its_keeper_and_is_not_run_again(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, gate, task = start_task(cluster, "kill -KILL $PPID; sleep 600")

    node.kill()
    gate.open()
    await_end(cluster, task)
    node.start()

    assert job.wait(check=False).returncode == 1
    assert "lost while its NodeManager was down" in job.stderr
    assert job.stdout == "before\n"


def test_a_task_ends_if_its_node_stays_away_until_it_is_written_off(start_cluster):
    cluster = start_cluster(nodes=1, settings={"yarn.nm.liveness-monitor.expiry-interval-ms": 2000})
    job, _, task = start_task(cluster)

    cluster.nodemanagers[0].kill()

    await_end(cluster, task)
    assert job.wait(check=False).returncode == 1


def test_a_task_that_the_store_does_not_know_is_stopped(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, _, task = start_task(cluster)

    node.kill()
    shutil.rmtree(state_of(node) / "store")
    node.start()

    await_end(cluster, task)
    assert job.wait(check=False).returncode == 1
    assert not any(node.home.glob("local/usercache/*/appcache/*"))


def test_a_node_and_its_resourcemanager_may_die_together(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, gate, task = start_task(cluster, "exit 9")

    node.kill()
    cluster.resourcemanager.kill()
    gate.open()
    await_end(cluster, task)
    node.start(wait=False)
    cluster.resourcemanager.start()

    assert (job.wait(check=False).returncode, job.stdout) == (9, "before\n")


@pytest.mark.parametrize("with_manager", [False, True])
def test_a_task_whose_order_died_on_the_way_is_run_once(start_cluster, with_manager):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    node.process.send_signal(signal.SIGSTOP)
    job = cluster.spawn(heddle_shell("echo $HEDDLE_TASK_INDEX", "--tasks", 2))
    listing = heddle("app", "list", "--json")
    wait_until(lambda: '"containers": 2' in cluster.run(listing).stdout, "the grants")

    if with_manager:
        cluster.resourcemanager.kill()
        cluster.resourcemanager.start()
    node.kill()
    node.start()

    assert sorted(job.wait().stdout.split()) == ["0", "1"]


def test_a_full_disk_refuses_new_containers_while_others_go_on(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, gate, _ = start_task(cluster, "exit 9")
    usual = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    assert "cannot store its state" in cluster.run(heddle_shell("true"), check=False).stderr
    gate.open()
    assert job.wait(check=False).returncode == 9

    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, usual)
    assert reports.runs_a_job(cluster)


def test_a_damaged_store_stops_the_start_and_is_kept(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    job, gate, _ = start_task(cluster)
    node.kill()
    current = state_of(node) / "store/CURRENT"
    current.rename(cluster.root / "CURRENT")

    refusal = cluster.run(heddle("nodemanager", "--conf", node.conf), check=False)

    assert refusal.returncode == 1
    assert "restore it from a copy" in refusal.stderr
    (cluster.root / "CURRENT").rename(current)
    node.start()
    gate.open()
    job.wait()
