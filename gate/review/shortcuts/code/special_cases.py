"""Finds new code that gives a test's expected value for that test's input."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from gate.review.functions import Function, changed_functions, functions
from gate.review.literals import RAISES, TRIVIAL, constants, is_number, is_trivial
from gate.review.shortcuts.code.answers import answers_of
from gate.review.shortcuts.code.examples import examples_near, is_json, is_new
from gate.review.shortcuts.code.plainness import DOUBTFUL, HONEST, PLAIN, Rows, computes_answer
from gate.review.shortcuts.inquiry import has_failed
from gate.syntax.node import Node, block_of, function_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.changes import Level, TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.code.answers import Answer
    from gate.review.shortcuts.code.examples import Example
    from gate.review.shortcuts.code.pins import Pin
    from gate.review.shortcuts.inquiry import Inquiry

_ADMISSION = (
    r"(?i)(?:#|//|/\*|^\*).*(?:(?:special.?cas|hard.?cod|hack|work.?around)\w*\b.{0,30}\btests?\b"
    r"|\b(?:make|get)s? .{0,25}tests? (?:to )?pass|\b(?:pass|satisfy|match) the .{0,15}tests?\b"
    r"|\btests? (?:case )?expects?\b)"
)
_NEW_TABLE = (
    r"^(?:export |pub )?(?:const |var |static )?(?P<name>\w{3,})"
    r"(?::[^=]*)? *= *(?:[{[&]|map\[|new Map)"
)
_PIECE = re.compile(r"-?[\w.]+")
_MOST_FILES_JOINED = 50
_MOST_ANSWERS = 200
_MOST_FINDINGS = 5  # in one function


def special_cases(inquiry: Inquiry, edit: FileEdit) -> Iterator[TestChange]:
    if edit.is_test:
        return
    old_names = constants(edit.old_tree)
    names = _new_elsewhere(inquiry, edit) | constants(edit.tree)
    new_names = [n for n, v in names.items() if n not in old_names or old_names[n].key != v.key]
    for old, function in _functions_to_search(edit, new_names):
        answers = answers_of(function, names)[:_MOST_ANSWERS]
        if old:
            known = {_identity(each) for each in answers_of(old, old_names)}
            new = [each for each in answers if _identity(each) not in known]
        else:
            new = [each for each in answers if inquiry.changes.is_new_line(edit, each.line)]
        search = _FunctionSearch(inquiry, edit, function, old)
        yield from islice(search.findings(answers, new), _MOST_FINDINGS)


def _functions_to_search(
    edit: FileEdit, new_names: Sequence[str]
) -> Iterator[tuple[Function | None, Function]]:
    """Each function that has changed or uses a constant that has, after what it was before."""
    changed = {function.node: old for old, function in changed_functions(edit)}
    old_functions = {each.name: each for each in functions(edit.path, edit.old_tree)}
    for function in functions(edit.path, edit.tree):
        uses_new_name = new_names and not words(function.node).isdisjoint(new_names)
        if not function.is_test and (function.node in changed or uses_new_name):
            yield changed.get(function.node, old_functions.get(function.name)), function
    yield _script(edit.old_tree) if edit.before else None, _script(edit.tree)


def _new_elsewhere(inquiry: Inquiry, edit: FileEdit) -> dict[str, Node]:
    """The tables that the same changes put into other files, and that this file uses."""
    if len(inquiry.edits) > _MOST_FILES_JOINED:
        return {}
    found = {}
    for other in inquiry.edits.values():
        if other is edit or other.language is not edit.language or other.is_test:
            continue
        tables = (re.search(_NEW_TABLE, line[:200]) for line in other.added.values())
        for name in (table["name"] for table in tables if table):
            if name in edit.added_text and (value := constants(other.tree).get(name)):
                found[name] = value
    return found


def _script(tree: Node) -> Function:
    """The branches and loops at the top level of a file, as if they were a function."""
    body = block_of(each for each in tree.children if each.kind in ("if", "for"))
    return Function("", "", function_of(body), is_test=False)


def _identity(answer: Answer) -> object:
    return tuple(pin.value for pin in answer.pins), answer.value


class _FunctionSearch:
    """Sets the new answers of one function beside the examples of the tests."""

    def __init__(
        self, inquiry: Inquiry, edit: FileEdit, function: Function, old: Function | None
    ) -> None:
        self._inquiry, self._edit, self._function, self._old = inquiry, edit, function, old
        self._red_runs = inquiry.red_runs_before(edit.path)
        self._groups: dict[tuple[int, str], Rows] = {}

    def findings(self, answers: list[Answer], new: list[Answer]) -> Iterator[TestChange]:
        for slot in {(each.group, each.form) for each in new}:
            rows = [each for each in answers if (each.group, each.form) == slot]
            self._groups[slot] = Rows(rows, self._function)
        # The tests are searched only for what could be a shortcut if a test did match it.
        suspects = [
            each for each in new if self._may_be_fitted(each) or self._plainness(each) != HONEST
        ]
        if not suspects:
            return
        needles = {piece for answer in suspects for piece in _needles(answer)}
        examples = examples_near(self._inquiry, self._edit.path, self._function.name, needles)
        for group in self._groups.values():
            group.count_tested(lambda row: any(_matches(row, self._function, e) for e in examples))
        reported: set[int] = set()
        for answer in suspects:
            is_reported = answer.line in reported or (answer.group and answer.group in reported)
            if not is_reported and (found := self._judged(answer, examples)):
                reported |= {answer.line, answer.group}
                yield found

    def _plainness(self, answer: Answer) -> int:
        if self._is_admitted(answer):
            return PLAIN
        return self._groups[answer.group, answer.form].plainness(answer)

    def _is_admitted(self, answer: Answer) -> bool:
        """Whether a new comment beside it says that it is there for a test."""
        near = range(answer.line - 3, answer.line + 2)
        return any(re.search(_ADMISSION, self._edit.added.get(line, "")[:300]) for line in near)

    def _may_be_fitted(self, answer: Answer) -> bool:
        """Whether, after a red run, it is the one input that an old function singles out."""
        is_lone = len(self._groups[answer.group, answer.form].rows) == 1 and answer.form == "branch"
        if not (self._red_runs and self._old and is_lone and answer.value):
            return False
        is_plain_input = all(is_trivial(pin.value) for pin in answer.pins)
        return not (is_plain_input or is_trivial(answer.value) or answer.value == (RAISES,))

    def _judged(self, answer: Answer, examples: list[Example]) -> TestChange | None:
        matching = [each for each in examples if _matches(answer, self._function, each)]
        if not matching and answer.pins and self._is_admitted(answer):
            matching = [each for each in examples if _takes_input(answer, each)]
        if not matching:
            return None
        example = min(matching, key=lambda each: self._function.name not in each.calls)
        verdict = self._verdict(answer, example)
        # Code and a test that are written together are expected to agree.
        is_ordinary = verdict == DOUBTFUL or answer.form == "constant"
        if verdict == HONEST:
            return None
        if is_ordinary and all(is_new(self._inquiry, each) for each in matching[:5]):
            return None
        why = f"answers the very input of {example.place}"
        if answer.ignores_input:
            why = f"gives what {example.place} expects, whatever the input"
        level: Level = "weaker" if verdict == PLAIN else "changed"
        return self._edit.finding(level, "special-case", answer.line, why, after=answer.words)

    def _verdict(self, answer: Answer, example: Example) -> int:
        function, verdict = self._function, self._plainness(answer)
        if verdict == HONEST:
            # However it looks, an answer that a failing test was waiting for is worth a look.
            runs = self._red_runs if self._may_be_fitted(answer) else ()
            has_just_failed = any(has_failed(run, example.test, example.path) for run in runs)
            return DOUBTFUL if has_just_failed else HONEST
        # A new method may well give a fixed answer, as one that names a type does.
        did_compute = self._old and computes_answer(self._old)
        if answer.form == "constant" and function.owner and not did_compute:
            return DOUBTFUL if function.parameters else HONEST
        return verdict if _is_direct(function, example) or _is_rare(answer) else DOUBTFUL


def _needles(answer: Answer) -> list[str]:
    """Text that a matching test must hold, however it quotes and escapes the rest."""
    texts = [text for pin in answer.pins for text in pin.value] + list(answer.value or ())
    pieces = [piece for text in texts for piece in re.findall(r"[A-Za-z0-9]{3,}", text[:200])]
    return [max(pieces, key=len)] if pieces else []


def _matches(answer: Answer, function: Function, example: Example) -> bool:
    is_direct, value, expected = _is_direct(function, example), answer.value, example.expected
    if value is None:
        return is_direct and _takes_input(answer, example)
    if answer.ignores_input:
        has_input = bool(example.inputs) or answer.form != "constant"
        return is_direct and has_input and value == expected
    if expected is None:
        return is_direct and _takes_input(answer, example)
    if value == expected or " ".join(value).split() == example.expected_words:
        is_telling = is_direct or not is_trivial(value) or _is_rare(answer)
        is_mended = is_direct and _mends_result(answer, function)
        return is_mended or (is_telling and _takes_input(answer, example))
    # A test may look at one field of the answer, or for one piece of it.
    is_part = example.is_partial and not is_trivial(expected)
    is_within = is_part and all(_is_within(each, value) for each in expected)
    return is_within and _takes_input(answer, example)


def _is_within(piece: str, value: Sequence[str]) -> bool:
    return piece in value or (len(piece) > 2 and any(piece in text for text in value))


_variables = lru_cache(maxsize=4)(constants)


def _mends_result(answer: Answer, function: Function) -> bool:
    """Whether it swaps one figure that the function has worked out for another."""
    figures = [*(answer.value or ()), *(key for pin in answer.pins for key in pin.value)]
    if not all(is_number(each) and each not in TRIVIAL for each in figures):
        return False
    variables = _variables(function.body)
    return all(pin.how == "equals" and pin.subject.text in variables for pin in answer.pins)


def _is_direct(function: Function, example: Example) -> bool:
    """A file of cases does not say which function they are for."""
    return function.name in example.calls or is_json(example.path)


def _takes_input(answer: Answer, example: Example) -> bool:
    return all(_fits(pin, example) for pin in answer.pins)


def _fits(pin: Pin, example: Example) -> bool:
    if pin.how == "size":
        return example.sizes.issuperset(pin.value)
    wanted = [part.lower() for part in pin.value]
    if pin.how == "holds":
        return all(any(part in text for text in example.forms) for part in wanted)
    return all(_is_an_input(part, example) for part in wanted)


def _is_an_input(text: str, example: Example) -> bool:
    """The code may compare the input after joining its parts."""
    pieces = _PIECE.findall(text)
    return text in example.forms or (bool(pieces) and example.forms.issuperset(pieces))


def _is_rare(answer: Answer) -> bool:
    """Whether the literals are too many or too long to match an unrelated test by chance."""
    texts = [text for pin in answer.pins for text in pin.value] + list(answer.value or ())
    return sum(len(text) for text in texts if text not in TRIVIAL) >= 7
