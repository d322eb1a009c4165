"""Three hosts in network namespaces, with a real HDFS. It fails where it cannot make them."""

import contextlib
import json
import re
import sys

import pytest

from harness import (
    flink,
    heddle,
    heddle_shell,
    ids,
    mapreduce_example,
    reports,
    site_files,
    spark,
    tools,
    wait_until,
    yarn,
)
from harness.hosts import NODES, Lab, address_of

pytestmark = pytest.mark.heddle_only

VICTIM = "host3"
GET = "import sys, urllib.request as web; print(web.urlopen(sys.argv[1]).read().decode())"


@pytest.fixture(scope="module")
def cluster():
    with Lab() as shared:
        yield shared


def node_on(cluster, host):
    return next(name for name in reports.nodes(cluster) if name.startswith(host))


def newest(cluster):
    return json.loads(cluster.run(heddle("app", "list", "--json")).stdout)["applications"][-1]


@contextlib.contextmanager
def losing_a_task(cluster, application):
    """Cuts off a host with one of its tasks. The job must have ended when the block does."""
    wait_until(lambda: cluster.containers_on(VICTIM, application), "a task on the host")
    node = node_on(cluster, VICTIM)
    with cluster.cut_off(VICTIM):
        reports.await_node(cluster, node, "LOST")
        yield
        reports.await_all_ended(cluster)
    assert newest(cluster)["final_status"] == "FINAL_SUCCEEDED"
    reports.await_node(cluster, node, "RUNNING")


@pytest.mark.parametrize("mode", ["client", "cluster"])
def test_spark_outlives_a_host(cluster, folder, gate, mode):
    staging = {"spark.yarn.stagingDir": "hdfs:///staging"}
    job = spark.start_word_count(cluster, folder, gate, mode, settings=staging)
    with losing_a_task(cluster, ids.application_of(gate.wait_for(2, job)[0])):
        gate.open()
        job.wait()

    assert json.loads((folder / "result.json").read_text())["counts"] == spark.COUNTS


def test_terasort_outlives_a_host(cluster):
    cluster.run(mapreduce_example("teragen", 10_000, "/rows"))
    job = cluster.spawn(
        mapreduce_example("terasort", "-Dmapreduce.job.reduces=2", "/rows", "/sorted")
    )
    with losing_a_task(cluster, spark.await_id(job)):
        job.wait()

    cluster.fs("-getmerge", "/sorted/part-*", cluster.root / "sorted")
    data = (cluster.root / "sorted").read_bytes()
    keys = [data[start : start + 10] for start in range(0, len(data), 100)]
    assert keys == sorted(keys)
    assert len(set(keys)) == 10_000


def test_flink_outlives_a_host(cluster, gate):
    flink.start_sums(cluster, gate.folder, "hdfs:///sums").wait()
    wait_until(lambda: len(gate.arrivals()) == 2, "both TaskManagers")
    with losing_a_task(cluster, ids.application_of(gate.arrivals()[0])):
        gate.open()

    sums = cluster.fs("-cat", "/sums/*/part-*").stdout.split()
    assert sorted(sums) == ["166500", "166833", "167167"]


@pytest.mark.parametrize("version", tools.HADOOP_VERSIONS)
def test_each_hadoop_runs_a_job_and_reads_its_aggregated_logs(cluster, version):
    home = tools.hadoop_home(version)
    own = {"HADOOP_COMMON_HOME": str(home)}
    jars = tools.hadoop_class_path(home).replace(":", ",")
    options = [
        f"-Dmapreduce.application.classpath={jars}",
        "-Dmapreduce.application.framework.path=",
        f"-Dyarn.application.classpath={jars}",
        "-Dmapreduce.job.ubertask.enable=true",
        "-Dyarn.app.mapreduce.am.command-opts=--add-opens=java.base/java.lang=ALL-UNNAMED",
    ]
    job = cluster.run(mapreduce_example("pi", *options, 1, 100), own)
    assert "Estimated value of Pi is 3.2" in job.stdout

    application = spark.await_id(job)
    wait_until(lambda: not cluster.container_logs(application), "the upload")
    logs = cluster.run(yarn("logs", "-applicationId", application), own).stdout
    assert "LogAggregationType: AGGREGATED" in logs
    assert "Stopping JobHistoryEventHandler" in logs
    assert (
        "Stopping JobHistoryEventHandler" in cluster.run(heddle("app", "logs", application)).stdout
    )


