"""How much an assertion says, and whether another follows from it."""

from __future__ import annotations

import re

from gate.syntax.node import EMPTY, Node, is_bare, is_call_to, is_literal, walk
from gate.syntax.values import element, folded, holds, items, literal, parts, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.languages.model import Assertion

# The higher the rank, the fewer values pass.
OTHER, TRUTH, TYPE, BOUND, PARTIAL, NEAR, LOOSELY_EQUAL, EXACT, IDENTICAL = range(1, 10)
_RANKS = {
    "is": IDENTICAL,
    **dict.fromkeys(("==", "raises", "warns", "logs", "is a case"), EXACT),
    "~=": LOOSELY_EQUAL,
    "near": NEAR,
    **dict.fromkeys(("has", "contains", "matches", "starts with", "ends with", "in"), PARTIAL),
    **dict.fromkeys(("<", "<=", ">", ">="), BOUND),
    "is a": TYPE,
    **dict.fromkeys(("truthy", "falsy"), TRUTH),
}
_NOTHING: tuple[str, ...] = ("None", "null", "nil", "undefined")
_RESHAPES = r"(?i)[lr]?strip|trim(?:_?(?:end|space))?|split(?:lines)?|lines|collect|list|string"
_DEEPEST = 5
_MOST_OPERANDS = 6


def rank(assertion: Assertion) -> int:
    relation = assertion.relation
    return EXACT if relation.startswith("passes") else _RANKS.get(relation, OTHER)


def implies(new: Assertion, old: Assertion) -> bool:
    """Whether `old` must hold wherever `new` does."""
    if _only_asks_for_a_value(old) and _needs_a_value(new, old.subject):
        return True
    if _rules_out_the_field(new, old) or _takes_the_only_item(new, old):
        return True
    is_trimmed = old.subject.key == _whole_text(new.subject).key != new.subject.key
    if is_trimmed and (old.relation, new.relation) == ("contains", "=="):
        return _shows(new, old.expected)
    if new.relation not in ("==", "is", "~=") and not _may_fix_a_field(new, old):
        return False
    if new.subject.key == old.subject.key and new.expected.key == old.expected.key:
        return rank(new) >= rank(old) > BOUND or old.relation in ("<=", ">=")
    part = part_of(new, old.subject)
    if part is None or holds(part, old.relation, old.expected) is not True:
        return False
    return rank(old) < LOOSELY_EQUAL or _constants(part) == _constants(old.expected)


def say_the_same_of_emptiness(a: Assertion, b: Assertion) -> bool:
    """Whether one asks for a value's length what the other asks for its truth."""
    measured, plain = (a, b) if is_call_to(a.subject, "len") else (b, a)
    if not is_call_to(measured.subject, "len") or measured.expected.text != "0":
        return False
    is_alike = (measured.relation, plain.relation) in ((">", "truthy"), ("==", "falsy"))
    values = [plain.subject, *(plain.subject.args if is_call_to(plain.subject, "bool") else ())]
    return is_alike and measured.subject.args[0].key in {each.key for each in values}


def pins_text(new: Assertion, old: Assertion) -> bool:
    """Whether `new` fixes the whole of a text in which `old` only searches."""
    if new.relation not in ("==", "~=") or rank(old) > PARTIAL or not _is_text(new.expected):
        return False
    text = _whole_text(new.subject)
    is_missed = old.relation == "contains" and is_literal(old.expected) and is_literal(new.expected)
    if is_missed and not _shows(new, old.expected):
        return False
    return any(each.key == text.key for each in parts(old.subject))


def _is_text(value: Node) -> bool:
    return any(each.kind == "string" for each in parts(value))


def _whole_text(node: Node) -> Node:
    """What is left without the calls that only trim a text or cut it into lines."""
    while node.kind == "call" and re.fullmatch(_RESHAPES, node.callee.text):
        # A module's function, such as `strings.Split`, has the key of its bare name.
        is_method = node.callee.children and not is_bare(node.callee)
        node = node.callee.owner if is_method else next(iter(node.args), EMPTY)
    return node


