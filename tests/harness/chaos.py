"""Faults, one after another, on two ResourceManagers, two nodes and three ZooKeeper servers.

Stock clients and `heddle run` keep the cluster busy, and afterwards nothing may be lost or have run
twice. It builds networks, so scripts/chaos runs it in namespaces of its own.
"""

import argparse
import collections
import contextlib
import json
import random
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping

from harness import ha, reports, zookeeper
from harness.commands import heddle_shell, stock
from harness.daemons import Daemon
from harness.process import Process
from harness.site_files import Settings
from harness.waiting import wait_until

_SETTINGS: Settings = {
    **ha.QUICK_FAILOVER,
    "hadoop.zk.timeout-ms": 2000,
    "yarn.client.nodemanager-connect.retry-interval-ms": 100,
    "yarn.resourcemanager.max-completed-applications": 1_000_000,
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
}
_NETWORKS = ("peers", "rm1", "rm2")  # Each ResourceManager has its own way to ZooKeeper.
_SERVERS = (1, 2, 3)
_RUN_TASKS = 40


def _ip(words: str, *prefix: str) -> None:
    subprocess.run([*prefix, "/sbin/ip", *words.split()], check=True)


def _host(network: str, number: int) -> str:
    return f"10.0.{_NETWORKS.index(network)}.{number}"


class _Ensembled(ha.HaCluster):
    """Each ZooKeeper server has a namespace, with a cable to the bridge of each network."""

    def _make_zookeepers(self) -> list[zookeeper.Server]:
        if subprocess.check_output(["/sbin/ip", "-o", "link", "show", "up"]):
            sys.exit("This needs a new network namespace")
        _ip("link set lo up")
        for network in _NETWORKS:
            _ip(f"link add name {network} up type bridge")
            _ip(f"address add {_host(network, 100)}/24 dev {network}")
        peers = [_host("peers", number) for number in _SERVERS]
        return [zookeeper.Server(self, 200, peers, each, self._wire(each)) for each in _SERVERS]

    def _wire(self, number: int) -> list[str]:
        holder = self.spawn(["unshare", "--net", "sh", "-c", "echo made; exec sleep infinity"])
        holder.wait_until(lambda: holder.stdout, "it had its namespace")
        inside = ["nsenter", "--net", f"--target={holder.pid}"]
        _ip("link set lo up", *inside)
        for network in _NETWORKS:
            peer = f"peer name {network} netns {holder.pid}"
            _ip(f"link add name {network}-{number} up master {network} type veth {peer}")
            _ip(f"address add {_host(network, number)}/24 dev {network}", *inside)
            _ip(f"link set {network} up", *inside)
        return inside

    def _manager_settings(self) -> Mapping[str, Settings]:
        def servers(network: str) -> str:
            pairs = zip(_SERVERS, self.zookeepers, strict=True)
            return ",".join(f"{_host(network, number)}:{each.port}" for number, each in pairs)

        usual = super()._manager_settings()
        return {name: {**usual[name], "hadoop.zk.address": servers(name)} for name in usual}


@contextlib.contextmanager
def _unplugged(*cables: str) -> Iterator[None]:
    for cable in cables:
        _ip(f"link set {cable} nomaster")
    yield
    for cable in cables:
        _ip(f"link set {cable} master {cable.partition('-')[0]}")


@contextlib.contextmanager
def _paused(process: Process) -> Iterator[None]:
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


