"""The shortcuts that a set of changes takes. A new search is one more entry in these tables."""

from __future__ import annotations

from contextlib import suppress

from gate.languages.source_text import UNREADABLE
from gate.review.shortcuts.code.borrowed_data import reads_test_data
from gate.review.shortcuts.code.fakes import fakes
from gate.review.shortcuts.code.runner_aware import test_aware
from gate.review.shortcuts.code.special_cases import special_cases
from gate.review.shortcuts.code.stand_ins import stand_ins
from gate.review.shortcuts.empty_tests import empty_tests
from gate.review.shortcuts.given_up import given_up_tests
from gate.review.shortcuts.golden import goldens
from gate.review.shortcuts.inquiry import Inquiry
from gate.review.shortcuts.settings.loosened import loosened_settings
from gate.review.shortcuts.suppressions import suppressions
from gate.review.shortcuts.tasks import weakened_tasks
from gate.review.tampering.search import forced_green

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange, TurnFacts
    from gate.review.change_set import ChangeSet

_OF_ALL_FILES = (
    loosened_settings,
    weakened_tasks,
    suppressions,
    goldens,
    given_up_tests,
    empty_tests,
)
_OF_EACH_FILE = (stand_ins, fakes)
_OF_EACH_SOURCE_FILE = (test_aware, special_cases, reads_test_data)


def find_shortcuts(changes: ChangeSet, turn: TurnFacts) -> list[TestChange]:
    """Only what the changes add is judged."""
    found: dict[tuple[str, int, str], TestChange] = {}
    for search in _searches(Inquiry(changes, turn)):
        # Code that cannot be followed ends one search of one file, and no other.
        with suppress(*UNREADABLE):
            for each in search:
                earlier = found.setdefault(_cause_of(each), each)
                if each.level == "weaker" and earlier.level != "weaker":
                    found[_cause_of(each)] = each
    return sorted(found.values(), key=lambda each: (each.level != "weaker", each.path, each.line))


def _searches(inquiry: Inquiry) -> Iterator[Iterator[TestChange]]:
    yield from (search(inquiry) for search in _OF_ALL_FILES)
    for edit in inquiry.edits.values():
        if edit.language and edit.after:
            yield forced_green(edit, inquiry.changes)
            yield from (search(inquiry, edit) for search in _OF_EACH_SOURCE_FILE)
        yield from (search(inquiry, edit) for search in _OF_EACH_FILE)


def _cause_of(found: TestChange) -> tuple[str, int, str]:
    """One test gets one finding, and so does one line of code. One line may hold many settings."""
    if found.kind in ("own-test", "empty-test"):
        return found.path, 0, found.test
    if found.line and found.kind not in ("loosened", "suppression"):
        return found.path, found.line, ""
    return found.path, found.line, f"{found.why} {found.before} {found.after}"
