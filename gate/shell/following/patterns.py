"""Brace expansion and globs. In a pattern, a backslash marks the next character as literal."""

from __future__ import annotations

import re

from gate.shell.files import join
from gate.shell.limits import MAX_LISTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.files import ForeseenFiles
    from gate.shell.limits import Budget

_MOST_IN_RANGE = 1000


def literal(pattern: str) -> str:
    return "\\".join(piece.replace("\\", "") for piece in pattern.split("\\\\"))


def expand_braces(pattern: str, budget: Budget) -> list[str]:
    done, pending = [], [pattern]
    while pending:
        pattern = pending.pop()
        budget.expand(len(pattern) * 4 + 20)
        if group := _first_group(pattern):
            start, end, choices = group
            budget.expand(len(pattern) * len(choices))
            pending += [pattern[:start] + choice + pattern[end:] for choice in reversed(choices)]
        else:
            done.append(pattern)
    return done


def _first_group(pattern: str) -> tuple[int, int, list[str]] | None:
    opened: list[list[int]] = []  # for each open brace: where it and its commas are
    first = None
    escaped = False
    for at, char in enumerate(pattern):
        if escaped or char == "\\":
            escaped = not escaped
        elif char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened:
            marks = opened.pop()
            start, *commas = marks
            if commas:
                ends = [*commas, at]
                choices = [pattern[mark + 1 : end] for mark, end in zip(marks, ends, strict=True)]
            else:
                choices = _range(pattern[start + 1 : min(at, start + 30)])
            if choices and (first is None or start < first[0]):
                first = start, at + 1, choices
    return first


def _range(text: str) -> list[str]:
    first, _, last = text.partition("..")
    if first.isdecimal() and last.isdecimal():
        low, high = int(first), int(last)
        is_padded = f"{low}..{high}" != text
        width = max(len(first), len(last)) if is_padded else 0
        spell = f"{{:0{width}}}".format
    elif len(first) == len(last) == 1 and text.isascii() and (first + last).isalpha():
        low, high = ord(first), ord(last)
        spell = "{:c}".format
    else:
        return []
    step = 1 if low <= high else -1
    return [spell(number) for number in range(low, high + step, step)[:_MOST_IN_RANGE]]


def is_glob(pattern: str) -> bool:
    bare = pattern.replace("\\\\", "").replace("\\*", "").replace("\\?", "").replace("\\[", "")
    return "*" in bare or "?" in bare or "]" in bare.partition("[")[2]


def expand_glob(pattern: str, cwd: str | None, files: ForeseenFiles) -> list[str] | None:
    """The matches, spelled as bash would. None if they cannot be known."""
    from fnmatch import fnmatchcase

    if len(pattern) > 1000:
        return None
    spelled = [""]
    for step in pattern.split("/"):
        if not is_glob(step):
            spelled = [f"{prefix}{literal(step)}/" for prefix in spelled]
            continue
        files.budget.expand(500 + len(step) * 50)
        glob = re.sub(r"\\(.)", _as_class, step.replace("[^", "[!"))
        deeper = []
        for prefix in spelled:
            folder = files.locate(prefix or ".", cwd)
            if folder is None or files.budget.listed > MAX_LISTED:
                return None
            deeper += [
                f"{prefix}{name}/"
                for name in files.names(folder)
                if (name[0] != "." or glob[0] == ".") and fnmatchcase(name, glob)
            ]
        spelled = deeper
    wanted = ("folder",) if pattern.endswith("/") else ("file", "folder")
    return [
        word[:-1]
        for word in spelled
        if files.kind(files.locate(word, cwd) or join("", word)) in wanted
    ]


def _as_class(match: re.Match[str]) -> str:
    return f"[{match[1]}]" if match[1] in "*?[" else match[1]
