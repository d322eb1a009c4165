"""ResourceManagers under HA, with their ZooKeeper."""

import contextlib
import http.client
import json
from collections.abc import Mapping
from typing import Any

from harness import site_files, web, zookeeper
from harness.cluster import Cluster
from harness.daemons import Daemon
from harness.peers import Peer
from harness.site_files import WEB_ADDRESS, Settings
from harness.waiting import DEADLINE_S, wait_until

# Tests would otherwise spend their time waiting out Hadoop's defaults.
QUICK_FAILOVER: Settings = {
    "hadoop.zk.timeout-ms": 4000,
    "yarn.client.failover-max-attempts": 10_000,
    "yarn.client.failover-sleep-base-ms": 100,
    "yarn.client.failover-sleep-max-ms": 200,
}


def get(manager: Daemon, path: str, timeout_s: float = DEADLINE_S) -> tuple[int, Any, str]:
    """The status, headers and body from its web port."""
    return web.request(manager.port(WEB_ADDRESS), path, timeout_s=timeout_s)


def state_of(manager: Daemon) -> str:
    """ACTIVE or STANDBY. Blank if it does not say."""
    with contextlib.suppress(OSError, http.client.HTTPException, ValueError):
        info = json.loads(get(manager, "/ws/v1/cluster/info", timeout_s=1)[2])
        return str(info["clusterInfo"]["haState"])
    return ""


class HaCluster(Cluster):
    """The ids are rm1, rm2 and so on, and the first is active at the start."""

    def __init__(self, peer: Peer = Peer.HEDDLE, managers: int = 2, **options: Any) -> None:
        self._ids = [f"rm{number + 1}" for number in range(managers)]
        super().__init__(peer, **options)

    def active(self, other_than: Daemon | None = None) -> Daemon:
        """Waits for there to be one."""

        def find() -> Daemon | None:
            others = (each for each in self.resourcemanagers if each is not other_than)
            return next((each for each in others if state_of(each) == "ACTIVE"), None)

        return wait_until(find, "an active ResourceManager")

    def _make_zookeepers(self) -> list[zookeeper.Server]:
        return [zookeeper.Server(self, tick_ms=2000)]

    def _site_settings(self) -> Settings:
        self.zookeepers = self._make_zookeepers()
        addresses = {
            f"{key}.{name}": value
            for name in self._ids
            for key, value in site_files.manager_addresses(self).items()
        }
        return {
            **super()._site_settings(),
            **addresses,
            **{f"yarn.resourcemanager.hostname.{name}": "localhost" for name in self._ids},
            "hadoop.zk.address": ",".join(f"{each.host}:{each.port}" for each in self.zookeepers),
            "yarn.resourcemanager.cluster-id": "loom",
            "yarn.resourcemanager.ha.enabled": "true",
            "yarn.resourcemanager.ha.rm-ids": ",".join(self._ids),
            "yarn.resourcemanager.recovery.enabled": "true",
            "yarn.resourcemanager.store.class": (
                "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore"
            ),
        }

    def _manager_settings(self) -> Mapping[str, Settings]:
        if len(self._ids) == 1:
            return super()._manager_settings()
        return {name: {"yarn.resourcemanager.ha.id": name} for name in self._ids}

    def _start_managers(self) -> None:
        for server in self.zookeepers:
            server.start()
        for server in self.zookeepers:
            server.wait_ready()
        super()._start_managers()
