"""Translates a glob into a regular expression that matches the paths that git would ignore.

pathspec is not used for this, because it differs from git on `[[:digit:]]`, `a/**/` and `[!a]`.
"""

from __future__ import annotations

import re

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
TOKEN = rf"(?P<folders>(?<![^/])\*\*+(?:/\*\*+(?![^/]))*(?:/|$))|\*+|{_BRACKETS}|."


def to_regex(glob: str) -> str:
    """Return an expression to search a path with. A folder's path ends in `/`.

    Raises ValueError, with the cause, if git would match nothing with this glob.
    """
    glob = composed(glob).rstrip(" ")
    only_folders, glob = glob.endswith("/"), glob.removesuffix("/")
    start = "^" if "/" in glob else "(?:^|/)"
    body = "".join(map(_translate, re.finditer(TOKEN, glob.removeprefix("/"))))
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
        members = map(_member, re.finditer(_MEMBER, text[1 + is_negated : -1]))
        return f"(?!/)[{'^' * is_negated}{''.join(members)}]"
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
