"""`heddle status`, `top`, `queue` and `plan`, short ids, colour, completion and the manual."""

import json
import os
import pty
import re
import select
import subprocess
import termios

import pytest

from harness import Cluster, heddle, heddle_shell, ids, queue_files, reports, tools, wait_until
from harness.api import Api
from harness.rest import Rest
from harness.site_files import GRPC_ADDRESS

pytestmark = pytest.mark.heddle_only

NOT_WELL = 3
QUEUES = """
<queue name="lab"><queue name="ann"><maxResources>4096 mb, 8 vcores</maxResources></queue></queue>
<queuePlacementPolicy><rule name="specified"/><rule name="user"/></queuePlacementPolicy>
"""


@pytest.fixture(scope="module")
def cluster():
    settings = {"yarn.nodemanager.resource.memory-mb": 8192}
    with Cluster(nodes=3, settings=settings, files=queue_files.fair(QUEUES)) as shared:
        yield shared


def ask(cluster, *arguments):
    return json.loads(cluster.run(heddle(*arguments, "--json"), check=False).stdout)


class Terminal:
    def __init__(self, cluster, *arguments, **environment):
        self.fd, self.its_end = pty.openpty()
        termios.tcsetwinsize(self.fd, (24, 100))
        self.text = ""
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), self.its_end)
        environment = {**cluster.environment, "TERM": "xterm", **environment}
        self.child = subprocess.Popen(heddle(*arguments), env=environment, **ends)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.wait()
        os.close(self.fd)
        os.close(self.its_end)

    def wait_for(self, words):
        def has_come():
            while select.select([self.fd], [], [], 0)[0]:
                self.text += os.read(self.fd, 1 << 16).decode(errors="replace")
            return words in self.text

        wait_until(has_come, words)
        return self.text


def test_scenario_f3_a_held_queue_keeps_its_line_in_order(start_cluster, gate):
    cluster = start_cluster(
        nodes=1, files=queue_files.fair("<queueMaxAppsDefault>2</queueMaxAppsDefault>")
    )
    rest = Rest.of(cluster, "root")
    running = [cluster.spawn(heddle_shell(gate.script)) for _ in range(2)]
    gate.wait_for(2, running[0])
    order = cluster.root / "order"

    def submit(number):  # Only one of these fits at a time.
        return rest.submit(f"echo {number} >> {order}", resource={"memory": 3072, "vCores": 1})

    waiting = [submit(number) for number in range(1, 6)]
    cluster.run(heddle("queue", "hold", "default", "--reason", "new disks"))
    waiting.append(submit(6))
    gate.open()
    for job in running:
        job.wait()
    cluster.resourcemanager.stop()
    cluster.resourcemanager.start()

    lines = cluster.run(heddle("app", "list", "--state=accepted")).stdout.splitlines()[1:]
    assert [(line.split()[0], line.split()[5]) for line in lines] == [
        (each, f"{n}/6") for n, each in enumerate(waiting, 1)
    ]
    assert rest.get(f"apps/{waiting[2]}")["app"]["placeInLine"] == 3
    assert re.search(
        "(?s)number 6 of 6 in line.*on hold.*new disks",
        cluster.run(heddle("why", waiting[5])).stdout,
    )
    assert re.search(r"default +HELD +0 +6", cluster.run(heddle("queue")).stdout)
    assert not order.exists()

    cluster.run(heddle("queue", "release", "root.default"))
    rest.await_end(waiting[-1])
    assert order.read_text().split() == list("123456")


def test_scenario_f6_a_plan_says_what_is_short_and_changes_nothing(cluster, gate):
    job = cluster.spawn(heddle_shell(gate.script, "--tasks=3", "--memory=2g", "--queue=filler"))
    gate.wait_for(3, job)
    before = ask(cluster, "queue")["queues"], ask(cluster, "app")

    plan = cluster.run(heddle("plan", "--memory=8g", "--user=bob"), check=False)

    assert plan.returncode == NOT_WELL
    assert re.search(r"Queue +root.bob\n", plan.stdout)
    assert "Memory is short on all 3 nodes, with at most 6144 MB free" in plan.stdout
    assert (ask(cluster, "queue")["queues"], ask(cluster, "app")) == before
    fitting = cluster.run(heddle("plan", "--tasks=6", "--memory=3g", "--queue=other")).stdout
    assert len(re.findall(r"localhost:\d+ +2\n", fitting)) == 3
    capped = ask(cluster, "plan", "--tasks=6", "--queue=lab.ann")
    assert capped["fitting"] == 4
    assert "maxResources" in capped["obstacles"][0]
    gate.open()
    job.wait()


