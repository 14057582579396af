"""Globs and regular expressions as a user writes them. One that cannot match is refused."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, model_validator

from gate.errors import GateError
from gate.policy.diagnostic import Mistake, closest, quoted, suggest
from gate.policy.forms import OneOrMany, respelled
from gate.policy.glob_syntax import to_regex
from gate.policy.globs import literal_part
from gate.policy.values import Exact, NotEmpty
from gate.text import one_line

BUILT_IN_CLAIMS = ("tests-pass",)
MAX_PATTERN = 4000
# Each row has an expression that finds a mistake in a glob, what is wrong, and the fix.
_GLOB_FAULTS = (
    (r"^!", "starts with `!`", "put exceptions in `except`"),
    (r"\\", "has a backslash", "write `/` between folders, and no regular expression"),
    (r"^(\.?/|\.)?\s*$", "names no file", "write `**` for every file"),
    (
        r"^~/|^[A-Za-z]:/|(^|/)\.\.(/|$)",
        "points outside the project, where nothing matches",
        "write it relative to the project root",
    ),
    (r"//|/\.(/|$)", "has an empty or `.` folder name", "remove that part"),
    (r"\{[^{},]*,[^{}]*\}", "has braces, which globs do not expand", "list each glob"),
    (r"^[\u2018\u201c]", "is in curly quotes, which YAML takes as letters", "use straight ones"),
    (r"\xa0", "holds a no-break space", "retype it, or write `?` for one that is meant"),
    (r"^#", "starts with `#`, which makes it a comment", "write `[#]`"),
    (r"^\s|[\x00-\x1f]", "has a leading space, a tab or a line break", "list each glob alone"),
)


class Glob(BaseModel):
    """A .gitignore pattern, relative to the project root."""

    text: str
    regex: str
    needle: str

    @model_validator(mode="before")
    @classmethod
    def _compile(cls, text: Any) -> Any:
        if not isinstance(text, str):
            fix = "quote a glob that starts with any of `[{#~` or holds `: `"
            raise Mistake("wrong-type", "expected a glob", fix)
        pattern, regex = _translate(text)
        return {"text": text, "regex": regex, "needle": literal_part(pattern)}

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": "string", "description": cls.__doc__}


def _not_always(globs: list[Glob]) -> list[Glob]:
    if any(glob.text.lower() == "always" for glob in globs):
        message = "`always` would be read as a file's name here"
        raise Mistake("bad-value", message, "only a check takes `when: always`; `**` is any change")
    return globs


def _fault_in(regex: str) -> str:
    """Return why `re` refuses the expression, or "" if it compiles."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(regex)
    except (re.error, OverflowError, ValueError) as error:
        return str(error)
    except RecursionError:
        return "nested too deeply"
    return ""


def _bounded(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN:
        raise Mistake(
            "too-large", f"a pattern has more than {MAX_PATTERN:,} characters", "split it"
        )


def _translate(text: str) -> tuple[str, str]:
    """Return the glob as .gitignore would spell it, and its regular expression."""
    _bounded(text)
    for sign, fault, fix in _GLOB_FAULTS:
        if re.search(sign, text):
            raise Mistake("bad-glob", f"the glob {quoted(text)} {fault}", fix)
    pattern = text.removeprefix(".") if text.startswith("./") else text
    try:
        return pattern, to_regex(pattern)
    except ValueError as error:
        message = f"the glob {quoted(text)} can match nothing: {error}"
        raise Mistake("bad-glob", message, "check its `[...]`; a plain bracket is `[[]`") from None


def _regex(text: str) -> str:
    _bounded(text)
    if "\b" in text:
        message = "inside double quotes, `\\b` is a backspace and not a word boundary"
        raise Mistake("bad-regex", message, "use single quotes")
    if fault := _fault_in(text):
        message = f"{quoted(text)} is not a regular expression: {fault}"
        raise Mistake("bad-regex", message, "put a backslash before a character meant literally")
    return text


def _says(text: str) -> str:
    text = respelled(text, BUILT_IN_CLAIMS)
    is_name = re.fullmatch(r"[\w-]+", text)
    if is_name and text not in BUILT_IN_CLAIMS and closest(text, BUILT_IN_CLAIMS, cutoff=0.75):
        message = f"{quoted(text)} is not a built-in claim"
        raise Mistake("bad-value", message, suggest(text, BUILT_IN_CLAIMS))
    return text


Globs = Annotated[OneOrMany[Glob], NotEmpty]
Changes = Annotated[OneOrMany[Glob], AfterValidator(_not_always)]
Regex = Annotated[Exact, AfterValidator(_regex)]
Says = Annotated[Regex, AfterValidator(_says)]


def compile_globs(texts: Iterable[str]) -> list[Glob]:
    """Compile the globs that a user types in a prompt or on the command line."""
    globs = []
    for text in texts:
        try:
            globs.append(Glob.model_validate(text))
        except ValueError:
            raise GateError(f"`{one_line(text)}` is not a glob") from None
    return globs
