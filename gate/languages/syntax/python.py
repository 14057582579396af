"""Reads Python with the standard library's parser."""

from __future__ import annotations

import ast
import re
import warnings

from gate.languages.syntax.node import EMPTY, Body, Node, joined, negative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_OPERATORS = {
    "Eq": "==",
    "NotEq": "!=",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
    "Is": "is",
    "IsNot": "is not",
    "In": "in",
    "NotIn": "not in",
    "Add": "+",
    "Sub": "-",
    "Mult": "*",
    "Div": "/",
    "FloorDiv": "//",
    "Mod": "%",
    "Pow": "**",
    "BitOr": "|",
    "BitAnd": "&",
    "BitXor": "^",
    "LShift": "<<",
    "RShift": ">>",
    "MatMult": "@",
    "Invert": "~",
    "UAdd": "+",
}
_PIECE = 100_000
_BORDER = re.compile(rb"\n\n(?=([ \t]*)(?:def |async def |class |@))")
_LISTS = {"List": "", "Tuple": "tuple", "Set": "set"}
_KINDS = {"Subscript": "index", "IfExp": "ternary", "Starred": "spread", "JoinedStr": "template"}


def read(path: str, source: bytes) -> Node | None:
    """A long file is parsed piece by piece, since its whole `ast` takes too much memory."""
    statements: list[Node] = []
    start, line, size, is_in_class = 0, 0, _PIECE, False
    while start < len(source):
        border = _BORDER.search(source, start + size)
        end, indent = (border.end(), len(border[1])) if border else (len(source), 0)
        piece = b"class _:\n" * is_in_class + source[start:end]
        tree = parsed(piece)
        last = tree.body[-1] if tree and tree.body else None
        is_member = isinstance(last, ast.ClassDef) and last.body[0].col_offset == indent
        if tree is None or (indent and not is_member):
            if not border:
                return None
            size *= 2  # The border lies inside a string or a function.
            continue
        found = list(
            _Reader(piece.splitlines(keepends=True), line - is_in_class).statements(tree.body)
        )
        if is_in_class:
            marks, bases, block = statements[-1].children
            block = block.having([*block.children, *found.pop(0)[2].children])
            statements[-1] = statements[-1].having([marks, bases, block])
        statements += found
        line += source.count(b"\n", start, end)
        start, size, is_in_class = end, _PIECE, bool(indent)
    return Node("module", "", statements, 1)


def parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _body(source: bytes, line: int) -> Iterable[Node]:
    """Parses a function again, since keeping a whole file's `ast` takes too much memory."""
    is_indented = source[:1].isspace()
    whole = b"if 1:\n" * is_indented + source
    tree: Any = parsed(whole) or parsed(b"# coding: latin-1\n" + whole)
    if tree is None:
        return [Node("error", source.decode(errors="replace"), (), line)]
    function = tree.body[0].body[0] if is_indented else tree.body[0]
    return _Reader(None, line - function.lineno).statements(function.body)


