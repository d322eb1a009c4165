"""Time from submit to the AM running, when its files come from HDFS: cold, and then cached."""

import argparse
import random
import shutil
import socket
import statistics
import sys
import time
import zipfile
from pathlib import Path
from typing import Any

from harness import Peer, ipc, site_files
from harness.hdfs import HdfsCluster
from harness.localizing import url
from harness.site_files import CLIENT_ADDRESS
from report import Figure, Report

_SMALL_FILES = 1000
_USER = "bench"
_STEPS = ("For scale, Python downloads the archive in", "It unpacks it in")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="after one of warm-up")


def run(options: argparse.Namespace) -> Report:
    heddle, hadoop = (_measure(peer, options.rounds) for peer in (Peer.HEDDLE, Peer.HADOOP))
    return Report(
        [Figure(name, "ms", heddle[name], hadoop[name]) for name in heddle if name not in _STEPS],
        [
            f"Medians of {options.rounds}. One node, with HDFS on the same machine.",
            "The archive is a zip of 300 MB that does not compress, as Spark's jars do not.",
            "The files are PUBLIC, so Hadoop starts no JVM to fetch them.",
            *(f"{name} {heddle[name]:.0f} ms." for name in _STEPS),
        ],
    )


def _write_files(folder: Path) -> None:
    (folder / "small").mkdir(parents=True)
    chance = random.Random(1)
    for number in range(_SMALL_FILES):
        (folder / f"small/{number}").write_bytes(chance.randbytes(4096))
    with zipfile.ZipFile(folder / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(300):
            archive.writestr(f"{number}.jar", chance.randbytes(1 << 20))


def _time_launch(cluster: HdfsCluster, resources: list[Any]) -> float:
    with socket.create_server(("127.0.0.1", 0)) as doorbell:
        doorbell.settimeout(600)
        command = f": >/dev/tcp/127.0.0.1/{doorbell.getsockname()[1]}"
        launch = {"command": [command], "local_resources": resources}
        port = cluster.resourcemanager.port(CLIENT_ADDRESS)
        start = time.monotonic()
        ipc.submit(port, _USER, am_container_spec=launch, max_app_attempts=1, queue="default")
        doorbell.accept()[0].close()
        return (time.monotonic() - start) * 1000


def _time_steps(cluster: HdfsCluster, path: str, folder: Path) -> tuple[float, float]:
    folder.mkdir()
    start = time.monotonic()
    with cluster.ask(path, "OPEN") as response, (folder / "archive").open("wb") as file:
        shutil.copyfileobj(response, file, 1 << 20)
    middle = time.monotonic()
    with zipfile.ZipFile(folder / "archive") as archive:
        archive.extractall(folder)
    end = time.monotonic()
    (folder / "archive").unlink()
    return (middle - start) * 1000, (end - middle) * 1000


def _describe(cluster: HdfsCluster, path: str, kind: str) -> Any:
    status = cluster.status(path)
    resource = {
        "resource": url("hdfs", "loom", path),
        "timestamp": status["modificationTime"],
        "type": kind,
        "visibility": "PUBLIC",
    }
    return {"key": Path(path).name, "value": resource}


def _measure(peer: Peer, rounds: int) -> dict[str, float]:
    print(f"Measuring {peer}...", file=sys.stderr)
    samples: dict[str, list[float]] = {}
    files = {"log4j.properties": site_files.log4j("WARN")}
    with HdfsCluster(peer, nodes=1, files=files, jvm_options=()) as cluster:
        _write_files(cluster.root / "files")
        cluster.fs("-put", "-t", 8, cluster.root / "files", "/0")
        for top in (f"/{number}" for number in range(1, rounds + 2)):
            # Under a new name they are new to the cache.
            cluster.fs("-mv", f"/{int(top[1:]) - 1}", top)
            small = [_describe(cluster, f"{top}/small/{n}", "FILE") for n in range(_SMALL_FILES)]
            large = [_describe(cluster, f"{top}/large.zip", "ARCHIVE")]
            for name, resources in (("A 300 MB archive", large), ("1,000 small files", small)):
                for state in ("cold", "cached"):
                    elapsed_ms = _time_launch(cluster, resources)
                    samples.setdefault(f"{name}, {state}", []).append(elapsed_ms)
            steps = _time_steps(cluster, f"{top}/large.zip", cluster.root / f"steps-{top[1:]}")
            for name, elapsed_ms in zip(_STEPS, steps, strict=True):
                samples.setdefault(name, []).append(elapsed_ms)
    return {name: statistics.median(each[1:]) for name, each in samples.items()}
