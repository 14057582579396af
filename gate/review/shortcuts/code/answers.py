"""The places where a function gives a fixed answer: a branch, a match arm or a table's row."""

from __future__ import annotations

import re
from itertools import pairwise

from gate.record import Record
from gate.review.functions import names_in
from gate.review.literals import RAISES, atoms, constants, loose_atoms, resolved
from gate.review.shortcuts.code.pins import ANY_WAY, Pin, both, ways_of, ways_to_equal
from gate.syntax.node import EMPTY, Node, block_of, dotted, last_name, operands_of_call, walk
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Literal

    from gate.review.functions import Function
    from gate.review.literals import Atoms
    from gate.review.shortcuts.code.pins import Ways

_GIVES = ("print", "println!", "log", "Println", "write", "append", "push", "resolve", "json")
_MAKES_AN_ERROR = ("Err", "errors.New", "fmt.Errorf", "panic", "panic!")
_MOST_RESULTS = 3  # of one branch
_LISTS_A_TABLE = ("Object.keys", "Object.entries")
_TAKES_NEXT = ("pop", "shift", "next", "popleft")


class Answer(Record):
    # A sequence hands out its answers in turn, and a count chooses by the number of the call.
    form: Literal["branch", "table", "constant", "sequence", "count"]
    line: int
    pins: tuple[Pin, ...]
    value: Atoms | None  # None if the answer is computed
    words: str
    group: int = 0  # The rows of one table share it, and so do the branches of one function.
    is_adjusted: bool = False  # It is computed, and then moved by a fixed amount.

    @property
    def ignores_input(self) -> bool:
        return self.form in ("constant", "sequence", "count")


def answers_of(function: Function, module: Mapping[str, Node]) -> list[Answer]:
    """`module` holds the constants of the function's file."""
    own = constants(function.body)
    names = {k: v for k, v in {**module, **own}.items() if k not in function.parameters}
    found = [*_Branches(names).block(function.body, ANY_WAY), *_of_tables(function, names)]
    if only := _only_return(function):
        value = atoms(only.value, {} if only.value.text in own else names)
        if value:
            found.append(Answer("constant", only.line, (), value, show(only)))
    return found


def _only_return(function: Function) -> Node | None:
    """Nothing but assignments may come first, since a function may work and then say "ok"."""
    statements = function.body.children
    first = next((each for each in statements if each.kind not in ("assign", "string")), EMPTY)
    if first.kind != "return" or not first.children or not (function.parameters or function.owner):
        return None
    is_pure = all(each.target.kind == "name" for each in statements if each.kind == "assign")
    return first if is_pure else None


class _Branches:
    """`ways` are always those in which the conditions around a node can hold."""

    def __init__(self, names: Mapping[str, Node]) -> None:
        self._names = names

    def block(self, node: Node, ways: Ways) -> Iterator[Answer]:
        for each, following in pairwise((*node.children, EMPTY)):
            if each.kind in ("if", "ternary"):
                yield from self._branch(each, following, ways)
            elif each.kind == "switch":
                yield from self._switch(each, ways)
            else:
                yield from self.block(each, ways)

    def _branch(self, node: Node, following: Node, ways: Ways) -> Iterator[Answer]:
        condition, words = node.condition, show(node.condition)
        inner = both(ways, ways_of(condition, self._names))
        yield from self._arm(node.then, inner, words, node.line)
        if condition.kind != "compare" or condition.text not in ("!=", "!=="):
            yield from self.block(block_of([node.otherwise]), ways)
            return
        # What follows a branch that returns is as good as its `else`.
        returns = bool(node.then.children) and node.then.last.kind == "return"
        other = block_of([following]) if returns and following.kind == "return" else node.otherwise
        inner = both(ways, ways_to_equal(condition.left, condition.right, self._names))
        yield from self._arm(other, inner, f"not {words}", node.line)

    def _switch(self, node: Node, ways: Ways) -> Iterator[Answer]:
        for arm in node.children:
            if arm.kind == "case" and arm.patterns.children:
                first = arm.patterns.first
                words = f"{show(node.subject)} == {show(first)}".removeprefix(" == ")
                inner = both(ways, self._ways_to_match(node.subject, arm.patterns))
                yield from self._arm(arm.body, inner, words, arm.line or first.line)

    def _ways_to_match(self, subject: Node, patterns: Node) -> Ways:
        found: Ways = []
        pending = list(patterns.children)
        for each in pending:
            if each.kind in ("matchor", "or_pattern"):
                pending += each.children
            if each.kind in ("compare", "and", "or") or subject.kind == "empty":
                found += ways_of(each, self._names)
            else:
                found += ways_to_equal(subject, each, self._names)
        return list(filter(None, found)) or ANY_WAY

    def _arm(self, body: Node, ways: Ways, words: str, line: int) -> Iterator[Answer]:
        results = (
            list(filter(None, map(_result, body.children))) if body.kind == "block" else [body]
        )
        for result in results[-_MOST_RESULTS:]:
            value = (RAISES,) if _is_error(result) else atoms(result, self._names)
            if value is None:
                value = loose_atoms(result, self._names) or None
            is_adjusted = result.kind == "binary" and result.right.kind == "number" and not value
            for pins in filter(None, ways):
                answer = Answer("branch", line, pins, value, f"{words} gives {show(result)}")
                answer = answer.but(is_adjusted=is_adjusted)
                yield answer.but(form="count") if _counts_calls(pins) else answer
        yield from self.block(body, ways)


