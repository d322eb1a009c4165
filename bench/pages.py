"""Time for each page of the web UI, and each listing of the CLI, on a large and busy cluster."""

import argparse
import asyncio
import contextlib
import functools
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import grpc  # type: ignore[import-untyped]
from playwright.sync_api import Browser

from harness import browser, heddle, protos, queue_files
from harness.api import Api
from harness.cluster import Cluster
from harness.site_files import GRPC_ADDRESS, Settings
from report import Table

_QUEUES = 100
_TASKS = 4  # They fill a node.
_SETTINGS: Settings = {
    # The stand-ins for nodes and AMs send no heartbeats.
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "5m",
}
_COMMANDS = ("status", "top", "queue", "node list", "app list", "plan --tasks=1000")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nodes", type=int, default=5000, help="with twice as many applications")
    parser.add_argument("--rounds", type=int, default=5, help="for each median")


def run(options: argparse.Namespace) -> Table:
    queues = "".join(f'<queue name="q{number}"/>' for number in range(_QUEUES))
    actions: dict[str, Callable[[], object]] = {}
    with (
        Cluster(nodes=0, settings=_SETTINGS, files=queue_files.fair(queues)) as cluster,
        _stand_in_nodes(cluster.resourcemanager.port(GRPC_ADDRESS), options.nodes),
        browser.chromium() as chromium,
    ):
        first = _fill(cluster, options.nodes)
        for path in ("", "/scheduler", "/apps", "/apps?sort=name&search=job", "/nodes"):
            actions[f"/cluster{path}"] = functools.partial(
                _open, chromium, browser.url(cluster, f"/cluster{path}")
            )
        actions["/cluster/app/ID"] = functools.partial(
            _open, chromium, browser.url(cluster, f"/cluster/app/{first}")
        )
        for command in (each + flag for each in _COMMANDS for flag in ("", " --json")):
            actions[f"heddle {command}"] = functools.partial(
                cluster.run, heddle(*command.split()), check=False
            )
        rows: list[dict[str, str | float]] = [
            {"what": name, "ms": _median_ms(action, options.rounds)}
            for name, action in actions.items()
        ]
    return Table(
        rows,
        [
            f"{options.nodes:,} full nodes, as many applications that run, and as many that wait.",
            f"Medians of {options.rounds}. A page is timed in a new tab, until its rows show.",
        ],
    )


def _median_ms(action: Callable[[], object], rounds: int) -> float:
    """An action that returns a number has timed itself."""
    samples = []
    for _ in range(rounds):
        start = time.monotonic()
        own = action()
        samples.append(own if isinstance(own, float) else (time.monotonic() - start) * 1000)
    return round(statistics.median(samples))


def _open(chromium: Browser, url: str) -> float:
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        painted = """() => new Promise((done) => {
          const look = () => document.querySelector("tbody tr")
            ? requestAnimationFrame(() => done(performance.now())) : requestAnimationFrame(look);
          look();
        })"""
        return float(page.evaluate(painted))


def _fill(cluster: Cluster, count: int) -> str:
    """Returns the id of the first."""
    size = {"memory_mb": 2048, "vcores": 1}
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        for number in range(count):
            token = api.call(
                "Submit", name=f"job {number}", queue=f"q{number % _QUEUES}"
            ).master_token
            api.call("Register", token=token)
            api.call("Allocate", token=token, asks=[{"size": size, "count": _TASKS}])
        for number in range(count):
            api.call(
                "Submit",
                name=f"job {number}",
                queue=f"q{number % _QUEUES}",
                master={"argv": [b"true"]},
            )
        return str(api.call("List", limit=1).applications[0].id)


@contextlib.contextmanager
def _stand_in_nodes(port: int, count: int) -> Iterator[None]:
    """They join over one connection, and run nothing."""
    message = protos.message_class("heddle.node.NodeMessage")

    async def join_all() -> list[Any]:
        channel = grpc.aio.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
        streams = []
        for number in range(count):
            hello = {
                "id": {"host": f"node{number}.invalid", "port": 8041},
                "capacity": {"memory": 2048 * _TASKS, "virtual_cores": 8},
            }
            streams.append(channel.stream_stream("/heddle.node.NodeLink/Join")())
            await streams[-1].write(message(hello=hello).SerializeToString())
            await streams[-1].read()
        return [channel, *streams]

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    links = asyncio.run_coroutine_threadsafe(join_all(), loop).result()
    yield
    asyncio.run_coroutine_threadsafe(links[0].close(), loop).result()
