"""When two failures are the same, and the line that excuses a test."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.policy.load import load
from gate.rules.red_tests import is_same_way, known_failures_line, way_of

POLICY = "checks:\n  tests:\n    run: pytest\n"


def check_in(text):
    loaded = load("/project/policy.yaml", lambda _: text.encode())
    assert not loaded.diagnostics
    return loaded.policy.checks["tests"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<Cart object at 0x7f3a2c1d9e50> is None", "<Cart object at 0x7f11aa00be10> is None"),
        ("assert old() == 2\nassert 1 == 2", "assert 1 == 2"),
        ("a_test.go:13: got 1", "a_test.go:21: got 1"),
        ("No file '/tmp/pytest-of-a/pytest-3/x'", "No file '/tmp/pytest-of-a/pytest-4/x'"),
        ("refused after 12.5ms at 2024-05-01T10:00:01", "refused after 9ms at 2024-05-02T11:30:00"),
        ("ECONNREFUSED 127.0.0.1:41234", "ECONNREFUSED 127.0.0.1:39001"),
        ("assert {'a', 'b'} == set()\n'a'\n'b'", "assert {'b', 'a'} == set()\n'b'\n'a'"),
        ("assert [1] == [2]", "assert [1] == [2]\nFull diff:\n- 2\n+ 1"),
    ],
)
def test_what_differs_between_any_two_runs_makes_no_other_failure(one, other):
    assert is_same_way(way_of(one), way_of(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("assert a == 2\nassert 1 == 2", "assert b == 2\nassert 1 == 2"),
        ("assert 1 == 2", "assert 3 == 2"),
        ("assert 1 == 2", "TypeError: old() takes 1 argument"),
        ("Expected: 2\nReceived: 1", "Expected: 1\nReceived: 2"),
        ("assert [1, 2] == []", "assert [2, 1] == []"),
        ("assert User(id=1) is None", "assert User(id=2) is None"),
    ],
)
def test_another_value_or_error_does(one, other):
    assert not is_same_way(way_of(one), way_of(other))


@given(st.lists(st.text(min_size=1), min_size=1, max_size=3, unique=True))
def test_an_offered_line_gives_the_policy_exactly_those_names(names):
    line = known_failures_line(check_in(POLICY), names)
    assert line.isprintable()
    assert not line or check_in(f"{POLICY}    {line}\n").known_failures == names


def test_no_line_is_offered_for_a_whole_red_suite():
    names = [f"test_{number}" for number in range(21)]
    assert known_failures_line(check_in(POLICY), names[1:])
    assert not known_failures_line(check_in(POLICY), names)
