"""Nodes' health, and taking them out of service."""

import signal

import pytest

from harness import heddle, heddle_shell, ids, reports, wait_until, yarn
from harness.api import Api
from harness.gate import Gate
from harness.site_files import DISK_LIMIT, GRPC_ADDRESS, configuration
from harness.wrapped import SmallDisks

pytestmark = pytest.mark.heddle_only

DISKS = {DISK_LIMIT: 90, "yarn.nodemanager.disk-health-checker.interval-ms": 50}
EXCLUDE = "yarn.resourcemanager.nodes.exclude-path"
INCLUDE = "yarn.resourcemanager.nodes.include-path"


def start_small_disks(start_cluster, disks):
    cluster = start_cluster(SmallDisks, disks=disks, settings=DISKS)
    return cluster, cluster.inside(cluster.disks[0]) / "filler"


def test_scenario_21_a_job_names_the_full_disk_and_runs_when_it_has_room(start_cluster):
    cluster, filler = start_small_disks(start_cluster, 1)
    filler.write_bytes(bytes(91 << 20))
    reports.await_node(cluster, cluster.node.node_id, "UNHEALTHY")
    assert reports.node_states(cluster) == ["UNHEALTHY"]

    job = cluster.spawn(heddle_shell("true"))
    job.wait_until(lambda: "no node is in service" in job.stderr, "it said why it waits")
    for words in (
        cluster.node.node_id,
        f"{cluster.disks[0]} is on a disk that is 91.",
        "limit is 90%",
    ):
        assert words in job.stderr
    filler.unlink()
    job.wait()


def test_scenario_21_a_node_carries_on_with_three_disks_of_four(start_cluster):
    cluster, filler = start_small_disks(start_cluster, 4)
    filler.write_bytes(bytes(95 << 20))
    node = cluster.node.process
    node.wait_until(lambda: "A folder is left out" in node.stderr, "it noticed")

    job = cluster.run(
        heddle_shell(
            "echo $PWD $LOCAL_DIRS; readlink f",
            "--tasks=6",
            f"--file={cluster.conf}/yarn-site.xml#f",
        )
    )

    assert [str(disk) in job.stdout for disk in cluster.disks] == [False, True, True, True]


def test_a_node_starts_with_a_disk_that_has_failed(start_cluster):
    cluster = start_cluster(nodes=0)
    (cluster.root / "failed").touch()
    folders = {
        f"yarn.nodemanager.{kind}-dirs": f"{cluster.root}/failed/{kind},{cluster.root}/{kind}"
        for kind in ("local", "log")
    }
    cluster.add_node(folders).start()

    assert cluster.run(heddle_shell("echo fine", "--tasks=2")).stdout == "fine\n" * 2


def test_the_health_script_closes_a_node_but_leaves_its_containers(start_cluster, tmp_path):
    script = tmp_path / "health"
    script.write_text('#!/bin/sh\n. "$1"\n')
    script.chmod(0o755)
    (orders := tmp_path / "orders").write_text("echo no ERROR here; exit 1")
    keys = {"script.path": script, "script.opts": orders, "interval-ms": 50, "timeout-ms": 2000}
    cluster = start_cluster(
        nodes=1, settings={f"yarn.nodemanager.health-checker.{k}": v for k, v in keys.items()}
    )
    [node] = cluster.nodemanagers
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(gate.script))
    gate.wait_for(1, job)

    orders.write_text("echo fine; echo ERROR the fan has stopped")
    assert (
        "ERROR the fan has stopped"
        in reports.await_node(cluster, node.node_id, "UNHEALTHY")["reason"]
    )
    orders.write_text("sleep 600")
    wait_until(
        lambda: "took over 2 s" in reports.nodes(cluster)[node.node_id]["reason"], "the time-out"
    )
    gate.open()
    job.wait()
    orders.write_text("")
    reports.await_node(cluster, node.node_id, "RUNNING")


def test_scenario_22_a_node_that_fails_every_launch_is_set_aside(start_cluster):
    cluster = start_cluster(nodes=2)
    # With the most room, it draws every job.
    broken = cluster.add_node(
        {
            "yarn.nodemanager.admin-env": "HEDDLE_BROKEN=1",
            "yarn.nodemanager.resource.memory-mb": "8g",
        }
    )
    broken.start()
    # It stands for an AM, and registers as soon as the test can do that for it.
    script = b'[ -z "$HEDDLE_BROKEN" ] || exit 127; echo $HEDDLE_MASTER_TOKEN; sleep 600'

    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        for _ in range(20):
            own = api.call("Submit", master={"argv": [b"sh", b"-c", script]}).application_id
            api.call("Register", token=token_of(cluster, own))
            api.call("Kill", application_id=own)

    assert "set aside" in reports.await_node(cluster, broken.node_id, "CORDONED")["reason"]
    cluster.run(heddle("node", "uncordon", broken.node_id))
    reports.await_node(cluster, broken.node_id, "RUNNING")


def token_of(cluster, application):
    def find():
        return "".join(log.read_text() for log in cluster.container_logs(application, "stdout"))

    return wait_until(find, "an AM that runs").strip()


