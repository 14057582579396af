"""What the real runners printed, as record.py keeps it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.rules.naming import is_same_test
from gate.runners.results.digest import digest, figures
from gate.runners.results.missing_program import missing_program
from gate.runners.results.output import report_from_output, summary_verdict
from gate.runners.results.read import read_report
from tests.runners.record import COMMANDS, RECORDED

NODE = {
    "zero": "passed",
    "add > sums #2": "failed",
    "add > twice": "passed",
    "add > twice #2": "passed",
    "parent > child": "passed",
    "later": "skipped",
    "some day": "skipped",
}
GO = {
    "calc TestZero": "passed",
    "calc TestSum": "failed",
    "calc TestSum/two": "failed",
    "calc TestLater": "skipped",
    "calc/sub TestZero": "passed",
}
CARGO = {
    "calc::zero": "passed",
    "sums::later": "skipped",
    "sums::overflow": "passed",
    "sums::sum": "failed",
    "src/lib.rs - add": "passed",
}
NAMED = {"go": GO, "go-json": GO, "cargo": CARGO} | {n: NODE for n in COMMANDS if n[:4] == "node"}
# For each sample project: its figures, and what the digest must say.
RED = {
    "pytest": ("2 failed, 2 passed, 1 skipped", "tests/test_calc.py:14", "-1 == (1 + 2)", "n=1,"),
    "unittest": ("1 failed, 1 passed, 1 skipped", "tests/test_calc.py:13", "-1 != 3"),
    "node": ("1 failed, 4 passed, 2 skipped", "calc.test.js:8", "-1 !== 3"),
    "jest": ("1 failed, 3 passed, 1 skipped", "calc.test.js:6", "Received: -1"),
    "vitest": ("1 failed, 3 passed, 1 skipped", "calc.test.js:7", "expected -1 to be 3"),
    "go": ("2 failed, 2 passed, 1 skipped", "calc_test.go:15", "got -1, want 3"),
    "cargo": ("1 failed, 3 passed, 1 skipped", "tests/sums.rs:3", "left: -1"),
    "maven": ("1 failed, 3 passed, 1 skipped", "CalcTest.java:14", "but was: <-1>"),
    "rspec": ("1 failed, 1 passed, 1 skipped", "spec/calc_spec.rb:4", "got: -1"),
    "minitest": ("1 failed, 1 passed, 1 skipped", "test/calc_test.rb:6", "Actual: -1"),
    "phpunit": ("1 failed, 2 passed, 1 skipped", "tests/CalcTest.php:11", "-1 is identical to 5"),
    "playwright": ("1 failed, 1 passed, 1 skipped", "e2e/calc.spec.js:6", "Received: -1"),
    "ctest": ("1 failed, 1 passed", "tests/test_adds.c:6", "add(2, 3) == 5"),
}
PRINTED = [name for name in COMMANDS if "junit" not in name]


def output_of(name, colour):
    return (RECORDED / f"{name}.{colour}.txt").read_text(encoding="utf-8")


def report_of(name, text):
    if "junit" in name:
        return read_report(["junit"], list, {"report.xml": text.encode()}, "/project")
    return read_report([COMMANDS[name][0]], text.splitlines, {}, "/project")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_red_run_gives_figures_place_and_assertion(name):
    report = report_of(name, output_of(name, "red"))
    counted, place, *said = RED[COMMANDS[name][0]]
    assert figures(report) == ("2 failed, 1 passed" if name == "go-plain" else counted)
    assert report.finished
    text = digest(report, "")
    assert [part for part in (f"({place})", *said) if part not in text] == []
    assert "/project" not in text and "\x1b" not in text and len(text) < 500


@pytest.mark.parametrize("name", COMMANDS)
def test_a_green_run_has_passes_and_no_failure(name):
    report = report_of(name, output_of(name, "green"))
    assert report.finished and report.having("passed") and not report.failures


@pytest.mark.parametrize("name", NAMED)
def test_names_are_the_same_red_or_green(name):
    red, green = (report_of(name, output_of(name, colour)) for colour in ("red", "green"))
    assert (red.tests, red.named) == (NAMED[name], True)
    assert green.tests.keys() == red.tests.keys()


@pytest.mark.parametrize("name", [name for name in PRINTED if name != "go-json"])
def test_the_summary_gives_the_verdict(name):
    assert summary_verdict(output_of(name, "red")) is False
    assert summary_verdict(output_of(name, "green")) is True
    assert not missing_program(1, output_of(name, "red"))


@pytest.mark.parametrize("name", ["pytest", "unittest", "node20-tap", "jest", "junit-node"])
def test_half_an_output_is_not_a_finished_run(name):
    text = output_of(name, "red")
    report = report_of(name, text[: len(text) // 2])
    assert not (report and report.finished)


@pytest.mark.parametrize(
    ("name", "reported"),
    [
        ("maven", "shop.CalcTest::adds"),
        ("rspec", "spec/calc_spec.rb > Calc > .add > sums"),
        ("minitest", "test/calc_test.rb > CalcTest > test_adds"),
        ("phpunit", "tests/CalcTest.php::CalcTest::testAdds"),
        ("playwright", "e2e/calc.spec.js > add > sums"),
        ("ctest", "adds"),
    ],
)
def test_a_failure_in_the_agent_s_own_run_is_the_one_that_gate_s_run_names(name, reported):
    [printed] = report_from_output((), output_of(name, "red"), "/project").having("failed")
    assert is_same_test(printed, reported)


def test_the_end_of_nodes_output_gives_figures():
    tail = "".join(output_of("node20-tap", "green").splitlines(keepends=True)[-9:])
    report = report_of("node20-tap", tail)
    assert (figures(report), report.named) == ("6 passed", False)


def test_the_older_label_of_a_shrunk_case_is_read():
    text = output_of("pytest", "red").replace("Failing test case", "Falsifying example")
    assert "Falsifying example: test_grows(\n      n=1," in digest(report_of("pytest", text), "")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(list(COMMANDS)), st.data(), st.integers(50, 3000))
def test_shuffled_output_gives_a_sound_report(name, data, limit):
    lines = st.sampled_from(output_of(name, "red").splitlines()) | st.text()
    text = "\n".join(data.draw(st.lists(lines, max_size=40)))
    report = report_of(name, text)
    assert len(digest(report, text, limit)) <= limit
    if report:
        assert [failure.test for failure in report.failures] == report.having("failed")
