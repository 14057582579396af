"""What the comparison of one test needs to know about the rest of the change."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from gate.languages.framework import framework_of
from gate.languages.model import RUNS
from gate.languages.roles import module_name, stem_of
from gate.review.code import word_parts
from gate.review.comparing.implication import rank
from gate.review.comparing.matching import is_titled_alike
from gate.syntax.node import Node, list_of
from gate.syntax.show import clipped
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gate.languages.model import Assertion, Declared, SourceFile, Trace
    from gate.review.change_set import ChangeSet, Side

    Gains = Iterable[tuple[Sequence[Assertion], Trace]]


_NAMING = ("name", "member", "keyword", "table", "type", "module", "string", "regex")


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

    def trace(self, test: Declared, side: Side, unrolls: bool = True) -> Trace | None:
        if found := side.trace(test, unrolls):
            self._traces.add(found)
        return found

    def used_definitions(self) -> set[int]:
        """The `id` of each definition that the tests traced so far have needed."""
        return {key for trace in self._traces for key in trace.used}

    @cached_property
    def _homes(self) -> dict[int, list[tuple[Assertion, Trace]]]:
        found: dict[int, list[tuple[Assertion, Trace]]] = {}
        for assertions, trace in self._gains():
            for each in assertions:
                if each.relation != RUNS and each.is_reached:
                    found.setdefault(each.key, []).append((each, trace))
        return found

    def new_home(self, lost: Assertion, own: Trace | None) -> tuple[Assertion, Trace] | None:
        """The same assertion in another test, which did not have it before."""
        found = [(each, trace) for each, trace in self._homes.get(lost.key, ()) if trace is not own]
        return min(found, key=lambda home: _count_of_conditions(home[0]), default=None)

    def split_off(self, lost: Assertion, test: Declared) -> str:
        """The name of a new test, split from this one, that checks much what `lost` did."""
        for other, trace in self._arrivals():
            if not is_titled_alike(test, other):
                continue
            for each in trace.assertions:
                may_follow_code = self.code.has_changes and rank(each) >= rank(lost)
                is_alike = each.written.key == lost.written.key or may_follow_code
                if is_alike and each.is_sound and not each.skips:
                    return other.name
        return ""

    def went_with(self, values: Iterable[Node], path: str, title: str = "") -> str:
        """Something that these values use, or that a test's title names, and that the code lost."""
        if not self.code.has_changes:
            return ""
        nodes = [each for each in parts(list_of(values)) if each.kind in _NAMING]
        used = {word for each in nodes for word in re.findall(r"\w+", each.text[:500])}
        found = self.changes.gone_among(used, path) or self._lost_message(nodes)
        if found := found or self._thinned_option(nodes) or self._gone_from_title(title, path):
            return found
        subject = stem_of(path).removeprefix("test_").removesuffix("_test")
        cut = self.code.cut_from(used | {subject})
        return cut and f"code in {cut}"

    def _lost_message(self, nodes: Sequence[Node]) -> str:
        for each in nodes:
            phrase = each.text.strip("/^$")[:200]
            if each.kind in ("string", "regex") and len(phrase) > 9 and self.code.has_lost(phrase):
                return f'"{clipped(phrase, 40)}"'
        return ""

    def _thinned_option(self, nodes: Sequence[Node]) -> str:
        """An option may live on in another form while the code loses most of its uses."""
        named = self.code.thinned & {e.text for e in nodes if e.kind in ("keyword", "string")}
        return min((e for e in named if len(word_parts(e)) > 1 and len(e) > 9), default="")

    def _gone_from_title(self, title: str, path: str) -> str:
        pairs = set(pairwise(word_parts(title)))
        alike = (e for e in sorted(self.code.gone) if pairs.intersection(pairwise(word_parts(e))))
        return next((each for each in alike if self.changes.gone_among([each], path)), "")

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
