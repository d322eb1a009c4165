"""The same calls have the same outcomes on Heddle and on Hadoop, except where the docs say not.

With `--peer hadoop`, Hadoop is compared with itself, which shows that no outcome is left to chance.
"""

import pytest

from harness import Peer
from harness.conformance import broken, run_suite
from harness.differences import DOCS, as_rows, documented_in


@pytest.fixture(scope="module")
def reference():
    outcomes = run_suite(Peer.HADOOP)
    # Hadoop has races of its own, which say nothing of Heddle. Heddle gets no second try.
    return run_suite(Peer.HADOOP) if broken(outcomes) else outcomes


@pytest.fixture(scope="module")
def outcomes(peer):
    return run_suite(peer)


@pytest.fixture
def differences(reference, outcomes):
    pairs = {case: (reference.get(case), outcomes.get(case)) for case in reference | outcomes}
    return {case: pair for case, pair in pairs.items() if pair[0] != pair[1]}


@pytest.fixture
def documented(peer):
    return documented_in("Outcomes") if peer is Peer.HEDDLE else {}


def test_every_case_runs(reference, outcomes):
    assert len(reference) > 100
    assert broken(reference) == {}
    assert broken(outcomes) == {}


def test_every_difference_is_documented(differences, documented):
    unlisted = sorted(differences.items() - documented.items(), key=str)
    assert not unlisted, f"not in {DOCS.name}:\n{as_rows(unlisted)}"


def test_every_documented_difference_is_real(differences, documented):
    stale = sorted(documented.items() - differences.items())
    assert not stale, f"stale in {DOCS.name}:\n{as_rows(stale)}"
