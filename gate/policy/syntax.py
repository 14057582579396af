"""Composes YAML nodes within stated limits, and explains PyYAML's errors."""

from __future__ import annotations

import codecs
import re
from typing import Any

import yaml

from gate.policy.diagnostic import Diagnostic, quoted

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
# These two limits count the file as it is with every alias expanded.
MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000

_QUOTE = "put the whole value in quotes"
# Pasting from a web page can leave these at the start of a line. They are looked for first,
# because PyYAML's own error for them points at the wrong cause.
_PASTED = (
    (r" *(?:[\w-]+:|-)?(\xa0)", "YAML does not take a no-break space for a space", "retype it"),
    (r"(```)", "a Markdown fence is not YAML", "remove this line"),
)


class Refusal(Exception):
    """The file cannot be read any further."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


def refusal(file: str, mark: Any, code: str, message: str, fix: str) -> Refusal:
    return Refusal(Diagnostic(file, mark.line + 1, mark.column + 1, code, message, fix))


def lines_of(data: bytes) -> list[str]:
    """Split a file into lines as PyYAML does, so that a diagnostic can show the right one."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    return re.split("\r\n|[\n\r\x85\u2028\u2029]", text)


class _Composer(yaml.SafeLoader):
    """Stops at the first node past a limit. An alias counts as all that it stands for."""

    def __init__(self, data: bytes, file: str) -> None:
        super().__init__(data)
        self.file = file
        self.depth = self.deepest = self.values = self.characters = 0
        self.weights: dict[str, tuple[int, int, int]] = {}  # values, characters and depth

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in self.anchors and event.anchor not in self.weights:
                raise self._too_large(event, f"the alias `*{event.anchor}` contains itself")
            self._count(event, *self.weights.get(str(event.anchor), (0, 0, 0)))
            return super().compose_node(parent, index)
        if event.tag is not None:
            message = "YAML reads a value that starts with `!` as a tag"
            fix = f"{_QUOTE}; exceptions to a glob go in `except`"
            raise refusal(self.file, event.start_mark, "needs-quotes", message, fix)
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), 1)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        if event.anchor:
            self.weights[event.anchor] = (
                self.values - values,
                self.characters - characters,
                self.deepest - self.depth,
            )
        self.deepest = max(self.deepest, deepest)
        return node

    def _count(self, event: yaml.Event, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, self.depth + depth)
        for amount, limit, unit in (
            (self.deepest, MAX_DEPTH, "levels of nesting"),
            (self.values, MAX_VALUES, "keys and values"),
            (self.characters, MAX_CHARACTERS, "characters"),
        ):
            if amount > limit:
                raise self._too_large(event, f"more than {limit:,} {unit}, aliases included")

    def _too_large(self, event: yaml.Event, message: str) -> Refusal:
        return refusal(self.file, event.start_mark, "too-large", message, "simplify the file")


def compose(data: bytes, file: str) -> yaml.Node | None:
    """The file's one document, or None if it has none. Raises `Refusal`."""
    if len(data) > MAX_BYTES:
        message = f"the file is larger than {MAX_BYTES // 1024} KiB"
        raise Refusal(Diagnostic(file, 1, 1, "too-large", message, "split it"))
    try:
        composer = _Composer(data, file)
    except yaml.reader.ReaderError as error:
        raise Refusal(_not_text(error, data, file)) from None
    lines = lines_of(data)
    for number, line in enumerate(lines, 1):
        for sign, message, fix in _PASTED:
            if found := re.match(sign, line):
                column = found.start(1) + 1
                raise Refusal(Diagnostic(file, number, column, "yaml-syntax", message, fix))
    try:
        return composer.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise refusal(file, *_explain(error, lines)) from None
    except (ValueError, OverflowError):
        # PyYAML hands the digits of an escape or a directive to chr() and int() unchecked.
        mark = composer.get_mark()
        message = "this number is out of range for YAML"
        raise refusal(file, mark, "yaml-syntax", message, "use single quotes") from None


def _not_text(error: yaml.reader.ReaderError, data: bytes, file: str) -> Diagnostic:
    if error.encoding != "unicode":
        before = lines_of(data[: error.position])
        message = f"the file is not valid {error.encoding.upper()}"
        fix = "save it as UTF-8"
        return Diagnostic(file, len(before), len(before[-1]) + 1, "encoding", message, fix)
    character = chr(error.character)
    numbered = enumerate(lines_of(data), 1)
    line, text = next((number, text) for number, text in numbered if character in text)
    message = f"YAML does not allow the character U+{error.character:04X}"
    fix = "remove it, or save the file as UTF-8"
    return Diagnostic(file, line, text.index(character) + 1, "encoding", message, fix)


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[Any, str, str, str]:
    """Return the place, code, message and fix for one of PyYAML's errors."""
    context, problem = error.context or "", error.problem or ""
    mark: Any = error.problem_mark
    start = error.context_mark or mark
    line = lines[min(mark.line, len(lines) - 1)]
    if "'\\t'" in problem and "cannot start" in problem:
        return mark, "tab", "YAML does not allow a tab here", "use spaces"
    if "an alias" in context or "undefined alias" in problem:
        return start, "needs-quotes", "YAML reads a value that starts with `*` as an alias", _QUOTE
    if "cannot start" in problem:
        first = quoted(line[mark.column : mark.column + 1])
        return mark, "needs-quotes", f"a bare value cannot start with {first}", _QUOTE
    if "escape" in problem:
        message = "inside double quotes, a backslash starts a YAML escape"
        return mark, "needs-quotes", message, "use single quotes"
    if "single document" in context:
        return mark, "yaml-syntax", "a second YAML document starts here", "remove the `---`"
    if "mapping values" in problem and ": " in line[: mark.column]:
        return mark, "needs-quotes", "YAML reads `: ` inside a bare value as a new key", _QUOTE
    if opener := re.search(r"[:-] +([{\[]).*[}\]] *&?$", line[: mark.column]):
        message = f"YAML reads a value that starts with `{opener[1]}` as a collection"
        return mark, "needs-quotes", message, _QUOTE
    if "quoted scalar" in context:
        return start, "yaml-syntax", "this quote is never closed", "close it"
    if "simple key" in context:
        return start, "yaml-syntax", "this line is not `key: value`", "add a colon and a space"
    if "flow" in context:
        message = "a `[...]` or `{...}` cannot go on like this"
        fix = "close it, and quote each item that holds any of `[]{},:?`"
        return start, "yaml-syntax", message, fix
    if "duplicate anchor" in context:
        return mark, "yaml-syntax", "an anchor of this name exists already", "rename one"
    fix = "check the indentation, the quotes, and the space after each colon"
    return mark, "yaml-syntax", "YAML cannot go on like this", fix
