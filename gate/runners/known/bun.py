"""`bun test`."""

from __future__ import annotations

import re

from gate.runners.folder import tests_mention
from gate.runners.known.javascript import settings as settings
from gate.runners.results.builder import MOST_DETAILED, Tally, keep
from gate.runners.results.tracebacks import javascript_failure
from gate.runners.table import is_test_file
from gate.runners.vocabulary import Vocabulary
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome

# With `--dots`, the totals are not indented.
GREEN = r"^ ?[1-9]\d* pass$"
RED = r"^ ?[1-9]\d* fail$|^ [1-9]\d* errors?$|^\(fail\) "
PARTIAL = r"^ ?\d+ filtered out$"
# bun writes the version after this separately, so another run's text may come between.
_START = "bun test v"
LANDMARK = rf"{_START}|Ran \d+ tests? across "
_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(("(pass)", "\u2713", "pass"), "passed"),
    **dict.fromkeys(("(fail)", "\u2717", "fail"), "failed"),
    **dict.fromkeys(("(skip)", "\u00bb", "skip", "(todo)", "\u270e", "todo"), "skipped"),
}
_TELLING = (
    rf"(?P<start>{_START})|(?P<elided>\[\d+ lines elided\])$"
    r"|(?:::group::)?(?P<file>\S.*\.[cm]?[jt]sx?):$"
    r"|(?P<mark>\((?:pass|fail|skip|todo)\)|[\u2713\u2717\u00bb\u270e]) (?P<title>.*?)"
    r"(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?$|(?P<unhandled># Unhandled error between tests)"
    r"|(?P<repeats>\d+ tests? (?:skipped|todo|failed):)$|Ran \d+ tests? across (?P<files>\d{1,9})"
    r"| ?(?P<count>\d{1,9}) (?P<word>pass|fail|skip|todo)$"
)

OPTIONS = Vocabulary(
    valued="--timeout --reporter --reporter-outfile --coverage-reporter --coverage-dir --retry",
    shown="reporter* dots only-failures coverageReporter coverageDir",
    harmless="PATH=test coverage coverageSkipTestFiles bail smol",
    stricter="coverageThreshold* randomize rerun-each",
    selects="root",
    excludes="pathIgnorePatterns",
    regexes="PATH",
    filters="-t test-name-pattern",
    narrows="only -u update-snapshots changed --help",
    configs="--config",
    preloads="preload",
)


def matches(args: Sequence[str]) -> bool:
    return parse_options(args, "--cwd", stops=True).operands[:1] == ["test"]


def instrument(plan: Plan) -> Plan:
    """bun names only the failing tests when it believes that an agent is reading."""
    is_quiet = any(plan.env.get(name) for name in ("AGENT", "CLAUDECODE", "REPL_ID"))
    return plan.with_variables(AGENT="0") if is_quiet else plan


def default_command(folder: Folder) -> str:
    return "bun test" if tests_mention(folder, "bun", "bun:test") else ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """bun prints a failure's account first, and the test's name after it."""
    telling = re.compile(_TELLING)
    runs = _Runs(tally)
    unhandled = ""
    is_repeating = False
    block: list[str] = []
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        if found["start"]:
            runs.unended += line.count(_START)
            runs.is_mixed |= runs.unended > 1
            continue
        if unhandled:
            tally.explain(unhandled, *_failure(block))
            unhandled, block = "", []
        if found["elided"]:
            runs.unended += 1  # the banner is among the lines that are left out
            runs.is_mixed = True
        elif found["file"]:
            runs.enter(found["file"])
        elif found["repeats"]:
            is_repeating = True
        elif found["mark"] and runs.are_open() and not is_repeating:
            runs.add(found["title"], _OUTCOMES[found["mark"]], block)
        elif found["unhandled"]:
            unhandled, block = tally.add(runs.latest_file(), "failed"), []
        elif found["word"]:
            outcome = _OUTCOMES[found["word"]]
            runs.totals[outcome] = runs.totals.get(outcome, 0) + int(found["count"])
        elif found["files"]:
            is_repeating = False
            runs.end(int(found["files"]))
            if not runs.are_open():
                runs.close()
        # Another run's line may come between a failure's account and its name.
        if not runs.is_mixed or _OUTCOMES.get(found["mark"]) == "failed":
            block = []
    runs.settle()
    if runs.unended > 0:
        tally.finished = False
    elif runs.totals:
        runs.close()  # something else printed what looked like one more heading


class _Runs:
    """The runs that are under way. There are several if a launcher mixes their lines.

    The banner goes to stdout and all else to stderr. A launcher that reads both may pass the banner
    on late, even after the summary, so a test file's heading also shows that a run has begun.
    """

    def __init__(self, tally: Tally) -> None:
        self.unended = 0  # banners less summaries, which is negative while a banner is late
        self.totals: dict[Outcome, int] = {}
        self.is_mixed = False  # if so, a result may stand under a file that is not its own
        self._headings: list[str] = []
        self._open_files = 0  # test files with a heading, less those that the summaries count
        self._summaries = 0
        self._tally = tally
        # Failures whose frames lie in an earlier file: another run's, or one that shares its tests.
        self._doubtful: list[tuple[str, str, str, list[str]]] = []

    def are_open(self) -> bool:
        return self.unended > 0 or self._open_files > 0

    def enter(self, file: str) -> None:
        self._open_files += is_test_file(file, "bun")
        keep(self._headings, file)

    def latest_file(self) -> str:
        return self._headings[-1] if self._headings else ""

    def add(self, title: str, outcome: Outcome, account: list[str]) -> None:
        latest = self.latest_file()
        text = "\n".join(account).replace("\\", "/") if outcome == "failed" else ""
        framed = next((file for file in reversed(self._headings) if f"/{file}:" in text), latest)
        if framed != latest and len(self._doubtful) < MOST_DETAILED:
            self._doubtful.append((framed, latest, title, list(account)))
        else:
            self._record(framed if self.is_mixed else latest, title, outcome, account)

    def end(self, file_count: int) -> None:
        self.unended -= 1
        self._open_files -= file_count
        self._summaries += 1
        self.is_mixed |= self._summaries > 1

    def settle(self) -> None:
        """Record what had to wait until it was known whether the runs were mixed."""
        for framed, latest, title, account in self._doubtful:
            self._record(framed if self.is_mixed else latest, title, "failed", account)
        self._doubtful = []
        self._tally.named &= not self.is_mixed

    def close(self) -> None:
        self.settle()
        self._tally.close_run(self.totals)
        self.totals, self._headings, self.is_mixed = {}, [], False
        self._open_files = self._summaries = 0

    def _record(self, file: str, title: str, outcome: Outcome, account: list[str]) -> None:
        name = self._tally.add_another(" > ".join(filter(None, [file, title])), outcome)
        self._tally.explain(name, *_failure(account))


def _failure(block: list[str]) -> tuple[str, str]:
    return javascript_failure("\n".join(line for line in block if line.strip("- ^")))
