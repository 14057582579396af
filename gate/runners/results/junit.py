"""Reads JUnit XML, whichever tool wrote it."""

from __future__ import annotations

from xml.parsers import expat

from gate.errors import GateError
from gate.runners.results.builder import Tally
from gate.runners.results.tracebacks import javascript_failure, python_failure, python_message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.results.report import Outcome

_MOST_TEXT = 20_000
_OUTCOMES: dict[str, Outcome] = {"failure": "failed", "error": "failed", "skipped": "skipped"}


def read_junit(name: str, xml: bytes, tally: Tally) -> None:
    reader = _JunitReader(tally)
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
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.suites: list[str] = []
        self.case: dict[str, str] = {}
        self.outcome: Outcome = "passed"
        self.message = self.trace = ""
        self.in_failure = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tally.seen |= tag in ("testsuite", "testsuites")
        if tag == "testsuite":
            self.suites.append(attributes.get("name", ""))
        elif tag == "testcase":
            self.case, self.message, self.trace = attributes, "", ""
            not_run = attributes.get("status") in ("notrun", "disabled", "skipped")
            self.outcome = "skipped" if not_run else "passed"
        elif tag in _OUTCOMES and self.outcome != "failed":
            # Node marks a failing `todo` test as both skipped and failed.
            self.in_failure = tag != "skipped" and self.message != "todo"
            self.outcome = "failed" if self.in_failure else "skipped"
            self.message = attributes.get("message" if self.in_failure else "type", "")

    def characters(self, text: str) -> None:
        if self.in_failure and len(self.trace) < _MOST_TEXT:
            self.trace += text[:_MOST_TEXT]

    def end(self, tag: str) -> None:
        self.in_failure = False
        if tag == "testsuite":
            self.suites.pop()
        elif tag == "testcase":
            owner = self.case.get("classname") or "".join(self.suites[-1:])
            parts = dict.fromkeys([self.case.get("file"), owner, self.case.get("name")])
            name = self.tally.add_another("::".join(filter(None, parts)), self.outcome)
            if self.outcome == "failed":
                self.tally.explain(name, *self.failure())

    def failure(self) -> tuple[str, str]:
        place, message = python_failure(self.trace)
        if place:
            return place, python_message(message or self.message, self.trace)
        place, message = javascript_failure(self.trace)  # the JVM's frames have the same shape
        if not place and "file" in self.case:
            place = ":".join(filter(None, [self.case["file"], self.case.get("line")]))
        if self.message[:50] not in message:
            message = f"{self.message}\n{message}"
        return place, message
