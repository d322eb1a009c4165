"""A task's side of harness.gate.Gate."""

import os
import time
from pathlib import Path


def pass_gate(folder):
    Path(folder, os.environ["CONTAINER_ID"]).touch()
    wait_until_open(folder)


def wait_until_open(folder):
    while not Path(folder, "open").exists():
        time.sleep(0.02)
