"""The same scheduler files give the same queues, refusals and shares on Heddle and on Hadoop.

With `--peer hadoop`, Hadoop is compared with itself, which shows that no outcome is left to chance.
"""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Peer
from harness.differences import DOCS, as_rows, documented_in
from harness.scenarios import Stage, suites

DOCUMENTED = documented_in("Scheduling outcomes")
SCENARIOS = [(suite, scenario) for suite in suites() for scenario in suite.scenarios]


@pytest.fixture(scope="module")
def stages(request, peer):
    with contextlib.ExitStack() as cleanup:
        yield [Stage(request.param, each, cleanup) for each in (Peer.HADOOP, peer)]


@pytest.fixture
def under_test(stages):
    """Puts this cluster's logs in the report of a failure."""
    return stages[1].cluster


@pytest.mark.parametrize(
    ("stages", "scenario"),
    [pytest.param(suite, scenario, id=scenario.name) for suite, scenario in SCENARIOS],
    indirect=["stages"],
    scope="module",
)
def test_only_the_documented_outcomes_differ(stages, scenario, under_test):
    steps = {step.case: step for step in scenario.steps}
    listed = steps.keys() & DOCUMENTED.keys() if under_test.peer is Peer.HEDDLE else set()
    awaited = {case: DOCUMENTED[case][1] for case in listed}
    with ThreadPoolExecutor() as pool:
        reference, outcomes = pool.map(Stage.play, stages, [scenario] * 2, [{}, awaited])

    misstated, unlisted, stale = {}, {}, {}
    for case, step in steps.items():
        pair = reference[case], outcomes[case]
        if not (step.agree(pair[0], step.expected) if step.expected else pair[0] != "refused"):
            misstated[case] = pair[0]
        if case not in listed and not step.agree(*pair):
            unlisted[case] = pair
        if case in listed and (
            step.agree(*pair) or not all(map(step.agree, pair, DOCUMENTED[case]))
        ):
            stale[case] = pair

    assert not misstated, "Hadoop does not do what the scenario says"
    assert not unlisted, f"not in {DOCS.name}:\n{as_rows(unlisted.items())}"
    assert not stale, f"stale in {DOCS.name}, and now:\n{as_rows(stale.items())}"


def test_every_documented_difference_is_a_step():
    cases = {step.case for _, scenario in SCENARIOS for step in scenario.steps}

    assert DOCUMENTED
    assert DOCUMENTED.keys() - cases == set()
