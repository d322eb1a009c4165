"""More AMs than the cluster has room for must not crowd out their own tasks."""

import collections
import json

import pytest

from harness import bursts, heddle, ids, queue_files, reports

pytestmark = pytest.mark.heddle_only

JOBS = 12
TASKS = 4
NO_SHARE = queue_files.fair("<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>")


def test_twelve_jobs_finish_with_the_am_share_off_and_replay_in_the_lab(start_cluster):
    cluster = start_cluster(files=NO_SHARE)
    task = cluster.root / "task"
    task.write_text(f'touch "{cluster.root}/$CONTAINER_ID"\n')

    jobs = bursts.await_stock(bursts.start_stock(cluster, JOBS, TASKS, f"sh {task}"))

    ran = collections.Counter(ids.application_of(f.name) for f in cluster.root.glob("container_*"))
    assert len(jobs) == JOBS
    assert ran == {job.id: TASKS for job in jobs}

    history = cluster.root / "history.json"
    history.write_text(json.dumps({"applications": reports.await_all_ended(cluster)}))
    options = ("--nodes=2", "--node-size=4g,8", "--policy=none,safe", "--json")
    none, safe = json.loads(cluster.run(heddle("sim", history, *options)).stdout)["variants"]
    assert none["deadlocks"] == 1
    assert safe["runs"][0]["finished"] == JOBS


def test_mapreduce_and_spark_finish_with_the_am_share_off(start_cluster):
    # Three of the four AMs would fill the node.
    size = {"yarn.nodemanager.resource.memory-mb": 3072}
    cluster = start_cluster(nodes=1, settings=size, files=NO_SHARE)

    bursts.run_real(cluster, pairs=2)

    assert [each["attempt"] for each in reports.await_all_ended(cluster)] == [1] * 4
