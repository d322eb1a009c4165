"""Hadoop's REST API, on either peer."""

import json
from typing import Any

from harness import web
from harness.cluster import Cluster
from harness.site_files import WEB_ADDRESS
from harness.waiting import wait_until

CLUSTER = "/ws/v1/cluster"


class Rest:
    def __init__(self, port: int, user: str = "ann") -> None:
        self.port = port
        self._user = user

    @classmethod
    def of(cls, cluster: Cluster, user: str = "ann") -> "Rest":
        return cls(cluster.resourcemanager.port(WEB_ADDRESS), user)

    def call(self, path: str, method: str = "GET", body: Any = None) -> tuple[int, Any]:
        """A path that does not start with a slash is beneath /ws/v1/cluster."""
        path = path if path.startswith("/") else f"{CLUSTER}/{path}"
        target = f"{path}{'&' if '?' in path else '?'}user.name={self._user}"
        text = json.dumps(body) if isinstance(body, dict) else body
        status, _, answer = web.request(self.port, target, method, body=text)
        return status, json.loads(answer) if answer else None

    def get(self, path: str) -> Any:
        status, answer = self.call(path)
        if status != 200:
            raise AssertionError(f"{path}: HTTP {status}: {answer}")
        return answer

    def submission(self, command: str, launch: Any = None, **fields: Any) -> dict[str, Any]:
        """Underscores in the names of `fields` stand for hyphens."""
        return {
            "application-id": self.call("apps/new-application", "POST")[1]["application-id"],
            "am-container-spec": {"commands": {"command": command}, **(launch or {})},
            "resource": {"memory": 1024, "vCores": 1},
            "max-app-attempts": 1,
            **{name.replace("_", "-"): value for name, value in fields.items()},
        }

    def submit(self, command: str, launch: Any = None, **fields: Any) -> str:
        submission = self.submission(command, launch, **fields)
        status, answer = self.call("apps", "POST", submission)
        if status != 202:
            raise AssertionError(f"HTTP {status}: {answer}")
        return str(submission["application-id"])

    def await_end(self, application: str) -> Any:
        def report_if_ended() -> Any:
            report = self.get(f"apps/{application}")["app"]
            return report if report["finishedTime"] else None

        return wait_until(report_if_ended, f"{application} to end")
