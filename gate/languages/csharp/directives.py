"""C#'s `#if`, which may stand around any lines at all."""

from __future__ import annotations

import re

from gate.syntax.node import Node, opposite

_CONDITION = rb"[ \t]*#[ \t]*(if|elif|else|endif)\b([^/]*)"
_DIRECTIVE = rb"[ \t]*#[ \t]*(?:if|elif|else|endif|(?:end)?region|pragma|nullable|define|undef)\b"


class Preprocessor:
    """A file without its directives, and the conditions under which each line is compiled."""

    def __init__(self, source: bytes) -> None:
        self.lines = source.split(b"\n")
        self._conditions: list[tuple[Node, ...]] = []
        self._is_alternative: list[bool] = []
        groups: list[list[Node]] = []  # for each open `#if`, what its branches have asked so far
        current: tuple[Node, ...] = ()
        for number, line in enumerate(self.lines, 1):
            if b"#" in line and (found := re.match(_CONDITION, line)):
                _follow(groups, found[1], _condition(found[2], number))
                current = tuple(each for group in groups for each in group)
            self._conditions.append(current)
            self._is_alternative.append(any(each.text == "else" for each in current))

    def conditions_at(self, row: int) -> tuple[Node, ...]:
        return self._conditions[row] if row < len(self._conditions) else ()

    def code(self, has_alternatives: bool) -> bytes:
        """With both branches of each `#if`, or else with only the first."""
        pairs = zip(self.lines, self._is_alternative, strict=True)
        kept = (b"" if is_other and not has_alternatives else line for line, is_other in pairs)
        return b"\n".join(b"" if re.match(_DIRECTIVE, line) else line for line in kept)

    def alternatives(self) -> list[str]:
        pairs = zip(self.lines, self._is_alternative, strict=True)
        return [line.strip().decode(errors="replace") for line, is_other in pairs if is_other]


def _follow(groups: list[list[Node]], word: bytes, condition: Node) -> None:
    if word == b"if":
        groups.append([condition])
    elif word == b"endif":
        del groups[-1:]
    elif groups:
        groups[-1][-1] = _otherwise(groups[-1][-1])
        if word == b"elif":
            groups[-1].append(condition)


def _otherwise(condition: Node) -> Node:
    return Node("not", "else", [condition], condition.line)


def _condition(text: bytes, line: int) -> Node:
    words = "".join(text.decode(errors="replace").split())
    for operator, kind in (("||", "or"), ("&&", "and")):
        if operator in words and "(" not in words:
            operands = (_condition(each.encode(), line) for each in words.split(operator))
            return Node(kind, "", operands, line)
    if re.fullmatch(r"!\w+", words):
        return opposite(_condition(words[1:].encode(), line))
    return Node("constant" if words in ("true", "false") else "name", words, (), line)
