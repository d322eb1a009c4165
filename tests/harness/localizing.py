"""Has a node localize resources, for an AM that is a shell command."""

from collections.abc import Mapping
from typing import Any

from harness import ipc
from harness.cluster import Cluster
from harness.site_files import CLIENT_ADDRESS
from harness.waiting import wait_until


def url(scheme: str, host: str, path: str, port: int = -1) -> dict[str, Any]:
    return {"scheme": scheme, "host": host, "port": port, "file": path}


def localize(cluster: Cluster, resources: Mapping[str, Any], script: str, user: str = "ann") -> str:
    """Returns the diagnostics, which end with what `script` has printed if it got to run."""
    port = cluster.resourcemanager.port(CLIENT_ADDRESS)
    usual = {"type": "FILE", "visibility": "APPLICATION"}
    launch = {
        "command": [f"({script}) ><LOG_DIR>/stderr 2>&1; exit 1"],
        "local_resources": [
            {"key": name, "value": usual | each} for name, each in resources.items()
        ],
    }
    application = ipc.submit(port, user, am_container_spec=launch, max_app_attempts=1)

    def report_if_ended() -> Any:
        answer = ipc.call(port, "getApplicationReport", user, application_id=application)
        return answer.application_report if answer.application_report.finish_time else None

    return str(wait_until(report_if_ended, "the application's end").diagnostics)
