"""Localization from web servers, and through `hadoop fs`."""

import collections
import http.server
import shlex
import threading

import pytest

from harness import java
from harness.localizing import localize, url

pytestmark = pytest.mark.heddle_only


class Server(http.server.BaseHTTPRequestHandler):
    """Each path is a way to behave."""

    calls = collections.Counter()  # noqa: RUF012

    def do_GET(self):
        self.calls[self.path] += 1
        is_first = self.calls[self.path] == 1
        statuses = {
            "/missing": 404,
            "/moved": 302,
            "/escape": 302,
            "/busy": 503 if is_first else 200,
        }
        self.send_response(statuses.get(self.path, 200))
        self.send_header("Location", "file:///etc/passwd" if self.path == "/escape" else "/target")
        body = b"x" * 2000 if self.path == "/huge" else f"body of {self.path}\n".encode()
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:4] if self.path == "/cut" and is_first else body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def web():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda path: {"resource": url("http", "127.0.0.1", path, server.server_port)}
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/moved", "\nbody of /target\n"),
        ("/busy", "\nbody of /busy\n"),
        ("/cut", "\nbody of /cut\n"),
        ("/missing", "HTTP 404"),
        ("/escape", '"file" not supported or disabled'),
    ],
)
def test_only_a_whole_answer_from_the_web_is_used(cluster, web, path, words):
    assert words in localize(cluster, {"file": web(path)}, "cat file")


def test_a_resource_is_fetched_once_for_all_who_share_it(start_cluster, web):
    cluster = start_cluster(nodes=1, settings={"heddle.nodemanager.max-unpacked-size": 1000})
    shared = web("/shared") | {"visibility": "PUBLIC"}

    for user in ("ann", "bob"):
        assert "body of /shared" in localize(cluster, {"a": shared, "b": shared}, "cat b", user)
        cluster.nodemanagers[0].restart()

    assert Server.calls["/shared"] == 1
    assert "max-unpacked-size" in localize(cluster, {"file": web("/huge")}, "true")


def test_another_scheme_needs_hadoops_own_command(start_cluster):
    cluster = start_cluster(nodes=1)
    (cluster.root / "files").mkdir()
    (cluster.root / "files/a [b]*").write_text("through the view\n")
    viewed = {"file": {"resource": url("viewfs", "view", "/there/a [b]*")}}
    assert "The scheme viewfs needs" in localize(cluster, viewed, "cat file")

    # Maven Central has the classes but not the script.
    script = cluster.root / "hadoop/bin/hadoop"
    script.parent.mkdir(parents=True)
    shell = shlex.join(map(str, java("org.apache.hadoop.fs.FsShell")))
    script.write_text(f'#!/bin/sh\nshift\nexec {shell} "$@"\n')
    script.chmod(0o755)
    cluster.environment["HADOOP_HOME"] = str(script.parents[1])
    [node] = cluster.nodemanagers
    node.reconfigure({"fs.viewfs.mounttable.view.link./there": f"file://{cluster.root}/files"})
    node.restart()

    assert "\nthrough the view\n" in localize(cluster, viewed, "cat file")
    missing = {"file": {"resource": url("viewfs", "view", "/there/missing")}}
    assert "No such file or directory" in localize(cluster, missing, "true")
