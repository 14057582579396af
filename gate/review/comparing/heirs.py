"""Finds the test that stands for one which is gone, though it makes other assertions."""

from __future__ import annotations

import re
from functools import cached_property

from gate.languages.framework import framework_of
from gate.review.comparing.fields import fields_named_by, maker_of
from gate.review.comparing.implication import LOOSELY_EQUAL, PARTIAL, rank
from gate.review.comparing.matching import is_titled_alike
from gate.review.comparing.pairing import are_akin, chain_of
from gate.review.comparing.pairs import pairs_by, unpaired
from gate.review.uses import words_in
from gate.syntax.node import list_of
from gate.syntax.values import NULLS, parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence

    from gate.languages.model import Assertion, Declared, Trace
    from gate.review.comparing.context import ChangeContext
    from gate.syntax.node import Node

_MOST_COMPARED = 30  # of one test's assertions, where each is set beside each


class Heirs:
    """A new test replaces one old test of the same thing, and others only if it has their input."""

    def __init__(self, context: ChangeContext) -> None:
        self._context = context
        self._taken: set[int] = set()

    def of(self, test: Declared, trace: Trace, added: Sequence[Declared]) -> Declared | None:
        """`added` are the new tests that are not compared with an old one."""
        free, waiting = None, set(map(id, added)) - self._taken
        given = _given(trace.calls.values())
        for other, found in self._context.arrivals:
            if not _running(found.assertions):
                continue
            pairs = _of_one_thing(trace, found, test.path)
            is_as_strict = any(rank(new) >= min(rank(old), PARTIAL) for old, new in pairs)
            if is_as_strict and given and given <= _given(found.calls.values()):
                return other
            if id(other) in waiting and not free and (pairs or is_titled_alike(test, other)):
                free = other
        if free:
            self._taken.add(id(free))
        return free

    @cached_property
    def _gains(self) -> list[tuple[dict[Hashable, list[Assertion]], Trace]]:
        """What each test has gained, by what it claims."""
        found = []
        for gained, home in self._context.gains:
            by_claim: dict[Hashable, list[Assertion]] = {}
            for each in _running(gained):
                by_claim.setdefault(_claim(each), []).append(each)
            found.append((by_claim, home))
        return found

    def is_merged(self, trace: Trace) -> bool:
        """Whether another test has gained all of its assertions, for input that serves both."""
        wanted = [(each, _claim(each)) for each in _running(trace.assertions)]
        if not 0 < len(wanted) <= _MOST_COMPARED:
            return False
        return any(
            all(_joins(old, gained.get(claim, ()), home) for old, claim in wanted)
            for gained, home in self._gains
        )

    def is_split(self, trace: Trace) -> bool:
        """Whether other tests have most of its assertions, and the rest with other input."""
        wanted = _running(trace.assertions)
        arrived = [e for gained, _ in self._gains for alike in gained.values() for e in alike]
        rest = unpaired(wanted, pairs_by(wanted, arrived, lambda e: (e.key, len(e.guards))))
        if not rest or 2 * len(rest) > len(wanted):
            return False
        known = {each.key for each in wanted}
        spare = [each for each in arrived if each.key not in known]
        return len(pairs_by(rest, spare, _claim)) == len(rest)


def _claim(each: Assertion) -> Hashable:
    """What an assertion says, without its input."""
    expected = None if each.expected.text in NULLS else each.expected.key
    return chain_of(each), each.relation, expected, each.tolerance.key, len(each.guards)


def _running(assertions: Iterable[Assertion]) -> list[Assertion]:
    return [each for each in assertions if each.is_sound and not each.skips]


def _joins(old: Assertion, alike: Sequence[Assertion], home: Trace) -> bool:
    """Whether one of them has the old input and more, or looks at a value that is there anyway."""
    running = _running(home.assertions)[:_MOST_COMPARED] if alike else []
    for new in alike[:_MOST_COMPARED]:
        others = (each for each in running if not are_akin(each, new))
        is_shared = any(_input(e) == _input(new) and _calls(e) & _calls(new) for e in others)
        if is_shared or _input(old) < _input(new):
            return True
    return False


def _calls(assertion: Assertion) -> set[int]:
    return {each.key for each in parts(assertion.subject) if each.kind == "call"}


def _input(assertion: Assertion) -> set[str]:
    return _given([assertion.subject])


def _given(values: Iterable[Node]) -> set[str]:
    """The words and numbers that are written out in them."""
    given = (e for e in parts(list_of(values)) if e.kind in ("string", "number", "constant"))
    return {word for each in given for word in words_in(each.text) or {each.text}}


def _of_one_thing(old: Trace, new: Trace, path: str) -> list[tuple[Assertion, Assertion]]:
    """The assertions that look at the same result, after the same last action."""
    actions = [e.value for e in old.steps if e.value.kind == "call" and not e.is_binding]
    if actions and actions[-1].callee.text not in {e.callee.text for e in new.calls.values()}:
        return []
    found: dict[str, list[Assertion]] = {}
    for each in _running(new.assertions):
        found.setdefault(maker_of(each.subject), []).append(each)
    pairs = []
    for was in [each for each in old.assertions if each.is_sound][:_MOST_COMPARED]:
        maker = maker_of(was.subject)
        builds = re.fullmatch(framework_of(path).CONSTRUCTORS, maker)
        for now in found.get(maker, ()):
            before, after = (set(fields_named_by(each)) - {maker} for each in (was, now))
            # A function's whole result takes in its fields, but only an exact claim says so.
            is_wider = not after and (not before or rank(now) >= LOOSELY_EQUAL)
            if before & after or is_wider or not (before or builds):
                pairs.append((was, now))
    return pairs
