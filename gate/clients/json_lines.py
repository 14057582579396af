"""Spreads a JSON object or list that stands on one line over several, and folds it up again.

A formatter keeps a container on one line only while all of it fits there.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gate.clients.json_edit import Layout, Node, margin_at, outline

if TYPE_CHECKING:
    from gate.clients.hook_format import Place

    # A container's place, and the text before, between and after its members.
    Fold = tuple[Sequence[str | int], list[str]]


def unfold(text: str, place: Place, layout: Layout) -> str:
    """Give each member a line of its own, if the container now has only one line."""
    node = outline(text).find(place)
    if not node or not _is_folded(text, node):
        return text
    outer = layout.newline + margin_at(text, node.opening)
    inner = outer + layout.step
    return _with_gaps(text, node, [inner, *(f",{inner}" for _ in node.children[1:]), outer])


def unfold_overflow(before: str, after: str, layout: Layout) -> str:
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


def _folded(text: str) -> dict[Place, Node]:
    """Return the containers that stand on one line, the outer ones first."""
    nodes: list[tuple[Place, Node]] = [((), outline(text))]
    for place, node in nodes:
        nodes += [((*place, child.key), child) for child in node.children if child.children]
    return {place: node for place, node in nodes if _is_folded(text, node)}


def _is_folded(text: str, node: Node) -> bool:
    source = text[node.opening : node.end]
    has_one_line = "\n" not in source and "\r" not in source
    return bool(node.children) and has_one_line and not _has_comment(text, node)


def _has_comment(text: str, node: Node) -> bool:
    return any("/" in gap for gap in _gaps(text, node))


def _fits(text: str, node: Node, layout: Layout) -> bool:
    end = node.end + 1 if text.startswith(",", node.end) else node.end
    # No more than this can matter, however long the line is.
    line = text[max(end - layout.width - 1, 0) : end].splitlines()[-1]
    return len(line.expandtabs(layout.tab_width)) <= layout.width


def _gaps(text: str, node: Node) -> list[str]:
    starts = [node.opening + 1, *(child.end for child in node.children)]
    ends = [*(child.start for child in node.children), node.end - 1]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _with_gaps(text: str, node: Node, gaps: list[str]) -> str:
    members = [text[child.start : child.end] for child in node.children]
    inside = "".join(gap + member for gap, member in zip(gaps, [*members, ""], strict=True))
    return text[: node.opening + 1] + inside + text[node.end - 1 :]
