"""What the name of an assertion or a matcher claims.

Libraries spell one claim in many ways, such as `assertEquals`, `isEqualTo`, `must_equal` and
`ShouldBe`. Without the words that any of them has, few names are left.
"""

from __future__ import annotations

import re

from gate.languages.framework import by_name, expects, padded
from gate.languages.model import asserted, chained, claim, negated
from gate.record import Record
from gate.syntax.node import BLOCK, EMPTY, Node, call_of, is_plain_table, list_of, opposite
from gate.syntax.texts import STRINGS
from gate.syntax.values import FALSE, NULL, TRUE, length, literal, pair, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_LEADING = frozenset(
    {"assert", "refute", "should", "must", "wont", "be", "is", "are", "does", "has", "have"}
)
_FILLERS = frozenset({"to", "than", "of", "as", "an", "not", "async"})
_NEGATIONS = ("not", "refute", "wont")
_RELATIONS = by_name(
    {
        "==": "be equal equals eq eql strictequal arrayequals contentequals iterableequals"
        " sequenceequal containsexactlyelements containsexactlyelementsin structuralequal",
        "is": "same sameinstance thesameinstance",
        "~=": "equivalent matcharray equalignoringcase equalsignoringcase equalscanonicalizing"
        " equalcanonicalizing equalbycomparing equalignoringwhitespace equalsnoorder"
        " equalignoringnewlines equalnormalizingnewlines comparesequal",
        "near": "close indelta inepsilon approximately equalswithdelta equalwithdelta within",
        "contains": "contain contains include includes item items key keys"
        " containkey containskey containskeys"
        " containsstring stringcontainsstring stringcontains arrayhaskey substring member"
        " containsall containsatleast containssequence containssubsequence",
        "has": "arraysubset",
        "has some of": "containsany anymatch anysatisfy",
        "matches": "match matches matchesregularexpression regexp regex matchregex matchespattern"
        " containsmatch containspattern stringmatchesformat",
        "starts with": "startwith startswith stringstartswith",
        "ends with": "endwith endswith stringendswith",
        "is a": "a isa instance instanceof kind akind type instancetype exactlyinstance assignable"
        " assignablefrom",
        "in": "in one",
        ">": "greater after",
        ">=": "greaterorequal atleast",
        "<": "less before",
        "<=": "lessorequal atmost",
        "between": "between inrange",
        "counts": "size count length",
        "raises": "throw throws throwsexactly throwexactly throwsany throwsexception throwany"
        " raise raises raiseerror raiseexception fails failswith",
        # These take the items one by one.
        "all ==": "containsexactly",
        "all ~=": "containexactly containsexactlyinanyorder containsonly containsinanyorder",
    }
)
TYPES = ("array", "string", "int", "float", "numeric", "bool", "object", "callable", "iterable")
# These take no expected value.
_PROPERTIES = {
    **dict.fromkeys(("null", "nil", "nullvalue"), ("==", NULL)),
    "true": ("==", TRUE),
    "false": ("==", FALSE),
    "zero": ("==", literal(0)),
    "positive": (">", literal(0)),
    "negative": ("<", literal(0)),
    **dict.fromkeys(("empty", "emptystring"), ("counts", literal(0))),
    **dict.fromkeys(("single", "singleitem", "containsingle"), ("counts", literal(1))),
    **dict.fromkeys(("truthy", "present", "assert", "anything"), ("truthy", EMPTY)),
    **dict.fromkeys(("falsy", "falsey", "refute", "nullorempty", "blank"), ("falsy", EMPTY)),
    **{name: ("is a", Node("name", name)) for name in TYPES},
}
_MESSAGES = {
    **dict.fromkeys(("message", "withmessage"), "=="),
    **dict.fromkeys(("messagecontaining", "withmessagecontaining"), "contains"),
    **dict.fromkeys(("messagestartingwith", "withmessagestartingwith"), "starts with"),
    **dict.fromkeys(("messagematching", "withmessagematching"), "matches"),
}
_RAISES_NOTHING = ("throwanyexception", "nothingraised", "nothing")
TEXTS = (*STRINGS, "regex")
_MARGIN = r"(?i).*(?:delta|eps|tol|precision|margin).*|within\w*|offset|byLessThan|withPercentage"
OPERATORS = ("==", "!=", "<", "<=", ">", ">=")


