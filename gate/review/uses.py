"""Says which definitions a change touches, and which ones a test uses, directly or not.

Like `code.py`, it goes by words and indentation, so that it works in any language and on a file
that does not parse. Definitions that share a name count as one.
"""

from __future__ import annotations

import re

from gate.languages.roles import stem_of
from gate.languages.source_text import with_keywords
from gate.review.code import code_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.changes import FileChange

OUTSIDE = ""  # stands for the lines that belong to no definition
_HEADING = re.compile(
    r"""\s*(?:(?:export|default|pub|async|static|public|private|protected|internal|final"""
    r"""|abstract|sealed|open|data|override|partial) )*"""
    r"""(?:def|class|func(?: \([^()]*\))?|fn|function|struct|enum|trait) (?!__)(\w+)"""
    r"""|\s*(?:test|it)(?:\.\w+)*\(\s*['"`]([^'"`]+)"""
    r"""|(?:export |pub )?(?:const |let |var |(?:module\.)?exports\.)?(\w+) ?(?::[^=]*)?=(?!=)"""
    r"""|\s+(?:async )?(?!(?:if|for|while|switch|catch|constructor)\b)(\w+)\(.*\)[^()]*\{$"""
)


def definitions(path: str, content: bytes | None) -> dict[str, list[str]]:
    """Map each name to its own lines. A class has its constructor, but not its other methods."""
    found: dict[str, list[str]] = {OUTSIDE: []}
    around = {-1: OUTSIDE}  # the definitions that are open, by their indentation
    code = code_in(path, content)
    for line, headed in zip(code.split("\n"), with_keywords(path, code).split("\n"), strict=True):
        if not line.strip():
            continue
        depth = len(line) - len(line.lstrip())
        is_own_bracket = line.lstrip().startswith((")", "]", "}", "{"))
        while max(around) >= depth + is_own_bracket:
            around.popitem()
        if heading := _HEADING.match(headed[:500]):
            around[depth] = next(filter(None, heading.groups()))
        found.setdefault(around[max(around)], []).append(line.rstrip())
    return found


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


class Touched:
    """What one party's changes touch. `data` holds the changed files that are not code."""

    def __init__(self, code: Iterable[FileChange], data: Iterable[str]) -> None:
        self.names = {stem_of(path) for path in data}
        self.files = set(self.names)
        for change in code:
            old, new = (definitions(change.path, side) for side in (change.before, change.after))
            changed = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
            if not set(old[OUTSIDE]) <= set(new[OUTSIDE]):
                changed |= new.keys()  # Any of them may have relied on an import that is gone.
            self.names |= changed - {OUTSIDE}
            self.files.add(stem_of(change.path))


class Uses:
    """The words in each definition of a project."""

    def __init__(self, sources: Iterable[tuple[str, bytes | None]]) -> None:
        self._words: dict[str, set[str]] = {}
        for path, content in sources:
            for name, lines in definitions(path, content).items():
                self._words.setdefault(name, set()).update(words_in("\n".join(lines)))
        self._words.pop(OUTSIDE, None)

    def of(self, name: str) -> set[str] | None:
        """Return every word that a definition leads to, or None if there is no such definition."""
        return self.reached_from({name}) if name in self._words else None

    def reached_from(self, words: set[str]) -> set[str]:
        found, waiting = set(words), list(words)
        while waiting:
            new = self._words.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found
