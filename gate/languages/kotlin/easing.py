"""Respells valid Kotlin that its grammar would misread or refuse. Every line keeps its number."""

from __future__ import annotations

import re

from gate.languages.table import KOTLIN

# It stands in front of a name that the grammar would take for a keyword.
ESCAPE = "soft__"
_TEXTS = rf"(?P<text>{KOTLIN.comments}|{KOTLIN.strings}|`[^`\n]*`)"
_SOFT_NAMES = r"\b(?=(?:by|final|open)\s*[.),=?]|open\(|dynamic\b|i[ns][\d_])"
_LATE_CONSTRUCTOR = (
    r"(?P<head>\bclass \w+(?:<[^>\n]*>)?)(?P<gap>(?:\s|//.*)*\n\s*)(?P<rest>(?:\w+ )*constructor\()"
)


def with_sure_annotations(source: bytes) -> bytes:
    """The grammar may take an annotated class for an expression, unless a modifier comes first."""
    return (
        _outside_texts(r"(?m:^(?=@(?!file:)))", "internal ", source)
        if b"\n@" in b"\n" + source
        else source
    )


def eased(source: bytes) -> bytes:
    source = _outside_texts(_SOFT_NAMES, ESCAPE, source)
    source = _outside_texts(_LATE_CONSTRUCTOR, r"\g<head> \g<rest>\g<gap>", source)
    # A member must end before the brace that ends its class.
    return _outside_texts(r"(?<=[^\s{;,>])(?= +\}[ \t]*\n)", ";", source)


def _outside_texts(pattern: str, replacement: str, source: bytes) -> bytes:
    def replaced(found: re.Match[bytes]) -> bytes:
        return found["text"] or found.expand(replacement.encode())

    return re.sub(f"{_TEXTS}|{pattern}".encode(), replaced, source)
