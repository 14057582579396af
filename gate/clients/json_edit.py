"""Edits valid JSON, which may have comments, as text. Whatever is not edited keeps its bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gate.clients.hook_format import BOM, COMMENT

if TYPE_CHECKING:
    from gate.clients.hook_format import Place

_BETWEEN = re.compile(rf"(?:[ \t\r\n,:{BOM}]+|{COMMENT})*+")
_scalar_at = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Layout:
    """How to lay out a text that does not show it by itself."""

    step: str = "  "
    newline: str = "\n"
    width: int = 80
    tab_width: int = 2

    def of(self, text: str) -> Layout:
        step = re.search(r'[\r\n]([ \t]+)"', text)
        newline = re.search(r"\r\n|\n|\r", text)
        return Layout(
            step[1] if step else self.step,
            newline[0] if newline else self.newline,
            self.width,
            self.tab_width,
        )


@dataclass
class Node:
    key: str | int
    start: int  # of its key, if it has one
    opening: int  # of its value
    end: int = 0
    children: list[Node] = field(default_factory=list)

    def find(self, place: Place) -> Node | None:
        """Of two equal keys the last counts, as it does for the client."""
        if not place:
            return self
        child = next((each for each in reversed(self.children) if each.key == place[0]), None)
        return child.find(place[1:]) if child else None


def outline(text: str) -> Node:
    """Where each value stands. A loop, since JSON may nest deeper than Python recurses."""
    top = Node("", 0, 0)
    stack, at = [top], 0
    while len(stack) > 1 or not top.children:
        start = at = _skip(text, at)
        if text[at] in "]}":
            at = stack.pop().end = at + 1
            continue
        parent = stack[-1]
        key: str | int = len(parent.children)
        if parent is not top and text[parent.opening] == "{":
            key, at = _scalar_at(text, at)
            at = _skip(text, at)
        node = Node(key, start, at)
        parent.children.append(node)
        if text[at] in "[{":
            stack.append(node)
            at += 1
        else:
            at = node.end = _scalar_at(text, at)[1]
    return top.children[0]


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text) or not text.removeprefix(BOM).strip()


def repeated_keys(root: Node) -> Iterator[Node]:
    nodes = [root]
    for node in nodes:
        seen = set()
        for child in node.children:
            if child.key in seen:
                yield child
            seen.add(child.key)
        nodes += node.children


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    before = text[:offset].removeprefix(BOM)
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def position(text: str, place: Place) -> tuple[int, int]:
    """Of the value at `place`, or else of the nearest one that would hold it."""
    if is_blank(text):
        return 1, 1
    root = outline(text)
    nodes = (root.find(place[:length]) for length in range(len(place), -1, -1))
    return line_and_column(text, next(filter(None, nodes)).start)


def append(text: str, parent: Node, key: str | None, value: object, layout: Layout) -> str:
    """Add a last member, laid out like its neighbours. `remove` undoes this exactly."""
    newline, step = layout.newline, layout.step
    label = f"{json.dumps(key)}: " if key else ""
    if parent.children:
        last = parent.children[-1]
        gap = text[len(text[: last.start].rstrip()) : last.start]
        on_own_line = "\n" in gap or "\r" in gap
        margin = margin_at(text, last.start)
        start = end = last.end
        before, after = f",{newline}{margin}" if on_own_line else ", ", ""
    else:
        on_own_line, outer = True, margin_at(text, parent.opening)
        margin = outer + step
        start, end = parent.opening + 1, parent.end - 1
        before, after = newline + margin, newline + outer
        if text[start:end].strip():
            end, after = start, ""  # it holds a comment, which stays
    body = json.dumps(value, indent=step if on_own_line else None, ensure_ascii=False)
    return text[:start] + before + label + body.replace("\n", newline + margin) + after + text[end:]


def margin_at(text: str, offset: int) -> str:
    line = text[max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def remove(text: str, parent: Node, child: Node) -> str:
    index = parent.children.index(child)
    if index:
        start, end = parent.children[index - 1].end, child.end
    elif len(parent.children) > 1:
        start, end = child.start, parent.children[1].start
    else:
        start, end = parent.opening + 1, parent.end - 1
    around = text[start : child.start] + text[child.end : end]
    if "/" not in around:
        return text[:start] + text[end:]
    # The user's comments stay, and only the comma between them goes.
    return text[:start] + re.sub(rf"({COMMENT})|,", r"\1", around) + text[end:]


def replace(text: str, node: Node, source: str) -> str:
    return text[: node.opening] + source + text[node.end :]
