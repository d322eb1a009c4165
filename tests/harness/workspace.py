"""A temporary folder, the processes started in it, and proof that they left nothing behind."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from harness import ports, procfs, tools
from harness.commands import Command
from harness.process import Process, kill_each
from harness.waiting import DEADLINE_S, wait_until

# What Heddle, Hadoop, Spark and the JVM write to /tmp unless they are told otherwise. Other
# programs share that folder, so new entries with other names prove nothing.
_LITTER = ("artifacts-*", "blockmgr-*", "hadoop*", "heddle*", "hsperfdata_*", "jetty-*", "spark-*")
_EXIT_GRACE_S = 10

# Test JVMs live for seconds, so start-up time matters more than peak speed.
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def _litter() -> set[Path]:
    return {path for pattern in _LITTER for path in Path("/tmp").glob(pattern)}


class Workspace:
    """A context manager. Commands start in `root`, with `conf` as their HADOOP_CONF_DIR."""

    def __init__(self, jvm_options: Sequence[str] = QUICK_JVM) -> None:
        self._earlier_litter = _litter()
        self.root = Path(tempfile.mkdtemp(prefix="e2e-")).resolve()
        # YARN localizes a PUBLIC file only if everyone can reach it.
        self.root.chmod(0o755)
        self.conf = self.root / "conf"
        for name in ("output", "tmp"):
            (self.root / name).mkdir()
        self.environment = self._base_environment(jvm_options)
        self._processes: list[Process] = []
        self._ports: list[int] = []
        self._reservations = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if isinstance(error, Exception):
            error.add_note(self.log_tails())
        self.close()

    def free_port(self) -> int:
        """A loopback port, which must be free again when the workspace closes."""
        self._ports.append(self._reservations.enter_context(ports.reserved()))
        return self._ports[-1]

    def spawn(
        self,
        command: Command,
        environment: Mapping[str, str] | None = None,
        name: str = "client",
        pass_fds: Sequence[int] = (),
    ) -> Process:
        """Starts `command`. `environment` adds to the workspace's own."""
        stem = self.root / f"output/{len(self._processes):03}-{name}"
        merged = {**self.environment, **(environment or {})}
        self._processes.append(
            Process(self._wrap(name, command), stem, self.root, merged, pass_fds)
        )
        return self._processes[-1]

    def run(
        self,
        command: Command,
        environment: Mapping[str, str] | None = None,
        check: bool = True,
        timeout_s: float = DEADLINE_S,
    ) -> Process:
        """Runs `command` to its end. With `check`, a status other than 0 is a failure."""
        return self.spawn(command, environment).wait(check, timeout_s)

    def pids(self) -> list[int]:
        """Every live process that descends from one started here, containers included."""
        return procfs.started_in(self.root)

    def kill_all(self) -> None:
        # A process may fork between the listing and the signal.
        while pids := self.pids():
            kill_each(pids)

    def log_tails(self) -> str:
        return "".join(process.output_tail() for process in self._processes[-3:])

    def close(self) -> None:
        """Cleans up, and fails if anything outlived the process that should have removed it."""
        for process in self._processes:
            process.kill()
        with contextlib.suppress(TimeoutError):
            wait_until(lambda: not self.pids(), "processes to exit", _EXIT_GRACE_S)

        leftovers = [f"port {port}" for port in self._ports if not ports.is_free(port)]
        leftovers += [f"process {pid}: {procfs.command_line(pid)[:200]}" for pid in self.pids()]
        leftovers += [str(path) for path in _litter() - self._earlier_litter]
        self.kill_all()
        self._reservations.close()
        self._remove_root()
        if leftovers:
            raise AssertionError("left behind:\n" + "\n".join(leftovers))

    def _remove_root(self) -> None:
        # Localized folders are read-only, which stops every account but root.
        for parent, folders, _ in os.walk(self.root):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(self.root)

    def _wrap(self, name: str, command: Command) -> Command:
        """What is really run for the process `name`."""
        return command

    def _base_environment(self, jvm_options: Sequence[str]) -> dict[str, str]:
        """Built from nothing, so that the developer's own Hadoop settings cannot reach a test."""
        temporary = self.root / "tmp"
        tidy_jvm = ("-XX:-UsePerfData", f"-Djava.io.tmpdir={temporary}")
        homes = ("HOME", "COMMON_HOME", "HDFS_HOME", "MAPRED_HOME", "YARN_HOME")
        return {
            **{f"HADOOP_{home}": str(tools.HADOOP_HOME) for home in homes},
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            "HADOOP_CONF_DIR": str(self.conf),
            "HOME": str(self.root),
            "JAVA_HOME": str(tools.java_home()),
            "JAVA_TOOL_OPTIONS": " ".join([*tidy_jvm, *jvm_options]),
            "LANG": "C.UTF-8",
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "PYSPARK_PYTHON": str(tools.PYTHON),
            "SPARK_HOME": str(tools.spark_home()),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "TMPDIR": str(temporary),
            "XDG_STATE_HOME": str(self.root / ".local/state"),
        }
