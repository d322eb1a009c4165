"""Fixtures for tests that run real daemons. `--peer hadoop` runs them on Hadoop instead."""

import contextlib
import tempfile
from pathlib import Path

import pytest
import xdist

from harness import Cluster, Peer, Workspace, cgroups, quick_java
from harness.driver import Driver
from harness.gate import Gate

_STARTED = pytest.StashKey[list[Workspace]]()
# Each worker takes a whole file at a time. These go first, so that none ends long after the others.
_LONGEST = (
    "hosts",
    "spark",
    "ha",
    "mapreduce",
    "scheduling",
    "conformance",
    "web_ui",
    "isolation",
    "burst",
)


def pytest_addoption(parser):
    parser.addoption(
        "--peer",
        type=Peer,
        choices=list(Peer),
        default=Peer.HEDDLE,
        help="whose daemons to run (default: heddle)",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "heddle_only: this file ignores --peer")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    # Workers start after this, and inherit the environment.
    if not xdist.is_xdist_worker(session):
        quick_java.use()


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(_LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and report.when != "teardown":
        shared = [value for value in item.funcargs.values() if isinstance(value, Workspace)]
        for workspace in shared + item.stash.get(_STARTED, []):
            report.sections.append((f"Logs in {workspace.root}", workspace.log_tails()))
    return report


@pytest.fixture(scope="session", autouse=True)
def _in_own_cgroups():
    with cgroups.own():
        yield


@pytest.fixture(scope="module")
def peer(request):
    if request.node.get_closest_marker("heddle_only"):
        return Peer.HEDDLE
    return request.config.getoption("--peer")


@pytest.fixture(scope="module")
def cluster(peer):
    """Two nodes with default settings, shared by the tests of one file."""
    with Cluster(peer) as shared:
        yield shared


@pytest.fixture
def start_cluster(request, peer):
    """Starts a cluster for this test alone. Takes its class, and that one's keyword arguments."""
    started = request.node.stash[_STARTED] = []
    with contextlib.ExitStack() as clusters:

        def start(kind=Cluster, **options):
            started.append(clusters.enter_context(kind(peer, **options)))
            return started[-1]

        yield start


@pytest.fixture
def drive():
    """Starts a Driver in a cluster, for this test alone."""
    with contextlib.ExitStack() as drivers:
        yield lambda cluster: drivers.enter_context(Driver(cluster))


@pytest.fixture(scope="module")
def shared_driver(cluster):
    with Driver(cluster) as shared:
        yield shared


@pytest.fixture
def driver(shared_driver):
    """Plays users and AMs on the shared cluster. Their applications end with the test."""
    yield shared_driver
    shared_driver.do("clear")


@pytest.fixture
def workspace():
    """A place to run commands that need no cluster, or that start their own."""
    with Workspace() as own:
        yield own


@pytest.fixture
def folder(cluster):
    """An empty folder for one test's files, removed with the shared cluster."""
    return Path(tempfile.mkdtemp(prefix="test-", dir=cluster.root))


@pytest.fixture
def gate(folder):
    closed = Gate(folder)
    yield closed
    # A failed test must not leave its job holding the shared cluster.
    closed.open()
