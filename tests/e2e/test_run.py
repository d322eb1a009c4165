"""`heddle run`: what a task is given, and what comes back from it."""

import random
import shutil

import pytest

from harness import heddle, heddle_shell, ids, reports

pytestmark = pytest.mark.heddle_only

ROOM = 8  # Tasks of the default size that the cluster holds at once.


def test_each_task_knows_its_index(cluster):
    job = cluster.run(heddle_shell("echo $HEDDLE_TASK_INDEX/$HEDDLE_TASK_COUNT", "--tasks", 3))

    assert sorted(job.stdout.split()) == ["0/3", "1/3", "2/3"]
    assert job.stderr == ""


def test_tasks_that_do_not_fit_wait_their_turn(cluster, gate):
    job = cluster.spawn(heddle_shell(gate.script, "--tasks", 3 * ROOM))
    first = gate.wait_for(ROOM, job)
    assert reports.application(cluster, ids.application_of(first[0]))["containers"] == ROOM

    gate.open()
    job.wait()

    assert len(gate.arrivals()) == 3 * ROOM


def test_a_job_that_cannot_start_says_why(cluster, gate):
    hog = cluster.spawn(heddle_shell(gate.script, "--tasks", 2, "--memory", "4g"))
    gate.wait_for(2, hog)

    job = cluster.spawn(heddle_shell("echo at last"))
    job.wait_until(lambda: "1024 MB" in job.stderr, "it said what it waits for")
    gate.open()

    assert job.wait().stdout == "at last\n"
    hog.wait()


def test_output_arrives_while_the_task_runs(cluster, gate):
    job = cluster.spawn(heddle_shell(f"printf out; printf err >&2; {gate.script}; echo more"))
    job.wait_until(lambda: (job.stdout, job.stderr) == ("out", "err"), "both streams began")

    gate.open()

    assert (job.wait().stdout, job.stderr) == ("outmore\n", "err")


def test_large_binary_output_is_exact(cluster, folder):
    data = random.Random(1).randbytes(20 << 20)
    (folder / "data").write_bytes(data)

    job = cluster.run(heddle("run", "--", "cat", folder / "data"))

    assert hash(job.stdout_bytes) == hash(data)  # A diff of these would take minutes.


def test_a_task_may_open_its_streams_by_name(cluster):
    script = "for word in one two; do echo $word >/dev/stdout; echo $word >/dev/stderr; done"

    job = cluster.run(heddle_shell(script))

    assert (job.stdout, job.stderr) == ("one\ntwo\n", "one\ntwo\n")


def test_lines_of_several_tasks_stay_whole(cluster, gate):
    job = cluster.spawn(heddle_shell(f"printf begun-; {gate.script}; printf ended", "--tasks", 3))
    gate.wait_for(3, job)

    gate.open()

    assert job.wait().stdout == "begun-ended\n" * 3


def test_label_marks_each_line_of_both_streams(cluster):
    job = cluster.run(heddle_shell("echo a; echo b; echo c >&2", "--tasks", 2, "--label"))

    assert sorted(job.stdout.splitlines()) == ["[0] a", "[0] b", "[1] a", "[1] b"]
    assert sorted(job.stderr.splitlines()) == ["[0] c", "[1] c"]


@pytest.mark.parametrize(
    ("script", "tasks", "status"),
    [("exit 7", 1, 7), ("kill -KILL $$", 1, 137), ("exit $((HEDDLE_TASK_INDEX * 10))", 4, 10)],
)
def test_status_is_that_of_the_first_task_to_fail(cluster, script, tasks, status):
    job = cluster.run(heddle_shell(f"echo $CONTAINER_ID; {script}", "--tasks", tasks), check=False)

    assert job.returncode == status
    report = reports.application(cluster, ids.application_of(job.stdout.split()[0]))
    assert (report["state"], report["final_status"]) == ("FINISHED", "FINAL_FAILED")


def test_arguments_are_literal(cluster):
    words = ["$HOME", "{{PWD}}", "<LOG_DIR>", "<CPS>", "`id`", "*", "", "a 'b' \"c\"", "x\ny", "\\"]
    words += ["--", "--help", "[a,b]", "é"]

    job = cluster.run(heddle("run", "--", "printf", "%s\\0", *words))

    assert job.stdout.split("\0")[:-1] == words


def test_env_sets_and_passes_on_only_what_is_named(cluster):
    script = 'printf "%s|" "$SET" "$PASSED" "$PRIVATE"'
    command = heddle_shell(script, "--env", "SET=$a={{b}}, 'c'", "--env", "PASSED")

    job = cluster.run(command, {"PASSED": "on", "PRIVATE": "kept"})

    assert job.stdout == "$a={{b}}, 'c'|on||"


def test_files_folders_and_archives_appear_beside_the_task(cluster, folder):
    (folder / "kit").mkdir()
    (folder / "kit/a note").write_text("woven\n")
    options = ["--file", folder / "kit/a note", "--file", f"{folder}/kit#renamed"]
    for kind in ("zip", "gztar"):
        archive = shutil.make_archive(folder / kind, kind, folder / "kit")
        options += ["--archive", f"{archive}#{kind}"]

    job = cluster.run(heddle_shell("cat a?note renamed/a?note zip/a?note gztar/a?note", *options))

    assert job.stdout == "woven\n" * 4


def test_a_script_runs_as_it_was_last_saved(cluster, folder):
    script = folder / "script"
    script.touch(0o755)
    for word in ("old", "new"):
        script.write_text(f"#!/bin/sh\necho {word}\n")
        assert cluster.run(heddle("run", "--file", script, "--", "./script")).stdout == f"{word}\n"


def test_size_queue_and_name_reach_the_cluster(cluster, gate):
    options = ["--memory", "1500m", "--vcores", 2, "--queue", "night", "--name", "weave"]
    job = cluster.spawn(heddle_shell(gate.script, *options))
    [task] = gate.wait_for(1, job)

    report = reports.application(cluster, ids.application_of(task))

    assert (report["name"], report["queue"]) == ("weave", "root.night")
    assert (report["used"]["memory_mb"], report["used"]["vcores"]) == (2048, 2)
    gate.open()
    job.wait()


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (["--", "no-such-command"], 127, "no-such-command"),
        (["--memory", "5g", "--", "true"], 1, "4096"),
        (["--memory", "lots", "--", "true"], 1, "--memory"),
        (["--vcores", 9, "--", "true"], 1, "vcores"),
        (["--queue", "root", "--", "true"], 1, "not a leaf queue"),
        (["--env", "UNSET", "--", "true"], 1, "UNSET"),
        (["--file", "missing.txt", "--", "true"], 1, "missing.txt"),
        (["--tasks", 0, "--", "true"], 2, "--tasks"),
        ([], 2, "COMMAND"),
    ],
)
def test_a_mistake_is_named(cluster, arguments, status, named):
    job = cluster.run(heddle("run", *arguments), check=False)

    assert (job.returncode, job.stdout) == (status, "")
    assert named in job.stderr.splitlines()[0]
