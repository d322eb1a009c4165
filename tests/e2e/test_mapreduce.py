"""Unmodified MapReduce, with the NodeManagers' shuffle service."""

import collections
import re

import pytest

from harness import heddle, ids, mapreduce, mapreduce_example, reports, wait_until
from harness.gate import Gate
from harness.ha import HaCluster
from harness.jars import stock_jar
from harness.site_files import SHUFFLE_PORT

TEXTS = ("the warp and the weft\n" * 300, "the loom and the heddle\n" * 200)
COUNTS = collections.Counter("".join(TEXTS).split())

TERA_ROWS = 100_000
TERA_ROW_BYTES = 100


@pytest.fixture
def texts(folder):
    """One file for each map task."""
    (folder / "texts").mkdir()
    for number, text in enumerate(TEXTS):
        (folder / f"texts/{number}.txt").write_text(text)
    return folder / "texts"


@pytest.fixture
def gated_job(cluster, folder, texts, gate):
    arguments = (gate.folder, texts, folder / "counts")
    return cluster.spawn(mapreduce(stock_jar(), "heddle.jobs.GatedWordCount", *arguments))


def parts(output):
    assert (output / "_SUCCESS").exists()
    return [path.read_bytes() for path in sorted(output.glob("part-*"))]


def counts(output):
    lines = b"".join(parts(output)).decode().splitlines()
    return {word: int(count) for word, count in map(str.split, lines)}


def counter(job, name):
    return int(re.search(rf"^\s+{name}=(\d+)$", job.stderr, re.MULTILINE)[1])


def tera_rows(output):
    data = b"".join(parts(output))
    return [data[start : start + TERA_ROW_BYTES] for start in range(0, len(data), TERA_ROW_BYTES)]


def nodes_that_ran_maps(cluster, job):
    application = re.search(r"Submitted application (\S+)", job.stderr)[1]
    logs = cluster.container_logs(application, "syslog")
    return {log.parents[3] for log in logs if "Processing split" in log.read_text()}


def test_word_count(cluster, folder, texts):
    job = cluster.run(mapreduce_example("wordcount", texts, folder / "counts"))

    assert counts(folder / "counts") == COUNTS
    assert counter(job, "Shuffled Maps ") == len(TEXTS)


def test_terasort_shuffles_from_both_nodes(cluster, folder):
    rows, ordered, report = folder / "rows", folder / "ordered", folder / "report"
    generate = cluster.run(mapreduce_example("teragen", "-Dmapreduce.job.maps=2", TERA_ROWS, rows))
    options = (
        "-Dmapreduce.job.reduces=3",
        # Two maps of this size do not fit on one node, and both are asked for at once.
        "-Dmapreduce.map.memory.mb=3072",
        # Without HDFS, a task points the shared local file system at the client's folder, and
        # TeraSort would look for its localized partition file there.
        "-Dfs.file.impl.disable.cache=true",
    )
    sort = cluster.run(mapreduce_example("terasort", *options, rows, ordered))
    cluster.run(mapreduce_example("teravalidate", ordered, report))

    assert len(tera_rows(rows)) == TERA_ROWS
    assert tera_rows(ordered) == sorted(tera_rows(rows))
    assert [bool(part) for part in parts(ordered)] == [True] * 3
    assert parts(report) == [b"checksum\t%x\n" % counter(generate, "CHECKSUM")]
    assert counter(sort, "Shuffled Maps ") == 2 * 3
    assert counter(sort, "Failed Shuffles") == 0
    assert len(nodes_that_ran_maps(cluster, sort)) == 2


def test_killed_map_task_is_run_again(cluster, folder, gate, gated_job):
    victim, _ = gate.wait_for(len(TEXTS), gated_job)
    cluster.kill_container(victim)
    gate.wait_for(len(TEXTS) + 1, gated_job)
    gate.open()
    gated_job.wait()

    assert counts(folder / "counts") == COUNTS
    assert counter(gated_job, "Failed map tasks") == 1


