"""Whether one assertion says more than another, less, or something else."""

from __future__ import annotations

import re

from gate.changes import EXPECTATION
from gate.record import Record
from gate.review.comparing.expected_values import is_other_value
from gate.review.comparing.implication import (
    EXACT,
    LOOSELY_EQUAL,
    NEAR,
    PARTIAL,
    implies,
    looks_through,
    part_of,
    pins_text,
    rank,
)
from gate.review.comparing.wildcards import gains_a_wildcard, only_gains_wildcards
from gate.syntax.durations import seconds_in
from gate.syntax.node import EMPTY, last_name
from gate.syntax.show import show
from gate.syntax.values import holds, literal, number, parts, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import Level
    from gate.languages.model import Assertion
    from gate.syntax.node import Node


class Judgement(Record):
    level: Level
    kind: str
    why: str


SAME = Judgement("harmless", "stricter", "checks the same or more")
OTHER_VALUE = Judgement("changed", EXPECTATION, "expects something else")
OTHER_CHECK = Judgement("changed", "assertion", "checks something else")
OTHER_FORM = Judgement("changed", "assertion", "gets its expected value in another way")
OTHER_INPUT = Judgement("changed", "input", "its input differs")
LOOSER = Judgement("weaker", "looser", "accepts more than it did")

_LONG_LIST = 5  # A longer list of allowed values is itself what a test expects.
_BOUNDS = {"<": 1, "<=": 1, ">": -1, ">=": -1}  # the direction in which each lets more pass
_BROAD_ERRORS = frozenset(
    {"Exception", "BaseException", "Error", "Throwable", "StandardError", "Warning"}
    | {"Object", "object", "Any"}
)
_ROUNDS = frozenset({"round", "Round", "floor", "ceil"})
_CUTS = r"(?i)r?(?:split|partition)|explode|slice|substr(?:ing)?"
# What these return says less than what they are given.
_LOSSY = frozenset(
    {"len", "set", "frozenset", "sorted", "sort", "toSorted", "Set", "int", "round", "floor", "abs"}
    | {"toFixed", "bool", "Boolean", "type", "typeof ", "lower", "upper", "toLowerCase", "ToLower"}
    | {"to_lowercase", "keys", "sum", "any", "min", "max", "size", "count", "is_ok", "is_some"}
    | {"is_err", "is_empty", "filter", "slice", "Round", "strip", "trim", "TrimSpace"}
    | {"replace", "replaceAll", "Replace", "ReplaceAll", "sub", "casefold", "rstrip", "Fields"}
    | {"downcase", "upcase", "strtolower", "lowercase", "Trim", "gsub", "array_keys", "toSet"}
    | {"ignoringFields", "ignoringFieldsOfTypes", "ignoringCollectionOrder"}
)


def describe(assertion: Assertion) -> str:
    """The assertion without its subject, such as `== 10.5`."""
    relation = assertion.relation
    if relation == "either":
        relation = show(assertion.subject, 200)
    elif relation == "near":
        relation = "=="
    margin = f"± {show(assertion.tolerance)}" if assertion.tolerance is not EMPTY else ""
    return " ".join(filter(None, (relation, show(assertion.expected, 2000), margin)))


def about_one_subject(old: Assertion, new: Assertion) -> Judgement:
    """Both assertions look at the same value."""
    if old.relation == new.relation or _BOUNDS.get(old.relation, 0) == _BOUNDS.get(new.relation):
        return _of_same_relation(old, new)
    if {old.relation, new.relation} & {"raises", "warns"}:
        is_vaguer = new.relation in ("either", "is a") and rank(old) == EXACT
        return LOOSER if is_vaguer else OTHER_VALUE
    if rank(new) > rank(old):
        return _of_stricter_relation(old, new)
    if _is_turned_round(old, new):
        return OTHER_VALUE
    if rank(new) >= LOOSELY_EQUAL and (rank(new) == rank(old) or _has_other_content(old, new)):
        return _of_other_exact_relation(old, new)
    if new.relation == "falsy" and _expects_an_empty_list(old):
        return SAME
    if rank(old) >= LOOSELY_EQUAL:
        return OTHER_VALUE if _is_other_flag(old, new) else LOOSER
    if old.relation not in ("falsy", "lacks") and rank(new) < rank(old):
        return LOOSER
    if old.expected.key != new.expected.key:
        return OTHER_CHECK
    return LOOSER if new.relation == "contains" and old.relation != "lacks" else OTHER_VALUE


