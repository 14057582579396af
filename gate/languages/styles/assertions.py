"""The shapes of an assertion.

assertEquals(1, total)                  classic
assertThat(total).isEqualTo(1)          fluent
assertThat(total, is(1))                with a matcher
total.ShouldBe(1)                       on the value itself
"""

from __future__ import annotations

import re

from gate.languages.framework import expects, padded
from gate.languages.model import FAIL, asserted, chained, claim, outcome_of
from gate.languages.styles.matchers import matched_by
from gate.languages.styles.vocabulary import (
    OPERATORS,
    as_margin,
    claimed,
    denied,
    is_known,
    method_call,
    relation_of,
    takes_no_value,
    values_given,
    word_of,
)
from gate.record import Record
from gate.syntax.node import EMPTY, Node, arguments, is_bare, option
from gate.syntax.values import pair

_HOLDERS = r"\w*Assert(?:ions|JUnit)?|BDDMockito|Should|Truth|TestCase|parent|super"
_CLASSIC = r"(?:assert|refute)(?:[_A-Z]\w*)?|should(?:Not)?Throw\w*"
_TAKES_A_MATCHER = r"to|not_to|to_not|should(?:_not|Not)?"
_ON_THE_VALUE = (
    r"(?:must|wont)_\w+|[sS]hould(?:Not)?(?:Be|Have|Contain|Equal|Throw|Start|End|Match)\w*"
)
# In a fluent chain, these say nothing of the subject.
_DESCRIBES = (
    r"as|describedAs|named|withFailMessage|overridingErrorMessage|be|Be|have|a|an|And|Which"
)
# These go on to a part of the subject, or to another view of it.
_NAVIGATES = (
    r"(?:extracting|flatExtracting|filteredOn|using|ignoring|comparing|with(?=\w*Compar)|as[A-Z])\w*"
    r"|first|last|element|get|map|prop|transform|cause|rootCause|json|\w+That"
)
_TOLERANCES = ("delta", "tolerance", "absoluteTolerance")
_TEXTS = ("string", "template")


class AssertionStyle(Record):
    """How the assertions of one language, or of one library, differ from the most common ones."""

    words: dict[str, str] = {}  # the relation of each word that means something else here
    # Patterns for the words whose classic form has the subject first, and for a chain's first name.
    subject_first: str = r"(?!)"
    starts_a_chain: str = r"(?!)"
    claims: str = (
        r".*"  # for the links of a chain. Any other link goes on to a part of the subject.
    )
    has_message_first: bool = False


def assertion_of(call: Node, style: AssertionStyle) -> Node | None:
    name = call.callee.text
    owner = EMPTY if is_bare(call.callee) or call.callee.kind != "member" else call.callee.owner
    is_held = is_bare(owner) and bool(re.fullmatch(_HOLDERS, owner.text))
    if found := _of_start(call, owner, is_held, style):
        return found
    if is_held or (owner is EMPTY and re.fullmatch(f"{_CLASSIC}|fail|flunk", name)):
        return _classic(call, style)
    if owner is EMPTY:
        return None
    subject = owner.value if owner.kind == "outcome" and owner.children else owner
    if re.fullmatch(_ON_THE_VALUE, name) or (name.startswith("should") and _takes_a_matcher(call)):
        return chained(_of_link(call, subject, style), outcome=outcome_of(subject))
    if fluent := _fluent_subject(owner):
        return _continued(call, *fluent, style)
    if re.fullmatch(r"assert[A-Z_]\w*", name) and not (is_bare(owner) and owner.text[:1].isupper()):
        # An object that checks itself, such as a response or a recording subscriber.
        found = claim(f"passes {name}", subject, pair(*values_given(call)))
        return chained(found, outcome=outcome_of(subject))
    return None


def fluent(subject: Node, is_negative: bool = False) -> Node:
    """The value of a chain so far, to which the next link adds its claim."""
    return outcome_of(subject, "fluent not" if is_negative else "fluent")


def _of_start(call: Node, owner: Node, is_held: bool, style: AssertionStyle) -> Node | None:
    name, given = call.callee.text, values_given(call)
    if name.lower() == "should" and owner is not EMPTY and not given:
        return chained(outcome=fluent(owner))
    is_start = re.fullmatch(style.starts_a_chain, name) or (is_held and name == "That")
    is_soft = name.startswith("assertThat") or (name == "that" and owner.kind == "call")
    if not ((is_start and (is_held or owner is EMPTY)) or is_soft):
        return None
    values = arguments(call)
    while values[1:] and values[-1].kind in _TEXTS:  # A message may follow, or come first.
        values.pop()
    if name in ("That", "assertThat") and values[1:]:
        subject, matcher = values[:2] if name == "That" else values[-2:]
        return matched_by(subject, matcher, style.words)
    if name == "That" and values:
        return asserted(values[0])
    error = Node("name", name.removeprefix("assertThat"))
    return chained(outcome=fluent(given[0] if given else error))


def _fluent_subject(owner: Node) -> tuple[Node, bool] | None:
    """The subject of the chain that `owner` is, and whether the next claim is denied."""
    names = []
    while owner.kind == "member":
        names.append(owner.text)
        owner = owner.owner
    if owner.kind != "outcome" or not owner.text.startswith("fluent"):
        return None
    subject = owner.value
    for name in reversed(names):
        if name != "not" and not re.fullmatch(_DESCRIBES, name):
            subject = Node("member", name, [subject], subject.line)
    return subject, ("not" in names) != owner.text.endswith("not")


