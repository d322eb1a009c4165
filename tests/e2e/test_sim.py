"""`heddle sim`: its variants, seeds, reports and refusals. No daemon runs."""

import csv
import io
import json
import os
import pty
import select
import signal
import subprocess
from html.parser import HTMLParser

import pytest

from harness import tools
from harness.config_folder import FAIR, SCHEDULER, ConfigFolder, site
from harness.waiting import DEADLINE_S

pytestmark = pytest.mark.heddle_only

POLICY = "heddle.admission.policy"
SHARE = "heddle.admission.static-share"
MINIMUM = "yarn.scheduler.minimum-allocation-mb"
ROOT = "yarn.scheduler.capacity.root"
NODES = '[[nodes]]\ncount = 2\nmemory = "4g"\n'
# Their AMs alone would fill NODES.
JOBS = """
[[jobs]]
name = "job"
count = 12
stages = [{ tasks = 4, size = "1g", time = "5s", spread = 0.3 }]
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_burst(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    (tmp_path / "burst.toml").write_text(NODES + JOBS)


@pytest.fixture
def conf(tmp_path):
    (tmp_path / "conf").mkdir()
    return ConfigFolder(tmp_path / "conf")


def command(*arguments):
    return [str(word) for word in (tools.HEDDLE, "sim", *arguments)]


def sim(*arguments, status=0):
    ran = subprocess.run(command(*arguments), capture_output=True, text=True, timeout=DEADLINE_S)
    assert ran.returncode == status, ran.stderr
    return ran


def variants(*arguments):
    report = json.loads(sim("--json", *arguments).stdout)
    return {variant["name"]: variant for variant in report["variants"]}


def safe_run(*arguments):
    [run] = variants("--policy", "safe", *arguments)["safe"]["runs"]
    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_with_no_arguments_it_compares_all_policies_on_the_example():
    ran = sim()

    table = [line.split()[0] for line in ran.stdout.split("\n\n")[1].splitlines()]
    assert table[0] == "VARIANT"
    assert {"none", "static", "reserve", "safe"} <= set(table)
    assert ran.stderr == ""


def test_a_deadlock_has_no_makespan_in_any_report(tmp_path):
    arguments = ["burst.toml", "--policy", "none,safe"]

    [stuck], [done] = (variant["runs"] for variant in variants(*arguments).values())
    table = sim(*arguments, "--html", "report.html").stdout
    first, second = rows(sim(*arguments, "--csv").stdout)

    assert (stuck["deadlocked"], stuck["makespan_s"], stuck["unfinished"]) == (True, None, 12)
    assert (done["deadlocked"], done["finished"]) == (False, 12)
    assert (first["makespan_s"], float(second["makespan_s"])) == ("", done["makespan_s"])
    for text in (table, Page(tmp_path / "report.html").text):
        assert "DEADLOCK at" in text
        assert "“none” deadlocks" in text


def test_sweeps_cross_with_policies_and_take_effect():
    found = variants(
        "burst.toml", "--policy", "static:0.25,safe", "--sweep", f"{MINIMUM}=1024,2048"
    )

    small, large = (found[f"static:0.25 minimum-allocation-mb={mb}"] for mb in (1024, 2048))
    assert len(found) == 4
    assert small["settings"] == {POLICY: "static", SHARE: "0.25", MINIMUM: "1024"}
    assert small["mean"]["makespan_s"] < large["mean"]["makespan_s"]


def test_a_policy_chosen_with_an_override_is_the_only_one():
    assert list(variants("burst.toml", "-D", f"{POLICY}=reserve")) == ["reserve"]


def test_one_seed_replays_its_run():
    runs = variants("burst.toml", "--policy", "safe", "--seed", 5, "--seeds", 3)["safe"]["runs"]

    assert [run["seed"] for run in runs] == [5, 6, 7]
    assert len({run["mean_job_s"] for run in runs}) > 1
    assert safe_run("burst.toml", "--seed", 6) == runs[1]


def test_the_number_of_threads_changes_no_byte(tmp_path):
    def outputs(threads):
        files = ["--html", "page", "--jobs-csv", "jobs"]
        printed = sim("burst.toml", "--seeds", 3, "--threads", threads, "--json", *files).stdout
        return printed, (tmp_path / "page").read_bytes(), (tmp_path / "jobs").read_bytes()

    assert outputs(1) == outputs(7)


def test_the_jobs_file_agrees_with_the_figures(tmp_path):
    run = safe_run("burst.toml", "--jobs-csv", "jobs.csv")

    jobs = rows((tmp_path / "jobs.csv").read_text())
    times = [float(job["ended_s"]) - float(job["submitted_s"]) for job in jobs]
    assert len(jobs) == 12
    assert sum(times) / 12 == pytest.approx(run["mean_job_s"], abs=1e-3)


def test_options_give_or_replace_the_nodes(tmp_path):
    (tmp_path / "bare.toml").write_text(JOBS)
    usual = safe_run("burst.toml")

    assert "--nodes" in sim("bare.toml", status=1).stderr
    assert safe_run("bare.toml", "--nodes", 2, "--node-size", "4g") == usual
    assert safe_run("burst.toml", "--nodes", 20)["makespan_s"] < usual["makespan_s"]
    assert safe_run("burst.toml", "--node-size", "64g,64")["makespan_s"] < usual["makespan_s"]


def test_the_sites_files_apply_and_a_refusal_is_shown(conf, monkeypatch):
    queues = {f"{ROOT}.queues": "sales", f"{ROOT}.sales.capacity": 100}
    conf.write("capacity-scheduler.xml", site(queues))
    monkeypatch.setenv("HADOOP_CONF_DIR", str(conf.path))

    run = safe_run("burst.toml")

    assert (run["refused"], run["makespan_s"]) == (12, None)
    assert run["first_refused"]["why"] in sim("burst.toml").stdout


def test_with_no_folder_the_working_folders_files_are_not_read(tmp_path):
    (tmp_path / "capacity-scheduler.xml").write_text("not XML")

    assert safe_run("burst.toml")["finished"] == 12


def test_it_warns_once_runs_no_script_and_ignores_a_daemons_faults(conf, tmp_path):
    for name in ("racks.sh", "hadoop-env.sh", "yarn-env.sh"):
        conf.write(name, f"#!/bin/sh\ntouch {tmp_path}/ran\n").chmod(0o755)
    settings = {
        SCHEDULER: FAIR,
        "net.topology.script.file.name": "racks.sh",
        "yarn.resourcemanager.ha.enabled": "true",
        "yarn.scheduler.fair.premption": "true",
    }
    conf.write("yarn-site.xml", site(settings))

    ran = sim("burst.toml", "--conf", conf.path, "--seeds", 2)

    assert ran.stderr.count("fair.premption") == 1
    assert not (tmp_path / "ran").exists()


def test_a_users_text_stays_text(tmp_path):
    name = json.dumps('=<script src="x">,\x1b[2J')
    too_large = JOBS.replace('"job"', name) + 'master = "1t"\n'
    (tmp_path / "odd.toml").write_text(f"name = {name}\n{NODES}{too_large}")

    table = sim("odd.toml", "--html", "report.html", "--jobs-csv", "jobs.csv").stdout

    page = Page(tmp_path / "report.html")
    assert '=<script src="x">,' in page.text
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    assert "\x1b" not in table + sim("odd.toml", "--csv").stdout
    assert rows((tmp_path / "jobs.csv").read_text())[0]["job"].startswith("'=<script")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--policy", "saef"], "saef"),
        (["--policy", "safe:1"], "only static"),
        (["--policy", "static:2"], SHARE),
        (["--sweep", MINIMUM], "KEY=V1,V2"),
        (["--sweep", "yarn.resourcemanager.hostname=a,b"], "no effect"),
        (["--sweep", f"{MINIMUM}b=1,2"], f"{MINIMUM}?"),
        (["--policy", "static:0.1", "--sweep", f"{SHARE}=0.2"], "sets it too"),
        (["--node-size", "8g,many"], "--node-size"),
        (["--conf", "absent"], "does not exist"),
        (["absent.toml", "--html", "report.html"], "absent.toml"),
        # An output is checked before anything is read.
        (["absent.toml", "--html", "absent/report.html"], "absent/report.html"),
        (["--html", "."], "is a folder"),
        (["burst.toml", "--jobs-csv", "./burst.toml"], "overwritten"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(arguments, complaint, tmp_path):
    ran = sim(*arguments, status=1)

    assert complaint in ran.stderr
    assert ran.stdout == ""
    assert [path.name for path in tmp_path.iterdir()] == ["burst.toml"]


def test_a_terminal_gets_a_progress_bar_and_an_interrupt_keeps_the_old_report(tmp_path):
    (tmp_path / "report.html").write_text("old")
    screen, terminal = pty.openpty()
    long_run = command(
        "--policy", "safe", "--seeds", 10_000, "--threads", 1, "--html", "report.html"
    )

    with subprocess.Popen(long_run, stderr=terminal) as running:
        try:
            assert select.select([screen], [], [], DEADLINE_S)[0]
            assert b"Simulating [" in os.read(screen, 1000)
            running.send_signal(signal.SIGINT)
            assert running.wait(DEADLINE_S) == -signal.SIGINT
        finally:
            running.kill()
            os.close(screen)
            os.close(terminal)

    assert (tmp_path / "report.html").read_text() == "old"
