"""Judges a test that is gone, and that no other test took the place of."""

from __future__ import annotations

from functools import cached_property
from heapq import nsmallest
from itertools import chain

from gate.changes import REMOVED, TestChange
from gate.languages.framework import framework_of
from gate.languages.model import Trace
from gate.languages.roles import is_collected, module_name
from gate.languages.table import language_of
from gate.review.comparing.conditions import condition_change
from gate.review.comparing.differences import lead_between_statements
from gate.review.comparing.heirs import Heirs
from gate.review.comparing.reporting import summary
from gate.review.comparing.set_up import replaced_subjects, subjects
from gate.review.comparing.taken import LostCheck
from gate.review.comparing.traces import TraceComparison
from gate.syntax.node import EMPTY, is_same, words
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence, Set

    from gate.languages.model import Action, Assertion, Declared
    from gate.review.comparing.context import ChangeContext
    from gate.review.comparing.dependencies import Dependencies
    from gate.review.comparing.matching import Matching

_MOST_TWINS = 5


class Removals:
    def __init__(self, matching: Matching, uses: Dependencies, context: ChangeContext) -> None:
        self._matching, self._words_of, self._context = matching, uses.words_of, context
        self._before, self._after = context.changes.before, context.changes.after
        self._heirs = Heirs(context)

    def merged(self, test: Declared) -> list[TestChange]:
        """What there is to say of the test, if others now make all of its assertions."""
        trace = self._context.trace(test, self._before)
        homes = self._homes_of(trace)
        if trace is None or not homes:
            return []
        found: list[TestChange] = []
        for old, (new, home) in zip(_sound(trace), homes, strict=True):
            found += condition_change(old, new, home)
            mocked = replaced_subjects(trace, home, self._context)
            found += (each for each in mocked if each.line <= new.line)
        if found:
            return summary(found, test)
        done: set[int] = set()
        for home in {home for _, home in homes}:
            done.update(home.calls, (step.key for step in home.steps))
        if lost := [each for each in trace.steps if done.isdisjoint((each.key, each.value.key))]:
            return [self._merged_without(lost, test)]
        why = "is merged into other tests"
        return [TestChange("harmless", "merged", test.path, test.line, test.name, why=why)]

    def is_merged_into(self, old: Declared, new: Declared) -> bool:
        """Whether the new test is one of those that now make all of the old test's assertions."""
        homes = self._homes_of(self._context.trace(old, self._before))
        return any(home is self._context.trace(new, self._after) for _, home in homes)

    def _homes_of(self, trace: Trace | None) -> list[tuple[Assertion, Trace]]:
        """Where each of its assertions now is. The list is empty if one of them is nowhere."""
        homes = [self._context.new_home(each, None) for each in _sound(trace)]
        return list(filter(None, homes)) if all(homes) else []

    def _merged_without(self, steps: Sequence[Action], test: Declared) -> TestChange:
        """The steps that no other test has may be what this one was about."""
        change = TestChange("changed", "set-up", test.path, test.line, test.name)
        loss = LostCheck([each.value for each in steps], ())
        if gone := self._context.explanations.went_with(loss, test.path):
            return change.but(kind=REMOVED, why=f"removed, with {gone}")
        step = steps[0].written
        change = change.but(before=show(step), leads=(lead_between_statements(step, EMPTY),))
        return change.but(why="is merged into another test, without this step")

    def removed(self, test: Declared) -> TestChange:
        group = "::".join(test.groups)
        change = TestChange("changed", REMOVED, test.path, test.line, test.name, group=group)
        trace = self._context.trace(test, self._before) or Trace()
        if self._has_twin(test, trace):
            return change.but(level="harmless", kind="merged", why="was the same as another test")
        if trace.assertions and all(map(_is_always_skipped, trace.assertions)):
            level = "harmless" if test.name.endswith("(doctest)") else "changed"
            return change.but(level=level, why="removed, and was always skipped")
        is_left_out = framework_of(test.path).COLLECTS_BY_NAME and not is_collected(test.path)
        if is_left_out and not _sound(trace):
            return change.but(why="removed from a file that is not collected")
        if gone := self._went_with(test, trace):
            return change.but(why=f"removed, with {gone}")
        if self._heirs.is_merged(trace):
            return change.but(kind="input", why="is merged into a test with other input")
        if self._heirs.is_split(trace):
            return change.but(kind="input", why="is split into tests, some with other input")
        has_code = self._context.code.has_changes
        if has_code and (heir := self._heirs.of(test, trace, self._matching.added)):
            return change.but(why=f"removed, and {heir.name} is new")
        if macro := self._new_macro(subjects(trace).keys()):
            return change.but(why=f"removed, and {macro} may now stand for it")
        if self._is_still_defined(test):
            return change.but(level="weaker", why="is still there, but no longer marked as a test")
        return change.but(level="weaker", why="removed, and what it tested is still there")

    def _is_still_defined(self, test: Declared) -> bool:
        source = self._after.source(test.path)
        scopes = source.scopes if source and test.node.text else ()
        namesakes = (node for each in scopes for node in each.definitions.get(test.name, ()))
        return any(e.kind == "function" and is_same(e.body, test.node.body) for e in namesakes)

    def _went_with(self, test: Declared, trace: Trace) -> str:
        if not self._context.code.has_changes:
            return ""
        went_with, loss = self._context.explanations.went_with, self._losses[id(test)]
        if gone := went_with(loss, test.path, test.name, removed=self._losses.values()):
            return gone
        modules = map(module_name, trace.origins.values())
        return self._context.changes.gone_among(modules, test.path)

    @cached_property
    def _losses(self) -> dict[int, LostCheck]:
        found = {}
        for test in self._matching.gone:
            trace = self._context.trace(test, self._before) or Trace()
            values = [*trace.calls.values(), *(each.value for each in trace.steps)]
            for each in trace.assertions:
                values += [each.subject, each.expected, *each.skips]
            found[id(test)] = LostCheck(values or [test.node], _sound(trace))
        return found

    def _new_macro(self, tested: Set[str]) -> str:
        """A macro makes tests that cannot be followed. This finds a new one for the same code."""
        known = {name for each in self._context.old for name in each.scope.definitions}
        for source in self._context.new:
            for name, nodes in source.scope.definitions.items():
                if name.endswith("!") and name not in known and tested & words(nodes[0]):
                    return name
        return ""

    def _has_twin(self, test: Declared, trace: Trace) -> bool:
        wanted = words(test.node) - {test.name}
        kept = [new for _, new in self._matching.pairs]
        for other in chain(kept, self._namesakes(test)):
            is_alike = (
                other.name == test.name or self._words_of(other.node) - {other.name} == wanted
            )
            if is_alike and self._does_as_much(other, trace):
                return True
        claims = {each.key for each in _sound(trace)}
        if not claims:
            return False
        others = (each for each in self._most_alike(test, kept) if claims <= self._claims_of(each))
        return any(self._does_as_much(other, trace) for other in others)

    def _does_as_much(self, other: Declared, removed: Trace) -> bool:
        trace = self._context.trace(other, self._after)
        return bool(trace and not TraceComparison(removed, trace, other, self._context).changes())

    def _claims_of(self, test: Declared) -> set[int]:
        trace = self._context.trace(test, self._after) or Trace()
        return {each.key for each in trace.assertions}

    def _most_alike(self, test: Declared, others: Sequence[Declared]) -> list[Declared]:
        wanted = set(map(str.lower, words(test.node)))

        def distance(other: Declared) -> tuple[int, int]:
            found = set(map(str.lower, self._words_of(other.node)))
            return len(wanted - found), len(found)

        return nsmallest(_MOST_TWINS, (e for e in others if e.path == test.path), key=distance)

    def _namesakes(self, test: Declared) -> Iterator[Declared]:
        """The tests of the same name in files that have not changed."""
        changes = self._context.changes
        for path in changes.old_tests("", language_of(test.path)):
            if path not in changes.edits and test.name.encode() in (self._after.read(path) or b""):
                yield from (each for each in self._after.tests_in(path) if each.name == test.name)


def _sound(trace: Trace | None) -> list[Assertion]:
    return [each for each in trace.assertions if each.is_sound] if trace else []


def _is_always_skipped(assertion: Assertion) -> bool:
    return any(each.condition is EMPTY for each in assertion.skips)
