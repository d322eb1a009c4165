"""Nodes get their racks and labels from the site's settings."""

import pytest

from harness import Peer, queue_files, yarn
from harness.site_files import NODE_ADDRESS

RACKS = {"127.0.0.2": "/east", "127.0.0.3": "/west"}


def script(path):
    cases = "".join(f"{host}) echo {rack};; " for host, rack in RACKS.items())
    path.write_text(
        f"#!/bin/sh\nfor host; do case $host in {cases}*) echo /default-rack; esac; done\n"
    )
    path.chmod(0o755)
    return {"net.topology.script.file.name": path}


def table(path):
    path.write_text(
        "# By address.\n" + "".join(f"{host}\t{rack}\n" for host, rack in RACKS.items())
    )
    return {
        "net.topology.node.switch.mapping.impl": "org.apache.hadoop.net.TableMapping",
        "net.topology.table.file.name": path,
    }


def join(cluster, each_nodes_settings):
    nodes = [cluster.add_node(settings) for settings in each_nodes_settings]
    for node in nodes:
        node.start(wait=False)
    for node in nodes:
        node.wait_ready()


@pytest.mark.parametrize("write_mapping", [script, table])
def test_an_ask_for_a_rack_is_met_there(start_cluster, drive, tmp_path, write_mapping):
    cluster = start_cluster(nodes=0, settings=write_mapping(tmp_path / "topology"))
    driver = drive(cluster)
    hosts = [*RACKS, "127.0.0.4"]
    join(cluster, [{NODE_ADDRESS: f"{host}:{cluster.free_port()}"} for host in hosts])

    driver.do("submit a ask=3 rack=/west")

    driver.wait_for("holds", "a=3")
    assert driver.do("racks a") == "/default-rack=0 /east=0 /west=3"


def test_a_node_brings_its_own_label(start_cluster, drive, peer):
    settings = {
        **queue_files.CAPACITY,
        "heddle.node-labels": "ssd(exclusive=true),spare(exclusive=false)",
        "yarn.node-labels.configuration-type": "distributed",
        "yarn.node-labels.enabled": "true",
    }
    queues = {
        "root.queues": "default",
        "root.accessible-node-labels.ssd.capacity": 100,
        "root.default.capacity": 100,
        "root.default.accessible-node-labels.ssd.capacity": 100,
        "maximum-am-resource-percent": 1,
    }
    cluster = start_cluster(nodes=0, settings=settings, files=queue_files.capacity(queues))
    driver = drive(cluster)
    if peer is Peer.HADOOP:
        cluster.run(yarn("rmadmin", "-addToClusterNodeLabels", settings["heddle.node-labels"]))
    provider = "yarn.nodemanager.node-labels.provider"
    join(cluster, [{}, {provider: "config", f"{provider}.configured-node-partition": "ssd"}])

    driver.do("submit plain ask=8")
    driver.do("submit fast ask=2 label=ssd")

    driver.wait_for("holds", "plain=4 fast=2")
    assert driver.do("labels plain") == "none=4 ssd=0"
    assert driver.do("labels fast") == "none=0 ssd=2"
    listed = cluster.run(yarn("cluster", "--list-node-labels")).stdout
    assert "<ssd:exclusivity=true>" in listed
    assert "<spare:exclusivity=false>" in listed
