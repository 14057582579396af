"""Reads the data that a settings file written as code exports, without running the file."""

from __future__ import annotations

import re

from gate.languages.source_text import parse
from gate.languages.table import JAVASCRIPT, language_of
from gate.record import Record
from gate.settings.values import COMPUTED, ELSEWHERE, MOST_VALUES, Unreadable, array
from gate.syntax.node import EMPTY, arguments, dotted, value_of
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from gate.syntax.node import Node

_EXPORTS = ("default", "module.exports")
# A function such as `defineConfig` or `tseslint.config` stands for what it is given.
_HELPERS = r"(?i).*(?:config|project|workspace)"


class Exports(Record):
    data: Any
    rest: list[int]  # the key of each statement that has no part in the data
    whole: int  # the key of the whole file


def json_tree(text: str) -> Node:
    """JSON and its looser kin, such as JSON5, as a tree whose nodes know their lines."""
    return parse(f"data.{JAVASCRIPT.endings[0]}", f"export default ({text}\n)".encode()) or EMPTY


def exports_of(path: str, text: str) -> Exports:
    tree = parse(path, text.encode()) if language_of(path) else json_tree(text)
    if tree is None or tree is EMPTY:
        raise Unreadable
    reader = _ExportsReader(tree.children)
    name = next((name for name in _EXPORTS if name in reader.definitions), "")
    data = reader.named(name) if name else {}
    rest = [each for each in reader.unused if each.kind not in ("import", "string")]
    return Exports(data, [each.key for each in rest], tree.key)


class _ExportsReader:
    def __init__(self, statements: Iterable[Node]) -> None:
        self.unused: list[Node] = []
        self.definitions: dict[str, Node] = {}
        self._pushes: dict[str, list[Node]] = {}
        self._values: dict[str, Any] = {}
        self._note(statements)

    def _note(self, statements: Iterable[Node]) -> None:
        for each in statements:
            self.unused.append(each)
            if each.kind == "assign":
                self.definitions[dotted(each.target)] = each
            elif each.kind == "function":
                self.definitions[each.text] = each
            elif each.kind == "call" and each.callee.text == "push" and each.callee.children:
                self._pushes.setdefault(dotted(each.callee.owner), []).append(each)

    def named(self, name: str) -> Any:
        if name not in self._values:
            definition, pushes = self.definitions[name], self._pushes.get(name, [])
            self._values[name] = _computed(definition)  # It may be defined by itself.
            self.unused = [each for each in self.unused if each not in (definition, *pushes)]
            value = self._value(definition.value if definition.kind == "assign" else definition)
            for each in pushes:
                value = [*array(value), *self._items(arguments(each))]
            self._values[name] = value
        return self._values[name]

    def _value(self, node: Node) -> Any:
        if node.kind == "name" and node.text in self.definitions:
            return self.named(node.text)
        if node.kind in ("string", "number", "constant"):
            return value_of(node)
        if node.kind in ("spread", "await"):
            return self._value(node.operand)
        if node.kind == "list":
            return self._items(node.children)
        if node.kind == "table":
            return _merged(map(self._entry, node.children))
        if node.kind == "function":
            return self._result(node)
        return self._call(node) if node.kind == "call" else _computed(node)

    def _items(self, nodes: Iterable[Node]) -> list[Any]:
        """A list within a list is opened up, since that is what `...` and the tools do with it."""
        items = [item for node in nodes for item in array(self._value(node))]
        if len(items) > MOST_VALUES:
            raise Unreadable
        return items

    def _entry(self, node: Node) -> Any:
        if node.kind == "pair" and node.label.kind in ("string", "number"):
            return {node.label.text: self._value(node.value)}
        return self._value(node)

    def _result(self, function: Node) -> Any:
        *statements, last = function.body.children or [function]
        if last.kind != "return" or not last.children or last.value.kind not in ("table", "list"):
            return _computed(function)
        self.unused += statements
        return self._value(last.value)

    def _call(self, call: Node) -> Any:
        name, written = dotted(call), arguments(call)
        is_helper = re.fullmatch(_HELPERS, name)
        if name == "globalIgnores":
            return {"ignores": self._items(written)}
        if not is_helper and all(each.kind != "table" for each in written):
            return _computed(call)
        given = self._items(written)
        # Any other function may do more than hand on what it is given.
        unknown = [] if is_helper else [_computed(call.callee)]
        is_one = len(given) == 1 and all(each.kind != "list" for each in written)
        if is_one or name.endswith("mergeConfig"):
            return _merged([*unknown, *given])
        return [*unknown, *given]


def _merged(parts: Iterable[Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    elsewhere = []
    for part in parts:
        if isinstance(part, dict):
            merged |= part
            elsewhere += part.get(ELSEWHERE, [])
        else:
            elsewhere.append(part)
    return merged | {ELSEWHERE: elsewhere} if elsewhere else merged


def _computed(node: Node) -> str:
    return f"{COMPUTED}{node.key} {show(node)}"
