"""Daemons that are root, on default settings, with several real accounts."""

import json
import re

import pytest

from harness import (
    Cluster,
    heddle,
    heddle_shell,
    ids,
    ipc,
    reports,
    stranger,
    wait_until,
    web,
    yarn,
)
from harness.api import Api
from harness.localizing import localize, url
from harness.site_files import (
    ADMIN_ADDRESS,
    CLIENT_ADDRESS,
    GRPC_ADDRESS,
    NODE_WEB_ADDRESS,
    WEB_ADDRESS,
    configuration,
)
from harness.waiting import find

pytestmark = pytest.mark.heddle_only

OWNER = "games"  # Debian has these accounts.
AS_OWNER = {"HADOOP_USER_NAME": OWNER}
AS_STRANGER = {"HADOOP_USER_NAME": stranger.NAME}


@pytest.fixture(scope="module")
def cluster():
    with Cluster(nodes=1) as shared:
        yield shared


@pytest.fixture
def folder(folder):
    folder.chmod(0o755)
    return folder


@pytest.fixture
def gate(gate):
    gate.folder.chmod(0o777)
    return gate


@pytest.fixture
def task(cluster, gate):
    """One of OWNER's, with a secret in its log and in its working folder."""
    job = cluster.spawn(heddle_shell(f"echo warp | tee secret; {gate.script}"), AS_OWNER)
    yield gate.wait_for(1, job)[0]
    gate.open()
    job.wait()


def local(path, visibility="APPLICATION", **fields):
    return {"file": {"resource": url("file", "", str(path)), "visibility": visibility} | fields}


@pytest.mark.parametrize(
    ("name", "account"), [(OWNER, OWNER), ("no-account", "root"), ("", "root")]
)
def test_work_runs_as_the_account_of_its_name_or_else_as_root_who_submits_it(
    cluster, name, account
):
    said = cluster.run(
        heddle_shell("id -un; id -Gn; echo fine >/dev/stderr"), {"HADOOP_USER_NAME": name}
    )

    assert (said.stdout, said.stderr) == (f"{account}\n{account}\n", "fine\n")


def test_any_account_may_submit_as_itself(cluster):
    script = {"argv": [b"sh", b"-c", b"id -un >&2; exit 1"]}
    with stranger.relay(cluster.resourcemanager.port(GRPC_ADDRESS)) as port:
        with Api(port) as api:
            own = api.call("Submit", master=script, max_attempts=1).application_id
        with Api(port, "root") as api:
            assert "only under its own name" in api.failure("Submit", master=script)[1]

    assert reports.await_state(cluster, own, "FAILED")["diagnostics"].endswith("\nnobody\n")


def test_the_site_may_name_one_account_for_all(start_cluster):
    key = "yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user"
    cluster = start_cluster(nodes=1, settings={key: stranger.NAME})

    for name in ("root", OWNER, "no-account"):
        assert cluster.run(heddle_shell("id -un"), {"HADOOP_USER_NAME": name}).stdout == "nobody\n"


def test_another_user_cannot_kill_a_job_or_act_as_an_administrator(cluster, task):
    application = ids.application_of(task)
    manager = cluster.resourcemanager
    with stranger.relay(manager.port(GRPC_ADDRESS)) as port, Api(port) as api:
        assert api.failure("Kill", application_id=application)[0] == "PERMISSION_DENIED"
        assert api.failure("Drain", nodes=["localhost"])[0] == "PERMISSION_DENIED"
        assert api.failure("Join")[0] == "PERMISSION_DENIED"
    _, timestamp, number = application.split("_")
    wire = {"cluster_timestamp": int(timestamp), "id": int(number)}
    with (
        stranger.relay(manager.port(CLIENT_ADDRESS)) as port,
        pytest.raises(ipc.RemoteError, match="permission"),
    ):
        ipc.call(port, "forceKillApplication", application_id=wire)
    with stranger.relay(manager.port(ADMIN_ADDRESS)) as port:
        command = yarn("rmadmin", f"-D{ADMIN_ADDRESS}=localhost:{port}", "-refreshNodes")
        assert "yarn.admin.acl" in cluster.run(command, AS_STRANGER, check=False).stderr

    assert reports.application(cluster, application)["state"] == "RUNNING"
    logged = [line for line in reports.audit(manager.process) if line.get("subject") == application]
    assert [(line["call"], line["user"], line["outcome"]) for line in logged] == [
        ("Submit", OWNER, "done"),
        ("Kill", "nobody", "refused"),
        ("forceKillApplication", "nobody", "refused"),
    ]


def test_another_user_cannot_read_a_jobs_logs(cluster, task):
    [node] = cluster.nodemanagers
    path = f"/ws/v1/node/containers/{task}/logs/stdout"
    assert "\nwarp\n" in web.request(node.port(NODE_WEB_ADDRESS), path)[2]
    rebound = {"Host": "another.example"}
    assert web.request(node.port(NODE_WEB_ADDRESS), path, headers=rebound)[0] == 403

    with stranger.relay(node.port(NODE_WEB_ADDRESS)) as port:
        for query in ("", f"?user.name={OWNER}"):
            assert web.request(port, path + query)[0] == 403
    with stranger.relay(cluster.resourcemanager.port(WEB_ADDRESS)) as port:
        assert (
            web.request(port, f"/ws/v1/cluster/apps/{ids.application_of(task)}/appattempts")[0]
            == 403
        )
    with stranger.relay(cluster.resourcemanager.port(GRPC_ADDRESS)) as port, Api(port) as api:
        assert (
            api.failure("ReadLogs", node=node.node_id, container_id=task)[0] == "PERMISSION_DENIED"
        )


