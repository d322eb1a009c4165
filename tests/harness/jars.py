"""Compiles the repository's Java against stock Hadoop and Spark."""

import functools
import hashlib
import subprocess
import tempfile
import zipfile
from pathlib import Path

from harness import locks, tools

STOCK_SOURCES = tools.REPOSITORY / "tests/stock/src"


@functools.cache
def build_jar(name: str, *folders: Path, libraries: str = "") -> Path:
    """Returns a jar of the sources under `folders`, compiling only if they have changed."""
    sources = sorted(source for folder in folders for source in folder.rglob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    jar = tools.REPOSITORY / f"build/jars/{name}-{digest[:12]}.jar"
    # To replace a jar would change its time, and fail the jobs that are about to localize it.
    with locks.building(jar):
        if not jar.exists():
            usual = f"{tools.HADOOP_CLASS_PATH}:{tools.spark_home()}/jars/*"
            _compile(sources, jar, libraries or usual)
    return jar


def stock_jar() -> Path:
    return build_jar("stock", STOCK_SOURCES)


def _compile(sources: list[Path], jar: Path, class_path: str) -> None:
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        classes = Path(scratch, "classes")
        javac = [
            f"{tools.java_home()}/bin/javac",
            "-J-XX:-UsePerfData",
            "-J-XX:TieredStopAtLevel=1",
        ]
        # The exceptions are complaints about the stock jars, and about close() that may throw.
        checks = ["-Xlint:all,-path,-classfile,-try", "-Werror", "-proc:none"]
        subprocess.run(
            [*javac, *checks, "-encoding", "UTF-8", "-cp", class_path, "-d", classes, *sources],
            check=True,
        )
        unfinished = Path(scratch, jar.name)
        with zipfile.ZipFile(unfinished, "w") as archive:
            for path in classes.rglob("*.class"):
                archive.write(path, path.relative_to(classes))
        unfinished.replace(jar)
