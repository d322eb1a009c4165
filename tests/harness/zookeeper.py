"""Debian's ZooKeeper, alone or as an ensemble."""

import contextlib
import shutil
import socket
from collections.abc import Sequence
from pathlib import Path

from harness import tools
from harness.commands import Command
from harness.process import Process
from harness.waiting import wait_until
from harness.workspace import Workspace

CLASS_PATH = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar"


def _java(main_class: str, *arguments: str) -> Command:
    options = ("-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", CLASS_PATH)
    main = f"org.apache.zookeeper.{main_class}"
    return [tools.java_home() / "bin/java", *options, main, *arguments]


class Server:
    """One of `peers`, which are the hosts of an ensemble. With none it stands alone, on loopback.

    `prefix` goes before its command, and may put it in a network namespace.
    """

    process: Process

    def __init__(
        self,
        workspace: Workspace,
        tick_ms: int,
        peers: Sequence[str] = (),
        number: int = 1,
        prefix: Sequence[str] = (),
    ) -> None:
        self.host = peers[number - 1] if peers else "127.0.0.1"
        self.port = workspace.free_port()
        self._workspace = workspace
        self._prefix = prefix
        self._home = workspace.root / f"zookeeper-{number}"
        self._home.mkdir()
        settings = {
            "admin.enableServer": "false",
            "clientPort": self.port,
            "clientPortAddress": "0.0.0.0" if peers else self.host,
            "dataDir": self._home,
            "initLimit": 25,
            "syncLimit": 5,
            "tickTime": tick_ms,
            **{f"server.{index}": f"{peer}:2888:3888" for index, peer in enumerate(peers, 1)},
        }
        (self._home / "zoo.cfg").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        (self._home / "myid").write_text(str(number))

    def start(self) -> None:
        command = _java("server.quorum.QuorumPeerMain", str(self._home / "zoo.cfg"))
        self.process = self._workspace.spawn([*self._prefix, *command], name=self._home.name)

    def mode(self) -> str:
        """Such as leader or follower. Blank unless it serves."""
        with contextlib.suppress(OSError), socket.create_connection((self.host, self.port), 1) as s:
            s.sendall(b"srvr")
            return s.makefile().read().partition("Mode: ")[2].partition("\n")[0]
        return ""

    def wait_ready(self) -> None:
        wait_until(self.mode, f"{self._home.name} to serve")

    def restore(self, folder: Path) -> None:
        """Starts again, with a copy of another server's snapshots and logs."""
        self.process.kill()
        shutil.rmtree(self._home / "version-2")
        shutil.copytree(folder, self._home / "version-2")
        self.start()

    def shell(self, *words: str) -> Process:
        """Runs one command of ZooKeeper's own client, with no credentials."""
        command = _java("ZooKeeperMain", "-server", f"{self.host}:{self.port}", *words)
        return self._workspace.run(command, check=False)
