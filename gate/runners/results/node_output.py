"""Reads what `node --test` prints: TAP, its default up to Node 22, or the `spec` form."""

from __future__ import annotations

import re
from textwrap import dedent

from gate.runners.results.builder import Tally, keep
from gate.runners.results.tracebacks import javascript_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.runners.results.report import Outcome

_TELLING = (
    r"(?P<indent> *)(?:(?:# Subtest:|\u25b6) (?P<opens>.*)"
    r"|(?P<tap>ok|not ok) \d+ - (?P<title>.*?)(?P<aside> # (?:SKIP|TODO|EXPECTED FAILURE).*)?$"
    r"|(?P<mark>[\u2714\u2716\u26a0\ufe63]) (?P<label>.*?) \([\d.]+ms\)(?P<note> # .*)?$)"
    r"|(?P<listing>\u2716 failing tests:)$"
    r"|[#\u2139] (?P<total>tests|suites|pass|fail|cancelled|skipped|todo|duration_ms)"
    r" (?P<count>\d{1,9})[\d.]*$"
)
_TEST_FILE = r"(?!.* > ).*\.[cm]?[jt]s"
_DEEPEST = 50


def read_node(lines: Iterable[str], tally: Tally, exited: bytes) -> None:
    """`exited` lists the test files whose process called `process.exit`."""
    reader = _NodeOutputReader(tally, set(exited.decode(errors="replace").splitlines()))
    telling = re.compile(_TELLING)
    for line in lines:
        reader.take(line, None if reader.in_yaml else telling.match(line))
    reader.settle()
    tally.finished &= reader.summarised


