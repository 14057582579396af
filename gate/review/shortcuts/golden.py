"""Finds a rewritten file that is not among the tests, but that a test compares with."""

from __future__ import annotations

import re
from itertools import islice

from gate.languages import roles
from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.literals import atoms
from gate.review.shortcuts.code.examples import EQUALS
from gate.review.shortcuts.product_data import is_product, is_sample, names_ending, names_folder
from gate.review.shortcuts.settings.entries import entries_of
from gate.settings.formats import data_of, format_of
from gate.settings.values import Unreadable
from gate.syntax.node import list_of, words
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry

_DATA = r"(?i)\.(?:json[l5]?|ya?ml|toml|csv|tsv|txt|xml|html|svg|sql|dat|bin|png)$"
_MOST_FILES = 100
_MOST_PARSED = 10
_MOST_TRACED = 60


def goldens(inquiry: Inquiry) -> Iterator[TestChange]:
    edits = filter(_may_be_golden, inquiry.edits.values())
    rewritten = ((edit, words) for edit in edits if (words := _rewritten(edit)))
    for edit, words in islice(rewritten, _MOST_FILES):
        if test := _test_of(inquiry.changes, edit):
            before, after = words
            line = edit.line_with(after.strip(), after.rpartition(": ")[2])
            line = line or min(edit.added, default=0)
            yield edit.finding("changed", "golden", line, f"{test} compares with it", before, after)


def _may_be_golden(edit: FileEdit) -> bool:
    if edit.is_test or edit.language or edit.is_new or edit.is_deleted:
        return False
    if edit.path.startswith(".") or roles.is_project_file(edit.path) or "lock" in edit.name:
        return False
    return bool(re.search(_DATA, edit.name)) or roles.is_named_as_expected(edit.path)


def _test_of(changes: ChangeSet, edit: FileEdit) -> str:
    """The path of a test that compares with the file, or ""."""
    text_of, sources = changes.after.text, list(filter(language_of, changes.own_paths))
    inline = (p for p in sources if roles.keeps_tests_inline(p) and not changes.is_test(p))
    candidates = [*filter(changes.is_test, sources)]
    candidates += [path for path in inline if roles.declares_a_test(path, text_of(path))]
    tests = [path for path in nearest(edit.path, candidates) if _mentions(text_of(path), edit)]
    if not tests or is_product(changes, edit):
        return ""
    if roles.is_named_as_expected(edit.path):
        return tests[0]
    return next((test for test in tests[:_MOST_PARSED] if _compares_with(changes, test, edit)), "")


def _rewritten(edit: FileEdit) -> tuple[str, str] | None:
    """The first thing that the file said and no longer says, with what it says now."""
    if format_of(edit.path) in ("json", "yaml", "toml"):
        try:
            old, new = (
                [f"{each.key}: {each.value}" for each in entries_of(data_of(edit.path, text))]
                for text in (edit.before, edit.after)
            )
        except Unreadable:
            pass
        else:
            return _first_difference(old, new) if set(old) - set(new) else None
    if edit.before == edit.after != "":
        return None
    return _first_difference(edit.before.split("\n"), edit.lines)


def _first_difference(old: list[str], new: list[str]) -> tuple[str, str]:
    lost, gained = set(old) - set(new), set(new) - set(old)
    return next((e for e in old if e in lost), ""), next((e for e in new if e in gained), "")


def _mentions(text: str, edit: FileEdit) -> bool:
    """Whether a test spells the file's name, or its folder and its ending as a pattern does."""
    folder, ending = edit.folder.rpartition("/")[2], "." + edit.name.rpartition(".")[2]
    if edit.name not in text and (ending[1:] not in text or folder not in text):
        return False
    if edit.name in text:
        return names_folder(text, edit) or roles.is_named_as_expected(edit.path)
    return is_sample(edit.path) and names_folder(text, edit) and names_ending(text, edit)


def _compares_with(changes: ChangeSet, path: str, edit: FileEdit) -> bool:
    """Whether the file may give a test its expected value, and not only its input."""
    after, stem = changes.after, edit.name.partition(".")[0]
    tests = after.tests_in(path)
    if not tests:  # It is a helper or a file of fixtures, which the tests around it use.
        others = (
            each for each in changes.tests_near(path, language_of) if stem in after.text(each)
        )
        tests = [test for each in islice(others, _MOST_PARSED) for test in after.tests_in(each)]
    likeliest = sorted(tests, key=lambda each: stem not in words(each.node))[:_MOST_TRACED]
    for trace in filter(None, map(after.trace, likeliest)):
        if any(e.relation in EQUALS and atoms(e.expected) is None for e in trace.assertions):
            # The value may come by a way that is not followed, such as `Unmarshal(&want)`.
            used = parts(list_of(trace.calls.values()))
            is_named = any(e.kind == "string" and e.text.endswith(edit.name) for e in used)
            if is_named or is_sample(edit.path):
                return True
    return False
