"""Counts the changes that nobody would open a file for."""

from __future__ import annotations

from gate.rules.receipt.details import path_and_line
from gate.text import many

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
    shared = {path_and_line(each) for each in set_up if each.is_shared}
    places = [many(len(tests), "test", "tests")]
    places += [many(len(shared), "helper or fixture", "helpers or fixtures")]
    clauses = [f"Set-up changed in {' and '.join(filter(None, places))}"] if set_up else []
    if silenced:
        clauses.append(f"{many(silenced, 'warning is', 'warnings are')} silenced")
    return f"{', and '.join(clauses)}." if clauses else ""
