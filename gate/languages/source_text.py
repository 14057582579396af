"""A file's source as a tree, or as text without its comments or its strings."""

from __future__ import annotations

import re
from functools import lru_cache

from gate.languages.roles import ending_of
from gate.languages.table import HASH_COMMENTS, QUOTED, SLASH_COMMENTS, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.syntax.node import Node
    from gate.untested import Statement

LARGEST_FILE = 4_000_000
# What walking a tree raises if it is nested too deeply, or if a node has a strange shape.
UNREADABLE = (RecursionError, LookupError, ValueError, OverflowError)

# The comments of the files whose language has no row, with the endings of those files.
_OTHER_COMMENTS = {
    rf"(?<!\S){HASH_COMMENTS}": "pyi sh bash toml yml yaml env properties",
    SLASH_COMMENTS: "gradle kts swift c h cc cpp jsonc json5",
    r"(?m:^[ \t]*[#;].*)": "ini cfg conf",
    r"(?m:^#(?: .*)?$)": "csv tsv dat",
    r"--[^\n]*": "sql lua",
    r"(?s:<!--.*?-->)": "html xml",
}
_COMMENTS_BY_ENDING = {
    ending: pattern for pattern, endings in _OTHER_COMMENTS.items() for ending in endings.split()
}


@lru_cache(maxsize=128)
def parse(path: str, source: bytes) -> Node | None:
    """The file's tree, or None if it is too large, in no known language, or broken.

    A function's body is read when it is first used. Code that is nested hundreds of levels deep
    raises RecursionError then, so whoever walks a tree must be ready for that.
    """
    language = language_of(path)
    if language is None or len(source) > LARGEST_FILE:
        return None
    try:
        tree: Node | None = language.module().read(path, _clean(source))
    except UNREADABLE:
        return None
    return tree


def statements_in(path: str, source: bytes, excluded: Collection[int]) -> list[Statement] | None:
    """The statements that can be seen to run, or None if gate cannot tell them.

    The project's coverage settings leave out those that have an `excluded` line.
    """
    language = language_of(path)
    if not (language and language.records_lines) or len(source) > LARGEST_FILE:
        return None
    try:
        found: list[Statement] | None = language.module().read_statements(
            path, _clean(source), excluded
        )
    except UNREADABLE:
        return None
    return found


def _clean(source: bytes) -> bytes:
    return source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def is_same_code(path: str, before: bytes | None, after: bytes | None) -> bool:
    """Whether two versions of a file differ at most in their layout and comments."""
    old, new = parse(path, before or b""), parse(path, after or b"")
    return old.key == new.key if old and new else before == after


def without_comments(path: str, text: str) -> str:
    if language := language_of(path):
        comments = "|".join(filter(None, (language.docstrings, language.comments)))
        strings = language.strings
    elif ending_of(path) in _COMMENTS_BY_ENDING:
        comments, strings = _COMMENTS_BY_ENDING[ending_of(path)], QUOTED
    else:
        return text
    return re.sub(f"{comments}|({strings})", lambda found: found[1] or "", text)


def without_strings(path: str, text: str) -> str:
    """Each string is emptied, and every line keeps its number."""
    language = language_of(path)
    if language is None:
        return text

    def emptied(found: re.Match[str]) -> str:
        return found[1] or '""' + "\n" * found[0].count("\n")

    return re.sub(f"({language.comments})|{language.strings}", emptied, text)


def with_keywords(path: str, code: str) -> str:
    """The code with `def` before the name of each function, so that one pattern finds them all."""
    language = language_of(path)
    if language and language.typed_heading:
        return re.sub(rf"(?m)^([ \t]*+){language.typed_heading}", r"\1def ", code)
    return re.sub(r"\b(?:fun(?: <[^()\n]*?>)?|def) (?:[\w<>?]+\.)*(?=\w)", "def ", code)


def code_of(path: str, text: str) -> str:
    """A source file without its comments, and without any tests that it holds."""
    language, code = language_of(path), without_comments(path, text)
    return re.sub(language.inline_tests, "", code) if language and language.inline_tests else code
