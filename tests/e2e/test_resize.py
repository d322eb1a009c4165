"""A running container changes its size, through Hadoop's AMRMClient and NMClient."""

from harness import queue_files, stock


def test_a_container_grows_and_shrinks(start_cluster):
    files = queue_files.capacity({"root.queues": "default", "root.default.capacity": 100})
    cluster = start_cluster(nodes=1, settings=queue_files.CAPACITY, files=files)

    job = cluster.run(stock("jobs.Resizer", 3000, 2048, 99999))

    assert job.stdout.splitlines() == [
        "INCREASE_RESOURCE version=1 size=3072 used=3072 RUNNING",
        "DECREASE_RESOURCE version=2 size=2048 used=2048 RUNNING",
        "RESOURCE_OUTSIDE_ALLOWED_RANGE",
    ]
