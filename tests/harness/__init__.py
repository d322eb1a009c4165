"""Runs Heddle or Hadoop as real processes, and stock clients against either."""

from harness.cluster import Cluster
from harness.commands import (
    heddle,
    heddle_shell,
    java,
    mapreduce,
    mapreduce_example,
    spark_submit,
    stock,
    yarn,
)
from harness.peers import Peer
from harness.process import Process
from harness.waiting import wait_until
from harness.workspace import Workspace

__all__ = [
    "Cluster",
    "Peer",
    "Process",
    "Workspace",
    "heddle",
    "heddle_shell",
    "java",
    "mapreduce",
    "mapreduce_example",
    "spark_submit",
    "stock",
    "wait_until",
    "yarn",
]
