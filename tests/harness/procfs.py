"""What /proc says about processes. A process that has gone reads as empty."""

import os
from pathlib import Path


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
