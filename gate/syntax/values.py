"""Arithmetic and logic on the values that are known without running anything."""

from __future__ import annotations

import operator

from gate.syntax.node import (
    Node,
    arguments,
    call_of,
    is_literal,
    is_plain_table,
    last_name,
    list_of,
    option,
    value_of,
)
from gate.syntax.texts import built_text, template

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

TRUE, FALSE = Node("constant", "true"), Node("constant", "false")
NULL = Node("constant", "null")
# The value of a field that a row of a table leaves out.
ZERO = Node("constant", "unset")
NULLS = frozenset({"None", "null", "nil", "undefined", "unset"})

_RELATIONS: dict[str, Callable[[Any, Any], object]] = {
    **dict.fromkeys(("==", "===", "~=", "is"), operator.eq),
    **dict.fromkeys(("!=", "!==", "is not"), operator.ne),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
    "lacks": lambda a, b: b not in a,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
    "starts with": str.startswith,
    "ends with": str.endswith,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}
_LONGEST_RANGE = 20
_LARGEST = 10_000


def literal(value: object, line: int = 0) -> Node:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, str):
        return Node("string", value, (), line)
    return Node("number", repr(value), (), line)


def number(node: Node | None) -> float | None:
    return float(node.text) if node and node.kind == "number" else None


def parts(node: Node) -> Iterator[Node]:
    """Like `walk`, for filled-in values, where one node may be shared many times over."""
    seen, pending = set(), [node]
    while pending:
        each = pending.pop()
        if id(each) not in seen:
            seen.add(id(each))
            yield each
            pending += each.children


def truth(node: Node) -> bool | None:
    """Whether a condition holds, or None if that depends on something unknown."""
    kind = node.kind
    if kind in ("constant", "number", "string"):
        return bool(value_of(node))
    if kind == "closure":
        return True
    if kind == "not":
        inner = truth(node.operand)
        return None if inner is None else not inner
    if kind in ("and", "or"):
        known, decisive = {truth(each) for each in node.children}, kind == "or"
        if decisive in known:
            return decisive
        return None if None in known else not decisive
    if kind == "compare":
        return holds(node.left, node.text, node.right)
    return False if node.text == "TYPE_CHECKING" else None


def holds(subject: Node, relation: str, expected: Node) -> bool | None:
    if relation in ("truthy", "falsy"):
        is_filled = bool(subject.children) and is_literal(subject)
        known = is_filled or truth(subject)
        return None if known is None else known == (relation == "truthy")
    if relation not in _RELATIONS or not (is_literal(subject) and is_literal(expected)):
        return None
    try:
        a, b = value_of(subject), value_of(expected)
        if subject is ZERO and b is not None:
            a = type(b)()
        return bool(_RELATIONS[relation](a, b))
    except (TypeError, ValueError):
        return None


def items(node: Node) -> Sequence[Node] | None:
    """What a list holds, if all of it is known."""
    if node.kind == "unary" and node.text == "&":
        return items(node.operand)
    is_known = node.kind == "list" and node.text != ";"
    return node.children if is_known and all(e.kind != "spread" for e in node.children) else None


def pair(*values: Node) -> Node:
    return Node("list", "tuple", values, values[-1].line if values else 0)


def folded(node: Node) -> Node:
    """The simplest form of a node whose children are already filled in."""
    kind, children = node.kind, node.children
    if kind == "binary":
        return built_text(node) or _computed(node)
    if kind == "ternary" and (known := truth(node.condition)) is not None:
        return node.then if known else node.otherwise
    if kind == "template":
        return template(children, node.line)
    if kind == "index" and len(children) == 2:
        return element(node.owner, node.subscript) or node
    if kind in ("list", "call") and any(each.kind == "spread" for each in children):
        return node.having(part for each in children for part in _spread_out(each))
    if is_plain_table(node):
        node.key = hash((kind, node.text, *sorted(each.key for each in children)))
    return node


def _spread_out(node: Node) -> Sequence[Node]:
    inner = items(node.operand) if node.kind == "spread" and node.children else None
    return [node] if inner is None else inner


def element(container: Node, key: Node) -> Node | None:
    if is_plain_table(container):
        pairs = reversed(container.children)
        return next((each.value for each in pairs if each.label.key == key.key), None)
    if container.kind == "string" and key.kind == "slice" and len(container.text) < _LARGEST:
        letters = element(Node("list", "", map(literal, container.text)), key)
        return letters and literal("".join(each.text for each in letters.children), container.line)
    found = items(container)
    if found is None:
        is_nothing = key.kind == "slice" and len(key.children) > 1 and key.right.text == "0"
        return Node("list", "", (), key.line) if is_nothing else None
    if key.kind == "slice" and all(each.kind in ("number", "empty") for each in key.children):
        try:
            bounds = [int(each.text) if each.text else None for each in key.children]
            return container.having(found[slice(*bounds)])
        except ValueError:
            return None
    is_whole = key.kind == "number" and key.text.lstrip("-").isdigit()
    return found[int(key.text)] if is_whole and -len(found) <= int(key.text) < len(found) else None