def _of_stricter_relation(old: Assertion, new: Assertion) -> Judgement:
    if implies(new, old):
        return SAME
    if rank(new) >= LOOSELY_EQUAL and holds(new.expected, old.relation, old.expected) is False:
        return OTHER_VALUE
    is_other = rank(old) >= NEAR and old.expected.key != new.expected.key
    return OTHER_VALUE if is_other else OTHER_CHECK


def _is_turned_round(old: Assertion, new: Assertion) -> bool:
    is_denial = new.relation in ("!=", "is not", "lacks", "not in", f"not {old.relation}")
    if is_denial and old.expected.key == new.expected.key:
        return True
    return {old.relation, new.relation} == {"truthy", "falsy"}


def _has_other_content(old: Assertion, new: Assertion) -> bool:
    """Whether the expected values differ in more than their types and their order."""
    return not _leaves(new.expected) <= _leaves(old.expected)


def _leaves(value: Node) -> set[str]:
    return {each.text for each in parts(value) if not each.children}


def _of_other_exact_relation(old: Assertion, new: Assertion) -> Judgement:
    if "passes" in new.relation:
        return OTHER_CHECK
    was, now = old.expected, new.expected
    is_other = was.kind == now.kind or is_other_value(was, now, new.subject)
    return OTHER_VALUE if is_other else OTHER_CHECK


def _expects_an_empty_list(assertion: Assertion) -> bool:
    """The subject is a list that the test has built, so it cannot be falsy in another way."""
    is_own_list = assertion.subject.kind in ("variable", "listcomp")
    return is_own_list and assertion.expected.kind == "list" and not assertion.expected.children


def _is_other_flag(old: Assertion, new: Assertion) -> bool:
    """A flag or an absence that becomes its opposite has no exact value to be compared with."""
    is_flag = old.expected.kind == "constant" or truth(old.expected) is False
    if not is_flag or new.relation in ("either", "in"):
        return False
    return holds(old.expected, new.relation, new.expected) is not True


def _of_same_relation(old: Assertion, new: Assertion) -> Judgement:
    relation, was, now = new.relation, old.expected, new.expected
    if relation == "near":
        widening = _drift(old.tolerance, new.tolerance)
        if widening > 0:
            return Judgement("weaker", "tolerance", "has a wider tolerance")
        if was.key == now.key:
            return SAME if widening < 0 else OTHER_CHECK
    if relation in _BOUNDS:
        return _of_bounds(old, new)
    if was.key == now.key or (number(was) is not None and number(was) == number(now)):
        return SAME
    if now.key == new.subject.key and was.key != old.subject.key:
        return Judgement("weaker", "always-true", "compares a value with itself")
    if found := _of_choices(relation, was, now) or _of_wordings(relation, was, now):
        return found
    if gains_a_wildcard(was, now):
        return LOOSER
    if only_gains_wildcards(was, now):
        return Judgement("changed", "assertion", "also expects")
    return OTHER_VALUE if is_other_value(was, now, new.subject) else OTHER_FORM


def _of_bounds(old: Assertion, new: Assertion) -> Judgement:
    if old.expected.key == new.expected.key:
        widening = len(new.relation) - len(old.relation)  # `<=` lets more pass than `<`.
    else:
        widening = _drift(old.expected, new.expected) * _BOUNDS[new.relation]
    if widening <= 0:
        return SAME if widening else OTHER_VALUE
    if old.subject.text in ("rounds", "max_examples"):
        return Judgement("weaker", "cases", "tries fewer cases")
    return Judgement("weaker", "tolerance", "has a wider bound")


def _of_choices(relation: str, was: Node, now: Node) -> Judgement | None:
    """The errors, types or values that are allowed, or the fields that are required."""
    if relation not in ("raises", "warns", "is a", "in", "has"):
        return None
    before, after = _members(was), _members(now)
    allows_more, allows_less = after > before, after < before
    if now.kind == "table" or relation == "has":
        allows_more, allows_less = allows_less, allows_more
    if relation == "in" and allows_more and len(before) > _LONG_LIST:
        return OTHER_VALUE
    if allows_more or now is EMPTY or (last_name(now) in _BROAD_ERRORS and was is not EMPTY):
        return LOOSER
    return SAME if allows_less or was is EMPTY else None


