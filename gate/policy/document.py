"""A YAML file as plain values, with the position of each. Policies and their cases both use it.

When the values are validated, pydantic's errors are rewritten for the person who wrote the file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from gate.policy import syntax
from gate.policy.diagnostic import Diagnostic, Mistake, closest, quoted, suggest

# The keys and list indexes that lead to a value.
Path = tuple[str | int, ...]
Validated = TypeVar("Validated", bound=BaseModel)
# Only these are booleans, as in YAML 1.2. The words `on`, `off`, `yes` and `no` stay text.
_BOOLEANS = {"true": True, "false": False}
_NUMBER = r"-?(?:0|[1-9][0-9]{0,17})(?P<fraction>\.[0-9]+)?"
# An error's path, code, message and fix, and whether it points at the key instead of the value.
_Found = tuple[Path, str, str, str, bool]
# What to call each type, keyed by the first word of pydantic's name for the error.
_EXPECTED = {
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping (`name: value` lines)",
    "model": "a mapping (`option: value` lines)",
    "bool": "`true` or `false`",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


class Document:
    """`value` is None for an empty file, and for one that `diagnostics` says is not YAML.

    With `as_text`, numbers and booleans stay as written, and the model that validates them
    decides what they are: `1.10` is not turned into `1.1` on its way to a string.
    """

    def __init__(self, data: bytes, file: str, as_text: bool = False) -> None:
        self.file = file
        self.diagnostics: list[Diagnostic] = []
        self.value: Any = None
        self._as_text = as_text
        self._nodes: dict[Path, yaml.Node] = {}
        self._keys: dict[Path, yaml.Node] = {}
        try:
            root = syntax.compose(data, file)
            self.value = None if root is None else self._build(root, ())
        except syntax.Refusal as refusal:
            self.diagnostics.append(refusal.diagnostic)

    def position(self, path: Sequence[str | int], key: bool = False) -> tuple[int, int]:
        """The line and column of a value, or of its key.

        Steps that the file does not have are passed over, so a path into a short form, or to a
        default, gives the nearest thing that was written.
        """
        found: Path = ()
        for step in path:
            if (*found, step) in self._nodes:
                found = (*found, step)
        node = self._nodes.get(found)
        if key or not isinstance(node, yaml.ScalarNode) or not node.value:
            node = self._keys.get(found, node)
        return (node.start_mark.line + 1, node.start_mark.column + 1) if node else (1, 1)

    def at(
        self, path: Sequence[str | int], code: str, message: str, fix: str = "", key: bool = False
    ) -> Diagnostic:
        return Diagnostic(self.file, *self.position(path, key), code, message, fix)

    def is_unquoted(self, path: Path) -> bool:
        node = self._nodes.get(path)
        return isinstance(node, yaml.ScalarNode) and node.style is None

    def validate(self, model: type[Validated], value: Any) -> Validated | None:
        """Validate `value`, which is `self.value` less some keys. Errors go to `diagnostics`."""
        try:
            return model.model_validate(value)
        except ValidationError as error:
            self.diagnostics += [self.at(*found) for found in _explain(error, model)]
            return None

    def _build(self, node: yaml.Node, path: Path) -> Any:
        self._nodes[path] = node
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            entries = self._entries(node)
            self._keys.update({(*path, name): key for name, (key, _) in entries.items()})
            return {name: self._build(item, (*path, name)) for name, (_, item) in entries.items()}
        text = self._text(node)
        if node.tag.endswith(":null"):
            return None
        if self._as_text or not self.is_unquoted(path):
            return text
        if number := re.fullmatch(_NUMBER, text):
            return float(text) if number["fraction"] else int(text)
        return _BOOLEANS.get(text.lower(), text)

    def _entries(self, node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's keys and values, with those that `<<` merges in."""
        if not isinstance(node, yaml.MappingNode):
            raise self._refusal(node, "wrong-type", "`<<` merges mappings only", "alias a mapping")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, item in node.value:
            if key.tag.endswith(":merge"):
                sources = item.value if isinstance(item, yaml.SequenceNode) else [item]
                for source in sources:
                    merged = self._entries(source) | merged
            elif (name := self._text(key)) in own:
                first_key, _ = own[name]
                message = f"{quoted(name)} is already set on line {first_key.start_mark.line + 1}"
                repeated = self._refusal(key, "duplicate-key", message, "merge or rename the two")
                self.diagnostics.append(repeated.diagnostic)
            elif "\0" in name:
                # The compiled policy marks its models with this key.
                raise self._refusal(key, "bad-value", "this key holds a NUL character", "remove it")
            else:
                own[name] = (key, item)
        return merged | own

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            message = "YAML reads this as a collection, which cannot be a key"
            raise self._refusal(node, "needs-quotes", message, "put the whole value in quotes")
        try:
            # JSON writes a character past U+FFFF as two escapes, which PyYAML leaves apart.
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            message = "an escape here is half of a surrogate pair"
            raise self._refusal(node, "encoding", message, "write the character itself") from None

    def _refusal(self, node: yaml.Node, code: str, message: str, fix: str) -> syntax.Refusal:
        return syntax.refusal(self.file, node.start_mark, code, message, fix)


