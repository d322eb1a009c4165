"""Runs clang-format and clang-tidy on all the C++.

clang-tidy takes seconds for each file, so a clean result is remembered under a hash of all that it
depends on. The build in build/ must be up to date, as it says what each file includes.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def _output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def _digest(name: str) -> bytes:
    return hashlib.sha256((BUILD / name).read_bytes()).digest()


def _includes() -> dict[str, list[str]]:
    """The files that went into each object."""
    records = _output("ninja", "-C", BUILD, "-t", "deps").strip().split("\n\n")
    return {
        head.partition(":")[0]: [line.strip() for line in lines]
        for head, *lines in (record.splitlines() for record in records)
    }


def _keys() -> dict[Path, str]:
    """For each source that is compiled, a hash that is the same in any clone."""
    includes = _includes()
    tool = _output("clang-tidy-16", "--version").splitlines()[0]
    keys = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), entry["command"].split()
        settings = [folder / ".clang-tidy" for folder in source.parents]
        files = [str(path) for path in settings if path.exists()]
        files += includes[words[words.index("-o") + 1]]
        key = hashlib.sha256((tool + entry["command"].replace(str(ROOT), "")).encode())
        key.update(b"".join(map(_digest, files)))
        keys[source] = key.hexdigest()
    return keys


def _tidy(source: Path, stamp: Path) -> bool:
    if not stamp.exists():
        command = ["clang-tidy-16", "--quiet", "-p", str(BUILD), str(source)]
        result = subprocess.run(command, check=False, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
        stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where results are remembered")
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)

    names = _output("git", "ls-files", "-co", "--exclude-standard", "*.cc", "*.h", "*.proto")
    files = [ROOT / name for name in names.splitlines()]
    formatter = subprocess.run(["clang-format-16", "--dry-run", "--Werror", *files], check=False)

    keys = _keys()
    sources = [path for path in files if path.suffix == ".cc"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda source: _tidy(source, cache / keys[source]), sources))
    print(f"clang-tidy: {clean} of {len(sources)} files are clean")
    return int(formatter.returncode != 0 or clean < len(sources))


if __name__ == "__main__":
    sys.exit(main())
