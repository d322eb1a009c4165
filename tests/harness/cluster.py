"""A ResourceManager and its NodeManagers on loopback."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from harness import procfs, site_files
from harness.daemons import Daemon, Role
from harness.peers import Peer
from harness.process import kill_each, tail
from harness.site_files import Settings
from harness.waiting import find
from harness.workspace import QUICK_JVM, Workspace

_CONTAINER_LOGS_SHOWN = 8


class Cluster(Workspace):
    """A workspace whose daemons start on entering it. Each node offers 4 GB and 8 vcores.

    `settings` override the site's keys for every daemon and client. `files` go into each
    configuration folder by name, as `fair-scheduler.xml` would.
    """

    def __init__(
        self,
        peer: Peer = Peer.HEDDLE,
        nodes: int = 2,
        settings: Settings | None = None,
        files: Mapping[str, str] | None = None,
        jvm_options: Sequence[str] = QUICK_JVM,
    ) -> None:
        super().__init__(jvm_options)
        self.peer = peer
        self._overrides = settings or {}
        self._files = files or {}
        self.settings = {**self._site_settings(), **peer.settings, **self._overrides}
        site_files.write_conf(self.conf, self.settings, self._files)

        self.resourcemanagers = [
            self._configure("resourcemanager", self.root / name, own)
            for name, own in self._manager_settings().items()
        ]
        self.resourcemanager = self.resourcemanagers[0]
        self.nodemanagers: list[Daemon] = []
        for _ in range(nodes):
            self.add_node()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self._start_managers()
            for node in self.nodemanagers:
                node.start(wait=False)
            for node in self.nodemanagers:
                node.wait_ready()
            on_failure.pop_all()
        return self

    def add_node(self, settings: Settings | None = None) -> Daemon:
        """Configures one more NodeManager. In a running cluster, the caller starts it."""
        home = self.root / f"node-{len(self.nodemanagers) + 1}"
        own = {**self._node_settings(home), **self._overrides, **(settings or {})}
        self.nodemanagers.append(self._configure("nodemanager", home, own))
        return self.nodemanagers[-1]

    def container_pids(self, container_id: str) -> list[int]:
        mark = f"CONTAINER_ID={container_id}"
        return [pid for pid in self.pids() if mark in procfs.environment(pid)]

    def kill_container(self, container_id: str) -> None:
        """Sends SIGKILL to a container's processes, behind its NodeManager's back."""
        pids = self.container_pids(container_id)
        if not pids:
            raise AssertionError(f"{container_id} has no process")
        kill_each(pids)

    def container_logs(self, application_id: str = "*", name: str = "*") -> list[Path]:
        """Log files from all nodes, in the order of their containers' ids."""
        paths = find(self.root, f"node-*/logs/{application_id}/*/{name}")
        return sorted(paths, key=lambda path: path.parts[-2:])

    def log_tails(self) -> str:
        logs = [
            path
            for name in ("prelaunch.err", "stderr", "stdout", "syslog")
            for path in self.container_logs(name=name)
            if path.stat().st_size
        ]
        newest = sorted(logs, key=lambda path: path.stat().st_mtime)[-_CONTAINER_LOGS_SHOWN:]
        outputs = sorted((self.root / "output").iterdir())
        daemons = [path for path in outputs if not path.stem.endswith("client")]
        clients = [path for path in outputs if path not in daemons][-2:]
        return "".join(tail(path) for path in [*daemons, *newest, *clients])

    def close(self) -> None:
        # The stack unwinds in reverse, and takes every step even if one fails.
        with contextlib.ExitStack() as steps:
            steps.callback(super().close)
            if self.peer is Peer.HADOOP:
                # Hadoop takes half a minute to stop, and its tidiness is not under test.
                self.kill_all()
                return
            for daemon in (*self.resourcemanagers, *self.nodemanagers):
                if daemon.expected_to_run:
                    steps.callback(daemon.stop)

    def _site_settings(self) -> Settings:
        return site_files.cluster_settings(self)

    def _manager_settings(self) -> Mapping[str, Settings]:
        """What is each one's own, by its name."""
        return {"resourcemanager": {}}

    def _node_settings(self, home: Path) -> Settings:
        return site_files.node_settings(self, home)

    def _start_managers(self) -> None:
        for manager in self.resourcemanagers:
            manager.start()

    def _configure(self, role: Role, home: Path, own: Settings) -> Daemon:
        daemon = self.peer.daemon(self, role, home, {**self.settings, **own})
        site_files.write_conf(daemon.conf, daemon.settings, self._files)
        return daemon
