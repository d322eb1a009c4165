"""A NodeManager's CPU for each gigabyte of map output that it serves, and its throughput."""

import argparse
import contextlib
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Cluster, Peer, procfs, site_files
from harness.peers import BEST_JVM
from harness.shuffle import Job
from report import Measures, Report, side_by_side

_MAPS = 100
_REDUCERS = 8
_MAPS_AT_ONCE = 20  # As MapReduce asks for them.
_FETCHERS = 4
_SEGMENTS = {"64 KB": 64 << 10, "1 MB": 1 << 20}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="each on new daemons")
    parser.add_argument("--warm-up", type=int, default=10, help="seconds")
    parser.add_argument("--seconds", type=int, default=4, help="that are measured")


def run(options: argparse.Namespace) -> Report:
    return Report(
        side_by_side(lambda peer: _measure(peer, options), options.rounds),
        [
            f"{_FETCHERS} fetchers in Python ask for {_MAPS_AT_ONCE} segments on each connection.",
            "The files are in the page cache, and the fetchers share the cores.",
        ],
    )


def _fetch_for(job: Job, maps: list[str], seconds: int) -> int:
    """Returns the bytes read."""
    end, total = time.monotonic() + seconds, 0
    buffer = bytearray(1 << 20)
    for reducer, first in itertools.cycle(
        itertools.product(range(_REDUCERS), range(0, _MAPS, _MAPS_AT_ONCE))
    ):
        if time.monotonic() > end:
            break
        target, headers = job.request(
            f"reduce={reducer}&map={','.join(maps[first : first + _MAPS_AT_ONCE])}"
        )
        with contextlib.closing(job.connect()) as connection:
            connection.request("GET", target, headers=headers)
            response = connection.getresponse()
            if response.status != 200:
                raise AssertionError(f"HTTP {response.status}: {response.read()!r}")
            while count := response.readinto(buffer):
                total += count
    return total


def _gigabytes_in(job: Job, maps: list[str], seconds: int) -> float:
    with ThreadPoolExecutor(_FETCHERS) as pool:
        return sum(pool.map(lambda _: _fetch_for(job, maps, seconds), range(_FETCHERS))) / 2**30


def _measure(peer: Peer, options: argparse.Namespace) -> Measures:
    figures = {}
    files = {"log4j.properties": site_files.log4j("WARN")}
    with Cluster(peer, nodes=1, files=files, jvm_options=BEST_JVM) as cluster:
        job, node = Job(cluster), cluster.nodemanagers[0].process.pid
        for name, size in _SEGMENTS.items():
            maps = [f"attempt_1_{size}_m_{number:06}_0" for number in range(_MAPS)]
            for map_id in maps:
                job.write(map_id, [random.randbytes(size)] * _REDUCERS)
            _gigabytes_in(job, maps, options.warm_up)
            start, cpu_s = time.monotonic(), procfs.cpu_seconds(node)
            gigabytes = _gigabytes_in(job, maps, options.seconds)
            figures[f"Segments of {name}", "GB/s"] = gigabytes / (time.monotonic() - start)
            figures[f"CPU for a GB of {name}", "ms"] = (
                1000 * (procfs.cpu_seconds(node) - cpu_s) / gigabytes
            )
    return figures