def test_status_exits_with_3_while_there_is_a_problem(start_cluster):
    cluster = start_cluster(nodes=0)
    status = cluster.run(heddle("status"), check=False)
    assert status.returncode == NOT_WELL
    assert "No node has joined" in status.stdout

    cluster.add_node().start()

    assert re.search(
        r"Memory +4 GB: 0 MB AMs, 0 MB tasks, 0 MB reserved, 4 GB idle",
        cluster.run(heddle("status")).stdout,
    )
    assert ask(cluster, "status")["nodes"] == {"running": 1}


def test_a_short_id_is_the_latest_unless_an_earlier_one_is_live(start_cluster):
    cluster = start_cluster(nodes=0)
    earlier = Rest.of(cluster).submit("true")
    cluster.resourcemanager.stop()
    cluster.resourcemanager.start()
    later = Rest.of(cluster).submit("true")

    refusal = cluster.run(heddle("app", "kill", 1), check=False).stderr
    assert f"{later} or {earlier}" in refusal
    assert ask(cluster, "app", "kill", earlier.removeprefix("application_")[-10:])["id"] == earlier
    assert ask(cluster, "why", "0001")["id"] == later
    assert "heddle app list" in cluster.run(heddle("why", 11), check=False).stderr
    assert [each["id"] for each in ask(cluster, "app", "list", "--last=1")["applications"]] == [
        later
    ]


def test_colour_is_only_for_a_terminal_and_users_text_cannot_drive_one(cluster):
    tricks = "a\x1b[2Jb\u009b2Jc"
    job = cluster.run(
        heddle_shell(f"echo $CONTAINER_ID; echo '{tricks} end' >&2", "--name", f"{tricks} end")
    )
    application = ids.application_of(job.stdout.strip())
    listing = ("app", "list", "--search", application)

    assert "\x1b" not in cluster.run(heddle(*listing)).stdout
    with Terminal(cluster, *listing) as terminal:
        assert "\x1b[32mSUCCEEDED\x1b[0m" in terminal.wait_for("a [2Jb 2Jc end")
    for arguments in (listing, ("app", "logs", application)):
        with Terminal(cluster, *arguments, NO_COLOR="1") as terminal:
            assert "\x1b" not in terminal.wait_for("a [2Jb 2Jc end")


def test_top_follows_the_cluster_and_gives_the_terminal_back(cluster, gate):
    with Terminal(cluster, "top") as terminal:
        terminal.wait_for("3 running")
        job = cluster.spawn(heddle_shell(gate.script, "--name=loom", "--queue=lab.ann"))
        terminal.wait_for("loom")
        assert re.search(r"root.lab.ann +RUNNING +1", cluster.run(heddle("top")).stdout)

        os.write(terminal.fd, b"q")

        terminal.wait_for("\x1b[?1049l")
        assert terminal.child.wait() == 0
        assert termios.tcgetattr(terminal.its_end)[3] & termios.ECHO
    gate.open()
    job.wait()


def test_bash_completes_commands_options_and_what_the_cluster_has(cluster):
    def complete(line):
        script = f"""source <("$0" completion bash)
            COMP_WORDS=(heddle {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _heddle "$0"; echo "${{COMPREPLY[@]}}" """
        return cluster.run(["bash", "-c", script, tools.HEDDLE]).stdout.split()

    assert reports.runs_a_job(cluster)
    assert complete("st") == ["state", "status"]
    assert complete("queue h") == ["hold"]
    assert complete("app logs --f") == ["--follow"]
    assert complete("queue hold root.l") == ["root.lab", "root.lab.ann"]
    assert complete("plan --queue root.lab.") == ["root.lab.ann"]
    assert complete("node drain ''") == ["localhost"]
    assert complete("why a")[-1] == ask(cluster, "app")["applications"][-1]["id"]


def test_the_manual_has_every_command_and_its_options(workspace):
    page = re.sub(r"\\(&|f.)|\\(?=-)", "", workspace.run(heddle("manual")).stdout)
    usage = workspace.run(heddle("--help")).stdout.partition("Subcommands:")[2]

    commands = re.findall(r"^  (\w+) ", usage, re.MULTILINE)
    assert len(commands) > 10
    assert [name for name in commands if f'.SS "heddle {name}"' not in page] == []
    assert '.SS "heddle node drain"' in page
    assert "--deadline TIME" in page


def test_a_long_listing_is_whole_in_json(start_cluster):
    cluster = start_cluster(nodes=0)
    assert ask(cluster, "app") == {"applications": [], "total": 0}
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as api:
        submitted = [
            api.call("Submit", name="[{]}", tags=["]"]).application_id for _ in range(1100)
        ]

    listing = ask(cluster, "app")

    assert [each["id"] for each in listing["applications"]] == submitted
    assert listing["total"] == 1100
    assert [each["id"] for each in Rest.of(cluster).get("apps")["apps"]["app"]] == submitted
