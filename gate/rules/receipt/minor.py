"""Counts the changes that nobody would open a file for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.changes import TestChange


def apart(changes: Sequence[TestChange]) -> tuple[list[TestChange], list[TestChange]]:
    """Those that are worth an item, and those that are only counted."""
    minor = [each for each in changes if each.is_minor and each.level == "changed"]
    counted = set(map(id, minor))
    return [each for each in changes if id(each) not in counted], minor


def counted(minor: Sequence[TestChange]) -> str:
    """Such as "Set-up changed in 6 tests, and 1 warning is silenced." It is "" for none."""
    silenced = sum(each.kind == "suppression" for each in minor)
    set_up = [each for each in minor if each.kind != "suppression"]
    tests = {(each.path, each.full_name) for each in set_up if not each.is_shared}
    files = {(each.quoted_from or (each.path,))[0] for each in set_up if each.is_shared}
    clauses = []
    if tests:
        clauses.append(f"set-up changed in {_many(len(tests), 'test')}")
    if files:
        clauses.append(f"helpers or fixtures changed in {_many(len(files), 'file')}")
    if silenced:
        clauses.append(f"{_many(silenced, 'warning')} {'are' if silenced > 1 else 'is'} silenced")
    if clauses[1:]:
        clauses[-1] = f"and {clauses[-1]}"
    return f"{', '.join(clauses).capitalize()}." if clauses else ""


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' if count > 1 else ''}"
