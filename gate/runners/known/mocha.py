"""mocha."""

from __future__ import annotations

import re

from gate.runners.folder import depends_on
from gate.runners.known.javascript import settings as settings
from gate.runners.programs import has_option
from gate.runners.results.builder import MOST_DETAILED, Tally, keep
from gate.runners.results.tracebacks import javascript_failure
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome

GREEN = r"^  [1-9]\d* passing \(\d+\w+\)$"
RED = r"^  [1-9]\d* failing$|^ Exception during run:"
PARTIAL = ""
LANDMARK = r"  \d+ passing \(| Exception during run:"
_TELLING = r"  (?P<count>\d{1,9}) (?P<word>passing(?= \()|pending$|failing$)|  \d+\) (?P<title>.*)"
# The frame of the test's own function shows its file, and so does the message of a time-out.
_TEST_FILE = r"(?m) Context\.\S+ \((.+):\d+:\d+\)$|ensure it resolves\. \((.+)\)$"
_OUTCOMES: dict[str, Outcome] = {"passing": "passed", "pending": "skipped", "failing": "failed"}

OPTIONS = Vocabulary(
    valued="-R --reporter -O --reporter-option -t --timeout -s --slow -u --ui -j --jobs --retries "
    "--extension -n --node-option",
    shown="-R reporter -O reporter-option* -c color colors diff inline-diffs full-trace -s slow",
    aside="-C no-color no-colors",
    bails="-b bail",
    harmless="-b bail exit -p parallel -j jobs watch-* sort $schema",
    stricter="check-leaks forbid-only forbid-pending fail-zero",
    selects="spec",
    excludes="ignore exclude",
    filters="-g grep -f fgrep",
    narrows="dry-run pass-on-failing-test-suite -i invert --version --help",
    widens="recursive",
    configs="--config",
    preloads="-r require file",
)


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, "--dry-run --list-reporters --list-interfaces init -V")


def instrument(plan: Plan) -> Plan:
    return plan.with_node_probe("gate_mocha_hook.cjs")


def default_command(folder: Folder) -> str:
    return "npx mocha" if depends_on(folder, "mocha") else ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """mocha prints its totals first, and then a numbered account of each failure."""
    telling = re.compile(_TELLING)
    totals: dict[Outcome, int] = {}
    failures: list[list[str]] = []
    for line in lines:
        found = telling.match(line)
        if found and found["word"]:
            if found["word"] == "passing":
                _close(tally, totals, failures)
                totals, failures = {}, []
            totals[_OUTCOMES[found["word"]]] = int(found["count"])
        elif found and len(failures) < min(totals.get("failed", 0), MOST_DETAILED):
            failures.append([found["title"]])
        elif line.startswith(" Exception during run: ") and not failures:
            tally.finished = False
            failures.append(["mocha:", line.partition(": ")[2]])
        elif failures:
            keep(failures[-1], line)
    _close(tally, totals, failures)


def _close(tally: Tally, totals: dict[Outcome, int], failures: list[list[str]]) -> None:
    for block in failures:
        # The names of the suites come first, one on a line, and a colon ends the test's own.
        end = next((at for at, line in enumerate(block, 1) if line.endswith(":")), 1)
        title = " > ".join(line.strip() for line in block[:end]).removesuffix(":")
        account = "\n".join(block[end:])
        if shown := re.findall(_TEST_FILE, account):
            title = f"{''.join(shown[-1])} > {title}"
        tally.explain(tally.add_another(title, "failed"), *javascript_failure(account))
    if "passed" in totals:
        tally.close_run(totals)
