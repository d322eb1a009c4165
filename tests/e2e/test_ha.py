"""Two or more ResourceManagers on a real ZooKeeper."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from harness import ha, heddle, heddle_shell, ipc, protos, reports, tools, yarn
from harness.api import Api, failure_of
from harness.gate import Gate
from harness.ha import HaCluster
from harness.site_files import CLIENT_ADDRESS, GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

SAMPLES = Path(__file__).parent / "stores"
# No session expires during a test, so a takeover can come only of a closed connection.
LONG_SESSIONS = {"hadoop.zk.timeout-ms": 40_000}
ROOT = "/rmstore/heddle"


@pytest.fixture
def start_ha(start_cluster):
    return lambda nodes=1, **options: start_cluster(kind=HaCluster, nodes=nodes, **options)


def call(manager, method, **fields):
    with Api(manager.port(GRPC_ADDRESS)) as api:
        return api.call(method, **fields)


def start_job(cluster, tasks=1):
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"{gate.script}; echo done", "--tasks", tasks))
    gate.wait_for(tasks, job)
    return job, gate


def assert_ends_well(job, gate):
    tasks = gate.arrivals()
    gate.open()
    assert job.wait().stdout == "done\n" * len(tasks)
    assert gate.arrivals() == tasks


def await_log(daemon, words):
    daemon.process.wait_until(lambda: words in daemon.process.stderr, f"it said '{words}'")


def rmadmin(cluster, *arguments, check=True):
    # --forcemanual asks whether one is sure.
    return cluster.run(
        ["sh", "-c", 'echo Y | "$@"', "-", *yarn("rmadmin", *arguments)], check=check
    )


def test_a_standby_answers_as_hadoops_does(start_ha):
    cluster = start_ha()
    leader, standby = cluster.resourcemanagers

    assert rmadmin(cluster, "-getAllServiceState").stdout.split()[1::2] == ["active", "standby"]
    assert [ha.state_of(each) for each in (leader, standby)] == ["ACTIVE", "STANDBY"]
    assert [ha.get(each, "/isActive")[0] for each in (leader, standby)] == [200, 405]
    status, headers, _ = ha.get(standby, "/cluster/apps?a=b")
    assert (status, headers["Location"]) == (
        307,
        f"http://localhost:{leader.port(ha.WEB_ADDRESS)}/cluster/apps?a=b",
    )
    with pytest.raises(ipc.RemoteError, match=r"StandbyException.*rm1 is"):
        ipc.call(standby.port(CLIENT_ADDRESS), "getNewApplication")
    assert rmadmin(cluster, "-transitionToActive", "rm2", check=False).returncode != 0
    assert ha.state_of(leader) == "ACTIVE"


def test_the_next_in_line_takes_over_at_once_and_stays(start_ha):
    cluster = start_ha(managers=3, settings=LONG_SESSIONS)
    job, gate = start_job(cluster, tasks=2)

    for number in range(4):
        leader, heir = (cluster.resourcemanagers[(number + step) % 3] for step in (0, 1))
        leader.kill()
        # A stock client would sleep for 15 s if it were sent away now.
        ipc.call(heir.port(CLIENT_ADDRESS), "getNewApplication")
        assert f"It takes over from {leader.home.name}" in heir.process.stderr
        leader.start()
        assert ha.state_of(leader) == "STANDBY"

    assert_ends_well(job, gate)


def test_a_standby_misses_nothing_however_far_it_falls_behind(start_ha):
    cluster = start_ha(nodes=0, settings=LONG_SESSIONS)
    leader, standby = cluster.resourcemanagers
    with Api(leader.port(GRPC_ADDRESS)) as api:
        early = api.call("Submit").application_id
        standby.process.send_signal(signal.SIGSTOP)
        api.call("Kill", application_id=early)
        late = [api.call("Submit").application_id for _ in range(1100)]  # More than the ring holds.
        standby.process.send_signal(signal.SIGCONT)
        api.call("Kill", application_id=late.pop())

    leader.kill()

    listed = call(cluster.active(), "List", states=["ACCEPTED"]).applications
    assert [each.id for each in listed] == late


def test_scenario_25_large_records_cause_no_failover(start_ha):
    cluster = start_ha(settings={"yarn.resourcemanager.zk-max-znode-size.bytes": 131072})
    leader = cluster.resourcemanager
    with Api(leader.port(GRPC_ADDRESS)) as api:
        tokens = [api.call("Submit").master_token for _ in range(50)]
        for token in tokens:
            api.call("Register", token=token)
        huge = {"argv": [b"true"], "environment": {f"V{n}": b"x" * 50_000 for n in range(40)}}

        _, why = api.failure("Submit", master=huge, master_size={"memory_mb": 1024, "vcores": 1})
        api.call(
            "Finish", token=tokens[0], final_status="FINAL_FAILED", diagnostics="y" * 5_000_000
        )

    assert "zk-max-znode-size.bytes" in why
    assert reports.runs_a_job(cluster)
    assert "steps down" not in leader.process.stderr
    stored = json.loads(cluster.run(heddle("state", "--json")).stdout)["applications"]
    assert [each["state"] for each in stored].count("FINISHED") == 2
    leader.kill()
    assert reports.application(cluster, stored[0]["id"])["diagnostics"].startswith("yyy")


def test_scenario_26_a_paused_leader_does_nothing_when_it_wakes(start_ha):
    cluster = start_ha(settings=ha.QUICK_FAILOVER)
    leader, standby = cluster.resourcemanagers
    job, gate = start_job(cluster)
    with Api(leader.port(GRPC_ADDRESS)) as api:
        tokens = [api.call("Submit").master_token for _ in range(20)]
        api.call("Register", token=tokens[0])
        leader.process.send_signal(signal.SIGSTOP)
        ask = {"size": {"memory_mb": 1024, "vcores": 1}, "count": 1}
        waiting = [api.open("Submit"), api.open("Allocate", token=tokens[0], asks=[ask])]

        cluster.active(other_than=leader)
        assert_ends_well(job, gate)  # So the node and the client have both moved.
        leader.process.send_signal(signal.SIGCONT)

        assert [failure_of(each)[0] for each in waiting] == ["UNAVAILABLE"] * 2
    await_log(leader, "It stands by for rm2")
    assert len(call(standby, "List").applications) == 21


def test_scenario_26_a_standby_with_bad_queues_says_why_it_does_not_lead(start_ha):
    cluster = start_ha(settings=ha.QUICK_FAILOVER)
    leader, standby = cluster.resourcemanagers
    job, gate = start_job(cluster)
    (standby.conf / "fair-scheduler.xml").write_text("<allocations>")

    leader.process.send_signal(signal.SIGSTOP)
    await_log(standby, "It cannot take over")
    with pytest.raises(ipc.RemoteError, match=r"StandbyException.*fair-scheduler\.xml"):
        ipc.call(standby.port(CLIENT_ADDRESS), "getNewApplication")
    leader.process.send_signal(signal.SIGCONT)

    await_log(leader, "in term 2")
    assert_ends_well(job, gate)


def test_without_a_quorum_calls_are_refused_and_tasks_go_on(start_ha):
    cluster = start_ha(settings=ha.QUICK_FAILOVER)
    leader, [zookeeper] = cluster.resourcemanager, cluster.zookeepers
    job, gate = start_job(cluster)

    zookeeper.process.kill()
    await_log(leader, "It cannot take over")
    with pytest.raises(ipc.RemoteError, match=r"StandbyException.*no quorum"):
        ipc.call(leader.port(CLIENT_ADDRESS), "getNewApplication")
    zookeeper.start()

    assert_ends_well(job, gate)


def test_a_short_outage_of_zookeeper_only_delays_a_submission(start_ha):
    cluster = start_ha(nodes=0, settings=LONG_SESSIONS)
    leader, [zookeeper] = cluster.resourcemanager, cluster.zookeepers

    zookeeper.process.kill()
    with Api(leader.port(GRPC_ADDRESS)) as api:
        submission = api.open("Submit")
        zookeeper.start()
        accepted = next(submission).application_id

    assert "steps down" not in leader.process.stderr
    leader.kill()
    assert reports.application(cluster, accepted)["state"] == "ACCEPTED"


def test_an_operator_chooses_the_leader(start_ha):
    cluster = start_ha(settings=LONG_SESSIONS)
    first, second = cluster.resourcemanagers
    job, gate = start_job(cluster)

    rmadmin(cluster, "-transitionToStandby", "--forcemanual", "rm1")
    assert cluster.active(other_than=first) is second
    rmadmin(cluster, "-transitionToActive", "--forcemanual", "--forceactive", "rm1")

    await_log(second, "Its term is over")
    assert ha.state_of(first) == "ACTIVE"
    assert_ends_well(job, gate)


def test_with_manual_failover_nobody_leads_unasked(start_ha):
    manual = {"yarn.resourcemanager.ha.automatic-failover.enabled": "false"}
    cluster = start_ha(nodes=0, settings=manual)
    assert [ha.state_of(each) for each in cluster.resourcemanagers] == ["STANDBY"] * 2

    rmadmin(cluster, "-transitionToActive", "rm2")

    assert [ha.state_of(each) for each in cluster.resourcemanagers] == ["STANDBY", "ACTIVE"]


@pytest.mark.parametrize("settings", [{}, {"hadoop.zk.auth": "digest:rm:secret"}])
def test_others_are_kept_out_of_the_store(start_ha, settings):
    cluster = start_ha(nodes=0, settings=settings)
    standby = cluster.resourcemanagers[1]
    standby.stop()

    stranger = cluster.zookeepers[0].shell("get", f"{ROOT}/records/keys")
    wrong = ("-D", "hadoop.zk.auth=digest:rm:guess")
    impostor = cluster.run(heddle("resourcemanager", "--conf", standby.conf, *wrong), check=False)

    assert "Insufficient permission" in stranger.stderr
    assert impostor.returncode == 1
    assert "Check hadoop.zk.auth" in impostor.stderr
    assert "secret" not in cluster.resourcemanager.process.stderr
    assert "rm:secret" not in cluster.run(heddle("config")).stdout
    assert "Created" in cluster.zookeepers[0].shell("create", "/rmstore/ZKRMStateRoot").stderr


def test_a_damaged_record_stops_the_start_until_it_is_removed(start_ha):
    cluster = start_ha(nodes=0, settings={"hadoop.zk.acl": "world:anyone:rwcda"})
    first, second = cluster.resourcemanagers
    doomed, kept = (call(first, "Submit").application_id for _ in range(2))
    remove = heddle("state", "remove", doomed)
    assert "in use by rm1" in cluster.run(remove, check=False).stderr
    second.stop()
    first.stop()
    cluster.zookeepers[0].shell("set", f"{ROOT}/records/{doomed}", "moths")

    refusal = cluster.run(heddle("resourcemanager", "--conf", first.conf), check=False)
    cluster.run(remove)
    first.start()

    assert refusal.returncode == 1
    assert doomed in refusal.stderr
    assert [each.id for each in call(first, "List").applications] == [kept]


def test_one_resourcemanager_may_keep_its_state_in_zookeeper(start_ha):
    cluster = start_ha(managers=1, settings={"yarn.resourcemanager.ha.enabled": "false"})
    job, gate = start_job(cluster)

    cluster.resourcemanager.kill()
    cluster.resourcemanager.start()

    assert_ends_well(job, gate)
    assert not (cluster.root / "state/heddle-store").exists()


def test_a_zookeeper_store_of_version_1_opens_whole(start_ha):
    cluster = start_ha(nodes=0)
    for manager in cluster.resourcemanagers:
        manager.stop()
    cluster.zookeepers[0].restore(SAMPLES / "1/zookeeper/version-2")
    expected = json.loads((SAMPLES / "1/zookeeper/ended.json").read_text())

    cluster.resourcemanager.start()

    expected["original_tracking_url"] = expected.pop("tracking_url")
    assert reports.application(cluster, expected["id"]).items() >= expected.items()
    [waiting] = call(cluster.resourcemanager, "List", states=["ACCEPTED"]).applications
    cluster.add_node().start()
    assert "exitCode: 42" in reports.await_state(cluster, waiting.id, "FAILED")["diagnostics"]


def test_a_few_faults_of_each_kind_lose_nothing(workspace):
    script = tools.REPOSITORY / "scripts/chaos"

    run = workspace.run([script, "--faults", 22], tools.LOCATIONS, timeout_s=900)

    assert set(json.loads(run.stdout)["faults"].values()) == {2}


def test_a_node_refuses_an_earlier_term(start_cluster):
    cluster = start_cluster(nodes=0)
    cluster.resourcemanager.stop()
    terms = iter([5, 4])
    order = protos.message_class("heddle.node.ManagerMessage")

    def join(_requests, _context):
        term = {"election": 1, "number": next(terms, 6)}
        yield order(welcome={"heartbeat_interval_ms": 1000, "term": term}).SerializeToString()

    service = {"Join": grpc.stream_stream_rpc_method_handler(join)}
    handler = grpc.method_handlers_generic_handler("heddle.node.NodeLink", service)
    with ThreadPoolExecutor() as threads:
        server = grpc.server(threads, [handler])
        server.add_insecure_port(f"127.0.0.1:{cluster.resourcemanager.port(GRPC_ADDRESS)}")
        server.start()
        node = cluster.add_node()
        node.start()
        node.process.wait_until(lambda: node.process.stderr.count("Joined") > 1, "it joined again")
        server.stop(None).wait()

    assert node.process.stderr.count("It has been deposed: its term is 4") == 1
