"""What a test run showed, whatever the runner."""

from __future__ import annotations

import re

from gate.record import Record
from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Outcome = Literal["passed", "failed", "skipped"]


def class_of(test: str) -> str:
    """The outermost class, for a name that has no file, such as `shop.CartTest$Empty::adds`."""
    found = re.match(r"(?:\w+\.)*([A-Z]\w*+)[\w$]*(?:::|\[)", test)
    return found[1] if found else ""


class Failure(Record):
    test: str  # a key of `Report.tests`
    place: str = ""  # file:line
    message: str = ""  # the assertion, and a property's shrunk case; never a traceback


class Report(Record):
    runner: str
    # By a name that is the same from run to run, and in a copy of the project in another folder.
    tests: dict[str, Outcome]
    failures: tuple[Failure, ...] = ()
    # False if the runner gave totals only, and `tests` holds numbered stand-ins for some names.
    named: bool = True
    # False if the run broke off before the runner's own summary.
    finished: bool = True
    # For each skipped test, the project's file that raised the skip. That is the test's own file
    # for a mark. A test is missing here if its runner cannot say.
    skips: dict[str, str] = {}
    # The tests that failed and then passed within the one command.
    flaky: tuple[str, ...] = ()
    # True if tests may have run of which the runner could say nothing.
    is_blind: bool = False

    def without(self, tests: list[str]) -> Report:
        return self.but(
            tests={test: result for test, result in self.tests.items() if test not in tests},
            failures=tuple(each for each in self.failures if each.test not in tests),
        )

    def having(self, outcome: Outcome) -> list[str]:
        return [test for test, result in self.tests.items() if result == outcome]

    @property
    def named_failures(self) -> list[str]:
        """The failing tests, without the stand-ins."""
        failed = self.having("failed")
        return [test for test in failed if self.named or not re.search(r"\b\w+ test \d+$", test)]

    def is_test(self, name: str) -> bool:
        """A file or a package that cannot be loaded is reported as if it were a failing test."""
        if "::" in name or " > " in name or self.runner not in RUNNERS:
            return True
        row = RUNNERS[self.runner]
        if row.lists_tests:
            return True
        if row.language.builds(name):
            return False
        return row.names_by_title or " " in name or "[" in name