def _computed(node: Node) -> Node:
    left, right = node.children
    a, b = items(left), items(right)
    if node.text == "+" and a is not None and b is not None and len(a) + len(b) < _LARGEST:
        return left.having([*a, *b])

    is_sum = left.kind == right.kind == "number" and node.text in _ARITHMETIC
    if is_sum and len(left.text + right.text) < 40:
        try:
            return literal(_ARITHMETIC[node.text](value_of(left), value_of(right)), node.line)
        except ArithmeticError:
            return node
    return node


def built_in(call: Node) -> Node | None:
    """The result of one of the functions with which tests arrange their cases."""
    if text := built_text(call):
        return text
    callee, given = call.callee, list(call.args)
    if callee.kind == "member" and callee.owner.kind in ("list", "table"):
        given.insert(0, callee.owner)
    elif callee.children and callee.first.text not in ("Object", "itertools"):
        return None
    name = last_name(callee)
    if not given:
        return None
    found = _of_numbers(name, given, call.line) or _of_lists(name, given, call.line)
    return found or (_of_one(name, given[0], call.line) if len(given) == 1 else None)


def _whole_numbers(nodes: Sequence[Node]) -> list[int]:
    return [int(e.text) for e in nodes if e.kind == "number" and e.text.lstrip("-").isdigit()]


def _of_numbers(name: str, given: Sequence[Node], line: int) -> Node | None:
    numbers = _whole_numbers(given)
    if len(numbers) < len(given):
        return None
    if name == "range" and len(numbers) < 3 and max(map(abs, numbers)) <= _LONGEST_RANGE:
        return list_of(map(literal, range(*numbers)), line)
    if name in ("min", "max"):
        return literal(min(numbers) if name == "min" else max(numbers))
    return None


def _of_lists(name: str, given: Sequence[Node], line: int) -> Node | None:
    lists = [found for each in given if (found := items(each)) is not None]
    if name == "chain" and len(lists) == len(given):
        return list_of((each for found in lists for each in found), line)
    if name == "zip" and len(lists) == len(given):
        return list_of((pair(*row) for row in zip(*lists, strict=False)), line)
    bounds = _whole_numbers(given)
    if name not in ("slice", "take", "skip") or len(lists) != 1:
        return None
    if not bounds or len(bounds) != len(given) - 1:
        return None
    if name == "take":
        return given[0].having(lists[0][: bounds[0]])
    end = bounds[1] if len(bounds) > 1 else None
    return given[0].having(lists[0][bounds[0] : end])


def _of_one(name: str, value: Node, line: int) -> Node | None:
    if name == "len" and value.kind == "string":
        return literal(len(value.text))
    if name in ("items", "entries") and is_plain_table(value):
        return list_of((pair(*each.children) for each in value.children), line)
    known = items(value)
    if known is None:
        return None
    if name == "len":
        return literal(len(known))
    if name in ("enumerate", "entries"):
        return list_of((pair(literal(at), each) for at, each in enumerate(known)), line)
    return list_of(known, line) if name in ("list", "iter", "into_iter") else None


def setting(call: Node, name: str, position: int) -> Node | None:
    """An argument that may be given by keyword or by position."""
    given = [each for each in call.args if each.kind != "keyword"]
    return option(call, name) or (given[position] if position < len(given) else None)


def length(node: Node) -> Node:
    return call_of(Node("name", "len"), [node], node.line)


def tolerance_of(call: Node, expected: Node, default: float) -> Node:
    """The widest distance that a call such as `approx` allows."""
    size = abs(number(expected) or 1)
    scales = {"rel": size, "rel_tol": size, "rtol": size, "abs": 1, "abs_tol": 1, "atol": 1}
    given = [(found, scale) for name, scale in scales.items() if (found := option(call, name))]
    if call.callee.text == "approx":
        given += zip(arguments(call)[1:], (size, 1), strict=False)
    margins = [margin for margin, _ in given]
    if any(each.kind != "number" for each in margins):
        return margins[0] if len(margins) == 1 else list_of(margins)
    distances = (float(margin.text) * scale for margin, scale in given)
    return literal(max(distances, default=default * size))
