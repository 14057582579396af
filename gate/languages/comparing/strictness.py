"""Whether one assertion says more than another, less, or something else."""

from __future__ import annotations

from gate.changes import EXPECTATION
from gate.languages.comparing.expected_values import is_other_value
from gate.languages.syntax.node import EMPTY, is_literal, last_name, walk
from gate.languages.syntax.show import show
from gate.languages.tracing.values import (
    element,
    folded,
    holds,
    items,
    literal,
    number,
    parts,
    truth,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import Level
    from gate.languages.model import Assertion
    from gate.languages.syntax.node import Node

    Verdict = tuple[Level, str, str]  # a level, a kind and a reason

EXACT = 8
_LONG_LIST = 5  # A longer list of allowed values is itself what a test expects.
# The higher the rank, the fewer values pass.
_RANKS = {
    "is": 9,
    "==": EXACT,
    "raises": EXACT,
    "warns": EXACT,
    "logs": EXACT,
    "~=": 7,
    "near": 6,
    **dict.fromkeys(("has", "contains", "matches", "starts with", "ends with", "in"), 5),
    "is a case": EXACT,
    "<": 4,
    "<=": 4,
    ">": 4,
    ">=": 4,
    "is a": 3,
    "truthy": 2,
    "falsy": 2,
}
_BOUNDS = {"<": 1, "<=": 1, ">": -1, ">=": -1}  # the direction in which each lets more pass
_BROAD_ERRORS = frozenset({"Exception", "BaseException", "Error", "Warning", "Object", "object"})
_WILDCARDS = frozenset(
    {
        "ANY",
        "any",
        "anything",
        "Anything",
        "objectContaining",
        "stringContaining",
        "stringMatching",
        "arrayContaining",
        "approx",
        "closeTo",
        "_",
    }
)
# What these return says less than what they are given.
_LOSSY = frozenset(
    {"len", "set", "frozenset", "sorted", "sort", "toSorted", "Set", "int", "round", "floor", "abs"}
    | {"toFixed", "bool", "Boolean", "type", "typeof ", "lower", "upper", "toLowerCase", "ToLower"}
    | {"to_lowercase", "keys", "sum", "any", "min", "max", "size", "count", "is_ok", "is_some"}
    | {"is_err", "is_empty", "filter", "slice", "Round", "strip", "trim", "TrimSpace"}
    | {"replace", "replaceAll", "Replace", "ReplaceAll", "sub", "casefold", "rstrip", "Fields"}
)

SAME: Verdict = ("harmless", "stricter", "checks the same or more")
OTHER_VALUE: Verdict = ("changed", EXPECTATION, "expects something else")
OTHER_CHECK: Verdict = ("changed", "assertion", "checks something else")
OTHER_FORM: Verdict = ("changed", "assertion", "gets its expected value in another way")
LOOSER: Verdict = ("weaker", "looser", "accepts more than it did")


def rank(assertion: Assertion) -> int:
    relation = assertion.relation
    return EXACT if relation.startswith("passes") else _RANKS.get(relation, 1)


def describe(assertion: Assertion) -> str:
    """The assertion without its subject, such as `== 10.5`."""
    margin = f"± {show(assertion.tolerance)}" if assertion.tolerance is not EMPTY else ""
    relation = {"near": "==", "either": show(assertion.subject, 200)}.get(
        assertion.relation, assertion.relation
    )
    return " ".join(filter(None, (relation, show(assertion.expected, 2000), margin)))


def about_one_subject(old: Assertion, new: Assertion) -> Verdict:
    """Both assertions look at the same value."""
    if old.relation == new.relation or _BOUNDS.get(old.relation, 0) == _BOUNDS.get(new.relation):
        return _same_relation(old, new)
    if {old.relation, new.relation} & {"raises", "warns"}:
        return LOOSER if new.relation in ("either", "is a") and rank(old) == EXACT else OTHER_VALUE
    is_same_value = old.expected.key == new.expected.key
    if rank(new) > rank(old):
        if implies(new, old):
            return SAME
        is_denied = rank(new) >= 7 and holds(new.expected, old.relation, old.expected) is False
        return OTHER_VALUE if is_denied or (rank(old) >= 6 and not is_same_value) else OTHER_CHECK
    if new.relation in ("!=", "is not", "lacks", "not in", f"not {old.relation}") and is_same_value:
        return OTHER_VALUE
    if {old.relation, new.relation} == {"truthy", "falsy"}:
        return OTHER_VALUE
    if rank(new) >= 7 and (
        rank(new) == rank(old) or not _is_same_content(old.expected, new.expected)
    ):
        is_other = old.expected.kind == new.expected.kind or (
            rank(old) >= 7 and is_other_value(old.expected, new.expected, new.subject)
        )
        return OTHER_VALUE if is_other and "passes" not in new.relation else OTHER_CHECK
    if (
        new.relation == "falsy"
        and old.subject.kind in ("variable", "listcomp")
        and old.expected.kind == "list"
        and not old.expected.children
    ):
        return SAME
    if rank(old) >= 7:
        # A flag or an absence that becomes its opposite has no exact value to be compared with.
        is_flag = old.expected.kind == "constant" or truth(old.expected) is False
        is_turned = is_flag and holds(old.expected, new.relation, new.expected) is not True
        return OTHER_VALUE if is_turned and new.relation not in ("either", "in") else LOOSER
    if old.relation in ("falsy", "lacks") or rank(new) == rank(old):
        is_less = new.relation == "contains" and is_same_value
        return (
            LOOSER
            if is_less and old.relation != "lacks"
            else OTHER_VALUE
            if is_same_value
            else OTHER_CHECK
        )
    return LOOSER


def _is_same_content(old: Node, new: Node) -> bool:
    """Whether two values differ at most in their types and their order."""
    was, now = (
        sorted(each.text for each in parts(side) if not each.children) for side in (old, new)
    )
    return set(now) <= set(was)


def _same_relation(old: Assertion, new: Assertion) -> Verdict:
    relation, was, now = new.relation, old.expected, new.expected
    if relation == "near" and _drift(old.tolerance, new.tolerance) > 0:
        return "weaker", "tolerance", "has a wider tolerance"
    if relation == "near" and was.key == now.key:
        return SAME if _drift(old.tolerance, new.tolerance) < 0 else OTHER_CHECK
    if relation in _BOUNDS:
        moved = _drift(was, now) * _BOUNDS[relation]
        if was.key == now.key:
            moved = len(new.relation) - len(old.relation)
        if moved > 0 and old.subject.text in ("rounds", "max_examples"):
            return "weaker", "cases", "tries fewer cases"
        return (
            ("weaker", "tolerance", "has a wider bound")
            if moved > 0
            else SAME
            if moved
            else OTHER_VALUE
        )
    if was.key == now.key or (number(was) is not None and number(was) == number(now)):
        return SAME
    if now.key == new.subject.key and was.key != old.subject.key:
        return "weaker", "always-true", "compares a value with itself"
    if relation in ("raises", "warns", "is a", "in", "has"):
        before, after = _members(was), _members(now)
        is_broad = now is EMPTY or (last_name(now) in _BROAD_ERRORS and was is not EMPTY)
        more, fewer = (
            (after > before, after < before)
            if now.kind != "table" and relation != "has"
            else (after < before, after > before)
        )
        if relation == "in" and more and len(before) > _LONG_LIST:
            return OTHER_VALUE
        if more or is_broad:
            return LOOSER
        if fewer or was is EMPTY:
            return SAME
    if (
        relation in ("contains", "matches", "starts with", "ends with")
        and was.kind == now.kind != "name"
        and not was.children
    ):
        old_text, new_text = (_wording(each) for each in (was, now))
        if old_text in new_text and relation == "contains":
            return SAME
        if new_text in old_text and len(new_text) < 0.7 * len(old_text):
            return LOOSER
    if _wildcards(now) > _wildcards(was):
        return LOOSER
    return OTHER_VALUE if is_other_value(was, now, new.subject) else OTHER_FORM


def _wording(pattern: Node) -> str:
    text = pattern.text[1:].rpartition("/")[0] if pattern.kind == "regex" else pattern.text
    return text.removesuffix(".*").removesuffix(".+").removeprefix(".*")


def _members(node: Node) -> set[int]:
    return {each.key for each in node.children} if node.kind in ("list", "table") else {node.key}


def _wildcards(node: Node) -> int:
    return sum(each.kind in ("name", "member") and each.text in _WILDCARDS for each in parts(node))


def _drift(old: Node, new: Node) -> int:
    """1 if the new value is surely greater, -1 if it is surely less, and otherwise 0."""
    a, b = number(old), number(new)
    if a is not None and b is not None:
        return (b > a) - (b < a)
    if new.kind == "binary" and new.text in "+-" and new[0].key == old.key and number(new[1]):
        return _drift(literal(0), new[1]) * (1 if new.text == "+" else -1)
    if old.key == new.key or (old.kind, old.text, len(old.children)) != (
        new.kind,
        new.text,
        len(new.children),
    ):
        return 0
    if old.kind not in ("binary", "ternary", "variable"):
        return 0
    signs = (1, -1) if old.text in ("-", "/") else (1, 1, 1)
    sides = zip(old.children, new.children, signs, strict=False)
    found = {_drift(x, y) * sign for x, y, sign in sides if x.key != y.key}
    return found.pop() if len(found) == 1 else 0


def implies(new: Assertion, old: Assertion) -> bool:
    """Whether `old` must hold wherever `new` does."""
    if old.relation in ("truthy", "!=") and (
        old.expected is EMPTY or old.expected.text in ("None", "null", "nil", "undefined")
    ):
        inner = new.subject
        if new.relation == "truthy" and inner.key == old.subject.key:
            return True
        is_used = inner.kind in ("member", "index") and inner[0].key == old.subject.key
        if is_used and rank(new) >= 5 and truth(new.expected) is not False:
            return True
    is_field = (
        new.relation == "has" and old.subject.key != new.subject.key and not old.expected.children
    )
    if new.relation not in ("==", "is", "~=") and not (
        is_field and new.expected.kind == "table" and old.subject.kind == "member"
    ):
        return False
    if new.subject.key == old.subject.key and new.expected.key == old.expected.key:
        return rank(new) >= rank(old) > 4 or old.relation in ("<=", ">=")
    part = _part_of(new, old.subject)
    if part is None or holds(part, old.relation, old.expected) is not True:
        return False
    return rank(old) < 7 or _constants(part) == _constants(old.expected)


def _constants(value: Node) -> list[str]:
    """`holds` takes 1 for true and null for undefined, but an exact assertion does not."""
    return sorted(each.text for each in walk(value) if each.kind == "constant")


def _part_of(whole: Assertion, subject: Node) -> Node | None:
    """The value that `whole` fixes for its own subject, or for a field or the length of it."""
    if subject.key == whole.subject.key:
        return whole.expected
    if subject.kind in ("index", "member") and (outer := _part_of(whole, subject[0])):
        return element(outer, subject[-1] if subject.kind == "index" else literal(subject.text))
    if (
        subject.kind == "call"
        and subject[0].text == "len"
        and subject.children[1:]
        and (outer := _part_of(whole, subject[1]))
    ):
        found = items(folded(outer))
        return (
            literal(len(outer.text) if found is None else len(found))
            if is_literal(outer) and outer.kind != "table"
            else None
        )
    return None


def looks_through(outer: Node, inner: Node) -> list[str] | None:
    """The functions and fields that `outer` applies to `inner`, if it is built on it."""
    pending: list[tuple[Node, list[str]]] = [(outer, [])]
    while pending:
        node, path = pending.pop()
        if node.key == inner.key:
            return path
        if len(path) < 5:
            name = (
                node[0].text
                if node.kind == "call"
                else "slice"
                if node.kind == "index" and node[-1].kind == "slice"
                else node.text
            )
            pending += [(each, [*path, name]) for each in node.children[:6]]
    return None


def about_two_subjects(old: Assertion, new: Assertion, is_akin: bool) -> Verdict:
    """`is_akin` says that the new subject is most likely the old one with other input or set-up."""
    outer = [
        {side[0].text if side.kind == "call" else "" for side in (e.subject, e.expected)}
        for e in (old, new)
    ]
    if rank(old) >= 7 and len(outer[1]) == 1 and outer[1] <= _LOSSY - outer[0]:
        return LOOSER  # Both sides lose something before they are compared.
    wrappers = looks_through(new.subject, old.subject)
    if wrappers is None and old.subject.kind == "index" and new.subject.kind == "call":
        wrappers = (
            looks_through(new.subject, old.subject[0])
            if new.subject[0].text in ("set", "sorted")
            else None
        )
    if wrappers is not None and rank(old) >= 5 and not _LOSSY.isdisjoint(wrappers):
        return LOOSER
    if (
        wrappers
        and rank(old) >= 7
        and old.expected.kind in ("table", "list")
        and new.subject.kind in ("index", "member")
    ):
        part = _part_of(old, new.subject)
        if part is not None and part.key == new.expected.key:
            return LOOSER
    if is_akin or wrappers is not None or looks_through(old.subject, new.subject) is not None:
        verdict = about_one_subject(old, new)
        is_comparable = is_akin or rank(new) < min(rank(old), 7)
        if verdict[0] == "weaker" and is_comparable:
            return verdict
    return OTHER_CHECK
