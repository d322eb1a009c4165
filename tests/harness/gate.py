"""Holds a job's tasks at a known point, so that a test can act while they run."""

import shlex
import tempfile
from pathlib import Path

from harness.process import Process


class Gate:
    """A folder. A task writes a file named for its container there, then waits for `open`."""

    def __init__(self, parent: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="gate-", dir=parent))

    @property
    def script(self) -> str:
        """Shell commands that do a task's part."""
        folder = shlex.quote(str(self.folder))
        return f"touch {folder}/$CONTAINER_ID; until [ -e {folder}/open ]; do sleep 0.05; done"

    def arrivals(self) -> list[str]:
        """The ids of the containers that have reached the gate, in order."""
        return sorted(path.name for path in self.folder.glob("container_*"))

    def wait_for(self, count: int, job: Process) -> list[str]:
        job.wait_until(lambda: len(self.arrivals()) >= count, f"{count} containers at the gate")
        return self.arrivals()

    def let_through(self) -> None:
        """Opens it only for the maps that have reached it."""
        for name in self.arrivals():
            (self.folder / f"open-{name}").touch()

    def open(self) -> None:
        (self.folder / "open").touch()
