"""A configuration folder, and what `heddle config` says of it. No daemon runs."""

import json
import subprocess
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from harness import tools
from harness.site_files import Settings
from harness.waiting import DEADLINE_S

SCHEDULER = "yarn.resourcemanager.scheduler.class"
FAIR = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"


def site(settings: Settings) -> str:
    """A site file with one key to a line, from line 2."""
    body = "".join(
        f"<property><name>{escape(key)}</name><value>{escape(str(value))}</value></property>\n"
        for key, value in settings.items()
    )
    return f"<configuration>\n{body}</configuration>\n"


class ConfigFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, content: str | bytes) -> Path:
        file = self.path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(tools.HEDDLE), "config", *arguments, "--conf", str(self.path)]
        return subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE_S)

    def check(self, *arguments: str) -> Any:
        checked = self.run("check", "--json", *arguments)
        report = json.loads(checked.stdout)
        assert checked.returncode == (1 if report["errors"] else 0)
        return report

    def values(self, *arguments: str) -> Any:
        return json.loads(self.run("--json", *arguments).stdout)["settings"]
