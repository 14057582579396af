"""Gives the arguments of Rust's formatting macros one order, however their gaps name them."""

from __future__ import annotations

import re
from itertools import count

from gate.syntax.node import Node

# Which argument of each formatting macro is its pattern.
_PATTERN_PLACES = {"format": 0, "format_args": 0, "write": 1, "writeln": 1}


def in_order(macro: str, given: list[Node]) -> list[Node]:
    at = _PATTERN_PLACES.get(macro, len(given))
    if at >= len(given):
        return given
    return [*given[:at], *_by_place(given[at], given[at + 1 :])]


def _by_place(pattern: Node, given: list[Node]) -> list[Node]:
    """The arguments of `format!`, with one for each gap and no names in the gaps."""
    if pattern.kind != "string" or re.search(r"\{[^{}]*[$*]", pattern.text):
        return [pattern, *given]
    values = {str(at): each for at, each in enumerate(given)}
    values |= {each.target.text: each.value for each in given if each.kind == "assign"}
    places, found = count(), []

    def unnamed(gap: re.Match[str]) -> str:
        if gap[0] == "{{":
            return gap[0]
        name = gap[1] or str(next(places))
        value = values.get(name) or Node("name", name, (), pattern.line)
        # The macro borrows each argument itself.
        found.append(value.operand if (value.kind, value.text) == ("unary", "&") else value)
        return "{"

    text = re.sub(r"\{\{|\{(\w*)", unnamed, pattern.text)
    return [Node("string", text, (), pattern.line), *found]
