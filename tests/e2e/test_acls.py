"""With ACLs on, they bind a real second account on every interface.

The scheduling scenarios compare the ACLs' meaning with Hadoop's.
"""

import getpass

import pytest

from harness import Cluster, heddle, queue_files, stranger, wait_until, yarn
from harness.api import Api
from harness.site_files import ADMIN_ADDRESS, CLIENT_ADDRESS, GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

QUEUES = f"""
<queue name="root">
  <aclSubmitApps> </aclSubmitApps>
  <aclAdministerApps> </aclAdministerApps>
  <queue name="private"><aclSubmitApps>alice</aclSubmitApps></queue>
  <queue name="public"><aclSubmitApps>*</aclSubmitApps></queue>
  <queue name="theirs">
    <aclSubmitApps>alice</aclSubmitApps>
    <aclAdministerApps> {stranger.group()}</aclAdministerApps>
  </queue>
</queue>
"""


@pytest.fixture(scope="module")
def cluster():
    settings = {
        "heddle.security.allowed-users": stranger.NAME,
        "yarn.acl.enable": "true",
        "yarn.admin.acl": getpass.getuser(),
    }
    with Cluster(nodes=1, settings=settings, files=queue_files.fair(QUEUES)) as shared:
        yield shared


@pytest.fixture(scope="module")
def api(cluster):
    """The stranger's."""
    with stranger.relay(cluster.resourcemanager.port(GRPC_ADDRESS)) as port, Api(port) as own:
        yield own


def as_stranger(cluster, key, make_command):
    """`make_command` is given the option that leads a client to the stranger's port."""
    with stranger.relay(cluster.resourcemanager.port(key)) as port:
        command = make_command(f"-D{key}=localhost:{port}")
        return cluster.run(command, {"HADOOP_USER_NAME": stranger.NAME}, check=False)


def test_submit(api):
    code, message = api.failure("Submit", queue="private")

    assert code == "PERMISSION_DENIED"
    assert "root.private" in message
    own = api.call("Submit", queue="public").application_id
    assert api.call("Kill", application_id=own).user == stranger.NAME


@pytest.mark.parametrize("grant", ["queue=theirs", f"queue=private modifiers={stranger.NAME}"])
def test_kill(api, driver, grant):
    closed = driver.start("closed", f"queue=private viewers={stranger.NAME}")
    granted = driver.start("granted", grant)

    assert api.failure("Kill", application_id=closed)[0] == "PERMISSION_DENIED"
    api.call("Kill", application_id=granted)

    driver.wait_for("state granted", "KILLED")
    assert driver.do("state closed") == "ACCEPTED"


def test_move(cluster, driver):
    def move(application):
        arguments = "-appId", application, "-changeQueue", "public"
        return as_stranger(cluster, CLIENT_ADDRESS, lambda at: yarn("application", at, *arguments))

    refused = move(driver.start("closed", "queue=private"))

    assert refused.returncode != 0
    assert f"{stranger.NAME} does not have permission" in refused.stderr
    assert move(driver.start("granted", "queue=theirs")).returncode == 0


def test_view(api, driver):
    closed = driver.start("closed", "queue=private ask=1")
    shown = driver.start("shown", f"queue=private ask=1 viewers={stranger.NAME}")
    driver.wait_for("holds", "closed=1 shown=1")

    listed = {each.id: each.containers for each in api.call("List").applications}

    assert listed[shown] == 1
    assert not listed.get(closed)


def test_logs(cluster, api, driver):
    closed = driver.start("closed", "queue=private am=1024")
    shown = driver.start("shown", f"queue=private am=1024 viewers={stranger.NAME}")
    node = cluster.nodemanagers[0].settings["yarn.nodemanager.address"]

    def master_of(application):
        logs = wait_until(lambda: cluster.container_logs(application), "the AM's logs")
        return {"node": node, "container_id": logs[0].parent.name}

    assert api.failure("ReadLogs", **master_of(closed))[0] == "PERMISSION_DENIED"
    assert api.failure("ListLogs", node=node, application_id=closed)[0] == "PERMISSION_DENIED"
    api.call("ReadLogs", **master_of(shown))
    listed = api.call("ListLogs", node=node, application_id=shown)
    assert listed.container_ids == [master_of(shown)["container_id"]]


def test_only_an_admin_refreshes(cluster):
    refused = as_stranger(cluster, ADMIN_ADDRESS, lambda at: yarn("rmadmin", at, "-refreshQueues"))

    assert refused.returncode != 0
    assert "yarn.admin.acl" in refused.stderr
    cluster.run(heddle("refresh"))
