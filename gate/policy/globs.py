"""Matches paths against compiled globs, without pathspec."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.policy.schema import ContentRule, Glob, ProtectRule

_compiled: dict[tuple[str, bool], re.Pattern[str]] = {}


def literal_part(pattern: str) -> str:
    """Text that every matching path holds. Testing for it saves compiling most expressions."""
    before_classes = re.split(r"[\[\\]", pattern)[0]
    return max((part.strip() for part in re.split(r"[*?/]", before_classes)), key=len)


def first_match(globs: Iterable[Glob], path: str, ignore_case: bool = False) -> Glob | None:
    """The first glob that matches `path`, which is relative to the root and uses `/`."""
    for glob in globs:
        if glob.needle in path or (ignore_case and glob.needle.lower() in path.lower()):
            key = (glob.regex, ignore_case)
            if key not in _compiled:
                # DOTALL, since a newline in a folder's name must not hide what is below it.
                _compiled[key] = re.compile(glob.regex, re.S | (re.I if ignore_case else 0))
            if _compiled[key].search(path):
                return glob
    return None


def covers(rule: ProtectRule | ContentRule, path: str, ignore_case: bool = False) -> bool:
    return bool(first_match(rule.paths, path, ignore_case)) and not first_match(
        rule.except_, path, ignore_case
    )
