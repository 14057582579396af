"""Tells a special case from a base case, an edge case and a table that is the feature.

All four take a literal input to a literal answer. They differ in the kind of input, and in the
other rows of the same table or the other branches of the same function.
"""

from __future__ import annotations

import re
from itertools import pairwise

from gate.review.functions import names_in
from gate.review.literals import RAISES, is_number, is_trivial
from gate.review.shortcuts.code import inputs
from gate.review.shortcuts.code.inputs import EDGE, LABEL, PLACEHOLDERS, SAMPLE, is_round
from gate.syntax.node import last_name, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gate.review.functions import Function
    from gate.review.literals import Atoms
    from gate.review.shortcuts.code.answers import Answer
    from gate.syntax.node import Node

HONEST, DOUBTFUL, PLAIN = range(3)
_ONLY_TIDIES = (
    r"(?i)get|has|(?:to_?)?(?:lower|upper)(?:case)?|strip|trim(?:space)?|as_str|errorf|casefold"
)


class Rows:
    """The rows of one table, or the branches of one function."""

    def __init__(self, rows: Sequence[Answer], function: Function) -> None:
        self.rows, self.function = rows, function
        self.is_table, self.computes = rows[0].form == "table", computes_answer(function)
        self.edges = [each for each in rows if _is_edge(each, function)]
        self.others = [e for e in rows if e.value is not None and not _is_edge(e, function)]
        self.keys = keys = _keys(self.others)
        self.share = 1.0  # of the others, those that a test expects
        self.step, self.step_of_others = _step(rows), _step(self.others)
        self.has_placeholder = any(re.search(PLACEHOLDERS, key) for key in keys)
        compared = (e for e in walk(function.body) if e.kind == "compare" and e.text[0] in "<>")
        self.bounds = {side.text for each in compared for side in each.children}
        # They give codes their names, as a table of coins, of ports or of colours does.
        self.names_codes = len(keys) == len(self.others) and len(rows) > 2
        self.names_codes &= all(_is_word(each.value, "[A-Za-z]") for each in self.others)
        self.names_codes &= not self.has_placeholder and not any(" " in key for key in keys)
        # Names of several words, such as those of cities, fill honest tables.
        self.has_names = all(re.fullmatch(r"[^\W\d]+(?: [^\W\d]+)?", key) for key in keys)
        self.has_names &= not self.has_placeholder

    def count_tested(self, is_tested: Callable[[Answer], bool]) -> None:
        """Until this is called, `plainness` gives the worst that could be."""
        self.share = sum(map(is_tested, self.others)) / max(len(self.others), 1)

    def plainness(self, answer: Answer) -> int:
        value = answer.value
        if answer.form == "sequence":
            return PLAIN if self.share == 1 and len(self.others) > 1 else HONEST
        if answer.ignores_input:
            otherwise = DOUBTFUL if answer.form == "count" else HONEST
            return PLAIN if value and not is_trivial(value) else otherwise
        keys = [key for pin in answer.pins if pin.how != "size" for key in pin.value]
        unnamed = (pin for pin in answer.pins if not inputs.is_label_name(pin))
        numbers = [key for pin in unnamed for key in pin.value if is_number(key)]
        kind = self._kind(answer, keys, numbers)
        is_detailed = kind == SAMPLE and (len(keys) > 1 or any(len(key) > 11 for key in keys))
        if value is None and answer.is_adjusted and kind == SAMPLE and numbers:
            return DOUBTFUL if all(map(is_round, keys)) else PLAIN
        if value is None:
            return DOUBTFUL if is_detailed and len(numbers) > 1 else HONEST
        if kind == EDGE:
            # A base case at 2 comes with one at 1, and two ones are no edge.
            is_odd = keys == numbers and keys in (["1", "1"], ["2"]) and len(self.rows) == 1
            is_odd &= _is_figure(value)
            return PLAIN if is_odd and self.computes else HONEST
        return self._of_label(value) if kind == LABEL else self._of_sample(answer, is_detailed)

    def _kind(self, answer: Answer, keys: list[str], numbers: list[str]) -> int:
        is_numbers = len(numbers) == len(keys) and not is_trivial(tuple(keys))
        if is_numbers and all(map(inputs.is_limit, keys)):
            return EDGE
        # Noon is 12 and 0, and blackjack is a limit that the function also uses elsewhere.
        is_notable = numbers and all(is_round(key) or key in self.bounds for key in keys)
        if is_notable and _is_word(answer.value, "[a-z]"):
            return LABEL if len(keys) == 1 and is_round(keys[0]) else EDGE
        if len(numbers) > 1 and keys and not is_trivial(tuple(numbers)):
            return SAMPLE
        return max(inputs.kind_of(pin, answer, self.function) for pin in answer.pins)

    def _of_label(self, value: Atoms) -> int:
        """One or two labels that are taken out of a general rule may be samples after all."""
        is_lone = len(self.others) < 3 and not self.is_table and self.computes and self.share == 1
        is_answer = value != (RAISES,) and not is_trivial(value)
        is_identifier = any(re.search("[_/]", key) for key in self.keys)
        return DOUBTFUL if is_lone and is_answer and not is_identifier else HONEST

    def _of_sample(self, answer: Answer, is_detailed: bool) -> int:
        value, computes, is_table = answer.value or (), self.computes, self.is_table
        if self.names_codes and (is_table or not computes):
            is_fitted = computes and self.share == 1 and self.step_of_others != 1
            return DOUBTFUL if is_fitted else HONEST
        if self.has_names and not computes:
            return HONEST
        if len(self.rows) > 2 and self.step and (is_table or (computes and self.step == 1)):
            is_exact = all(re.fullmatch(r"\d{3,}", text) for text in value)
            return DOUBTFUL if self.step > 1 and (computes or is_exact) else HONEST
        if len(self.others) > 2 and (self.share <= 0.5 or self.step_of_others == 1):
            return DOUBTFUL if is_detailed and computes and not is_table else HONEST
        if any(pin.is_named for pin in answer.pins) or (self.share < 0.75 and is_table):
            return DOUBTFUL
        if is_detailed:
            return PLAIN
        if any((each.line, each.value) == (answer.line, value) for each in self.edges):
            return HONEST  # As in `n in (2, 3, 5)`, it is one of several base cases.
        is_worked_out = _is_figure(value) and (computes or not is_table)
        is_worked_out |= computes and value in (("true",), ("false",))
        if all(map(is_round, self.keys)) and not is_worked_out:
            return DOUBTFUL if computes else HONEST
        return PLAIN


