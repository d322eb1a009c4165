"""The load generator, in bench/load."""

from collections.abc import Iterable, Sequence

from harness import tools
from harness.cluster import Cluster
from harness.commands import Command
from harness.site_files import GRPC_ADDRESS, MASTER_ADDRESS


def command(
    cluster: Cluster, phases: Iterable[tuple[int, int]], queues: Sequence[str], **counts: int
) -> Command:
    """A phase is grants a second, or 0 for flat out, and seconds. It prints a line for each."""
    manager = cluster.resourcemanager
    return [
        tools.REPOSITORY / "build/bench/load",
        f"--grpc-port={manager.port(GRPC_ADDRESS)}",
        f"--master-port={manager.port(MASTER_ADDRESS)}",
        f"--pid={manager.process.pid}",
        *(f"--{name}={count}" for name, count in counts.items()),
        *(word for phase in phases for word in ("--phase", str(phase[0]), str(phase[1]))),
        *("--queues", *queues),
    ]
