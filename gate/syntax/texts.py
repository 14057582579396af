"""Gives every way to build a text the form of a template, so that they can be compared."""

from __future__ import annotations

from gate.syntax.node import Node, dotted, is_plain_table, operands_of
from gate.syntax.patterns import BRACES, PERCENT, formatted, pieces_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_LONGEST = 10_000
_MOST_PIECES = 100
STRINGS = ("string", "template")
# These functions and methods write a value as a template would.
_TO_TEXT = ("str", "String", "String.from", "strconv.Itoa", "fmt.Sprint")
_AS_TEXT = ("toString", "to_string", "to_owned", "as_str")
_PERCENT_FUNCTIONS = ("fmt.Sprintf", "util.format")


def template(pieces: Iterable[Node], line: int) -> Node:
    """The pieces in a row, with neighbouring literals joined."""
    found: list[Node] = []
    flat = (each for piece in map(_as_piece, pieces) for each in operands_of(piece, "template"))
    for each in flat:
        if each.kind not in ("string", "number"):
            found.append(each)
        elif found and found[-1].kind == "string" and len(found[-1].text) < _LONGEST:
            found[-1] = Node("string", found[-1].text + each.text, (), line)
        elif each.text:
            found.append(Node("string", each.text, (), line))
    if len(found) < 2 and all(each.kind == "string" for each in found):
        return found[0] if found else Node("string", "", (), line)
    return Node("template", "", found, line)


def _as_piece(node: Node) -> Node:
    """Inside a template, `str(n)` says no more than `n`."""
    if node.kind == "formatted":
        return formatted(node.value, node.text)
    if node.kind == "unary" and node.text == "&":
        return _as_piece(node.operand)
    if node.kind == "call" and len(node.args) == 1 and dotted(node.callee) == "repr":
        return formatted(node.args[0], "!r")
    return _converted(node) or node


def _converted(call: Node) -> Node | None:
    """The value that a call turns into a text."""
    if call.kind != "call":
        return None
    callee, given = call.callee, call.args
    if len(given) == 1 and dotted(callee) in _TO_TEXT:
        return given[0]
    is_method = callee.kind == "member" and callee.text in _AS_TEXT
    return callee.owner if is_method and not given else None


def built_text(node: Node) -> Node | None:
    """The template that `+`, `%`, `format`, `Sprintf` or `join` amounts to."""
    pieces = _of_operator(node) if node.kind == "binary" else _of_call(node)
    if pieces is None or sum(len(each.children) + 1 for each in pieces) > _MOST_PIECES:
        return None
    return template(pieces, node.line)


def _of_operator(node: Node) -> Sequence[Node] | None:
    left, right = node.children
    if node.text == "+" and (left.kind in STRINGS or right.kind in STRINGS):
        return node.children
    if node.text == "*":
        return _repeated(left, right) or _repeated(right, left)
    if node.text != "%":
        return None
    if is_plain_table(right):
        return pieces_of(left, PERCENT, {each.label.text: each.value for each in right.children})
    given = right.children if right.text == "tuple" and right.kind == "list" else [right]
    return _filled(left, PERCENT, given)


def _of_call(call: Node) -> Sequence[Node] | None:
    callee, given, name = call.callee, call.args, dotted(call.callee)
    if (value := _converted(call)) and value.kind in STRINGS:
        return [value]
    if given and name in ("format!", *_PERCENT_FUNCTIONS):
        return _filled(given[0], BRACES if name == "format!" else PERCENT, given[1:])
    if name == "fmt.Sprint" and len(given) == 2 and any(each.kind in STRINGS for each in given):
        return given
    if name in ("strings.Join", "strings.Repeat") and len(given) == 2:
        return _joined(*given) or _repeated(*given)
    return _of_method(callee.owner, callee.text, given) if callee.kind == "member" else None


def _of_method(owner: Node, name: str, given: Sequence[Node]) -> Sequence[Node] | None:
    if name == "format":
        return _filled(owner, BRACES, given)
    if name == "concat" and owner.kind in STRINGS:
        return [owner, *given]
    if name in ("concat", "join") and not given:
        return _joined(owner, Node("string", "," if name == "join" else ""))
    if name == "join" and len(given) == 1:
        return _joined(owner, given[0]) or _joined(given[0], owner)
    return _repeated(owner, given[0]) if name == "repeat" and len(given) == 1 else None


def _filled(pattern: Node, gaps: str, given: Sequence[Node]) -> list[Node] | None:
    if any(each.kind == "spread" for each in given):
        return None
    values = {str(at): each for at, each in enumerate(given) if each.kind != "keyword"}
    values |= {each.text: each.value for each in given if each.kind == "keyword"}
    return pieces_of(pattern, gaps, values)


def _joined(items: Node, separator: Node) -> list[Node] | None:
    is_known = items.kind == "list" and all(each.kind != "spread" for each in items.children)
    if not is_known or items.text == ";" or separator.kind != "string":
        return None
    return [piece for each in items.children for piece in (separator, each)][1:]


def _repeated(text: Node, times: Node) -> list[Node] | None:
    if text.kind != "string" or times.kind != "number" or not times.text.isdigit():
        return None
    is_short = (len(text.text) + 1) * int(times.text) < _LONGEST
    return [Node("string", text.text * int(times.text))] if is_short else None
