"""Matches paths against compiled globs. The warm hook uses it, so it imports no library."""

from __future__ import annotations

import re

from gate.paths import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Protocol, TypeVar

    class CompiledGlob(Protocol):
        regex: str
        needle: str

    class HasPaths(Protocol):
        @property
        def paths(self) -> Sequence[CompiledGlob]: ...
        @property
        def except_(self) -> Sequence[CompiledGlob]: ...

    Glob = TypeVar("Glob", bound=CompiledGlob)

_compiled: dict[tuple[str, bool], re.Pattern[str]] = {}


def literal_part(pattern: str) -> str:
    """Return text that every matching path contains.

    Most paths lack that text, and then the glob's expression need not be compiled at all.
    """
    before_classes = re.split(r"[\[\\]", composed(pattern))[0]
    return max((part.strip() for part in re.split(r"[*?/]", before_classes)), key=len)


def first_match(globs: Iterable[Glob], path: str, ignore_case: bool = False) -> Glob | None:
    """Return the first glob that matches `path`, which is relative to the root and uses `/`."""
    path = composed(path)
    for glob in globs:
        if glob.needle in path or (ignore_case and glob.needle.lower() in path.lower()):
            key = (glob.regex, ignore_case)
            if key not in _compiled:
                # With DOTALL, a line break in a folder's name does not hide the files below it.
                _compiled[key] = re.compile(glob.regex, re.S | (re.I if ignore_case else 0))
            if _compiled[key].search(path):
                return glob
    return None


def names_path(rule: HasPaths, path: str, ignore_case: bool = False) -> bool:
    return bool(first_match(rule.paths, path, ignore_case)) and not first_match(
        rule.except_, path, ignore_case
    )


def covers(rule: HasPaths, path: str, ignore_case: bool = False) -> bool:
    """Say whether the rule names the path, or a link that leads to it.

    `gate.tracking.links` gives a rule its `links`. The link itself is covered too, so that it
    cannot be pointed elsewhere, but it is no secret if it only leads to a folder of them.
    """
    if names_path(rule, path, ignore_case):
        return True
    links = vars(rule).get("links")
    if not links:
        return False
    if path in links:
        return not getattr(rule, "secret", False)
    return any(names_path(rule, name, ignore_case) for name in linked_names(links, path))


def linked_names(links: Mapping[str, str], path: str) -> list[str]:
    """List the other names that a path has through `links`, which maps a link to its target."""
    inside = ((link, to) for link, to in links.items() if f"{path}/".startswith(f"{to}/"))
    return [link + path[len(to) :] for link, to in inside]