@pytest.fixture
def talker(cluster, gate):
    """A task on each host, which has said where it is."""
    job = cluster.spawn(heddle_shell(f"echo on $NM_HOST:$NM_HTTP_PORT; {gate.script}", "--tasks=3"))
    yield gate.wait_for(3, job)
    gate.open()
    job.wait()


@pytest.mark.parametrize("version", tools.HADOOP_VERSIONS)
def test_each_hadoop_reads_the_logs_of_a_running_job_from_a_listed_host(cluster, talker, version):
    own = {"HADOOP_COMMON_HOME": str(tools.hadoop_home(version))}
    with cluster.on("listed"):
        logs = cluster.run(yarn("logs", "-applicationId", ids.application_of(talker[0])), own)

    assert sorted(re.findall(r"^on (\w+):8042$", logs.stdout, re.MULTILINE)) == list(NODES)


def test_an_unlisted_host_is_refused_on_every_interface(cluster, talker):
    application = ids.application_of(talker[0])
    [task] = cluster.containers_on("host2", application)
    web = [sys.executable, "-c", GET]
    commands = [
        heddle("app", "list"),
        yarn("application", "-list"),
        yarn("rmadmin", "-refreshQueues"),
        [*web, f"http://host1:8088/ws/v1/cluster/apps/{application}/appattempts?user.name=root"],
        [*web, f"http://host2:8042/ws/v1/node/containers/{task}/logs/stdout?user.name=root"],
    ]
    for command in commands:
        with cluster.on("outsider"):
            refused = cluster.run(command, check=False)
        assert re.search("HTTP Error 403|10.0.0.5 may not use this cluster", refused.stderr)
    for host in ("listed", "host2"):
        with cluster.on(host):
            for command in (commands[0], *commands[3:]):
                cluster.run(command)

    daemons = cluster.resourcemanager, cluster.nodemanagers[1]
    lines = [line for daemon in daemons for line in reports.audit(daemon.process)]
    ways = [line["via"] for line in lines if line.get("address") == address_of("outsider")]
    assert sorted(ways) == ["grpc", "http", "http", "ipc", "ipc"]


PROXIED = """
import json, sys, urllib.request as web
def call(method, **body):
    url = f"http://host1:8088/heddle.v1.{method}"
    return json.load(web.urlopen(url, json.dumps(body).encode()))
job = call("Applications/Submit")
call("Masters/Register", token=job["master_token"], tracking_url=sys.argv[1])
try:
    web.urlopen(f"http://host1:8088/proxy/{job['application_id']}/conf")
except web.HTTPError as refusal:
    print(refusal.read().decode())
call("Applications/Kill", application_id=job["application_id"])
"""


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("host2:8042", "one of the cluster's daemons"),
        ("outsider:80", "not a machine of the cluster"),
    ],
)
def test_the_proxy_calls_only_trusted_hosts(cluster, address, words):
    assert words in cluster.run([sys.executable, "-c", PROXIED, address]).stdout


def test_root_of_another_machine_is_not_root_here(cluster):
    with cluster.on("listed"):
        refused = cluster.run(heddle("run", "--", "id"), check=False)

    assert "as root only if root submits it on the ResourceManager's machine" in refused.stderr


@pytest.mark.parametrize(
    ("host", "has_its_own", "words"),
    [
        ("outsider", False, "A node needs the cluster's credential"),
        ("listed", False, "A node needs the cluster's credential"),
        ("listed", True, "Both ends need the same credential"),
    ],
)
def test_a_node_without_the_credential_is_refused(cluster, folder, host, has_its_own, words):
    settings = {"yarn.resourcemanager.hostname": "host1", "hadoop.tmp.dir": folder}
    site_files.write_conf(folder, settings, {})
    if has_its_own:
        cluster.run(heddle("credential", "--conf", folder))
    with cluster.on(host):
        node = cluster.spawn(heddle("nodemanager", "--conf", folder))
    node.wait_until(lambda: words in node.stderr, "it said why")
    node.kill()

    assert len(reports.nodes(cluster)) == len(NODES)
