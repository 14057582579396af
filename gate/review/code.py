"""What the changes to the code explain: names that are renamed or gone, and new parameters.

Words are compared rather than trees, so that this is quick and works in any language.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from gate.languages.roles import can_change_behaviour, is_made_by_a_tool, stem_of
from gate.languages.source_text import code_of, with_keywords
from gate.languages.table import language_of
from gate.settings.formats import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.changes import FileChange

_LARGEST = 1_000_000
_FUNCTIONS = ("def", "func", "fn", "function")
_DEFINES = frozenset({*_FUNCTIONS, "class", "const", "type", "struct", "enum"})
_SIGNATURE = r"\b(?:def|fn|function|func(?: \([^()]*\))?) (\w+)(?:<[^()]*>|\[[^()]*\])?\("
_HEAD = r"\b(?:def|fn|function|func)\b(?:.*[(,]\n){0,20}.*"
_CONSTANT = (
    r"(?m)^(?:(?:export |pub )?const |\t)?(\w{4,})(?:: [&\w]+)? += "
    r"""(-?\d+|"[^"\\\n]*"|'[^'\\\n]*');?[ \t]*$"""
)
_OPTIONAL = r"=(?!>)|\?|\.\.\.|^\s*\*"
_DEFINITION = (
    r"(?m)\b(?:def|class|func(?: \([^()]*\))?|fn|function|const|let|var|type|struct|enum|trait|mod"
    r"|interface|static|async|get|pub|as) +(?=(\w+))|^[ \t]*(?=(\w+))|\b(\w+)[\"'?]? ?(?::|=(?!=))"
    r"|[(,] ?(?=([a-z]\w*)[,)][^\n]{0,200}[:{]$)"
)
_SHORTEST_MESSAGE = 6
_CONTEXT = 6
_MOST_RIVALS = 50


def code_in(path: str, content: bytes | None) -> str:
    return code_of(path, text_of((content or b"")[:_LARGEST]))


def changes_code(change: FileChange) -> bool:
    """Whether more has changed than comments, blank lines and the tests that the file holds."""
    if max(len(change.before or b""), len(change.after or b"")) > _LARGEST:
        return change.before != change.after
    old, new = (
        [line.rstrip() for line in code_in(change.path, side).split("\n") if line.strip()]
        for side in (change.before, change.after)
    )
    return old != new


def tokens(text: str) -> list[str]:
    return re.findall(r"[\w$]+|[^\s\w,;\"']", text)


def word_parts(name: str) -> list[str]:
    """The words of an identifier or a title, in lower case and without a plural's ending."""
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return [each.lower().removesuffix("s") for each in found]


class _Words:
    """One version of one file."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self._path, self.text = path, code_in(path, content)
        self.tokens = tokens(self.text)

    @cached_property
    def _with_keywords(self) -> str:
        return with_keywords(self._path, self.text)

    @cached_property
    def heads(self) -> list[str]:
        """The start of each function's definition, with its parameters."""
        return re.findall(_HEAD, self._with_keywords)

    @cached_property
    def functions(self) -> list[str]:
        return re.findall(_SIGNATURE, self._with_keywords)

    @cached_property
    def defined(self) -> set[str]:
        """The names of its functions and classes."""
        return {*self.functions, *re.findall(r"\bclass (\w+)", self.text)}


class _WordChanges:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.old, self.new = _Words(change.path, change.before), _Words(change.path, change.after)
        was, now = set(self.old.tokens), set(self.new.tokens)
        self.lost, self.fresh = was - now, now - was

    def renames(self) -> list[tuple[str, str]]:
        """A word is renamed if a new one stands among the same neighbours."""
        # An old name may stay behind, as an alias or in a warning.
        lost = self.lost | (self.old.defined - self.new.defined)
        if not lost or not self.fresh:
            return []
        rivals: dict[tuple[str, ...], list[str]] = {}
        for place, word in _places(self.new.tokens, self.fresh):
            rivals.setdefault(place, []).append(word)
        found = [(word, place) for place, word in _places(self.old.tokens, lost) if place in rivals]
        if not found:
            return []
        # Code that raises another error, or returns another constant, renames nothing.
        names = self.old.defined.union(*re.findall(_DEFINITION, self.old.text))
        return [(word, _most_like(word, rivals[place])) for word, place in found if word in names]


def _has_telling_words(path: str) -> bool:
    is_hidden = "/." in f"/{path}"  # It is a tool's settings.
    return can_change_behaviour(path) and not is_hidden and not is_made_by_a_tool(path)


