"""Reads and plays the scheduling scenarios in tests/stock/scenarios, whose README has the form."""

import contextlib
import getpass
import re
import time
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness import queue_files, tools
from harness.cluster import Cluster
from harness.driver import Driver, is_refusal
from harness.peers import Peer
from harness.queue_files import properties
from harness.site_files import Settings, log4j

_SCHEDULERS = {"fair": queue_files.FAIR, "capacity": queue_files.CAPACITY, "fifo": queue_files.FIFO}
_SITE: Settings = {
    "hadoop.user.group.static.mapping.overrides": (
        "alice=eng,ops;bob=eng;carol=sales,ops;dave=guests;first.last=guests;blocker=guests"
    ),
    "yarn.acl.enable": "true",
    "yarn.admin.acl": getpass.getuser(),
    "yarn.cluster.max-application-priority": 10,
    "yarn.nodemanager.aux-services": "",
    "yarn.nodemanager.sleep-delay-before-sigkill.ms": 10,
    # Some refusals make the client retry, by default for many minutes.
    "yarn.resourcemanager.connect.max-wait.ms": 200,
    "yarn.resourcemanager.connect.retry-interval.ms": 100,
}
_HADOOP_TUNING: Settings = {
    "yarn.resourcemanager.application-timeouts.monitor.interval-ms": 200,
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 40,
    # Otherwise two nodes take turns, and each fills up with one queue's containers.
    "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments": 100,
}

# The answers to these change as the scheduler works.
_SETTLING = {"exits", "headroom", "holds", "labels", "shares", "started", "state", "warned"}
# No call tells that Hadoop has nothing more to grant. So the expected answer must last for a few
# heartbeats, and any other for much longer. A slow machine may hide a fault, but invents none.
_CONFIRM_S = 0.2
_PATIENCE_S = 8
_POLL_S = 0.04


@dataclass(frozen=True)
class Step:
    case: str
    command: str
    expected: str | None  # Hadoop's answer, where the scenario states it.

    @property
    def verb(self) -> str:
        return self.command.split()[0]

    def agree(self, one: str, other: str) -> bool:
        if self.verb != "shares":
            return one == other
        ones, others = (dict(re.findall(r"(\w+)=(\d+)", each)) for each in (one, other))
        return ones.keys() == others.keys() and all(
            abs(int(ones[name]) - int(others[name])) <= 1 for name in ones
        )


@dataclass(frozen=True)
class Scenario:
    name: str
    queues: str
    later_queues: str
    steps: list[Step]


@dataclass(frozen=True)
class Suite:
    """The scenarios of one file, which take turns on one cluster."""

    name: str
    scheduler: str
    nodes: int
    site: Settings
    common: str
    scenarios: list[Scenario]


def _steps(scenario: str, text: str) -> Iterator[Step]:
    seen: Counter[str] = Counter()
    for line in text.splitlines():
        command, _, expected = (part.strip() for part in line.partition("->"))
        case = ".".join([scenario, *command.split()[:2]])
        seen[case] += 1
        yield Step(case if seen[case] == 1 else f"{case}.{seen[case]}", command, expected or None)


def _suite(path: Path) -> Suite:
    data = tomllib.loads(path.read_text())
    scheduler, site, common = data.pop("scheduler"), data.pop("site", ""), data.pop("common", "")
    nodes = data.pop("nodes", 1)
    scenarios = []
    for key, table in data.items():
        name = f"{path.stem}.{key}"
        steps = list(_steps(name, table["steps"]))
        scenarios.append(Scenario(name, table.get("queues", ""), table.get("later", ""), steps))
    return Suite(path.stem, scheduler, nodes, properties(site), common, scenarios)


def suites() -> list[Suite]:
    folder = tools.REPOSITORY / "tests/stock/scenarios"
    return [_suite(path) for path in sorted(folder.glob("*.toml"))]


