"""Whether two expected values differ, however each of them is built."""

from __future__ import annotations

import math
import operator
import re
from collections import Counter

from gate.languages.framework import framework_of
from gate.review.tracing.claims import mirrored
from gate.syntax.node import Node, dotted, is_literal
from gate.syntax.values import number, parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.languages.model import Assertion

_WRITTEN_OUT = ("number", "string", "constant", "list", "table", "regex", "template", "empty")
_NAMED = ("name", "member", "keyword", "binary", "formatted")
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": math.pow,
    "<<": lambda a, b: a * math.pow(2, b),
}
# Nobody applies one of these to a value in order to get the same value.
_ALTERS = r"(?i)(?:to_?)?(?:upper|lower)(?:_?case)?|title|capitalize|reversed?|replace(?:all)?"
_COLLECTIONS = "list|tuple|set|frozenset|dict|sorted"
_MOST_PARTS = 200


def is_other_value(old: Node, new: Node, subject: Node) -> bool:
    """False if it may be the same value in another form, such as a constant's name for a number."""
    return _Values(subject).differ(old, new)


def subject_first(assertion: Assertion, path: str) -> Assertion:
    """Turns `Point(1, 2) == origin()` round, since its left side only puts parts together."""
    subject, expected = assertion.subject, assertion.expected
    is_built = subject.kind in ("call", "template", "binary", "unary", "list", "table")
    is_worded = subject.kind == "template" and any(_wording(subject)) and expected.kind == "call"
    if is_worded or (is_built and _calls(subject, path) < _calls(expected, path)):
        return mirrored(assertion)
    return assertion


def _calls(value: Node, path: str) -> set[int]:
    """The calls in a value, apart from constructors and the like."""
    makes = framework_of(path).CONSTRUCTORS
    calls = (each for each in parts(value) if each.kind == "call")
    return {
        each.key
        for each in calls
        if not re.fullmatch(f"{makes}|{_COLLECTIONS}", dotted(each.callee))
        and not re.fullmatch(_ALTERS, each.callee.text)
    }


class _Values:
    def __init__(self, subject: Node) -> None:
        self._subject = subject
        self._inputs = {each.key for each in parts(subject)}

    def differ(self, old: Node, new: Node) -> bool:
        if old.key == new.key:
            return False
        if old.kind == new.kind == "template" and _wording(old) != _wording(new):
            return True
        if _is_altered(old, new):
            return True
        if (by_arithmetic := _arithmetic_differs(old, new)) is not None:
            return by_arithmetic
        if _shape(old) == _shape(new):
            return any(map(self.differ, old.children, new.children))
        if old.kind in _WRITTEN_OUT and new.kind in _WRITTEN_OUT:
            return True
        if old.kind == new.kind and old.kind in _NAMED:
            return True
        is_like_call = old.kind == new.kind == "call" and len(old.children) == len(new.children)
        if is_like_call and self.differ(old.callee, new.callee):
            return True
        return self._contents_differ(old, new)

    def _contents_differ(self, old: Node, new: Node) -> bool:
        """Two forms cannot be set side by side, but what is written out in them can."""
        (was, old_unknowns), (now, new_unknowns) = self._contents(old), self._contents(new)
        if old_unknowns != new_unknowns:
            return False  # A name may stand for what the other form writes out.
        lost, gained = was - now, now - was
        is_same_call = old.kind == new.kind == "call" and old.callee.key == new.callee.key
        is_joined = {(e.kind, e.text) for e in (old, new)} == {("binary", "+"), ("template", "")}
        if is_same_call or is_joined:
            return bool(lost or gained)
        if is_literal(old) or is_literal(new):
            # The other form may work out the same value from the test's input.
            inputs = {word for each in parts(self._subject) for word in _words(each)}
            computed = gained if is_literal(old) else lost
            if computed.keys() <= inputs:
                return False
        return bool(lost and gained)

    def _contents(self, value: Node) -> tuple[Counter[object], set[int]]:
        """The words and numbers that a value is built from, and the keys of what is unknown."""
        words: Counter[object] = Counter()
        unknowns, seen, pending = set(), set(), [value]
        while pending:
            node = pending.pop()
            if node.kind in ("string", "number", "constant"):
                words.update(_words(node))
            elif node.key in self._inputs or _is_opaque(node):
                unknowns.add(node.key)
            elif id(node) not in seen:
                seen.add(id(node))
                pending += _operands(node)
        return words, unknowns


