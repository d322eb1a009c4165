"""A JAVA_HOME whose JVMs start from archives of the classes that Hadoop, Spark and ZooKeeper load.

Loading those classes is otherwise much of what the tests spend. Benchmarks do not use it.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import locks, spark, tools, zookeeper
from harness.commands import mapreduce_example, yarn
from harness.gate import Gate
from harness.hdfs import HdfsCluster
from harness.peers import Peer

_LAUNCHER = Path(__file__).with_name("java.sh")


def use() -> None:
    """For all that this process starts from now on. The first use of these tools builds it."""
    jdk = tools.java_home()
    class_paths = {
        "hadoop": tools.HADOOP_CLASS_PATH,
        "spark": f"{tools.spark_home()}/jars/*",
        "zookeeper": zookeeper.CLASS_PATH,
    }
    home = tools.TOOLS / f"quick-java/{_digest(jdk, class_paths)}"
    os.environ["JAVA_HOME"] = str(home)
    with locks.building(home):
        if (home / "complete").exists():
            return
        print(f"Archiving Java classes in {home}", file=sys.stderr)
        _lay_out(home, jdk, class_paths)
        _rehearse()
        for name, class_path in class_paths.items():
            _archive(jdk, home / "archives" / name, class_path)
        (home / "complete").touch()


def _digest(jdk: Path, class_paths: dict[str, str]) -> str:
    """A JVM refuses an archive once it, or the time of a jar, has changed."""
    entries = [Path(entry) for each in class_paths.values() for entry in each.split(":")]
    jars = sorted(jar for entry in entries for jar in entry.parent.glob(entry.name))
    times = [(str(path), path.stat().st_mtime) for path in (jdk / "lib/modules", *jars)]
    recipe = Path(__file__).read_text() + _LAUNCHER.read_text()
    return hashlib.sha256(f"{times}{recipe}".encode()).hexdigest()[:12]


def _lay_out(home: Path, jdk: Path, class_paths: dict[str, str]) -> None:
    shutil.rmtree(home, ignore_errors=True)
    (home / "bin").mkdir(parents=True)
    (home / "jdk").symlink_to(jdk)
    (home / "bin/javac").symlink_to(jdk / "bin/javac")
    (home / "release").symlink_to(jdk / "release")  # A node must read the version through it.
    shutil.copy(_LAUNCHER, home / "bin/java")
    for name, class_path in class_paths.items():
        (home / "archives" / name).mkdir(parents=True)
        (home / "archives" / name / "class-path").write_text(f"{class_path}\n")


def _rehearse() -> None:
    """Runs a little of everything, while each JVM lists what it loads. Heddle plays no part."""
    with HdfsCluster(Peer.HADOOP, nodes=1) as cluster:
        cluster.fs("-put", cluster.conf, "/words")
        cluster.run(mapreduce_example("wordcount", "/words/core-site.xml", "/counts"))
        gate = Gate(cluster.root)
        gate.open()
        staging = {"spark.yarn.stagingDir": "/staging"}
        spark.start_word_count(cluster, gate.folder, gate, "cluster", settings=staging).wait()
        cluster.run(yarn("application", "-list"))
        cluster.run(yarn("rmadmin", "-refreshQueues"))
        server = zookeeper.Server(cluster, tick_ms=2000)
        server.start()
        server.wait_ready()
        server.shell("create", "/loom")


def _archive(jdk: Path, folder: Path, class_path: str) -> None:
    lines: dict[str, None] = {}
    for loaded in folder.glob("*.loaded"):
        # A JVM that was killed may have written half of its last line.
        lines |= dict.fromkeys(loaded.read_text().split("\n")[:-1])
        loaded.unlink()
    (folder / "classes").write_text("".join(f"{line}\n" for line in lines))
    files = ("-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=classes.jsa")
    dump = [f"{jdk}/bin/java", "-XX:-UsePerfData", "-Xshare:dump", *files, "-cp", class_path]
    with (folder / "log").open("w") as log:
        subprocess.run(dump, cwd=folder, stdout=log, check=True)
