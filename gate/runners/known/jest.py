"""jest, also behind `react-scripts test`."""

from __future__ import annotations

import re

from gate.runners.folder import depends_on
from gate.runners.known.javascript import settings as settings
from gate.runners.programs import has_option
from gate.runners.results.builder import Tally
from gate.runners.results.failure_list import read_failure_list
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan

GREEN = r"^(?:Tests|Test Suites): .*\b[1-9]\d* passed, .*total$"
RED = r"^(?:Tests|Test Suites): +[1-9]\d* failed, .*total$|^FAIL(?:$|\s)"
PARTIAL = r"^Ran all test suites [a-z]|^Test Suites: .* of \d+ total$"
LANDMARK = r"Tests: +.*\d total$"
_PROJECT = r"(?:(?:@\S+|[^\s/]+) +(?=\S*/))?"  # its `displayName`
_FILE = rf" ?(?:PASS|FAIL) +{_PROJECT}(?:\./)?(?P<file>.+?)(?: \([\d.]+ m?s.*)?$"
_TELLING = (
    rf"{_FILE}|  \u25cf (?P<failed>.+)|\u25cb (?P<skipped>.+)"
    r"|Tests: +(?P<totals>.*\d total)$|Test Suites: |Summary of all failing tests"
)
_TREE_LINE = r"( +)(?:(?P<skipped>\u25cb skipped|\u270e todo) )?(?P<title>.+)"

OPTIONS = Vocabulary(
    valued="-w --maxWorkers --reporters --outputFile --env --testTimeout --coverageDirectory",
    shown="verbose displayName collectCoverage collectCoverageFrom coverageDirectory "
    "coverageReporters coverageProvider",
    aside="silent colors no-colors noStackTrace watchAll=false passWithNoTests",
    bails="bail",
    measures="coverage collectCoverage collectCoverageFrom",
    harmless="coverage coveragePathIgnorePatterns reporters* json outputFile silent colors bail "
    "-i runInBand -w maxWorkers cache* no-cache watch* notify* detectOpenHandles logHeapUsage "
    "slowTestThreshold testEnvironment=node",
    stricter="ci errorOnDeprecated coverageThreshold* randomize",
    selects="testMatch testRegex roots testPathPattern testPathPatterns",
    excludes="testPathIgnorePatterns modulePathIgnorePatterns",
    regexes="PATH testRegex testPathPattern* *PathIgnorePatterns",
    filters="-t testNamePattern",
    narrows="-o onlyChanged -f onlyFailures lastCommit changedSince listTests showConfig "
    "-u updateSnapshot shard findRelatedTests testFailureExitCode=0 --version --help",
    configs="-c --config",
    preloads="setupFiles setupFilesAfterEnv globalSetup globalTeardown testResultsProcessor",
)


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, "--listTests --showConfig --clearCache --init")


def instrument(plan: Plan) -> Plan:
    return plan.with_node_probe("gate_jest_hook.cjs")


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    read_failure_list(_with_whole_skips(lines), _TELLING, tally)


def _with_whole_skips(lines: Iterable[str]) -> Iterator[str]:
    """A tree of a file's tests may follow its name. Each skip there is given its suites' names."""
    file, tree_line = re.compile(_FILE), re.compile(_TREE_LINE)
    titles: list[str] | None = None  # from the top of the tree down to the latest line
    for line in lines:
        found = None if titles is None else tree_line.match(line)
        if titles is None or not found or file.match(line):
            titles = [] if file.match(line) else None
            yield line
            continue
        depth = len(found[1]) // 2
        titles = [*titles[: depth - 1], found["title"]]
        yield "\u25cb " + " \u203a ".join(titles) if found["skipped"] else line


def default_command(folder: Folder) -> str:
    return "npx jest" if depends_on(folder, "jest") else ""
