"""Input that is huge, broken or only looks like a report."""

import itertools
import tracemalloc

import pytest

from gate.errors import GateError
from gate.runners.results.digest import digest, figures, names_only
from gate.runners.results.output import summary_verdict
from gate.runners.results.read import read_report
from gate.runners.results.report import Failure, Report

RUNNERS = ["pytest", "unittest", "node", "jest", "vitest", "go", "cargo"]
RUNNERS += ["maven", "gradle", "rspec", "minitest", "phpunit", "playwright", "ctest"]


def junit(xml):
    return read_report(["junit"], list, {"r.xml": xml.encode()}, "/p")


def red_report(count, message):
    failures = tuple(Failure(f"t{n}", f"a.py:{n}", message) for n in range(count))
    return Report("pytest", {failure.test: "failed" for failure in failures}, failures)


@pytest.mark.parametrize("runner", [*RUNNERS, "junit"])
def test_words_alone_are_no_report(runner):
    assert read_report([runner], lambda: ["2 passed in 0.01s", "OK", "PASS"], {}, "/p") is None


def test_the_output_is_not_read_when_a_run_was_recorded():
    files = {"pytest.1.jsonl": b'{"test": "/p/a.py::t", "outcome": "passed"}\n{"finished": true}'}
    assert read_report(["pytest"], None, files, "/p") == Report("pytest", {"a.py::t": "passed"})


def test_a_runner_that_left_no_sign_leaves_the_report_unfinished():
    report = read_report(["go", "jest"], lambda: ["ok  \ta\t0.1s"], {}, "/p")
    assert (report.having("passed"), report.finished) == (["a"], False)


@pytest.mark.slow
def test_a_flood_of_output_is_not_kept():
    def lines():
        starts = ["= FAILURES =", "___ t ___", "=== RUN   T", "  \u25cf t", "---- t stdout ----"]
        return itertools.chain(starts, (f" {n}" * 100 for n in range(10_000)))

    tracemalloc.start()
    read_report(RUNNERS, lines, {}, "/p")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000


def test_a_summary_past_the_limit_is_refused():
    with pytest.raises(GateError, match="more than 500,000 tests"):
        read_report(["pytest"], lambda: [".", "999999999 passed in 1.0s"], {}, "/p")


def test_xml_entities_are_refused():
    with pytest.raises(GateError, match="entities"):
        junit('<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>')


@pytest.mark.parametrize("xml", ["", "<html/>", '<?xml version="1.0" encoding="x"?><testsuite/>'])
def test_a_file_that_is_not_junit_is_no_report(xml):
    assert junit(xml) is None


def test_an_empty_suite_ran_no_tests():
    assert figures(junit("<testsuites/>")) == "no tests ran"


def test_many_failures_fit_the_limit_and_are_all_counted():
    text = digest(red_report(300, "x" * 90), "", 1000)
    assert len(text) <= 1000
    assert text.endswith(f"and {300 - text.count('FAILED')} more")


def test_without_a_failure_the_digest_is_the_last_40_lines_without_colour():
    tail = "".join(f"\x1b[31m{n}\x1b[0m\n" for n in range(100))
    assert digest(None, tail).split("\n") == [str(n) for n in range(60, 100)]


def test_names_only_shows_no_message_place_or_parameter():
    failures = tuple(Failure(f"t[{word}]", "a.py:1", "assert 42") for word in ("x", "y"))
    report = Report("pytest", {failure.test: "failed" for failure in failures}, failures)
    assert names_only(report) == "2 failed\nFAILED t"


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("3 passed, 1 xfailed, 2 warnings in 61.20s (0:01:01)", True),
        ("3 passed, 1 error in 0.20s", False),
        ("3 passed in 0.20s\n1 failed in 0.10s", False),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total", False),
        ("no tests ran in 0.01s", None),
        ("3 skipped in 0.01s", None),
        ("Ran 0 tests in 0.000s\n\nOK", None),
        ("ok  \ta\t0.1s [no tests to run]", None),
        ("test result: ok. 0 passed; 0 failed; 0 ignored", None),
        ("all tests passed", None),
    ],
)
def test_only_a_runners_summary_with_tests_is_a_verdict(output, verdict):
    assert summary_verdict(output) is verdict


def test_a_node_file_that_exited_is_known_from_a_subfolder():
    lines = ["\u2714 a.test.js (1.0ms)", "\u2139 pass 1", "\u2139 duration_ms 2.0"]
    report = read_report(["node"], lambda: lines, {"node.exited": b"/p/web/a.test.js\n"}, "/p")
    assert (report.tests, report.finished) == ({}, False)
