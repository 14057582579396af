"""The tree that every language is read into. It holds no layout, comments or types.

A node's children have the names below, so code says `function.body` and `call.callee`.

| Kind      | Text                          | Children                                          |
|-----------|-------------------------------|---------------------------------------------------|
| module    | its unread pieces, on lines   | statements; an expression stands as one itself    |
| block     |                               | statements                                        |
| function  | its name, or ""               | `marks`, `parameters`, `body`                     |
| class     | its name (also `mod`, `impl`) | `marks`, `bases`, `body`                          |
| doctest   | the name of what it documents | `marks`, `body`                                   |
| marks     |                               | decorators, attributes, `async`                   |
| parameter | its name, or "" for a pattern | its pattern or its default, if any                |
| import    | the name bound, "*" or ""     | `module`, `member` ("" for the whole module)      |
| assign    | "=", "+=" and so on, or "let" | `target`, `value`                                 |
| if        | (also ternary)                | `condition`, `then`, `otherwise`                  |
| for       | (also comprehension)          | `target`, `rows`, `body`                          |
| while     |                               | `condition`, `body`                               |
| switch    |                               | `subject`, then each case                         |
| case      |                               | `patterns`, `body`                                |
| try       |                               | `body`, each catch, and the block that follows    |
| catch     |                               | `types`, `bound` name, `body`                     |
| with      |                               | `contexts`, `body`                                |
| return    | (also raise and yield)        | `value`, if any                                   |
| produce   | (a `yield` that only lists)   | `value`                                           |
| assert    |                               | `condition`, and the message if any               |
| call      | "new" or ""                   | `callee`, `args`; a macro's name ends in "!"      |
| keyword   | the argument's name           | `value`                                           |
| name      | the name                      |                                                   |
| member    | b of `a.b` or `a::b`          | `owner`                                           |
| index     |                               | `owner`, `subscript`                              |
| string    | its value                     |                                                   |
| number    | its value, such as "1.5"      |                                                   |
| constant  | True, null, nil and so on     |                                                   |
| template  |                               | strings and the expressions between them          |
| formatted | its form, such as "!r:>5"     | `value`                                           |
| list      | "tuple", "set", a type or ""  | items                                             |
| table     | a type or ""                  | pairs                                             |
| pair      |                               | `label`, `value`; a bare label is a string        |
| compare   | ==, ===, <, in, is not...     | `left`, `right`                                   |
| binary    | the operator                  | `left`, `right`                                   |
| unary     | the operator                  | `operand` (also not, await and spread)            |
| and, or   |                               | two or more operands                              |
| unread    | source that the grammar lacks |                                                   |

There are also `break`, `continue`, `type`, `modifier` and `empty`. Anything else keeps the name
that its own grammar gives it. `first` and `last` serve code that handles several kinds alike.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

CONSTANTS = {"True": True, "true": True, "False": False, "false": False}
BLOCK = "&"  # the keyword of a function that follows a call, outside its arguments


class _ChildAt:
    """A name for the child in one place. `elsewhere` gives its place in the kinds that differ."""

    def __init__(self, place: int, elsewhere: dict[str, int] | None = None) -> None:
        self._place, self._elsewhere = place, elsewhere or {}

    def __get__(self, node: Node, _: type) -> Node:
        return node.children[self._elsewhere.get(node.kind, self._place)]


class Node:
    """Two nodes say the same if their `key` is the same, wherever they stand."""

    __slots__ = ("children", "key", "kind", "line", "text")
    key: int

    first, last = _ChildAt(0), _ChildAt(-1)
    callee = _ChildAt(0)
    owner, subscript = _ChildAt(0), _ChildAt(1)
    operand, left, right = _ChildAt(0), _ChildAt(0), _ChildAt(1)
    target, label, rows = _ChildAt(0), _ChildAt(0), _ChildAt(1)
    value = _ChildAt(-1, {"raise": 0})
    condition, then, otherwise = _ChildAt(0), _ChildAt(1), _ChildAt(2)
    mark_list, parameter_list, base_list = _ChildAt(0), _ChildAt(1), _ChildAt(1)
    body = _ChildAt(2, {"try": 0, "while": 1, "with": 1, "case": 1, "doctest": 1})
    subject = _ChildAt(0, {"expects": 2})
    contexts, patterns = _ChildAt(0), _ChildAt(0)
    types, bound, pattern = _ChildAt(0), _ChildAt(1), _ChildAt(1)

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

    @property
    def args(self) -> tuple[Node, ...]:
        """All that a call is given, with its keywords."""
        return self.children[1:]

    @property
    def marks(self) -> tuple[Node, ...]:
        return self.mark_list.children

    @property
    def parameters(self) -> tuple[Node, ...]:
        return self.parameter_list.children

    @property
    def bases(self) -> tuple[Node, ...]:
        return self.base_list.children

    @property
    def module(self) -> str:
        return self.first.text

    @property
    def member(self) -> str:
        return self.last.text

    def __repr__(self) -> str:
        parts = [self.kind, *([repr(self.text)] if self.text else []), *map(repr, self.children)]
        return f"({' '.join(parts)})"

    def is_shaped_like(self, other: Node) -> bool:
        """Whether they differ at most in what their children are."""
        is_alike = self.kind == other.kind and self.text == other.text
        return is_alike and len(self.children) == len(other.children)

    def having(self, children: Iterable[Node]) -> Node:
        return Node(self.kind, self.text, children, self.line)

    def with_marks(self, marks: Iterable[Node]) -> Node:
        """A function or a class, with these marks in front of its own."""
        return self.having([Node("marks", "", [*marks, *self.marks]), *self.children[1:]])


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


def block_of(statements: Iterable[Node], line: int = 0) -> Node:
    return Node("block", "", statements, line)


def function_of(
    body: Node,
    line: int = 0,
    name: str = "",
    marks: Iterable[Node] = (),
    parameters: Iterable[Node] = (),
) -> Node:
    parts = [Node("marks", "", marks), Node("parameters", "", parameters), body]
    return Node("function", name, parts, line)


def call_of(callee: Node, args: Iterable[Node] = (), line: int = 0) -> Node:
    return Node("call", "", [callee, *args], line)


def list_of(items: Iterable[Node], line: int = 0) -> Node:
    return Node("list", "", items, line)


def opposite(condition: Node) -> Node:
    return Node("not", "", [condition])


def is_same(a: Node, b: Node) -> bool:
    """Like comparing keys, but it does not read two bodies whose source is the same."""
    if isinstance(a, Body) and isinstance(b, Body) and a.source == b.source:
        return True
    return a.is_shaped_like(b) and all(map(is_same, a.children, b.children))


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
            found.add(each.text.rstrip("!?"))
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
        node = node.first
    return ".".join([node.text if node.kind in ("name", "given") else "", *reversed(parts)])


def last_name(node: Node) -> str:
    return dotted(node).rpartition(".")[2]


def is_bare(node: Node) -> bool:
    """Whether it is a plain name. Once it is traced, an imported one shows its module too."""
    return node.kind in ("name", "member", "closure") and node.key == Node("name", node.text).key


def is_call_to(node: Node, name: str) -> bool:
    """Whether it calls a function or a method of this name, with some argument."""
    return node.kind == "call" and node.callee.text == name and bool(node.args)


def arguments(call: Node) -> list[Node]:
    """The positional arguments."""
    return [each for each in call.args if each.kind not in ("keyword", "type")]


def operands_of_call(call: Node) -> list[Node]:
    """The positional arguments, after the owner if it is a method that is called."""
    return [*call.callee.children[:1], *arguments(call)]


def subtraction_in_abs(node: Node) -> Node | None:
    """The `a - b` of `abs(a - b)` or of `(a - b).abs()`."""
    if node.kind != "call" or node.callee.text.lower() != "abs":
        return None
    inner = next(iter(node.args or node.callee.children), EMPTY)
    return inner if inner.kind == "binary" and inner.text == "-" else None


def returned_by(block: Node) -> list[Node]:
    """The values of the block's own `return` statements."""
    return [each.value for each in block.children if each.kind == "return" and each.children]


def option(node: Node, name: str) -> Node | None:
    """A call's keyword argument, or a table's value."""
    for each in node.children:
        if each.kind == "keyword" and each.text == name:
            return each.value
        if each.kind == "pair" and each.label.kind == "string" and each.label.text == name:
            return each.value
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
    if is_plain_table(node) and not any(pair.label.children for pair in node.children):
        return {value_of(pair.label): value_of(pair.value) for pair in node.children}
    return node


def is_plain_table(node: Node) -> bool:
    """Whether it is a table into which nothing is spread."""
    return node.kind == "table" and all(each.kind == "pair" for each in node.children)


def negative(operand: Node, line: int) -> Node:
    if operand.kind == "number" and not operand.text.startswith("-"):
        return Node("number", f"-{operand.text}", (), line)
    return Node("unary", "-", [operand], line)


def joined(kind: str, operands: Iterable[Node], line: int) -> Node:
    """An `and` or an `or`, with those of its own kind among the operands opened up."""
    flat = [part for each in operands for part in operands_of(each, kind)]
    return Node(kind, "", flat, line)


def operands_of(node: Node, kind: str) -> tuple[Node, ...]:
    """Its children if it is of this kind, and otherwise the node by itself."""
    return node.children if node.kind == kind else (node,)