def _shows(whole: Assertion, phrase: Node) -> bool:
    texts = (each.text for each in parts(whole.expected) if each.kind == "string")
    return phrase.kind == "string" and any(phrase.text in each for each in texts)


def _rules_out_the_field(new: Assertion, old: Assertion) -> bool:
    """A key that is absent has no value."""
    if new.relation != "lacks" or new.expected.kind != "string":
        return False
    field = old.subject
    if is_call_to(field, "get") and field.callee.children and len(field.args) == 1:
        owner, key, missing = field.callee.owner, field.last, _NOTHING
    elif field.kind in ("member", "index"):
        key = field.last if field.kind == "index" else literal(field.text)
        owner, missing = field.owner, ("undefined",)
    else:
        return False
    searched = new.subject.last if is_call_to(new.subject, "keys") else new.subject
    has_no_value = old.relation == "falsy" or (
        old.relation == "==" and old.expected.text in missing
    )
    return has_no_value and (owner.key, key.key) == (searched.key, new.expected.key)


def _takes_the_only_item(new: Assertion, old: Assertion) -> bool:
    """`single()` fails unless there is just one."""
    if not (is_call_to(old.subject, "len") and (old.relation, old.expected.text) == ("==", "1")):
        return False
    methods = (each for each in parts(new.subject) if each.kind == "member")
    return any(e.text.lower() == "single" and e.owner.key == old.subject.last.key for e in methods)


def _only_asks_for_a_value(assertion: Assertion) -> bool:
    is_nothing = assertion.expected is EMPTY or assertion.expected.text in _NOTHING
    return assertion.relation in ("truthy", "!=") and is_nothing


def _needs_a_value(assertion: Assertion, value: Node) -> bool:
    """Whether the assertion fails if the value is missing."""
    subject = assertion.subject
    if assertion.relation == "truthy" and subject.key == value.key:
        return True
    looks_into_it = subject.kind in ("member", "index") and subject.owner.key == value.key
    return looks_into_it and rank(assertion) >= PARTIAL and truth(assertion.expected) is not False


def _may_fix_a_field(new: Assertion, old: Assertion) -> bool:
    """A partial match with a table is exact about each plain field that it names."""
    is_partial_match = new.relation == "has" and new.expected.kind == "table"
    is_plain_field = old.subject.kind == "member" and not old.expected.children
    return is_partial_match and is_plain_field and old.subject.key != new.subject.key


def _constants(value: Node) -> list[str]:
    """`holds` takes 1 for true and null for undefined, but an exact assertion does not."""
    return sorted(each.text for each in walk(value) if each.kind == "constant")


def part_of(whole: Assertion, subject: Node) -> Node | None:
    """The value that `whole` fixes for its own subject, or for a field or the length of it."""
    if subject.key == whole.subject.key:
        return whole.expected
    if subject.kind in ("index", "member") and (outer := part_of(whole, subject.owner)):
        return element(outer, subject.last if subject.kind == "index" else literal(subject.text))
    if is_call_to(subject, "len") and (outer := part_of(whole, subject.args[0])):
        return _length_of(outer)
    return None


def _length_of(value: Node) -> Node | None:
    if not is_literal(value) or value.kind == "table":
        return None
    found = items(folded(value))
    return literal(len(value.text if found is None else found))


def looks_through(outer: Node, inner: Node) -> list[str] | None:
    """The functions and fields that `outer` applies to `inner`, if it is built on it."""
    pending: list[tuple[Node, list[str]]] = [(outer, [])]
    while pending:
        node, path = pending.pop()
        if node.key == inner.key:
            return path
        if len(path) < _DEEPEST:
            longer = [*path, _name_of_step(node)]
            pending += [(each, longer) for each in node.children[:_MOST_OPERANDS]]
    return None


def _name_of_step(node: Node) -> str:
    if node.kind == "call":
        return node.callee.text
    is_slice = node.kind == "index" and node.last.kind == "slice"
    return "slice" if is_slice else node.text
