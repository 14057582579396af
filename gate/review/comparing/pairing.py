"""Finds, for each assertion that a test had, the one that stands in its place."""

from __future__ import annotations

import re
from itertools import product

from gate.languages.framework import framework_of
from gate.languages.model import RUNS
from gate.review.comparing.expected_values import subject_first
from gate.review.comparing.implication import (
    LOOSELY_EQUAL,
    implies,
    looks_through,
    rank,
    say_the_same_of_emptiness,
)
from gate.review.comparing.pairs import best_pairs, likeness, pairs_by, unpaired
from gate.review.tracing.claims import mirrored
from gate.syntax.node import is_call_to, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from gate.languages.model import Assertion

    Pairs = list[tuple[Assertion, Assertion]]

# Comparing each with each is skipped beyond this many pairs.
_MOST_PAIRS = 20_000
_LEAST_LIKENESS = 0.5
_LONGEST_CHAIN = 8
_STRICT_BOUNDS = {"<=": "<", ">=": ">"}


class Pairing:
    """Each stage takes the pairs that it is sure of, and leaves the rest to the next."""

    def __init__(self, old: Sequence[Assertion], new: Sequence[Assertion]) -> None:
        self.lost, self.gained = list(old), list(new)
        self._new = new
        self.same = self._by(_with_conditions)
        # What never ran proved nothing, so it cannot be lost.
        self.lost = [each for each in self.lost if each.is_reached]
        self.same += self._by(lambda each: (each.key, each.is_reached, each.can_fail))
        self._drop_other_branches()
        self.same += self._by(lambda each: each.key)
        self.unfinished = [each for each in self.lost if each.relation == RUNS]
        self.lost = [e for e in self.lost if e.relation != RUNS and not self._is_a_repeat(e, old)]
        self.gained = [each for each in self.gained if each.relation != RUNS]
        if self.lost:
            self._drop_copied_rows()
            self._turn_towards_lost_subjects()

    def _is_a_repeat(self, lost: Assertion, old: Sequence[Assertion]) -> bool:
        """Whether the test still reads the same field, where nothing can have changed it since."""
        for kept in (each for each, _ in self.same if each.key == lost.key):
            first, last = sorted((kept.order, lost.order))
            run = [each for each in old if first <= each.order <= last]
            only_reads = all(each.subject.kind == "member" for each in run)
            if only_reads and len(run) == last - first + 1 and kept.guards == lost.guards:
                return True
        return False

    def _drop_other_branches(self) -> None:
        """A row may take another branch of its test, where other assertions wait for it."""
        running = {each.written.key for each in self._new if each.is_reached}

        def is_for_other_rows(each: Assertion) -> bool:
            return not each.is_reached and bool(each.case) and each.written.key in running

        self.gained = [each for each in self.gained if not is_for_other_rows(each)]

    def _drop_copied_rows(self) -> None:
        """A copy of another row is no case of its own."""
        rows = {(each.key, each.written.key): each.case for _, each in self.same if each.case}
        subjects: dict[int, set[int]] = {}
        for each in self._new:
            subjects.setdefault(id(each.written), set()).add(each.subject.key)

        def is_copy(each: Assertion) -> bool:
            shows_its_row = len(subjects[id(each.written)]) > 1
            return shows_its_row and rows.get((each.key, each.written.key), each.case) != each.case

        self.gained = [each for each in self.gained if not is_copy(each)]

    def _turn_towards_lost_subjects(self) -> None:
        wanted = {each.subject.key for each in self.lost}
        for at, each in enumerate(self.gained):
            if each.expected.key in wanted and each.subject.key not in wanted:
                self.gained[at] = mirrored(each)

    def drop_implied(self, path: str) -> None:
        """Forgets each lost assertion that follows from one which the test has now."""
        sure = [e for e in self._new if e.is_reached and e.can_fail and e.relation != RUNS]
        if len(self.lost) * len(sure) > _MOST_PAIRS:
            return
        fresh, empty_is_false = set(map(id, self.gained)), framework_of(path).EMPTY_IS_FALSE
        for old in list(self.lost):
            for new in sure:
                may_stand_for_it = id(new) in fresh or not _may_be_about_another_state(old, new)
                if not may_stand_for_it or len(new.guards) > len(old.guards):
                    continue
                if implies(new, old) or (empty_is_false and say_the_same_of_emptiness(new, old)):
                    self.lost.remove(old)
                    self.same.append((old, new))
                    break

    def of_one_subject(self) -> Pairs:
        found = self._by(lambda each: (_subject_and_relation(each), _first_word(each)))
        found += self._by(_subject_and_relation)
        found += self._by(_whichever_way)
        self.gained.sort(key=rank, reverse=True)
        found += self._by(lambda each: (each.subject.key, each.is_reached))
        self.gained.sort(key=lambda each: each.order)
        return found

    def turned_round(self, path: str) -> Pairs:
        """Pairs of one subject, if a built value on the left was taken for the subject."""
        turned = {id(each): subject_first(each, path) for each in (*self.lost, *self.gained)}

        def key(each: Assertion) -> Hashable:
            return turned[id(each)].subject.key, turned[id(each)].relation, each.is_reached

        return [(turned[id(old)], turned[id(new)]) for old, new in self._by(key)]

    def written_alike(self) -> Pairs:
        found = self._by(lambda each: (each.written.key, each.relation, each.expected.key))
        return found + self._by(lambda each: (each.written.key, each.relation))

    def related(self) -> Pairs:
        """Pairs whose subjects are built on each other, or whose words are much the same."""
        if len(self.lost) * len(self.gained) > _MOST_PAIRS:
            return []
        wordings = {id(each): _wording(each) for each in (*self.lost, *self.gained)}
        scored = []
        for old, new in product(self.lost, self.gained):
            score = likeness(wordings[id(old)], wordings[id(new)])
            is_akin, is_built = are_akin(old, new), _is_built_on_the_other(old, new)
            if is_akin or is_built or score >= _LEAST_LIKENESS:
                shared = (old.relation == new.relation) + (old.expected.key == new.expected.key)
                shared += _first_word(old) == _first_word(new)
                scored.append((score + (is_akin + is_built / 2 + shared), old, new))
        return self._take(best_pairs(scored))

    def _by(self, key: Callable[[Assertion], Hashable]) -> Pairs:
        return self._take(pairs_by(self.lost, self.gained, key))

    def _take(self, pairs: Pairs) -> Pairs:
        self.lost, self.gained = unpaired(self.lost, pairs), unpaired(self.gained, pairs)
        return pairs