def options_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """The keys that a user may write."""
    return {
        field.alias or name: field
        for name, field in model.model_fields.items()
        if not any(type(note).__name__ == "SkipJsonSchema" for note in field.metadata)
    }


def _explain(error: ValidationError, model: type[BaseModel]) -> Iterator[_Found]:
    details = error.errors(include_url=False)
    # A mistyped key is one mistake, though it also leaves the right key missing.
    mistyped = {
        (*each["loc"][:-1], closest(str(each["loc"][-1]), _keys_at(model, each["loc"][:-1])))
        for each in details
        if each["type"] == "extra_forbidden"
    }
    for each in details:
        path, kind = each["loc"], each["type"]
        if kind == "extra_forbidden":
            fix = suggest(str(path[-1]), _keys_at(model, path[:-1]))
            yield path, "unknown-key", f"unknown key {quoted(path[-1])}", fix, True
        elif kind == "missing":
            if path not in mistyped:
                yield path[:-1], "missing-key", f"{quoted(path[-1])} is missing", "add it", True
        elif isinstance(cause := each.get("ctx", {}).get("error"), Mistake):
            on_key = path[-1:] == ("[key]",)
            yield (*path, cause.key), cause.code, cause.message, cause.fix, on_key
        else:
            yield path, *_wrong_value(each), False


def _wrong_value(detail: Any) -> tuple[str, str, str]:
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return (
            "bad-value",
            f"{_described(value)} is not a choice here",
            suggest(str(value), choices),
        )
    for bound, words in _BOUNDS.items():
        if bound in context:
            return (
                "bad-value",
                f"{quoted(value)} is out of range",
                f"use {words} {context[bound]:g}",
            )
    if expected := _EXPECTED.get(kind.split("_")[0]):
        fix = ""
        if expected == "text" and isinstance(value, dict):
            fix = "put text in quotes if it starts with `{` or holds `: `"
        return "wrong-type", f"expected {expected}, found {_described(value)}", fix
    return "bad-value", str(context.get("error", detail["msg"])), ""


def _described(value: object) -> str:
    kinds = {dict: "a mapping", list: "a list", type(None): "nothing"}
    return kinds.get(type(value)) or quoted(value)


def _keys_at(kind: Any, path: Path) -> list[str]:
    """The keys that the model at `path` knows."""
    if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel):
        options = options_of(kind)
        if not path:
            return list(options)
        # pydantic also puts the name of a union's member in the path. Such a step is skipped.
        field = options.get(str(path[0]))
        return _keys_at(field.annotation if field else kind, path[1:])
    below = path[1:] if get_origin(kind) in (list, dict) else path
    return [key for argument in get_args(kind) for key in _keys_at(argument, below)]
