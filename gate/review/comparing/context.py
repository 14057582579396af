"""What the comparison of one test needs to know about the rest of the change."""

from __future__ import annotations

import re
from functools import cached_property

from gate.languages.framework import framework_of
from gate.languages.model import RUNS
from gate.languages.roles import module_name, stem_of
from gate.review.comparing.implication import implies, rank
from gate.review.comparing.matching import is_titled_alike

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gate.languages.model import Assertion, Declared, SourceFile, Trace
    from gate.review.change_set import ChangeSet, Side
    from gate.review.comparing.explanations import Explanations

    Gains = Iterable[tuple[Sequence[Assertion], Trace]]

_MOST_WHOLES = 200


class ChangeContext:
    def __init__(
        self,
        changes: ChangeSet,
        files: tuple[Sequence[SourceFile], Sequence[SourceFile]],
        gains: Callable[[], Gains],
        arrivals: Callable[[], Iterable[tuple[Declared, Trace]]],
    ) -> None:
        """`gains` gives the assertions that tests have gained, and `arrivals` the new tests.

        Most changes lose no assertion, and never ask for either.
        """
        self.changes, self.code = changes, changes.code
        self.old, self.new = files  # those whose tests are compared
        self._gains, self._arrivals = gains, arrivals
        self._traces: set[Trace] = set()

    @cached_property
    def explanations(self) -> Explanations:
        from gate.review.comparing.explanations import Explanations

        return Explanations(self.changes)

    def trace(self, test: Declared, side: Side, unrolls: bool = True) -> Trace | None:
        if found := side.trace(test, unrolls):
            self._traces.add(found)
        return found

    def used_definitions(self) -> set[int]:
        """The `id` of each definition that the tests traced so far have needed."""
        return {key for trace in self._traces for key in trace.used}

    @cached_property
    def gains(self) -> Gains:
        return list(self._gains())

    @cached_property
    def arrivals(self) -> list[tuple[Declared, Trace]]:
        return list(self._arrivals())

    @cached_property
    def _homes(self) -> dict[int, list[tuple[Assertion, Trace]]]:
        found: dict[int, list[tuple[Assertion, Trace]]] = {}
        for assertions, trace in self.gains:
            for each in assertions:
                if each.relation != RUNS and each.is_reached:
                    found.setdefault(each.key, []).append((each, trace))
        return found

    @cached_property
    def _wholes(self) -> list[tuple[Assertion, Trace]]:
        homes = (each for alike in self._homes.values() for each in alike)
        return [each for each in homes if each[0].expected.children][:_MOST_WHOLES]

    def new_home(self, lost: Assertion, own: Trace | None) -> tuple[Assertion, Trace] | None:
        """The same assertion in another test, which did not have it before."""
        found = [(each, trace) for each, trace in self._homes.get(lost.key, ()) if trace is not own]
        if not found and own is None:  # A whole test may be merged into one stricter assertion.
            found = [home for home in self._wholes if implies(home[0], lost)]
        return min(found, key=lambda home: _count_of_conditions(home[0]), default=None)

    def split_off(self, lost: Assertion, test: Declared) -> str:
        """The name of a new test, split from this one, that checks much what `lost` did."""
        for other, trace in self.arrivals:
            if not is_titled_alike(test, other):
                continue
            for each in trace.assertions:
                may_follow_code = self.code.has_changes and rank(each) >= rank(lost)
                is_alike = each.written.key == lost.written.key or may_follow_code
                if is_alike and each.is_sound and not each.skips:
                    return other.name
        return ""

    def is_helper(self, name: str, module: str) -> bool:
        """Whether a function that a test now has for itself never was the project's code."""
        return name in self.code.gone or bool(re.search(r"(?i)test|helper", module))

    def is_move(self, name: str, old_module: str, new_module: str, path: str) -> bool:
        """Whether the change itself explains why a name is imported from elsewhere."""
        if (old_module, new_module) in framework_of(path).SUCCESSORS:
            return True
        short, long = sorted((old_module, new_module), key=len)
        is_inside = long.startswith((f"{short}.", f"{short}/", f"{short}::"))
        if is_inside and not re.search(r"(?i)test|fake|mock|stub", long):
            return True  # A package exports what its modules define.
        if self.code.has_moved(name) or self.code.has_switched(old_module, new_module):
            return True
        names = {module_name(old_module), module_name(new_module)}
        moved = (edit for edit in self.changes.edits.values() if edit.is_new or edit.is_deleted)
        return any(names & {stem_of(edit.path), *edit.folder.split("/")} - {""} for edit in moved)


def _count_of_conditions(assertion: Assertion) -> int:
    return len(assertion.skips) + len(assertion.guards)
