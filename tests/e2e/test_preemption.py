"""What an AM and its processes see of preemption."""

import pytest

from harness import queue_files, wait_until

FAIR = """
<queue name="hog"/>
<queue name="starved">
  <minResources>2048 mb, 0 vcores</minResources>
  <minSharePreemptionTimeout>0</minSharePreemptionTimeout>
</queue>
"""
CAPACITY = {
    "root.queues": "hog,starved",
    "root.hog.capacity": 50,
    "root.hog.user-limit-factor": 2,
    "root.starved.capacity": 50,
}


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        pytest.param(queue_files.FAIR_PREEMPTION, queue_files.fair(FAIR), id="fair"),
        pytest.param(
            queue_files.CAPACITY_PREEMPTION, queue_files.capacity(CAPACITY), id="capacity"
        ),
    ],
)
def test_the_warning_comes_before_the_kill(start_cluster, drive, settings, files):
    cluster = start_cluster(nodes=1, settings=settings, files=files)
    driver = drive(cluster)
    hog = driver.start("hog", "queue=hog ask=4")
    driver.wait_for("holds", "hog=4")
    driver.do("launch hog")

    def running():
        containers = {log.parent.name for log in cluster.container_logs(hog)}
        return sum(bool(cluster.container_pids(each)) for each in containers)

    wait_until(lambda: running() == 4, "four processes")
    driver.do("submit starved queue=starved ask=2")
    driver.wait_for("holds", "hog=2 starved=2")

    assert driver.do("warned hog") == "2"
    assert driver.do("exits hog") == "[-102]"
    wait_until(lambda: running() == 2, "the victims' processes to end")
