"""The policy's JSON Schema, for editors and for the reference."""

from __future__ import annotations

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from gate.policy.schema import Policy
from gate.wording import REASONS


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        # `always` is also a valid glob, so pydantic's `oneOf` would refuse it.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}


def _unwrapped(node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(node.get("description"), str):
        node["description"] = " ".join(node["description"].split())
    return node


def json_schema() -> dict[str, Any]:
    generated = Policy.model_json_schema(schema_generator=_Generator)
    schema: dict[str, Any] = json.loads(json.dumps(generated), object_hook=_unwrapped)
    schema["properties"]["reasons"] |= {
        "properties": {
            name: {"type": "string", "default": text} for name, (_, text) in REASONS.items()
        },
        "additionalProperties": False,
    }
    return {"$schema": _Generator.schema_dialect, **schema, "patternProperties": {"^x-": {}}}


def json_schema_text() -> str:
    return json.dumps(json_schema(), indent=2, sort_keys=True) + "\n"
