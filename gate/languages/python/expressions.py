"""Reads Python's expressions."""

from __future__ import annotations

import codecs
import re
from itertools import pairwise

from gate.syntax.grammar import Reader, named, text_of
from gate.syntax.node import EMPTY, Node, joined, negative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node as Raw

_BYTE_ESCAPE = r"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2})"""
_ESCAPE = rf"{_BYTE_ESCAPE}|\\u[0-9a-fA-F]{{4}}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{{4}}"
_NAMED_CHARACTER = r"\\N\{[\w -]+\}"
_COMPREHENSIONS = {
    "list_comprehension": "listcomp",
    "set_comprehension": "setcomp",
    "dictionary_comprehension": "dictcomp",
    "generator_expression": "generatorexp",
}


def plain_name(name: str) -> str:
    """Python takes a letter in another style, such as a wide one, for the plain letter."""
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFKC", name)


class PythonExpressions(Reader):
    def leaf(self, raw: Raw, kind: str, text: str) -> Node:
        return super().leaf(raw, kind, plain_name(text))

    def name_in(self, raw: Raw, field: str) -> str:
        return plain_name(super().name_in(raw, field))

    def tuple_or_one(self, raw: Raw, parts: list[Node]) -> Node:
        """Only a comma makes a tuple."""
        if len(parts) == 1 and all(each.type != "," for each in raw.children):
            return parts[0]
        return self.make(raw, "list", "tuple", parts)

    def _tuple(self, raw: Raw) -> Node:
        return self.tuple_or_one(raw, self.each(raw))

    _expression_list = _pattern_list = _tuple_pattern = _tuple

    def _set(self, raw: Raw) -> Node:
        return self.make(raw, "list", "set", self.each(raw))

    def _integer(self, raw: Raw) -> Node:
        # In a pattern, the sign is not a part of any expression.
        is_in_pattern = raw.parent and raw.parent.type.endswith("_pattern")
        sign = "-" if is_in_pattern and text_of(raw.prev_sibling) == "-" else ""
        return self.number(raw, sign + text_of(raw))

    _float = _integer

    def _attribute(self, raw: Raw) -> Node:
        return _with_star_outside(self.member(raw, "object", "attribute"))

    def _call(self, raw: Raw) -> Node:
        given = raw.child_by_field_name("arguments")
        is_listed = given and given.type == "argument_list"
        args = self.arguments(given) if is_listed else [self.node(given)]
        return _with_star_outside(self.make(raw, "call", "", [self.field(raw, "function"), *args]))

    def arguments(self, raw: Raw | None) -> list[Node]:
        """The keywords come last, as Python passes them."""
        found = []
        for each in named(raw):
            if each.type == "dictionary_splat":
                found.append(self.make(each, "keyword", "**", self.each(each)))
            else:
                found.append(self.node(each))
        return sorted(found, key=lambda each: each.kind == "keyword")

    def _keyword_argument(self, raw: Raw) -> Node:
        return self.make(raw, "keyword", self.name_in(raw, "name"), [self.field(raw, "value")])

    def _subscript(self, raw: Raw) -> Node:
        owner, *keys = self.each(raw)
        return _with_star_outside(
            self.make(raw, "index", "", [owner, self.tuple_or_one(raw, keys)])
        )

    def _slice(self, raw: Raw) -> Node:
        bounds, place = [EMPTY, EMPTY, EMPTY], 0
        for each in raw.children:
            if each.type == ":":
                place += 1
            elif not each.is_extra:
                bounds[place] = self.node(each)
        return self.make(raw, "slice", "", bounds)

    def _comparison_operator(self, raw: Raw) -> Node:
        operators = (each.type for each in raw.children_by_field_name("operators"))
        links = [
            self.make(raw, "compare", operator, sides)
            for operator, sides in zip(operators, pairwise(self.each(raw)), strict=False)
        ]
        return joined("and", links, self.line(raw)) if len(links) > 1 else links[0]

    def _boolean_operator(self, raw: Raw) -> Node:
        return joined(self.name_in(raw, "operator"), self.each(raw), self.line(raw))

    def _binary_operator(self, raw: Raw) -> Node:
        return _with_star_outside(
            self.make(raw, "binary", self.name_in(raw, "operator"), self.each(raw))
        )

    def _unary_operator(self, raw: Raw) -> Node:
        operator, operand = self.name_in(raw, "operator"), self.field(raw, "argument")
        if operator == "-":
            return negative(operand, self.line(raw))
        return self.make(raw, "unary", operator, [operand])

    def _conditional_expression(self, raw: Raw) -> Node:
        then, condition, otherwise = self.each(raw)
        if then.kind == "assign" and named(raw)[0].type == "named_expression":
            # The grammar binds `:=` more tightly than Python does.
            value = self.make(raw, "ternary", "", [condition, then.value, otherwise])
            return then.having([then.target, value])
        return self.make(raw, "ternary", "", [condition, then, otherwise])

    def _named_expression(self, raw: Raw) -> Node:
        return self.make(raw, "assign", "=", self.each(raw))

    def _yield(self, raw: Raw) -> Node:
        is_from = any(each.type == "from" for each in raw.children)
        return self.make(raw, "yieldfrom" if is_from else "yield", "", self.each(raw))

    def _list_comprehension(self, raw: Raw) -> Node:
        result, *clauses = named(raw)
        results = self.each(result) if result.type == "pair" else [self.node(result)]
        loops: list[list[Node]] = []
        for clause in clauses:
            if clause.type == "for_in_clause":
                loops.append([])
            loops[-1] += self.each(clause)
        parts = [self.make(raw, "comprehension", "", loop) for loop in loops]
        return self.make(raw, _COMPREHENSIONS[raw.type], "", [*results, *parts])

    _set_comprehension = _dictionary_comprehension = _generator_expression = _list_comprehension

    def _string(self, raw: Raw) -> Node:
        """One text, or several that stand side by side."""
        strings = named(raw) if raw.type == "concatenated_string" else [raw]
        prefixes = "".join(text_of(each.children[0]).lower() for each in strings)
        pieces: list[Node] = []
        for piece in (piece for each in strings for piece in self._pieces(each)):
            if pieces and pieces[-1].kind == piece.kind == "string":
                piece = self.make(raw, "string", pieces.pop().text + piece.text)
            pieces.append(piece)
        if "f" in prefixes or "t" in prefixes:
            return self.make(raw, "template", "", pieces)
        text = self.make(raw, "string", "".join(piece.text for piece in pieces))
        return self.make(raw, "unary", "b", [text]) if "b" in prefixes else text

    _concatenated_string = _string

    def _pieces(self, string: Raw) -> Iterator[Node]:
        opening, *_, closing = string.children
        prefix = text_of(opening).lower()
        # The grammar may count a raw text's last backslashes as a part of its closing quotes.
        end = closing.end_byte - len(prefix.lstrip("bfrtu"))
        start = opening.end_byte
        for gap in (each for each in string.children if each.type == "interpolation"):
            yield from self._literal(string, start, gap.start_byte, prefix)
            yield from self._gap(gap)
            start = gap.end_byte
        yield from self._literal(string, start, end, prefix)

    def _literal(self, string: Raw, start: int, end: int, prefix: str) -> Iterator[Node]:
        text = self.source[start:end].decode(errors="surrogateescape")
        if "f" in prefix or "t" in prefix:
            text = text.replace("{{", "{").replace("}}", "}")
        if "r" not in prefix and "\\" in text:
            escapes = _BYTE_ESCAPE if "b" in prefix else f"{_ESCAPE}|{_NAMED_CHARACTER}"
            text = re.sub(escapes, _character, text)
        if text:
            yield self.make(string, "string", text)

    def _gap(self, gap: Raw) -> Iterator[Node]:
        value = self.field(gap, "expression")
        specifier = gap.child_by_field_name("format_specifier")
        form = self.name_in(gap, "type_conversion") + text_of(specifier).removesuffix(":")
        if any(each.type == "=" for each in gap.children):
            yield self.make(gap, "string", re.sub(r"(?s)[!:][^=]*$", "", text_of(gap)[1:-1]))
            form = form or "!r"
        yield self.make(gap, "formatted", form, [value]) if form else value


def _character(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0].encode(), "unicode_escape", "replace")


def _with_star_outside(node: Node) -> Node:
    """The grammar reads `*a.b()` as `(*a).b()`."""
    if node.first.kind != "spread":
        return node
    return node.first.having([node.having([node.first.operand, *node.children[1:]])])
