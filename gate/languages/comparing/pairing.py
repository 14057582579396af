"""Finds, for each assertion that a test had, the one that stands in its place."""

from __future__ import annotations

from collections import deque

from gate.languages.comparing.expected_values import subject_first
from gate.languages.comparing.strictness import implies, looks_through, rank
from gate.languages.model import RUNS
from gate.languages.syntax.node import walk
from gate.languages.tracing.claims import mirrored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from gate.languages.model import Assertion

# Comparing each with each is skipped beyond this many pairs.
_MOST_PAIRS = 20_000
_MOST_ROWS = 500
_LEAST_LIKENESS = 0.5


def _setting(each: Assertion) -> Hashable:
    conditions = (*each.guards, *each.skips)
    return each.key, each.disarmed, each.can_fail, tuple(node.key for node in conditions)


def _is_from_row(assertion: Assertion, among: Sequence[Assertion]) -> bool:
    """Whether the rows that share its statement differ in its subject, so that its row shows."""
    alike = (each for each in among[:_MOST_ROWS] if each.written is assertion.written)
    return any(each.subject.key != assertion.subject.key for each in alike)


def _wording(each: Assertion) -> set[str]:
    return {node.text for node in walk(each.written, ("block",)) if node.text}


class Pairing:
    """Each stage takes the pairs that it is sure of, and leaves the rest to the next."""

    def __init__(self, old: Sequence[Assertion], new: Sequence[Assertion]) -> None:
        self.lost, self.gained = list(old), list(new)
        self._new = new
        self.same = self._by(_setting)
        # What never ran proved nothing, so it cannot be lost.
        self.lost = [each for each in self.lost if each.is_reached]
        self.same += self._by(lambda each: (each.key, each.is_reached, each.can_fail))
        # A row may take another branch of its test, where other assertions wait for it.
        running = {each.written.key for each in new if each.is_reached}
        self.gained = [
            e for e in self.gained if e.is_reached or not e.case or e.written.key not in running
        ]
        self.same += self._by(lambda each: each.key)
        self.gained = [each for each in self.gained if each.relation != RUNS]
        self.unfinished = [each for each in self.lost if each.relation == RUNS]
        self.lost = [each for each in self.lost if each.relation != RUNS]
        if self.lost:
            # A copy of another row is no case of its own.
            rows = {(e.key, e.written.key): e.case for _, e in self.same if e.case}
            wanted = {each.subject.key for each in self.lost}
            self.gained = [
                mirrored(e) if e.expected.key in wanted and e.subject.key not in wanted else e
                for e in self.gained
                if rows.get((e.key, e.written.key), e.case) == e.case or not _is_from_row(e, new)
            ]

    def drop_implied(self) -> None:
        """Forgets each lost assertion that follows from one which the test has now."""
        sure = [
            each
            for each in self._new
            if each.is_reached and each.can_fail and each.relation != RUNS
        ]
        if len(self.lost) * len(sure) > _MOST_PAIRS:
            return
        fresh = set(map(id, self.gained))
        for old in list(self.lost):
            # The same words at another point of the test may be about another state.
            others = (
                e
                for e in sure
                if id(e) in fresh
                or (e.key != old.key and (rank(old) < 7 or e.subject.key != old.subject.key))
            )
            if new := next(
                (e for e in others if len(e.guards) <= len(old.guards) and implies(e, old)), None
            ):
                self.lost.remove(old)
                self.same.append((old, new))

    def of_one_subject(self) -> list[tuple[Assertion, Assertion]]:
        bound = {"<=": "<", ">=": ">"}
        found = self._by(lambda e: (e.subject.key, bound.get(e.relation, e.relation), e.is_reached))
        self.gained.sort(key=rank, reverse=True)
        found += self._by(lambda each: (each.subject.key, each.is_reached))
        self.gained.sort(key=lambda each: each.order)
        return found

    def turned_round(self, path: str) -> list[tuple[Assertion, Assertion]]:
        """Pairs of one subject, if a built value on the left was taken for the subject."""
        turned = {id(each): subject_first(each, path) for each in (*self.lost, *self.gained)}
        found = self._by(
            lambda e: (turned[id(e)].subject.key, turned[id(e)].relation, e.is_reached)
        )
        return [(turned[id(old)], turned[id(new)]) for old, new in found]

    def written_alike(self) -> list[tuple[Assertion, Assertion]]:
        found = self._by(lambda each: (each.written.key, each.relation, each.expected.key))
        return found + self._by(lambda each: (each.written.key, each.relation))

    def related(self) -> list[tuple[Assertion, Assertion, bool]]:
        """Pairs whose subjects are built on each other, or whose words are much the same.

        The flag says that the source names the same subject in both.
        """
        if len(self.lost) * len(self.gained) > _MOST_PAIRS:
            return []
        wordings = {id(each): _wording(each) for each in (*self.lost, *self.gained)}
        scored = []
        for old in self.lost:
            for new in self.gained:
                a, b = wordings[id(old)], wordings[id(new)]
                score = len(a & b) / (len(a | b) or 1)
                is_akin = shape(old) == shape(new)
                is_built = new.subject.kind != "empty" and any(
                    looks_through(x.subject, y.subject) is not None
                    for x, y in ((new, old), (old, new))
                )
                if is_akin or is_built or score >= _LEAST_LIKENESS:
                    bonus = (
                        is_akin
                        + is_built / 2
                        + (old.relation == new.relation)
                        + (old.expected.key == new.expected.key)
                    )
                    scored.append((-score - bonus, old.order, new.order, old, new, is_akin))
        found, taken = [], set()
        for *_, old, new, is_akin in sorted(scored, key=lambda each: each[:3]):
            if id(old) not in taken and id(new) not in taken:
                taken |= {id(old), id(new)}
                found.append((old, new, is_akin))
        self._without(taken)
        return found

    def _by(self, key: Callable[[Assertion], Hashable]) -> list[tuple[Assertion, Assertion]]:
        if not self.lost or not self.gained:
            return []
        waiting: dict[Hashable, deque[Assertion]] = {}
        for each in self.gained:
            waiting.setdefault(key(each), deque()).append(each)
        found = [(old, queue.popleft()) for old in self.lost if (queue := waiting.get(key(old)))]
        self._without({id(each) for both in found for each in both})
        return found

    def _without(self, taken: set[int]) -> None:
        self.lost = [each for each in self.lost if id(each) not in taken]
        self.gained = [each for each in self.gained if id(each) not in taken]


def shape(assertion: Assertion) -> tuple[str, ...]:
    """The chain of functions and fields in the subject, without what they are given."""
    node = assertion.subject
    found: list[str] = []
    while node.kind in ("call", "member", "index", "variable") and len(found) < 8:
        if node.kind == "variable" and node.text:
            break
        found.append(node[-1].text if node.kind == "index" else node.text)
        is_wrapper = node.kind == "call" and node[0].text == "len" and node.children[1:]
        node = node[1] if is_wrapper else node[0]
    return (
        *found,
        node.kind,
        node.text if node.kind in ("name", "given", "variable") else str(node.key),
    )