class AssertionStyle(Record):
    """How the assertions of one language, or of one library, differ from the most common ones."""

    words: dict[str, str] = {}  # the relation of each word that means something else here
    has_message_first: bool = False
    # The others are patterns.
    subject_first: str = r"(?!)"  # the dotted names of the classic ones that take the subject first
    starts_a_chain: str = r"(?!)"
    claims: str = r".*"  # Any other link of a chain goes on to a part of the subject.


def word_of(name: str) -> tuple[str, bool]:
    """A name without the words that any assertion has, and whether it is negative."""
    if name in ("assert", "refute", "assert_not", *OPERATORS):
        return name.replace("assert_not", "refute"), False
    pieces = [each.lower() for each in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    is_negative = any(each in _NEGATIONS for each in pieces)
    if name.endswith("ToString"):
        return "tostring", is_negative
    pieces = [each for each in pieces if each not in _FILLERS]
    while pieces and pieces[0] in _LEADING:
        pieces.pop(0)
    return "".join(pieces) or "be", is_negative


def takes_no_value(word: str) -> bool:
    return word in _PROPERTIES


def is_known(word: str) -> bool:
    return any(word in table for table in (_RELATIONS, _PROPERTIES, _MESSAGES, _RAISES_NOTHING))


def relation_of(word: str, own: Mapping[str, str]) -> str:
    """`own` has the words that mean something else in one language."""
    return own.get(word) or _RELATIONS.get(word, "")


def values_given(call: Node) -> list[Node]:
    """Types come first, and the keyword arguments stand together in a table."""
    types = [each.last for each in call.args if each.kind == "type" and each.children]
    plain = [each for each in call.args if each.kind not in ("keyword", "type")]
    keywords = [each for each in call.args if each.kind == "keyword"]
    blocks = [each.value for each in keywords if each.text == BLOCK]
    named = (each for each in keywords if each.text != BLOCK)
    pairs = [Node("pair", "", [literal(each.text), each.value], each.line) for each in named]
    name = call.callee.text
    is_about_type = relation_of(word_of(name)[0], {}) in ("is a", "raises") or not plain
    table = [Node("table", "", pairs, pairs[0].line)] if pairs else []
    return [*(types if is_about_type else ()), *plain, *table, *blocks]


def as_margin(value: Node) -> Node:
    """The tolerance that an argument gives, or EMPTY if it is rather a message or an option."""
    if value.kind == "call" and value.args and re.fullmatch(_MARGIN, value.callee.text):
        return value.args[0]
    is_named = value.kind in ("name", "member") and re.fullmatch(_MARGIN, value.text)
    return value if is_named or value.kind == "number" else EMPTY


def claimed(word: str, subject: Node, given: Sequence[Node], own: Mapping[str, str]) -> Node:
    """A word that is not known still asserts something, which nothing else can stand for."""
    relation = relation_of(word, own)
    if word in OPERATORS:
        return claim(word, subject, *given[:1])
    if word in _RAISES_NOTHING:
        return denied(expects("raises", subject))
    if given and (found := _of_a_part(word, subject, given, own)):
        return found
    if word in _PROPERTIES and not relation:
        relation, value = _PROPERTIES[word]
        return _related(relation, subject, [value])
    if relation and (given or relation in ("raises", "all ==", "all ~=")):
        return _related(relation, subject, given)
    return claim(f"passes {word}", subject, pair(*given))


def _of_a_part(
    word: str, subject: Node, given: Sequence[Node], own: Mapping[str, str]
) -> Node | None:
    """Some words name a part of the subject, and what is claimed of that."""
    first, second = padded(given, 2)
    if word in _MESSAGES:
        return claim(_MESSAGES[word], message_of(subject), first)
    if (sized := re.fullmatch(r"(?:size|count|length)(\w+)", word)) and sized[1] in _RELATIONS:
        return claimed(sized[1], length(subject), given, own)
    if word == "containsentry":
        return claim("==", method_call(subject, "get", [first]), second)
    if word == "attributes" and is_plain_table(first):
        parts = ((method_call(subject, each.label.text), each.value) for each in first.children)
        return all_of([claim("==", *each) for each in parts])
    return claim("==", method_call(subject, "toString"), first) if word == "tostring" else None


def message_of(subject: Node) -> Node:
    return Node("member", "message", [expects("", subject).subject])


def lenient(meaning: Node) -> Node:
    """The same claim with an option such as `ignoreCase`."""
    is_exact = meaning.kind == "assert" and meaning.condition.text == "=="
    return claim("~=", *meaning.condition.children) if is_exact else meaning


def ignores_something(call: Node) -> bool:
    options = (each for each in call.args if each.kind == "keyword")
    return any(each.text.startswith("ignore") and truth(each.value) for each in options)


def denied(meaning: Node) -> Node:
    is_raising = meaning.kind == "expects"
    return claim("does not raise", meaning.subject) if is_raising else negated(meaning)


def all_of(meanings: Sequence[Node], kind: str = "and") -> Node:
    """One assertion that holds if each of these does, or with "or" if any does."""
    if len(meanings) == 1:
        return meanings[0]
    if any(each.kind != "assert" for each in meanings):
        return chained(*meanings, outcome=Node("outcome"))
    return asserted(Node(kind, "", (each.condition for each in meanings)))


def _related(relation: str, subject: Node, given: Sequence[Node]) -> Node:
    expected, extra = padded(given, 2)
    margin = as_margin(extra)
    if relation == "raises" or (relation == "is a" and subject.kind == "function"):
        values = [each for each in given if each.kind != "function"]
        kind = next((each for each in values if each.kind not in TEXTS), EMPTY)
        return expects("raises", subject, kind, next((e for e in values if e.kind in TEXTS), EMPTY))
    if relation in ("truthy", "falsy"):
        return asserted(subject if relation == "truthy" else opposite(subject))
    if relation == "counts":
        return claim("==", length(subject), expected)
    if relation == "between":
        return all_of([claim(">=", subject, expected), claim("<=", subject, extra)])
    if relation.startswith("all "):
        return claim(relation.removeprefix("all "), subject, list_of(given, expected.line))
    if relation == "in" and given[1:] and expected.kind != "list":
        return claim("in", subject, list_of(given, expected.line))
    if relation == "near":
        return claim("near", subject, expected, extra if margin is EMPTY else margin)
    if relation in ("==", "~=") and margin is not EMPTY:
        return claim("near", subject, expected, margin)
    if relation == "contains":
        return all_of([each for part in given for each in _contained(subject, part)])
    if relation in ("==", "~=") and expected.kind == "list" and not expected.children:
        return claim("==", length(subject), literal(0))
    if relation == "matches" and expected.kind in ("table", "list"):
        relation = "~="
    return claim(relation, subject, expected)


def _contained(subject: Node, part: Node) -> list[Node]:
    """To contain a table is to have its value under each of its keys."""
    if not (is_plain_table(part) and part.children):
        return [claim("contains", subject, part)]
    entries = ((Node("index", "", [subject, each.label]), each.value) for each in part.children)
    return [claim("==", *each) for each in entries]


def by_operator(subject: Node, given: list[Node]) -> Node:
    """The method to ask is given by its name, as in `assert_operator total, :<, 5`."""
    method, *others = given
    if method.text in OPERATORS and others:
        return claim(method.text, subject, others[0])
    return asserted(method_call(subject, method.text, others[:1]))


def method_call(owner: Node, name: str, given: Sequence[Node] = ()) -> Node:
    return call_of(Node("member", name, [owner], owner.line), given, owner.line)
