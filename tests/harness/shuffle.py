"""MapReduce's side of the shuffle, with a token and map output that are made up."""

import base64
import hmac
import http.client
import struct
import zlib
from collections.abc import Sequence

from harness import ipc
from harness.cluster import Cluster
from harness.site_files import CLIENT_ADDRESS, SHUFFLE_PORT
from harness.waiting import DEADLINE_S, wait_until

SECRET = b"the job's secret"
RAW_SIZE = 100  # Before compression. It differs from the stored size, so that a swap would show.


def counted(data: bytes) -> bytes:
    """Hadoop's Text, for up to 127 bytes."""
    return bytes([len(data)]) + data


def sign(text: str, secret: bytes = SECRET) -> str:
    return base64.b64encode(hmac.digest(secret, text.encode(), "sha1")).decode()


class Job:
    """An application whose AM only holds its place on the cluster's one node."""

    def __init__(self, cluster: Cluster) -> None:
        token = b"".join(map(counted, [b"identifier", SECRET, b"mapreduce.job", b"service"]))
        launch = {
            "command": ["sleep 600"],
            "service_data": [{"key": "mapreduce_shuffle", "value": token}],
        }
        port = cluster.resourcemanager.port(CLIENT_ADDRESS)
        submitted = ipc.submit(port, "ann", am_container_spec=launch, queue="default")
        number = f"{submitted.cluster_timestamp}_{submitted.id:04}"
        self.id, self.application = f"job_{number}", f"application_{number}"

        [node] = cluster.nodemanagers
        started = f"local/usercache/*/appcache/{self.application}/*/launch_container.sh"
        script = wait_until(lambda: next(node.home.glob(started), None), "the AM to start")
        self.output = script.parents[1] / "output"
        self.port = node.port(SHUFFLE_PORT)

    def write(self, map_id: str, partitions: Sequence[bytes]) -> None:
        index, offset = b"", 0
        for partition in partitions:
            index += struct.pack(">qqq", offset, RAW_SIZE, len(partition))
            offset += len(partition)
        folder = self.output / map_id
        folder.mkdir(parents=True)
        (folder / "file.out").write_bytes(b"".join(partitions))
        (folder / "file.out.index").write_bytes(index + struct.pack(">q", zlib.crc32(index)))

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, DEADLINE_S)

    def request(self, query: str, secret: bytes = SECRET) -> tuple[str, dict[str, str]]:
        """A reducer's target and headers."""
        target = f"/mapOutput?job={self.id}&{query}"
        url_hash = sign(f"{self.port}{target}", secret)
        return target, {"name": "mapreduce", "version": "1.0.0", "UrlHash": url_hash}
