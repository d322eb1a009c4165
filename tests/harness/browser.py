"""Headless Chromium, which can reach nothing but loopback."""

import contextlib
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, expect, sync_playwright

from harness.cluster import Cluster
from harness.site_files import WEB_ADDRESS
from harness.waiting import DEADLINE_S

# For tests in which it stands for another site.
ELSEWHERE = "elsewhere.test"
_RULES = f"MAP {ELSEWHERE} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    if program is None:
        raise FileNotFoundError("no chromium on the PATH: run scripts/install-packages test")
    expect.set_options(timeout=DEADLINE_S * 1000)
    options = ["--no-proxy-server", f"--host-resolver-rules={_RULES}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=options)


def url(cluster: Cluster, path: str = "") -> str:
    return f"http://localhost:{cluster.resourcemanager.port(WEB_ADDRESS)}{path}"
