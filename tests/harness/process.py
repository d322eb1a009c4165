"""A child process whose output goes to files, so that it can be read while the process runs."""

import contextlib
import os
import selectors
import shlex
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar

from harness.commands import Command
from harness.waiting import DEADLINE_S, wait_until

T = TypeVar("T")


def tail(path: Path, lines: int = 30) -> str:
    text = "\n".join(path.read_text(errors="replace").splitlines()[-lines:])
    return f"==> {path} <==\n{text}\n" if text else ""


def kill_each(pids: Sequence[int]) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Process:
    def __init__(
        self,
        command: Command,
        output_stem: Path,
        cwd: Path,
        environment: Mapping[str, str],
        pass_fds: Sequence[int] = (),
    ) -> None:
        self._argv = [str(argument) for argument in command]
        self._stdout = output_stem.with_suffix(".out")
        self._stderr = output_stem.with_suffix(".err")
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self._child = subprocess.Popen(
                self._argv,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env=environment,
                pass_fds=pass_fds,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def returncode(self) -> int | None:
        """None while the process runs; minus the signal's number if a signal ended it."""
        return self._child.poll()

    @property
    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    @property
    def stdout_bytes(self) -> bytes:
        return self._stdout.read_bytes()

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def wait(self, check: bool = True, timeout_s: float = DEADLINE_S) -> Self:
        # Popen's own timed wait polls, which would add up to 50 ms to what a benchmark measures.
        if self.returncode is None:
            with os.fdopen(os.pidfd_open(self.pid)) as exited, selectors.PollSelector() as selector:
                selector.register(exited, selectors.EVENT_READ)
                if not selector.select(timeout_s):
                    self.kill()
                    raise TimeoutError(self._describe(f"still ran after {timeout_s:g} s"))
        self._child.wait()
        if check and self.returncode != 0:
            raise AssertionError(self._describe(f"exited with status {self.returncode}"))
        return self

    def wait_until(self, condition: Callable[[], T | None], what: str) -> T:
        """Waits for something that this process brings about, so fails at once if it exits."""

        def holds() -> T | None:
            exited = self.returncode is not None
            value = condition()
            if exited and not value:
                raise AssertionError(self._describe(f"exited ({self.returncode}) before {what}"))
            return value

        return wait_until(holds, what)

    def send_signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def kill(self) -> None:
        """Ends the process and its process group with SIGKILL."""
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._child.wait()

    def output_tail(self) -> str:
        return tail(self._stdout) + tail(self._stderr)

    def _describe(self, event: str) -> str:
        return f"{shlex.join(self._argv)}\n{event}\n{self.output_tail()}"
