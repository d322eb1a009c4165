"""`heddle config`, `heddle config check`, and the audit of keys that have no effect."""

import re
import subprocess
import time
import zipfile

import pytest

from harness import heddle, tools
from harness.config_folder import FAIR, SCHEDULER, ConfigFolder, site

pytestmark = pytest.mark.heddle_only

CAPACITY = "yarn.scheduler.capacity"
QUEUES = {
    f"{CAPACITY}.root.queues": "sales,ops",
    f"{CAPACITY}.root.sales.capacity": 60,
    f"{CAPACITY}.root.sales.queues": "daily",
    f"{CAPACITY}.root.sales.daily.capacity": 100,
    f"{CAPACITY}.root.ops.capacity": 40,
}
FAIR_QUEUES = '<allocations>\n<queue name="sales"/>\n</allocations>'
MEMORY = "yarn.nodemanager.resource.memory-mb"
MINIMUM = "yarn.scheduler.minimum-allocation-mb"


@pytest.fixture
def conf(tmp_path):
    return ConfigFolder(tmp_path)


def leaves(report):
    return [queue["path"] for queue in report["queues"] if queue["leaf"]]


def test_an_empty_folder_has_one_default_queue(conf):
    report = conf.check()

    assert (report["scheduler"], leaves(report)) == ("CapacityScheduler", ["root.default"])
    assert report["warnings"] == []


def test_the_sample_folder_is_clean():
    report = ConfigFolder(tools.REPOSITORY / "conf").check()

    assert report["errors"] + report["warnings"] + report["unused_keys"] == []


def test_the_local_clusters_own_folder_is_clean(workspace):
    local = heddle("local", "--dir", workspace.root / "local", "--nodes", 1)

    checked = workspace.run([*local, "--", *heddle("config", "check")])

    assert "0 errors, 0 warnings" in checked.stdout


def test_a_missing_folder_is_one_error(tmp_path):
    [error] = ConfigFolder(tmp_path / "absent").check()["errors"]

    assert "absent does not exist" in error


def test_check_prints_warnings_then_queues_then_notes(conf):
    conf.write("capacity-scheduler.xml", site({**QUEUES, f"{CAPACITY}.root.ops.stat": "STOPPED"}))

    checked = conf.run("check")

    assert checked.returncode == 0
    parts = ["warning: ", "CapacityScheduler", r"root\.sales\.daily +leaf", "note: ", "0 errors"]
    assert re.search(".*".join(parts), checked.stdout, re.DOTALL)


def test_every_error_of_both_daemons_is_listed_once(conf):
    core = conf.write("core-site.xml", "<configuration>\n<property></configuration>")
    yarn = conf.write(
        "yarn-site.xml", site({MINIMUM: "some", MEMORY: "lots", "ipc.maximum.data.length": "big"})
    )
    node = conf.write("node-resources.xml", "")
    queues = conf.write("capacity-scheduler.xml", site({**QUEUES, f"{CAPACITY}.root.ops.state": 1}))

    places = [error.partition(": ")[0] for error in conf.check()["errors"]]

    assert places == [f"{queues}:7", f"{core}:2", f"{node}:1", *(f"{yarn}:{n}" for n in (2, 3, 4))]


def test_a_broken_yarn_site_does_not_hide_the_fair_files_faults(conf):
    conf.write("yarn-site.xml", site({SCHEDULER: FAIR}) + "<")
    queues = conf.write(
        "fair-scheduler.xml", FAIR_QUEUES.replace("/>", "><weight>x</weight></queue>")
    )

    report = conf.check()

    assert report["errors"][0].startswith(f"{queues}:2: ")
    assert (report["scheduler"], report["warnings"]) == (None, [])


def test_an_override_reaches_the_check(conf):
    [error] = conf.check("-D", f"{MEMORY}=lots")["errors"]

    assert error.startswith(f"-D: {MEMORY}: ")


