"""The Grafana dashboard asks only for what the daemons serve."""

import json
import re
import subprocess

import pytest

from harness import tools, web
from harness.site_files import NODE_WEB_ADDRESS, WEB_ADDRESS

pytestmark = pytest.mark.heddle_only

DASHBOARD = json.loads((tools.REPOSITORY / "monitoring/dashboard.json").read_text())


def queries():
    """Each panel's, with the variables as Grafana fills them in at first."""
    values = {each["name"]: each.get("allValue") for each in DASHBOARD["templating"]["list"]}
    values["__rate_interval"] = "2m"
    return [
        re.sub(r"\$(\w+)", lambda found: values[found[1]], target["expr"])
        for panel in DASHBOARD["panels"]
        for target in panel["targets"]
    ]


def test_each_query_finds_series_of_a_live_cluster(start_cluster, tmp_path):
    cluster = start_cluster(nodes=1)
    ports = (
        cluster.resourcemanager.port(WEB_ADDRESS),
        cluster.nodemanagers[0].port(NODE_WEB_ADDRESS),
    )
    text = "".join(web.request(port, "/metrics")[2] for port in ports)
    served = re.findall(r"^(heddle_\w+)(?:\{(.*)\})? (\S+)$", text, re.MULTILINE)

    assert set(re.findall(r"heddle_\w+", str(DASHBOARD))) <= {name for name, _, _ in served}

    # A wrong label would parse, and leave its panel empty. So promtool also runs each query.
    scrapes = [
        {"series": f'{name}{{job="heddle",{labels}}}', "values": " ".join([value] * 3)}
        for name, labels, value in served
    ]
    checks = [
        {"expr": f"group({query})", "eval_time": "2m", "exp_samples": [{"labels": "", "value": 1}]}
        for query in queries()
    ]
    test = {"interval": "1m", "input_series": scrapes, "promql_expr_test": checks}
    (tmp_path / "test.json").write_text(json.dumps({"tests": [test]}))
    subprocess.run([tools.PROMTOOL, "test", "rules", tmp_path / "test.json"], check=True)


def test_each_panel_uses_the_chosen_data_source():
    assert DASHBOARD["templating"]["list"][0]["name"] == "datasource"
    assert {panel["datasource"]["uid"] for panel in DASHBOARD["panels"]} == {"${datasource}"}
