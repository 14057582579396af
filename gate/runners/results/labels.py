"""Sorts the output of a launcher that runs several scripts, and puts a label before each line.

No launcher is known by name. A label is whatever stands before a runner's landmark, as in
`packages/a test: bun test v1.5.0` or `[unit] bun test v1.5.0`.
"""

from __future__ import annotations

import re
from itertools import islice

from gate.text import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    Lines = Callable[[], Iterable[str]]

_LONGEST_LINE = 2000
_MOST_LABELS = 200
_LABEL = r"(?P<label>[^\s#].{0,200}?[:\]|]) "
# With colours on, `bun run --filter` shows a box for each script, and keeps drawing them anew.
_BOX_TOP = r"(\S+ \S+) \$ \S"
_BOX_SIDE = "\u2502"
_BOX_BOTTOM = "\u2514\u2500 "
_REDRAW = "\x1b[?2026h"


def by_label(lines: Lines, landmark: str) -> Iterator[tuple[str, Iterable[str]]]:
    """The lines that have no label, and then those of each label, without it."""
    labelled = re.compile(rf"{_LABEL}(?:{landmark})")
    found = {match["label"] for line in cleaned(lines()) if (match := labelled.match(line))}
    # One such line alone is something that a test printed.
    labels = [label for label in sorted(found)[:_MOST_LABELS] if _has_several(label, lines)]
    starts = tuple(f"{label} " for label in labels)

    def others() -> Iterator[str]:
        return (line for line in cleaned(lines()) if not f"{line} ".startswith(starts))

    if not labels or any(map(re.compile(landmark).match, others())):
        yield "", others()
    for label in labels:
        yield label, _after(label, lines)


def package_in(label: str) -> str:
    """pnpm and bun label a line `PACKAGE SCRIPT:`. Other labels may name anything."""
    found = re.fullmatch(r"([\w@].*) \S+(?<!\]):", label)
    return found[1] if found else ""


def count_landmarks(lines: Iterable[str], landmark: str) -> int:
    pattern = re.compile(rf"(?:{_LABEL})?(?:{landmark})")
    return sum(1 for line in cleaned(lines) if pattern.match(line))


def cleaned(lines: Iterable[str]) -> Iterator[str]:
    """Each line, without colours. A box is given once, as last drawn, with its title as a label."""
    boxes: dict[str, list[str]] = {}
    label, is_drawing = "", False
    for line in lines:
        line = line[:_LONGEST_LINE].rstrip()
        if "\x1b" in line:
            is_drawing |= _REDRAW in line
            line = plain(line).rstrip()
        if label and line.startswith(_BOX_SIDE):
            boxes[label].append(f"{label} {line[2:]}".rstrip())
        elif label and line.startswith(_BOX_BOTTOM):
            label = ""
        elif is_drawing and (top := re.match(_BOX_TOP, line)):
            label = f"{top[1]}:"
            boxes[label] = []
        else:
            yield line
    for box in boxes.values():
        yield from box


def _after(label: str, lines: Lines) -> Iterator[str]:
    start = f"{label} "
    return (line[len(start) :] for line in cleaned(lines()) if f"{line} ".startswith(start))


def _has_several(label: str, lines: Lines) -> bool:
    return len(list(islice(_after(label, lines), 2))) == 2
