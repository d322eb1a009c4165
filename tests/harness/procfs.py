"""What /proc says about processes. A process that has gone reads as empty."""

import contextlib
import ipaddress
import os
import struct
import time
from pathlib import Path

_TCP_LISTEN = "0A"


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def environment(pid: int) -> list[str]:
    return _read(pid, "environ").split("\0")


def command_line(pid: int) -> str:
    return _read(pid, "cmdline").replace("\0", " ").strip()


def resident_mb(pid: int) -> float:
    pages = int(_read(pid, "statm").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and not of its children."""
    return time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid() makes it.


def peak_resident_mb(pid: int) -> float:
    return int(_read(pid, "status").partition("VmHWM:")[2].split()[0]) / 1024


def listening_hosts(pid: int) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """The address of each TCP socket that the process listens on."""
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            held.add(str(descriptor.readlink()))
    hosts = []
    for line in (_read(pid, "net/tcp") + _read(pid, "net/tcp6")).splitlines():
        _, local, _, state, *_, inode = line.split()[:10]
        if state == _TCP_LISTEN and f"socket:[{inode}]" in held:
            # The kernel prints an address as 32-bit words, each in the machine's byte order.
            words = struct.iter_unpack("=I", bytes.fromhex(local.partition(":")[0]))
            hosts.append(ipaddress.ip_address(b"".join(word.to_bytes(4) for (word,) in words)))
    return hosts


def started_in(folder: Path) -> list[int]:
    """The live processes that work in `folder`, or that inherited it as their temporary folder."""

    def belongs(pid: int) -> bool:
        try:
            working_folder = Path(f"/proc/{pid}/cwd").readlink()
        except OSError:
            return False
        return working_folder.is_relative_to(folder) or f"TMPDIR={folder}/tmp" in environment(pid)

    pids = (int(entry.name) for entry in Path("/proc").glob("[0-9]*"))
    return [pid for pid in pids if pid != os.getpid() and belongs(pid)]
