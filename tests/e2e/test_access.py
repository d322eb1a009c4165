"""With default settings, no other account or machine gains the rights of the daemons' user."""

import re
import shutil
from pathlib import Path

import pytest

from harness import (
    Peer,
    heddle,
    heddle_shell,
    ipc,
    procfs,
    reports,
    site_files,
    stranger,
    web,
    yarn,
)
from harness.api import Api
from harness.site_files import (
    ADMIN_ADDRESS,
    CLIENT_ADDRESS,
    GRPC_ADDRESS,
    MASTER_ADDRESS,
    SHUFFLE_PORT,
    WEB_ADDRESS,
)
from harness.wrapped import Unprivileged

pytestmark = pytest.mark.heddle_only

ALLOWED_USERS = "heddle.security.allowed-users"
HOW_TO_ALLOW = f"add {stranger.NAME} to {ALLOWED_USERS}"


@pytest.fixture(scope="module")
def cluster():
    """Its containers can run only as its daemons' user."""
    with Unprivileged(Peer.HEDDLE, nodes=1) as shared:
        yield shared


def as_stranger(cluster, key):
    return stranger.relay(cluster.resourcemanager.port(key))


def users(cluster):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        return [application.user for application in api.call("List").applications]


def test_daemons_listen_only_on_loopback(workspace):
    # Ports are set so as not to clash with a real cluster's. Every host is left to its default.
    addresses = {
        key: f"${{yarn.resourcemanager.hostname}}:{workspace.free_port()}"
        for key in (ADMIN_ADDRESS, CLIENT_ADDRESS, MASTER_ADDRESS, GRPC_ADDRESS, WEB_ADDRESS)
    }
    shuffle = {"yarn.nodemanager.aux-services": "mapreduce_shuffle", SHUFFLE_PORT: 0}
    site_files.write_conf(workspace.conf, addresses | shuffle, {})
    manager, node = (workspace.spawn(heddle(role)) for role in ("resourcemanager", "nodemanager"))
    node.wait_until(lambda: "Joined" in node.stderr, "the node joined")

    hosts = [procfs.listening_hosts(daemon.pid) for daemon in (manager, node)]

    assert [[host.is_loopback for host in each] for each in hosts] == [[True] * 6, [True] * 3]
    assert reports.runs_a_job(workspace)


def test_a_stock_client_of_another_account_is_told_how_to_be_allowed(cluster):
    with as_stranger(cluster, CLIENT_ADDRESS) as port:
        command = yarn("application", f"-D{CLIENT_ADDRESS}=localhost:{port}", "-list")
        client = cluster.run(command, check=False)

    assert client.returncode != 0
    assert re.search(f"AccessControlException: .*{HOW_TO_ALLOW}", client.stderr)


@pytest.mark.parametrize("claimed", ["", "root", stranger.NAME])
def test_no_name_gets_another_account_past_hadoop_ipc(cluster, claimed):
    with (
        as_stranger(cluster, CLIENT_ADDRESS) as port,
        pytest.raises(ipc.RemoteError, match=f"AccessControlException: .*{HOW_TO_ALLOW}"),
    ):
        ipc.call(port, "getApplications", claimed)


def test_another_account_is_refused_on_every_grpc_method(cluster):
    with as_stranger(cluster, GRPC_ADDRESS) as port, Api(port) as api:
        failures = {method: api.failure(method) for method in api.methods}

    assert {"Submit", "ReadLogs", "Start", "Join"} <= failures.keys()
    for code, message in failures.values():
        assert code == "PERMISSION_DENIED"
        assert HOW_TO_ALLOW in message


def test_scenario_31_the_web_port_believes_no_name_of_another_account(cluster):
    port = cluster.resourcemanager.port(WEB_ADDRESS)
    apps = "/ws/v1/cluster/apps"
    for query in ("", "?user.name=daemon"):
        for method, path in (("POST", apps), ("PUT", f"{apps}/application_1_0001/state")):
            with stranger.relay(port) as theirs:
                assert HOW_TO_ALLOW in web.request(theirs, path + query, method)[2]

    logged = [
        line for line in reports.audit(cluster.resourcemanager.process) if line["via"] == "http"
    ]
    assert [line["outcome"] for line in logged] == ["refused"] * 4


