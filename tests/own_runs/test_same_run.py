"""Which flags, variables and steps let one run stand for another, on plain values."""

import shlex

import pytest

from gate.runners import owed
from gate.runners.same_run import does_as_much, hashed_variables
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree

FILES = {"tests/test_a.py": "", "tests/unit/test_b.py": "", "calc.py": ""}


def route(command, files=FILES):
    contents = {path: text.encode() for path, text in files.items()}
    return Route(command, "", FileTree(contents.get, lambda: contents))


def stands_for(typed, check, files=FILES, is_green=True):
    found = route(check, files)
    return does_as_much(shlex.split(typed)[1:], found.tests[0], found.files, is_green=is_green)


@pytest.mark.parametrize(
    ("typed", "check", "expected"),
    [
        ("pytest -xvs --tb short -ra", "pytest -q", True),
        ("pytest ./tests/ -m fast", "pytest -m fast tests", True),
        ("pytest tests", "pytest", True),
        ("pytest", "pytest .", True),
        ("pytest --runxfail", "pytest", False),
        ("pytest --doctest-modules", "pytest", False),
        ("pytest", "pytest -W error", False),
        ("pytest -W ignore", "pytest", False),
        ("pytest -m a -m b", "pytest -m b -m a", False),
        ("pytest -n 2", "pytest", False),
        ("pytest --cov=tests", "PYTEST_ADDOPTS=--cov=calc pytest", False),
        ("pytest --lf", "pytest", False),
        ("pytest --unheard-of", "pytest", False),
        ("pytest tests/unit", "pytest", False),
        ("pytest tests/test_a.py tests/unit", "pytest", False),
        ("vitest --run --reporter dot", "vitest run", True),
        ("vitest run --coverage", "vitest run", True),
        ("vitest run", "vitest run --coverage", False),
        ("vitest run run", "vitest run", False),
        ("vitest run --coverage tests", "vitest run tests", False),
        ("jest --silent --verbose", "jest --passWithNoTests", True),
        ("jest", "jest --collectCoverage", False),
        ("jest --coverage=false", "jest", False),
        ("mocha --check-leaks=false", "mocha", False),
        ("jest -u", "jest", False),
        ("mocha -R dot", "mocha", True),
        ("mocha", "mocha --recursive", False),
    ],
)
def test_only_flags_that_cannot_change_a_green_result_may_differ(typed, check, expected):
    assert stands_for(typed, check) is expected


@pytest.mark.parametrize("flags", ["-x", "--maxfail=2", "--cov=calc"])
def test_a_red_run_must_not_have_stopped_early_or_asked_more(flags):
    assert stands_for(f"pytest {flags}", "pytest")
    assert not stands_for(f"pytest {flags}", "pytest", is_green=False)


@pytest.mark.parametrize(
    ("typed", "path", "settings"),
    [
        ("pytest --cov=tests", "pytest.ini", "[pytest]\naddopts = --cov=calc\n"),
        ("pytest --cov-fail-under=0", "pytest.ini", "[pytest]\naddopts = --cov=calc\n"),
        (
            "jest --collectCoverageFrom=a.js",
            "jest.config.json",
            '{"coverageThreshold": {"global": {"lines": 90}}}',
        ),
    ],
)
def test_no_flag_of_coverage_may_differ_where_the_settings_have_a_floor(typed, path, settings):
    check = typed.split()[0]
    assert stands_for(check, check, FILES | {path: settings})
    assert not stands_for(typed, check, FILES | {path: settings})


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"bench/test_c.py": ""}, False),
        ({"bench/test_c.py": "", "pytest.ini": "[pytest]\ntestpaths = tests\n"}, True),
        ({"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}, False),
        ({"pytest.ini": "[pytest]\npython_files = *.py\n"}, False),
        ({"pytest.ini": "[pytest]\naddopts = -ra --strict-markers\npythonpath = src\n"}, True),
        ({"conftest.py": "def pytest_collect_file(): ..."}, False),
        ({"tests/pytest.ini": ""}, False),
        ({"test_usage.txt": ""}, False),
        ({"pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n"}, True),
    ],
)
def test_a_folder_stands_for_no_path_only_if_it_holds_all_that_is_collected(more, expected):
    assert stands_for("pytest tests", "pytest", FILES | more) is expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("ruff check . && mypy src && pytest", True),
        ("tsc --noEmit && vitest run && eslint .", True),
        ("pytest && go test ./...", True),
        ("vitest run && tsc", True),
        ("tsc && vitest run", False),
        ("./reset-database && pytest", False),
        ("coverage run -m pytest && coverage report", False),
        ("pytest >out && grep -q passed out", False),
        ("pytest | tee log", False),
        ("c8 mocha", False),
        ("make absent && pytest", False),
    ],
)
def test_a_runner_is_left_out_only_if_no_other_step_feeds_it_or_reads_it(check, expected):
    assert owed.may_leave_out_runs(route(check), ()) is expected


def test_a_step_that_came_before_the_agent_s_run_too_may_feed_it():
    check = route("tsc && vitest run")
    assert owed.may_leave_out_runs(check, owed.preparations(route("tsc && vitest run | tail")))
    assert not owed.may_leave_out_runs(check, owed.preparations(route("vitest run && tsc")))


def test_a_launcher_s_own_variables_are_passed_over_and_no_value_is_kept():
    found = hashed_variables({"npm_lifecycle_event": "test", "MAKELEVEL": "1", "DSN": "secret"})
    assert list(found) == ["DSN"]
    assert "secret" not in found["DSN"] != hashed_variables({"DSN": "other"})["DSN"]