def test_f7_a_cordoned_node_gets_no_work_and_a_drain_ends_at_its_deadline(start_cluster):
    cluster = start_cluster(nodes=2)
    closed, other = (node.node_id for node in cluster.nodemanagers)
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(gate.script, "--tasks=2"))
    gate.wait_for(2, job)

    assert "new disks" in cluster.run(heddle("node", "cordon", closed, "--reason=new disks")).stdout
    assert set(cluster.run(heddle_shell("echo $NM_HOST:$NM_PORT", "--tasks=6")).stdout.split()) == {
        other
    }
    drain = cluster.run(heddle("node", "drain", closed, "--deadline=1s"))
    assert "waits for 1 container" in drain.stderr
    assert "DECOMMISSIONED" in drain.stdout
    gate.open()
    assert "has been decommissioned" in job.wait(check=False).stderr

    cluster.run(heddle("node", "uncordon", "localhost"))
    assert reports.node_states(cluster) == ["RUNNING"] * 2
    assert (
        "no node elsewhere"
        in cluster.run(heddle("node", "cordon", "elsewhere"), check=False).stderr
    )


def test_refresh_nodes_lets_an_excluded_node_finish_and_then_keeps_it_out(start_cluster, tmp_path):
    (file := tmp_path / "exclude").touch()
    cluster = start_cluster(nodes=1, settings={EXCLUDE: file})
    [node] = cluster.nodemanagers
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"{gate.script}; echo done"))
    gate.wait_for(1, job)

    file.write_bytes(b"\xef\xbb\xbf# For repair.\r\nother LOCALHOST  # Again.\r\n")
    cluster.run(heddle("refresh"))
    assert reports.node_states(cluster) == ["RUNNING"]
    refresh = cluster.spawn(yarn("rmadmin", "-refreshNodes", "-g", 600, "-client"))
    reports.await_node(cluster, node.node_id, "DRAINING")
    gate.open()
    assert job.wait().stdout == "done\n"
    refresh.wait()

    for _ in range(2):
        assert f"as {EXCLUDE} lists it" in node.process.wait(check=False).stderr
        assert reports.node_states(cluster) == ["DECOMMISSIONED"]
        node.start(wait=False)
    node.process.wait(check=False)
    file.write_text("")
    cluster.run(yarn("rmadmin", "-refreshNodes"))
    node.start()
    assert reports.runs_a_job(cluster)


def test_only_included_hosts_are_nodes_and_a_bad_list_changes_nothing(start_cluster, tmp_path):
    (file := tmp_path / "include.xml").write_text(
        "<hosts><host><name>a, localhost</name></host></hosts>"
    )
    cluster = start_cluster(nodes=1, settings={INCLUDE: file})
    [node] = cluster.nodemanagers

    file.unlink()
    assert "does not exist" in cluster.run(yarn("rmadmin", "-refreshNodes"), check=False).stderr
    file.write_text("<hosts><host><name>a</name></host></hosts>")
    cluster.resourcemanager.restart()

    assert f"as {INCLUDE} does not list it" in node.process.wait(check=False).stderr
    node.expected_to_run = False


def test_rmadmin_resizes_nodes_and_refreshes_the_rest(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(gate.script, "--tasks=6"))
    gate.wait_for(4, job)

    cluster.run(yarn("rmadmin", "-updateNodeResource", node.node_id, 6144, 8))
    gate.wait_for(6, job)
    sizes = {"nodes": node.node_id, f"{node.node_id}.memory": 2048, f"{node.node_id}.vcores": 3}
    text = configuration({f"yarn.resource.dynamic.{key}": value for key, value in sizes.items()})
    (cluster.resourcemanager.conf / "dynamic-resources.xml").write_text(text)
    cluster.resourcemanager.reconfigure({"yarn.cluster.max-application-priority": 5})
    for what in (
        "NodesResources",
        "ClusterMaxPriority",
        "SuperUserGroupsConfiguration",
        "ServiceAcl",
    ):
        cluster.run(yarn("rmadmin", f"-refresh{what}"))

    report = reports.nodes(cluster)[node.node_id]
    assert (report["capacity"]["memory_mb"], report["containers"]) == (2048, 6)
    gate.open()
    job.wait()
    task = cluster.run(heddle_shell("echo $CONTAINER_ID", "--priority=9")).stdout.strip()
    assert reports.application(cluster, ids.application_of(task))["priority"] == 5


def test_a_silent_node_gets_no_work_long_before_it_is_lost(start_cluster):
    cluster = start_cluster(nodes=1)
    [node] = cluster.nodemanagers
    node.process.send_signal(signal.SIGSTOP)
    manager = cluster.resourcemanager.process
    manager.wait_until(lambda: "is silent" in manager.stderr, "it noticed")

    job = cluster.spawn(heddle_shell("true"))
    job.wait_until(lambda: "Waiting for" in job.stderr, "it said that it waits")
    node.process.send_signal(signal.SIGCONT)
    job.wait()