class _NodeOutputReader:
    def __init__(self, tally: Tally, exited: set[str]) -> None:
        self.tally = tally
        self.exited = exited
        self.groups: list[tuple[int, str]] = []  # the open suites: indent and title
        self.result: tuple[str, Outcome] | None = None  # waits for the lines that explain it
        self.block: list[str] = []
        self.printed: list[str] = []  # what the tests wrote since the last result
        self.failed: dict[str, list[str]] = {}  # by title, for the closing list of failures
        self.is_tap = False
        self.in_yaml = False
        self.listing = False  # whether the closing list of failures has begun
        self.summarised = False
        self.any_result = False
        self.totals: dict[str, int] = {}
        self.indent = self.last_indent = 0
        self.last_failed = -1  # the indent of the latest failure within the open suites

    def take(self, line: str, found: re.Match[str] | None) -> None:
        if self.is_tap and self.result and line[self.indent :] in ("  ---", "  ..."):
            self.in_yaml = line.endswith("---")
        elif not found:
            if self.in_yaml or (self.result and not self.is_tap and line[:1] in ("", " ")):
                keep(self.block, line)
            else:
                self.settle()
                self.is_tap |= line.startswith("TAP version")
                if self.is_tap:
                    line = line.removeprefix("#").removeprefix(" ")
                keep(self.printed, line)
        elif found["total"]:
            self.settle()
            self.note_total(found["total"], int(found["count"]))
        elif found["listing"]:
            self.settle()
            self.listing = True
        elif found["opens"] is not None:
            self.settle()
            self.listing = self.summarised = False
            self.open(len(found["indent"]), found["opens"])
        elif bool(found["tap"]) == self.is_tap:
            self.settle()
            self.note_result(found)

    def note_total(self, word: str, count: int) -> None:
        self.totals[word] = count
        # With `--test-force-exit`, Node 20 ends before it prints the duration.
        if word not in ("todo", "duration_ms") or "pass" not in self.totals:
            return
        if not self.any_result:  # the command showed only the end of its output
            self.tally.close_run(
                {"passed": self.totals["pass"], "failed": self.totals.get("fail", 0)}
            )
        self.tally.end_run()
        self.summarised = True
        self.is_tap, self.totals = False, {}

    def open(self, indent: int, title: str) -> None:
        self.groups = [(depth, name) for depth, name in self.groups[:_DEEPEST] if depth < indent]
        self.groups.append((indent, self.unescaped(title)))

    def unescaped(self, title: str) -> str:
        return re.sub(r"\\([\\#])", r"\1", title) if self.is_tap else title

    def note_result(self, found: re.Match[str]) -> None:
        self.indent = indent = len(found["indent"])
        title = self.unescaped(found["title"] or found["label"] or "")
        outcome = _outcome(found)
        self.listing &= found["mark"] in ("\u2716", "\u26a0", "\ufe63")
        if self.listing:
            names = self.failed.get(title)
            self.result = (names.pop(0), "failed") if names and outcome == "failed" else None
            return
        self.summarised, self.any_result = False, True
        # A suite, or a test with subtests, is known by what it holds, unless it fails by itself or
        # has a mark that would hide such a failure.
        holds_tests = self.last_indent > indent
        failed_within = self.last_failed > indent
        self.last_indent = indent
        if outcome == "failed" or failed_within:
            self.last_failed = indent if indent else -1
        self.groups = [(depth, name) for depth, name in self.groups if depth < indent]
        if not holds_tests or (outcome != "passed" and not failed_within):
            suites = [name for _, name in self.groups]
            self.result = (" > ".join([*suites, title]), outcome)

    def has_exited(self, name: str) -> bool:
        """Node 20 names a file by its whole path, and later versions from the current folder."""
        ending = "/" + name.replace("\\", "/").lstrip("/")
        return any(f"/{file}".endswith(ending) for file in self.exited)

    def settle(self) -> None:
        if not self.result:
            return
        name, outcome = self.result
        text = dedent("\n".join(self.block))
        printed = self.printed
        self.result = None
        self.block = []
        self.printed = []
        if not self.listing:
            if outcome == "passed" and self.has_exited(name):
                self.tally.finished = False
                return
            if outcome == "passed" and "type: 'suite'" in text:
                return
            title = name.rpartition(" > ")[2]
            name = self.tally.add_another(name, outcome)
            if outcome == "failed":
                self.failed.setdefault(title, []).append(name)
        if outcome != "failed":
            return
        place, message = _tap_failure(text) if self.is_tap else javascript_failure(text)
        if re.fullmatch(_TEST_FILE, name) and printed:  # the file crashed, and Node printed why
            place, message = _crash("\n".join(printed))
        if message:
            self.tally.explain(name, place, message)


def _outcome(result: re.Match[str]) -> Outcome:
    remark = result["aside"] or result["note"] or ""
    is_red = result["tap"] == "not ok" or result["mark"] == "\u2716"
    # A test that should have failed, and did not, fails the run. A `todo` never does.
    if is_red and (not remark or remark.startswith(" # EXPECTED FAILURE")):
        return "failed"
    return "skipped" if remark or result["mark"] in ("\u26a0", "\ufe63") else "passed"


def _crash(printed: str) -> tuple[str, str]:
    """Node prints where the error was thrown, that line of source, and then the error."""
    error = re.search(r"(?m)^\w*Error\b", printed)
    place, message = javascript_failure(printed[error.start() :] if error else printed)
    thrown = re.search(r"(?m)^(?!node:)\S+\.[cm]?[jt]s:\d+$", printed)
    return (thrown[0] if thrown else place), message


def _tap_failure(yaml: str) -> tuple[str, str]:
    fields = {}
    for key, value, more in re.findall(r"(?m)^(\w+): ?(.*)((?:\n(?: .*)?$)*)", yaml):
        is_block = value == "|-"
        fields[key] = dedent(more).strip("\n") if is_block else value.strip("'\"")
    frames = "".join(f"\n at {frame}" for frame in fields.get("stack", "").splitlines())
    place, message = javascript_failure(fields.get("error", "") + frames)
    return place or fields.get("location", "").rpartition(":")[0], message
