"""Loopback ports for daemons to listen on."""

import itertools
import random
import socket

# Below the ephemeral range, so that no outgoing connection takes a port before its daemon binds it
# or while that daemon restarts. The random start keeps concurrent runs apart.
_RANGE = range(10_000, 32_000)
_candidates = itertools.islice(itertools.cycle(_RANGE), random.randrange(len(_RANGE)), None)


def free_port() -> int:
    for port in itertools.islice(_candidates, len(_RANGE)):
        if is_free(port):
            return port
    raise OSError(f"no free port in {_RANGE}")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # Connections in TIME_WAIT do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
        return True