def test_killed_master_gets_a_second_attempt(cluster, folder, gate, gated_job):
    first_maps = gate.wait_for(len(TEXTS), gated_job)
    cluster.kill_container(ids.master_of(first_maps[0]))
    all_maps = gate.wait_for(2 * len(TEXTS), gated_job)
    gated_job.wait_until(
        lambda: not any(map(cluster.container_pids, first_maps)), "the first attempt's tasks ended"
    )
    gate.open()
    gated_job.wait()

    assert counts(folder / "counts") == COUNTS
    assert [ids.attempt_number_of(container) for container in all_maps] == [1, 1, 2, 2]


def test_a_job_outlives_its_resourcemanager(cluster, folder, gate, gated_job):
    maps = gate.wait_for(len(TEXTS), gated_job)
    cluster.resourcemanager.kill()
    gate.open()
    gated_job.wait_until(lambda: not any(map(cluster.container_pids, maps)), "the maps ended")
    cluster.resourcemanager.start()
    gated_job.wait()

    assert counts(folder / "counts") == COUNTS
    assert gate.arrivals() == maps
    assert counter(gated_job, "Launched reduce tasks") == 1


def test_a_job_outlives_a_failover_and_its_nodes(start_cluster, folder, texts):
    cluster = start_cluster(kind=HaCluster, settings={SHUFFLE_PORT: 0})
    gate = Gate(cluster.root)
    (texts / "2.txt").write_text("")
    # One map at a time, so that there is output for the restarted shuffle to serve.
    arguments = ("-Dmapreduce.job.running.map.limit=1", gate.folder, texts, folder / "counts")
    job = cluster.spawn(mapreduce(stock_jar(), "heddle.jobs.GatedWordCount", *arguments))
    gate.wait_for(1, job)

    cluster.resourcemanager.kill()
    gate.let_through()
    gate.wait_for(2, job)
    gate.let_through()
    maps = gate.wait_for(3, job)
    for node in cluster.nodemanagers:
        node.kill()
        node.start()
    gate.open()
    job.wait()

    assert counts(folder / "counts") == COUNTS
    assert gate.arrivals() == maps
    assert [ids.attempt_number_of(each) for each in maps] == [1, 1, 1]
    assert counter(job, "Launched reduce tasks") == 1


@pytest.mark.heddle_only
def test_scenario_23_a_drain_waits_for_shuffle_output(start_cluster, folder, texts):
    cluster = start_cluster(nodes=3, kind=HaCluster, settings={SHUFFLE_PORT: 0})
    gate = Gate(cluster.root)
    # The AM fills its node, so the first map is on another.
    options = ("-Dmapreduce.job.running.map.limit=1", "-Dyarn.app.mapreduce.am.resource.mb=4096")
    arguments = (*options, gate.folder, texts, folder / "counts")
    job = cluster.spawn(mapreduce(stock_jar(), "heddle.jobs.GatedWordCount", *arguments))
    [first] = gate.wait_for(1, job)
    [host] = (each for each in cluster.nodemanagers if any(each.home.rglob(first)))
    node = host.node_id

    cluster.run(heddle("node", "drain", node, "--deadline=10m", "--detach"))
    cluster.resourcemanager.kill()
    gate.let_through()
    maps = gate.wait_for(2, job)
    wait_until(lambda: not reports.nodes(cluster)[node]["containers"], "the first map's end")
    assert reports.await_node(cluster, node, "DRAINING")["shuffles"] == 1
    gate.open()
    job.wait()

    reports.await_node(cluster, node, "DECOMMISSIONED")
    assert counts(folder / "counts") == COUNTS
    assert gate.arrivals() == maps
    assert counter(job, "Failed Shuffles") == 0
    assert len(nodes_that_ran_maps(cluster, job)) == 2
