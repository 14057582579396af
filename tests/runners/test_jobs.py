"""Which commands count as a run of the tests."""

import pytest

from gate.policy.load import load
from gate.rules.receipt.headline import is_for_tests
from gate.runners.jobs import runs_only_tests, runs_tests
from gate.shell.analyse import NO_DISK, analyse


@pytest.mark.parametrize(
    "launcher", ["make", "just", "task", "mise run", "poe", "pdm run", "hatch run", "npm run"]
)
def test_every_task_runner_has_its_test_task_counted(launcher):
    assert runs_only_tests(analyse(f"{launcher} test", "/shop", NO_DISK).runs)
    assert not runs_tests(analyse(f"{launcher} deploy", "/shop", NO_DISK).runs)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mypy src tests", False),
        ("cd api && uv run ruff check tests", False),
        ("tox -e lint", False),
        ("nox -s mypy", False),
        ("npm run test:types", False),
        ("tox -e lint,py311", True),
        ("tox", True),
        ("mypy src && ./run-tests", True),
        ("make lint test", True),
    ],
)
def test_a_linter_is_no_check_for_tests_whatever_its_words(command, expected):
    text = f"version: 1\nchecks:\n  own: {{run: '{command}'}}\n"
    policy = load("/shop/policy.yaml", lambda _: text.encode()).policy

    assert is_for_tests(policy, "own", policy.checks["own"]) is expected
