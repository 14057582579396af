"""Finds the smallest parts in which two traced values differ, and the lines that they came from."""

from __future__ import annotations

import re
from itertools import islice

from gate.changes import Lead, Spot
from gate.syntax.node import EMPTY, is_literal, walk
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.syntax.node import Node

    Pair = tuple[Node, Node]  # One of the two is EMPTY where a part has come or gone.

_MOST_STEPS = 300
_MOST_LEADS = 12
_CONVERTS = r"[A-Z]\w*|str|string|bytes|u?int\d*|float\d*|to_?(?:[sS]tring|owned)|into|from|new"
_PLAIN = ("string", "number", "constant", "regex")


def differing(old: Node, new: Node) -> Iterator[tuple[Node, Pair]]:
    """Each smallest pair of parts that differ, with the new value that holds it."""
    pending = [(EMPTY, (old, new))]
    for _ in range(_MOST_STEPS):
        if not pending:
            return
        holder, (was, now) = pending.pop()
        was, now = _value_of(was), _value_of(now)
        if was.key == now.key:
            continue
        if _label(was) == _label(now) and (was.children or now.children):
            pending += [(now, pair) for pair in reversed(_paired(was, now))]
        else:
            yield holder, (was, now)


def _value_of(node: Node) -> Node:
    return node.first if node.kind == "variable" else node


def _paired(old: Node, new: Node) -> list[Pair]:
    if len(old.children) == len(new.children) and old.kind != "table":
        return list(zip(old.children, new.children, strict=True))
    was, now = _only_in(old, new), _only_in(new, old)
    found = []
    # If a call has another number of arguments, only a keyword shows which one is which.
    for each in [e for e in was if old.kind != "call" or e.kind == "keyword" or e is old.callee]:
        if other := next((other for other in now if _label(other) == _label(each)), None):
            found.append((each, other))
            was.remove(each)
            now.remove(other)
    return found + [(each, EMPTY) for each in was] + [(EMPTY, each) for each in now]


def _only_in(node: Node, other: Node) -> list[Node]:
    known = {each.key for each in other.children}
    return [each for each in node.children if each.key not in known][:_MOST_STEPS]


def _label(node: Node) -> object:
    """What two parts must share in order to be versions of one thing."""
    if node.kind == "pair":
        return node.label.key
    if node.kind == "call":
        return node.kind, node.callee.text
    return node.kind, node.text if node.children else ""


def has_other_value(old: Node, new: Node) -> bool:
    """Whether a value that the test spells out is replaced, or a list of them has other members.

    It is False where values are only built, wrapped or passed in another way, as they are when a
    test follows a new type or signature, or moves to a fixture.
    """
    for holder, (was, now) in differing(old, new):
        if _is_plain(was) and _is_plain(now):
            return True
        if holder.kind == "list" and EMPTY in (was, now) and any(map(is_literal, (was, now))):
            return True
    return False


def _is_plain(node: Node) -> bool:
    """A member of an enumeration counts, and so does a constant that the code exports."""
    if node.kind == "member":
        return node.text[:1].isupper() and node.owner.kind in ("name", "member")
    return node.kind in _PLAIN or (node.kind == "name" and node.text.isupper())


def is_only_wrapped(old: Node, new: Node) -> bool:
    """Whether each part that differs is now put into a type, or is taken out of one."""

    def is_made_of(outer: Node, inner: Node) -> bool:
        outer = _value_of(outer)
        if outer.kind != "call" or not re.fullmatch(_CONVERTS, outer.callee.text):
            return False
        given = outer.args or outer.callee.children
        return len(given) == 1 and (given[0].key == inner.key or is_made_of(given[0], inner))

    pairs = [pair for _, pair in differing(old, new)]
    return bool(pairs) and all(is_made_of(a, b) or is_made_of(b, a) for a, b in pairs)


def leads_between(old: Node, new: Node) -> list[Lead]:
    """Those to two plain values come first, since they are what a reader looks for."""
    pairs = [pair for _, pair in differing(old, new)]
    pairs.sort(key=lambda pair: not all(map(_is_plain, pair)))
    leads = (Lead(spot_of(was), spot_of(now)) for was, now in pairs)
    return [each for each in leads if each.old or each.new][:_MOST_LEADS]


def leads_to_values(values: Iterable[Node]) -> list[Lead]:
    """Leads to where the old file wrote out what these values are built from."""
    plain = (each for value in values for each in islice(parts(value), _MOST_STEPS))
    spots = [Spot(each.line, each.text) for each in plain if each.kind in _PLAIN and each.line]
    return [Lead(spot, None) for spot in sorted(spots, key=lambda spot: spot.line)[:_MOST_STEPS]]


def lead_between_statements(old: Node, new: Node) -> Lead:
    """Both are statements as the source has them, or EMPTY."""
    return Lead(spot_of(old), spot_of(new), is_sure=old.key != new.key)


def spot_of(node: Node) -> Spot | None:
    if not node.line:
        return None
    own = (each for each in islice(walk(node), _MOST_STEPS) if each.line == node.line)
    words = (each.text for each in own if each.kind in (*_PLAIN, "name", "member", "keyword"))
    return Spot(node.line, next(words, ""))
