"""What a container may use. Control groups need root, and a machine with version 1."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from harness import cgroups, heddle, heddle_shell, ipc, reports, wait_until
from harness.gate import Gate
from harness.site_files import CLIENT_ADDRESS

pytestmark = pytest.mark.heddle_only

SMALL_AND_QUICK = {
    "yarn.nodemanager.container-monitor.interval-ms": 100,
    "yarn.scheduler.minimum-allocation-mb": 128,
    "yarn.scheduler.increment-allocation-mb": 128,
}
NO_CGROUPS = {"heddle.nodemanager.cgroups.enabled": "false"}
# It fills that many MB, forks that many times, and stays for that many seconds.
HOG = """
import os, sys, time
held = b"x" * (int(sys.argv[1]) << 20)
for _ in range(int(sys.argv[2])):
    if os.fork() == 0:
        break
time.sleep(float(sys.argv[3]))
"""
# What Spark looks for.
USAGE = r"[0-9.]+ [KMG]B of [0-9.]+ [KMG]B {} memory used"

either_way = pytest.mark.parametrize("settings", [{}, NO_CGROUPS], ids=["cgroups", "measured"])


@pytest.fixture
def start_node(start_cluster):
    def start(settings):
        cluster = start_cluster(nodes=1, settings=SMALL_AND_QUICK | settings)
        (cluster.root / "hog.py").write_text(HOG)
        return cluster

    return start


def hog(cluster, megabytes, forks=0, seconds=600):
    return f"{sys.executable} {cluster.root}/hog.py {megabytes} {forks} {seconds}"


def diagnostics_of_master(cluster, script, memory_mb):
    """Runs it as an AM, whose exit status is in the diagnostics."""
    master = {"command": [script]}
    size = {"memory": memory_mb, "virtual_cores": 1}
    port = cluster.resourcemanager.port(CLIENT_ADDRESS)
    ipc.submit(port, am_container_spec=master, resource=size, max_app_attempts=1)
    listing = heddle("app", "list", "--json", "--state=failed")
    failed = wait_until(lambda: json.loads(cluster.run(listing).stdout)["applications"], "its end")
    return failed[0]["diagnostics"]


def cgroups_of(cluster, task):
    groups = cgroups.of(cluster.container_pids(task)[0])
    assert task in str(groups.get("cpu")), "this test needs root, and version 1 of control groups"
    return groups


@either_way
def test_scenario_19_a_container_over_its_memory_dies_alone_and_says_why(start_node, settings):
    cluster = start_node(settings)
    gate = Gate(cluster.root)
    neighbour = cluster.spawn(heddle_shell(f"{hog(cluster, 150)} & {gate.script}", "--memory=256"))
    gate.wait_for(1, neighbour)

    said = diagnostics_of_master(cluster, " & ".join(hog(cluster, mb) for mb in (380, 90, 90)), 512)

    assert "exitCode: -104" in said
    assert re.search(USAGE.format("physical"), said)
    assert "A size of 768 MB would have fitted" in said
    # They may be caught while they still grow.
    uses_mb = list(map(float, re.findall(r"^ +([\d.]+) MB +\d+ .*hog\.py", said, re.MULTILINE)))
    assert 512 < sum(uses_mb) < 640
    assert len([use for use in uses_mb if use > 30]) == 3
    gate.open()
    neighbour.wait()


def test_the_kernel_stops_one_that_grows_too_fast_to_be_measured(start_node):
    cluster = start_node({"yarn.nodemanager.container-monitor.interval-ms": 600_000})

    said = diagnostics_of_master(cluster, f"{hog(cluster, 1000, seconds=0)}; true", 256)

    assert "exitCode: -104" in said
    assert "320.0 MB of 256.0 MB physical memory used" in said


@either_way
def test_shared_pages_and_the_page_cache_count_for_nothing_more(start_node, settings):
    cluster = start_node(settings)
    script = f"head -c 400M /dev/zero >cached && {hog(cluster, 150, forks=4, seconds=1)}"

    cluster.run(heddle_shell(script, "--memory=256"))


def test_a_container_is_watched_while_its_nodemanager_is_down(start_node):
    cluster = start_node(NO_CGROUPS)
    [node] = cluster.nodemanagers
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"{gate.script}; {hog(cluster, 300)}", "--memory=256"))
    [task] = gate.wait_for(1, job)

    node.kill()
    gate.open()
    wait_until(lambda: not cluster.container_pids(task), "its end")
    node.start()

    assert "beyond the 'PHYSICAL' memory limit" in job.wait(check=False).stderr


def test_the_check_can_be_turned_off(start_node):
    cluster = start_node({"yarn.nodemanager.pmem-check-enabled": "false"})

    cluster.run(heddle_shell(hog(cluster, 400, seconds=1), "--memory=128"))


def test_scenario_18_address_space_counts_only_if_the_site_says_so(start_node):
    def mapper(seconds):
        """A private mapping, with no rights."""
        code = f"import mmap, time; m = mmap.mmap(-1, 24 << 30, 2, 0); time.sleep({seconds})"
        return f"{sys.executable} -c '{code}'"

    start_node({}).run(heddle_shell(mapper(1), "--memory=2g"))

    strict = start_node({"yarn.nodemanager.vmem-check-enabled": "true"})
    said = diagnostics_of_master(strict, mapper(600), 2048)
    assert "exitCode: -103" in said
    assert re.search(USAGE.format("virtual"), said)
    assert "yarn.nodemanager.vmem-check-enabled" in said


@pytest.mark.parametrize("ending", ["true", "kill -KILL $PPID; sleep 600"])
def test_a_container_has_its_own_control_groups_while_it_lasts(start_node, ending):
    strict = "yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage"
    cluster = start_node({strict: "true"})
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(f"{gate.script}; {ending}", "--vcores=2"))
    groups = cgroups_of(cluster, *gate.wait_for(1, job))

    assert (groups["cpu"] / "cpu.shares").read_text() == "2048\n"
    quarter_us = len(os.sched_getaffinity(0)) * 25_000
    assert int((groups["cpu"] / "cpu.cfs_quota_us").read_text()) == quarter_us
    gate.open()
    wait_until(lambda: not any(group.exists() for group in groups.values()), "the groups to go")


def test_a_container_has_only_so_many_processes(start_node):
    cluster = start_node({"heddle.nodemanager.cgroups.max-processes": 20})

    job = cluster.run(heddle_shell(hog(cluster, 1, forks=30, seconds=5)), check=False)

    assert "Resource temporarily unavailable" in job.stderr
    assert reports.runs_a_job(cluster)


def test_a_size_that_is_not_set_comes_from_the_machine(start_cluster):
    unset = {f"yarn.nodemanager.resource.{name}": -1 for name in ("memory-mb", "cpu-vcores")}
    cluster = start_cluster(nodes=1, settings=unset)

    [node] = ipc.call(cluster.resourcemanager.port(CLIENT_ADDRESS), "getClusterNodes").node_reports

    physical_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    assert node.capability.virtual_cores == len(os.sched_getaffinity(0))
    assert 1024 <= node.capability.memory <= physical_mb * 0.8
    assert node.capability.memory != 8192


def test_5000_containers_leave_nothing_behind(start_node):
    cluster = start_node({"yarn.nodemanager.log.retain-seconds": 0})
    [node] = cluster.nodemanagers
    endings = "0) exit 3;; 1) kill -KILL $$;; 2) setsid sleep 600 & ;; 3) kill -KILL $PPID;;"
    command = heddle_shell(f"case $((HEDDLE_TASK_INDEX % 20)) in {endings} esac", "--tasks", 1000)

    def held():
        descriptors = Path(f"/proc/{node.process.pid}/fd").iterdir()
        return {
            # The store's tables come and go as it compacts them.
            "descriptors": sum(each.resolve().suffix != ".sst" for each in descriptors),
            "files": [*node.home.glob("logs/*"), *node.home.glob("local/*/*/appcache/*")],
            "groups": list(cgroups.of(node.process.pid)["pids"].glob(f"heddle-*_{timestamp}_*")),
            "keepers": list(node.home.glob("local/heddle-node/keepers/*")),
            "processes": sorted(cluster.pids()),
        }

    timestamp = cluster.run(heddle_shell("echo $CONTAINER_ID")).stdout.split("_")[1]
    wait_until(lambda: not held()["files"], "the first job's files to go")
    before = held()
    for _ in range(5):
        assert cluster.run(command, check=False).returncode == 3

    wait_until(lambda: held() == before, "the node to be as it was")
