"""Thousands of nodes, from the load generator."""

import json

import pytest

from harness import Cluster, load, protos
from harness.api import Api
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only


def test_a_large_cluster_grants_and_has_its_nodes_call_less_often():
    with Cluster(nodes=0) as cluster, Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        phases = [(1000, 1), (1000, 600)]
        generator = cluster.spawn(
            load.command(cluster, phases, ["a", "b"], nodes=4000, applications=100, batch=10)
        )
        first = json.loads(generator.wait_until(lambda: generator.stdout, "its first phase"))
        hello = {
            "id": {"host": "late.invalid", "port": 1},
            "capacity": {"memory": 1024, "virtual_cores": 1},
        }
        message = protos.message_class("heddle.node.NodeMessage")(hello=hello)

        welcome = next(api.open_raw("Join", message.SerializeToString())).welcome

        assert welcome.heartbeat_interval_ms == 2000
        assert first["full"] == 0.95
        assert first["grants_per_s"] > 0
        assert generator.returncode is None
        generator.kill()