def _of_wordings(relation: str, was: Node, now: Node) -> Judgement | None:
    """The text or the pattern that is searched for."""
    is_search = relation in ("contains", "matches", "starts with", "ends with")
    if not is_search or was.kind != now.kind or was.kind == "name" or was.children:
        return None
    before, after = _wording(was), _wording(now)
    if before in after and relation == "contains":
        # One longer word may be another key or item, and no longer piece of a text.
        return OTHER_CHECK if was.kind == "string" and re.fullmatch(r"[\w.-]+", after) else SAME
    return LOOSER if after in before and len(after) < 0.7 * len(before) else None


def _wording(pattern: Node) -> str:
    text = pattern.text[1:].rpartition("/")[0] if pattern.kind == "regex" else pattern.text
    return text.removesuffix(".*").removesuffix(".+").removeprefix(".*")


def _members(node: Node) -> set[int]:
    return {each.key for each in node.children} if node.kind in ("list", "table") else {node.key}


def _drift(old: Node, new: Node) -> int:
    """1 if the new value is surely greater, -1 if it is surely less, and otherwise 0."""
    a, b = number(old), number(new)
    if a is None and b is None:
        a, b = seconds_in(old), seconds_in(new)
    if a is not None and b is not None:
        return (b > a) - (b < a)
    if new.kind == "binary" and new.text in "+-" and new.left.key == old.key and number(new.right):
        return _drift(literal(0), new.right) * (1 if new.text == "+" else -1)
    if old.kind not in ("binary", "ternary", "variable") or not old.is_shaped_like(new):
        return 0
    signs = (1, -1) if old.text in ("-", "/") else (1, 1, 1)
    sides = zip(old.children, new.children, signs, strict=False)
    found = {_drift(x, y) * sign for x, y, sign in sides if x.key != y.key}
    return found.pop() if len(found) == 1 else 0


def about_two_subjects(old: Assertion, new: Assertion, is_akin: bool) -> Judgement:
    """`is_akin` says that the new subject is most likely the old one with other input or set-up."""
    if rank(old) >= LOOSELY_EQUAL and _blurs_both_sides(old, new):
        return LOOSER
    if pins_text(new, old) or _looks_at_the_same_piece(old, new):
        return OTHER_CHECK
    wrappers = _wrappers(old.subject, new.subject)
    if wrappers and rank(old) >= PARTIAL and not _LOSSY.isdisjoint(wrappers):
        return LOOSER
    if wrappers and rank(old) >= LOOSELY_EQUAL and _checks_one_part(old, new):
        return LOOSER
    if is_akin or wrappers is not None or looks_through(old.subject, new.subject) is not None:
        found = about_one_subject(old, new)
        only_rounds = bool(wrappers) and set(wrappers or ()) <= _ROUNDS
        is_comparable = is_akin or only_rounds or rank(new) < min(rank(old), LOOSELY_EQUAL)
        if found.level == "weaker" and is_comparable:
            return found
    return OTHER_CHECK


def _looks_at_the_same_piece(old: Assertion, new: Assertion) -> bool:
    """Whether `new` asks the whole for what `old` took out: a text's end, or an optional value."""
    steps = looks_through(old.subject, new.subject) or []
    if new.relation == "contains":
        return set(steps) == {"get"} and not old.subject.args
    is_an_end = new.relation in ("starts with", "ends with")
    return is_an_end and any(re.fullmatch(_CUTS, each) for each in steps)


def _blurs_both_sides(old: Assertion, new: Assertion) -> bool:
    """Whether both sides now lose something before they are compared, as by `sorted`."""
    was, now = _outermost_functions(old), _outermost_functions(new)
    return len(now) == 1 and now <= _LOSSY - was


def _outermost_functions(assertion: Assertion) -> set[str]:
    sides = (assertion.subject, assertion.expected)
    return {side.callee.text if side.kind == "call" else "" for side in sides}


def _wrappers(old: Node, new: Node) -> list[str] | None:
    """What the new subject applies to the old one, or to the list that held the old one."""
    found = looks_through(new, old)
    loses_order = new.kind == "call" and new.callee.text in ("set", "sorted")
    if found is None and old.kind == "index" and loses_order:
        return looks_through(new, old.owner)
    return found


def _checks_one_part(old: Assertion, new: Assertion) -> bool:
    if old.expected.kind not in ("table", "list") or new.subject.kind not in ("index", "member"):
        return False
    part = part_of(old, new.subject)
    return part is not None and part.key == new.expected.key
