"""The tree that every language is read into. It holds no layout, comments or types.

| Kind      | Text                          | Children                                        |
|-----------|-------------------------------|-------------------------------------------------|
| module    | what the grammar skipped      | statements; an expression stands as one itself  |
| block     |                               | statements                                      |
| function  | its name, or ""               | marks, parameters, block                        |
| class     | its name (also `mod`, `impl`) | marks, list of bases, block                     |
| doctest   | the name of what it documents | marks, block                                    |
| marks     |                               | decorators, attributes, `async`                 |
| parameter | its name, or "" for a pattern | its pattern or its default, if any              |
| import    | the name bound, "*" or ""     | string module, string member ("" for the whole) |
| assign    | "=", "+=" and so on, or "let" | target, value                                   |
| if        |                               | condition, block, block                         |
| for       |                               | target, what it goes through, block             |
| while     |                               | condition, block                                |
| switch    |                               | subject, then each case(list of values, block)  |
| try       |                               | block, each catch(types, name, block), block    |
| with      |                               | list of expressions or assigns, block           |
| return    | (also raise, yield, await)    | the value, if any                               |
| assert    |                               | condition, and the message if any               |
| call      | "new" or ""                   | callee, arguments; a Rust macro's name has "!"  |
| keyword   | the argument's name           | value                                           |
| name      | the name                      |                                                 |
| member    | b of `a.b` or `a::b`          | a                                               |
| index     |                               | container, key                                  |
| string    | its value                     |                                                 |
| number    | its value, such as "1.5"      |                                                 |
| constant  | True, null, nil and so on     |                                                 |
| template  |                               | strings and the expressions between them        |
| formatted | its form, such as "!r:>5"     | a value in a template                           |
| list      | "tuple", "set", a type or ""  | items                                           |
| table     | a type or ""                  | each pair(key, value); a bare key is a string   |
| compare   | ==, ===, <, in, is not...     | left, right                                     |
| and, or   |                               | two or more operands                            |
| not       |                               | operand                                         |
| binary    | the operator (also unary)     | operands                                        |
| ternary   |                               | condition, value, other value                   |

There are also `break`, `continue`, `spread`, `type` and `empty`. Anything else keeps the name that
its own grammar gives it.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

CONSTANTS = {"True": True, "true": True, "False": False, "false": False}


class Node:
    """Two nodes say the same if their `key` is the same, wherever they stand."""

    __slots__ = ("children", "key", "kind", "line", "text")
    key: int

    def __init__(
        self, kind: str, text: str = "", children: Iterable[Node] = (), line: int = 0
    ) -> None:
        self.kind, self.text, self.children, self.line = kind, text, tuple(children), line

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name != "key":
                raise AttributeError(name)
            self.key = hash((self.kind, self.text, *[child.key for child in self.children]))
            return self.key

    def __getitem__(self, at: int) -> Node:
        return self.children[at]

    def __repr__(self) -> str:
        parts = [self.kind, *([repr(self.text)] if self.text else []), *map(repr, self.children)]
        return f"({' '.join(parts)})"

    def having(self, children: Iterable[Node]) -> Node:
        return Node(self.kind, self.text, children, self.line)


class Body(Node):
    """A function's block, read on first use, since most functions of a file do not change."""

    __slots__ = ("_read", "source")

    def __init__(self, source: bytes, read: Callable[[], Iterable[Node]], line: int) -> None:
        self.kind, self.text, self.line, self.source, self._read = "block", "", line, source, read

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name != "children":
                return super().__getattr__(name)
            self.children = tuple(self._read())
            return self.children


EMPTY = Node("empty")


def is_same(a: Node, b: Node) -> bool:
    """Like comparing keys, but it does not read two bodies whose source is the same."""
    if isinstance(a, Body) and isinstance(b, Body) and a.source == b.source:
        return True
    if a.kind != b.kind or a.text != b.text or len(a.children) != len(b.children):
        return False
    return all(map(is_same, a.children, b.children))


def walk(node: Node, skip: tuple[str, ...] = ()) -> Iterator[Node]:
    """The node and all below it, in source order. It does not go into the kinds in `skip`."""
    pending = [node]
    while pending:
        each = pending.pop()
        yield each
        if each.children and (each is node or each.kind not in skip):
            pending += each.children[::-1]


def words(node: Node) -> set[str]:
    """Every name in the node, and perhaps other words too. It reads no function's body."""
    found = set()
    pending = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, Body):
            found.update(re.findall(r"[\w$]+", each.source.decode(errors="replace")))
        else:
            found.add(each.text.rstrip("!"))
            pending += each.children
    return found


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy in which `change` has been applied to each node, from the leaves up."""
    if node.children:
        children = [rewrite(child, change) for child in node.children]
        if any(a is not b for a, b in zip(children, node.children, strict=True)):
            node = node.having(children)
    return change(node)


def dotted(node: Node) -> str:
    """`a.b.c` for a chain of members. Calls, indexes and `await` in it are passed over."""
    parts = []
    while node.kind in ("member", "call", "index", "await"):
        if node.kind == "member":
            parts.append(node.text)
        node = node[0]
    return ".".join([node.text if node.kind in ("name", "given") else "", *reversed(parts)])


def last_name(node: Node) -> str:
    return dotted(node).rpartition(".")[2]


def arguments(call: Node) -> list[Node]:
    """The positional arguments."""
    return [each for each in call.children[1:] if each.kind not in ("keyword", "type")]


def option(node: Node, name: str) -> Node | None:
    """A call's keyword argument, or a table's value."""
    for each in node.children:
        if each.kind == "keyword" and each.text == name:
            return each[0]
        if each.kind == "pair" and each[0].kind == "string" and each[0].text == name:
            return each[1]
    return None


def strings(node: Node) -> list[str]:
    return [each.text for each in walk(node) if each.kind == "string"]


def is_literal(node: Node) -> bool:
    """Whether it is a string, a number, a constant, or a list or table of nothing else."""
    if node.kind in ("list", "table", "pair"):
        return all(map(is_literal, node.children))
    return node.kind in ("string", "number", "constant")


def value_of(node: Node) -> object:
    """The Python value of a literal. Whatever is not one, at any depth, is left as a node."""
    if node.kind == "string":
        return node.text
    if node.kind == "number":
        return int(node.text) if node.text.lstrip("-").isdigit() else float(node.text)
    if node.kind == "constant":
        return CONSTANTS.get(node.text)
    if node.kind == "list":
        return [value_of(each) for each in node.children]
    if node.kind == "table" and all(e.kind == "pair" and not e[0].children for e in node.children):
        return {
            value_of(key): value_of(value) for key, value in (e.children for e in node.children)
        }
    return node


def negative(operand: Node, line: int) -> Node:
    if operand.kind == "number" and not operand.text.startswith("-"):
        return Node("number", f"-{operand.text}", (), line)
    return Node("unary", "-", [operand], line)


def joined(kind: str, operands: Iterable[Node], line: int) -> Node:
    """An `and` or an `or`, with those of its own kind among the operands opened up."""
    flat = [part for each in operands for part in (each.children if each.kind == kind else [each])]
    return Node(kind, "", flat, line)