def test_a_node_that_is_not_root_runs_no_other_accounts_work(start_cluster):
    cluster = start_cluster(Unprivileged, which="node", nodes=0)
    cluster.run(heddle("credential", "--conf", cluster.resourcemanager.conf))
    cluster.resourcemanager.restart()
    node = cluster.add_node()
    shutil.copytree(cluster.resourcemanager.conf / "secrets", node.conf / "secrets")
    for path in ("secrets", "secrets/heddle.pem"):
        shutil.chown(node.conf / path, "daemon")
    node.start()

    with as_stranger(cluster, GRPC_ADDRESS) as port, Api(port) as api:
        own = api.call("Submit", master={"argv": [b"true"]}).application_id

    assert HOW_TO_ALLOW in reports.await_state(cluster, own, "FAILED")["diagnostics"]
    assert cluster.run(heddle("run", "--", "id", "-un")).stdout == "daemon\n"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: file.chmod(0o644), "open to every account"),
        (lambda file: file.write_text(file.read_text()[:300]), "not a whole credential"),
    ],
)
def test_a_credential_that_is_exposed_or_damaged_stops_a_daemon(workspace, damage, words):
    site_files.write_conf(workspace.conf, {}, {})
    workspace.run(heddle("credential"))
    assert "exists" in workspace.run(heddle("credential"), check=False).stderr
    damage(workspace.conf / "secrets/heddle.pem")

    for role in ("resourcemanager", "nodemanager"):
        assert words in workspace.run(heddle(role), check=False).stderr


def test_an_allowed_account_acts_under_its_own_name_only(start_cluster):
    cluster = start_cluster(Unprivileged, nodes=0, settings={ALLOWED_USERS: stranger.NAME})

    with as_stranger(cluster, GRPC_ADDRESS) as port, Api(port) as api:
        api.call("Submit")
    with as_stranger(cluster, CLIENT_ADDRESS) as port:
        ipc.submit(port, stranger.NAME, unmanaged_am=True, am_container_spec={})
        with pytest.raises(ipc.RemoteError, match=r"AccessControlException: .*its own name"):
            ipc.submit(port, "root", unmanaged_am=True, am_container_spec={})

    assert users(cluster) == [stranger.NAME] * 2


def test_the_daemons_own_account_may_take_any_name(cluster):
    ipc.submit(
        cluster.resourcemanager.port(CLIENT_ADDRESS),
        "alice",
        am_container_spec={"command": ["true"]},
    )

    assert users(cluster)[-1] == "alice"


def test_another_account_cannot_read_a_jobs_files(cluster, folder, gate):
    (folder / "secret").touch()
    for path in (folder, gate.folder):
        shutil.chown(path, "daemon")
    paths = "$HADOOP_TOKEN_FILE_LOCATION launch_container.sh secret $LOG_DIRS/stdout $LOG_DIRS"
    job = cluster.spawn(
        heddle_shell(f"realpath {paths}; {gate.script}", "--file", folder / "secret")
    )
    job.wait_until(lambda: job.stdout.count("\n") == len(paths.split()), "it named its files")

    files = [Path(line) for line in job.stdout.splitlines()]

    assert all(path.exists() for path in files)
    assert [path for path in files if stranger.can_read(path)] == []
    assert stranger.can_read(cluster.root)
    gate.open()
    job.wait()


def test_a_node_does_not_obey_the_resourcemanager_of_another_account(start_cluster):
    cluster = start_cluster(Unprivileged, which="resourcemanager", nodes=0)
    proof = cluster.root / "obeyed"
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        api.call("Submit", master={"argv": [b"touch", bytes(proof)]})

    node = cluster.add_node()
    node.start(wait=False)
    node.process.wait_until(lambda: "Not trusting it" in node.process.stderr, "it said why")
    node.stop()

    assert not proof.exists()
    assert cluster.container_logs() == []
