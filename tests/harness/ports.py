"""Loopback ports for daemons to listen on."""

import contextlib
import itertools
import random
import socket
from collections.abc import Iterator

# Below the ephemeral range, so that no outgoing connection takes a port before its daemon binds it
# or while that daemon restarts, and below those that `heddle local` chooses from. The random start
# keeps a port from passing straight to another worker.
_RANGE = range(10_000, 20_000)
_candidates = itertools.islice(itertools.cycle(_RANGE), random.randrange(len(_RANGE)), None)


@contextlib.contextmanager
def reserved() -> Iterator[int]:
    """A free port that no other worker or run is given, even while nothing listens on it."""
    for port in itertools.islice(_candidates, len(_RANGE)):
        # The kernel gives an abstract name to one socket at a time, and frees it if we die.
        with socket.socket(socket.AF_UNIX) as claim:
            if _binds(claim, f"\0heddle-test-port-{port}") and is_free(port):
                yield port
                return
    raise OSError(f"no free port in {_RANGE}")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # Connections in TIME_WAIT do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return _binds(probe, ("127.0.0.1", port))


def _binds(unbound: socket.socket, address: str | tuple[str, int]) -> bool:
    try:
        unbound.bind(address)
    except OSError:
        return False
    return True
