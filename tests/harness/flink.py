"""A small Flink job, in application mode."""

from harness import tools
from harness.commands import Argument, java
from harness.jars import build_jar
from harness.process import Process
from harness.workspace import Workspace

_JARS = ("flink-dist-*", "flink-connector-files-*", "log4j-[ac]*", "log4j-slf4j-*")
_OPENS = " ".join(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "util"))
_SETTINGS = {
    "env.java.opts.all": _OPENS,
    "execution.target": "yarn-application",
    "heartbeat.interval": "1s",
    "heartbeat.timeout": "10s",
    "jobmanager.memory.process.size": "1024m",
    "restart-strategy.fixed-delay.attempts": 10,
    "restart-strategy.type": "fixed-delay",
    "taskmanager.memory.managed.fraction": 0.2,
    "taskmanager.memory.process.size": "1024m",
}


def start_sums(workspace: Workspace, *arguments: Argument) -> Process:
    """The client ends once the job is submitted. Each TaskManager takes 1 GB."""
    home = workspace.root / "flink"
    if not home.exists():
        (home / "lib").mkdir(parents=True)
        (home / "plugins").mkdir()
        (home / "config.yaml").write_text("".join(f"{k}: {v}\n" for k, v in _SETTINGS.items()))
        for jar in (jar for pattern in _JARS for jar in tools.flink_jars().glob(pattern)):
            (home / "lib" / jar.name).symlink_to(jar)
    job = build_jar("flink", tools.REPOSITORY / "tests/stock/flink", libraries=f"{home}/lib/*")
    client = "org.apache.flink.client.cli.CliFrontend"
    command = java(
        client, "run", "--class", "heddle.flink.Sums", job, *arguments, jar=home / "lib/*"
    )
    folders = {"CONF": home, "LIB": home / "lib", "PLUGINS": home / "plugins"}
    return workspace.spawn(
        command, {f"FLINK_{name}_DIR": str(path) for name, path in folders.items()}
    )
