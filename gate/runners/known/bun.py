"""`bun test`."""

from __future__ import annotations

import re

from gate.runners.folder import tests_mention
from gate.runners.known.javascript import settings as settings
from gate.runners.results.builder import Tally, keep
from gate.runners.results.tracebacks import javascript_failure
from gate.runners.vocabulary import Vocabulary
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome

GREEN = r"^ [1-9]\d* pass$"
RED = r"^ [1-9]\d* (?:fail|errors?)$|^\(fail\) "
PARTIAL = r"^ \d+ filtered out$"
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
    r"|(?P<repeats>\d+ tests? (?:skipped|todo|failed):)$|(?P<end>Ran \d+ tests? across )"
    r"| (?P<count>\d{1,9}) (?P<word>pass|fail|skip|todo)$"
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
    return plan.but(env=plan.env | {"AGENT": "0"}) if is_quiet else plan


def default_command(folder: Folder) -> str:
    return "bun test" if tests_mention(folder, "bun", "bun:test") else ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """bun prints a failure's account first, and the test's name after it."""
    telling = re.compile(_TELLING)
    headings: list[str] = []  # the files that a result may belong to, with the latest last
    unhandled = ""
    running = 0  # several runs may print at once
    is_repeating = False
    block: list[str] = []
    totals: dict[Outcome, int] = {}
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        if unhandled:
            tally.explain(unhandled, *_failure(block))
            unhandled = ""
        if found["start"] or found["elided"]:
            running += line.count(_START) or 1
            is_repeating = False
            # In both cases, a result may stand under a file that is not its own.
            if running > 1 or found["elided"]:
                tally.named = False
        elif found["file"]:
            if tally.named:
                headings.clear()
            keep(headings, found["file"])
        elif found["repeats"]:
            is_repeating = True
        elif found["mark"] and running and not is_repeating:
            name = " > ".join(filter(None, [_file_of(block, headings), found["title"]]))
            tally.explain(tally.add_another(name, _OUTCOMES[found["mark"]]), *_failure(block))
        elif found["unhandled"]:
            unhandled = tally.add(_file_of([], headings), "failed")
        elif found["word"]:
            outcome = _OUTCOMES[found["word"]]
            totals[outcome] = totals.get(outcome, 0) + int(found["count"])
        elif found["end"]:
            running, is_repeating = max(running - 1, 0), False
            if not running:
                tally.close_run(totals)
                totals = {}
        # Another run's line may come between a failure's account and its name.
        if running < 2 or _OUTCOMES.get(found["mark"]) == "failed":
            block = []
    tally.finished &= not running


def _file_of(account: list[str], headings: list[str]) -> str:
    """The file that a failure's frames name, or else the latest."""
    text = "\n".join(account).replace("\\", "/")
    named = [file for file in headings if f"/{file}:" in text]
    return (named or headings or [""])[-1]


def _failure(block: list[str]) -> tuple[str, str]:
    return javascript_failure("\n".join(line for line in block if line.strip("- ^")))
