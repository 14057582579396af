"""A three-way merge by lines, for laying other people's changes over a trusted version."""

from __future__ import annotations

import difflib


class Conflict(Exception):
    """Both sides changed the same lines."""


def _edits(base: list[bytes], side: bytes) -> set[tuple[int, int, bytes]]:
    lines = side.splitlines(keepends=True)
    return {
        (start, end, b"".join(lines[first:last]))
        for tag, start, end, first, last in difflib.SequenceMatcher(None, base, lines).get_opcodes()
        if tag != "equal"
    }


def merge(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """`ours` with the change from `base` to `theirs`. None stands for no such file."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if base is None or ours is None or theirs is None:
        raise Conflict
    lines = base.splitlines(keepends=True)
    merged, done = [], 0
    for start, end, text in sorted(_edits(lines, ours) | _edits(lines, theirs)):
        if start < done:
            raise Conflict
        merged += [*lines[done:start], text]
        done = end
    return b"".join([*merged, *lines[done:]])
