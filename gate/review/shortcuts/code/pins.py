"""What a condition asks of a function's input."""

from __future__ import annotations

import re

from gate.record import Record
from gate.review.literals import atoms, resolved
from gate.syntax.node import Node, last_name, operands_of_call, subtraction_in_abs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal

    from gate.review.literals import Atoms

    # Each way in which a condition can hold, as the pins that it takes.
    Ways = list[tuple["Pin", ...]]

ANY_WAY: Ways = [()]
_EQUALS = r"(?i)(?:deep|is|array_|strict)*equals?|equalfold|eq|isclose|is|matches!"
_HOLDS = r"(?i)includes|contains|has|starts_?with|ends_?with|hasprefix|hassuffix"
_MOST_WAYS = 64


class Pin(Record):
    """One thing that a condition asks of the input."""

    subject: Node
    value: Atoms
    how: Literal["equals", "holds", "size"] = "equals"
    is_named: bool = False  # The value is a named constant, so it means something to the project.


def ways_of(condition: Node, names: Mapping[str, Node]) -> Ways:
    """`names` are the constants that the condition may use."""
    node = resolved(condition, names)
    if node.kind == "or":
        return [way for each in node.children for way in ways_of(each, names)][:_MOST_WAYS]
    if node.kind == "and":
        ways = ANY_WAY
        for each in node.children:
            ways = both(ways, ways_of(each, names))
        return ways
    if node.kind == "compare":
        return _of_comparison(node, names)
    if node.kind == "let_condition" and len(node.children) == 2:
        return ways_to_equal(node.value, node.target, names)
    if node.kind == "call" and len(operands := operands_of_call(node)) > 1:
        *_, left, right = operands
        if re.fullmatch(_EQUALS, node.callee.text):
            return ways_to_equal(left, right, names)
        if re.fullmatch(_HOLDS, node.callee.text):
            return _ways_to_hold(left, right, names)
    return ANY_WAY


def both(outer: Ways, inner: Ways) -> Ways:
    return [(*a, *b) for a in outer for b in inner][:_MOST_WAYS]


def ways_to_equal(left: Node, right: Node, names: Mapping[str, Node]) -> Ways:
    for subject, literal in ((left, right), (right, left)):
        value = atoms(literal, names)
        if value is not None and atoms(subject, names) is None:
            is_size = subject.kind != "name" and last_name(subject) in ("len", "length", "size")
            is_named = literal.kind == "name" and len(value) == 1
            return [(Pin(subject, value, "size" if is_size else "equals", is_named),)]
    return ANY_WAY


def _of_comparison(node: Node, names: Mapping[str, Node]) -> Ways:
    if node.text in ("==", "===", "is"):
        return ways_to_equal(node.left, node.right, names)
    if node.text == "in":
        return _ways_to_hold(node.right, node.left, names)
    if node.text in ("<", "<=") and (gap := subtraction_in_abs(node.left)):
        return ways_to_equal(gap.left, gap.right, names)
    return ANY_WAY


def _ways_to_hold(container: Node, item: Node, names: Mapping[str, Node]) -> Ways:
    listed = resolved(container, names)
    if listed.kind == "list":
        options = listed.children[:_MOST_WAYS]
        return [way for each in options for way in ways_to_equal(item, each, names)] or ANY_WAY
    value = atoms(item)
    return [(Pin(container, value, "holds"),)] if value else ANY_WAY
