"""Edits valid JSON, which may have comments, as text. Whatever is not edited keeps its bytes.

A formatter keeps an object or a list on one line only while all of it fits there. So a container
that gains members is unfolded over several lines, and is folded again when they go.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gate.clients.hooks.hook_format import BOM, COMMENT

if TYPE_CHECKING:
    from gate.clients.hooks.hook_format import Place

    # A container's place, and the text before, between and after its members.
    Fold = tuple[Sequence[str | int], list[str]]

_BETWEEN = re.compile(rf"(?:[ \t\r\n,:{BOM}]+|{COMMENT})*+")
_scalar_at = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class JsonLayout:
    """How to lay out a text that does not show it by itself."""

    step: str = "  "
    newline: str = "\n"
    width: int = 80
    tab_width: int = 2

    def of(self, text: str) -> JsonLayout:
        step = re.search(r'[\r\n](?P<margin>[ \t]+)"', text)
        newline = re.search(r"\r\n|\n|\r", text)
        return JsonLayout(
            step["margin"] if step else self.step,
            newline.group() if newline else self.newline,
            self.width,
            self.tab_width,
        )


@dataclass
class JsonNode:
    key: str | int
    start: int  # of its key, if it has one
    opening: int  # of its value
    end: int = 0
    children: list[JsonNode] = field(default_factory=list)

    def find(self, place: Place) -> JsonNode | None:
        """Of two equal keys the last counts, as it does for the client."""
        if not place:
            return self
        key, *rest = place
        child = next((each for each in reversed(self.children) if each.key == key), None)
        return child.find(tuple(rest)) if child else None


def outline(text: str) -> JsonNode:
    """Where each value stands. A loop, since JSON may nest deeper than Python recurses."""
    top = JsonNode("", 0, 0)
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
        node = JsonNode(key, start, at)
        parent.children.append(node)
        if text[at] in "[{":
            stack.append(node)
            at += 1
        else:
            _, at = _scalar_at(text, at)
            node.end = at
    return top.children[0]


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text) or not text.removeprefix(BOM).strip()


def repeated_keys(root: JsonNode) -> Iterator[JsonNode]:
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


def append(text: str, parent: JsonNode, key: str | None, value: object, layout: JsonLayout) -> str:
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


def remove(text: str, parent: JsonNode, child: JsonNode) -> str:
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


def replace(text: str, node: JsonNode, source: str) -> str:
    return text[: node.opening] + source + text[node.end :]


def unfold(text: str, place: Place, layout: JsonLayout) -> str:
    """Give each member a line of its own, if the container now has only one line."""
    node = outline(text).find(place)
    if not node or not _is_folded(text, node):
        return text
    outer = layout.newline + margin_at(text, node.opening)
    inner = outer + layout.step
    return _with_gaps(text, node, [inner, *(f",{inner}" for _ in node.children[1:]), outer])


def unfold_overflow(before: str, after: str, layout: JsonLayout) -> str:
    """Unfold what an edit has pushed past the width. Even one more comma can do that."""
    fitted = {place for place, node in _folded(before).items() if _fits(before, node, layout)}
    while True:
        nodes = _folded(after).items()
        too_wide = [p for p, node in nodes if p in fitted and not _fits(after, node, layout)]
        if not too_wide:
            return after
        after = unfold(after, too_wide[0], layout)


def folds_undone(before: str, after: str) -> list[Fold]:
    """Return what `fold_again` needs to give the containers their earlier form."""
    kept = _folded(after)
    return [(p, _gaps(before, node)) for p, node in _folded(before).items() if p not in kept]


def fold_again(text: str, folds: Iterable[Fold]) -> str:
    """A container stays as it is if it has since gained or lost a member, or gained a comment."""
    for place, gaps in folds:
        node = outline(text).find(tuple(place))
        if node and len(node.children) + 1 == len(gaps) and not _has_comment(text, node):
            text = _with_gaps(text, node, gaps)
    return text


def _folded(text: str) -> dict[Place, JsonNode]:
    """Return the containers that stand on one line, the outer ones first."""
    nodes: list[tuple[Place, JsonNode]] = [((), outline(text))]
    for place, node in nodes:
        nodes += [((*place, child.key), child) for child in node.children if child.children]
    return {place: node for place, node in nodes if _is_folded(text, node)}


def _is_folded(text: str, node: JsonNode) -> bool:
    source = text[node.opening : node.end]
    has_one_line = "\n" not in source and "\r" not in source
    return bool(node.children) and has_one_line and not _has_comment(text, node)


def _has_comment(text: str, node: JsonNode) -> bool:
    return any("/" in gap for gap in _gaps(text, node))


def _fits(text: str, node: JsonNode, layout: JsonLayout) -> bool:
    end = node.end + 1 if text.startswith(",", node.end) else node.end
    # No more than this can matter, however long the line is.
    line = text[max(end - layout.width - 1, 0) : end].splitlines()[-1]
    return len(line.expandtabs(layout.tab_width)) <= layout.width


def _gaps(text: str, node: JsonNode) -> list[str]:
    starts = [node.opening + 1, *(child.end for child in node.children)]
    ends = [*(child.start for child in node.children), node.end - 1]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _with_gaps(text: str, node: JsonNode, gaps: list[str]) -> str:
    members = [text[child.start : child.end] for child in node.children]
    inside = "".join(gap + member for gap, member in zip(gaps, [*members, ""], strict=True))
    return text[: node.opening + 1] + inside + text[node.end - 1 :]
