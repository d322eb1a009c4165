"""`heddle local`: a whole cluster from one command."""

import signal
from pathlib import Path

import pytest

from harness import heddle, heddle_shell, java, procfs, reports, tools, wait_until, yarn
from harness.gate import Gate
from harness.process import kill_each


@pytest.fixture
def home(workspace):
    """The cluster's folder, whose configuration the workspace's commands use."""
    folder = workspace.root / "loom"
    workspace.environment["HADOOP_CONF_DIR"] = str(folder / "conf")
    return folder


def start(workspace, home, *options):
    local = workspace.spawn(heddle("local", "--dir", home, *options))
    local.wait_until(lambda: "export HADOOP_CONF_DIR" in local.stdout, "the cluster was ready")
    return local


def run_with_cluster(workspace, home, command, check=True):
    # The command must find the cluster by what `heddle local` tells it.
    elsewhere = {"HADOOP_CONF_DIR": str(workspace.conf)}
    return workspace.run(heddle("local", "--dir", home, "--", *command), elsewhere, check)


def test_stock_clients_need_nothing_but_its_conf_folder(workspace, home):
    # The workspace's options keep a JVM out of /tmp, and containers would not inherit them.
    tidy_jvms = "yarn.nodemanager.admin-env=JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS"
    start(workspace, home, "--nodes", 3, "-D", tidy_jvms)
    text, counts = workspace.root / "text", workspace.root / "counts"
    text.write_text("warp weft warp\n")

    nodes = workspace.run(yarn("node", "-list"))
    workspace.run(
        java("org.apache.hadoop.util.RunJar", tools.examples_jar(), "wordcount", text, counts)
    )

    assert "Total Nodes:3" in nodes.stdout
    assert (counts / "part-r-00000").read_text() == "warp\t2\nweft\t1\n"


@pytest.mark.parametrize(
    ("command", "status"),
    [(["true"], 0), (heddle_shell("exit 3"), 3), (["no-such-command"], 127)],
)
def test_it_stops_with_the_status_of_its_command(workspace, home, command, status):
    local = run_with_cluster(workspace, home, command, check=False)

    assert (local.returncode, local.stdout) == (status, "")
    assert workspace.pids() == []


def test_a_folder_may_have_awkward_characters_in_its_name(workspace):
    home = workspace.root / "Ann's loom & 100% métier"

    local = run_with_cluster(workspace, home, heddle("run", "--", "pwd"))

    assert local.stdout.startswith(f"{home}/")


def test_a_second_start_keeps_edits(workspace, home):
    run_with_cluster(workspace, home, ["true"])
    site = home / "conf/yarn-site.xml"
    added = '<property name="yarn.nodemanager.admin-env" value="EDITED=yes"/></configuration>'
    site.write_text(site.read_text().replace("</configuration>", added))

    assert run_with_cluster(workspace, home, heddle_shell("echo $EDITED")).stdout == "yes\n"


def test_a_daemon_that_does_not_start_is_quoted(workspace, home):
    setting = "yarn.nodemanager.resource.memory-mb"

    local = workspace.run(heddle("local", "--dir", home, "-D", f"{setting}=lots"), check=False)

    assert local.returncode == 1
    assert f"{setting}: 'lots'" in local.stderr
    assert workspace.pids() == []


def test_a_folder_in_use_is_refused(workspace, home):
    start(workspace, home)

    second = run_with_cluster(workspace, home, ["true"], check=False)

    assert second.returncode == 1
    assert f"{home} is in use" in second.stderr
    assert reports.runs_a_job(workspace)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_ending_it_under_a_job_leaves_nothing(workspace, home, sent, status):
    local = start(workspace, home)
    gate = Gate(workspace.root)
    job = workspace.spawn(heddle_shell(gate.script, "--tasks", 2))
    gate.wait_for(2, job)

    local.send_signal(sent)

    assert local.wait(check=False).returncode == status
    wait_until(lambda: workspace.pids() == [job.pid], "every other process to end")
    job.send_signal(signal.SIGINT)
    assert job.wait(check=False).returncode in (1, 130)
    assert run_with_cluster(workspace, home, heddle_shell("echo again")).stdout == "again\n"


def daemon(workspace, name):
    [pid] = (pid for pid in workspace.pids() if name in procfs.command_line(pid) and is_daemon(pid))
    return pid


def is_daemon(pid):
    return Path(f"/proc/{pid}/comm").read_text() == "heddle\n"


def test_the_tasks_of_a_node_that_crashed_end_with_it(workspace, home):
    local = start(workspace, home, "--nodes", 1)
    gate = Gate(workspace.root)
    job = workspace.spawn(heddle_shell(gate.script))
    gate.wait_for(1, job)
    kill_each([daemon(workspace, "node-1")])
    local.wait_until(lambda: "node-1 has ended" in local.stderr, "it noticed")

    local.send_signal(signal.SIGINT)

    wait_until(lambda: workspace.pids() == [job.pid], "every other process to end")


def test_with_ha_it_outlives_a_resourcemanager(workspace, home):
    local = start(workspace, home, "--ha")

    kill_each([daemon(workspace, "ha.id=rm1")])

    assert reports.runs_a_job(workspace)
    assert "Total Nodes:2" in workspace.run(yarn("node", "-list")).stdout
    local.send_signal(signal.SIGINT)
    assert "whoever reaches" not in local.wait().stderr
    assert workspace.pids() == []
