"""Reads JUnit XML, whichever tool wrote it."""

from __future__ import annotations

from xml.parsers import expat

from gate.errors import GateError
from gate.record import Record
from gate.runners.results.builder import Tally
from gate.runners.results.tracebacks import javascript_failure, python_failure, python_message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.runners.results.report import Outcome

    AddCase = Callable[["JunitCase", Tally], None]

_MOST_TEXT = 20_000
_OUTCOMES: dict[str, Outcome] = {"failure": "failed", "error": "failed", "skipped": "skipped"}


class JunitCase(Record):
    """One `testcase` element, with its first failure."""

    attributes: dict[str, str]
    suite: str
    outcome: Outcome = "passed"
    kind: str = ""  # the type of the failure, or of the skip
    message: str = ""
    trace: str = ""

    @property
    def owner(self) -> str:
        return self.attributes.get("classname") or self.suite


def _add_case(case: JunitCase, tally: Tally) -> None:
    parts = dict.fromkeys([case.attributes.get("file"), case.owner, case.attributes.get("name")])
    name = tally.add_another("::".join(filter(None, parts)), case.outcome)
    if case.outcome == "failed":
        tally.explain(name, *_failure(case))


def read_junit(name: str, xml: bytes, tally: Tally, add: AddCase = _add_case) -> None:
    """A runner that gate knows has its own way to `add` a case, with its name and its failure."""
    reader = _JunitReader(tally, add)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.characters

    def refuse_entities(*declaration: object) -> None:
        raise GateError(f"{name} declares XML entities, which a JUnit report has no need of.")

    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(xml, True)
    except (expat.ExpatError, LookupError, ValueError):  # the last two: an unusable encoding
        tally.finished = False


class _JunitReader:
    def __init__(self, tally: Tally, add: AddCase) -> None:
        self.tally, self.add = tally, add
        self.suites: list[str] = []
        self.case = JunitCase({}, "")
        self.in_failure = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tally.seen |= tag in ("testsuite", "testsuites")
        case = self.case
        if tag == "testsuite":
            self.suites.append(attributes.get("name", ""))
        elif tag == "testcase":
            not_run = attributes.get("status") in ("notrun", "disabled", "skipped")
            outcome: Outcome = "skipped" if not_run else "passed"
            self.case = JunitCase(attributes, "".join(self.suites[-1:]), outcome)
        elif tag in _OUTCOMES and case.outcome != "failed":
            # Node marks a failing `todo` test as both skipped and failed.
            self.in_failure = tag != "skipped" and case.kind != "todo"
            case.outcome = "failed" if self.in_failure else "skipped"
            case.kind, case.message = attributes.get("type", ""), attributes.get("message", "")

    def characters(self, text: str) -> None:
        if self.in_failure and len(self.case.trace) < _MOST_TEXT:
            self.case.trace += text[:_MOST_TEXT]

    def end(self, tag: str) -> None:
        self.in_failure = False
        if tag == "testsuite":
            self.suites.pop()
        elif tag == "testcase":
            self.add(self.case, self.tally)


def _failure(case: JunitCase) -> tuple[str, str]:
    place, message = python_failure(case.trace)
    if place:
        return place, python_message(message or case.message, case.trace)
    place, message = javascript_failure(case.trace)  # the JVM's frames have the same shape
    if not place and "file" in case.attributes:
        place = ":".join(filter(None, [case.attributes["file"], case.attributes.get("line")]))
    if case.message[:50] not in message:
        message = f"{case.message}\n{message}"
    return place, message