@pytest.mark.parametrize(
    ("key", "status", "hint"),
    [
        ("yarn.nodemanager.vmeme-check-enabled", "misspelt", "nodemanager.vmem-check-enabled?"),
        ("yarn.nodemanager.resource.memory.mb", "misspelt", f"{MEMORY}?"),
        ("yarn.nodemanager.resource.memory-mb\N{NO-BREAK SPACE}", "misspelt", f"{MEMORY}?"),
        ("yarn.nodemanger.resource.memory-mb", "misspelt", f"{MEMORY}?"),
        ("nodemanager.resource.memory-mb", "misspelt", f"{MEMORY}?"),
        ("yarn.nodemanager.minimum-allocation-mb", "misspelt", f"{MINIMUM}?"),
        ("hadoop.temp.dir", "misspelt", "hadoop.tmp.dir?"),
        ("heddle.security.allowed-user", "misspelt", "allowed-users?"),
        ("yarn.scheduler.fair.preemption", "misplaced", "Fair Scheduler"),
        ("yarn.nodemanager.resource-type.gpu", "misplaced", "yarn.resource-types does not list"),
        ("yarn.nodemanager.log-aggregation.policy.class", "unsupported", "as a TFile"),
        ("yarn.resourcemanager.zk-num-retries", "needless", "election of its own"),
        ("yarn.resourcemanager.hostname.r1", "needless", "HA is off"),
        (f"{CAPACITY}.schedule-asynchronously.enable", "needless", "events"),
        ("yarn.frobnicate", "unknown", "neither"),
        (f"{CAPACITY}.root.ops.maximum-capacty", "misspelt", "root.ops.maximum-capacity?"),
        (f"{CAPACITY}.root.ops.maximum.capacity", "misspelt", "root.ops.maximum-capacity?"),
        (f"{CAPACITY}.root.ops.acl_submit_jobs", "misspelt", "root.ops.acl_submit_applications?"),
        (f"{CAPACITY}.root.ops.accessible-node-labels.x.capacty", "misspelt", "x.capacity?"),
        (f"{CAPACITY}.root.ops.leaf-queue-template.capacity", "misplaced", "template"),
        (f"{CAPACITY}.queue-mapping", "misspelt", "queue-mappings?"),
        (f"{CAPACITY}.root.a.capacity", "misplaced", "root.queues does not list 'a'"),
        (f"{CAPACITY}.root.Sales.capacity", "misplaced", "mean root.sales?"),
        (f"{CAPACITY}.root.daily.capacity", "misplaced", "mean root.sales.daily?"),
        (f"{CAPACITY}.ops.user-limit-factor", "misplaced", "root.ops.user-limit-factor?"),
        (f"{CAPACITY}.daily.state", "misplaced", "root.sales.daily.state?"),
        (f"{CAPACITY}.queues", "misplaced", "root.queues"),
        (f"{CAPACITY}.root.ops.resource-calculator", "misplaced", "not set by queue"),
        (f"{CAPACITY}.root.ops.reservable", "unsupported", "reservation system"),
        (f"{CAPACITY}.root.ops.weight", "misplaced", "2w"),
        (f"{CAPACITY}.root.ops.user-settings.a.b.wieght", "misspelt", "a.b.weight?"),
        (f"{CAPACITY}.root.ops.colour", "unknown", "no such property"),
    ],
)
def test_an_unused_key_is_explained(conf, key, status, hint):
    conf.write("capacity-scheduler.xml", site(QUEUES))
    path = conf.write("yarn-site.xml", site({key: 1}))

    report = conf.check()

    [warning] = report["warnings"]
    assert warning.startswith(f"{path}:2: {key}: {status}: ")
    assert hint in warning
    assert report["ok"]


@pytest.mark.parametrize(
    ("file", "key"),
    [
        ("mapred-site.xml", MINIMUM),
        ("node-resources.xml", "yarn.resource-types.vcores.maximum-allocation"),
        ("hdfs-site.xml", MEMORY),
        ("capacity-scheduler.xml", MEMORY),
        ("capacity-scheduler.xml", "yarn.resourcemanager.am.max-attempts"),
    ],
)
@pytest.mark.parametrize("scheduler", ["", FAIR])
def test_a_key_in_the_wrong_file_is_named(conf, file, key, scheduler):
    path = conf.write(file, site({key: 7}))

    [warning] = conf.check("-D", f"{SCHEDULER}={scheduler}")["warnings"]

    assert warning.startswith(f"{path}:2: {key}: misplaced: ")
    assert warning.endswith("move this to yarn-site.xml")


def test_other_programs_keys_and_own_variables_are_no_faults(conf):
    conf.write("core-site.xml", site({"fs.defaultFS": "file:///", "vendor.flag": 1}))
    conf.write("hdfs-site.xml", site({"dfs.replication": 1}))
    conf.write("mapred-site.xml", site({"yarn.app.mapreduce.am.resource.mb": 1}))
    conf.write(
        "yarn-site.xml",
        site(
            {"size": 512, MEMORY: "${size}", "jars": "/a", "yarn.application.classpath": "${jars}"}
        ),
    )

    assert conf.check()["warnings"] == []


def test_no_key_of_hadoops_defaults_is_taken_for_a_mistake(conf):
    names = []
    for part, jar in (("core", "common/hadoop-common"), ("yarn", "yarn/hadoop-yarn-common")):
        [path] = tools.HADOOP_HOME.glob(f"share/hadoop/{jar}-[0-9]*.jar")
        with zipfile.ZipFile(path) as archive:
            names += re.findall(r"<name>([^<]+)", archive.read(f"{part}-default.xml").decode())
    assert len(names) > 1000
    conf.write("yarn-site.xml", site(dict.fromkeys(names, 1)))

    unused = conf.check()["unused_keys"]

    assert [key for key in unused if key["status"] in ("misspelt", "unknown")] == []


