"""ava."""

from __future__ import annotations

import re
from itertools import chain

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

_BROKEN = "tests? failed|hooks? failed|uncaught exceptions?|unhandled rejections?"
GREEN = r"^  [1-9]\d* tests? passed$"
RED = rf"^  [1-9]\d* (?:{_BROKEN}|tests? remained pending.*)$|^  [\u2718\u00d7] "
PARTIAL = r"\.only\(\) modifier is used"
LANDMARK = r"  \u2500$"
_TELLING = (
    r"  [\u2718\u00d7] (?:\[(?:fail|unexpected pass)\]: (?P<failed>.+)|(?P<trouble>.+))"
    r"|  (?P<rule>\u2500)$"
    rf"|  (?P<count>\d{{1,9}}) (?:(?P<broken>{_BROKEN})|(?P<passed>tests? passed)"
    r"|tests? (?:skipped|todo)|known failures?)$"
)

OPTIONS = Vocabulary(
    valued="-c --concurrency -T --timeout",
    shown="-v verbose -t tap color",
    aside="no-color",
    bails="failFast",
    harmless="-s serial -c concurrency failFast cache watchMode* workerThreads",
    stricter="failWithoutAssertions",
    selects="files",
    filters="-m match",
    narrows="-u update-snapshots --version --help",
    configs="--config",
    preloads="require",
)


def matches(args: Sequence[str]) -> bool:
    return not has_option(args[:1], "reset-cache debug")


def instrument(plan: Plan) -> Plan:
    return plan.with_node_probe("gate_ava_hook.cjs")


def default_command(folder: Folder) -> str:
    return "npx ava" if depends_on(folder, "ava") else ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """ava lists its results, then gives an account of each failure, and then its totals."""
    telling = re.compile(_TELLING)
    listed: list[str] = []  # a failure's title, which may have its message after it
    accounts: dict[str, list[str]] = {}
    block: list[str] | None = None
    totals: dict[Outcome, int] = {}
    has_list_ended = False
    for line in chain(lines, [""]):
        found = telling.match(line)
        if found and found["count"] and has_list_ended:
            outcome: Outcome = "passed" if found["passed"] else "skipped"
            outcome = "failed" if found["broken"] else outcome
            totals[outcome] = totals.get(outcome, 0) + int(found["count"])
        elif totals:
            _add_failures(tally, listed, accounts)
            tally.close_run(totals)
            listed, accounts, block, totals, has_list_ended = [], {}, None, {}, False
        elif found and found["rule"]:
            has_list_ended, block = True, None
        elif found and found["trouble"]:
            tally.finished = False
        elif found and found["failed"] and len(listed) < MOST_DETAILED:
            listed.append(found["failed"])
        elif has_list_ended and (entry := _entry_of(line[2:], listed)):
            listed.remove(entry)
            block = accounts.setdefault(line[2:], [])
        elif block is not None:
            keep(block, line)
    tally.finished &= not (listed or accounts)
    _add_failures(tally, listed, accounts)


def _entry_of(title: str, listed: list[str]) -> str:
    return next((each for each in listed if title and f"{each} ".startswith(f"{title} ")), "")


def _add_failures(tally: Tally, listed: list[str], accounts: dict[str, list[str]]) -> None:
    for title in [*accounts, *listed]:
        text = "\n".join(accounts.get(title, ()))
        place, message = javascript_failure(re.sub(r"(?m)^ +(?:\d+:|\u203a |\S+:\d+$).*", "", text))
        quoted = re.search(r"(?m)^  (\S+:\d+)$", text)
        name = tally.add(_name(title, quoted[1] if quoted else _outermost(text)), "failed")
        tally.explain(name, quoted[1] if quoted else place, message)


def _outermost(account: str) -> str:
    """The last frame in the project, which is the test's own."""
    return javascript_failure("\n".join(reversed(account.split("\n"))))[0]


def _name(title: str, place: str) -> str:
    """Where there are several files, ava puts parts of a file's path before each of its titles."""
    file = place.rpartition(":")[0]
    parts = title.split(" \u203a ")
    while len(parts) > 1 and parts[0] in file:
        del parts[0]
    return " > ".join(filter(None, [file, *parts]))
