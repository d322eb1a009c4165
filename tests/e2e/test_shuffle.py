"""The shuffle service on the wire, for a job whose token and map output the tests made."""

import contextlib

import pytest

from harness import Cluster, heddle, shuffle, wait_until
from harness.shuffle import RAW_SIZE, SECRET, counted, sign

PARTITIONS = {"map_0": [b"warp", b"weft"], "map_1": [b"loom", b""]}


def record(map_id, reducer):
    data = PARTITIONS[map_id][reducer]
    return counted(map_id.encode()) + bytes([len(data), RAW_SIZE, reducer]) + data


class Job(shuffle.Job):
    """It has its map output, and a reducer's connection."""

    def __init__(self, cluster):
        super().__init__(cluster)
        for map_id, partitions in PARTITIONS.items():
            self.write(map_id, partitions)
        self.connection = self.connect()

    def fetch(self, query="reduce=0&map=map_0", method="GET", secret=SECRET, **headers):
        """Returns the response, with its `body` and the request's `url_hash` added."""
        target, usual = self.request(query, secret)
        self.connection.request(method, target, headers=usual | headers)
        response = self.connection.getresponse()
        response.body, response.url_hash = response.read(), usual["UrlHash"]
        return response


@pytest.fixture(scope="module")
def cluster():
    with Cluster(nodes=1) as shared:
        yield shared


@pytest.fixture
def job(cluster):
    running = Job(cluster)
    with contextlib.closing(running.connection):
        yield running
    cluster.run(heddle("app", "kill", running.application))


def test_more_maps_than_are_held_open_come_whole(job):
    response = job.fetch("reduce=0&map=" + ",".join(["map_0", "map_1"] * 25))

    assert response.body == (record("map_0", 0) + record("map_1", 0)) * 25


@pytest.mark.parametrize("reducer", [0, 1])
def test_a_reducer_gets_its_part_of_each_map_with_a_signed_reply(job, reducer):
    response = job.fetch(f"reduce={reducer}&map=map_1,map_0")

    assert (response.status, response.headers["Connection"]) == (200, "close")
    assert response.body == record("map_1", reducer) + record("map_0", reducer)
    assert response.headers["ReplyHash"] == sign(response.url_hash)
    assert (response.headers["name"], response.headers["version"]) == ("mapreduce", "1.0.0")


def test_keep_alive_serves_several_requests_on_one_connection(job):
    job.connection.connect()
    job.connection.auto_open = False

    for map_id in PARTITIONS:
        response = job.fetch(f"reduce=0&map={map_id}&keepAlive=true")
        assert (response.headers["Connection"], response.body) == ("keep-alive", record(map_id, 0))


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"secret": b"another job's secret"}, 401),
        ({"UrlHash": ""}, 401),
        ({"version": "2.0.0"}, 400),
        ({"method": "DELETE"}, 405),
        ({"query": "reduce=0"}, 400),
        ({"query": "reduce=-1&map=map_0"}, 400),
        ({"query": "reduce=0&map=..%2Foutput%2Fmap_0"}, 400),
        ({"query": "reduce=0&map=map_0,map_9"}, 500),
        ({"query": "reduce=2&map=map_0"}, 500),
    ],
    ids=str,
)
def test_a_bad_request_gets_its_status_and_no_data(job, fault, status):
    response = job.fetch(**fault)

    assert response.status == status
    assert b"warp" not in response.body
    assert job.fetch().body == record("map_0", 0)


def test_a_damaged_index_fails_only_its_map(job):
    index = job.output / "map_0/file.out.index"
    index.write_bytes(b"\x01" + index.read_bytes()[1:])

    assert job.fetch("reduce=0&map=map_0").status == 500
    assert job.fetch("reduce=0&map=map_1").body == record("map_1", 0)


def test_no_link_leads_to_another_jobs_output(cluster, job):
    other = Job(cluster)
    (job.output / "theirs").symlink_to(other.output / "map_0")

    assert job.fetch("reduce=0&map=theirs").status == 500
    cluster.run(heddle("app", "kill", other.application))


def test_the_token_ends_with_its_job(cluster, job):
    cluster.run(heddle("app", "kill", job.application))
    wait_until(lambda: not job.output.exists(), "the map output to be removed")

    assert job.fetch().status == 401
