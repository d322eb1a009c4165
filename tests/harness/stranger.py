"""Acts as a second local account, which needs root, or sudo with no password."""

import contextlib
import grp
import os
import pwd
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.waiting import DEADLINE_S

NAME = "nobody"


def group() -> str:
    return grp.getgrgid(pwd.getpwnam(NAME).pw_gid).gr_name


def as_account(name: str, *command: str | Path) -> list[str | Path]:
    account = pwd.getpwnam(name)
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    ids = [f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", "--clear-groups"]
    return [*sudo, "setpriv", *ids, *command]


def can_read(path: Path) -> bool:
    command = as_account(NAME, "sh", "-c", 'test -r "$0" && echo yes || echo no', path)
    answer = subprocess.check_output(command, cwd="/", timeout=DEADLINE_S)
    return answer == b"yes\n"


@contextlib.contextmanager
def relay(port: int) -> Iterator[int]:
    """Yields a port that leads to `port`. To both ends, the other then seems to be the stranger.

    Daemons judge a peer by its socket's owner, so any client can play the stranger this way,
    including those that are installed where that account cannot read.
    """
    source = Path(__file__).with_name("relay.py").read_text()
    command = as_account(NAME, "/usr/bin/python3", "-I", "-c", source, str(port))
    with subprocess.Popen(command, cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        if not child.stdout or not (line := child.stdout.readline()):
            raise AssertionError(f"cannot act as {NAME}: this test needs root, or `sudo -n`")
        yield int(line)
