"""Bodies whose last expression is their result, with no `return` written before it.

Such an expression is as often a plain statement, as an assertion at the end of a test is. So the
tree leaves it as it stands, and whoever needs the result asks for `with_result`.
"""

from __future__ import annotations

from gate.syntax.node import Body, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_NO_VALUE = frozenset(
    {"return", "raise", "break", "continue", "for", "while", "assert", "import", "class", "empty"}
)


class ValuedBody(Body):
    __slots__ = ("returning",)

    def __init__(self, source: bytes, read: Callable[[], Iterable[Node]], line: int) -> None:
        super().__init__(source, read, line)
        self.text = "valued"
        self.returning = Body(source, lambda: returned(self).children, line)


def with_result(body: Node) -> Node:
    """The body of a function, with a `return` wherever it gives its result."""
    return body.returning if isinstance(body, ValuedBody) else body


def returned(value: Node) -> Node:
    """The statement that returns a value. If that is a choice, each of its branches returns."""
    if value.kind in ("block", "several", "case", "catch", "with") and value.children:
        return value.having([*value.children[:-1], returned(value.last)])
    if value.kind in ("if", "switch"):
        return value.having([value.first, *map(returned, value.children[1:])])
    if value.kind == "try":
        return value.having([*map(returned, value.children[:-1]), value.last])
    if value.kind in _NO_VALUE or value.kind in ("block", "several"):
        return value
    return Node("return", "", [value], value.line)
