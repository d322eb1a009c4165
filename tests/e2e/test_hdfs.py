"""Localization from a real HDFS, and jobs that keep their files there."""

import tarfile

import pytest

from harness.hdfs import HdfsCluster
from harness.jars import stock_jar
from harness.localizing import localize, url
from harness.spark import SUMS, submit

AWKWARD = "a b+c#d%20?é.txt"


@pytest.fixture(scope="module")
def cluster(peer):
    with HdfsCluster(peer) as shared:
        files = shared.root / "files"
        (files / "tree/inner").mkdir(parents=True)
        for name in (AWKWARD, "secret", "tree/inner/leaf"):
            (files / name).write_text(f"{name}\n")
        (files / "tree/empty").touch()
        with tarfile.open(files / "tree.tgz", "w:gz") as archive:
            archive.add(files / "tree", ".")
        shared.fs("-put", files, "/files")
        shared.fs("-chown", "ann", "/files/secret")
        shared.fs("-chmod", "600", "/files/secret")
        yield shared


def resource(cluster, path, **fields):
    """With the time that a client would have seen."""
    timestamp = cluster.status(path)["modificationTime"]
    return {"resource": url("hdfs", "loom", path), "timestamp": timestamp} | fields


def test_files_folders_and_archives_arrive_whole(cluster):
    resources = {
        "file": resource(cluster, f"/files/{AWKWARD}", visibility="PUBLIC"),
        "folder": resource(cluster, "/files/tree", visibility="PRIVATE"),
        "archive": resource(cluster, "/files/tree.tgz", type="ARCHIVE"),
    }

    said = localize(
        cluster, resources, "cat file folder/empty folder/inner/leaf archive/inner/leaf"
    )

    assert f"{AWKWARD}\ntree/inner/leaf\ntree/inner/leaf\n" in said


def test_a_file_is_read_as_the_user_who_submits(cluster):
    secret = {"file": resource(cluster, "/files/secret", visibility="PRIVATE")}

    assert "\nsecret\n" in localize(cluster, secret, "cat file", user="ann")
    assert "Permission denied: user=bob" in localize(cluster, secret, "cat file", user="bob")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"visibility": "PUBLIC"}, "not publicly accessible"),
        ({"timestamp": 1}, "changed on src filesystem"),
        ({"resource": url("hdfs", "loom", "/files/missing")}, "does not exist"),
    ],
)
def test_a_resource_that_is_not_as_described_is_refused(cluster, change, words):
    wrong = {"file": resource(cluster, "/files/secret") | change}

    assert words in localize(cluster, wrong, "cat file", user="ann")


def test_spark_stages_its_files_in_hdfs(cluster):
    result = cluster.root / "sums"
    arguments = ("--num-executors=1", "--class=heddle.jobs.SparkSums", stock_jar(), result)

    job = submit(cluster, "cluster", *arguments, settings={"spark.yarn.stagingDir": "/staging"})

    assert "-> /staging/" in job.wait().stderr  # With no scheme, which leaves it to the node.
    assert result.read_text() == SUMS
