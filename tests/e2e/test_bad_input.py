"""Bad bytes fail one call, connection or container, and everything else carries on."""

import contextlib
import io
import random
import socket
import tarfile
import zipfile

import pytest

from harness import heddle, heddle_shell, ipc, reports
from harness.api import Api, failure_of
from harness.gate import Gate
from harness.site_files import (
    CLIENT_ADDRESS,
    GRPC_ADDRESS,
    MASTER_ADDRESS,
    NODE_ADDRESS,
    SHUFFLE_PORT,
)

pytestmark = pytest.mark.heddle_only

IPC_KEYS = [CLIENT_ADDRESS, MASTER_ADDRESS, NODE_ADDRESS]
NOISE = random.Random(1).randbytes(4096)
HTTP_1 = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
HTTP_2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


@pytest.fixture(scope="module", autouse=True)
def bystander(cluster):
    """A job with a task on each node, which must outlast every test here."""
    gate = Gate(cluster.root)
    job = cluster.spawn(heddle_shell(gate.script, "--tasks", 2, "--memory", "3g"))
    gate.wait_for(2, job)
    yield
    gate.open()
    job.wait()


def port_of(cluster, key):
    # A node's settings include the ResourceManager's addresses.
    return cluster.nodemanagers[0].port(key)


def assert_all_is_well(cluster):
    assert reports.node_states(cluster) == ["RUNNING"] * 2
    assert reports.runs_a_job(cluster)


def read_to_the_end(connection):
    """Returns only once the server has closed the connection."""
    data = b""
    # A server that closes with input unread resets the connection.
    with contextlib.suppress(ConnectionResetError):
        while more := connection.recv(1 << 16):
            data += more
    return data


@pytest.mark.parametrize("key", IPC_KEYS)
@pytest.mark.parametrize(
    ("sent", "complaint"),
    [
        pytest.param(HTTP_1, "not HTTP", id="http"),
        pytest.param(b"hrpc\x08\x00\x00", "version 9, not 8", id="old version"),
        pytest.param(b"hrpc\x09\x00\xdf\xff\xff\xff\xff", "over the limit", id="oversized"),
        pytest.param(ipc.PREAMBLE + ipc.frame(b""), "past the end", id="empty"),
        pytest.param(ipc.PREAMBLE + ipc.frame(b"\x7fshort"), "past the end", id="overrun"),
        pytest.param(ipc.PREAMBLE + ipc.frame(b"\x02\xff\xff"), "RpcRequestHeader", id="malformed"),
    ],
)
def test_a_bad_frame_is_explained_and_ends_its_connection(cluster, key, sent, complaint):
    with ipc.connect(port_of(cluster, key)) as connection:
        connection.sendall(sent)
        with pytest.raises(ipc.RemoteError, match=complaint):
            ipc.read_reply(connection)
        assert read_to_the_end(connection) == b""

    assert_all_is_well(cluster)


def test_an_oversized_call_names_the_limit(cluster):
    with ipc.connect(port_of(cluster, CLIENT_ADDRESS)) as connection:
        connection.sendall(ipc.greeting() + (200 << 20).to_bytes(4))
        with pytest.raises(ipc.RemoteError, match=r"ipc\.maximum\.data\.length"):
            ipc.read_reply(connection)

    assert_all_is_well(cluster)


@pytest.mark.parametrize(
    ("method", "request_bytes", "named"),
    [
        ("submitApplication", b"\xff\xff", "SubmitApplicationRequest"),
        ("submitApplication", b"", "YarnException"),
        ("weave", b"", "weave"),
    ],
)
def test_a_bad_call_leaves_its_connection_usable(cluster, method, request_bytes, named):
    with ipc.connect(port_of(cluster, CLIENT_ADDRESS)) as connection:
        connection.sendall(ipc.greeting() + ipc.call_frame(method, request_bytes))
        with pytest.raises(ipc.RemoteError, match=named):
            ipc.read_reply(connection)

        connection.sendall(ipc.call_frame("getNewApplication"))
        assert ipc.read_reply(connection)


def test_calls_cut_short_at_every_byte_hold_up_no_other(cluster):
    whole = ipc.greeting() + ipc.call_frame("getNewApplication")
    with contextlib.ExitStack() as held:
        for length in range(len(whole)):
            connection = held.enter_context(ipc.connect(port_of(cluster, CLIENT_ADDRESS)))
            connection.sendall(whole[:length])
        assert_all_is_well(cluster)

    assert_all_is_well(cluster)


@pytest.mark.parametrize("key", [*IPC_KEYS, GRPC_ADDRESS, SHUFFLE_PORT])
def test_noise_ends_only_its_own_connection(cluster, key):
    for opening in (b"", ipc.greeting(), HTTP_1, HTTP_2_PREFACE):
        with ipc.connect(port_of(cluster, key)) as connection:
            connection.sendall(opening + NOISE)
            with contextlib.suppress(OSError):  # The server may have closed it already.
                connection.shutdown(socket.SHUT_WR)
            read_to_the_end(connection)

    assert_all_is_well(cluster)


def test_every_grpc_method_refuses_a_request_that_does_not_parse(cluster):
    with Api(port_of(cluster, GRPC_ADDRESS)) as api:
        codes = {method: failure_of(api.open_raw(method, b"\xff\xff"))[0] for method in api.methods}

    assert codes == dict.fromkeys(api.methods, "INVALID_ARGUMENT")
    assert_all_is_well(cluster)


def write_tar(path, *entries):
    """An entry is a file's name, or a link's name, kind and target."""
    with tarfile.open(path.with_suffix(".tar"), "w") as archive:
        for entry in entries:
            member = tarfile.TarInfo()
            if isinstance(entry, str):
                member.name, member.size = entry, len(b"escaped")
            else:
                member.name, member.type, member.linkname = entry
            archive.addfile(member, io.BytesIO(b"escaped"))
    return path.with_suffix(".tar")


def write_zip(path, name):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.writestr(name, "escaped")
    return path.with_suffix(".zip")


def climbing(target):
    return "../" * 30 + str(target.relative_to("/"))


ESCAPES = {
    "tar with dots": lambda kit, prize: write_tar(kit, climbing(prize)),
    "zip with dots": lambda kit, prize: write_zip(kit, climbing(prize)),
    "symbolic link": lambda kit, prize: write_tar(
        kit, ("door", tarfile.SYMTYPE, str(prize.parent)), f"door/{prize.name}"
    ),
    "hard link": lambda kit, prize: write_tar(
        kit, ("door", tarfile.LNKTYPE, climbing(prize)), "door"
    ),
}


@pytest.mark.parametrize("way", ESCAPES)
def test_an_archive_that_escapes_fails_its_container(cluster, folder, way):
    prize = folder / "prize"
    prize.write_text("untouched")
    archive = ESCAPES[way](folder / "kit", prize)

    job = cluster.run(heddle("run", "--archive", archive, "--", "echo", "ran"), check=False)

    assert prize.read_text() == "untouched"
    assert (job.returncode, job.stdout) == (1, "")
    assert str(archive) in job.stderr
    assert_all_is_well(cluster)


def test_a_damaged_archive_fails_its_container(cluster, folder):
    (folder / "kit.tar.gz").write_bytes(NOISE)

    job = cluster.run(heddle("run", "--archive", folder / "kit.tar.gz", "--", "true"), check=False)

    assert job.returncode == 1
    assert "kit.tar.gz: The archive is damaged" in job.stderr
    assert_all_is_well(cluster)
