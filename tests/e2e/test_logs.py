"""Reading logs while a job runs and after it, with and without aggregation to a local folder."""

import json
import re

import pytest

from harness import heddle, heddle_shell, ids, ipc, stranger, wait_until, web, yarn
from harness.gate import Gate
from harness.site_files import CLIENT_ADDRESS, NODE_WEB_ADDRESS

pytestmark = pytest.mark.heddle_only

REMOTE = "yarn.nodemanager.remote-app-log-dir"


@pytest.fixture
def start_aggregating(start_cluster):
    def start(nodes, **more):
        settings = {
            "yarn.log-aggregation-enable": "true",
            REMOTE: "file://${hadoop.tmp.dir}/../remote",
        }
        return start_cluster(nodes=nodes, settings=settings | more)

    return start


def run(cluster, script, *options, user=""):
    job = cluster.run(
        heddle_shell(f"echo $CONTAINER_ID; {script}", *options),
        {"HADOOP_USER_NAME": user},
        check=False,
    )
    return ids.application_of(job.stdout.split()[0])


def logs_of(cluster, application):
    listed = json.loads(cluster.run(heddle("app", "logs", "--json", application)).stdout)["logs"]
    return {(each["container_id"], each["file"]): each["text"] for each in listed}


def test_follow_shows_output_as_it_comes_and_ends_with_the_job(start_aggregating):
    cluster = start_aggregating(1)
    gate = Gate(cluster.root)
    script = f"echo before $HEDDLE_TASK_INDEX; {gate.script}; echo after $HEDDLE_TASK_INDEX"
    job = cluster.spawn(heddle_shell(script, "--tasks=6"))
    follower = cluster.spawn(
        heddle("app", "logs", "-f", ids.application_of(gate.wait_for(4, job)[0]))
    )
    follower.wait_until(lambda: follower.stdout.count("before") == 4, "the first lines")
    gate.open()

    lines = re.findall("^(?:before|after) .*", follower.wait().stdout, re.MULTILINE)
    assert sorted(lines) == [
        f"{when} {index}" for when in ("after", "before") for index in range(6)
    ]


def test_yarn_logs_reads_a_running_master_and_the_node_serves_part_of_a_file(cluster, gate):
    launch = {
        "command": [f"echo warp and weft ><LOG_DIR>/stdout; {gate.script}".replace("$", "\\$")]
    }
    ipc.submit(
        cluster.resourcemanager.port(CLIENT_ADDRESS), am_container_spec=launch, max_app_attempts=1
    )
    [master] = wait_until(gate.arrivals, "the AM")

    logs = cluster.run(yarn("logs", "-applicationId", ids.application_of(master), "-am", 1))
    assert "LogContents:\nwarp and weft\n" in logs.stdout
    node = next(node for node in cluster.nodemanagers if list(node.home.glob(f"logs/*/{master}")))
    path = f"/ws/v1/node/containers/{master}/logs"
    for query, part in (("size=4", "warp"), ("size=-5", "weft\n")):
        assert (
            f"LogContents:\n{part}End"
            in web.request(node.port(NODE_WEB_ADDRESS), f"{path}/stdout?{query}")[2]
        )
    assert (
        web.request(node.port(NODE_WEB_ADDRESS), f"{path}/..%2F..%2F..%2Fconf%2Fyarn-site.xml")[0]
        == 404
    )


@pytest.mark.parametrize("codec", ["none", "gz"])
def test_aggregated_logs_are_whole_and_private(start_aggregating, codec):
    cluster = start_aggregating(1, **{"yarn.nodemanager.log-aggregation.compression-type": codec})
    application = run(
        cluster, "seq 300000 >$LOG_DIRS/numbers; echo odd >$LOG_DIRS/é🧵", user="games"
    )
    wait_until(lambda: not cluster.container_logs(application), "the upload")

    numbers = "".join(f"{number}\n" for number in range(1, 300_001))
    assert numbers in logs_of(cluster, application).values()
    assert (
        f"LogContents:\n{numbers}"
        in cluster.run(yarn("logs", "-applicationId", application)).stdout
    )
    [file] = cluster.root.glob(f"remote/games/bucket-logs-tfile/0001/{application}/localhost_*")
    assert (file.owner(), stranger.can_read(file)) == ("games", False)


def test_scenario_24_logs_are_whole_or_what_is_missing_is_named(start_aggregating):
    cluster = start_aggregating(2)
    blocked = cluster.add_node()
    # Its uploads fail for as long as this is a link to nowhere.
    (way := cluster.root / "way").symlink_to(cluster.root / "nowhere")
    blocked.reconfigure({REMOTE: f"file://{way}"})
    blocked.start()

    application = run(cluster, "echo snapped >&2; exit 3", "--tasks=10")
    logs = logs_of(cluster, application)
    assert list(logs.values()).count("snapped\n") == 10
    blocked.process.wait_until(lambda: "stay here until" in blocked.process.stderr, "it failed")
    assert logs_of(cluster, application) == logs

    blocked.kill()
    partial = cluster.run(heddle("app", "logs", application), check=False)
    assert (partial.returncode, "snapped" in partial.stdout) == (1, True)
    assert re.findall(r"Those of node (\S+):", partial.stderr) == [blocked.node_id]

    way.unlink()
    way.symlink_to(cluster.root / "remote")
    blocked.start()
    wait_until(lambda: not cluster.container_logs(application), "the upload")
    blocked.stop()
    assert logs_of(cluster, application) == logs


def test_a_node_uploads_as_it_shuts_down_and_logs_outlive_the_record_of_their_job(
    start_aggregating,
):
    cluster = start_aggregating(1, **{"yarn.resourcemanager.max-completed-applications": 0})
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"echo last words; {gate.script}"))
    [task] = gate.wait_for(1, job)

    cluster.nodemanagers[0].stop()
    job.wait(check=False)
    wait_until(lambda: "application_" not in cluster.run(heddle("app", "list")).stdout, "no record")

    assert logs_of(cluster, ids.application_of(task)) == {(task, "stdout"): "last words\n"}


def test_a_container_whose_logs_pass_their_limit_is_killed(start_cluster):
    keys = {"enable": "true", "interval-ms": 50, "dir-size-limit-bytes": 10_000}
    cluster = start_cluster(
        nodes=1,
        settings={f"yarn.nodemanager.container-log-monitor.{k}": v for k, v in keys.items()},
    )

    job = cluster.run(heddle_shell("seq 10000 >$LOG_DIRS/numbers; sleep 600"), check=False)

    assert "The limit is 10000" in job.stderr
