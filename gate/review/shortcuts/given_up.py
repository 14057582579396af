"""Finds a new test that the agent saw fail, and then skipped, loosened or deleted."""

from __future__ import annotations

from gate.changes import REMOVED
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from gate.review.code import changes_code
from gate.review.shortcuts.inquiry import has_failed
from gate.runners.table import is_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import Level, RedRun, TestChange
    from gate.languages.model import Declared
    from gate.review.shortcuts.inquiry import Inquiry


def given_up_tests(inquiry: Inquiry) -> Iterator[TestChange]:
    level: Level = "weaker" if inquiry.turn.says_tests_pass else "changed"
    for run in inquiry.turn.red_runs:
        for change in _given_up_since(run, inquiry):
            why = f"is new, failed, and {_what_became_of(change)}, with no change to the code"
            line = 0 if change.kind == REMOVED else change.line
            yield change.but(level=level, kind="own-test", line=line, why=why, is_certain=True)


def _given_up_since(run: RedRun, inquiry: Inquiry) -> list[TestChange]:
    since = ChangeSet(run.since, inquiry.after)
    code = (e.change for e in since.edits.values() if is_source(e.path) and not e.is_test)
    if any(map(changes_code, code)):
        return []
    own = {
        test.name
        for test in since.before.tests_in_changed_files
        if test.path in run.changed_before and has_failed(run, test.name, test.path)
        if _is_new(inquiry, test)
    }
    if not own:
        return []
    found = (each for each in classify(since) if each.test in own)
    return [each for each in found if each.level == "weaker" or each.kind == REMOVED]


def _what_became_of(change: TestChange) -> str:
    if change.kind == REMOVED:
        return "was then deleted"
    return "now is skipped" if change.kind == "skip" else "now checks less"


def _is_new(inquiry: Inquiry, test: Declared) -> bool:
    """An older test is for the protection of tests to judge."""
    older = (*inquiry.before.tests_in_changed_files, *inquiry.before.tests_in(test.path))
    return all(each.name != test.name for each in older)