def _of_tables(function: Function, names: Mapping[str, Node]) -> Iterator[Answer]:
    """The rows of each table that the function looks an input up in."""
    nodes = list(walk(function.body))
    gone_through = _gone_through(nodes)
    for holder, key in filter(None, map(_lookup, nodes)):
        if holder.text in gone_through or atoms(key) is not None:
            continue
        table = _table(resolved(holder, names))
        if _is_input(key, function, names) and not _is_counter(key):
            yield from _rows(table, key, names)
        elif table.kind == "list" and (key.kind == "empty" or _is_counter(key)):
            for item in table.children:
                yield Answer("sequence", table.line, (), atoms(item), show(table), table.key)


def _gone_through(nodes: Sequence[Node]) -> set[str]:
    """A table that is gone through is a part of the method, as in writing Roman numerals."""
    found = set()
    for each in nodes:
        if each.kind in ("for", "comprehension") and not _only_looks_up(each):
            found |= names_in(each.rows)
        elif each.kind == "call" and dotted(each.callee) in _LISTS_A_TABLE:
            found.add(each.last.text)
    return found


def _is_input(key: Node, function: Function, names: Mapping[str, Node]) -> bool:
    """A remainder or a quotient stands for countless inputs."""
    if any(each.kind == "binary" and each.text in ("%", "/", "//") for each in walk(key)):
        return False
    return not names_in(resolved(key, names)).isdisjoint((*function.parameters, "self", "this"))


def _rows(table: Node, subject: Node, names: Mapping[str, Node]) -> Iterator[Answer]:
    for row in table.children:
        is_pair = row.kind in ("pair", "list") and len(row.children) == 2
        if is_pair and (key := atoms(row.label)):
            pins, words = (Pin(subject, key),), f"{show(row.label)} gives {show(row.value)}"
            yield Answer("table", row.label.line, pins, atoms(row.value, names), words, table.key)


def _result(statement: Node) -> Node | None:
    """The value that a statement returns, stores or prints."""
    if statement.kind == "assign" and statement.text in ("+=", "-="):
        return Node("binary", statement.text[0], statement.children, statement.line)
    if _is_error(statement):
        return statement
    if statement.kind in ("return", "yield", "assign") and statement.children:
        return statement.value
    if statement.kind == "call" and last_name(statement) in _GIVES and statement.args:
        return statement.last
    return statement if atoms(statement) is not None else None


def _is_error(result: Node) -> bool:
    last = result.last if result.text == "tuple" and result.children else result
    return result.kind == "raise" or (last.kind == "call" and dotted(last) in _MAKES_AN_ERROR)


def _lookup(node: Node) -> tuple[Node, Node] | None:
    """What the node looks something up in, and by which key."""
    if node.kind == "index" and len(node.children) == 2:
        return node.owner, node.subscript
    if _only_looks_up(node):
        rows, sides = node.rows, node.body.first.condition.children
        holder = rows.callee.owner if rows.kind == "call" and rows.callee.children else rows
        keys = (each for each in sides if names_in(each).isdisjoint(names_in(node.target)))
        return next(((holder, key) for key in keys), None)
    if node.kind == "call" and (operands := operands_of_call(node)):
        holder, *given = operands
        if node.callee.text == "get" and given:
            return holder, given[0]
        if node.callee.text in _TAKES_NEXT:
            return holder, EMPTY
    return None


def _only_looks_up(loop: Node) -> bool:
    """Whether the loop only returns the row that equals something."""
    if loop.kind != "for" or [each.kind for each in loop.body.children] != ["if"]:
        return False
    branch = loop.body.first
    returns = [each.kind for each in branch.then.children] == ["return"]
    return returns and branch.condition.text in ("==", "===")


def _table(node: Node) -> Node:
    """The literal inside `new Map([...])`, `HashMap::from([...])` or `iter([...])`."""
    while node.kind == "unary" or (node.kind == "call" and len(node.args) == 1):
        node = node.last
    return node


def _is_counter(node: Node) -> bool:
    return any(re.search(r"(?i)call(?!back|er)|invoc", name) for name in names_in(node))


def _counts_calls(pins: Sequence[Pin]) -> bool:
    return any(
        _is_counter(pin.subject) and dotted(pin.subject) and pin.value[0].isdigit()
        for pin in pins
        if pin.value
    )
