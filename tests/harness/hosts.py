"""A lab: three hosts on one switch, each with its own name, address and network namespace.

Each runs a NodeManager and a DataNode, and the first also the ResourceManager and the NameNode. The
site files name hosts as a real site's would, and leave every port to its default.
"""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.commands import Argument, Command, heddle, java
from harness.process import Process
from harness.site_files import Settings

NODES = ("host1", "host2", "host3")
_HOSTS = (*NODES, "listed", "outsider")
_SERVERS = "org.apache.hadoop.hdfs.server"

# Hadoop's defaults would wait for many minutes for a host that is cut off.
_IMPATIENT: Settings = {
    "dfs.client.block.write.replace-datanode-on-failure.enable": "false",
    "dfs.client.socket-timeout": 3000,
    "dfs.heartbeat.interval": "1s",
    "dfs.namenode.avoid.read.stale.datanode": "true",
    "dfs.namenode.avoid.write.stale.datanode": "true",
    "dfs.namenode.stale.datanode.interval": 4000,
    "ipc.client.connect.max.retries": 1,
    "ipc.client.connect.max.retries.on.timeouts": 1,
    "ipc.client.connect.timeout": 3000,
    "mapreduce.reduce.shuffle.connect.timeout": 3000,
    "mapreduce.reduce.shuffle.fetch.retry.enabled": "false",
    "mapreduce.reduce.shuffle.read.timeout": 3000,
    "yarn.client.nodemanager-connect.max-wait-ms": 1000,
    "yarn.client.nodemanager-connect.retry-interval-ms": 500,
    "yarn.nm.liveness-monitor.expiry-interval-ms": 6000,
}


def address_of(host: str) -> str:
    return f"10.0.0.{_HOSTS.index(host) + 1}"


class Lab(Cluster):
    """Clients run on the first host, unless `on` says otherwise. AMs go there too."""

    def __init__(self, **options: Any) -> None:
        self._holders: dict[str, Process] = {}
        self._client_host = NODES[0]
        super().__init__(nodes=len(NODES), **options)

    @contextlib.contextmanager
    def on(self, host: str) -> Iterator[None]:
        """Besides the nodes there are `listed`, which the site trusts, and `outsider`."""
        self._client_host = host
        try:
            yield
        finally:
            self._client_host = NODES[0]

    @contextlib.contextmanager
    def cut_off(self, host: str) -> Iterator[None]:
        self._ip("switch", f"link set {host} nomaster")
        try:
            yield
        finally:
            self._ip("switch", f"link set {host} master switch")

    def fs(self, *arguments: Argument) -> Process:
        return self.run(java("org.apache.hadoop.fs.FsShell", *arguments))

    def containers_on(self, host: str, application_id: str) -> list[str]:
        logs = self.nodemanagers[NODES.index(host)].home / "logs" / application_id
        return sorted(path.name for path in logs.glob("container_*"))

    def _wrap(self, name: str, command: Command) -> Command:
        if name.endswith("-holder"):
            return command
        host = NODES[int(name[-1]) - 1] if name[-1].isdigit() else self._client_host
        return [*self._entering(host), *command]

    def _entering(self, host: str) -> list[str]:
        spaces = ("--user", "--preserve-credentials", "--net", "--mount", "--uts")
        return ["nsenter", f"--target={self._holders[host].pid}", *spaces, f"--wd={self.root}"]

    def _ip(self, host: str, words: str) -> None:
        subprocess.run([*self._entering(host), "/sbin/ip", *words.split()], check=True)

    def _make_host(self, host: str, *prefix: str) -> None:
        script = f"hostname {host} && mount --bind hosts /etc/hosts && echo made && exec sleep inf"
        command: Command = [*prefix, "--net", "--mount", "--uts", "sh", "-c", script]
        holder = self._holders[host] = self.spawn(command, name=f"{host}-holder")
        holder.wait_until(lambda: holder.stdout, "it had made the namespaces that this test needs")

    def _wire(self) -> None:
        names = "".join(f"{address_of(host)} {host}\n" for host in _HOSTS)
        (self.root / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
        self._make_host("switch", "unshare", "--map-root-user")
        self._ip("switch", "link add name switch up type bridge")
        for host in _HOSTS:
            self._make_host(host, *self._entering("switch"), "unshare")
            peer = f"peer name cable netns {self._holders[host].pid}"
            self._ip("switch", f"link add name {host} up master switch type veth {peer}")
            for words in (
                "link set lo up",
                f"address add {address_of(host)}/24 dev cable",
                "link set cable up",
            ):
                self._ip(host, words)

    def _site_settings(self) -> Settings:
        del self.environment["SPARK_LOCAL_IP"]
        usual = super()._site_settings()
        return {
            **{key: value for key, value in usual.items() if not key.endswith("address")},
            **_IMPATIENT,
            "dfs.namenode.name.dir": self.root / "hdfs/names",
            "dfs.replication": 2,
            "fs.defaultFS": "hdfs://host1:8020",
            "heddle.security.allowed-hosts": "listed",
            "heddle.security.credential": self.root / "credential.pem",
            "yarn.app.mapreduce.am.staging-dir": "/staging",
            "yarn.log-aggregation-enable": "true",
            "yarn.resourcemanager.hostname": "host1",
        }

    def _node_settings(self, home: Path) -> Settings:
        return {
            "yarn.nodemanager.local-dirs": home / "local",
            "yarn.nodemanager.log-dirs": home / "logs",
            # So the first has the most room until it has an AM, and then the least.
            "yarn.nodemanager.resource.memory-mb": 4608 if home.name == "node-1" else 4096,
        }

    def _start_managers(self) -> None:
        self._wire()
        self.run(heddle("credential"))
        # The jars from Maven Central have no web pages, but the servers want their folders.
        for pages in ("datanode", "hdfs", "static"):
            (self.conf / "webapps" / pages).mkdir(parents=True)
        self.run(java(f"{_SERVERS}.namenode.NameNode", "-format"))
        self.spawn(java(f"{_SERVERS}.namenode.NameNode"), name="namenode")
        data_nodes = [
            self.spawn(
                java(f"{_SERVERS}.datanode.DataNode", f"-Ddfs.datanode.data.dir=hdfs/{host}"),
                name=f"data{host}",
            )
            for host in NODES
        ]
        for data_node in data_nodes:
            _await_joined(data_node)
        super()._start_managers()


def _await_joined(data_node: Process) -> None:
    data_node.wait_until(lambda: "Successfully sent block report" in data_node.stderr, "it joined")
