"""The REST API, /conf, /jmx and /metrics, as scripts and monitoring use them."""

import json
import re
import signal
import socket
import subprocess

import pytest
from yarn_api_client import NodeManager, ResourceManager

from harness import heddle_shell, reports, tools, wait_until, web, yarn
from harness.gate import Gate
from harness.ha import HaCluster
from harness.rest import CLUSTER, Rest
from harness.site_files import NODE_WEB_ADDRESS, WEB_ADDRESS

pytestmark = pytest.mark.heddle_only

HOSTILE = '<img src=x> "\\ \N{SPOOL OF THREAD}\n'


def entries(**values):
    return {"entry": [{"key": key, "value": value} for key, value in values.items()]}


def series(port):
    """Each that /metrics has, once Prometheus's own check has passed them."""
    status, _, text = web.request(port, "/metrics")
    assert status == 200
    subprocess.run([tools.PROMTOOL, "check", "metrics"], input=text, text=True, check=True)
    lines = [line.rpartition(" ") for line in text.splitlines() if not line.startswith("#")]
    assert len({name for name, _, _ in lines}) == len(lines)
    return {name: float(value) for name, _, value in lines}


def test_the_python_client_submits_changes_and_kills(start_cluster):
    cluster = start_cluster(nodes=1, settings={"yarn.cluster.max-application-priority": 9})
    [node] = cluster.nodemanagers
    manager = ResourceManager([f"http://localhost:{cluster.resourcemanager.port(WEB_ADDRESS)}"])
    manager.session.trust_env = False
    other = Rest.of(cluster).submit("sleep 600", queue="other")
    own = manager.cluster_new_application().data["application-id"]
    fields = {"application-id": own, "application-name": HOSTILE}

    manager.cluster_submit_application(Rest.of(cluster).submission("sleep 600") | fields)
    manager.cluster_change_application_queue(own, "root.other")
    manager.cluster_change_application_priority(own, 4)
    report = manager.cluster_application(own).data["app"]
    assert (report["name"], report["queue"], report["priority"]) == (HOSTILE, "root.other", 4)
    assert manager.cluster_metrics().data["clusterMetrics"]["allocatedMB"] == 2048
    assert manager.cluster_nodes(states=["RUNNING"]).data["nodes"]["node"][0]["id"] == node.node_id
    on_node = NodeManager(f"http://localhost:{node.port(NODE_WEB_ADDRESS)}")
    on_node.session.trust_env = False
    wait_until(lambda: own in str(on_node.node_applications().data), "the node to have it")

    assert manager.cluster_application_kill(own).data == {"state": "KILLED"}
    live = manager.cluster_applications(states=["ACCEPTED"]).data["apps"]["app"]
    assert [each["id"] for each in live] == [other]
    changes = reports.audit(cluster.resourcemanager.process)
    assert [line["call"] for line in changes] == ["POST"] * 2 + ["PUT"] * 3


def test_a_submission_has_its_files_and_environment(cluster, folder):
    (file := folder / "a b.txt").write_text("warp")
    resource = {"resource": file.as_uri(), "type": "FILE", "visibility": "APPLICATION"}
    resource["timestamp"] = str(file.stat().st_mtime_ns // 10**6)
    launch = {"local-resources": entries(data=resource), "environment": entries(WEFT=7)}
    rest = Rest.of(cluster)

    report = rest.await_end(rest.submit("echo $(cat data) $WEFT ><LOG_DIR>/stderr; exit 1", launch))

    assert "\nwarp 7\n" in report["diagnostics"]


def test_filters_choose_applications(start_cluster):
    cluster = start_cluster(nodes=0)
    ann, bob = Rest.of(cluster), Rest.of(cluster, "bob")
    first = ann.submit("true", application_type="Spark", application_tags={"tag": ["Red", "big"]})
    second = bob.submit("true", queue="night", application_name="a b")
    third = bob.submit("true", application_tags={"tag": "red"})
    bob.call(f"apps/{third}/state", "PUT", {"state": "KILLED"})

    def chosen(query):
        return [each["id"] for each in ann.get(f"apps/?{query}")["apps"].get("app", [])]

    assert chosen("user=bob") == [second, third]
    assert chosen("states=accepted&states=NEW") == [first, second]
    assert chosen("queue=night") == chosen("name=a+b") == chosen("name=a%20b") == [second]
    assert chosen("applicationTypes=SPARK,x") == chosen("limit=1") == [first]
    assert chosen("applicationTags=red") == [first, third]
    assert chosen("finalStatus=KILLED&limit=1") == chosen("finishedTimeBegin=1") == [third]
    assert chosen("state=NEW") == chosen("startedTimeEnd=1") == []
    assert ann.get("appstatistics?states=accepted&applicationTypes=spark")["appStatInfo"] == {
        "statItem": [{"state": "ACCEPTED", "type": "spark", "count": 1}]
    }


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"resource": {"memory": "lots"}}, "resource.memory must be a whole number"),
        ({"resource": {"memory": 1 << 30}}, "is not between 0 and 4096"),
        ({"resource": 5}, "resource must be an object"),
        ({"application-id": "x"}, "application-id must be"),
        ({"am-container-spec": {"environment": {"A": "b"}}}, "environment.entry is missing"),
        ({"am-container-spec": {"service-data": entries(a="!")}}, "[0].value must be in Base64"),
        ({"am-container-spec": {"local-resources": entries(a={})}}, "resource is missing"),
        ("[" * 100_000, "it nests 32 deep"),
        (json.dumps({str(n): 0 for n in range(100_000)}), "over 100 fields"),
        (b"\xff", "not JSON"),
    ],
    ids=range(10),
)
def test_a_bad_submission_is_refused_by_name(cluster, change, words):
    rest = Rest.of(cluster)
    body = rest.submission("true") | change if isinstance(change, dict) else change

    status, answer = rest.call("apps", "POST", body)

    assert status == 400
    assert words in answer["RemoteException"]["message"]


