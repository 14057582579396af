"""Finds each test again after a change: by its name, its body, its words or its place."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise, product

from gate.review.code import word_parts
from gate.review.comparing.pairs import best_pairs, likeness, pairs_by, unpaired
from gate.syntax.node import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence

    from gate.languages.model import Declared

_LEAST_LIKENESS = 0.6
_MOST_PAIRS = 250_000


class Matching:
    def __init__(self, old: Iterable[Declared], new: Iterable[Declared]) -> None:
        self.gone, self.added = list(old), list(new)
        self.pairs: list[tuple[Declared, Declared]] = []
        neighbours = (*pairwise(self.gone), *pairwise(self.added))
        self._previous = {id(b): id(a) for a, b in neighbours if a.path == b.path}
        # Some runners allow two tests to have one title, so their bodies tell them apart.
        counts = Counter(map(full_name, self.added))
        self._by(lambda each: (full_name(each), counts[full_name(each)] > 1 and _body_key(each)))
        self._by(full_name)
        self._by(lambda each: (each.name, _body_key(each)))
        self._by(_body_key)
        self._by(lambda each: (each.path, each.name))
        self._by(lambda each: (each.groups, each.name))

    def by_likeness(
        self,
        candidates: Sequence[Declared],
        is_barred: Callable[[Declared, Declared], bool] = lambda old, new: False,
    ) -> None:
        """Pairs some of the tests that are gone with new ones that have much the same words."""
        if len(candidates) * len(self.added) > _MOST_PAIRS:
            return
        wordings = {id(each): _wording(each) for each in (*candidates, *self.added)}
        scored = []
        for old, new in product(candidates, self.added):
            score = likeness(wordings[id(old)], wordings[id(new)])
            if old.path == new.path:
                score += 0.1
            if old.name == new.name:
                score += 0.2
            if score >= _LEAST_LIKENESS and not is_barred(old, new):
                scored.append((score, old, new))
        self._take(best_pairs(scored))

    def by_place(
        self, candidates: Sequence[Declared], is_rewritten: Callable[[Declared, Declared], bool]
    ) -> None:
        """Pairs a test that is gone with a new one that follows the same test as it did."""
        originals = {id(new): id(old) for old, new in self.pairs}

        def place(test: Declared) -> Hashable:
            previous = self._previous.get(id(test), 0)
            return test.path, originals.get(previous, previous)

        found = pairs_by(unpaired(candidates, self.pairs), self.added, place)
        self._take([pair for pair in found if is_rewritten(*pair)])

    def _by(self, key: Callable[[Declared], Hashable]) -> None:
        self._take(pairs_by(self.gone, self.added, key))

    def _take(self, pairs: Sequence[tuple[Declared, Declared]]) -> None:
        self.pairs += pairs
        self.gone, self.added = unpaired(self.gone, pairs), unpaired(self.added, pairs)


def is_titled_alike(old: Declared, new: Declared) -> bool:
    a, b = (set(word_parts(each.name)) - {"test", "should", "a", "the"} for each in (old, new))
    return old.path == new.path and len(a & b) > 1 and 2 * len(a & b) >= min(len(a), len(b))


def full_name(test: Declared) -> Hashable:
    return test.path, test.groups, test.name


def _body_key(test: Declared) -> int:
    body = test.node.body if test.node.kind == "function" else test.node
    tables = (each.key for each in test.scope.marks if each.kind != "skip")
    return hash((body.key, *tables))


def _wording(test: Declared) -> set[str]:
    return words(test.node).union(test.name.lower().replace("_", " ").split())
