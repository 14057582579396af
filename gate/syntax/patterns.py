"""Reads the patterns of `format`, `%` and `Sprintf` into their texts and the values between."""

from __future__ import annotations

import re
from itertools import count

from gate.syntax.node import Node, value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# A gap that has no `key` takes the next value. Anything that is `unread` spoils the pattern.
BRACES = (
    r"(?P<escaped>\{\{|\}\})|\{(?P<key>\w*)(?P<fields>(?:\.\w+)*)(?P<form>(?:![rsa])?(?::[^{}]*)?)\}"
    r"|(?P<unread>[{}])"
)
PERCENT = (
    r"(?P<escaped>%%)|%(?:\((?P<key>\w+)\)|\[(?P<place>[1-9])\])?"
    r"(?P<flags>[-+#]*)(?P<width>\d*(?:\.\d+)?)(?P<verb>[a-zA-Z])|(?P<unread>%)"
)
# These leave a value as it would be written anyway.
_PLAIN_FORMS = ("", ":", ":s", ":d", "!s")


def pieces_of(pattern: Node, gaps: str, values: Mapping[str, Node]) -> list[Node] | None:
    """`values` holds each value by its name or its place. None unless the pattern uses them all."""
    if pattern.kind != "string":
        return None
    pieces, used, places, end = [], set(), count(), 0
    for gap in re.finditer(gaps, pattern.text):
        pieces.append(Node("string", pattern.text[end : gap.start()]))
        end, found = gap.end(), gap.groupdict()
        if found["escaped"]:
            pieces.append(Node("string", found["escaped"][0]))
            continue
        key = str(int(found["place"]) - 1) if found.get("place") else found["key"]
        key = key or str(next(places))
        if found["unread"] or key not in values:
            return None
        used.add(key)
        value = values[key]
        for name in found.get("fields", "").split(".")[1:]:
            value = Node("member", name, [value], value.line)
        pieces.append(formatted(value, found["form"] if "form" in found else _form_of(gap)))
    return [*pieces, Node("string", pattern.text[end:])] if used == values.keys() else None


def _form_of(gap: re.Match[str]) -> str:
    """What Python's `format` would write for a gap such as `%-5s`."""
    flags, width, verb = gap["flags"], gap["width"], gap["verb"]
    if not flags + width and verb in "svdir":
        return "!r" if verb == "r" else ""
    side = ">" if verb == "s" else ""
    if "-" in flags:
        side = "<"
    return f":{side}{flags.replace('-', '')}{width}{verb}"


def formatted(value: Node, form: str) -> Node:
    """A value as a piece of a template. `form` is as in an f-string, such as `!r` or `:.2f`."""
    if form in _PLAIN_FORMS:
        return value
    if value.kind in ("string", "number"):
        if form == "!r":
            return Node("string", repr(value_of(value)), (), value.line)
        # Every language agrees on these. Rust's `.2` is not Python's.
        if re.fullmatch(r":(?:.?[<>^])?\+?\d{0,2},?(?:(?:\.\d\d?)?[f%]|[sdxX]?)", form):
            try:
                return Node("string", format(value_of(value), form[1:]), (), value.line)
            except (ValueError, OverflowError):
                pass
    return Node("formatted", form.removesuffix("d").removesuffix("s"), [value], value.line)
