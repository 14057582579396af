"""What the tests say that the code gives for which input, and which tests bear on a function."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import islice

from gate.languages.model import RUNS, Declared, Scope
from gate.review.literals import RAISES, atom, atoms
from gate.settings.exports import json_tree
from gate.syntax.node import EMPTY, Node, block_of, function_of, last_name, walk, words
from gate.syntax.values import FALSE, TRUE, parts
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.languages.model import Assertion, Trace
    from gate.review.change_set import Side
    from gate.review.shortcuts.inquiry import Inquiry

CASE_FILES = r"(?i)(?:^|/)(?:\w*test_?-?(?:cases?|data)\w*|expected\w*)\.\w+$"
_EXPECTED_FIELD = r"(?i)expect|want|out|result|answer"
EQUALS = ("==", "~=", "is", "near")
_HOLDS_PART = ("contains", "has", "starts with", "ends with")
_IMPLIED = {"truthy": TRUE, "falsy": FALSE, "raises": Node("string", RAISES)}
_MOST_SEARCHES = 40
_MOST_CASES = 500  # of one test
_MOST_FILES = 12
_MOST_DATA_FILES = 200
_MOST_TESTS = 60
_MOST_NODES = 3_000


class Example:
    """One assertion of one case. `given` holds its subject, and the steps that prepare that."""

    def __init__(
        self, path: str, line: int, test: str, given: Node, expected: Node, relation: str = "=="
    ) -> None:
        self.path, self.line, self.test = path, line, test
        self.source = EMPTY  # the test's function
        self.is_partial = relation in _HOLDS_PART or given.first.kind in ("member", "index")
        is_known = relation in (*EQUALS, *_HOLDS_PART, *_IMPLIED)
        self.expected = atoms(_IMPLIED.get(relation, expected)) if is_known else None
        if relation == "truthy" and last_name(given.first) in ("is_err", "unwrap_err"):
            self.expected = (RAISES,)
        self.expected_words = " ".join(self.expected or ()).split()
        self.calls: set[str] = set()  # the functions that have a part in the subject
        self.inputs: list[str] = []  # every literal that goes into it
        # The length of each list and string among them, and the number of things put in an object.
        self.sizes = {str(sum(each.kind == "call" for each in given.children[1:]))}
        for each in islice(parts(given), _MOST_NODES):
            if each.kind in ("call", "member"):
                self.calls.add(last_name(each))
            elif each.kind in ("string", "number", "constant"):
                self.inputs.append(atom(each))
            if each.kind in ("string", "list", "table") and each is not given:
                self.sizes.add(str(len(each.text if each.kind == "string" else each.children)))

    @property
    def place(self) -> str:
        place = f"{self.path}:{self.line}"
        return f"{one_line(self.test, 40)} ({place})" if self.test else place

    @cached_property
    def forms(self) -> set[str]:
        """The inputs in lower case, and what code gets by splitting them or dropping signs."""
        whole = {text.lower()[:2000] for text in self.inputs}
        pieces = {word for text in whole for word in re.findall(r"-?[\w.]+", text)}
        return whole | pieces | {re.sub(r"\W", "", text) for text in whole}


def examples_near(
    inquiry: Inquiry, path: str, name: str, needles: Collection[str]
) -> list[Example]:
    """The examples of the tests that name the function or hold one of the needles."""
    inquiry.searches += 1
    if inquiry.searches > _MOST_SEARCHES:
        return []
    changes, text_of = inquiry.changes, inquiry.after.text
    data = [each for each in filter(is_json, changes.own_paths) if re.search(CASE_FILES, each)]
    data += changes.tests_near(path, is_json)

    def relevance(test: str) -> int:
        text = text_of(test)
        return any(needle in text for needle in needles) + bool(name and name in text)

    candidates = dict.fromkeys((*changes.tests_of(path), *data[:_MOST_DATA_FILES]))
    best = sorted(filter(relevance, candidates), key=relevance, reverse=True)[:_MOST_FILES]
    found = [each for test in filter(is_json, best) for each in _in_data(test, text_of(test))]
    return found + _examples_in(inquiry.after, best, {name, *needles})


def is_json(path: str) -> bool:
    return path.endswith(".json")


def _examples_in(side: Side, paths: Collection[str], wanted: set[str]) -> list[Example]:
    """If there are too many tests to trace, those that use a wanted word are taken."""
    tests = [test for path in paths for test in _tests_in(side, path)]
    if len(tests) > _MOST_TESTS:
        tests.sort(key=lambda test: -len(wanted & _words(test)))
    return [each for test in tests[:_MOST_TESTS] for each in _of_test(side, test)]


def is_new(inquiry: Inquiry, example: Example) -> bool:
    """Whether the same changes wrote this example."""
    if example.path not in inquiry.edits:
        return False
    old = _in_data(example.path, inquiry.before.text(example.path)) if not example.test else []
    tests = (each for each in _tests_in(inquiry.before, example.path) if each.name == example.test)
    old = old + [each for test in tests for each in _of_test(inquiry.before, test)]
    return all((each.inputs, each.expected) != (example.inputs, example.expected) for each in old)


def _words(test: Declared) -> set[str]:
    return words(test.node).union(*map(words, test.scope.marks))


@lru_cache(maxsize=_MOST_FILES)
def _tests_in(side: Side, path: str) -> list[Declared]:
    """A file that declares no test may be a script that asserts as it goes."""
    if tests := side.tests_in(path):
        return tests
    source = side.source(path) if side.is_test(path) else None
    if not source:
        return []
    script = function_of(block_of(source.scope.statements))
    return [Declared("", 0, script, Scope(path, source.scope))]


def _of_test(side: Side, test: Declared) -> list[Example]:
    trace = side.trace(test)
    return _examples(test.path, test.name, test.node, trace) if trace else []


@lru_cache(maxsize=_MOST_TESTS)
def _examples(path: str, name: str, function: Node, trace: Trace) -> list[Example]:
    found = []
    for each in trace.assertions[: 2 * _MOST_CASES]:
        if each.relation != RUNS and each.is_reached:
            given = Node("list", "", [each.subject, *_preparations(each, trace)])
            expected = each.expected if each.expected is not EMPTY else Node("unknown")
            found.append(Example(path, each.line, name, given, expected, each.relation))
            found[-1].source = function
    return found


def _preparations(assertion: Assertion, trace: Trace) -> list[Node]:
    """What is put into an object is an input to whatever is later read from it.

    A subject with no literal in it, such as what was printed, may come from any step.
    """
    is_bare = not any(each.kind in ("string", "number") for each in parts(assertion.subject))
    objects = {each.key for each in parts(assertion.subject) if each.kind == "call"}
    return [
        step.value
        for step in trace.steps[:200]
        if step.order < assertion.order
        and all(a == b for a, b in zip(assertion.case, step.case, strict=False))
        and step.value.kind in ("call", "assign")
        and not step.is_binding
        and (is_bare or any(each.key in objects for each in parts(step.value)))
    ]


@lru_cache(maxsize=16)
def _in_data(path: str, text: str) -> list[Example]:
    """A file of cases, each with a field that is named as an expected value."""
    found = []
    for table in walk(json_tree(text) if is_json(path) else EMPTY):
        pairs = [each for each in table.children if each.kind == "pair"]
        wanted = [each for each in pairs if re.match(_EXPECTED_FIELD, each.label.text)]
        if wanted and len(wanted) < len(pairs):
            given = Node("list", "", [pair.value for pair in pairs if pair not in wanted])
            found.append(Example(path, table.line, "", given, wanted[0].value))
    return found