def are_akin(old: Assertion, new: Assertion) -> bool:
    """Whether the source names the same subject in both, perhaps with other input."""
    return chain_of(old) == chain_of(new)


def chain_of(assertion: Assertion) -> tuple[str, ...]:
    """The functions and fields in the subject, without what they are given."""
    node = assertion.subject
    found: list[str] = []
    while node.kind in ("call", "member", "index", "variable") and len(found) < _LONGEST_CHAIN:
        if node.kind == "variable" and node.text:
            break
        found.append(node.last.text if node.kind == "index" else node.text)
        node = node.args[0] if is_call_to(node, "len") else node.first
    is_named = node.kind in ("name", "given", "variable")
    return *found, node.kind, node.text if is_named else str(node.key)


def _is_built_on_the_other(old: Assertion, new: Assertion) -> bool:
    was, now = old.subject, new.subject
    if now.kind == "empty":
        return False
    return looks_through(now, was) is not None or looks_through(was, now) is not None


def _may_be_about_another_state(old: Assertion, new: Assertion) -> bool:
    """The same words at another point of a test need not say the same."""
    return new.key == old.key or (rank(old) >= LOOSELY_EQUAL and new.subject.key == old.subject.key)


def _with_conditions(each: Assertion) -> Hashable:
    conditions = (*each.guards, *each.skips)
    return each.key, each.disarmed, each.can_fail, tuple(node.key for node in conditions)


def _subject_and_relation(each: Assertion) -> Hashable:
    return each.subject.key, _STRICT_BOUNDS.get(each.relation, each.relation), each.is_reached


def _first_word(each: Assertion) -> Hashable:
    """A text that is reworded most often begins as it did."""
    word = re.search(r"\w+", each.expected.text) if each.expected.kind == "string" else None
    return word[0].lower() if word else id(each)


def _whichever_way(each: Assertion) -> Hashable:
    """The same for an equality and its denial."""
    if each.relation not in ("==", "!="):
        return id(each)
    return each.subject.key, each.expected.key, each.is_reached


def _wording(each: Assertion) -> set[str]:
    return {node.text for node in walk(each.written, ("block",)) if node.text}