def _shape(node: Node) -> tuple[str, str, list[bool]]:
    """An argument with a keyword need not stand where it stood without one."""
    return node.kind, node.text, [each.kind == "keyword" for each in node.children]


def _wording(template: Node) -> list[str]:
    return [each.text if each.kind == "string" else "" for each in template.children]


def _is_opaque(node: Node) -> bool:
    if node.kind == "call":
        return not _operands(node)
    return node.kind in ("name", "member", "index", "given", "variable", "closure", "function")


def _operands(node: Node) -> list[Node]:
    """The names of a function, of its class or module, and of a field are a part of the form."""
    if node.kind == "pair":
        return [node.value]
    if node.kind != "call":
        return list(node.children)
    callee = node.callee
    is_method = callee.kind == "member" and callee.owner.kind not in ("name", "member", "module")
    return [callee.owner, *node.args] if is_method else list(node.args)


def _words(node: Node) -> list[object]:
    if node.kind == "number":
        return [abs(float(node.text))]
    if node.kind not in ("string", "constant"):
        return []
    found = re.findall(r"([0-9]+(?:\.[0-9]+)?)|([^\W0-9]+)", node.text)
    return [float(digits) if digits else letters for digits, letters in found] or [node.text]


def _is_altered(old: Node, new: Node) -> bool:
    """Whether other things are done to one value, as in `name` and `name.upper()`."""
    (was, old_steps), (now, new_steps) = _unaltered(old), _unaltered(new)
    return was.key == now.key and old_steps != new_steps


def _unaltered(node: Node) -> tuple[Node, list[str]]:
    """The value at the core of an expression, and what is done to it."""
    if node.kind == "formatted":
        inner, step = node.value, node.text
    elif node.kind == "template" and len(gaps := _gaps(node)) == 1:
        inner, step = gaps[0], "".join(_wording(node))
    elif node.kind == "call" and re.fullmatch(_ALTERS, node.callee.text):
        is_method = node.callee.kind == "member" and len(node.args) != 1
        inner, step = node.callee.owner if is_method else node.last, node.callee.text
    else:
        return node, []
    core, steps = _unaltered(inner)
    return core, [*steps, step] if step else steps


def _gaps(template: Node) -> list[Node]:
    return [each for each in template.children if each.kind != "string"]


def _arithmetic_differs(old: Node, new: Node) -> bool | None:
    """Works both out with made-up numbers for what is unknown. None if that proves nothing."""
    if not (_is_arithmetic(old) or _is_arithmetic(new)):
        return None
    made_up: dict[int, float] = {}
    was, now = _Sum(made_up), _Sum(made_up)
    try:
        results = was.of(old), now.of(new)
    except (ArithmeticError, ValueError):
        return None
    if was.unknowns != now.unknowns:
        return None
    if not math.isclose(*results):
        return True
    # Without a number, `a + b` may join two texts, and then their order counts.
    return False if was.has_number or now.has_number else None


def _is_arithmetic(node: Node) -> bool:
    if node.kind == "unary":
        return node.text == "-"
    return node.kind == "binary" and node.text in _OPERATORS


class _Sum:
    def __init__(self, made_up: dict[int, float]) -> None:
        self._made_up = made_up
        self.unknowns: set[int] = set()
        self.has_number = False
        self._parts = 0

    def of(self, node: Node) -> float:
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise OverflowError
        if (known := number(node)) is not None:
            self.has_number = True
            return known
        if _is_arithmetic(node):
            operands = [self.of(each) for each in node.children]
            return _OPERATORS[node.text](*operands) if operands[1:] else -operands[0]
        self.unknowns.add(node.key)
        # No sum, product or remainder of such numbers equals another by chance.
        return self._made_up.setdefault(node.key, 100 * math.log(len(self._made_up) + math.pi))
