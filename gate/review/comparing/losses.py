"""Judges the assertions that a test has lost, and that nothing stands in the place of."""

from __future__ import annotations

from gate.changes import EXPECTATION, TestChange
from gate.languages.model import RUNS
from gate.review.comparing.conditions import CANNOT_FAIL
from gate.review.comparing.differences import lead_between_statements
from gate.review.comparing.fields import maker_of
from gate.review.comparing.implication import (
    EXACT,
    LOOSELY_EQUAL,
    PARTIAL,
    TRUTH,
    looks_through,
    pins_text,
    rank,
)
from gate.review.comparing.reporting import lost_assertion
from gate.review.comparing.set_up import subjects
from gate.review.comparing.taken import LostCheck
from gate.syntax.node import last_name
from gate.syntax.show import show
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import Assertion, Declared, Trace
    from gate.review.comparing.context import ChangeContext
    from gate.syntax.node import Node


class Losses:
    def __init__(
        self,
        old: Trace,
        new: Trace,
        fresh: Sequence[Assertion],
        test: Declared,
        context: ChangeContext,
    ) -> None:
        """`fresh` are the assertions that the test did not have in that form before."""
        self._old, self._new, self._test, self._context = old, new, test, context
        self._fresh = [each for each in fresh if each.is_sound]
        claims = (each for each in fresh if each.relation != RUNS and not each.is_incidental)
        self._vacuous = [each for each in claims if each.is_reached and not each.can_fail]
        self._written = {each.written.key for each in new.assertions if each.is_reached}
        self._old_cases, self._new_cases = _cases(old), _cases(new)
        self._rise_in_errors = _errors_expected(new) - _errors_expected(old)

    def is_case(self, lost: Assertion) -> bool:
        """Whether the statement is still there, and runs for other rows."""
        return lost.written.key in self._written and any(self._old_cases)

    def judge(self, lost: Assertion, spare: Sequence[Assertion]) -> TestChange:
        """`spare` are the fresh assertions that stand for no old one, the strictest first."""
        is_case, has_code = self.is_case(lost), self._context.code.has_changes
        change = lost_assertion(lost, is_case, self._test)
        if lost.is_incidental or not lost.can_fail:
            if lost.can_fail and not has_code and self._is_error_of_subject(lost):
                return change.but(level="weaker", kind="dropped", why="no longer checks an error")
            return change.but(kind="set-up", why="has other set-up")
        if gone := self._went_with(lost):
            what = "a case" if is_case else "an assertion"
            return change.but(why=f"{what} is removed", note=f"it goes with {gone}")
        if is_case:
            return self._of_case(change, lost)
        if (spare and (has_code or _covers_several(spare[0]))) or self._is_absorbed(lost):
            return change.but(why="its assertions are rewritten")
        if heir := self._context.split_off(lost, self._test):
            return change.but(why=f"an assertion is now in {heir}, in another form")
        if self._vacuous:
            statements = lead_between_statements(lost.written, self._vacuous[0].written)
            change = change.but(after=show(self._vacuous[0].written), leads=(statements,))
            return change.but(level="weaker", kind="always-true", why=CANNOT_FAIL)
        after = show(spare[0].written) if spare else ""
        why = "an assertion is dropped"
        return change.but(level="weaker", kind="dropped", after=after, why=why)

    def _of_case(self, change: TestChange, lost: Assertion) -> TestChange:
        alike = (each for each in self._fresh if each.written.key == lost.written.key)
        # Its rows now come from something that cannot be read.
        is_open = any(len(each.case) < len(lost.case) for each in alike)
        has_as_many = self._fresh and len(self._new_cases) >= len(self._old_cases)
        if not is_open and not has_as_many:
            return change.but(level="weaker", kind="cases", why="a case is dropped")
        has_same_input = any(looks_through(e.subject, _root(lost)) is not None for e in self._fresh)
        kind = EXPECTATION if has_same_input else "input"
        return change.but(kind=kind, why="a case is replaced")

    def _is_error_of_subject(self, lost: Assertion) -> bool:
        call = lost.subject.owner if lost.subject.kind == "index" else lost.subject
        if call.key not in self._new.calls:
            return False
        is_own = not lost.is_in_helper or call is lost.subject
        return is_own or last_name(call) in subjects(self._new)

    def _went_with(self, lost: Assertion) -> str:
        if not self._context.code.has_changes:
            return ""
        kept = {each.key for each in self._new.steps}
        own = (e for e in self._old.steps if e.case[:1] == lost.case[:1] and e.order < lost.order)
        values = [lost.subject, lost.expected, *lost.guards]
        steps = [each.value for each in own if each.key not in kept]
        calls = (e for e in parts(lost.subject) if e.kind == "call")
        made = [e.key for e in calls if e.callee.text == maker_of(lost.subject)]
        keeps_input = not steps and all(each in self._new.calls for each in made)
        explanations, path = self._context.explanations, self._test.path
        return explanations.went_with(
            LostCheck(values + steps, [lost]), path, keeps_input=keeps_input
        )

    def _steps_went_with(self) -> str:
        loss = LostCheck([each.value for each in self._old.steps], ())
        return self._context.explanations.went_with(loss, self._test.path)

    def _is_absorbed(self, lost: Assertion) -> bool:
        """Whether a fresh assertion, about an error or a whole value, may do its work too."""
        if self._rise_in_errors > 0:
            return True
        if self._rise_in_errors < 0 and self._fresh and _is_about_error(lost):
            return True
        known = {each.subject.key for each in self._old.assertions}
        is_search = any(each.kind in ("generatorexp", "function") for each in parts(lost.subject))
        is_needless = (
            rank(lost) <= TRUTH and not is_search and _root(lost).key not in self._new.calls
        )
        for new in self._fresh:
            if rank(new) >= LOOSELY_EQUAL and looks_through(lost.subject, new.subject):
                return True
            # No matcher can say more of a value than that it is exactly this one.
            is_pinned = new.relation in ("==", "is") and new.subject.key == lost.subject.key
            if pins_text(new, lost) or (is_pinned and lost.relation.startswith("passes")):
                return True
            is_broad = _covers_several(new) and not new.is_in_helper
            if new.subject.key not in known and (is_broad or (is_needless and rank(new) >= EXACT)):
                return True
        return False

    def of_calls(self, has_lost_case: bool) -> Iterator[TestChange]:
        """A test with no assertion still proves that its calls raise no error."""
        old, new, test = self._old, self._new, self._test
        change = TestChange("weaker", "dropped", "", test.line)
        if has_lost_case and not self._steps_went_with():
            yield change.but(kind="cases", why="a case is dropped")
        elif test.is_test and old.calls and not new.calls and not self._fresh:
            yield change.but(why="it no longer calls anything")
        elif test.is_test and old.steps and not self._context.code.has_changes:
            last, known = old.steps[-1], {each.key for each in old.steps}
            is_lost = last.value.kind == "call" and last.value.key not in new.calls
            is_replaced = any(each.key not in known for each in new.steps)
            if is_lost and not is_replaced and all(rank(each) < PARTIAL for each in self._fresh):
                yield change.but(before=show(last.written), why="its last step is dropped")

    def of_subject(self) -> Iterator[TestChange]:
        """The test still asserts something, but none of it comes from the code."""
        old, new = self._old, self._new
        tested = subjects(old).keys()
        was, now = ({call.callee.text for call in each.calls.values()} for each in (old, new))
        is_replaced = any(new.origins.get(name) != "" for name in now - was)
        imported = sorted(name for name in tested if old.origins.get(name))
        if imported and not is_replaced and not tested & (now | self._context.code.gone):
            why = f"no longer calls {imported[0]}"
            yield TestChange("weaker", "dropped", "", self._test.line, why=why)


def _cases(trace: Trace) -> set[tuple[int, ...]]:
    return {each.case for each in trace.assertions if each.is_reached}


def _errors_expected(trace: Trace) -> int:
    return sum(each.relation in ("raises", "warns") for each in trace.assertions)


def _root(assertion: Assertion) -> Node:
    """The call whose result an assertion looks into."""
    node = assertion.subject
    while node.kind in ("member", "index"):
        node = node.owner
    return node


def _is_about_error(assertion: Assertion) -> bool:
    """Whether it looks at the error that another assertion expects."""
    found = ((each.kind, each.text) for each in parts(assertion.subject))
    return not {("given", "error"), ("member", "message"), ("outcome", "")}.isdisjoint(found)


def _covers_several(assertion: Assertion) -> bool:
    is_whole = (
        assertion.expected.kind in ("list", "table", "call") and rank(assertion) >= LOOSELY_EQUAL
    )
    return is_whole or assertion.relation.startswith(("passes", "raises", "warns"))
