"""Turns what the comparison of one test has found into the changes that are reported."""

from __future__ import annotations

from itertools import islice

from gate.changes import BOUND, EXPECTATION, EXPLAINABLE, TestChange
from gate.review.comparing.differences import (
    differing,
    has_other_value,
    is_only_wrapped,
    lead_between_statements,
    leads_between,
    leads_to_values,
)
from gate.review.comparing.strictness import OTHER_FORM, describe
from gate.syntax.node import EMPTY, last_name
from gate.syntax.show import clipped, contrast, differences, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence

    from gate.changes import Lead
    from gate.languages.model import Assertion, Declared
    from gate.review.comparing.strictness import Judgement

_NO_ERROR = ("nil",)
_MOST_A_TEST = 20
_MOST_CHECKS = 3


def other_assertion(old: Assertion, new: Assertion, found: Judgement) -> TestChange:
    before, after = _words(old, new, found)
    change = TestChange(found.level, found.kind, "", new.line, "", before, after, found.why)
    is_minor = found.kind == "set-up" or (found.kind != EXPECTATION and _claims_the_same(old, new))
    return change.but(
        may_be_expectation=found is OTHER_FORM,
        is_minor=is_minor,
        is_about_input=_expects_the_same(old, new),
        is_about_result=old.subject.key == new.subject.key and not _expects_the_same(old, new),
        leads=_leads(old, new, found),
    )


def _expects_the_same(old: Assertion, new: Assertion) -> bool:
    if old.relation != new.relation or old.tolerance.key != new.tolerance.key:
        return False
    return old.expected.key == new.expected.key or is_only_wrapped(old.expected, new.expected)


def _claims_the_same(old: Assertion, new: Assertion) -> bool:
    """Whether the test says as much as it did of the same input, and only gets there otherwise."""
    if has_other_value(old.subject, new.subject):
        return False
    if old.subject.key == new.subject.key:
        return _expects_the_same(old, new)
    if old.relation != new.relation:
        return False
    # An expected value may be built from the same set-up, as a path in a temporary folder is.
    shared = {(was.key, now.key) for _, (was, now) in differing(old.subject, new.subject)}
    own = [pair for _, pair in differing(old.expected, new.expected)]
    return _looks_at_the_same(old, new) and all(
        (was.key, now.key) in shared or is_only_wrapped(was, now) for was, now in own
    )


def _looks_at_the_same(old: Assertion, new: Assertion) -> bool:
    """Whether the last function or field on the way to the subject is still the same."""
    if old.written.key == new.written.key or old.expected.text in _NO_ERROR:
        return True
    was, now = old.subject, new.subject
    return last_name(was).lower() == last_name(now).lower() or is_only_wrapped(was, now)


def _leads(old: Assertion, new: Assertion, found: Judgement) -> tuple[Lead, ...]:
    statements = lead_between_statements(old.written, new.written)
    expected = leads_between(old.expected, new.expected)
    expected += leads_between(old.tolerance, new.tolerance)
    given = leads_between(old.subject, new.subject)
    is_other_check = old.relation != new.relation or found.kind == "looser"
    if statements.is_sure and (is_other_check or not _looks_at_the_same(old, new)):
        return statements, *expected, *given
    return *expected, *given, statements


def lost_assertion(lost: Assertion, is_case: bool, test: Declared) -> TestChange:
    """The caller says why it went, and raises the class if nothing explains that."""
    is_indirect = is_case or lost.is_in_helper
    words = f"{show(lost.subject, 40)} {describe(lost)}" if is_indirect else show(lost.written)
    leads = leads_to_values([lost.subject, lost.expected]) if is_indirect else []
    if not is_case:
        leads.append(lead_between_statements(lost.written, EMPTY))
    change = TestChange("changed", "assertion", "", test.line, "", clipped(words))
    return change.but(leads=tuple(leads), is_minor=lost.is_incidental or not lost.can_fail)


def _words(old: Assertion, new: Assertion, found: Judgement) -> tuple[str, str]:
    """The few words that show the difference best."""
    if old.subject.key != new.subject.key:
        if old.written.key != new.written.key and not new.is_in_helper:
            return differences(old.written, new.written)
        if describe(old) == describe(new) or found.kind == "input":
            return differences(old.subject, new.subject)
    return contrast(describe(old), describe(new))


def summary(found: Sequence[TestChange], test: Declared) -> list[TestChange]:
    """The first change of each kind that is `weaker`, or else those that say most.

    Each new value and each wider bound is kept, since the code may explain one and not the next.
    """
    ranked = sorted(found, key=lambda each: (not each.is_certain, each.before == each.after))
    weaker = _distinct(each for each in ranked if each.level == "weaker")
    if any(each.kind == "always-true" for each in weaker):
        # That the test no longer calls its subject has the same cause.
        weaker = [each for each in weaker if each.kind != "dropped" or each.before]
    kept = [each.but(is_minor=False) for each in weaker]
    if all(each.kind in EXPLAINABLE for each in weaker):
        kept += _distinct(e for e in ranked if (e.level, e.kind) == ("changed", EXPECTATION))
    ranked.sort(key=lambda each: (each.is_minor, each.is_about_input))
    if not weaker:
        kept = kept or ranked[:1]
        checks = (e for e in ranked if e.kind == "assertion" and not e.is_about_input)
        kept += list(islice((e for e in checks if not e.is_minor and e not in kept), _MOST_CHECKS))
    return [_placed(each, test) for each in kept]


def without_repeats(quoted: Iterable[TestChange]) -> list[TestChange]:
    """Several assertions may lead to one edit. After the first, only what is quoted is news."""
    found: dict[Hashable, TestChange] = {}
    for each in quoted:
        is_news = (each.before or each.after) and not each.is_minor
        if not found or is_news or each.level == "weaker" or each.kind == EXPECTATION:
            kind = each.kind if each.level == "weaker" else ""
            found.setdefault((kind, each.quoted_from, each.line, each.before, each.after), each)
    return list(found.values())


def _distinct(changes: Iterable[TestChange]) -> list[TestChange]:
    found: dict[tuple[str, ...], TestChange] = {}
    for each in changes:
        values = (each.before, each.after) if each.kind in (EXPECTATION, BOUND) else ()
        found.setdefault((each.kind, *values), each)
    return list(found.values())[:_MOST_A_TEST]


def _placed(change: TestChange, test: Declared) -> TestChange:
    return change.but(
        path=test.path,
        line=change.line or test.line,
        test=test.name,
        group="::".join(test.groups),
        after=change.after if change.after != change.before else "",
    )
