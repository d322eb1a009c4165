"""A daemon that cannot start says what to change, and where."""

import re
import socket

import pytest

from harness import Cluster, heddle, heddle_shell, reports, wait_until
from harness.site_files import (
    CLIENT_ADDRESS,
    GRPC_ADDRESS,
    MASTER_ADDRESS,
    NODE_ADDRESS,
    SHUFFLE_PORT,
)

pytestmark = pytest.mark.heddle_only


@pytest.fixture
def stopped():
    """A cluster of one node that is configured and not started."""
    configured = Cluster(nodes=1)
    yield configured
    configured.close()


@pytest.fixture
def daemons(stopped):
    return {daemon.role: daemon for daemon in (stopped.resourcemanager, *stopped.nodemanagers)}


def complaint(cluster, daemon):
    command = heddle(daemon.role)
    failed = cluster.spawn(command, {"HADOOP_CONF_DIR": str(daemon.conf)})
    # A node that wrongly starts would wait for its ResourceManager for ever.
    wait_until(lambda: failed.returncode is not None or " serves " in failed.stderr, "a verdict")
    assert failed.returncode == 1
    return failed.stderr


def add_line(site, text):
    """Puts `text` last in a site file, and returns its place as FILE:LINE."""
    *lines, closing = site.read_text().splitlines()
    site.write_text("\n".join([*lines, text, closing]))
    return f"{site}:{len(lines) + 1}"


@pytest.mark.parametrize(
    ("role", "faults"),
    [
        (
            "resourcemanager",
            {
                "yarn.scheduler.minimum-allocation-mb": "plenty",
                "yarn.resourcemanager.am.max-attempts": "0",
                "yarn.am.liveness-monitor.expiry-interval-ms": "soon",
                "yarn.acl.enable": "perhaps",
                CLIENT_ADDRESS: "localhost:99999",
            },
        ),
        (
            "nodemanager",
            {
                "yarn.nodemanager.resource.memory-mb": "4,096",
                "yarn.nodemanager.resource.cpu-vcores": "2.5",
                "yarn.nodemanager.admin-env": "NO_VALUE",
                "hadoop.security.authentication": "kerberos",
                SHUFFLE_PORT: "99999",
            },
        ),
    ],
)
def test_every_bad_setting_is_named_in_one_run(stopped, daemons, role, faults):
    site = daemons[role].conf / "yarn-site.xml"
    places = {
        key: add_line(site, f"<property><name>{key}</name><value>{value}</value></property>")
        for key, value in faults.items()
    }

    said = complaint(stopped, daemons[role])

    assert [key for key, place in places.items() if f"{place}: {key}: " not in said] == []


def test_broken_xml_is_named_with_its_line(stopped):
    manager = stopped.resourcemanager
    place = add_line(manager.conf / "yarn-site.xml", "<property><name>a</value></property>")

    assert f"{place}: " in complaint(stopped, manager)


def test_every_bad_queue_is_named_in_one_run(stopped):
    queues = stopped.resourcemanager.conf / "fair-scheduler.xml"
    queues.write_text("<allocations>\n</allocations>")
    places = [
        add_line(queues, '<queue name="day"><weight>heavy</weight></queue>'),
        add_line(queues, '<queue name="night"><maxResources>lots</maxResources></queue>'),
        add_line(queues, "<queue/>"),
    ]

    said = complaint(stopped, stopped.resourcemanager)

    assert [place for place in places if f"{place}: " not in said] == []


def test_a_broken_environment_script_is_named_with_its_line(stopped):
    [node] = stopped.nodemanagers
    (node.conf / "hadoop-env.sh").write_text("export A=1\nfi\n")

    assert f"{node.conf}/hadoop-env.sh: line 2" in complaint(stopped, node)


def test_windows_line_ends_do_not_reach_containers(stopped):
    [node] = stopped.nodemanagers
    (node.conf / "hadoop-env.sh").write_bytes(b"export JAVA_HOME=/opt/loom\r\n")

    assert "hadoop-env.sh" in complaint(stopped, node)


def test_the_environment_script_reaches_containers(start_cluster):
    cluster = start_cluster(nodes=1, files={"hadoop-env.sh": "export JAVA_HOME=/opt/loom\n"})

    assert cluster.run(heddle_shell("echo $JAVA_HOME")).stdout == "/opt/loom\n"


@pytest.mark.parametrize(
    "key", [CLIENT_ADDRESS, MASTER_ADDRESS, GRPC_ADDRESS, NODE_ADDRESS, SHUFFLE_PORT]
)
def test_a_busy_port_is_named_with_its_key(stopped, daemons, key):
    daemon = daemons["resourcemanager" if "resourcemanager" in key else "nodemanager"]

    with socket.create_server(("127.0.0.1", daemon.port(key))):
        said = complaint(stopped, daemon)

    assert f"{key}: " in said
    assert f":{daemon.port(key)}: Address already in use" in said


def test_a_second_node_cannot_take_the_folder_of_the_first(start_cluster):
    cluster = start_cluster(nodes=1)
    key = "yarn.nodemanager.local-dirs"
    folder = cluster.nodemanagers[0].settings[key]

    said = complaint(cluster, cluster.add_node({key: folder}))

    assert f"{key}: {folder} is in use" in said
    assert reports.runs_a_job(cluster)


def test_mistyped_settings_are_warned_of_by_the_daemon_they_concern(stopped):
    """A misspelt key from a tutorial, and a top-level element put inside a queue."""
    manager, [node] = stopped.resourcemanager, stopped.nodemanagers
    key = "yarn.nodemanager.vmeme-check-enabled"
    typo = f"<property><name>{key}</name><value>false</value></property>"
    add_line(manager.conf / "yarn-site.xml", typo)
    typo_place = add_line(node.conf / "yarn-site.xml", typo)
    queues = manager.conf / "fair-scheduler.xml"
    queues.write_text("<allocations>\n</allocations>")
    element = "<queueMaxAMShareDefault>0.5</queueMaxAMShareDefault>"
    element_place = add_line(queues, f'<queue name="root">{element}</queue>')

    manager.start()
    node.start()

    assert reports.runs_a_job(stopped)
    assert (
        f"{typo_place}: {key}: misspelt: did you mean yarn.nodemanager.vmem-check-enabled?"
        in node.process.stderr
    )
    assert key not in manager.process.stderr
    assert re.search(f"{element_place}: .*queueMaxAMShareDefault", manager.process.stderr)