def test_like_warnings_are_grouped_and_name_every_key(conf):
    keys = [f"yarn.timeline-service.part-{number}" for number in range(50)]
    conf.write("yarn-site.xml", site(dict.fromkeys(keys, 1)))

    [warning] = conf.check()["warnings"]

    assert [key for line, key in enumerate(keys, 2) if f"{key} (line {line})" not in warning] == []


def test_the_other_schedulers_queues_are_not_dropped_in_silence(conf):
    fair = conf.write("fair-scheduler.xml", FAIR_QUEUES)
    capacity = conf.write("capacity-scheduler.xml", site(QUEUES))
    under_fair = ("-D", f"{SCHEDULER}={FAIR}")

    for arguments, path in (((), fair), (under_fair, capacity)):
        [warning] = conf.check(*arguments)["warnings"]
        assert warning.startswith(f"{path}: misplaced: its queues are not read")

    stock = {f"{CAPACITY}.root.queues": "default", f"{CAPACITY}.root.default.capacity": 100}
    conf.write("capacity-scheduler.xml", site(stock))
    assert conf.check(*under_fair)["warnings"] == []


@pytest.mark.parametrize("listed", [5000, 1])
def test_thousands_of_queues_are_audited_quickly(conf, listed):
    names = [f"team{number}" for number in range(5000)]
    properties = {
        "capacity": "1w",
        "maximum-capacity": 50,
        "state": "RUNNING",
        "user-limit-factor": 2,
        "acl_submit_applications": "*",
        "max-paralel-apps": 3,
    }
    settings = {
        f"{CAPACITY}.root.{name}.{key}": value
        for name in names
        for key, value in properties.items()
    }
    settings[f"{CAPACITY}.root.queues"] = ",".join(names[:listed])
    conf.write("capacity-scheduler.xml", site(settings))

    start = time.monotonic()
    report = conf.check()

    assert time.monotonic() - start < 10
    assert len(report["unused_keys"]) == 30_000 - 5 * listed


def test_each_value_comes_with_its_origin(conf):
    core = conf.write("core-site.xml", site({"fs.default.name": "file:///", "size": 512}))
    yarn = conf.write("yarn-site.xml", site({MEMORY: "${size}", MINIMUM: 1, "yarn.webapp.x": 2}))
    queues = conf.write("capacity-scheduler.xml", site(QUEUES))

    rows = {
        row["key"]: (row["value"], row["origin"], row["status"])
        for row in conf.values("-D", f"{MINIMUM}=256")
    }

    assert rows[MEMORY] == ("512", f"{yarn}:2", "used")
    assert rows[MINIMUM] == ("256", "-D", "used")
    assert rows["yarn.resourcemanager.address"] == ("127.0.0.1:8032", "default", "used")
    assert rows[f"{CAPACITY}.root.ops.capacity"] == ("40", f"{queues}:6", "used")
    assert rows["yarn.webapp.x"] == ("2", f"{yarn}:4", "unsupported")
    assert rows["fs.defaultFS"] == ("file:///", f"{core}:2", "foreign")


def test_a_misplaced_value_is_shown_beside_the_one_in_force(conf):
    path = conf.write("mapred-site.xml", site({MINIMUM: 7}))

    rows = [(row["value"], row["origin"], row["status"]) for row in conf.values(MINIMUM)]

    assert sorted(rows) == [("1024", "default", "used"), ("7", f"{path}:2", "misplaced")]


def test_keys_are_chosen_by_name_or_by_their_start(conf):
    path = conf.write("capacity-scheduler.xml", site(QUEUES))

    shown = conf.run(f"{CAPACITY}.root.ops", MEMORY, "yarn.nodemanager.local-dir")

    assert shown.stdout.splitlines() == [
        f"{MEMORY} = -1  # default",
        f"{CAPACITY}.root.ops.capacity = 40  # {path}:6",
    ]
    assert "did you mean yarn.nodemanager.local-dirs?" in shown.stderr
    assert shown.returncode == 1


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_secrets_are_hidden(conf, form):
    secrets = ("db.password", "fs.s3a.secret.key", "fs.s3a.bucket.b.session.token")
    conf.write(
        "core-site.xml", site({**dict.fromkeys(secrets, "hunter2"), "url": "${db.password}"})
    )
    conf.write("hdfs-site.xml", site({"yarn.router.password": "hunter2"}))

    shown = conf.run(*form).stdout

    assert "hunter2" not in shown
    assert shown.count("<redacted>") == 6  # The path of the credential is taken for one.


def test_a_site_names_its_own_secrets(conf):
    conf.write(
        "core-site.xml", site({"hadoop.security.sensitive-config-keys": "x\n ^pin$", "pin": 1234})
    )

    assert [row["value"] for row in conf.values("pin")] == ["<redacted>"]


def test_the_reference_page_is_current():
    made = subprocess.run(
        [tools.HEDDLE, "config", "reference"], capture_output=True, text=True, check=True
    )

    assert (tools.REPOSITORY / "docs/settings.md").read_text() == made.stdout, (
        "run: build/heddle config reference > docs/settings.md"
    )
