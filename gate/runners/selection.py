"""Says whether a run's paths and patterns take in a test file.

Runners differ in the fine points of their globs. This reads them generously, and never runs a
pattern from the project as a regular expression, which could take without end.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from gate.paths import below
from gate.runners.options import is_computed
from gate.runners.vocabulary import PATH, is_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.options import RunOptions

_MOST_ALTERNATIVES = 300


class Selection:
    def __init__(self, run: RunOptions, tests: list[str]) -> None:
        self.folder, self.is_empty = run.folder, run.is_empty
        self.wanted: dict[str, list[str]] = {}  # a test must match one pattern of each name
        self.unwanted: list[tuple[str, str]] = []
        self.is_read = True  # False if a pattern is beyond gate
        self.regexes = run.vocabulary.regexes
        vocabulary, inside = run.vocabulary, [below(test, run.folder) or "" for test in tests]
        for name, value in run.settings:
            if not is_selecting(run, name, value):
                continue
            if is_computed(value) or not _globs(value, is_among(self.regexes, name)):
                self.is_read = False
                if not is_among(vocabulary.excludes, name):
                    self.wanted.setdefault(name, []).append("")
            elif is_among(vocabulary.excludes, name) or value.startswith("!"):
                self.unwanted.append((name, value.removeprefix("!")))
            elif name != PATH or any(self._is_match(name, value, path) for path in inside):
                self.wanted.setdefault(name, []).append(value)
            else:  # it may be the value of a flag that gate does not know
                self.is_read = False

    def takes(self, test: str) -> bool:
        path = below(test, self.folder)
        if not path or self.is_empty:
            return False
        if any(self._is_match(name, each, path) for name, each in self.unwanted):
            return False
        return all(
            any(not each or self._is_match(name, each, path) for each in patterns)
            for name, patterns in self.wanted.items()
        )

    def _is_match(self, name: str, pattern: str, path: str) -> bool:
        return takes_in(pattern, path, is_regex=is_among(self.regexes, name))


def takes_in(pattern: str, path: str, *, is_regex: bool = False) -> bool:
    """Whether a pattern from a tool's settings matches the path, or a folder of it."""
    if is_regex:
        return any(fnmatchcase(f"/{path}", glob) for glob in _globs(pattern, True))
    return any(_is_below(path.split("/"), glob) for glob in _globs(pattern, False))


def is_selecting(run: RunOptions, name: str, value: str) -> bool:
    """Whether a setting chooses files."""
    vocabulary = run.vocabulary
    if is_among(f"{vocabulary.harmless} {vocabulary.filters} {vocabulary.narrows}", name, value):
        return False
    return is_among(f"{PATH} {vocabulary.selects} {vocabulary.excludes}", name)


def _is_below(parts: list[str], glob: str) -> bool:
    """Whether the glob matches the path or a folder of it. A bare name counts at any depth."""
    segments = [part for part in glob.split("/") if part not in ("", ".")]
    segments = segments if "/" in glob or glob == "." else ["**", *segments]
    reached = {0}
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            ahead = (at for at in reached if at < len(parts))
            reached = {at + 1 for at in ahead if fnmatchcase(parts[at], segment)}
    return bool(reached)


@lru_cache(maxsize=500)
def _globs(pattern: str, is_regex: bool) -> tuple[str, ...]:
    """Plain globs that together mean the pattern. None at all if it has too much in it."""
    text = pattern[:1000].removeprefix("!").replace("<rootDir>", ".")
    if is_regex:
        text = re.sub(r"^\./", "/", text.replace("(?:", "("))
        text = re.sub(r"(\([^()]*\)|\[[^\]]*\]|\w)\?", r"(|\1)", text)
        text = re.sub(r"\\(\W)|\.[*+]|\*\*/?", lambda found: found[1] or "*", text)
        if re.search(r"[\\+]|\(\?", text):
            return ()
        text = "*" + text.translate(str.maketrans("(|)", "{,}", "^")) + "*"
        text = re.sub(r"\$(\}*)\*$", r"\1", text)
    else:
        text = re.sub(r"\?\(([^()]*)\)", r"{,\1}", text.replace("...", "**"))
        text = re.sub(r"[+@]?\(([^()]*)\)", r"{\1}", text).replace("|", ",")
        if re.fullmatch(r"\w+(?:\.\w+)+", text):  # perhaps a Python module, as in `app.tests`
            text = f"{{{text},{text.replace('.', '/')},{text.replace('.', '/')}.py}}"
    globs: list[str] = []
    pending = [text]
    while pending and len(globs) + len(pending) < _MOST_ALTERNATIVES:
        glob = pending.pop()
        if group := re.search(r"\{([^{}]*)\}", glob):
            start, end = group.span()
            pending += dict.fromkeys(
                glob[:start] + each + glob[end:] for each in group[1].split(",")
            )
        elif glob not in globs:
            globs.append(glob)
    return () if pending else tuple(globs)