def _with_root(allocations: str) -> str:
    """The same queues, with `root` spelt out. Once a file stops naming it, Hadoop may remove it."""
    elements = list(ElementTree.fromstring(f"<all>{allocations}</all>"))
    queues = [each for each in elements if each.tag == "queue"]
    if [queue.get("name") for queue in queues] == ["root"]:
        return allocations
    root = ElementTree.Element("queue", name="root", type="parent")
    root.extend(queues)
    kept = [root, *(each for each in elements if each not in queues)]
    return "".join(ElementTree.tostring(each, encoding="unicode") for each in kept)


class Stage:
    """One peer's cluster for one suite."""

    def __init__(self, suite: Suite, peer: Peer, cleanup: contextlib.ExitStack) -> None:
        self._suite = suite
        self._loaded: list[str] = []
        self._is_hadoop = peer is Peer.HADOOP
        tuning = _HADOOP_TUNING if self._is_hadoop else {}
        size = {
            "yarn.nodemanager.resource.memory-mb": 24576 // suite.nodes,
            "yarn.nodemanager.resource.cpu-vcores": 48 // suite.nodes,
        }
        settings = {**_SITE, **size, **_SCHEDULERS[suite.scheduler], **tuning, **suite.site}
        files = {**self._blank_files(), "log4j.properties": log4j("WARN")}
        self.cluster = Cluster(peer, suite.nodes, settings, files)
        # Its JVM starts while the daemons do.
        self._driver = cleanup.enter_context(Driver(self.cluster))
        cleanup.enter_context(self.cluster)

    def play(self, scenario: Scenario, awaited: Mapping[str, str]) -> dict[str, str]:
        """The answer to each step, by case. `awaited` replaces what the steps expect."""
        self._driver.do("clear")
        self._refresh(self._blank_files())
        self._loaded.clear()
        self._refresh(self._files(scenario.queues))
        answers = {}
        for step in scenario.steps:
            if step.verb == "refresh":
                queue_files.replace(self.cluster, self._files(scenario.later_queues))
            if step.verb == "unblock":
                # Hadoop's Fair Scheduler sums up demand on a timer, and no call tells when it has.
                time.sleep(_CONFIRM_S)
            answer = self._settle(step, awaited.get(step.case, step.expected))
            print(f"{self.cluster.peer}: {step.command} -> {answer}")
            answers[step.case] = "refused" if is_refusal(answer) else answer
        return answers

    def _settle(self, step: Step, awaited: str | None) -> str:
        answer = self._driver.attempt(step.command)
        since = time.monotonic()
        while step.verb in _SETTLING:
            wanted = awaited is None or step.agree(answer, awaited)
            if time.monotonic() - since > (_CONFIRM_S if wanted else _PATIENCE_S):
                break
            time.sleep(_POLL_S)
            if (latest := self._driver.attempt(step.command)) != answer:
                answer, since = latest, time.monotonic()
        return answer

    def _refresh(self, files: Mapping[str, str]) -> None:
        if files:
            queue_files.replace(self.cluster, files)
            self._driver.do("refresh")

    def _files(self, queues: str) -> dict[str, str]:
        text = self._suite.common + queues
        if self._suite.scheduler == "fair":
            return queue_files.fair(_with_root(text) if self._is_hadoop else text)
        if self._suite.scheduler == "fifo":
            return {}
        settings = properties(text)
        for key, children in settings.items():
            if key.endswith(".queues"):
                self._loaded += [key.removesuffix("queues") + name for name in children.split(",")]
        return queue_files.capacity(settings)

    def _blank_files(self) -> dict[str, str]:
        if self._suite.scheduler != "capacity":
            return self._files("")
        # Hadoop removes a queue only if it is stopped, or if the new file says that it is.
        stopped = "".join(f"{queue}.state = STOPPED\n" for queue in [*self._loaded, "root.idle"])
        blank = f"{self._suite.common}{stopped}root.queues = idle\nroot.idle.capacity = 100"
        return queue_files.capacity(properties(blank))
