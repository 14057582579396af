"""Reads a glob as git does, and gives its regular expression and samples of what it matches.

pathspec is not used for this, because it differs from git on `[[:digit:]]`, `a/**/` and `[!a]`.
"""

from __future__ import annotations

import itertools
import re
import string

from gate.paths import composed

_NAMED_CLASSES = {
    "alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r", "upper": "A-Z", "xdigit": "0-9a-fA-F",
}  # fmt: skip
_NAMED = r"\[:(?P<name>[^]]*):\]"
_MEMBER = rf"{_NAMED}|(?P<first>.)(?:-(?P<last>[^]]))?"
# Inside brackets, the first member may be a `]`.
_BRACKETS = r"\[[!^]?+(?:\[:[^]]*:\]|.(?:-[^]])?+)(?:(?!\])(?>\[:[^]]*:\]|.(?:-[^]])?+))*+\]"
_TOKEN = rf"(?P<folders>(?<![^/])\*\*+(?:/\*\*+(?![^/]))*(?:/|$))|\*+|{_BRACKETS}|."
# No glob holds a control character, so only a wildcard can match this one.
_ANY = "\x01"
# With a long name and a deep folder, a row of `?` or of `*/` cannot stand in for a star.
_NAMES = [_ANY, _ANY * 16]
_FOLDERS = ["", f"{_ANY}/", f"{_NAMES[-1]}/" * 8]
_MOST_SAMPLES = 5000


def to_regex(glob: str) -> str:
    """Return an expression to search a path with. A folder's path ends in `/`.

    Raises ValueError, with the cause, if git would match nothing with this glob.
    """
    glob = composed(glob).rstrip(" ")
    only_folders, glob = glob.endswith("/"), glob.removesuffix("/")
    start = "^" if "/" in glob else "(?:^|/)"
    body = "".join(map(_translate, re.finditer(_TOKEN, glob.removeprefix("/"))))
    if only_folders:
        return f"{start}{body}/"
    # `a/**` takes in everything below `a`, so it also answers for the folder `a/` as a whole.
    return start + body.removesuffix(".+") if body.endswith("/.+") else rf"{start}{body}(?:/|\Z)"


def _translate(token: re.Match[str]) -> str:
    text = token[0]
    if token["folders"]:
        return "(?:.+/)?" if text.endswith("/") else ".+"
    if text.startswith("*"):
        # No file has an empty name, so a star that is a whole name needs a character.
        before, after = token.string[: token.start()][-1:], token.string[token.end() :][:1]
        return "[^/]+" if before in ("", "/") and after in ("", "/") else "[^/]*"
    if text == "[":
        raise ValueError("a `[` is never closed")
    if text.startswith("["):
        is_negated = text[1] in "!^"
        negation, inside = ("^", text[2:-1]) if is_negated else ("", text[1:-1])
        members = map(_member, re.finditer(_MEMBER, inside))
        return f"(?!/)[{negation}{''.join(members)}]"
    return "[^/]" if text == "?" else re.escape(text)


def _member(member: re.Match[str]) -> str:
    name, first, last = member["name"], member["first"], member["last"]
    if name is not None:
        if name not in _NAMED_CLASSES:
            raise ValueError(f"there is no class `[:{name}:]`")
        return _NAMED_CLASSES[name]
    if last and last < first:
        raise ValueError(f"the range `{first}-{last}` runs backwards")
    return re.escape(first) + (f"-{re.escape(last)}" if last else "")


def samples_of(glob: str) -> list[str]:
    """Make paths that stand for all that a glob matches, so that two globs can be compared.

    A glob that matches all of these matches whatever `glob` does.
    """
    glob = glob.rstrip(" ")
    if glob.startswith("./"):
        glob = glob.removeprefix(".")
    body = glob.removesuffix("/")
    parts = [[""] if "/" in body else _FOLDERS]
    for token in re.finditer(_TOKEN, body.removeprefix("/")):
        text = token[0]
        if token["folders"]:
            parts.append(_FOLDERS)
            if not text.endswith("/"):
                parts.append(_NAMES)
        elif text.startswith("*"):
            parts.append(["", *_NAMES])
        elif text.startswith("["):
            letters = _ANY + string.printable + text
            parts.append([each for each in letters if re.search(to_regex(f"/x{text}"), f"x{each}")])
        else:
            parts.append([_ANY if text == "?" else text])
    parts.append(["", *(f"/{name}" for name in _NAMES)])
    spellings = map("".join, itertools.islice(itertools.product(*parts), _MOST_SAMPLES))
    matches = re.compile(to_regex(glob), re.S).search
    return [path for path in spellings if all(path.split("/")) and matches(path)]