def test_another_users_job_cannot_reach_a_jobs_files_or_processes(cluster, task):
    [node] = cluster.nodemanagers
    [secret] = node.home.glob(f"local/usercache/{OWNER}/appcache/*/{task}/secret")
    [log] = node.home.glob(f"logs/*/{task}/stdout")
    script = f"cat {secret} {log}; kill {cluster.container_pids(task)[0]}; kill $PPID"

    said = cluster.run(heddle_shell(script), AS_STRANGER, check=False)

    assert (said.stderr.count("Permission denied"), said.stderr.count("not permitted")) == (2, 2)
    assert "Permission denied" in localize(cluster, local(secret), "cat file", stranger.NAME)


def test_a_public_file_is_fetched_with_everyones_rights_and_nobody_can_change_it(cluster, folder):
    (folder / "open").write_text("for all\n")
    said = localize(cluster, local(folder / "open", "PUBLIC"), "cat file; chmod u+w file", OWNER)
    assert re.search("for all\n.*not permitted", said)
    assert "for all" in localize(
        cluster, local(folder / "open", "PUBLIC"), "cat file", stranger.NAME
    )

    (folder / "tree").mkdir()
    (folder / "tree/link").symlink_to("/etc/shadow")
    assert "Permission denied" in localize(cluster, local(folder / "tree", "PUBLIC"), "true", OWNER)


def test_no_link_leads_the_node_out_of_a_containers_folders(cluster, folder):
    (folder / "stderr").write_text("the treasure\n")
    (folder / "swap.sh").write_text(
        f"for path in $LOG_DIRS $LOCAL_DIRS/filecache $PWD; do\n"
        f"  mv $path $path.moved && ln -s {folder} $path\n"
        f"done"
    )
    for number in range(100):
        (folder / str(number)).touch()
    before = sorted(folder.iterdir())

    said = localize(cluster, local(folder / "swap.sh"), "sh file", OWNER)
    application = re.search(r"application_\w+", said)[0]

    assert "treasure" not in said + cluster.run(heddle("app", "logs", application)).stdout
    [node] = cluster.nodemanagers
    wait_until(
        lambda: not find(node.home, f"local/usercache/*/appcache/{application}"), "its removal"
    )
    assert sorted(folder.iterdir()) == before


def test_a_users_container_outlives_its_nodemanager(cluster, task):
    [node] = cluster.nodemanagers
    node.kill()
    node.start()

    assert "warp" in cluster.run(heddle("app", "logs", ids.application_of(task))).stdout


def test_a_proxy_acts_only_for_whom_and_from_where_the_site_says(start_cluster):
    cluster = start_cluster(nodes=0)
    manager = cluster.resourcemanager

    def outcomes(user):
        """On Hadoop IPC and on gRPC."""
        with Api(manager.port(GRPC_ADDRESS), user, "oozie") as api:
            try:
                ipc.call(manager.port(CLIENT_ADDRESS), "getApplications", user, "oozie")
            except ipc.RemoteError as error:
                refusal = str(error)
            else:
                return api.call("Get", application_id=api.call("Submit").application_id).user
            assert api.failure("Submit")[1] in refusal
            return refusal

    def refresh(**rules):
        manager.reconfigure(
            {f"hadoop.proxyuser.oozie.{key}": value for key, value in rules.items()}
        )
        cluster.run(heddle("refresh"))

    assert "oozie is not allowed to impersonate ann" in outcomes("ann")
    refresh(hosts="10.1.0.0/16", users="ann, bob", groups=stranger.group())
    assert "Unauthorized connection for super-user: oozie from IP 127.0.0.1" in outcomes("ann")
    refresh(hosts="10.1.0.0/16, localhost")
    assert [outcomes(user) for user in ("bob", "nobody")] == ["bob", "nobody"]
    assert "not allowed to impersonate eve" in outcomes("eve")


def test_the_service_lists_bind_every_interface(start_cluster):
    policy = {
        "hadoop-policy.xml": configuration({"security.applicationclient.protocol.acl": "ann"})
    }
    cluster = start_cluster(
        nodes=1, settings={"hadoop.security.authorization": "true"}, files=policy
    )
    manager = cluster.resourcemanager

    assert cluster.run(heddle_shell("true"), {"HADOOP_USER_NAME": "ann"})
    assert "hadoop-policy.xml" in cluster.run(heddle("app", "list"), check=False).stderr
    with pytest.raises(ipc.RemoteError, match=r"hadoop-policy\.xml"):
        ipc.call(manager.port(CLIENT_ADDRESS), "getApplications", "bob")
    assert web.request(manager.port(WEB_ADDRESS), "/ws/v1/cluster/nodes/a:1")[0] == 403


def test_the_audit_file_has_changes_and_refusals_and_no_log_has_a_secret(start_cluster, tmp_path):
    file = tmp_path / "audit.log"
    cluster = start_cluster(nodes=1, settings={"heddle.security.audit-file": file})
    script = {
        "argv": [b"sh", b"-c", b"echo $HEDDLE_MASTER_TOKEN"],
        "environment": {"KEY": b"hunter2"},
    }
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        own = api.call("Submit", master=script, max_attempts=1).application_id
        reports.await_state(cluster, own, "FAILED")
        token = cluster.container_logs(own, "stdout")[0].read_text().strip()
        api.failure("Register", token=token[:-4] + "AAA=")
        api.call("Cordon", nodes=["localhost"], reason="a\nforged line")

    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert [(line["call"], line["outcome"]) for line in lines] == [
        ("Submit", "done"),
        ("Register", "refused"),
        ("Cordon", "done"),
    ]
    everything = (
        file.read_text()
        + cluster.resourcemanager.process.stderr
        + cluster.nodemanagers[0].process.stderr
    )
    assert not re.search(f"hunter2|{re.escape(token.split('.')[1][:20])}", everything)
