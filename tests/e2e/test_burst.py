"""More AMs than the cluster has room for must not crowd out their own tasks."""

import collections

from harness import ids, stock

JOBS = 12
TASKS = 4


def test_twelve_jobs_submitted_together_all_finish(cluster, folder):
    task = folder / "task"
    task.write_text(f'touch "{folder}/$CONTAINER_ID"\n')

    burst = cluster.run(stock("jobs.Burst", JOBS, TASKS, f"sh {task}"), timeout_s=300)

    verdicts = dict(line.split() for line in burst.stdout.splitlines())
    assert list(verdicts.values()) == ["SUCCEEDED"] * JOBS
    tasks = collections.Counter(ids.application_of(ran.name) for ran in folder.glob("container_*"))
    assert tasks == dict.fromkeys(verdicts, TASKS)
