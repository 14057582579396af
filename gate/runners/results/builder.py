"""Gathers the results that a reader finds into a report of bounded size."""

from __future__ import annotations

import re
from functools import cached_property

from gate.errors import GateError
from gate.runners.results.report import Failure, Report
from gate.text import clip, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.results.report import Outcome
    from gate.settings.files import FileTree

MOST_TESTS = 500_000
MOST_DETAILED = 200  # failures with a place and a message
LONGEST_NAME = 500
LONGEST_MESSAGE = 2000
MOST_LINES = 200  # of one failure's text

# A test that is reported twice keeps the outcome that says more.
_WEIGHT = {"skipped": 0, "passed": 1, "failed": 2}


class Tally:
    """With `forgives`, a run replaces the failures of the runs before it."""

    def __init__(
        self, runner: str, root: str, forgives: bool = False, project: FileTree | None = None
    ) -> None:
        self.runner = runner
        self.project = project  # if gate started the run itself
        self.is_blind = False
        self.forgives = forgives
        self.prefix = ""  # for each name: the package whose output is being read
        self.skips: dict[str, str] = {}
        self._retried: list[str] = []
        self._has_run_ended = False
        self.tests: dict[str, Outcome] = {}
        self.named = True
        self.finished = True
        self.seen = False  # whether there is any sign of a run
        self._details: dict[str, Failure] = {}
        self._repeats: dict[str, int] = {}
        self._counts = dict.fromkeys(_WEIGHT, 0)  # of the tests that this run has named
        self._of_earlier_runs: set[str] = set()
        folder = root.replace("\\", "/").rstrip("/")
        either_slash = r"[/\\]".join(map(re.escape, folder.split("/")))
        self._root = re.compile(rf"(?:file:///?)?(?<![\w.-]){either_slash}[/\\]" if folder else "^")

    @cached_property
    def paths(self) -> dict[str, None]:
        return dict.fromkeys(self.project.paths() if self.project else ())

    def path_ending(self, end: str) -> str:
        """The project's file whose path ends so, or ""."""
        alike = self._by_name.get(end.rpartition("/")[2], ())
        return next((path for path in alike if f"/{path}".endswith(f"/{end}")), "")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def relative(self, text: str) -> str:
        return self._root.sub("", text)

    def add(self, name: str, outcome: Outcome) -> str:
        """Record a result, and return the name that it is filed under."""
        self.begin_run()
        name = self._filed(name)
        self.seen = True
        if name not in self.tests:
            self._make_room(1)
        if name not in self.tests or name in self._of_earlier_runs:
            self._of_earlier_runs.discard(name)
            self._counts[outcome] += 1
        earlier = self.tests.get(name, outcome)
        self.tests[name] = earlier if _WEIGHT[earlier] > _WEIGHT[outcome] else outcome
        return name

    def add_another(self, name: str, outcome: Outcome) -> str:
        """Like `add`, for runners that let two tests have the same name."""
        self.begin_run()
        filed = self._filed(name)
        count = self._repeats.get(filed, 0) + 1
        self._repeats[filed] = count
        return self.add(name if count == 1 else f"{name} #{count}", outcome)

    def retry(self, name: str) -> None:
        """Forget a test's results so far, because the runner is about to run it again."""
        self._forget(self._filed(name))

    def begin_run(self) -> None:
        """Note that a run is under way. Every result implies this."""
        if self._has_run_ended and self.forgives:
            for name in self._failed():
                self._forget(name)
            self.finished = True
            self._repeats, self._of_earlier_runs = {}, set(self.tests)
        self._has_run_ended = False

    def end_run(self) -> None:
        self.seen = self._has_run_ended = True
        self._counts = dict.fromkeys(_WEIGHT, 0)

    def go_by_status(self) -> None:
        """Note that the run cannot name its tests, for an honest reason."""
        self.seen = self.is_blind = True

    def explain(self, name: str, place: str, message: str) -> None:
        """Say why a test failed. The first account stands."""
        if self.tests.get(name) == "failed" and len(self._details) < MOST_DETAILED:
            message = clip(self.relative(plain(message)).strip(), LONGEST_MESSAGE)
            place = clip(self.relative(place), LONGEST_NAME)
            self._details.setdefault(name, Failure(name, place, message))

    def close_run(self, totals: dict[Outcome, int]) -> None:
        """Add stand-ins for the tests that a summary counts and that were not named before it."""
        self.begin_run()
        for outcome, total in totals.items():
            unnamed = total - self._counts[outcome]
            self._make_room(unnamed)
            for _ in range(unnamed):
                self.named = False
                self.add(f"{self.runner} test {len(self.tests) + 1}", outcome)
        self.end_run()

    def close_run_of(self, count: int, failed: int, skipped: int) -> None:
        """For a summary that counts all the tests, and not those that passed."""
        self.close_run({"passed": count - failed - skipped, "failed": failed, "skipped": skipped})

    def report(self) -> Report | None:
        if not self.seen:
            return None
        failures = tuple(self._details.get(name) or Failure(name) for name in self._failed())
        skips = {name: at for name, at in self.skips.items() if self.tests.get(name) == "skipped"}
        flaky = (name for name in dict.fromkeys(self._retried) if self.tests.get(name) == "passed")
        report = Report(self.runner, self.tests, failures, self.named, self.finished, skips)
        return report.but(flaky=tuple(flaky), is_blind=self.is_blind)

    def _failed(self) -> list[str]:
        return [name for name, outcome in self.tests.items() if outcome == "failed"]

    def _filed(self, name: str) -> str:
        within = self.relative(name)
        # A whole path shows its package already.
        prefix = self.prefix if name.startswith(within) else ""
        return clip(prefix + within, LONGEST_NAME)

    def _forget(self, name: str) -> None:
        self._retried.append(name)
        self.tests.pop(name, None)
        self._details.pop(name, None)

    def _make_room(self, count: int) -> None:
        if len(self.tests) + count > MOST_TESTS:
            raise GateError(
                f"The {self.runner} report has more than {MOST_TESTS:,} tests, which is gate's "
                "limit. Split the check, or set `report: none` on it."
            )


def keep(block: list[str], line: str) -> None:
    """Add a line to a failure's text. A long text keeps its start and its end."""
    if len(block) >= MOST_LINES:
        del block[MOST_LINES // 2]
    block.append(line)


def totals_in(summary: str) -> dict[Outcome, int]:
    """The figures of a summary such as `1 failed, 2 passed`."""
    words: dict[Outcome, str] = {
        "passed": "passed",
        "failed": "failed|errors?",
        "skipped": "skipped|xfailed|xpassed|expected fail|ignored|todo",
    }
    return {
        outcome: sum(map(int, re.findall(rf"\b(\d{{1,9}}) (?:{word})\b", summary)))
        for outcome, word in words.items()
    }
