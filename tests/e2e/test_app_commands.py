"""`heddle app list`, `status`, `kill` and `logs`."""

import getpass
import json
import re

import pytest

from harness import heddle, heddle_shell, ids, site_files
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only


@pytest.fixture(scope="module")
def ended_tasks(cluster):
    script = "echo $CONTAINER_ID; printf 'not text: \\377' >&2"
    job = cluster.run(heddle_shell(script, "--tasks", 2, "--name", "ended", "--queue", "day"))
    return sorted(job.stdout.split())


@pytest.fixture
def ended(ended_tasks):
    return ids.application_of(ended_tasks[0])


@pytest.fixture
def running(cluster, gate):
    job = cluster.spawn(heddle_shell(f"echo so far; {gate.script}", "--name", "two\nlines\x1b[2J"))
    yield ids.application_of(gate.wait_for(1, job)[0])
    gate.open()
    job.wait(check=False)


def app(cluster, *arguments):
    return cluster.run(heddle("app", *arguments)).stdout


def app_json(cluster, *arguments):
    return json.loads(app(cluster, *arguments, "--json"))


def test_list_has_one_line_for_each_application(cluster, ended, running):
    header, *lines = app(cluster, "list").splitlines()

    assert header.split()[:5] == ["ID", "STATE", "RESULT", "USER", "QUEUE"]
    rows = {line.split()[0]: line.split()[1:5] for line in lines}
    assert list(rows) == [each["id"] for each in app_json(cluster, "list")["applications"]]
    assert rows[ended] == ["FINISHED", "SUCCEEDED", getpass.getuser(), "root.day"]
    assert rows[running][:2] == ["RUNNING", "-"]
    assert all(line.isprintable() for line in lines)


def test_list_filters(cluster, ended, running):
    def listed(*filters):
        return [each["id"] for each in app_json(cluster, "list", *filters)["applications"]]

    assert listed("--state", "running") == [running]
    assert listed("--queue", "day") == listed("--queue", "root.day") == [ended]
    assert listed("--state", "running", "--queue", "day") == []
    assert listed("--user", getpass.getuser()) == listed()
    assert listed("--user", "someone-else") == []


def test_status(cluster, ended):
    text, report = app(cluster, "status", ended), app_json(cluster, "status", ended)

    fields = dict(re.findall(r"^(\w+)  +(.+)$", text, re.MULTILINE))
    assert (fields["Id"], fields["Name"], fields["State"]) == (ended, "ended", "FINISHED")
    assert (report["id"], report["name"], report["state"]) == (ended, "ended", "FINISHED")


def test_kill_can_be_repeated(cluster, running):
    assert app(cluster, "kill", running, "--reason", "first") == f"{running} is KILLED\n"
    assert app_json(cluster, "kill", running, "--reason", "second")["diagnostics"].endswith("first")


def test_kill_leaves_an_ended_application_as_it_was(cluster, ended):
    assert app(cluster, "kill", ended) == f"{ended} had already FINISHED\n"


def test_logs_outlive_their_application(cluster, ended, ended_tasks):
    text, logs = app(cluster, "logs", ended), app_json(cluster, "logs", ended)["logs"]

    files = {(log["container_id"], log["file"]): log["text"] for log in logs}
    for task in ended_tasks:
        assert f"==> {task}/stdout <==\n{task}\n" in text
        assert files[task, "stdout"] == f"{task}\n"
        assert files[task, "stderr"].startswith("not text: ")


def test_logs_of_a_running_application_do_not_wait_for_its_end(cluster, running):
    assert "so far\n" in app(cluster, "logs", running)


@pytest.mark.parametrize("command", ["status", "kill", "logs"])
@pytest.mark.parametrize(
    ("bad_id", "complaint"), [("loom", "is not an id like"), ("application_1_0001", "is unknown")]
)
def test_a_bad_id_is_named(cluster, command, bad_id, complaint):
    client = cluster.run(heddle("app", command, bad_id), check=False)

    assert (client.returncode, client.stdout) == (1, "")
    assert re.search(f"{bad_id}.* {complaint}", client.stderr)


@pytest.fixture
def unserved_conf(cluster, folder):
    site_files.write_conf(folder, {GRPC_ADDRESS: f"localhost:{cluster.free_port()}"}, {})
    return folder


@pytest.mark.parametrize("command", [["app", "list"], ["run", "--", "true"]])
def test_with_no_cluster_a_command_says_where_it_looked(cluster, unserved_conf, command):
    client = cluster.run(heddle(*command), {"HADOOP_CONF_DIR": str(unserved_conf)}, check=False)

    assert client.returncode == 1
    assert f"{unserved_conf}/yarn-site.xml:2" in client.stderr
    assert "heddle local" in client.stderr


@pytest.mark.parametrize(
    ("command", "rest"), [(["app", "list"], []), (["run"], ["--", "true"])], ids=["app", "run"]
)
def test_conf_option_beats_the_environment(cluster, unserved_conf, command, rest):
    line = heddle(*command, "--conf", cluster.conf, *rest)

    client = cluster.run(line, {"HADOOP_CONF_DIR": str(unserved_conf)}, check=False)

    assert (client.returncode, client.stderr) == (0, "")
