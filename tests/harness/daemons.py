"""One ResourceManager or NodeManager process, Heddle's or Hadoop's."""

import abc
import os
import select
import signal
from pathlib import Path
from typing import Literal

from harness import commands
from harness.process import Process
from harness.site_files import Settings, write_conf
from harness.workspace import Workspace

Role = Literal["resourcemanager", "nodemanager"]


class Daemon(abc.ABC):
    process: Process  # The latest one, whether or not it still runs.

    def __init__(self, workspace: Workspace, role: Role, home: Path, settings: Settings) -> None:
        self.role = role
        self.home = home
        self.conf = home / "conf"
        self.settings = settings
        self.expected_to_run = False
        self._workspace = workspace

    @property
    def node_id(self) -> str:
        return str(self.settings["yarn.nodemanager.address"])

    def port(self, key: str) -> int:
        """The port in one of its settings. Under HA, it is that of its own id."""
        own = f"{key}.{self.settings.get('yarn.resourcemanager.ha.id')}"
        return int(str(self.settings.get(own) or self.settings[key]).rpartition(":")[2])

    def reconfigure(self, changes: Settings) -> None:
        """For its next start."""
        self.settings = {**self.settings, **changes}
        write_conf(self.conf, self.settings, {})

    def start(self, wait: bool = True) -> None:
        self.process = self._spawn()
        self.expected_to_run = True
        if wait:
            self.wait_ready()

    def wait_ready(self) -> None:
        """Waits until an RM serves, or until an NM has joined its RM."""
        # A failure to start is reported here, and need not be reported again at teardown.
        self.expected_to_run = False
        self.process.wait_until(self.is_ready, f"{self.home.name} was ready")
        self.expected_to_run = True

    def stop(self) -> None:
        """Sends SIGTERM. Fails if the daemon had died already, or does not stop cleanly."""
        self.expected_to_run = False
        self.process.send_signal(signal.SIGTERM)
        status = self.process.wait(check=False).returncode
        if status != self._clean_status():
            raise AssertionError(
                f"{self.home.name} ended with status {status}\n{self.process.output_tail()}"
            )

    def kill(self) -> None:
        """Sends SIGKILL to the daemon alone, as a crash would end it."""
        self.expected_to_run = False
        self.process.send_signal(signal.SIGKILL)
        self.process.wait(check=False)

    def restart(self) -> None:
        self.stop()
        self.start()

    def _launch(self, command: commands.Command, *pass_fds: int) -> Process:
        environment = {"HADOOP_CONF_DIR": str(self.conf)}
        return self._workspace.spawn(command, environment, self.home.name, pass_fds)

    @abc.abstractmethod
    def _spawn(self) -> Process: ...

    @abc.abstractmethod
    def is_ready(self) -> bool: ...

    @abc.abstractmethod
    def _clean_status(self) -> int: ...


class HeddleDaemon(Daemon):
    def _spawn(self) -> Process:
        reader, writer = os.pipe()
        self._ready_pipe = os.fdopen(reader, "rb")
        self._ready_line = b""
        try:
            command = commands.heddle(self.role, "--conf", self.conf, "--ready-fd", writer)
            return self._launch(command, writer)
        finally:
            os.close(writer)

    def is_ready(self) -> bool:
        if not self._ready_pipe.closed and select.select([self._ready_pipe], [], [], 0)[0]:
            with self._ready_pipe:
                self._ready_line = self._ready_pipe.readline()
        return bool(self._ready_line)

    def _clean_status(self) -> int:
        return 0


class HadoopDaemon(Daemon):
    def _spawn(self) -> Process:
        name = "ResourceManager" if self.role == "resourcemanager" else "NodeManager"
        return self._launch(commands.java(f"org.apache.hadoop.yarn.server.{self.role}.{name}"))

    def is_ready(self) -> bool:
        if self.role == "resourcemanager":
            is_standby = self.settings.get("yarn.resourcemanager.ha.id", "rm1") != "rm1"
            words = "in standby state" if is_standby else "Transitioned to active state"
            return words in self.process.stderr
        return "Registered with ResourceManager" in self.process.stderr

    def _clean_status(self) -> int:
        return 128 + signal.SIGTERM