class CodeChanges:
    def __init__(self, changes: Iterable[FileChange]) -> None:
        self._changes = [each for each in changes if _has_telling_words(each.path)]

    @cached_property
    def _files(self) -> list[_WordChanges]:
        files = map(_WordChanges, self._changes)
        return [each for each in files if each.old.tokens != each.new.tokens]

    @property
    def has_changes(self) -> bool:
        return bool(self._files)

    @property
    def paths(self) -> list[str]:
        return [each.change.path for each in self._files]

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new name that most often stands in the place of each old one."""
        votes = Counter(pair for each in self._files for pair in each.renames())
        # Two names that stood side by side are two things, even if one now does the other's work.
        for each in self._files:
            for old, new in list(votes):
                if old in each.lost and new in each.old.tokens and new not in each.lost:
                    del votes[old, new]
        return dict(pair for pair, _ in reversed(votes.most_common()))

    @cached_property
    def gone(self) -> set[str]:
        """The words that have left the code, with the names of deleted modules."""
        lost: set[str] = set()
        defined: set[str] = set()
        for each in self._files:
            lost |= each.lost
            names = (name for word, name in pairwise(each.old.tokens) if word in _DEFINES)
            defined |= each.lost.intersection([*names, *each.old.functions])
            if each.change.after is None:
                defined.add(stem_of(each.change.path))
        lost = lost.difference(*(each.new.tokens for each in self._files))
        defined = defined.difference(*(each.fresh for each in self._files))
        found = (lost | defined) - self.renames.keys()
        return {each for each in found if len(each) > 2 and not each.isdigit()}

    @cached_property
    def thinned(self) -> set[str]:
        """The words that the code now has fewer of."""
        counts: Counter[str] = Counter()
        for each in self._files:
            counts.update(each.old.tokens)
            counts.subtract(each.new.tokens)
        return {word for word, count in counts.items() if count > 0} - self.renames.keys()

    @cached_property
    def signatures(self) -> dict[str, tuple[list[str], list[str]]]:
        """The required parameters, before and after, of each function that gains or loses some."""
        found = {}
        for each in self._files:
            was, now = set(each.old.heads), set(each.new.heads)
            language = language_of(each.change.path)
            is_typed = bool(language and language.typed_heading)
            old, new = _signatures(was - now, is_typed), _signatures(now - was, is_typed)
            for name, before in old.items():
                if is_typed and each.new.functions.count(name) > 1:
                    continue  # A call may mean one of its overloads.
                name = self.renames.get(name, name)
                if len(new.get(name, before)) != len(before):
                    found[name] = ([self.renames.get(e, e) for e in before], new[name])
        return found

    @cached_property
    def constants(self) -> dict[str, str]:
        """The source of each plain text or whole number that the change gives a new name."""
        found = {}
        for each in self._files:
            for name, value in re.findall(_CONSTANT, each.new.text):
                if name in each.fresh and name not in self.renames.values():
                    found[name] = value
        return found

    def has_switched(self, old: str, new: str) -> bool:
        """Whether the code itself now names one module where it named another."""
        named_old = (each for each in self._files if old in each.old.text)
        return any(new in each.new.text and new not in each.old.text for each in named_old)

    def has_lost(self, phrase: str) -> bool:
        """Whether a message, which is more than a bare word, is no longer in the code."""
        if len(phrase) < _SHORTEST_MESSAGE or not re.search(r"\w[ :!?]", phrase.strip()):
            return False
        was = any(phrase in each.old.text for each in self._files)
        now = any(phrase in each.new.text for each in self._files)
        return was and not now

    def is_function(self, word: str) -> bool:
        return word in self._functions

    @cached_property
    def _functions(self) -> set[str]:
        return {name for each in self._files for name in each.old.functions}

    def has_moved(self, name: str) -> bool:
        """Whether the name is new to some file of the code, as it is after a move."""
        return any(name in each.fresh for each in self._files)


def _most_like(word: str, others: Sequence[str]) -> str:
    own = set(word_parts(word))
    return max(others[:_MOST_RIVALS], key=lambda each: len(own.intersection(word_parts(each))))


def _places(words: Sequence[str], wanted: set[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    for at, word in enumerate(words):
        if word in wanted and word.isidentifier():
            around = words[max(at - 1, 0) : at + _CONTEXT]
            yield tuple("" if each in wanted else each for each in around), word


def _signatures(heads: Iterable[str], is_typed: bool) -> dict[str, list[str]]:
    """A name with overloads that differ is left out, since a call may mean any of them."""
    found = list(filter(None, (_signature(each, is_typed) for each in heads)))
    last = dict(found)
    unclear = {name for name, parameters in found if parameters != last[name]}
    return {name: each for name, each in last.items() if name not in unclear}


def _signature(head: str, is_typed: bool) -> tuple[str, list[str]] | None:
    """A function's name and its required parameters. With `is_typed`, a type comes before each."""
    if not (found := re.match(_SIGNATURE, head)):
        return None
    rest, count = head[found.end() :], 1
    while count:
        rest, count = re.subn(r"\([^()]*\)|\[[^][()]*\]|\{[^{}()]*\}|<[^<>()]*>", "_", rest)
    if ")" not in rest:
        return None  # The head was cut short, so its last parameter may yet have a default.
    given = (each for each in rest.partition(")")[0].split(",") if not re.search(_OPTIONAL, each))
    pattern = (
        r"(?s).*?(\w+)\s*$"
        if is_typed or re.match(r"[^,):]*\$\w+[,)]", rest)
        else r"[\s&]*(?:mut )?(\w+)"
    )
    names = [name[1] for each in given if (name := re.match(pattern, each))]
    return found[1], [each for each in names if each not in ("self", "cls")]