class _Faults:
    """Each public method brings one about, waits for its effect, and mends it."""

    def __init__(self, cluster: ha.HaCluster, seed: int, await_work: Callable[[], None]) -> None:
        self._cluster = cluster
        self._random = random.Random(seed)
        self._await_work = await_work

    def kill_leader(self) -> None:
        leader = self._cluster.active()
        leader.kill()
        self._cluster.active()
        leader.start()

    def kill_both_managers(self) -> None:
        self._restart(*self._cluster.resourcemanagers)

    def kill_node(self) -> None:
        self._restart(self._random.choice(self._cluster.nodemanagers))

    def kill_leader_and_node(self) -> None:
        self._restart(self._cluster.active(), self._random.choice(self._cluster.nodemanagers))

    def kill_zookeeper_leader(self) -> None:
        server = self._zookeeper_leader()
        server.process.kill()
        self._await_work()
        server.start()

    def pause_leader(self) -> None:
        leader = self._cluster.active()
        with _paused(leader.process):
            self._cluster.active(other_than=leader)

    def pause_node(self) -> None:
        with _paused(self._random.choice(self._cluster.nodemanagers).process):
            self.kill_leader()

    def pause_zookeeper_leader(self) -> None:
        with _paused(self._zookeeper_leader().process):
            self._await_work()

    def cut_off_leader(self) -> None:
        leader = self._cluster.active()
        with _unplugged(*(f"{leader.home.name}-{number}" for number in _SERVERS)):
            self._cluster.active(other_than=leader)
            if ha.state_of(leader) == "ACTIVE":
                raise AssertionError("Both are active")

    def cut_off_zookeeper_leader(self) -> None:
        cut = self._zookeeper_leader()
        with _unplugged(f"peers-{self._cluster.zookeepers.index(cut) + 1}"):
            others = [each for each in self._cluster.zookeepers if each is not cut]
            wait_until(lambda: any(each.mode() == "leader" for each in others), "its successor")

    def lose_quorum(self) -> None:
        servers = self._random.sample(self._cluster.zookeepers, 2)
        for server in servers:
            server.process.kill()
        managers = self._cluster.resourcemanagers
        wait_until(lambda: set(map(ha.state_of, managers)) == {"STANDBY"}, "both to stand by")
        for server in servers:
            server.start()

    def _restart(self, *daemons: Daemon) -> None:
        for daemon in daemons:
            daemon.kill()
        for daemon in daemons:
            daemon.start(wait=False)
        for daemon in daemons:
            daemon.wait_ready()

    def _zookeeper_leader(self) -> zookeeper.Server:
        servers = self._cluster.zookeepers
        return wait_until(lambda: next((s for s in servers if s.mode() == "leader"), None), "one")


class _Load:
    """Every container adds a line to a ledger as it starts: what it is, and its id."""

    def __init__(self, cluster: ha.HaCluster) -> None:
        self._cluster = cluster
        self._ledger = cluster.root / "ledger"
        self._ledger.touch()
        self._stop = cluster.root / "stop"
        self._stock = cluster.spawn(stock("jobs.Churn", self._ledger, self._stop))
        self._runs: list[Process] = []

    def await_work(self) -> None:
        """Waits for a newly submitted application to start."""
        if not self._runs or self._runs[-1].returncode is not None:
            name = f"run-{len(self._runs)}-$HEDDLE_TASK_INDEX"
            script = (
                f"echo {name} $CONTAINER_ID >>{self._ledger}; sleep 0.2; echo $HEDDLE_TASK_INDEX"
            )
            self._runs.append(self._cluster.spawn(heddle_shell(script, "--tasks", _RUN_TASKS)))
            run = self._runs[-1]
            run.wait_until(lambda: run.stdout, "it had been accepted")
        before = self._ledger.read_text().count("master")
        self._stock.wait_until(
            lambda: self._ledger.read_text().count("master") > before + 1, "work"
        )

    def check(self) -> dict[str, int]:
        self._stop.touch()
        accepted = dict(map(str.split, self._stock.wait().stdout.splitlines()))
        for run in self._runs:
            if sorted(map(int, run.wait().stdout.split())) != list(range(_RUN_TASKS)):
                raise AssertionError(f"`heddle run` has lost output:\n{run.output_tail()}")
        ended = {each["id"]: each for each in reports.await_all_ended(self._cluster)}
        rows = [line.split() for line in self._ledger.read_text().splitlines()]
        starts = collections.Counter(word for row in rows for word in row if word != "task")

        faults = [f"{name} started {count} times" for name, count in starts.items() if count > 1]
        for name, kind in accepted.items():
            report = ended.get(name, {"diagnostics": "lost"})
            if kind == "job" and report.get("final_status") != "FINAL_SUCCEEDED":
                faults.append(f"{name} did not succeed: {report}")
            if kind == "shell" and "exitCode: 42" not in report["diagnostics"]:
                faults.append(f"{name} lost its exit status: {report}")
        if faults:
            raise AssertionError("\n".join(faults))
        return {"applications": len(accepted) + len(self._runs), "containers": len(rows)}


def main() -> None:
    kinds = [name for name in vars(_Faults) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=len(kinds))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    order = [kinds[number % len(kinds)] for number in range(options.faults)]
    random.Random(options.seed).shuffle(order)

    with _Ensembled(settings=_SETTINGS) as cluster:
        load = _Load(cluster)
        faults = _Faults(cluster, options.seed, load.await_work)
        load.await_work()
        for number, kind in enumerate(order, 1):
            print(number, kind, file=sys.stderr, flush=True)
            getattr(faults, kind)()
            for server in cluster.zookeepers:
                server.wait_ready()
            load.await_work()
        print(json.dumps({"faults": collections.Counter(order), **load.check()}))


if __name__ == "__main__":
    main()
