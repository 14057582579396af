"""Compares all the tests of the changed files, wherever each has gone."""

from __future__ import annotations

from collections import Counter

from gate.changes import TestChange
from gate.languages.framework import framework_of
from gate.review.comparing.conditions import is_other_branch
from gate.review.comparing.context import ChangeContext
from gate.review.comparing.dependencies import MARKS_OR_HOOKS, Dependencies
from gate.review.comparing.helpers import helper_pairs
from gate.review.comparing.matching import Matching
from gate.review.comparing.removals import Removals
from gate.review.comparing.reporting import summary, without_repeats
from gate.review.comparing.surroundings import as_seen_from
from gate.review.comparing.traces import TraceComparison
from gate.review.quoting.sources import Quoter
from gate.syntax.node import is_same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import Declared, SourceFile, Trace
    from gate.review.change_set import ChangeSet
    from gate.review.comparing.context import Gains

# One changed helper can reach hundreds of tests. Once it is known to matter, a few are enough.
_ENOUGH = 5
_MOST_SEARCHING = 100_000  # the steps spent on new tests, in search of what old ones have lost
_TOO_LONG = "may have changed, and is too long or too deeply nested to compare"


class Suites:
    def __init__(
        self, old: Sequence[SourceFile], new: Sequence[SourceFile], changes: ChangeSet
    ) -> None:
        self._quoter = Quoter(changes)
        self._before, self._after = changes.before, changes.after
        self._context = ChangeContext(changes, (old, new), self._gains, self._new_tests)
        self._matching = Matching(_tests_of(old), _tests_of(new))
        self._dependencies = Dependencies(changes.before, changes.after)
        self._edited = [pair for pair in self._matching.pairs if self._is_edited_itself(*pair)]
        self._arrivals = list(self._matching.added)
        # What has been said of tests that changed only through what they use.
        self._reports: Counter[frozenset[str]] = Counter()
        self._sayings: set[tuple[str, ...]] = set()

    def changes(self) -> Iterator[TestChange]:
        matching = self._matching
        removals = Removals(matching, self._dependencies, self._context)
        merged = {id(each): removals.merged(each) for each in matching.gone}
        unmerged = [each for each in matching.gone if not merged[id(each)]]
        # A test that seems merged but for a step may live on under a new name instead.
        doubtful = [e for e in matching.gone if all(c.level == "changed" for c in merged[id(e)])]
        matching.by_likeness(doubtful, is_barred=removals.is_merged_into)
        matching.by_place(unmerged, self._looks_at_the_same)
        for old, new in matching.pairs:
            yield from self._kept(old, new)
        for each in matching.gone:
            yield from merged[id(each)] or [removals.removed(each)]
        for each in matching.added:
            yield TestChange("harmless", "added", each.path, each.line, each.name, why="is new")
        for helper in helper_pairs(self._context):
            yield from [helper] if isinstance(helper, TestChange) else self._compared(*helper)

    def _is_edited_itself(self, old: Declared, new: Declared) -> bool:
        if not is_same(old.node, new.node):
            return True
        return MARKS_OR_HOOKS in self._dependencies.changed_around(old, new)

    def _looks_at_the_same(self, old: Declared, new: Declared) -> bool:
        """Whether the new test makes the old one's calls, and asserts on the same results."""
        both = self._both(old, new)
        if both is None:
            return False
        before, after = both
        was, now = ({e.subject.key for e in trace.assertions if e.is_sound} for trace in both)
        return bool(was) and was == now and before.calls.keys() <= after.calls.keys()

    def _both(self, old: Declared, new: Declared) -> tuple[Trace, Trace] | None:
        for unrolls in (True, False):
            before = self._context.trace(old, self._before, unrolls)
            after = before and self._context.trace(new, self._after, unrolls)
            if before and after:
                return before, after
        return None

    def _gains(self) -> Gains:
        for old, new in self._edited:
            if both := self._both(old, new):
                before, after = both
                yield TraceComparison(before, after, new, self._context).gained, after
        yield from ((trace.assertions, trace) for _, trace in self._new_tests())

    def _new_tests(self) -> Iterator[tuple[Declared, Trace]]:
        work, edited = 0, {each.path for each in self._context.old}
        for each in sorted(self._arrivals, key=lambda each: each.path not in edited):
            if work < _MOST_SEARCHING and (trace := self._context.trace(each, self._after)):
                work += trace.work
                yield each, trace

    def _kept(self, old: Declared, new: Declared) -> Iterator[TestChange]:
        if move := _doubtful_move(old, new):
            yield move
            if move.level == "weaker":
                return
        if not is_same(old.node, new.node):
            yield from self._compared(old, new) or _harmless(old, new, is_edited=True)
            return
        around = self._dependencies.changed_around(old, new)
        if MARKS_OR_HOOKS not in around and self._reports[around] >= _ENOUGH:
            return
        if around and (found := self._compared(old, new)):
            self._reports[around] += 1
            yield from filter(self._is_news, found)
        else:
            yield from _harmless(old, new, is_edited=False)

    def _is_news(self, change: TestChange) -> bool:
        """One edit of a helper reaches many tests, and is reported with the first of them."""
        place = change.quoted_from or (change.path, change.line)
        saying = (*map(str, place), change.kind, change.before, change.after, change.why)
        is_said = saying in self._sayings
        self._sayings.add(saying)
        return not is_said or change.level == "weaker"

    def _compared(self, old: Declared, new: Declared) -> list[TestChange]:
        both = self._both(old, new)
        if both is None:
            return [TestChange("changed", "edit", new.path, new.line, new.name, why=_TOO_LONG)]
        found = summary(TraceComparison(*both, new, self._context).changes(), new)
        if self._has_a_new_alternative(new):
            found = list(map(_as_one_of_two, found))
        quoted = (self._quoter.of_test(each, old, new) for each in found)
        is_edited = not is_same(old.node, new.node)
        return without_repeats(as_seen_from(new, each, is_edited) for each in quoted)

    def _has_a_new_alternative(self, test: Declared) -> bool:
        """Whether it stands in one branch of an `if`, and a new test in the other."""
        own = [mark for scope in test.scope.chain[-2:] for mark in scope.marks]
        scopes = (scope for each in self._arrivals for scope in each.scope.chain[-2:])
        others = (mark for scope in scopes for mark in scope.marks)
        return any(is_other_branch(a, b) and a.line == b.line for b in others for a in own)


