"""Where the binary under test is, and what scripts/install-test-tools has installed."""

import os
import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
HEDDLE = Path(os.environ.get("HEDDLE_BINARY") or REPOSITORY / "build/heddle").resolve()

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("HEDDLE_TOOLS") or _CACHE / "heddle").resolve()

PYTHON = TOOLS / "venv/bin/python"
PROMTOOL = TOOLS / "promtool/promtool"
HADOOP_VERSIONS = ("3.3.6", "3.4.2", "3.5.0")


def hadoop_home(version: str) -> Path:
    return TOOLS / f"hadoop-{version}"


def hadoop_class_path(home: Path | str) -> str:
    parts = ("common", "common/lib", "hdfs", "mapreduce", "yarn")
    return ":".join(f"{home}/share/hadoop/{part}/*" for part in parts)


HADOOP_HOME = hadoop_home("3.4.2")
HADOOP_CLASS_PATH = hadoop_class_path(HADOOP_HOME)

# The environment in which another process finds the same.
LOCATIONS = {"HEDDLE_BINARY": str(HEDDLE), "HEDDLE_TOOLS": str(TOOLS)}


def _only(folder: Path, pattern: str) -> Path:
    for path in folder.glob(pattern):
        return path
    raise FileNotFoundError(f"no {folder / pattern}: run scripts/install-test-tools")


def spark_home() -> Path:
    return _only(TOOLS, "venv/lib/python3*/site-packages/pyspark")


def flink_jars() -> Path:
    return _only(TOOLS, "venv/lib/python3*/site-packages/pyflink/lib")


def examples_jar() -> Path:
    return _only(HADOOP_HOME, "share/hadoop/mapreduce/hadoop-mapreduce-examples-*.jar")


def java_home() -> Path:
    if home := os.environ.get("JAVA_HOME"):
        return Path(home)
    if compiler := shutil.which("javac"):
        return Path(compiler).resolve().parents[1]
    raise FileNotFoundError("no JDK: set JAVA_HOME, or put javac on the PATH")
