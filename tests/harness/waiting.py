"""Waits for a condition, never for a length of time."""

import time
from collections.abc import Callable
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
