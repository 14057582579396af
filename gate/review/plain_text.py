"""Compares, line by line, data, snapshots and tests that no grammar here can read."""

from __future__ import annotations

import re
from collections import Counter

from gate.changes import EXPECTATION, REMOVED, SNAPSHOT, Lead, Spot, TestChange
from gate.languages import roles
from gate.languages.source_text import without_comments
from gate.runners.table import is_runner_settings
from gate.settings.formats import data_of, format_of, has_json_comments
from gate.settings.values import Unreadable
from gate.syntax.show import clipped, contrast
from gate.text import line_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit

_SKIPS = (
    r"\.(?:only|skip|todo)\b|\b(?:pytestmark|SkipTest|markTest(?:Skipped|Incomplete)|GTEST_SKIP"
    r"|XCTSkip\w*)\b|//go:build|#\[ignore"
    r"|@(?:Disabled|Ignore|pytest\.mark\.(?:skip|xfail)|unittest\.skip|tag :skip)"
    r"|\[Ignore|\bSkip ?=|\bskip: |\bDISABLED_|\bAssert\.(?:Ignore|Inconclusive)"
    r"|\bassume(?:True|False)\b|\bt\.Skip|enabled ?= ?false"
    r"|^(?:skip|pending|[xf](?:it|describe|context|specify))\b"
)
_CUTS_SHORT = r"^(?:return\b ?[;(]?$|exit 0|/\*(?!.*\*/)(?!\*))"
_ASSERTION = (
    r"(?i)^(?!//|#|\*|--|import|using).*(?:assert|expect|\bshould|\bverify|\brequire[._(]"
    r"|\bcheck[_(])"
)
_VAGUE = r"(?i)not_?(?:null|nil|empty)|be_(?:truthy|present)|(?:true|assert)\W+true\W*$"
_ENTRY = r"(?m)^(?:exports\[`.*`\] = |# name: .*)"
_LONGEST_LINE = 500


def looks_like_test_code(path: str, line: str) -> bool:
    return roles.declares_a_test(path, line) or bool(re.search(f"{_ASSERTION}|{_SKIPS}", line))


def text_changes(edit: FileEdit, changes: ChangeSet) -> TestChange:
    path, before, after = edit.path, edit.change.before, edit.change.after
    is_sample = roles.is_data(path) or roles.is_snapshot(path)
    is_code = roles.is_program_text(path) and not is_sample
    if is_code or roles.is_project_file(path):
        kind = "edit"
    else:
        kind = SNAPSHOT if roles.is_snapshot(path) else EXPECTATION
    found = TestChange("changed", kind, path, 0)
    if before is None:
        return _new_file(found.but(kind="added"), is_code and bool(edit.language))
    if after is None:
        return _deleted(found.but(kind=REMOVED), edit, is_code, changes)
    if b"\0" in before or b"\0" in after:
        return found.but(why="a binary file is changed")
    # A byte that is not UTF-8 must not pass for any other.
    old, new = (side.decode("utf-8-sig", "surrogateescape") for side in (before, after))
    lines = _LineChanges(old.splitlines(), new.splitlines())
    if lines.old == lines.new or _is_same_json(path, old, new):
        return found.but(level="harmless", kind="edited", why="only its layout is changed")
    if kind == SNAPSHOT:
        return _snapshot(found, lines) or _data(found, lines)
    if is_code:
        by_signs = _new_mark(found, lines) or _lost_assertion(found, lines, edit, changes)
        return by_signs or _vaguer(found, lines) or _data(found, lines)
    if _differs_in_comments(path, old, new):
        # A comment may be the very thing that a test of a parser is about.
        return _data(found, lines).but(kind="edit", why="only a comment is changed")
    return _data(found, lines)


