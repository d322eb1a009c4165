"""The settings of a test cluster, and the Hadoop configuration folder that holds them."""

from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from harness.workspace import Workspace

Settings = Mapping[str, str | int | Path]

ADMIN_ADDRESS = "yarn.resourcemanager.admin.address"
CLIENT_ADDRESS = "yarn.resourcemanager.address"
MASTER_ADDRESS = "yarn.resourcemanager.scheduler.address"
GRPC_ADDRESS = "yarn.resourcemanager.resource-tracker.address"
NODE_ADDRESS = "yarn.nodemanager.address"
SHUFFLE_PORT = "mapreduce.shuffle.port"
NODE_WEB_ADDRESS = "yarn.nodemanager.webapp.address"
WEB_ADDRESS = "yarn.resourcemanager.webapp.address"
DISK_LIMIT = "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage"

_PREFIXES = {
    "core-site.xml": ("fs.", "hadoop.", "io.", "ipc.", "net."),
    "hdfs-site.xml": ("dfs.",),
    "mapred-site.xml": ("mapreduce.", "yarn.app.mapreduce."),
    "yarn-site.xml": ("",),
}


def log4j(level: str) -> str:
    """Logging for Hadoop's Java. The named loggers say when a daemon is ready."""
    return f"""\
log4j.rootLogger={level},console
log4j.logger.org.apache.hadoop.hdfs.server.datanode.DataNode=INFO
log4j.logger.org.apache.hadoop.hdfs.server.datanode.DataNode.clienttrace={level}
log4j.logger.org.apache.hadoop.yarn.server.nodemanager.NodeStatusUpdaterImpl=INFO
log4j.logger.org.apache.hadoop.yarn.server.resourcemanager.ResourceManager=INFO
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{{ABSOLUTE}} %p %c{{1}}: %m%n
"""


def address(workspace: Workspace) -> str:
    return f"localhost:{workspace.free_port()}"


def manager_addresses(workspace: Workspace) -> Settings:
    services = ("", "admin.", "resource-tracker.", "scheduler.", "webapp.")
    return {f"yarn.resourcemanager.{service}address": address(workspace) for service in services}


def cluster_settings(workspace: Workspace) -> Settings:
    """What daemons and clients share."""
    inherited = sorted(workspace.environment.keys() - {"HOME", "SPARK_HOME", "XDG_STATE_HOME"})
    return {
        **manager_addresses(workspace),
        "hadoop.tmp.dir": workspace.root / "state",
        "yarn.resourcemanager.hostname": "localhost",
        "yarn.resourcemanager.scheduler.class": (
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
        ),
        # Hadoop would refuse the user `root`, whose own queue is the root queue.
        "yarn.scheduler.fair.user-as-default-queue": "false",
        # A stock client would wait 30 s before it tried a restarted ResourceManager again.
        "yarn.resourcemanager.connect.retry-interval.ms": 200,
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.env-whitelist": ",".join(inherited),
        "yarn.nodemanager.resource.cpu-vcores": 8,
        "yarn.nodemanager.resource.memory-mb": 4096,
        DISK_LIMIT: 100,  # The machine's own disk may be nearly full.
        "mapreduce.framework.name": "yarn",
        "yarn.app.mapreduce.am.staging-dir": workspace.root / "staging",
        "yarn.app.mapreduce.am.resource.mb": 1024,
        "yarn.app.mapreduce.am.command-opts": "-Xmx512m",
        # MapReduce's own pauses, which would otherwise be much of a small job's time.
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
        "mapreduce.client.completion.pollinterval": 100,
        "mapreduce.client.progressmonitor.pollinterval": 100,
    }


def node_settings(workspace: Workspace, home: Path) -> Settings:
    """What sets one NodeManager apart from the others on this host."""
    services = ("", "localizer.", "webapp.")
    return {
        **{f"yarn.nodemanager.{service}address": address(workspace) for service in services},
        "yarn.nodemanager.hostname": "localhost",
        "yarn.nodemanager.local-dirs": home / "local",
        "yarn.nodemanager.log-dirs": home / "logs",
        SHUFFLE_PORT: workspace.free_port(),
    }


def configuration(settings: Settings) -> str:
    body = "".join(
        f"  <property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
        for key, value in settings.items()
    )
    return f"<configuration>\n{body}</configuration>\n"


def write_conf(folder: Path, settings: Settings, files: Mapping[str, str]) -> None:
    """Puts each key in the file where a site would have it, and adds `files` by name."""
    parts: dict[str, dict[str, str | int | Path]] = {name: {} for name in _PREFIXES}
    for key, value in settings.items():
        name = next(name for name, prefixes in _PREFIXES.items() if key.startswith(prefixes))
        parts[name][key] = value
    sites = {name: configuration(part) for name, part in parts.items()}

    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**sites, "log4j.properties": log4j("INFO"), **files}.items():
        (folder / name).write_text(text)
