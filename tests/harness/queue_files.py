"""The schedulers' own files, from the shortest text that says the same."""

from collections.abc import Mapping

from harness.cluster import Cluster
from harness.site_files import Settings, configuration

SCHEDULER = "yarn.resourcemanager.scheduler.class"
_PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"
FAIR: Settings = {SCHEDULER: f"{_PACKAGE}.fair.FairScheduler"}
CAPACITY: Settings = {SCHEDULER: f"{_PACKAGE}.capacity.CapacityScheduler"}
FIFO: Settings = {SCHEDULER: f"{_PACKAGE}.fifo.FifoScheduler"}

# Each preempts all that it must at once, a moment after its warning.
FAIR_PREEMPTION: Settings = {
    **FAIR,
    "yarn.scheduler.fair.preemption": "true",
    "yarn.scheduler.fair.preemption.cluster-utilization-threshold": "0.5",
    "yarn.scheduler.fair.waitTimeBeforeKill": 1000,
}
_MONITOR = "yarn.resourcemanager.monitor.capacity.preemption"
CAPACITY_PREEMPTION: Settings = {
    **CAPACITY,
    "yarn.resourcemanager.scheduler.monitor.enable": "true",
    f"{_MONITOR}.max_wait_before_kill": 1000,
    f"{_MONITOR}.monitoring_interval": 100,
    f"{_MONITOR}.natural_termination_factor": 1,
    f"{_MONITOR}.total_preemption_per_round": 1,
}


def properties(text: str) -> dict[str, str]:
    """Reads lines of `key = value`. An indented line goes on from the one before."""
    pairs = (line.partition("=") for line in text.replace("\n ", " ").splitlines() if line)
    # Only one space goes, as an ACL that starts with another names groups alone.
    return {key.strip(): value.removeprefix(" ") for key, _, value in pairs}


def fair(elements: str) -> dict[str, str]:
    return {"fair-scheduler.xml": f"<allocations>\n{elements}\n</allocations>\n"}


def capacity(settings: Settings) -> dict[str, str]:
    """The keys lack their `yarn.scheduler.capacity.`."""
    full = {f"yarn.scheduler.capacity.{key}": value for key, value in settings.items()}
    return {"capacity-scheduler.xml": configuration(full)}


def replace(cluster: Cluster, files: Mapping[str, str]) -> None:
    """Changes the RM's files, each in one step, as it may read them at any moment."""
    for name, text in files.items():
        unfinished = cluster.resourcemanager.conf / f"{name}.new"
        unfinished.write_text(text)
        unfinished.replace(cluster.resourcemanager.conf / name)
