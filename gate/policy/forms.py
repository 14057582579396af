"""Short forms, each declared once for both validation and the JSON Schema."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import Discriminator, GetCoreSchemaHandler, GetJsonSchemaHandler, Tag
from pydantic_core import CoreSchema, core_schema

OFF = "off"
BARE_RULE = "protect"

Item = TypeVar("Item")
Word = TypeVar("Word")
Other = TypeVar("Other")
_Schema = dict[str, Any]

_STRING: _Schema = {"type": "string"}
_STRINGS: _Schema = {"type": "array", "items": _STRING}


@dataclass(frozen=True)
class Short:
    """`expand` turns a short form into the long one. `forms` gives their JSON Schemas."""

    expand: Callable[[Any], Any]
    forms: Callable[[_Schema], list[_Schema]]

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.expand, handler(kind))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> _Schema:
        long = handler(schema)
        return {"anyOf": [*self.forms(long), *long.get("anyOf", [long])]}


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
# The loader takes these out before validation: a rule that is `off`, a section left empty.
Removable = Short(lambda value: value, lambda _: [{"const": OFF}])
Section = Annotated[
    dict[str, Annotated[Item, Removable]], Short(lambda value: value, lambda _: [{"type": "null"}])
]
# The loader keeps every scalar as written, but an editor sees a number or a boolean.
AnyScalar = Short(lambda value: value, lambda _: [{"type": "number"}, {"type": "boolean"}])

Either = Annotated[Word, Tag("(word)")] | Annotated[Other, Tag("(other)")]


def first_if(test: Callable[[Any], bool]) -> Discriminator:
    """Picks one side of an `Either`, so that a wrong value gets one error and not one a side."""

    def side(value: Any) -> str:
        return "(word)" if test(value) else "(other)"

    return Discriminator(side)
