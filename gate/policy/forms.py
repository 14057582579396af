"""The short ways to write a value. Each serves both validation and the JSON Schema."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    Discriminator,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    Tag,
)
from pydantic_core import CoreSchema, core_schema

OFF = "off"
BARE_RULE = "protect"
SINGLE_RULES = ("shortcuts", "untested")

Item = TypeVar("Item")
Word = TypeVar("Word")
Other = TypeVar("Other")
_Schema = dict[str, Any]

_STRING: _Schema = {"type": "string"}
_STRINGS: _Schema = {"type": "array", "items": _STRING}


@dataclass(frozen=True)
class Short:
    """`expand` turns a short form into the long one, and `forms` gives the short ones' schemas."""

    expand: Callable[[Any], Any]
    forms: Callable[[_Schema], list[_Schema]]

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.expand, handler(kind))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> _Schema:
        long = handler(schema)
        return {"anyOf": [*self.forms(long), *long.get("anyOf", [long])]}


class SingleRule:
    """A section that is written as its one rule. The loader gives that rule the section's name."""

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> _Schema:
        rule = handler(schema)["additionalProperties"]
        return {"anyOf": [{"type": "boolean"}, {"const": OFF}, {"type": "null"}, rule]}


def _globs_as_rule(value: Any) -> Any:
    return {"paths": value} if isinstance(value, str | list) else value


def _globs_as_section(value: Any) -> Any:
    return {BARE_RULE: value} if isinstance(value, str | list) else value


OneOrMany = Annotated[
    list[Item],
    Short(lambda value: [value] if isinstance(value, str) else value, lambda long: [long["items"]]),
]
GlobsAsRule = Short(_globs_as_rule, lambda _: [_STRING, _STRINGS])
GlobsAsSection = Short(_globs_as_section, lambda _: [_STRING, _STRINGS])
TextAsCheck = Short(
    lambda value: {"run": value} if isinstance(value, str) else value, lambda _: [_STRING]
)
# A rule that is `off` and a section that is left empty matter only to the JSON Schema, because
# the loader takes them out before validation.
Removable = Short(lambda value: value, lambda _: [{"const": OFF}])
Section = Annotated[
    dict[str, Annotated[Item, Removable]], Short(lambda value: value, lambda _: [{"type": "null"}])
]
# The loader keeps every scalar as written, but an editor sees a number or a boolean.
AnyScalar = Short(lambda value: value, lambda _: [{"type": "number"}, {"type": "boolean"}])

Either = Annotated[Word, Tag("(word)")] | Annotated[Other, Tag("(other)")]


def first_if(test: Callable[[Any], bool]) -> Discriminator:
    """Choose one side of an `Either`, so that a wrong value gets one error instead of two."""

    def side(value: Any) -> str:
        return "(word)" if test(value) else "(other)"

    return Discriminator(side)


def respelled(text: str, words: Iterable[str]) -> str:
    """Return the word that differs from `text` only in letter case, or else `text` itself."""
    return next((word for word in words if word.lower() == text.lower()), text)


def _respelled_as(kind: Any, value: Any) -> Any:
    """Give `value` the spelling of the choice that it names, if the type `kind` offers choices."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return respelled(value, parts) if isinstance(value, str) else value
    if origin is list and isinstance(value, list):
        return [_respelled_as(parts[0], item) for item in value]
    for part in parts:
        value = _respelled_as(part, value)
    return value


def in_any_case(model: type[BaseModel], written: Any) -> Any:
    """Respell the model's enumerated words, such as `locked`, so that any letter case works."""
    if not isinstance(written, dict):
        return written
    kinds = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    return {key: _respelled_as(kinds.get(key), value) for key, value in written.items()}