def test_a_body_may_come_in_chunks_or_wait_for_leave_but_has_a_limit(cluster):
    rest = Rest.of(cluster)
    body = json.dumps(rest.submission("true")).encode("utf-8-sig")
    assert rest.call("apps", "POST", iter([body[:9], body[9:]]))[0] == 202

    for size, words in ((9, b"100 Continue"), (5 << 20, b"400 Bad Request")):
        with socket.create_connection(("127.0.0.1", rest.port)) as connection:
            head = f"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {size}\r\n\r\n"
            connection.sendall(head.encode())
            assert words in connection.makefile("rb").readline()


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://other.test"}, {"Origin": "null"}, {"Host": "rebound.test"}]
)
def test_another_sites_page_can_change_and_read_nothing(cluster, headers):
    rest = Rest.of(cluster)
    own = rest.submit("sleep 600")
    kill = (rest.port, f"{CLUSTER}/apps/{own}/state", "PUT")
    node = cluster.nodemanagers[0].port(NODE_WEB_ADDRESS)

    assert web.request(*kill, headers, body='{"state": "KILLED"}')[0] == 403
    assert [web.request(port, "/conf", "GET", headers)[0] for port in (rest.port, node)] == [
        403
    ] * 2
    assert rest.get(f"apps/{own}/state") == {"state": "ACCEPTED"}
    own_page = {"Origin": f"http://127.0.0.1:{rest.port}"}
    assert web.request(*kill, own_page, body='{"state": "KILLED"}')[0] == 200


def test_conf_hides_secrets_in_both_forms(start_cluster):
    own_list = {
        "hadoop.security.sensitive-config-keys": "pin$",
        "hadoop.zk.auth": "digest:a:hunter2",
    }
    cluster = start_cluster(
        nodes=1, settings=own_list | {"pin": "hunter2", "url": "<${pin}", "x": "<"}
    )
    ports = (
        cluster.resourcemanager.port(WEB_ADDRESS),
        cluster.nodemanagers[0].port(NODE_WEB_ADDRESS),
    )

    for port in ports:
        xml = web.request(port, "/conf", headers={"Accept": "*/*"})[2]
        assert "<name>x</name><value>&lt;</value>" in xml
        assert "hunter2" not in xml + str(Rest(port).get("/conf"))
        assert Rest(port).get("/conf?name=url")["property"]["value"] == "<redacted>"


def test_metrics_and_beans_count_a_job(start_cluster):
    cluster = start_cluster(nodes=1)
    rest, gate = Rest.of(cluster), Gate(cluster.root)
    node = cluster.nodemanagers[0].port(NODE_WEB_ADDRESS)
    job = cluster.spawn(heddle_shell(gate.script, "--tasks=6"))
    gate.wait_for(4, job)

    busy = series(rest.port) | series(node)
    assert busy['heddle_cluster_memory_bytes{kind="tasks",label=""}'] == 4 << 30
    assert busy['heddle_queue_memory_bytes{kind="pending",queue="root.default"}'] == 2 << 30
    assert (busy['heddle_nodes{state="running"}'], busy["heddle_node_containers"]) == (1, 4)
    beans = rest.get("/jmx?qry=Hadoop:name=QueueMetrics,q0=root,service=Resource*,*")["beans"]
    assert [(bean["tag.Queue"], bean["PendingContainers"]) for bean in beans] == [
        ("root", 2),
        ("root.default", 2),
    ]
    one = "/jmx?get=Hadoop:service=NodeManager,name=NodeManagerMetrics::AllocatedGB"
    assert Rest(node).get(one)["beans"][0]["AllocatedGB"] == 4
    gate.open()
    job.wait()

    done = series(rest.port) | series(node)
    assert done["heddle_grants_total"] == 6
    assert done['heddle_node_ended_containers_total{outcome="completed"}'] == 6
    monitoring = tools.REPOSITORY / "monitoring"
    subprocess.run([tools.PROMTOOL, "test", "rules", "alerts_test.yml"], cwd=monitoring, check=True)
    used = re.findall(r"heddle_\w+", (monitoring / "alerts.yml").read_text())
    assert set(used) <= {name.partition("{")[0] for name in done}


def test_a_standby_answers_for_its_own_metrics(start_cluster):
    cluster = start_cluster(HaCluster, nodes=0)

    found = [series(each.port(WEB_ADDRESS))["heddle_active"] for each in cluster.resourcemanagers]

    assert sorted(found) == [0, 1]


def test_yarn_top_shows_a_job(cluster):
    rest = Rest.of(cluster)
    own = rest.submit("sleep 600")

    top = cluster.spawn(yarn("top", "-rows", 40, "-cols", 200), {"TERM": "xterm"})
    top.wait_until(lambda: own in top.stdout, "it listed the job")

    assert re.search(r"up 0d, 0:\d+", top.stdout)
    assert "2 active" in top.stdout
    top.send_signal(signal.SIGKILL)
    top.wait(check=False)
    rest.call(f"apps/{own}/state", "PUT", {"state": "KILLED"})
