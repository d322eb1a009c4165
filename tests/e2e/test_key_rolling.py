"""An AM may live longer than the keys that signed its first tokens."""

import pytest

from harness import heddle_shell, stock
from harness.api import Api
from harness.gate import Gate
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

# A key is kept for twice its tokens' expiry. The nodes' keys go first, so that once the AMs' key
# has gone, all have.
SETTINGS = {
    **{
        f"yarn.resourcemanager.{kind}-tokens.master-key-rolling-interval-secs": 1
        for kind in ("am-rm", "nm", "container")
    },
    "yarn.am.liveness-monitor.expiry-interval-ms": 5000,
    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms": 4000,
    # Each call then opens a new connection, and must present its token again.
    "ipc.client.connection.maxidletime": 0,
}


def await_loss_of_present_keys(cluster, job):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        witness = api.call("Submit")
        api.call("Kill", application_id=witness.application_id)
        job.wait_until(
            lambda: api.failure("Register", token=witness.master_token)[0] == "UNAUTHENTICATED",
            "the keys were dropped",
        )


def test_stock_and_native_masters_outlive_their_first_keys(start_cluster):
    cluster = start_cluster(nodes=1, settings=SETTINGS)
    gate = Gate(cluster.root)
    java = cluster.spawn(stock("jobs.LastingMaster", gate.script, gate.folder / "open"))
    gate.wait_for(1, java)
    native = cluster.spawn(heddle_shell(f"{gate.script}; echo done"))
    gate.wait_for(2, native)

    await_loss_of_present_keys(cluster, java)
    gate.open()

    assert native.wait().stdout == "done\n"
    assert java.wait().stdout.splitlines() == ["stopped: -105", "started: 7"]
