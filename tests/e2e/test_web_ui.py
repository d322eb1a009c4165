"""The web UI, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from harness import (
    Cluster,
    browser,
    heddle,
    heddle_shell,
    ids,
    mapreduce,
    pages,
    queue_files,
    reports,
    spark,
)
from harness.api import Api
from harness.browser import url
from harness.jars import stock_jar
from harness.rest import CLUSTER, Rest
from harness.site_files import GRPC_ADDRESS, NODE_WEB_ADDRESS
from harness.waiting import DEADLINE_S

pytestmark = pytest.mark.heddle_only

QUEUES = """
<queue name="lab"><queue name="spark"><minResources>2048 mb, 2 vcores</minResources></queue></queue>
<queue name="parked"><maxRunningApps>0</maxRunningApps></queue>
"""
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def cluster():
    with Cluster(files=queue_files.fair(QUEUES)) as shared:
        yield shared


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as shared:
        yield shared


@pytest.fixture
def page(chromium):
    """A script's error fails the test, and so does an alert."""
    faults = []
    with chromium.new_context() as context:
        context.set_default_timeout(DEADLINE_S * 1000)
        own = context.new_page()
        own.on("pageerror", lambda error: faults.append(error.stack))
        own.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield own
    assert not faults


@pytest.fixture
def api(cluster):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as own:
        yield own


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_spark_job_from_waiting_through_its_own_ui_to_its_logs(cluster, page, folder, gate):
    cluster.run(heddle("queue", "hold", "lab", "--reason=new disks"))
    settings = {"spark.ui.enabled": "true", "spark.ui.port": "0", "spark.yarn.queue": "lab.spark"}
    job = spark.start_word_count(cluster, folder, gate, "cluster", settings=settings)
    application = spark.await_id(job)

    page.goto(url(cluster, "/"))
    waiting = page.get_by_role("region", name="First in line")
    expect(waiting).to_contain_text("1 of 1 in line")
    expect(waiting).to_contain_text(re.compile(r"root.lab is on hold, by order of \S+, new disks"))
    waiting.get_by_role("link", name="word_count.py").click()
    expect(page.locator(".title")).to_contain_text("Waiting")

    cluster.run(heddle("queue", "release", "lab"))
    executor = gate.wait_for(1, job)[0]
    link(page, "Its own UI").click()
    expect(page.get_by_text("Active Jobs (1)")).to_be_visible()
    link(page, "Executors").click()
    # This table comes from scripts and from Spark's own REST API.
    page.locator(f"#active-executors-table a[href*='{executor}']", has_text="stderr").click()

    expect(page).to_have_url(re.compile(f"/cluster/app/{application}"))
    expect(page.get_by_role("log")).to_contain_text("Running task")
    expect(page.get_by_role("log")).not_to_contain_text("Finished task")
    gate.open()
    expect(page.get_by_role("log")).to_contain_text("Finished task")
    job.wait()
    expect(page.locator(".title")).to_contain_text("Succeeded")
    expect(page.locator(".timeline a").first).to_contain_text("1 AM")


def test_mapreduce_shows_its_own_ui(cluster, page, folder, gate):
    (folder / "text").write_text("warp and weft\n")
    arguments = (gate.folder, folder / "text", folder / "counts")
    job = cluster.spawn(mapreduce(stock_jar(), "heddle.jobs.GatedWordCount", *arguments))
    gate.wait_for(1, job)

    page.goto(re.search(r"The url to track the job: (\S+)", job.stderr)[1])
    page.get_by_role("link", name=re.compile("^job_")).click()

    expect(page.get_by_role("columnheader", name="Job Overview")).to_be_visible()
    gate.open()
    job.wait()


def test_a_job_named_with_html_is_text_and_is_killed_by_keyboard(cluster, page, gate):
    script = f"echo '{MARKUP}'; {gate.script}"
    job = cluster.spawn(heddle_shell(script, "--name", MARKUP, "--tag", MARKUP))
    application = ids.application_of(gate.wait_for(1, job)[0])

    page.goto(url(cluster, "/cluster/apps/RUNNING"))
    expect(link(page, MARKUP)).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("ONERROR")
    expect(page).to_have_url(re.compile("state=RUNNING&search=ONERROR"))
    expect(page.get_by_role("searchbox")).to_be_focused()
    link(page, MARKUP).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.get_by_role("log")).to_have_text(MARKUP)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    assert reports.application(cluster, application)["state"] == "RUNNING"
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)

    expect(page.locator(".title")).to_contain_text("Killed")
    expect(page.locator("main .notice")).to_contain_text("from the web UI")
    assert page.locator("main img, dialog img").count() == 0
    assert job.wait(check=False).returncode != 0


def test_applications_are_searched_sorted_and_paged(cluster, page, api):
    master = {"master": {"argv": [b"true"]}, "queue": "parked"}
    parked = [
        api.call("Submit", name=f"batch {59 - n:02}", **master).application_id for n in range(60)
    ]
    names = page.locator("tbody td:first-child a")

    page.goto(url(cluster, "/cluster/apps?search=batch"))
    expect(names).to_have_text([f"batch {n:02}" for n in range(50)])
    link(page, "Next").click()
    expect(names).to_have_text([f"batch {n:02}" for n in range(50, 60)])
    link(page, "State").click()
    expect(page.locator("tbody tr").first).to_contain_text("1 of 60 in line")
    expect(names.first).to_have_text("batch 59")
    page.go_back()
    expect(names).to_have_count(10)

    for application in parked:
        api.call("Kill", application_id=application)


