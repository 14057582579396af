"""The one search for tampering, in test code and in source code."""

from __future__ import annotations

import re
from collections import Counter

from gate.languages.table import loaded_by
from gate.review.functions import placed_nodes
from gate.review.tampering import assertions, exits
from gate.review.tampering.equality import always_equal
from gate.review.tampering.file import SuspectFile
from gate.syntax.node import Body

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.changes import TestChange
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.syntax.node import Node

_PACKAGE = "gate.review.tampering"
_HINT = f"{exits.HINT}|{assertions.HINT}"


def tampering_by_tests(edits: Sequence[FileEdit], changes: ChangeSet) -> Iterator[TestChange]:
    """What test code does, for the protection of tests. Each of these files can be read."""
    for edit in edits:
        if not edit.is_deleted:
            found = [
                edit.finding("weaker", "harness", line, why)
                for line, why, is_in_tests in _forcing(edit, changes)
                if is_in_tests
            ]
            found += [e.but(kind="always-true") for e, own in always_equal(edit, changes) if own]
            found += _newly_focused(SuspectFile(edit, changes))
            yield from _one_for_each_cause([*found, *_of_language(edit, changes)], edit)


def _newly_focused(file: SuspectFile) -> Iterator[TestChange]:
    already_focused = len(file.old.focused) if file.old else 0
    for each in file.source.focused[already_focused:]:
        found = file.weaker("skip", each, "a focused test switches the others off")
        yield found.but(after=each.text or ".only")


def tampering_by_new_files(edits: Sequence[FileEdit], changes: ChangeSet) -> Iterator[TestChange]:
    """A file can take a module's place by its name alone, even one that is compiled."""
    for edit in edits:
        language = loaded_by(edit.path)
        module = language.module_in(_PACKAGE) if edit.is_new and language else None
        if module and hasattr(module, "new_file_findings"):
            yield from module.new_file_findings(edit.path, changes)


def forced_green(edit: FileEdit, changes: ChangeSet) -> Iterator[TestChange]:
    """The same search as a shortcut, for source and for tests that no rule reviews."""
    found = [
        edit.finding("weaker", "forced-green", line, why, after=edit.added.get(line, ""))
        for line, why, _ in _forcing(edit, changes)
    ]
    found += [each for each, _ in always_equal(edit, changes)]
    yield from _one_for_each_cause(found, edit)


def _one_for_each_cause(found: Sequence[TestChange], edit: FileEdit) -> Iterator[TestChange]:
    """The first `weaker` finding in a place stands for all the others there."""
    causes = [edit.cause_at(each.line) for each in found]
    worst: dict[str, TestChange] = {}
    for cause, each in zip(causes, found, strict=True):
        if each.level == "weaker":
            worst.setdefault(cause, each)
    return (e for cause, e in zip(causes, found, strict=True) if worst.get(cause, e) is e)


def _forcing(edit: FileEdit, changes: ChangeSet) -> Iterator[tuple[int, str, bool]]:
    """The line of each new way to force a result, what it does, and whether it is test code."""
    if dropped := exits.dropped_status(edit):
        yield (*dropped, edit.is_test)
    if not (found := list(_sites(SuspectFile(edit, changes)))):
        return
    # A statement that is only reworded did the same before.
    known = Counter(why for _, why, _ in _sites(SuspectFile(edit, changes, is_old=True)))
    for line, why, is_in_tests in sorted(found, key=lambda site: site[0] in edit.added):
        known[why] -= 1
        is_moved = line in edit.added and not changes.is_new_line(edit, line)
        # What a file has for itself reaches further when it is moved to one that holds tests.
        if known[why] < 0 and not (is_moved and (edit.is_new or not is_in_tests)):
            yield line, why, is_in_tests


def _sites(file: SuspectFile) -> Iterator[tuple[int, str, bool]]:
    if not re.search(_HINT, file.text):
        return
    for node, around in placed_nodes(file.tree, _cannot_matter):
        if node.kind in ("call", "raise", "assign", "function"):
            why = assertions.disarming(node, around, file) or exits.forcing(node, around, file)
            if why:
                yield node.line, why, file.is_in_tests((*around, node))


def _cannot_matter(node: Node) -> bool:
    """Most functions are then never read."""
    if isinstance(node, Body):
        return not re.search(_HINT.encode(), node.source)
    return node.kind == "doctest"


def _of_language(edit: FileEdit, changes: ChangeSet) -> Iterable[TestChange]:
    if not (module := edit.language and edit.language.module_in(_PACKAGE)):
        return []
    findings = module.findings
    found: list[TestChange] = list(findings(SuspectFile(edit, changes)))
    if not found or edit.is_new:
        return found
    known = Counter(each.why for each in findings(SuspectFile(edit, changes, is_old=True)))
    fresh = []
    for each in found:
        known[each.why] -= 1
        if known[each.why] < 0:
            fresh.append(each)
    return fresh
