"""Waits for a condition, never for a length of time."""

import glob
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# Long enough that only a hang reaches it, even on a small and busy machine.
DEADLINE_S = 180.0
_POLL_S = 0.02


def wait_until(condition: Callable[[], T | None], what: str, timeout_s: float = DEADLINE_S) -> T:
    """Returns the first true value of `condition`. `what` completes "waiting for ..."."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {timeout_s:g} s of waiting for {what}")
        time.sleep(_POLL_S)
    return value


def find(folder: Path, pattern: str) -> list[Path]:
    """For a tree that is changing. Path.glob() fails if a folder goes while it looks."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder, include_hidden=True)]  # noqa: PTH207
