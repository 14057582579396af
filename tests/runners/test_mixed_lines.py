"""bun's lines, in each order in which a launcher may pass them on from stdout and stderr."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.runners.results.digest import figures
from gate.runners.results.read import read_report
from gate.runners.results.report import Failure

BANNER = "bun test v1.5.0 (9749a871a)"
ACCOUNT = ["AssertionError: 2 == 1", "      at <anonymous> (/p/b/b.test.js:3:43)"]
FAILS = "(fail) sums [1.00ms]"
GREEN = ["a.test.js:", "(pass) one", "(pass) two", " 2 pass", " 0 fail"]
GREEN += ["Ran 2 tests across 1 file. [2.00ms]"]
RED_END = [" 1 pass", " 1 fail", "Ran 2 tests across 1 file. [2.00ms]"]
RED = ["b.test.js:", "(pass) zero", *ACCOUNT, FAILS, *RED_END]
RED_WITH_WHOLE_FAILURE = [*RED[:2], "\n".join([*ACCOUNT, FAILS]), *RED_END]
NAMES = {"a.test.js > one", "a.test.js > two", "b.test.js > zero", "b.test.js > sums"}


def read(*pieces):
    return read_report(["bun"], lambda: "\n".join(pieces).split("\n"), {}, "/p")


def merged(*streams):
    """Any order that keeps each stream's own."""

    def take(turns):
        rest = [iter(stream) for stream in streams]
        return [next(rest[turn]) for turn in turns]

    return st.permutations([n for n, stream in enumerate(streams) for _ in stream]).map(take)


def assert_both_runs_are_read(report):
    assert (figures(report), report.finished) == ("1 failed, 3 passed", True)
    assert report.failures == (Failure("b.test.js > sums", "b/b.test.js:3", ACCOUNT[0]),)
    assert not report.named or set(report.tests) == NAMES


@given(merged(GREEN, RED))
def test_a_failure_keeps_its_file_whatever_another_run_prints_in_between(lines):
    assert_both_runs_are_read(read(BANNER, BANNER, *lines))


@given(merged(GREEN, RED_WITH_WHOLE_FAILURE, [BANNER], [BANNER]))
def test_the_banners_of_two_runs_may_come_anywhere(lines):
    assert_both_runs_are_read(read(*lines))


@pytest.mark.parametrize("place", range(len(RED) + 1))
def test_a_late_banner_changes_nothing(place):
    report = read(*RED[:place], BANNER, *RED[place:])
    assert report.named and report.finished
    assert report == read(BANNER, *RED)


@given(merged(GREEN, ["b.test.js:"], [BANNER], [BANNER]))
def test_a_run_that_exits_is_not_covered_for_in_any_order(lines):
    assert not read(*lines).finished


def test_runs_that_follow_each_other_keep_their_names():
    report = read(BANNER, *GREEN, BANNER, *RED)
    assert report.named and set(report.tests) == NAMES


@pytest.mark.parametrize("heading", ["src/a.js:", "old.test.js:"])
def test_a_heading_from_another_program_loses_nothing(heading):
    assert read(heading, BANNER, *RED) == read(BANNER, *RED, heading) == read(BANNER, *RED)


def test_another_program_s_marks_are_no_tests():
    assert read("src/a.js:", "\u2717 too long", BANNER, *GREEN) == read(BANNER, *GREEN)


def test_a_test_that_an_earlier_file_defines_keeps_the_file_that_ran_it():
    lines = ["b.test.js:", "(pass) zero", "c.test.js:", *ACCOUNT, FAILS, *RED_END[:2]]
    report = read(BANNER, *lines, "Ran 2 tests across 2 files. [2.00ms]")
    assert report.named and report.having("failed") == ["c.test.js > sums"]
