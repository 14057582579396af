"""Reads the name that a runner gives a test."""

from __future__ import annotations

import re


def function_of(test: str) -> str:
    """A test's name without its parameters."""
    return re.sub(r"\[.*\](?: #\d+)?$| \(line \d+\)$", "", test, flags=re.S)


def own_name(test: str) -> str:
    """The part of a test's name that stands in its source."""
    if in_go := re.fullmatch(r"\S+ ((?:Test|Example|Fuzz)\w*)(?:/\S*)?", test):
        return in_go[1]
    name = re.split(r"::| > |\.rs - ", function_of(test))[-1]
    if " " in name:
        return name
    dotted = name.partition("/")[0]
    return dotted.rpartition(".")[2]


def may_be_in(test: str, path: str) -> bool:
    """Tests in two files may have the same name. Most runners say which file they mean."""
    file = _file_of(test)
    return not file or file == path.rpartition("/")[2]


def is_same_test(one: str, other: str) -> bool:
    """A runner's printed output may name a test more briefly than its report does."""
    if "::" in one and "::" in other:
        return one.endswith(other) or other.endswith(one)
    if _file_of(one) and _file_of(one) == _file_of(other):
        # RSpec prints at most a space between a test's groups and its title.
        titles = {"".join(each.split(" > ")[1:]).replace(" ", "") for each in (one, other)}
        if len(titles) == 1 and titles != {""}:
            return True
    return own_name(one) == own_name(other) and may_be_in(one, _file_of(other) or _file_of(one))


def _file_of(test: str) -> str:
    file = re.match(r"[^\s:]+\.(?:py|[cm]?[jt]sx?|rb|php)(?=::| )", test)
    return file[0].rpartition("/")[2] if file else ""


def names(source: bytes, name: str) -> bool:
    literal = re.escape(name.encode("utf-8", "replace"))
    return bool(re.search(rb"(?<!\w)%b(?!\w)" % literal, source))
