"""Compares what one test did with what it does now."""

from __future__ import annotations

from gate.changes import EXPECTATION, TestChange
from gate.languages.comparing.conditions import condition_change
from gate.languages.comparing.losses import Losses
from gate.languages.comparing.pairing import Pairing
from gate.languages.comparing.set_up import replaced_subjects, set_up_changes
from gate.languages.comparing.strictness import (
    LOOSER,
    OTHER_CHECK,
    OTHER_FORM,
    about_one_subject,
    about_two_subjects,
    describe,
    rank,
)
from gate.languages.model import RUNS
from gate.languages.syntax.show import contrast, differences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.comparing.context import Context
    from gate.languages.comparing.strictness import Verdict
    from gate.languages.model import Assertion, Declared, Trace


class Comparison:
    def __init__(self, old: Trace, new: Trace, test: Declared, context: Context) -> None:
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
        pairing = self._pairing
        found = list(self._moved())
        pairing.drop_implied()
        for old, new in pairing.same:
            if old.relation != RUNS or not self._has_assertions:
                found += condition_change(old, new, self._new, self._context)
        for old, new in pairing.of_one_subject() + pairing.turned_round(self._test.path):
            found += self._judged(old, new, about_one_subject(old, new))
        for old, new in pairing.written_alike():
            found += self._judged(old, new, self._same_words(old, new))
        for old, new, is_akin in pairing.related():
            found += self._judged(old, new, self._unlike(old, new, is_akin))
        losses = Losses(self._old, self._new, self._fresh, self._test, self._context)
        found += self._dropped(losses)
        if not self._has_assertions:
            found += losses.of_calls(bool(pairing.unfinished))
        elif self._test.is_test and not self._homes:
            found += losses.of_subject()
        kept = [
            *self._kept,
            *(
                new
                for _, new in pairing.same
                if not self._has_assertions and not self._test.is_test
            ),
        ]
        set_up = list(
            set_up_changes(self._old, self._new, kept, self._homes, self._context, self._test)
        )
        if any(each.kind == "set-up" for each in set_up):
            found = [
                each.but(kind="input", why="has other set-up, and expects something else")
                if each.kind == EXPECTATION
                else each.but(may_be_expectation=False)
                for each in found
            ]
        return found + set_up

    def _moved(self) -> Iterator[TestChange]:
        checked = {each.subject.key for each in self._pairing.gained if not each.case}
        claimed = {(e.relation, e.expected.key) for e in self._pairing.gained if e.is_sound}
        for old in [each for each in self._pairing.lost if each.subject.key not in checked]:
            if home := self._context.new_home(old, self._new):
                conditions = list(condition_change(old, home[0], home[1], self._context))
                # A skipped test may happen to say what this one still says in other words.
                if conditions and (old.relation, old.expected.key) in claimed:
                    continue
                self._pairing.lost.remove(old)
                self._homes.append(home[1])
                yield from conditions

    def _same_words(self, old: Assertion, new: Assertion) -> Verdict:
        if old.expected.key != new.expected.key or old.tolerance.key != new.tolerance.key:
            verdict = about_one_subject(old, new)
            if verdict[0] == "weaker":
                return verdict
        return "changed", "input", "has other input"

    def _unlike(self, old: Assertion, new: Assertion, is_akin: bool) -> Verdict:
        verdict = about_two_subjects(old, new, is_akin)
        if verdict == OTHER_CHECK and is_akin:
            return "changed", "input", "has other input"
        is_less = rank(new) < min(rank(old), 5) and not self._context.code.has_changes
        return LOOSER if is_less and rank(old) >= 5 else verdict

    def _judged(self, old: Assertion, new: Assertion, verdict: Verdict) -> Iterator[TestChange]:
        self._kept.append(new)
        conditions = list(condition_change(old, new, self._new, self._context))
        level, kind, why = verdict
        if old.is_incidental or not old.can_fail:
            level, kind = ("changed", "set-up") if level != "harmless" else (level, kind)
        yield from conditions
        if level == "harmless" or any(each.level == "weaker" for each in conditions):
            return
        is_reworded = old.written.key != new.written.key and not new.is_in_helper
        if old.subject.key == new.subject.key:
            words = contrast(describe(old), describe(new))
        elif is_reworded:
            words = differences(old.written, new.written)
        elif describe(old) != describe(new) and kind != "input":
            words = contrast(describe(old), describe(new))
        else:
            words = differences(old.subject, new.subject)
        is_placed = kind == EXPECTATION and self._new.is_in_one_file and new.expected.line
        line = new.expected.line if is_placed else new.line
        is_open = (level, kind, why) == OTHER_FORM
        yield TestChange(level, kind, "", line, "", *words, why, may_be_expectation=is_open)

    def _dropped(self, losses: Losses) -> Iterator[TestChange]:
        spare = sorted((e for e in self._pairing.gained if e.is_sound), key=rank, reverse=True)
        has_code = self._context.code.has_changes
        for old in sorted(self._pairing.lost, key=rank, reverse=True):
            is_replaced = spare and (has_code or rank(spare[0]) >= min(rank(old), 5))
            if is_replaced and old.is_sound and not losses.is_case(old):
                yield from self._judged(old, spare.pop(0), OTHER_CHECK)
            else:
                yield losses.judge(old, spare)
