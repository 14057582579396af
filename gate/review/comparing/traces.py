"""Compares what one test did with what it does now."""

from __future__ import annotations

from gate.changes import EXPECTATION, TestChange
from gate.languages.model import RUNS
from gate.review.comparing.conditions import condition_change
from gate.review.comparing.fields import dropped_keys
from gate.review.comparing.implication import PARTIAL, rank
from gate.review.comparing.losses import Losses
from gate.review.comparing.pairing import Pairing, are_akin
from gate.review.comparing.reporting import other_assertion
from gate.review.comparing.set_up import replaced_subjects, set_up_changes
from gate.review.comparing.strictness import (
    LOOSER,
    OTHER_CHECK,
    OTHER_INPUT,
    about_one_subject,
    about_two_subjects,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.model import Assertion, Declared, Trace
    from gate.review.comparing.context import ChangeContext
    from gate.review.comparing.strictness import Judgement


class TraceComparison:
    def __init__(self, old: Trace, new: Trace, test: Declared, context: ChangeContext) -> None:
        self._old, self._new, self._test, self._context = old, new, test, context
        self._pairing = Pairing(old.assertions, new.assertions)
        self._kept = [new for old, new in self._pairing.same if old.relation != RUNS]
        self._has_assertions = any(e.relation != RUNS and e.is_reached for e in old.assertions)
        self._fresh = list(self._pairing.gained)
        self._homes: list[Trace] = []  # the other tests that its assertions have moved to

    @property
    def gained(self) -> list[Assertion]:
        return self._pairing.gained

    def changes(self) -> list[TestChange]:
        """What is not harmless. The path and the test's name are left for the caller to fill in."""
        if replaced := list(replaced_subjects(self._old, self._new, self._context)):
            return replaced
        found = [*self._moved(), *self._paired(), *self._unpaired()]
        kept = self._kept
        if not self._has_assertions and not self._test.is_test:
            kept = [*kept, *(new for _, new in self._pairing.same)]
        homes, context = self._homes, self._context
        set_up = list(set_up_changes(self._old, self._new, kept, homes, context, self._test))
        if any(each.kind == "set-up" for each in set_up):
            found = list(map(_with_other_set_up, found))
        return found + set_up

    def _moved(self) -> Iterator[TestChange]:
        checked = {each.subject.key for each in self._pairing.gained if not each.case}
        claimed = {(e.relation, e.expected.key) for e in self._pairing.gained if e.is_sound}
        for old in [each for each in self._pairing.lost if each.subject.key not in checked]:
            if home := self._context.new_home(old, self._new):
                new, trace = home
                conditions = list(condition_change(old, new, trace))
                # A skipped test may happen to say what this one still says in other words.
                if conditions and (old.relation, old.expected.key) in claimed:
                    continue
                self._pairing.lost.remove(old)
                self._homes.append(trace)
                yield from conditions

    def _paired(self) -> Iterator[TestChange]:
        pairing = self._pairing
        pairing.drop_implied(self._test.path)
        for old, new in pairing.same:
            if old.relation != RUNS or not self._has_assertions:
                yield from map(self._as_it_counts, condition_change(old, new, self._new))
        for old, new in pairing.of_one_subject() + pairing.turned_round(self._test.path):
            yield from self._judged(old, new, about_one_subject(old, new))
        for old, new in pairing.written_alike():
            yield from self._judged(old, new, _of_same_words(old, new))
        for old, new in pairing.related():
            yield from self._judged(old, new, self._of_related(old, new))

    def _as_it_counts(self, change: TestChange) -> TestChange:
        """A helper that asserts nothing has no check to lose by returning early."""
        if change.kind == "conditional" and not (self._test.is_test or self._has_assertions):
            return change.but(level="changed", kind="condition", why="has another condition")
        return change

    def _unpaired(self) -> Iterator[TestChange]:
        losses = Losses(self._old, self._new, self._fresh, self._test, self._context)
        spare = sorted((e for e in self._pairing.gained if e.is_sound), key=rank, reverse=True)
        has_code = self._context.code.has_changes
        for old in sorted(self._pairing.lost, key=rank, reverse=True):
            is_replaced = spare and (has_code or rank(spare[0]) >= min(rank(old), PARTIAL))
            if is_replaced and old.is_sound and not losses.is_case(old):
                yield from self._judged(old, spare.pop(0), OTHER_CHECK)
            else:
                yield losses.judge(old, spare)
        if not self._has_assertions:
            yield from losses.of_calls(bool(self._pairing.unfinished))
        elif self._test.is_test and not self._homes:
            yield from losses.of_subject()

    def _of_related(self, old: Assertion, new: Assertion) -> Judgement:
        is_akin = are_akin(old, new)
        found = about_two_subjects(old, new, is_akin)
        if found is OTHER_CHECK and is_akin:
            return OTHER_INPUT
        is_vaguer = rank(new) < PARTIAL <= rank(old)
        return LOOSER if is_vaguer and not self._context.code.has_changes else found

    def _judged(self, old: Assertion, new: Assertion, found: Judgement) -> Iterator[TestChange]:
        self._kept.append(new)
        conditions = list(condition_change(old, new, self._new))
        yield from conditions
        if found.level == "harmless" or any(each.level == "weaker" for each in conditions):
            return
        if old.is_incidental or not old.can_fail:
            found = found.but(level="changed", kind="set-up")
        elif found.level == "weaker" and (why := self._explanation(old, new, found)):
            found = found.but(level="changed", why=why)
        yield other_assertion(old, new, found)

    def _explanation(self, old: Assertion, new: Assertion, found: Judgement) -> str:
        """How the code's own change accounts for an assertion that asks for less."""
        explanations, path = self._context.explanations, self._test.path
        if found.kind == "tolerance":
            source = explanations.source_of_bound(old, new, self._new, path)
            return source and f"its bound follows {source}"
        keys = dropped_keys(old, new)
        if keys and all(explanations.has_lost_field(each, old.subject, path) for each in keys):
            return f"a field is removed, with {keys[0]}"
        return ""


def _of_same_words(old: Assertion, new: Assertion) -> Judgement:
    if old.expected.key != new.expected.key or old.tolerance.key != new.tolerance.key:
        found = about_one_subject(old, new)
        if found.level == "weaker":
            return found
    return OTHER_INPUT


def _with_other_set_up(change: TestChange) -> TestChange:
    """Other set-up may well give another result, so the test has not merely been bent to fit."""
    if change.kind == EXPECTATION:
        return change.but(kind="input", why="has other set-up, and expects something else")
    return change.but(may_be_expectation=False)
