"""A real HDFS: the name service `loom`, with two NameNodes and a DataNode."""

import json
import shutil
import urllib.parse
import urllib.request
from typing import Any

from harness import ports, site_files
from harness.cluster import Cluster
from harness.commands import Argument, java
from harness.peers import Peer
from harness.process import Process
from harness.site_files import Settings

_SERVERS = "org.apache.hadoop.hdfs.server"
_NAME_NODES = ("one", "two")


class HdfsCluster(Cluster):
    """It is the default file system. The second NameNode is the active one."""

    def __init__(self, peer: Peer = Peer.HEDDLE, **options: Any) -> None:
        super().__init__(peer, **options)
        self.name_nodes: dict[str, Process] = {}

    def fs(self, *arguments: Argument, user: str = "") -> Process:
        """Runs `hadoop fs`."""
        environment = {"HADOOP_USER_NAME": user} if user else {}
        return self.run(java("org.apache.hadoop.fs.FsShell", *arguments), environment)

    def ask(self, path: str, operation: str) -> Any:
        """WebHDFS's answer, open for reading."""
        port = self._port("dfs.namenode.http-address.loom.two")
        url = f"http://127.0.0.1:{port}/webhdfs/v1{urllib.parse.quote(path)}?op={operation}"
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)

    def status(self, path: str) -> Any:
        with self.ask(path, "GETFILESTATUS") as response:
            return json.load(response)["FileStatus"]

    def activate(self, name: str) -> None:
        self.run(
            java(
                "org.apache.hadoop.hdfs.tools.DFSHAAdmin",
                "-transitionToActive",
                "--forceactive",
                name,
            )
        )

    def _port(self, key: str) -> int:
        return int(str(self.settings[key]).rpartition(":")[2])

    def _site_settings(self) -> Settings:
        keys = [f"dfs.datanode.{service}address" for service in ("", "http.", "ipc.")]
        keys += [
            f"dfs.namenode.{kind}-address.loom.{name}"
            for kind in ("rpc", "http")
            for name in _NAME_NODES
        ]
        return {
            **super()._site_settings(),
            **{key: site_files.address(self) for key in keys},
            **{
                f"dfs.namenode.name.dir.loom.{name}": self.root / f"hdfs/{name}"
                for name in _NAME_NODES
            },
            "dfs.client.failover.proxy.provider.loom": (
                f"{_SERVERS}.namenode.ha.ConfiguredFailoverProxyProvider"
            ),
            "dfs.datanode.data.dir": self.root / "hdfs/data",
            "dfs.datanode.hostname": "localhost",
            "dfs.ha.namenodes.loom": ",".join(_NAME_NODES),
            "dfs.heartbeat.interval": "1s",
            "dfs.namenode.shared.edits.dir": f"file://{self.root}/hdfs/shared",
            "dfs.nameservices": "loom",
            "dfs.replication": 1,
            "fs.defaultFS": "hdfs://loom",
            "yarn.app.mapreduce.am.staging-dir": "/staging",
        }

    def _start_managers(self) -> None:
        def name_node(name: str, *arguments: str) -> list[Argument]:
            return java(f"{_SERVERS}.namenode.NameNode", f"-Ddfs.ha.namenode.id={name}", *arguments)

        # The jars from Maven Central have no web pages, but the servers want their folders.
        for pages in ("datanode", "hdfs", "static"):
            (self.conf / "webapps" / pages).mkdir(parents=True)
        (self.root / "hdfs/shared").mkdir(parents=True)
        self.run(name_node("one", "-format", "-force"))
        shutil.copytree(self.root / "hdfs/one", self.root / "hdfs/two")
        for name in _NAME_NODES:
            self.name_nodes[name] = self.spawn(name_node(name), name=f"namenode-{name}")
        for name, process in self.name_nodes.items():
            self._await_port(process, f"dfs.namenode.rpc-address.loom.{name}")
        data_node = self.spawn(java(f"{_SERVERS}.datanode.DataNode"), name="datanode")
        self.activate("two")
        data_node.wait_until(lambda: "Acknowledging ACTIVE" in data_node.stderr, "it had joined")
        super()._start_managers()

    def _await_port(self, process: Process, key: str) -> None:
        process.wait_until(lambda: not ports.is_free(self._port(key)), "it listened")
