"""Python's unittest."""

from __future__ import annotations

import posixpath
import re
import shlex
from itertools import chain

from gate.runners.folder import tests_of
from gate.runners.results.builder import Tally, keep
from gate.runners.results.tracebacks import python_account
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan

GREEN = r"^Ran [1-9]\d* tests? in \S+\n\n?OK\b"
RED = r"^FAILED \((?:failures|errors|unexpected|skipped|expected)"
PARTIAL = ""
LANDMARK = r"Ran \d+ tests? in \S+$"
_TELLING = (
    r"(?P<rule>={70}|-{70})$|Ran (?P<ran>\d{1,9}) tests? in \d"
    r"|(?P<verdict>OK|FAILED|NO TESTS RAN)(?: \(.*\))?$"
    r"|(?P<red>(?:FAIL|ERROR): )?(?P<method>\S+) \((?P<owner>[^)]+)\)"
)
# With `-v`, this ends the line of a test's name or of its docstring. A subtest's line is indented.
_SKIP = r"\S.* \.\.\. (?:skipped .*|expected failure)$"

OPTIONS = Vocabulary(
    valued="-t --top-level-directory --durations",
    shown="-v -q --verbose --quiet --locals --durations",
    aside="-b --buffer PATH=discover",
    bails="-f --failfast",
    harmless="-b -f -c --buffer --failfast --catch PATH=discover",
    selects="-s --start-directory -p --pattern",
    filters="-k",
    narrows="-h --help",
)


def matches(args: Sequence[str]) -> bool:
    return True


def instrument(plan: Plan) -> Plan:
    return plan.with_python_probe("gate_unittest_probe.py")


def default_command(folder: Folder) -> str:
    """unittest goes down only into packages, and looks only for `test*.py`."""
    tests, starts = tests_of(folder, "unittest"), set()
    for path in tests:
        start = posixpath.dirname(path)
        while start and f"{start}/__init__.py" in folder.files:
            start = posixpath.dirname(start)
        starts.add(start)
    is_usual = all(posixpath.basename(path).startswith("test") for path in tests)
    pattern = "" if is_usual else " -p '*test*.py'"
    commands = []
    for start in sorted(starts):
        options = f" -s {shlex.quote(start)}{pattern}" if start else pattern
        commands.append(
            f"python -m unittest discover{options}" if options else "python -m unittest"
        )
    return " && ".join(commands)


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling, skip = re.compile(_TELLING), re.compile(_SKIP)
    running = heading = None  # the lines that name the latest test, and the failure being read
    ran = None
    block: list[str] = []
    failed: set[str] = set()
    for line in chain(lines, ["=" * 70]):
        found = telling.match(line)
        if heading:
            if not (found and found["rule"]):
                keep(block, line)
            elif block or line.startswith("="):
                name = tally.add(_name(heading, tally.relative("\n".join(block))), "failed")
                tally.explain(name, *python_account(block))
                failed.add(name)
                heading = None
        elif found and found["red"]:
            heading, block = found, []
        elif found and found["ran"]:
            ran = int(found["ran"])
        elif found and found["verdict"] and ran is not None:
            skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d{1,9})", line)))
            red = max(len(failed), found["verdict"] == "FAILED")
            tally.close_run_of(ran, red, skipped)
            ran, failed = None, set()
        else:
            running = found if found and found["method"] else running
            if running and skip.match(line):
                tally.add(_name(running, ""), "skipped")
    tally.finished &= not failed


def _name(test: re.Match[str], trace: str) -> str:
    """The name that the probe gives. unittest prints a module's name, and only a frame its file."""
    method = test["method"]
    owner = test["owner"].removesuffix(f".{method}")
    if owner.startswith("unittest.loader."):  # stands for a module that could not be imported
        return method
    module, _, case = owner.rpartition(".")
    if not module or method in ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule"):
        return f"{method} ({owner})"
    stem = module.replace(".", "/")
    frame = rf'File "((?![/\\]|\w:)(?:.*/)?{re.escape(stem)}(?:/__init__)?\.py)"'
    found = re.search(frame, trace.replace("\\", "/"))
    file = found[1] if found else f"{stem}.py"
    return f"{file}::{case}::{method}"