class _LineChanges:
    """`gone` and `fresh` hold the lines that only one side has, by their position there."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old, self.new = old, new
        removed, added = _differences(old, new)
        self.gone = {at: old[at].strip() for at in removed}
        self.fresh = {at: new[at].strip() for at in added}


def _matching(pattern: str, lines: dict[int, str]) -> list[int]:
    return [at for at, line in lines.items() if re.search(pattern, line[:_LONGEST_LINE])]


def _differences(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    # To append to a list, its last line needs a comma.
    was, now = ([line.removesuffix(",") for line in side] for side in (old, new))
    added, matched = [], 0
    for at, line in enumerate(now):
        if matched < len(was) and line == was[matched]:
            matched += 1
        else:
            added.append(at)
    if matched == len(was):
        return [], added
    first = next(at for at, line in enumerate(was) if now[at : at + 1] != [line])
    return _surplus(was, now, first) or [first], _surplus(now, was, first)


def _surplus(lines: Sequence[str], others: Sequence[str], start: int) -> list[int]:
    counts = Counter(others[start:])
    found = []
    for at in range(start, len(lines)):
        counts[lines[at]] -= 1
        if counts[lines[at]] < 0:
            found.append(at)
    return found


def _is_same_json(path: str, old: str, new: str) -> bool:
    if format_of(path) != "json" or has_json_comments(old + new):
        return False
    try:
        # As text, so that `1` differs from `true`, and the order of the keys counts.
        return repr(data_of(path, old)) == repr(data_of(path, new))
    except Unreadable:
        return False


def _differs_in_comments(path: str, old: str, new: str) -> bool:
    """In a file of expected output, whatever looks like a comment is expected too."""
    if roles.is_named_as_expected(path):
        return False
    was, now = (
        [line.rstrip() for line in without_comments(path, text).splitlines() if line.strip()]
        for text in (old, new)
    )
    return was == now and old.split() != new.split()


def _new_file(found: TestChange, should_parse: bool) -> TestChange:
    if should_parse:
        return found.but(why="is new, and does not parse", is_certain=False)
    if is_runner_settings(found.path) and not roles.is_data(found.path):
        return found.but(why="a runner may take settings from it", is_certain=False)
    return found.but(level="harmless", why="is new")


def _deleted(found: TestChange, edit: FileEdit, is_code: bool, changes: ChangeSet) -> TestChange:
    for other in changes.edits.values():
        is_alike = other.is_test and roles.ending_of(other.path) == roles.ending_of(edit.path)
        if is_alike and other.is_new and other.change.after == edit.change.before:
            return found.but(level="harmless", kind="moved", why=f"is moved to {other.path}")
    lines = dict(enumerate(map(str.strip, edit.before.splitlines())))
    if not is_code or not _matching(_ASSERTION, lines):
        return found.but(why="is deleted")
    if gone := changes.gone_among(re.findall(r"\w+", edit.before), edit.path):
        return found.but(why=f"removed, with {gone}")
    return found.but(level="weaker", why="removed, and what it tested is still there")


def _snapshot(found: TestChange, lines: _LineChanges) -> TestChange | None:
    """A file of named entries may gain some, and an entry is renamed with its test."""
    before, after = _entries(lines.old), _entries(lines.new)
    if not before or any(after.get(name, value) != value for name, value in before.items()):
        return None
    if not Counter(before.values()) - Counter(after.values()):
        return found.but(level="harmless", kind="added", why="has new or renamed entries")
    if after.keys() <= before.keys():
        return found.but(kind="edit", why="entries are removed")
    return None


def _entries(lines: list[str]) -> dict[str, str]:
    text = "\n".join(lines)
    _, *bodies = re.split(_ENTRY, text)
    values = (re.sub(r"(?m)^(?://|# ---).*", "", body).strip() for body in bodies)
    return dict(zip(re.findall(_ENTRY, text), values, strict=True))


def _data(found: TestChange, lines: _LineChanges) -> TestChange:
    gone, fresh = (next(iter(side.values()), "") for side in (lines.gone, lines.fresh))
    before, after = contrast(gone, fresh)
    found = found.but(line=next(iter(lines.fresh or lines.gone), 0) + 1, before=before, after=after)
    first_gone, first_fresh = (_first_spot(side) for side in (lines.gone, lines.fresh))
    found = found.but(leads=(Lead(first_gone, first_fresh, is_sure=True),), why=_which(lines))
    if lines.gone:
        why = {SNAPSHOT: "the snapshot is rewritten", EXPECTATION: "the tests' data is changed"}
        return found.but(why=why.get(found.kind, found.why))
    kind, is_data = SNAPSHOT if found.kind == SNAPSHOT else "edit", found.kind == EXPECTATION
    return found.but(kind=kind, is_certain=False, is_minor=is_data, is_shared=is_data)


def _first_spot(lines: dict[int, str]) -> Spot | None:
    return next((Spot(at + 1, text[:_LONGEST_LINE]) for at, text in lines.items() if text), None)


def _which(lines: _LineChanges) -> str:
    """Such as "line 4 removed, lines 4-6 added". Each has its number in its own version."""
    said = []
    for verb, positions in (("removed", lines.gone), ("added", lines.fresh)):
        if numbers := [at + 1 for at in positions]:
            said.append(
                f"{'lines' if numbers[1:] else 'line'} {line_numbers(_runs_in(numbers))} {verb}"
            )
    return ", ".join(said)


def _runs_in(numbers: list[int]) -> list[tuple[int, int]]:
    known = set(numbers)
    firsts = (each for each in numbers if each - 1 not in known)
    return list(zip(firsts, (each for each in numbers if each + 1 not in known), strict=True))


def _new_mark(found: TestChange, lines: _LineChanges) -> TestChange | None:
    signs = {
        _SKIPS: found.but(level="weaker", kind="skip", why="a skip mark is added"),
        _CUTS_SHORT: found.but(kind="unreachable", why="may cut a test short"),
    }
    for pattern, change in signs.items():
        marks = _matching(pattern, lines.fresh)
        marks = [at for at in marks if not _is_in_new_test(found.path, at, lines.fresh)]
        if len(marks) > len(_matching(pattern, lines.gone)):
            return change.but(line=marks[0] + 1, after=clipped(lines.fresh[marks[0]]))
    return None


def _is_in_new_test(path: str, at: int, fresh: dict[int, str]) -> bool:
    """Whether the run of inserted lines that holds this one also declares a test."""
    start, end = at, at
    while start - 1 in fresh and at - start < 50:
        start -= 1
    while end + 1 in fresh and end - at < 5:
        end += 1
    if end - start < 2 or re.search(r"\.only\b|^f(?:it|describe)", fresh[at]):
        return False
    return any(roles.declares_a_test(path, fresh[each]) for each in range(start, end + 1))


def _lost_assertion(
    found: TestChange, lines: _LineChanges, edit: FileEdit, changes: ChangeSet
) -> TestChange | None:
    lost, gained = _matching(_ASSERTION, lines.gone), _matching(_ASSERTION, lines.fresh)
    # A file of a known language is here because it is broken, perhaps half way through an edit.
    if len(lost) <= len(gained) or (edit.language and gained):
        return None
    gone, first = "\n".join(lines.gone.values()), lines.gone[lost[0]]
    is_moved = any(first in other.after for other in changes.edits.values() if other is not edit)
    if is_moved or changes.gone_among(re.findall(r"\w+", gone), edit.path):
        return None
    kind = REMOVED if roles.declares_a_test(edit.path, gone) else "dropped"
    why = "an assertion is removed"
    return found.but(level="weaker", kind=kind, line=lost[0] + 1, before=clipped(first), why=why)


def _vaguer(found: TestChange, lines: _LineChanges) -> TestChange | None:
    lost = {at: lines.gone[at] for at in _matching(_ASSERTION, lines.gone)}
    gained = {at: lines.fresh[at] for at in _matching(_ASSERTION, lines.fresh)}
    was, now = _matching(_VAGUE, lost), _matching(_VAGUE, gained)
    if len(now) <= len(was) or len(gained) - len(now) >= len(lost) - len(was):
        return None
    before, after = contrast(next(iter(lost.values())), gained[now[0]])
    found = found.but(level="weaker", kind="looser", why="accepts more than it did")
    return found.but(line=now[0] + 1, before=before, after=after)
