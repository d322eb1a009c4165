"""Localization from web servers, and through `hadoop fs`."""

import collections
import contextlib
import http.server
import random
import shlex
import ssl
import subprocess
import threading
import zipfile

import pytest

from harness import java
from harness.localizing import localize, url
from harness.wrapped import Trusting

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


@contextlib.contextmanager
def serving(tls=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        scheme = "https" if tls else "http"
        try:
            yield lambda path: {"resource": url(scheme, "127.0.0.1", path, server.server_port)}
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def web():
    with serving() as resource:
        yield resource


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


def test_https_needs_a_certificate_that_the_system_trusts(cluster, start_cluster, tmp_path):
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1 -keyout key -out certificate"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    trusting = start_cluster(Trusting, certificate=tmp_path / "certificate", nodes=1)

    with serving(tls) as web:
        assert "certificate" in localize(cluster, {"file": web("/safe")}, "cat file")
        assert "body of /safe" in localize(trusting, {"file": web("/safe")}, "cat file")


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


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_large_zip_is_whole(cluster):
    chance, link = random.Random(1), zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(path := cluster.root / "large.zip", "w") as archive:
        for number in range(40):
            archive.writestr(f"{number % 3}/{number}", chance.randbytes(1 << 20))
        for name, text in (("twice", "first"), ("twice", "last"), (link, "twice")):
            archive.writestr(name, text)
    resource = {"resource": url("file", "", str(path)), "type": "ARCHIVE"}
    resource["timestamp"] = path.stat().st_mtime_ns // 10**6
    script = "echo $(cat a/?/* | wc -c) $(cat a/link)"

    assert f"\n{40 << 20} last\n" in localize(cluster, {"a": resource}, script)