class _Reader:
    def __init__(self, lines: list[bytes] | None, offset: int) -> None:
        self._lines = lines  # None inside a function, where everything is read at once
        self._offset = offset

    def statements(self, body: Iterable[Any]) -> Iterator[Node]:
        for each in body:
            if isinstance(each, ast.Import | ast.ImportFrom):
                yield from self._imports(each)
            elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant):
                # A docstring is a comment, unless it holds a doctest.
                if ">>>" in (text := str(each.value.value)):
                    yield Node("string", " ".join(text.split()), (), each.lineno + self._offset)
            elif isinstance(each, ast.Assign):
                for target in each.targets:
                    parts = self._all([target, each.value])
                    yield Node("assign", "=", parts, each.lineno + self._offset)
            elif isinstance(each, ast.AnnAssign) and not each.value:
                yield Node("type", ast.unparse(each.target), (), each.lineno + self._offset)
            elif not isinstance(each, ast.Pass):
                yield self._node(each)

    def _imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[Node]:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name, source = alias.name.partition(".")[0], (alias.name, "")
            else:
                name, source = alias.name, ("." * node.level + (node.module or ""), alias.name)
            parts = [Node("string", part) for part in source]
            yield Node("import", alias.asname or name, parts, alias.lineno + self._offset)

    def _block(self, body: Iterable[Any]) -> Node:
        return Node("block", "", self.statements(body))

    def _all(self, nodes: Iterable[Any]) -> list[Node]:
        return [self._node(each) for each in nodes]

    def _node(self, node: Any) -> Node:
        if node is None:
            return EMPTY
        line = getattr(node, "lineno", 0) + self._offset
        name = type(node).__name__.removeprefix("Async")
        if name == "Name":
            return Node("name", node.id, (), line)
        if name == "Constant":
            return _constant(node.value, line)
        if name == "Attribute":
            return Node("member", node.attr, [self._node(node.value)], line)
        if name == "Call":
            return Node("call", "", self._all([node.func, *node.args, *node.keywords]), line)
        if name == "keyword":
            return Node("keyword", node.arg or "**", [self._node(node.value)], line)
        if name in _LISTS:
            return Node("list", _LISTS[name], self._all(node.elts), line)
        if name == "Expr":
            return self._node(node.value)
        if name == "FormattedValue" and (form := _form_of(node)) is not None:
            value = self._node(node.value)
            return Node("formatted", form, [value], line) if form else value
        return self._operation(name, node, line) or self._compound(name, node, line)

    def _operation(self, name: str, node: Any, line: int) -> Node | None:
        operator = _OPERATORS.get(type(getattr(node, "op", None)).__name__, "")
        if name == "Compare":
            sides = self._all([node.left, *node.comparators])
            links = [
                Node("compare", _OPERATORS[type(each).__name__], sides[at : at + 2], line)
                for at, each in enumerate(node.ops)
            ]
            return joined("and", links, line) if links[1:] else links[0]
        if name == "BoolOp":
            return joined(type(node.op).__name__.lower(), self._all(node.values), line)
        if name == "BinOp":
            return Node("binary", operator, self._all([node.left, node.right]), line)
        if name == "UnaryOp":
            operand = self._node(node.operand)
            if isinstance(node.op, ast.USub):
                return negative(operand, line)
            return Node("unary" if operator else "not", operator, [operand], line)
        if name in ("AnnAssign", "AugAssign", "NamedExpr"):
            return Node("assign", f"{operator}=", self._all([node.target, node.value]), line)
        if name == "Dict":
            items = zip(node.keys, node.values, strict=True)
            pairs = [
                Node("pair" if key else "spread", "", self._all(filter(None, (key, value))), line)
                for key, value in items
            ]
            return Node("table", "", pairs, line)
        if name == "withitem":
            value = self._node(node.context_expr)
            target = node.optional_vars
            return Node("assign", "=", [self._node(target), value], value.line) if target else value
        return None

    def _compound(self, name: str, node: Any, line: int) -> Node:
        block, one = self._block, self._node
        if name in ("FunctionDef", "Lambda"):
            return self._function(node, line)
        if name == "ClassDef":
            marks = Node("marks", "", self._all(node.decorator_list))
            bases = Node("list", "", self._all([*node.bases, *node.keywords]))
            return Node("class", node.name, [marks, bases, block(node.body)], line)
        if name == "If":
            parts = [one(node.test), block(node.body), block(node.orelse)]
        elif name in ("For", "While"):
            head = [node.target, node.iter] if name == "For" else [node.test]
            parts = [
                *self._all(head),
                block(node.body),
                *([block(node.orelse)] * bool(node.orelse)),
            ]
        elif name == "With":
            parts = [Node("list", "", self._all(node.items)), block(node.body)]
        elif name in ("Try", "TryStar"):
            rest = block([*node.orelse, *node.finalbody])
            name, parts = "try", [block(node.body), *self._all(node.handlers), rest]
        elif name == "ExceptHandler":
            bound = Node("name", node.name) if node.name else EMPTY
            name, parts = "catch", [one(node.type), bound, block(node.body)]
        elif name == "match_case":
            is_default = isinstance(node.pattern, ast.MatchAs) and node.pattern.name is None
            values = Node("list", "", [] if is_default else [one(node.pattern)])
            guarded = Node("if", "", [one(node.guard), block(node.body), block([])], line)
            name, parts = (
                "case",
                [values, Node("block", "", [guarded]) if node.guard else guarded[1]],
            )
        elif name == "MatchValue":
            return one(node.value)
        else:
            fields = [value for _, value in ast.iter_fields(node)]
            flat = [
                each for field in fields for each in (field if type(field) is list else [field])
            ]
            if name != "Slice":
                flat = [e for e in flat if e is not None and not isinstance(e, ast.expr_context)]
            parts = self._all(e for e in flat if e is None or isinstance(e, ast.AST))
            text = " ".join(str(each) for each in flat if isinstance(each, str | int) and each)
            return Node(
                _KINDS.get(name, "switch" if name == "Match" else name.lower()), text, parts, line
            )
        return Node(name.lower(), "", parts, line)

    def _function(self, node: Any, line: int) -> Node:
        marks = self._all(getattr(node, "decorator_list", ()))
        marks += [Node("name", "async")] * isinstance(node, ast.AsyncFunctionDef)
        given = node.args
        positional = [*given.posonlyargs, *given.args]
        defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
        pairs = zip([*positional, *given.kwonlyargs], defaults + given.kw_defaults, strict=True)
        parameters = [Node("parameter", a.arg, self._all([d] if d else []), line) for a, d in pairs]
        for stars, rest in (("*", given.vararg), ("**", given.kwarg)):
            parameters += [Node("parameter", stars + rest.arg, (), line)] if rest else []
        if isinstance(node, ast.Lambda):
            body = Node("block", "", [Node("return", "", [self._node(node.body)], line)], line)
        elif self._lines is None:
            body = self._block(node.body)
        else:
            source = b"".join(self._lines[node.lineno - 1 : node.end_lineno])
            body = Body(source, lambda: _body(source, line), line)
        parts = [Node("marks", "", marks), Node("parameters", "", parameters), body]
        return Node("function", getattr(node, "name", ""), parts, line)


def _form_of(gap: Any) -> str | None:
    """What follows the value in an f-string's gap, such as `!r:>5`. None if that is computed."""
    spec = gap.format_spec.values if gap.format_spec else []
    if not all(isinstance(each, ast.Constant) for each in spec):
        return None
    conversion = f"!{chr(gap.conversion)}" if gap.conversion >= 0 else ""
    return conversion + "".join(f":{each.value}" for each in spec)


def _constant(value: object, line: int) -> Node:
    if isinstance(value, str):
        return Node("string", value, (), line)
    if isinstance(value, bytes):
        return Node("unary", "b", [Node("string", value.decode("latin-1"), (), line)], line)
    if type(value) is float or (type(value) is int and value.bit_length() < 4000):
        return Node("number", repr(value), (), line)
    return Node("constant", hex(value) if type(value) is int else repr(value), (), line)
