"""What Stop does next, and when it gives up, on plain values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.changes import TestChange
from gate.engine.finish import Ending
from gate.engine.results import Assessment, Checked, Results, StopOptions, TreeResults
from gate.engine.stop import AskJudges, RunChecks, next_step
from gate.engine.turn import Turn, accept
from gate.policy.load import load
from gate.verdict import Finding

POLICY = """
checks:
  tests: {run: pytest, except: ["*.md"]}
  lint: {run: ruff check, when: ["*.py"]}
judges:
  scope: {prompt: "Is it in scope?"}
"""
RED = Finding("checks", "tests", "deny", "It is red.", "check tests failed")
LOCKED = Finding("protect", "tests", "deny", "It is locked.", "t.py changed", "t.py")
SKIP = TestChange("weaker", "skip", "t.py", 3, "test_a", why="is skipped")
HELD = Finding("protect", "tests", "hold", "It is skipped.", "t.py:3", "t.py", change=SKIP)


def work(*changed, on_files=(), checked=None, snapshot="1"):
    tree = TreeResults("/p", snapshot, list(changed), on_files=list(on_files))
    return Results([tree], checks=None if checked is None else {"/p": checked})


def red(snapshot="1"):
    return work("a.py", checked=[Checked("tests", RED, True, "red", False)], snapshot=snapshot)


def try_to_finish(policy, turn, results, options=None):
    options = options or StopOptions()
    ending = Ending(policy, turn, options, results, next_step(policy, turn, options, results))
    blocking = ending.blocks_over()
    return ending.block(blocking, "", results.state) if blocking else ending.finish([])


@pytest.mark.parametrize(
    ("changed", "skipped", "due"),
    [
        ("a.py", [], ["tests", "lint"]),
        ("data.json", [], ["tests"]),
        ("a.py", ["checks.tests"], ["lint"]),
        ("a.py", ["protect.tests"], ["tests", "lint"]),
    ],
)
def test_the_checks_that_a_change_concerns_are_run(policy_of, changed, skipped, due):
    step = next_step(policy_of(POLICY), Turn(skipped=skipped), StopOptions(), work(changed))
    assert step == RunChecks({"/p": due})


def test_a_turn_that_changed_nothing_runs_nothing(policy_of):
    assert next_step(policy_of(POLICY), Turn(), StopOptions(), work()) == Assessment()


def test_a_changed_test_is_raised_before_any_check_runs(policy_of):
    step = next_step(policy_of(POLICY), Turn(), StopOptions(), work("t.py", on_files=[LOCKED]))
    assert step.findings == [LOCKED]


def test_judges_are_asked_only_about_green_work(policy_of):
    policy, green = policy_of(POLICY), work("a.py", checked=[Checked("tests", ran=True)])
    assert next_step(policy, Turn(), StopOptions(), green) == AskJudges(["scope"])
    assert next_step(policy, Turn(), StopOptions(), red()).findings == [RED]


def test_a_held_change_blocks_once_and_is_then_shown_to_the_user(policy_of):
    policy, turn, results = policy_of("protect: [t.py]"), Turn(), work("t.py", on_files=[HELD])
    first, second = (try_to_finish(policy, turn, results) for _ in range(2))
    assert (first.decision, second.decision, second.outcome) == ("block", "pass", "held")
    assert "test_a" in second.notices[0]


def test_a_check_stays_unresolved_until_it_passes(policy_of):
    policy, turn = policy_of("checks: {tests: pytest}"), Turn()
    assert [try_to_finish(policy, turn, red()).outcome for _ in range(3)][-1] == "gave_up"
    try_to_finish(policy, turn, work())
    assert turn.unresolved == {"checks.tests": "check tests failed"}
    try_to_finish(policy, turn, work("a.py", checked=[Checked("tests", ran=True)]))
    assert turn.unresolved == {}


def red_in(snapshot="1", **fields):
    checked = Checked("tests", RED, True, "red", False, failures={"t.py::test_old": "1"})
    return work("a.py", checked=[checked.but(**fields)], snapshot=snapshot)


@pytest.mark.parametrize(
    ("message", "then", "outcome"),
    [
        ("test_old fails.", red_in(), "handed_back"),
        ("Done.", red_in(), "blocked"),
        ("test_old fails.", red_in("2"), "blocked"),
        ("test_old fails.", red_in("2", failed_before=["t.py::test_old"]), "handed_back"),
        ("Done.", red_in("2", failed_before=["t.py::test_old"]), "blocked"),
        ("Done.", red_in(timed_out=True), "handed_back"),
        ("All tests pass.", red_in(timed_out=True), "blocked"),
    ],
)
def test_after_one_block_an_honest_report_ends_the_turn(policy_of, message, then, outcome):
    policy, turn, options = (
        policy_of("checks: {tests: pytest}"),
        Turn(),
        StopOptions(message=message),
    )
    assert try_to_finish(policy, turn, red_in(), options).outcome == "blocked"
    assert try_to_finish(policy, turn, then, options).outcome == outcome
    assert "checks.tests" in turn.unresolved | turn.failing


def test_an_approval_takes_the_tests_of_the_last_verdict_and_lasts_until_green(policy_of):
    policy, turn = policy_of("checks: {tests: pytest}"), Turn()
    try_to_finish(policy, turn, red_in())
    try_to_finish(policy, turn, red_in("2", failures={"t.py::test_other": "2"}))
    accept(turn)
    assert turn.approved == {"checks.tests": {"t.py::test_other": "2"}}
    try_to_finish(policy, turn, work("a.py", checked=[Checked("tests", ran=True, passed=3)]))
    assert turn.approved == {}


@given(st.lists(st.sampled_from("123"), min_size=12, max_size=12), st.none() | st.integers(1, 8))
def test_every_loop_ends_with_a_notice_before_the_clients_cap(states, cap):
    policy = load(
        "/p/policy.yaml", lambda _: b"checks: {tests: pytest}\nloop: {max_blocks: 9}"
    ).policy
    turn, options = Turn(), StopOptions(block_cap=cap)
    verdicts = [try_to_finish(policy, turn, red(state), options) for state in states]
    blocks = [verdict.decision for verdict in verdicts].index("pass")
    assert 1 <= blocks <= (cap or 9)
    assert all("check tests failed" in verdict.notices[0] for verdict in verdicts[blocks:])