def _continued(call: Node, subject: Node, is_negative: bool, style: AssertionStyle) -> Node:
    name, given = call.callee.text, values_given(call)
    if name == "not" and not given:
        return chained(outcome=fluent(subject, not is_negative))
    if name == "and" and given:
        return chained(outcome=fluent(given[0]))
    if re.fullmatch(_DESCRIBES, name) and (not given or name not in ("be", "Be")):
        return chained(outcome=fluent(subject, is_negative))
    if name in ("hasMessageThat", "message") and not given:
        return chained(outcome=fluent(Node("member", "message", [expects("", subject).subject])))
    if name == "isWithin" and given:
        return chained(outcome=fluent(Node("margin", "", [subject, given[0]])))
    if subject.kind == "margin" and given:
        return chained(
            claim("near", subject.first, given[0], subject.last), outcome=fluent(subject)
        )
    if name == "isThrownBy" and given:
        return chained(expects("raises", given[0], subject), outcome=fluent(given[0]))
    if re.fullmatch(_NAVIGATES, name) or not re.fullmatch(style.claims, name):
        return chained(outcome=fluent(method_call(subject, name, given), is_negative))
    found = _of_link(call, subject, style)
    return chained(denied(found) if is_negative else found, outcome=fluent(subject))


def _takes_a_matcher(call: Node) -> bool:
    return bool(re.fullmatch(_TAKES_A_MATCHER, call.callee.text) and arguments(call))


def _of_link(call: Node, subject: Node, style: AssertionStyle) -> Node:
    word, is_negative = word_of(call.callee.text)
    given = values_given(call)
    if _takes_a_matcher(call):
        found = matched_by(subject, given[0], style.words)
    elif word == "be" and given and given[0].kind == "string" and "must" in call.callee.text:
        found = _by_operator(subject, given)
    elif word == "be" and not arguments(call) and given:
        found = claim("is a", subject, given[0])
    else:
        found = claimed(word, subject, _without_reason(call, word, given, style), style.words)
    return denied(found) if is_negative else found


def _without_reason(call: Node, word: str, given: list[Node], style: AssertionStyle) -> list[Node]:
    """Where methods have capitals, a text after the values says why the claim should hold."""
    if not call.callee.text[:1].isupper() or not is_known(word):
        return given
    count = 0 if takes_no_value(word) else 1
    return [each for at, each in enumerate(given) if at < count or each.kind not in _TEXTS]


def _by_operator(subject: Node, given: list[Node]) -> Node:
    """The method to ask is given by its name, as in `assert_operator total, :<, 5`."""
    method, *others = given
    if method.text in OPERATORS and others:
        return claim(method.text, subject, others[0])
    return asserted(method_call(subject, method.text, others[:1]))


def _classic(call: Node, style: AssertionStyle) -> Node | None:
    name = call.callee.text
    if name.lower() in ("fail", "flunk"):
        return FAIL
    word, is_negative = word_of(name)
    given = _operands(call, word, style)
    if word in ("all", "multiple", "softly") and all(e.kind == "function" for e in given[1:]):
        return chained(outcome=Node("outcome")) if given and given[-1].kind == "function" else None
    if word in ("operator", "predicate") and given[1:]:
        found = _by_operator(given[0], given[1 : 3 if word == "operator" else 2])
    elif relation_of(word, style.words) == "raises" or word == "nothingraised":
        subject = next((e for e in given if e.kind == "function"), given[-1] if given else EMPTY)
        kinds = [each for each in given if each is not subject and each.kind not in _TEXTS]
        found = claimed(word, subject, kinds[:1], style.words)
    elif word == "be" and not arguments(call)[1:] and given[1:]:
        found = claim("is a", given[1], given[0])
    elif (not is_known(word) and word not in style.words) or not given:
        return None
    elif takes_no_value(word):
        found = claimed(word, _unwrapped(given[0]), [], style.words)
    else:
        first, second, third = padded(given, 3)
        if not re.fullmatch(style.subject_first, word):
            first, second = second, first
        takes_more = relation_of(word, style.words) in ("==", "~=", "near", "between")
        found = claimed(word, first, [second, third] if takes_more else [second], style.words)
    found = denied(found) if is_negative else found
    # One that checks a type or an absence gives the value back, as `assertNotNull` does.
    is_handed_on = found.kind == "assert" and word in (
        "null",
        "be",
        "type",
        "instance",
        "assignablefrom",
    )
    return (
        chained(found, outcome=outcome_of(given[0 if word == "null" else -1]))
        if is_handed_on
        else found
    )


def _operands(call: Node, word: str, style: AssertionStyle) -> list[Node]:
    """The values in their usual order, without a message that stands in front of them."""
    named = [option(call, name) for name in ("expected", "actual", *_TOLERANCES)]
    expected, *others = named
    unnamed = call.having(e for e in call.children if e.kind != "keyword" or e.text == "&")
    given = [*filter(None, [expected]), *values_given(unnamed), *filter(None, others)]
    count = 1 if takes_no_value(word) else 2
    if not style.has_message_first or len(given) <= count:
        return given
    has_margin = (
        len(given) == 3 and given[0].kind not in _TEXTS and as_margin(given[2]) is not EMPTY
    )
    return given if has_margin else given[1:]


def _unwrapped(condition: Node) -> Node:
    """A condition may be given as a function, as in `assertTrue { total > 0 }`."""
    return expects("", condition).subject if condition.kind == "function" else condition
