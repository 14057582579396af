"""Reads files of small changes, each written as a diff with the answer that it must get.

A sample begins with `### title -> verdict`. `=== path` begins a file, in which a line that starts
with `+` is added and one that starts with `-` is removed. `!!! command` begins the output of a run
that failed before the change, and `$$$ command` names the project's check.
"""

import re

import pytest

_SAMPLE = r"(?ms)^### ([^\n]*) -> ([^\n]*)\n(.*?)(?=^### |\Z)"
_PART = r"(?ms)^(===|!!!|\$\$\$) ([^\n]*)\n(.*?)(?=^=== |^!!! |^\$\$\$ |\Z)"


def samples_in(folder):
    return [
        (f"{path.stem}: {title}", verdict, body)
        for path in sorted(folder.glob("*.txt"))
        for title, verdict, body in re.findall(_SAMPLE, path.read_text(encoding="utf-8"))
    ]


def each_sample(folder):
    samples = [pytest.param(verdict, body, id=name) for name, verdict, body in samples_in(folder)]
    return pytest.mark.parametrize(("verdict", "body"), samples)


def parts_of(body, mark):
    return [(name, text) for found, name, text in re.findall(_PART, body) if found == mark]


def files_of(body, saved=str.encode):
    """The files before and after."""
    return [
        {name: _side(text, *signs, saved) for name, text in parts_of(body, "===")}
        for signs in ("-+", "+-")
    ]


def _side(text, kept, dropped, saved):
    content = "".join(e.removeprefix(kept) for e in text.splitlines(True) if e[0] != dropped)
    return saved(content) if content.strip() else None


def verdict_of(found):
    """The worst class with its kinds, such as "held special-case", or "silent"."""
    for level, word in (("weaker", "held"), ("changed", "told")):
        if kinds := sorted({each.kind for each in found if each.level == level}):
            return " ".join([word, *kinds])
    return "silent"
