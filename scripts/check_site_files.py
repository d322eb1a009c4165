"""Reads each XML file under a folder with build/heddle, and contacts no host that it names.

Each value of a site or Capacity file is compared with what Hadoop's Configuration gives. For a
scheduler file, the leaf queues or the refusal are printed. Exits with 1 if a value differs.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import tools

Values = dict[str, str]

FAIR = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
SHOW_SECRETS = "hadoop.security.sensitive-config-keys=^$"


def hadoop_values(files: list[Path]) -> dict[str, Values | None]:
    java = [tools.java_home() / "bin/java", "-XX:-UsePerfData", "-cp", tools.HADOOP_CLASS_PATH]
    command = [*java, Path(__file__).with_name("SiteValues.java"), *files]
    output = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout
    return dict(json.loads(output))


def heddle(file: Path, saved_as: str, *arguments: str) -> Any:
    """The JSON of `heddle config`, for a copy of the file's folder in which it is the one read."""
    with tempfile.TemporaryDirectory() as folder:
        # Its neighbours come along, as it may include them.
        for other in file.parent.iterdir():
            if not re.search(r"-(site|scheduler|types|resources)\.xml$|-env\.sh$", other.name):
                Path(folder, other.name).symlink_to(other)
        shutil.copyfile(file, Path(folder, saved_as))
        command = [str(tools.HEDDLE), "config", *arguments, "--conf", folder, "--json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
        return json.loads(output.decode().replace(f"{folder}/{saved_as}", file.name))


def compare(file: Path, theirs: Values | None) -> bool:
    rows = heddle(file, "yarn-site.xml", "-D", SHOW_SECRETS)["settings"]
    rows = [row for row in rows if row["origin"] not in ("default", "-D")]
    if theirs is None:
        print(f"  Hadoop cannot read it; Heddle reads {len(rows)} values")
        return True
    # Hadoop's schedulers know a few old names that its Configuration does not.
    ours = {row["key" if row["key"] in theirs else "written_as"]: row["value"] for row in rows}
    theirs.pop(SHOW_SECRETS.partition("=")[0], None)
    differing = sorted(key for key in ours.keys() | theirs if ours.get(key) != theirs.get(key))
    print(f"  {len(theirs)} values, {len(differing)} differ")
    for key in differing:
        print(f"    {key}: Heddle {ours.get(key)!r}, Hadoop {theirs.get(key)!r}")
    return not differing


def show_queues(file: Path, saved_as: str, *settings: str) -> None:
    report = heddle(file, saved_as, "check", *(f"-D{setting}" for setting in settings))
    leaves = [queue["path"] for queue in report["queues"] if queue["leaf"]]
    print(f"  {len(leaves)} leaves: {' '.join(leaves)}" if report["ok"] else "  refused:")
    for error in report["errors"]:
        print(f"    {error}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-site-files", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "-D",
        dest="settings",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting that the scheduler files need from yarn-site.xml",
    )
    options = parser.parse_args()
    folder = options.folder.resolve()
    files = sorted(folder.rglob("*.xml"))
    if not files:
        parser.error(f"{folder} has no XML files")

    expected = hadoop_values(files)
    same = True
    for file in files:
        print(file.relative_to(folder))
        if b"<allocations" in file.read_bytes().replace(b"\0", b""):
            choice = f"yarn.resourcemanager.scheduler.class={FAIR}"
            show_queues(file, "fair-scheduler.xml", choice, *options.settings)
            continue
        theirs = expected[str(file)]
        same &= compare(file, theirs)
        if "yarn.scheduler.capacity.root.queues" in (theirs or {}):
            show_queues(file, "capacity-scheduler.xml", *options.settings)
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
