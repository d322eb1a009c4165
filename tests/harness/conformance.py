"""Runs the conformance suite on one peer.

usage: PYTHONPATH=tests python -m harness.conformance heddle|hadoop [GROUP...]
"""

import sys

from harness.cluster import Cluster
from harness.commands import stock
from harness.peers import Peer

_EXPIRY_MS = 8000
_SETTINGS = {
    "yarn.am.liveness-monitor.expiry-interval-ms": _EXPIRY_MS,
    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms": _EXPIRY_MS,
    # Time for a container to act on SIGTERM, even on a busy machine.
    "yarn.nodemanager.sleep-delay-before-sigkill.ms": 1000,
    # Some refusals make the client retry, by default for many minutes.
    "yarn.resourcemanager.connect.max-wait.ms": 200,
    "yarn.resourcemanager.connect.retry-interval.ms": 100,
    "yarn.client.nodemanager-connect.max-wait-ms": 200,
    "yarn.client.nodemanager-connect.retry-interval-ms": 100,
}


def run_suite(peer: Peer, *groups: str) -> dict[str, str]:
    """The outcome of each case, by name. Prints the stack trace of each case that broke."""
    with Cluster(peer, settings=_SETTINGS) as cluster:
        suite = cluster.run(stock("conformance.Conformance", cluster.root, *groups), timeout_s=900)
        cases = [line.split("\t") for line in suite.stdout.splitlines()]
        outcomes = dict(cases)
        if len(outcomes) != len(cases):
            raise AssertionError("two cases share a name")
        if broken(outcomes):
            print(suite.stderr, cluster.log_tails(), file=sys.stderr)
        return outcomes


def broken(outcomes: dict[str, str]) -> dict[str, str]:
    """The cases that could not observe what they set out to."""
    return {case: outcome for case, outcome in outcomes.items() if outcome.startswith("BROKEN")}


if __name__ == "__main__":
    for case, outcome in run_suite(Peer(sys.argv[1]), *sys.argv[2:]).items():
        print(f"{case}\t{outcome}")
