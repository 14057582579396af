"""vitest."""

from __future__ import annotations

from gate.runners.folder import depends_on
from gate.runners.known.javascript import settings as settings
from gate.runners.programs import has_option
from gate.runners.results.builder import Tally
from gate.runners.results.failure_list import read_failure_list
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan

GREEN = r"^ *(?:Tests|Test Files) {2,}[1-9]\d* passed\b"
RED = r"^ *(?:Tests|Test Files|Errors) {2,}[1-9]\d* (?:failed|errors?)\b"
PARTIAL = ""
LANDMARK = r" RUN  v\d| +Tests  \S"
_PROJECT = r"(?:\|[^|]+\| | \S[^>]*?  )?"  # its name stands between bars, or on a colour
_TELLING = (
    rf" FAIL  {_PROJECT}(?P<failed>.+?)(?: \[ .* \])?$| +Tests  (?P<totals>.+)|\u23af{{3}}"
    rf"| [\u2193\u25a1] {_PROJECT}(?P<skipped>.+? > .+?)(?: \d+ms(?: \[.*\])?)?$"
    r"| RUN  v\S+ (?P<folder>.+)"
)

OPTIONS = Vocabulary(
    valued="--reporter --outputFile --environment --pool --maxWorkers --testTimeout --project "
    "--bail",
    aside="PATH=run run watch=false no-watch reporter silent color no-color passWithNoTests",
    bails="bail",
    measures="coverage coverage.enabled",
    harmless="PATH=run run watch reporter* outputFile* silent color name bail pool* maxWorkers "
    "minWorkers fileParallelism cache* slowTestThreshold environment=node globals=true coverage "
    "coverage.enabled coverage.provider coverage.report* coverage.include coverage.exclude "
    "coverage.all",
    stricter="coverage.thresholds* typecheck* expect.requireAssertions includeSource",
    selects="include dir",
    excludes="exclude",
    regexes="PATH",
    filters="-t testNamePattern",
    narrows="dangerouslyIgnoreUnhandledErrors -u update changed shard PATH=list "
    "PATH=related --version --help",
    configs="-c --config",
    preloads="setupFiles globalSetup",
)


def matches(args: Sequence[str]) -> bool:
    return not has_option(args[:1], "list bench init")


def instrument(plan: Plan) -> Plan:
    return plan.with_node_probe("gate_vitest_hook.cjs")


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    read_failure_list(lines, _TELLING, tally)


def default_command(folder: Folder) -> str:
    return "npx vitest run" if depends_on(folder, "vitest") else ""
