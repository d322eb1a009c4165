"""The public gRPC API, from a client in another language."""

import getpass

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from harness import protos, wait_until
from harness.api import Api, failure_of
from harness.site_files import GRPC_ADDRESS
from harness.waiting import DEADLINE_S

pytestmark = pytest.mark.heddle_only

State = protos.enum("heddle.v1.ApplicationState")
Verdict = protos.enum("heddle.v1.FinalStatus")

SMALL = {"memory_mb": 1024, "vcores": 1}
FOR_NEWS = {"seconds": int(DEADLINE_S)}
SERVICES = [
    f"heddle.v1.{name}" for name in ("Applications", "Masters", "Cluster", "Admin", "Nodes")
]


def shell(script):
    return {"argv": [b"sh", b"-c", script.encode()]}


class Master:
    """The AM of a new application, running outside the cluster."""

    def __init__(self, api):
        submitted = api.call("Submit")
        self.application, self.token = submitted.application_id, submitted.master_token
        self.registration = api.call("Register", token=self.token)
        self.response_id = 0
        self._api = api

    def allocate(self, **fields):
        response = self._api.call("Allocate", **self.next_call, **fields)
        self.response_id = response.response_id
        return response

    @property
    def next_call(self):
        return {"token": self.token, "response_id": self.response_id}

    def obtain(self):
        [container] = self.allocate(asks=[{"size": SMALL, "count": 1}]).granted
        return container

    def start(self, script):
        container = self.obtain()
        self._api.call("Start", token=self.token, container_id=container.id, command=shell(script))
        return container


@pytest.fixture(scope="module")
def api(cluster):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as client:
        yield client


@pytest.fixture
def master(api):
    registered = Master(api)
    yield registered
    api.call("Kill", application_id=registered.application)


def test_a_managed_master_is_given_its_token_and_may_finish_with_it(api, gate):
    script = f"echo $HEDDLE_MASTER_TOKEN >{gate.folder}/token; {gate.script}"
    submitted = api.call("Submit", name="weave", master=shell(script), master_size=SMALL)
    changes = api.open("Watch", application_id=submitted.application_id)
    assert (submitted.master_token, next(changes).state) == ("", State.ACCEPTED)
    wait_until(gate.arrivals, "the AM to start")
    token = (gate.folder / "token").read_text().strip()

    api.call("Register", token=token)
    assert next(changes).state == State.RUNNING
    api.call("Finish", token=token, final_status=Verdict.FINAL_SUCCEEDED, diagnostics="woven")
    gate.open()

    [end] = changes
    assert (end.state, end.final_status) == (State.FINISHED, Verdict.FINAL_SUCCEEDED)
    assert (end.name, end.user, end.diagnostics) == ("weave", getpass.getuser(), "woven")


def test_a_managed_master_that_fails_is_tried_again(api):
    submitted = api.call("Submit", master=shell("exit 5"), master_size=SMALL, max_attempts=2)

    end = api.call("Watch", application_id=submitted.application_id)

    assert (end.state, end.attempt) == (State.FAILED, 2)
    assert "5" in end.diagnostics.replace(end.id.removeprefix("application_"), "")


def test_a_master_runs_a_container_and_reads_its_logs(api, master):
    container = master.start("echo woven; exit 3")

    [completed] = master.allocate(wait=FOR_NEWS).completed
    logs = api.call("ReadLogs", node=container.node, container_id=container.id)

    assert master.registration.maximum_size.memory_mb == 4096
    assert (completed.container_id, completed.exit_status) == (container.id, 3)
    assert {chunk.file: chunk.data for chunk in logs.chunks}["stdout"] == b"woven\n"


def test_a_waiting_allocate_is_answered_when_there_is_news(api, master, gate):
    container = master.start(gate.script)
    waiting = api.open("Allocate", **master.next_call, wait=FOR_NEWS)
    wait_until(gate.arrivals, "the task to start")
    assert not waiting.done()

    gate.open()

    assert [each.container_id for each in next(waiting).completed] == [container.id]


def test_a_repeated_allocate_gets_the_same_response_and_no_more(api, master):
    request = {**master.next_call, "asks": [{"size": SMALL, "count": 2}]}

    first, again = api.call("Allocate", **request), api.call("Allocate", **request)

    assert len(first.granted) == 2
    assert again == first
    assert api.call("Get", application_id=master.application).containers == 2


def test_a_release_stops_a_container(cluster, master, gate):
    container = master.start(gate.script)
    wait_until(gate.arrivals, "the task to start")

    released = master.allocate(release=[container.id])

    [completed] = released.completed or master.allocate(wait=FOR_NEWS).completed
    assert (completed.container_id, completed.exit_status) == (container.id, -100)
    wait_until(lambda: not cluster.container_pids(container.id), "the task to end")


def test_kill_ends_watches_and_waits(api, master):
    def running():
        return [each.id for each in api.call("List", states=[State.RUNNING]).applications]

    changes = api.open("Watch", application_id=master.application)
    waiting = api.open("Allocate", **master.next_call, wait=FOR_NEWS)
    assert (next(changes).state, running()) == (State.RUNNING, [master.application])

    api.call("Kill", application_id=master.application, reason="enough")

    [end] = changes
    assert (end.state, running()) == (State.KILLED, [])
    assert "enough" in end.diagnostics
    assert failure_of(waiting)[0] == "NOT_FOUND"


def test_a_broken_watch_kills_if_it_asked_to(api, master):
    tied = api.open("Watch", application_id=master.application, kill_on_disconnect=True)
    next(tied)

    tied.cancel()

    assert api.call("Watch", application_id=master.application).state == State.KILLED


@pytest.mark.parametrize("method", ["Register", "Allocate", "Start", "Finish"])
def test_a_forged_token_is_refused(api, master, method):
    other = api.call("Submit")
    spliced = f"{master.token.partition('.')[0]}.{other.master_token.partition('.')[2]}"

    for token in (spliced, "", "loom", "a.b"):
        assert api.failure(method, token=token)[0] == "UNAUTHENTICATED"
    api.call("Kill", application_id=other.application_id)


def test_a_master_cannot_start_the_container_of_another(api, master):
    other = Master(api)
    start = {"container_id": other.obtain().id, "command": shell("true")}

    assert api.failure("Start", token=master.token, **start)[0] == "NOT_FOUND"
    api.call("Kill", application_id=other.application)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"asks": [{"size": SMALL, "count": -1}]}, "-1"),
        ({"asks": [{"size": {"memory_mb": 2**32 - 1}, "count": 1}]}, "memory"),
        ({"asks": [{"size": {"other": {"looms": 1}}, "count": 1}]}, "looms"),
        ({"release": ["loom"]}, "loom"),
    ],
)
def test_a_bad_allocate_fails_alone(api, master, fields, named):
    code, message = api.failure("Allocate", **master.next_call, **fields)

    assert code == "INVALID_ARGUMENT"
    assert named in message
    assert master.obtain().size.memory_mb == 1024


def test_reflection_describes_the_services(api):
    served = ProtoReflectionDescriptorDatabase(api.channel)

    assert set(SERVICES) <= set(served.get_services())
    file = served.FindFileContainingSymbol("heddle.v1.Masters.Allocate")
    assert [f"{file.package}.{service.name}" for service in file.service] == SERVICES


@pytest.mark.parametrize("service", ["", *SERVICES])
def test_health(api, service):
    request = health_pb2.HealthCheckRequest(service=service)

    response = health_pb2_grpc.HealthStub(api.channel).Check(request, timeout=DEADLINE_S)

    assert response.status == response.SERVING
