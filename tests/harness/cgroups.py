"""Control groups of version 1."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

_CONTROLLERS = ("cpu", "memory", "pids")  # Those in which a node makes a group for each container.


def of(pid: int) -> dict[str, Path]:
    """The folder of each group that the process is in, by controller."""
    rows = (line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    return {
        name: Path(f"/sys/fs/cgroup/{name}{path}")
        for _, names, path in rows
        for name in names.split(",")
        if name in _CONTROLLERS
    }


@contextlib.contextmanager
def own() -> Iterator[None]:
    """Moves this process into new groups beneath its present ones, wherever a node could make any.

    Two clusters that start in the same millisecond give their containers' groups the same names.
    This keeps those of two workers apart, and gives each worker an equal share of the processors.
    """
    with contextlib.ExitStack() as undo:
        for parent in of(os.getpid()).values():
            if os.access(parent, os.W_OK):
                group = parent / f"e2e-{os.getpid()}"
                group.mkdir(exist_ok=True)
                undo.callback(_remove, group)
                _enter(group)
                undo.callback(_enter, parent)
        yield


def _enter(group: Path) -> None:
    (group / "cgroup.procs").write_text(str(os.getpid()))


def _remove(group: Path) -> None:
    # A container that was killed together with its keeper has left its group.
    for folder, _, _ in os.walk(group, topdown=False):
        Path(folder).rmdir()
