"""The format of a cases file. docs/reference.md describes it."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from gate.policy.diagnostic import Mistake
from gate.policy.forms import OneOrMany, in_any_case
from gate.policy.values import NotEmpty

VERSION = 1
# Each path maps to the file's whole content, or to None if the file is to be deleted.
Files = dict[str, str | None]
Expected = Literal["pass", "warn", "deny", "ask", "block"]

_RESULTS: dict[str, dict[str, Any]] = {"pass": {}, "fail": {"exit": 1}, "timeout": {"exit": None}}
# Each kind of step, and the options that it takes beside the expectations.
_KINDS = {
    "edit": {"old", "new", "append"},
    "write": {"content"},
    "read": set(),
    "bash": {"exit", "output", "changes"},
    "tool": {"input", "changes"},
    "prompt": set(),
    "user": set(),
    "stop": set(),
}


def _short_result(value: Any) -> Any:
    if isinstance(value, str) and value.lower() not in _RESULTS:
        raise Mistake("bad-value", "this is no result", "write `pass`, `fail` or `timeout`")
    return _RESULTS[value.lower()] if isinstance(value, str) else value


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, written: Any) -> Any:
        return in_any_case(cls, written)


class Result(Strict):
    exit: int | None = 0
    output: str = ""
    unrun: dict[str, list[int]] = {}


Given = dict[str, Annotated[Result, BeforeValidator(_short_result)]]


class CaseStep(Strict):
    edit: str | None = None
    write: str | None = None
    read: str | None = None
    bash: str | None = None
    tool: str | None = None
    prompt: str | None = None
    user: Files | None = None
    stop: str | None = None

    old: str | None = None
    new: str = ""
    append: str | None = None
    content: str = ""
    exit: int = 0
    output: str = ""
    changes: Files = {}
    input: dict[str, Any] = {}
    given: Given = {}

    expect: Expected | None = None
    reason: OneOrMany[str] = []
    never: OneOrMany[str] = []
    rule: str | None = None
    ran: OneOrMany[str] | None = None

    def kinds(self) -> list[str]:
        return [kind for kind in _KINDS if kind in self.model_fields_set]

    def is_judged(self) -> bool:
        return bool(self.expect or self.reason or self.never or self.rule) or self.ran is not None

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        kinds, has_steps = self.kinds(), "steps" in self.model_fields_set
        if len(kinds) + has_steps != 1:
            raise Mistake("bad-value", "a step does one thing", f"give one of {', '.join(_KINDS)}")
        [kind] = kinds or ["steps"]
        own = _KINDS.get(kind, set())
        expectations = {"expect", "reason", "never", "rule", "ran"}
        taken = set().union(*_KINDS.values()) | (expectations if has_steps or self.user else set())
        for option in sorted(self.model_fields_set & taken - own):
            message = f"`{option}` does not go with `{kind}`"
            raise Mistake("misplaced-option", message, "move it to its own step", option)
        if kind not in ("steps", "stop") and getattr(self, kind) is None:
            raise Mistake("bad-value", f"`{kind}` is empty", "give it a value", kind)
        if self.old is not None and self.append is not None:
            raise Mistake("misplaced-option", "an edit replaces or appends", "remove one", "append")
        if "new" in self.model_fields_set and self.old is None:
            raise Mistake("missing-key", "`old` is missing", "give the text to replace", "new")
        return self


class Case(CaseStep):
    """One step, or a list of them."""

    name: str = ""
    files: Files = {}
    steps: Annotated[list[CaseStep], NotEmpty] | None = None

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not any(step.is_judged() for step in self.steps or [self]):
            raise Mistake("missing-key", "this case expects nothing", "add `expect`")
        return self


class Cases(Strict):
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    policy: str | None = None
    project: str | None = None
    files: Files = {}
    given: Given = {}
    cases: Annotated[list[Case], NotEmpty]
