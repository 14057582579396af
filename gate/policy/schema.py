"""The policy language, defined once. The models hold data only, and a warm hook never imports them.

`compiled.py` turns a validated `Policy` into plain JSON and back into namespaces of the same shape.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeVar

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from gate.policy.globs import literal_part

VERSION = 1

Item = TypeVar("Item")
OneOrMany = Annotated[
    list[Item], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Action = Literal["deny", "ask", "warn"]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_default=True)


class Glob(Model):
    """A .gitignore pattern, relative to the project root."""

    text: str
    regex: str
    needle: str

    @model_validator(mode="before")
    @classmethod
    def _compile(cls, text: Any) -> Any:
        pattern = text.removeprefix(".") if text.startswith("./") else text
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
        return {"text": text, "regex": regex, "needle": literal_part(pattern)}


class Rule(Model):
    # Set by the loader, never by the user.
    name: SkipJsonSchema[str] = ""
    file: SkipJsonSchema[str] = ""
    line: SkipJsonSchema[int] = 0

    reason: str | None = None


class ProtectRule(Rule):
    paths: OneOrMany[Glob]
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    mode: Literal["locked", "additions", "ask", "report"] = "locked"
    since: str | None = None
    secret: bool = False


class Trusted(Model):
    ref: str | None = None
    dir: str | None = None


class Check(Rule):
    run: str | list[str]
    cwd: str = "."
    env: dict[str, str] = {}
    when: Literal["always"] | OneOrMany[Glob] = Field(default=["**"])
    events: OneOrMany[str] = ["Stop"]
    before: OneOrMany[str] = []
    timeout: float = 300
    report: str = "auto"
    known_failures: Literal["block", "tolerate"] = "block"
    trusted: Trusted | None = None


class CommandRule(Rule):
    match: OneOrMany[str]
    flags: OneOrMany[str] = []
    args: OneOrMany[str] = []
    env: OneOrMany[str] = []
    unless: OneOrMany[str] = []
    action: Action = "deny"


class ToolRule(Rule):
    match: OneOrMany[str]
    input: dict[str, str] = {}
    action: Action = "deny"


class ContentRule(Rule):
    adds: OneOrMany[str]
    paths: OneOrMany[Glob] = Field(default=["**"])
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    action: Action = "deny"


class Claim(Rule):
    says: str | None = None
    when: OneOrMany[Glob] = []
    check: str | None = None
    command: OneOrMany[str] = []


class Judge(Rule):
    prompt: str
    when: OneOrMany[Glob] = Field(default=["**"])
    model: str = "haiku"
    tools: OneOrMany[str] = []
    timeout: float = 120
    run: str | list[str] | None = None


class Context(Rule):
    text: str
    events: OneOrMany[str] = ["SessionStart"]


class Loop(Model):
    max_blocks: int | Literal["never"] = 5
    max_stalls: int = 1


class Policy(Model):
    version: int = VERSION
    extends: OneOrMany[str] = []
    enforce: bool = True
    protect: dict[str, ProtectRule] = {}
    checks: dict[str, Check] = {}
    commands: dict[str, CommandRule] = {}
    tools: dict[str, ToolRule] = {}
    content: dict[str, ContentRule] = {}
    claims: dict[str, Claim] = {}
    judges: dict[str, Judge] = {}
    context: dict[str, Context] = {}
    loop: Loop = Loop()
    reasons: dict[str, str] = {}