def _keys(answers: Iterable[Answer]) -> list[str]:
    return [key for each in answers for pin in each.pins for key in pin.value]


def _is_edge(answer: Answer, function: Function) -> bool:
    is_single = bool(answer.pins) and len(_keys([answer])) < 2
    return is_single and inputs.kind_of(answer.pins[0], answer, function) == EDGE


def _is_figure(value: Atoms) -> bool:
    return all(map(is_number, value)) and not is_trivial(value)


def _is_word(value: Atoms | None, initial: str) -> bool:
    """Whether it is a name for something."""
    pattern = rf"{initial}[a-z]{{2,}}"
    return bool(value and re.fullmatch(pattern, value[-1]) and not is_trivial(value))


def computes_answer(function: Function) -> bool:
    """Whether the function also has a general way to work its answer out."""
    statements = (each for each in _general_part(function) if each.kind != "raise")
    nodes = (node for each in statements for node in walk(each, skip=("raise",)))
    return any(_works_on_input(node, function) for node in nodes)


def _works_on_input(node: Node, function: Function) -> bool:
    if node.kind in ("for", "while", "comprehension"):
        return True
    if node.kind == "index":
        return not names_in(node.owner).isdisjoint(function.parameters)
    is_work = (
        node.kind == "template"
        or (node.kind == "binary" and node.text not in ("??", "|"))
        or (node.kind == "call" and not re.fullmatch(_ONLY_TIDIES, last_name(node)))
    )
    return is_work and not names_in(node).isdisjoint((*function.parameters, "self", "this"))


def _general_part(function: Function) -> list[Node]:
    """The function's statements, without the conditions that choose between them."""
    statements = list(function.body.children)
    for each in statements:
        if each.kind in ("if", "switch", "case"):
            statements += each.children[1:]
        elif each.kind == "block":
            statements += each.children
    return [each for each in statements if each.kind not in ("if", "switch", "case", "block")]


def _step(answers: Sequence[Answer]) -> int:
    """The gap between the inputs if it is even, as in 1, 2, 3 or in 12, 24, 36. Otherwise 0."""
    keys = _keys(answers)
    numbers = sorted({int(key) for key in keys if re.fullmatch(r"\d{1,9}", key)})
    gaps = {b - a for a, b in pairwise(numbers)}
    return gaps.pop() if len(numbers) == len(answers) == len(keys) and len(gaps) == 1 else 0
