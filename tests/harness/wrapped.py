"""Clusters whose daemons run in special circumstances. They need root."""

import shutil
from pathlib import Path
from typing import Any

from harness import stranger, tools
from harness.cluster import Cluster
from harness.commands import Command
from harness.daemons import Daemon
from harness.peers import Peer


class Unprivileged(Cluster):
    """The daemons whose names start with `which` run as the account `daemon`."""

    def __init__(self, peer: Peer, which: str = "", **options: Any) -> None:
        super().__init__(peer, **options)
        self._which = which
        self._program = Path(shutil.copy(tools.HEDDLE, self.root / "heddle"))
        (self.root / "state").mkdir(exist_ok=True)
        shutil.chown(self.root / "state", "daemon")

    def _wrap(self, name: str, command: Command) -> Command:
        if name == "client" or not name.startswith(self._which):
            return command
        shutil.chown(self.root / name, "daemon")
        return [*stranger.as_account("daemon", self._program), *command[1:]]


class _WithMounts(Cluster):
    """Each node has a mount namespace of its own."""

    def _wrap(self, name: str, command: Command) -> Command:
        script = " && ".join([*self._mounts(), 'exec "$@"'])
        own = ["unshare", "--mount", "sh", "-c", script, "-"] if name.startswith("node") else []
        return [*own, *command]

    def _mounts(self) -> list[str]:
        raise NotImplementedError


class SmallDisks(_WithMounts):
    """Its one node has that many local folders, each on a disk of 100 MB that only it can see."""

    def __init__(self, peer: Peer, disks: int, **options: Any) -> None:
        super().__init__(peer, nodes=0, **options)
        self.disks = [self.root / f"disk-{number}" for number in range(disks)]
        self.node: Daemon = self.add_node(
            {"yarn.nodemanager.local-dirs": ",".join(map(str, self.disks))}
        )

    def inside(self, disk: Path) -> Path:
        return Path(f"/proc/{self.node.process.pid}/root{disk}")

    def _mounts(self) -> list[str]:
        return [
            f"mkdir -p {disk} && mount -t tmpfs -o size=100m disk {disk}" for disk in self.disks
        ]


class Trusting(_WithMounts):
    """For its nodes, the system trusts only `certificate`."""

    def __init__(self, peer: Peer, certificate: Path, **options: Any) -> None:
        super().__init__(peer, **options)
        self._certificate = certificate

    def _mounts(self) -> list[str]:
        return [f"mount --bind {self._certificate} /etc/ssl/certs/ca-certificates.crt"]
