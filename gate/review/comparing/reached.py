"""The code that a test can be about: the definitions that its names lead to.

It goes by words, so it may reach too much, and misses what is only called through a route or a
command line.
"""

from __future__ import annotations

import re

from gate.languages.roles import stem_of
from gate.languages.table import language_of
from gate.record import Record
from gate.review.change_set import nearest
from gate.review.uses import definitions, words_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.review.change_set import ChangeSet

_MOST_FILES = 60
_DEEPEST = 6
# A type has fields as a struct does, and how widely it is visible does not matter.
_TYPE = rb"(?m)^(?:export )?(?:type|interface) (?=\w)"
_VISIBILITY = rb"\bpub\(\w+\)"


class CodePart(Record):
    """A function, a type or a constant. Its text is empty on a side that lacks it."""

    path: str
    name: str
    old: str
    new: str

    @property
    def is_type(self) -> bool:
        return bool(re.match(r"[\w \t]*\b(?:class|struct) ", self.old or self.new))


class CodeAround:
    """The code around one file of tests."""

    def __init__(self, changes: ChangeSet, path: str) -> None:
        self._changes = changes
        self._mentioned = words_in(changes.before.text(path)) | {tested_stem(path)}
        self._by_name: dict[str, list[CodePart]] = {}
        self._layers: dict[frozenset[str], list[list[CodePart]]] = {}
        self.changed: list[CodePart] = []
        for other in dict.fromkeys([*changes.code.paths, *self._sources_near(path)]):
            old, new = (_texts(other, side.read(other)) for side in (changes.before, changes.after))
            for name in old | new:
                found = CodePart(other, name, old.get(name, ""), new.get(name, ""))
                self._by_name.setdefault(name, []).append(found)
                if found.old != found.new:
                    self.changed.append(found)

    def _sources_near(self, path: str) -> list[str]:
        """Those that the tests name or lie beside, and those that these name in turn."""
        changes, language = self._changes, language_of(path)
        own = (e for e in changes.own_paths if language_of(e) is language)
        sources = nearest(path, (each for each in own if not changes.is_test(each)))
        folders = {each.rpartition("/")[0] for each in (path, *changes.code.paths)}
        found = [each for each in sources if stem_of(each) in self._mentioned][:_MOST_FILES]
        named = words_in(" ".join(map(changes.before.text, found)))
        found += (e for e in sources if stem_of(e) in named or e.rpartition("/")[0] in folders)
        return list(dict.fromkeys(found))[:_MOST_FILES]

    def layers(self, names: Iterable[str]) -> list[list[CodePart]]:
        """What the names stand for, then what that uses, and so on."""
        defined = frozenset(self._by_name.keys() & names)
        if defined not in self._layers:
            self._layers[defined] = self._followed(defined)
        return self._layers[defined]

    def _followed(self, names: Iterable[str]) -> list[list[CodePart]]:
        found: list[list[CodePart]] = []
        seen: set[int] = set()
        wanted = {(name, "") for name in names}
        while wanted and len(found) < _DEEPEST:
            meant = (each for name, user in sorted(wanted) for each in self._meant(name, user))
            layer = {id(each): each for each in meant if id(each) not in seen}
            seen.update(layer)
            found.append(list(layer.values()))
            wanted = {(w, e.path) for e in layer.values() for w in words_in(f"{e.old} {e.new}")}
        return found

    def _meant(self, name: str, user: str) -> list[CodePart]:
        """Of several namesakes, a file means its own, and a test one in a module that it names."""
        found = self._by_name.get(name, []) if name else []
        if user:
            return [each for each in found if each.path == user] or found
        return [each for each in found if stem_of(each.path) in self._mentioned] or found


def tested_stem(path: str) -> str:
    """The module after which a file of tests is named."""
    return re.sub(r"^test_|(?:_test|_spec|Tests?)$", "", stem_of(path))


def _texts(path: str, content: bytes | None) -> dict[str, str]:
    source = re.sub(_VISIBILITY, b"pub", re.sub(_TYPE, b"struct ", content or b""))
    return {name: "\n".join(lines) for name, lines in definitions(path, source).items()}
