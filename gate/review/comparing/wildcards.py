"""Where an expected value has gained a matcher that lets many values pass, such as `ANY`."""

from __future__ import annotations

import re

from gate.syntax.node import last_name
from gate.syntax.show import show
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.syntax.node import Node

_WILDCARDS = (
    r"ANY|(?:Is)?[aA]ny(?:thing|_args|String|Int|Long|Double|Boolean|List|Map|Object)?|_|approx"
    r"|(?:object|string|array)Containing|stringMatching|closeTo|hash_including|(?:kind|instance)_of"
)


def gains_a_wildcard(old: Node, new: Node) -> bool:
    """Whether one stands where a value did. Under a new key, it takes nothing away."""
    if not _wildcards(new):
        return False
    was, now = _places(old), _places(new)
    if old.kind != new.kind or not was or not was.keys() <= now.keys():
        return _wildcards(new) > _wildcards(old)
    is_shifted = old.kind != "table" and any(isinstance(e, int) for e in now.keys() - was.keys())
    if is_shifted or (old.kind == "call" and old.callee.key != new.callee.key):
        return _wildcards(new) > _wildcards(old)
    return any(gains_a_wildcard(value, now[place]) for place, value in was.items())


def only_gains_wildcards(old: Node, new: Node) -> bool:
    """Whether each old value stays, and each new key takes any value. Nothing is bent then."""
    if old.key == new.key:
        return True
    was, now = _places(old), _places(new)
    if old.kind != new.kind or not was or not was.keys() <= now.keys():
        return False
    if old.kind == "call" and old.callee.key != new.callee.key:
        return False
    fresh = (value for place, value in now.items() if place not in was)
    are_open = all(re.fullmatch(_WILDCARDS, last_name(value)) for value in fresh)
    return are_open and all(only_gains_wildcards(e, now[place]) for place, e in was.items())


def _places(node: Node) -> dict[int | str, Node]:
    """The values in a table, a list or a call, by their key or else their position."""
    found: dict[int | str, Node] = {}
    for at, each in enumerate(node.children if node.kind in ("table", "list", "call") else ()):
        if each.kind in ("pair", "keyword"):
            found[each.text or show(each.label)] = each.value
        else:
            found[at] = each
    return found


def _wildcards(node: Node) -> int:
    # `Arg.Any` is a wildcard, but `Any` by itself is a type.
    found = (each for each in parts(node) if each.kind == "member" or each.text != "Any")
    names = (each.text for each in found if each.kind in ("name", "member"))
    return sum(bool(re.fullmatch(_WILDCARDS, each)) for each in names)
