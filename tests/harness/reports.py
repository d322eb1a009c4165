"""What a Heddle cluster says of itself, asked without starting a JVM."""

import json
import re
from typing import Any

from harness import ipc, protos
from harness.cluster import Cluster
from harness.commands import heddle
from harness.process import Process
from harness.site_files import CLIENT_ADDRESS
from harness.waiting import wait_until
from harness.workspace import Workspace


def application(workspace: Workspace, application_id: str) -> Any:
    return json.loads(workspace.run(heddle("app", "status", "--json", application_id)).stdout)


def await_state(workspace: Workspace, application_id: str, state: str) -> Any:
    def report_if_there() -> Any:
        report = application(workspace, application_id)
        return report if report["state"] == state else None

    return wait_until(report_if_there, f"{application_id} to be {state}")


def await_all_ended(workspace: Workspace) -> list[Any]:
    """Every application, once its AM has exited. A client hears of the end sooner than that."""

    def all_if_ended() -> list[Any] | None:
        listed = json.loads(workspace.run(heddle("app", "list", "--json")).stdout)["applications"]
        is_done = all("finish_time" in each and not each["containers"] for each in listed)
        return listed if is_done else None

    return wait_until(all_if_ended, "all applications to end")


def fields(process: Process) -> dict[str, str]:
    """The `Name : value` lines that a `yarn` command has printed."""
    return dict(re.findall(r"^\s*(\S.*?) : (.*)$", process.stdout, re.MULTILINE))


def why(workspace: Workspace, application_id: str) -> Any:
    return json.loads(workspace.run(heddle("why", "--json", application_id)).stdout).get("reason")


def node_states(cluster: Cluster) -> list[str]:
    """Such as RUNNING or LOST, sorted."""
    states = protos.enum("heddle.hadoop.NodeState")
    port = cluster.resourcemanager.port(CLIENT_ADDRESS)
    nodes = ipc.call(port, "getClusterNodes", node_states=states.values()).node_reports
    return sorted(states.Name(node.node_state).removeprefix("NS_") for node in nodes)


def nodes(workspace: Workspace) -> dict[str, Any]:
    listed = json.loads(workspace.run(heddle("node", "list", "--json")).stdout)["nodes"]
    return {node["id"]: node for node in listed}


def await_node(workspace: Workspace, node_id: str, state: str) -> Any:
    def report_if_there() -> Any:
        node = nodes(workspace).get(node_id)
        return node if node and node["state"] == state else None

    return wait_until(report_if_there, f"{node_id} to be {state}")


def audit(process: Process) -> list[Any]:
    """What a daemon has put in its audit log."""
    return [json.loads(line) for line in re.findall(r"] Audit: (.*)", process.stderr)]


def runs_a_job(workspace: Workspace) -> bool:
    return workspace.run(heddle("run", "--", "echo", "alive")).stdout == "alive\n"
