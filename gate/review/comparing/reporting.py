"""Turns what the comparison of one test has found into the changes that are reported."""

from __future__ import annotations

from gate.changes import EXPECTATION, LEVELS, TestChange
from gate.review.comparing.strictness import OTHER_FORM, describe
from gate.syntax.show import clipped, contrast, differences, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.languages.model import Assertion, Declared, Trace
    from gate.review.comparing.strictness import Judgement


def other_assertion(old: Assertion, new: Assertion, found: Judgement, trace: Trace) -> TestChange:
    """`trace` is the one that holds the new assertion."""
    line = new.line
    if found.kind == EXPECTATION and trace.is_in_one_file:
        line = new.expected.line or line
    before, after = _words(old, new, found)
    change = TestChange(found.level, found.kind, "", line, "", before, after, found.why)
    return change.but(may_be_expectation=found is OTHER_FORM)


def lost_assertion(lost: Assertion, is_case: bool, test: Declared) -> TestChange:
    """The caller says why it went, and raises the class if nothing explains that."""
    is_indirect = is_case or lost.is_in_helper
    words = f"{show(lost.subject, 40)} {describe(lost)}" if is_indirect else show(lost.written)
    return TestChange("changed", "assertion", "", test.line, "", clipped(words))


def _words(old: Assertion, new: Assertion, found: Judgement) -> tuple[str, str]:
    """The few words that show the difference best."""
    if old.subject.key != new.subject.key:
        if old.written.key != new.written.key and not new.is_in_helper:
            return differences(old.written, new.written)
        if describe(old) == describe(new) or found.kind == "input":
            return differences(old.subject, new.subject)
    return contrast(describe(old), describe(new))


def summary(found: Sequence[TestChange], test: Declared) -> list[TestChange]:
    """The first change of each kind at the worst level, or one alone if none is `weaker`."""
    worst = max((each.level for each in found), key=LEVELS.index, default="")
    kinds: dict[str, TestChange] = {}
    for each in sorted(found, key=lambda each: (not each.is_certain, each.before == each.after)):
        if each.level == worst and each.kind not in kinds:
            kinds[each.kind] = _placed(each, test)
    if worst == "changed":
        return [kinds.get(EXPECTATION) or next(iter(kinds.values()))]
    return list(kinds.values())


def _placed(change: TestChange, test: Declared) -> TestChange:
    return change.but(
        path=test.path,
        line=change.line or test.line,
        test=test.name,
        group="::".join(test.groups),
        after=change.after if change.after != change.before else "",
    )