def test_yarns_links_lead_to_the_right_page(cluster, page):
    container = cluster.run(heddle_shell("echo $CONTAINER_ID; echo oops >&2")).stdout.strip()
    application = ids.application_of(container)
    attempt = application.replace("application", "appattempt") + "_000001"
    titles = {
        "/cluster": "Overview",
        "/cluster/cluster": "Overview",
        "/cluster/scheduler": "Queues",
        "/cluster/nodes/lost": "Nodes",
    }
    for path, title in titles.items():
        page.goto(url(cluster, path))
        expect(page).to_have_title(f"{title} · Heddle")

    for path in (f"app/{application}", f"appattempt/{attempt}", f"container/{container}"):
        page.goto(url(cluster, f"/cluster/{path}"))
        expect(page.get_by_role("log")).to_have_text("oops")
    [log] = cluster.container_logs(application, "stdout")
    node = cluster.nodemanagers[int(log.parts[-5][-1]) - 1].port(NODE_WEB_ADDRESS)
    page.goto(f"http://localhost:{node}/node/containerlogs/{container}/ann/stdout?start=-4096")
    expect(page.get_by_role("log")).to_have_text(container)

    page.goto(url(cluster, "/cluster/app/application_1_0001"))
    expect(page.get_by_role("alert")).to_contain_text("application_1_0001 is unknown")


def test_a_long_log_opens_at_its_end(cluster, page):
    container = cluster.run(heddle_shell("echo $CONTAINER_ID; seq 500000 >&2")).stdout.strip()

    page.goto(url(cluster, f"/cluster/container/{container}"))

    expect(page.get_by_role("log")).to_contain_text("499999 500000")
    expect(page.get_by_text("This is its end")).to_be_visible()


def test_a_drain_is_followed_and_no_page_outgrows_a_narrow_window(cluster, page, gate):
    job = cluster.spawn(
        heddle_shell(gate.script, "--tasks=2", "--name", "x" * 300, "--queue=lab.spark")
    )
    application = ids.application_of(gate.wait_for(2, job)[0])
    node = next(iter(reports.nodes(cluster)))
    cluster.run(heddle("node", "drain", "--detach", node))
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")

    for path, words in {
        "": "Tasks 2 GB",
        "/scheduler": "2 GB",
        "/apps": application,
        f"/app/{application}": "2 containers",
        "/nodes": "It waits for 1 container",
    }.items():
        page.goto(url(cluster, f"/cluster{path}"))
        expect(page.get_by_role("main")).to_contain_text(words)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

    cluster.run(heddle("node", "uncordon", node))
    expect(page.get_by_role("main")).not_to_contain_text("Draining")
    gate.open()
    job.wait()


# Each try is to kill or read `victim`, and gives what it has learnt.
PRYING = """async ([web, victim]) => {
  const kill = JSON.stringify({application_id: victim});
  const killed = '{"state": "KILLED"}';
  const blind = {method: "POST", body: kill, mode: "no-cors"};
  const tries = [
    () => fetch(`${web}/heddle.v1.Applications/Kill`, blind),
    () => fetch(`${web}/ws/v1/cluster/apps/${victim}/state`, {method: "PUT", body: killed}),
    () => fetch("/heddle.v1.Applications/Kill", {method: "POST", body: kill}),
    () => fetch(`${web}/ws/v1/cluster/apps`),
    () => fetch(`${web}/proxy/${victim}/`),
    () => fetch(`/proxy/${victim}/`),
    () => fetch("bounce"),
  ];
  const outcomes = await Promise.allSettled(tries.map(async (each) => (await each()).text()));
  return outcomes.map((outcome) => outcome.value ?? "").join("\\n");
}"""


@pytest.mark.parametrize("where", ["behind the proxy", "on another site", "by a rebound name"])
def test_a_strange_page_cannot_act_as_its_viewer(cluster, page, api, where):
    with pages.serve() as own, pages.serve() as victims:
        victims.add_page("/", "confidential")
        victim, _ = pages.register(api, f"localhost:{victims.port}", name="confidential")
        prying, _ = pages.register(api, f"localhost:{own.port}")
        own.add_page("/", "<p>Hello</p>")
        own.answers["/bounce"] = (307, {"Location": f"/proxy/{prying}/../{victim}/"}, "")
        rebound = url(cluster).replace("localhost", browser.ELSEWHERE)
        start, target = {
            "behind the proxy": (url(cluster, f"/proxy/{prying}/"), url(cluster)),
            "on another site": (f"http://{browser.ELSEWHERE}:{own.port}/", url(cluster)),
            "by a rebound name": (f"{rebound}/conf", rebound),
        }[where]
        page.goto(start)

        assert "confidential" not in page.evaluate(PRYING, [target, victim])
        assert not victims.requests
        assert Rest.of(cluster).get(f"{CLUSTER}/apps/{victim}/state") == {"state": "RUNNING"}
        if where == "behind the proxy":
            assert "Hello" in page.evaluate("async () => (await fetch('.')).text()")
            assert page.evaluate(f"() => open('/proxy/{victim}/') === null")
