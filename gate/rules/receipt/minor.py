"""Counts the changes that nobody would open a file for."""

from __future__ import annotations

import re

from gate.rules.receipt.details import path_and_line
from gate.text import many, one_line, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.changes import TestChange

# The rules that a suppression names, as in `//nolint:errcheck` or `#[allow(dead_code)]`.
_RULES = r"(?:noqa:|nolint:|-line |disable ?=|ignore\[|allow\() ?([\w@/:-]+(?:, ?[\w@/:-]+)*)"
_LONGEST_NAMES = 48


def apart(changes: Sequence[TestChange]) -> tuple[list[TestChange], list[TestChange]]:
    """Those that are worth an item, and those that are only counted."""
    minor = [each for each in changes if each.is_minor and each.level == "changed"]
    counted = set(map(id, minor))
    return [each for each in changes if id(each) not in counted], minor


def counted(minor: Sequence[TestChange], has_room: bool = False) -> str:
    """Such as "Set-up changed in 6 tests, and 1 warning is silenced." It is "" for none.

    A count that stands alone `has_room` to say where, or which warnings.
    """
    silenced = [each for each in minor if each.kind == "suppression"]
    set_up = [each for each in minor if each.kind != "suppression"]
    clauses = []
    if set_up:
        tests = {(each.path, each.full_name) for each in set_up if not each.is_shared}
        shared = {path_and_line(each) for each in set_up if each.is_shared}
        places = [many(len(tests), "test", "tests")]
        places += [many(len(shared), "helper or fixture", "helpers or fixtures")]
        files = (path_and_line(each)[0].rpartition("/")[2] for each in set_up)
        where = _in_brackets(files) if has_room else ""
        clauses.append(f"Set-up changed in {' and '.join(filter(None, places))}{where}")
    if silenced:
        named = [re.search(_RULES, each.after) for each in silenced]
        rules = (rule.strip() for found in named if found for rule in found[1].split(","))
        which = _in_brackets(rules) if has_room and all(named) else ""
        clauses.append(f"{many(len(silenced), 'warning is', 'warnings are')} silenced{which}")
    return f"{', and '.join(clauses)}." if clauses else ""


def _in_brackets(names: Iterable[str]) -> str:
    text = redact(one_line(", ".join(dict.fromkeys(names))))
    return f" ({text})" if len(text) <= _LONGEST_NAMES else ""