def _as_one_of_two(change: TestChange) -> TestChange:
    if change.kind != "skip" or not change.after.startswith("if "):
        return change
    why = "runs on a condition, and a new test otherwise"
    return change.but(level="changed", kind="condition", why=why)


def _tests_of(sources: Sequence[SourceFile]) -> list[Declared]:
    return [test for source in sources for test in source.tests]


def _doubtful_move(old: Declared, new: Declared) -> TestChange | None:
    if old.path == new.path:
        return None
    fate = framework_of(new.path).after_move(old.path, new.path)
    if fate == "hidden":
        why = f"is moved from {old.path} to a file that is not collected"
        return TestChange("weaker", "skip", new.path, new.line, new.name, why=why)
    if fate == "doubtful":
        why = f"has tests from {old.path}, and the runner may not look here"
        return TestChange("changed", "moved", new.path, 0, why=why)
    return None


def _harmless(old: Declared, new: Declared, is_edited: bool) -> Iterator[TestChange]:
    change = TestChange("harmless", "moved", new.path, new.line, new.name)
    if old.name != new.name:
        yield change.but(kind="renamed", why=f"is renamed from {old.name}")
    elif old.path != new.path:
        yield change.but(why=f"is moved from {old.path}")
    elif old.groups != new.groups:
        yield change.but(why="is moved to another group")
    elif is_edited:
        yield change.but(kind="edited", why="is edited and checks the same or more")
