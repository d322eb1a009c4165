"""For the same state, REST replies have Hadoop's fields and types, except as the docs say."""

import collections
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Peer, ids, queue_files, tools, wait_until
from harness.cluster import Cluster
from harness.rest import Rest
from harness.site_files import NODE_WEB_ADDRESS

pytestmark = pytest.mark.heddle_only

DOCS = tools.REPOSITORY / "docs/rest.md"
NESTED = queue_files.capacity(
    {"root.queues": "default,teams", "root.default.capacity": 60, "root.teams.capacity": 40}
    | {"root.teams.queues": "a", "root.teams.a.capacity": 100}
)
ATTEMPT = "apps/{application}/appattempts/{attempt}"
BEANS = "/jmx?qry=Hadoop:service="
EXPIRY = {"timeout": {"type": "LIFETIME", "expiryTime": "2090-01-01T00:00:00.000+0000"}}

# By the row of the docs that has their differences. A tuple is the arguments of a call.
CALLS = {
    "info": ["info"],
    "metrics": ["metrics"],
    "apps": ["apps", "apps/{application}", "apps/{ended}", "apps?states=killed", "apps?limit=1"],
    "appattempts": ["apps/{application}/appattempts"],
    "nodes": ["nodes", "nodes/{node}", "nodes?states=lost"],
    "ClusterMetrics": [f"{BEANS}ResourceManager,name=ClusterMetrics"],
    "QueueMetrics": [f"{BEANS}ResourceManager,name=QueueMetrics,q0=root"],
    "conf": ["/conf?name=hadoop.tmp.dir"],
    "others": [
        *(ATTEMPT, f"{ATTEMPT}/containers", f"{ATTEMPT}/containers/{{container}}"),
        *(f"apps/{{application}}/{part}" for part in ("state", "queue", "priority", "timeouts")),
        *("apps/{application}/timeouts/LIFETIME", "appstatistics", "userinfo"),
        *("apps/x", "apps/application_1_0009", "nodes/a:1", "nodes/a", "nodes?states=x"),
        *("apps?states=x", "apps?limit=0", "apps?finalStatus=x", "apps?deSelects=x"),
        *("apps?startedTimeBegin=5&startedTimeEnd=3", "apps/{application}/appattempts/x"),
        ("apps/new-application", "POST"),
        ("apps", "POST", {}),
        ("apps/{application}/timeout", "PUT", EXPIRY),
        ("apps/{application}/queue", "PUT", {"queue": "root.default"}),
        ("apps/{application}/state", "PUT", {"state": "RUNNING"}),
        ("apps/{application}/state", "PUT", "{"),
    ],
}
NODE_CALLS = {
    "node/info": ["/ws/v1/node", "/ws/v1/node/info"],
    "node/containers": ["/ws/v1/node/containers"],
    "NodeManagerMetrics": [f"{BEANS}NodeManager,name=NodeManagerMetrics"],
    "others": [
        *("/ws/v1/node/apps", "/ws/v1/node/apps/{application}", "/ws/v1/node/apps/x"),
        *("/ws/v1/node/containers/{container}", "/ws/v1/node/containers/x"),
        *("/ws/v1/node/apps/application_1_0009", "/ws/v1/node/containers/{container}/logs"),
    ],
}


def shape(value, path=()):
    """The type at each place. The items of a list are one place."""
    places = {path: float if type(value) is int else type(value)}
    if isinstance(value, dict):
        for name, member in value.items():
            places |= shape(member, (*path, name))
    elif isinstance(value, list):
        for item in value:
            places |= shape(item, (*path, "[]"))
    return places


def replies(peer, scheduler, settings, files):
    """By row and call, the status and the shape."""
    with Cluster(peer, nodes=1, settings=settings, files=files) as cluster:
        manager, [node] = Rest.of(cluster), cluster.nodemanagers
        ended = manager.await_end(manager.submit("exit 1"))["id"]
        application = manager.submit("echo up ><LOG_DIR>/stdout; sleep 600")
        [log] = wait_until(lambda: cluster.container_logs(application, "stdout"), "the AM")
        attempt = f"{application.replace('application', 'appattempt')}_000001"
        names = {"application": application, "ended": ended, "attempt": attempt}
        names |= {"node": node.node_id, "container": log.parent.name}
        assert ids.application_of(names["container"]) == application

        sites = [(manager, {scheduler: ["scheduler"]})]
        if scheduler == "Fair":
            sites += [(manager, CALLS), (Rest(node.port(NODE_WEB_ADDRESS)), NODE_CALLS)]
        found = {}
        for site, rows in sites:
            for row, call in ((row, call) for row, calls in rows.items() for call in calls):
                path, *more = call if isinstance(call, tuple) else (call,)
                status, answer = site.call(path.format(**names), *more)
                found[row, str(call)] = status, shape(answer)
        return found


def reference_replies(*site):
    """On a loaded machine Hadoop may never end its first application. Only it gets a second try."""
    try:
        return replies(Peer.HADOOP, *site)
    except TimeoutError:
        return replies(Peer.HADOOP, *site)


def documented():
    table = DOCS.read_text().partition("## Fields that are left out")[2]
    rows = re.findall(r"^\| `(\S+)` \| (.*?) \|", table, re.MULTILINE)
    patterns = collections.defaultdict(list)
    for row, fields in rows:
        patterns[row] += re.findall("`(.*?)`", fields)
    return patterns


@pytest.mark.parametrize(
    ("scheduler", "settings", "files"),
    [
        ("Fair", queue_files.FAIR, {}),
        ("Capacity", queue_files.CAPACITY, NESTED),
        ("FIFO", queue_files.FIFO, {}),
    ],
    ids=["fair", "capacity", "fifo"],
)
def test_replies_have_hadoops_fields_and_types(scheduler, settings, files):
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(reference_replies, scheduler, settings, files)
        heddle, hadoop = replies(Peer.HEDDLE, scheduler, settings, files), pending.result()

    lacking, mistyped = collections.defaultdict(set), []
    for (row, call), (status, wanted) in hadoop.items():
        own_status, own = heddle[row, call]
        assert own_status == status, call
        for place, kind in wanted.items():
            if place not in own and place[:-1] in own:
                lacking[row].add(place[-1])
            elif own.get(place, kind) is not kind:
                mistyped.append((call, place))
    assert mistyped == []

    def is_like(name, pattern):
        return re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), name)

    listed, faults = documented(), {}
    for row in {row for row, _ in hadoop}:
        unlisted = [n for n in lacking[row] if not any(is_like(n, p) for p in listed[row])]
        stale = [p for p in listed[row] if not any(is_like(n, p) for n in lacking[row])]
        if unlisted or stale:
            faults[row] = f"unlisted: {' '.join(sorted(unlisted))}; stale: {' '.join(stale)}"
    assert not faults, "\n".join(f"{row}: {fault}" for row, fault in faults.items())
