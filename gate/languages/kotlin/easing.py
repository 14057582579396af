"""Respells valid Kotlin that its grammar would misread or refuse. Every line keeps its number."""

from __future__ import annotations

import re

from gate.languages.table import KOTLIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ESCAPE = "soft__"  # It stands in front of a name that the grammar would take for a keyword.
_OF_TYPES = "__of__"
_TYPED_CALL = r"(?<=\w)<[A-Z*][\w.,?*<> ]*>(?= *[({])"
_TEXTS = rf"(?P<text>{KOTLIN.comments}|{KOTLIN.strings}|`[^`\n]*`)"
_SOFT_NAMES = r"\b(?=(?:by|final|open)\s*[.),=?]|open\(|dynamic\b|i[ns][\d_])"
_LATE_CONSTRUCTOR = (
    r"(?P<head>\bclass \w+(?:<[^>\n]*>)?)(?P<gap>(?:\s|//.*)*\n\s*)(?P<rest>(?:\w+ )*constructor\()"
)


def unambiguous(source: bytes) -> bytes:
    """The grammar takes some constructs for others, and sees no error.

    An annotated class may become an expression, unless a modifier comes first. `f<T> { }` may
    become two comparisons, so the types are made a part of the name. What `@Suppress` is given may
    become a statement, so it is left out.
    """
    source = _outside_texts(r"@(?:Suppress|OptIn)\([^()\n]*\)", lambda _: b"", source)
    source = _outside_texts(r"(?m:^(?=@(?!file:)))", lambda _: b"internal ", source)
    return _outside_texts(_TYPED_CALL, _within_the_name, source)


def plain(name: str) -> tuple[str, list[str]]:
    """A name as the source has it, and the types that follow it there."""
    name, _, types = name.strip("`").removeprefix(_ESCAPE).partition(_OF_TYPES)
    return name, re.findall(r"\w+", types.replace(_OF_TYPES, " "))


def _within_the_name(found: re.Match[bytes]) -> bytes:
    if found[0].count(b"<") != found[0].count(b">"):
        return found[0]  # It is only the end of a longer list of types.
    names = re.findall(rb"\w+(?![\w.])", found[0])
    return b"".join(_OF_TYPES.encode() + each for each in names)


def eased(source: bytes) -> bytes:
    source = _outside_texts(_SOFT_NAMES, lambda _: _ESCAPE.encode(), source)
    source = _outside_texts(_LATE_CONSTRUCTOR, _on_the_first_line, source)
    # A member must end before the brace that ends its class.
    return _outside_texts(r"(?<=[^\s{;,>])(?= +\}[ \t]*\n)", lambda _: b";", source)


def _on_the_first_line(found: re.Match[bytes]) -> bytes:
    return found.expand(rb"\g<head> \g<rest>\g<gap>")


def _outside_texts(
    pattern: str, change: Callable[[re.Match[bytes]], bytes], source: bytes
) -> bytes:
    either = f"{_TEXTS}|{pattern}".encode()
    return re.sub(either, lambda found: found["text"] or change(found), source)
