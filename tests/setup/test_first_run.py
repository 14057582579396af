import pytest

from gate.policy.load import load
from gate.rules.checks import Outcome
from gate.runners.results.report import Failure, Report
from gate.setup.first_run import account_of

TESTS = "def test_good():\n    assert True\n\n\ndef test_bad():\n    assert 1 == 2\n"


@pytest.mark.slow
def test_try_names_what_is_red_and_its_line_makes_the_check_pass(machine):
    machine.write({"tests/test_a.py": TESTS})
    said = machine.gate("init", "--try")
    assert "pytest, 1 failed, 1 passed" in said and "assert 1 == 2" in said
    [line] = [each for each in said.splitlines() if "known_failures" in each]
    run = "    run: python -m pytest -q\n"
    machine.policy.write_text(machine.policy.read_text().replace(run, f"{run}{line}\n"))
    assert "green  tests:" in machine.gate("init", "--try")
    machine.gate("check")


def test_try_with_dry_run_writes_nothing_and_admits_to_an_exit_status(machine):
    said = machine.gate("init", "--try", "--dry-run", "--check", "touch ran")
    assert "only an exit status" in said and list(machine.files()) == ["ran"]


@pytest.mark.slow
def test_init_doctor_and_lint_all_say_when_there_is_only_an_exit_status(machine):
    machine.program("npm", "exit 0")
    machine.write({"package.json": {"scripts": {"test": "tap"}}})
    for command in ("init", "doctor", "lint"):
        said = machine.gate(command)
        assert "only an exit status" in said and "JUnit XML" in said


def test_a_script_that_watches_is_warned_of_and_not_tried(machine):
    machine.program("npm", "touch ran")
    machine.write({"package.json": {"scripts": {"test": "jest --watchAll"}}})
    assert "never ends" in machine.gate("init", "--try") and "ran" not in machine.files()


def offered(outcome):
    policy = load("policy.yaml", lambda _: b"checks: {tests: python -m pytest -q}").policy
    lines = account_of(policy, policy.checks["tests"], outcome)
    return [text.partition(" #")[0] for label, text in lines if label == "yaml"]


def test_the_offered_lines_follow_the_run():
    green = Report("pytest", {"a": "passed"})
    assert offered(Outcome(0, "", green, True, 2)) == []
    assert offered(Outcome(0, "", green, True, 200)) == [
        "timeout: 600", "quick: python -m pytest -q --lf --lfnf=none -x",
    ]  # fmt: skip
    many = Report("pytest", {"a": "passed"} | {f"t{n}": "failed" for n in range(30)})
    assert offered(Outcome(1, "", many, True, 2)) == ["known_failures: tolerate"]
    assert offered(Outcome(1, "", Report("pytest", {"a": "failed"}), True, 2)) == []


def test_a_known_runner_that_fails_to_start_is_not_taken_for_an_unknown_one():
    policy = load("policy.yaml", lambda _: b"checks: {tests: go test ./...}").policy
    [headline, *_] = account_of(policy, policy.checks["tests"], Outcome(1, "no module", None, True))
    assert headline == ("red", "tests: 0.0 s, the runner reported no test")


@pytest.mark.slow
def test_one_error_in_half_the_suite_is_shown_as_set_up_and_the_wait_shows_progress(machine):
    tests = "import os, time, pytest\n\n\n@pytest.mark.parametrize('n', range(25))\nclass TestA:\n"
    tests += "    def test_good(self, n):\n        time.sleep(0.1)\n\n"
    tests += "    def test_bad(self, n):\n        os.environ['DATABASE_URL']\n"
    machine.write({"tests/test_a.py": tests})
    said = machine.gate("init", "--try")
    assert "25 tests fail with one error: KeyError: 'DATABASE_URL'" in said and "set-up" in said
    assert "known_failures" not in said
    assert said.index("still running after 2 s") < said.index("25 failed")


@pytest.mark.parametrize(
    ("message", "failing", "passing", "is_set_up"),
    [
        ("ConnectionRefusedError: port 54{n}", 5, 5, True),
        ("FileNotFoundError: '/tmp/t{n}/shop.db'", 30, 500, True),
        ("assert 500 == 200", 30, 30, True),
        ("assert {n} == -1", 30, 30, False),
        ("assert False", 30, 30, False),
        ("KeyError: 'price'", 3, 500, False),
        ("KeyError: 'price'", 2, 2, False),
    ],
)
def test_failures_are_excused_unless_one_error_explains_them(message, failing, passing, is_set_up):
    failures = tuple(Failure(f"bad{n}", message=message.format(n=n)) for n in range(failing))
    tests = {f"good{n}": "passed" for n in range(passing)} | {f.test: "failed" for f in failures}
    lines = offered(Outcome(1, "", Report("pytest", tests, failures), True, 2))
    assert (lines == []) == is_set_up
