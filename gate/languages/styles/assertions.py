"""Tells which shape of assertion a call has, if any.

| Shape               | Example                          |
|---------------------|----------------------------------|
| classic             | `assertEquals(1, total)`         |
| a chain             | `assertThat(total).isEqualTo(1)` |
| with a matcher      | `assertThat(total, is(1))`       |
| on the value itself | `total.ShouldBe(1)`              |
"""

from __future__ import annotations

import re

from gate.languages.model import asserted, chained, claim, outcome_of
from gate.languages.styles.chains import (
    claim_of_link,
    continued,
    fluent,
    subject_of_chain,
    takes_a_matcher,
)
from gate.languages.styles.classic import classic_assertion
from gate.languages.styles.matchers import matched_by
from gate.languages.styles.vocabulary import TEXTS, AssertionStyle, values_given
from gate.syntax.node import EMPTY, Node, arguments, is_bare
from gate.syntax.values import pair

_HOLDERS = r"\w*Assert(?:ions|JUnit)?|BDDMockito|Should|Truth|TestCase|parent|super"
_CLASSIC = r"(?:assert|refute)(?:[_A-Z]\w*)?|should(?:Not)?Throw\w*"
_ON_THE_VALUE = (
    r"(?:must|wont)_\w+|[sS]hould(?:Not)?(?:Be|Have|Contain|Equal|Throw|Start|End|Match)\w*"
)


def assertion_of(call: Node, style: AssertionStyle) -> Node | None:
    name = call.callee.text
    owner = EMPTY if is_bare(call.callee) or call.callee.kind != "member" else call.callee.owner
    is_held = is_bare(owner) and bool(re.fullmatch(_HOLDERS, owner.text))
    # TestNG's soft assertions are the methods of an object.
    is_held |= owner.kind == "call" and owner.callee.text == "SoftAssert"
    if found := _of_start(call, owner, is_held, style):
        return found
    if is_held or (owner is EMPTY and re.fullmatch(f"{_CLASSIC}|fail|flunk", name)):
        return classic_assertion(call, style)
    if owner is EMPTY:
        return None
    subject = owner.value if owner.kind == "outcome" and owner.children else owner
    if re.fullmatch(_ON_THE_VALUE, name) or (name.startswith("should") and takes_a_matcher(call)):
        return chained(claim_of_link(call, subject, style), outcome=outcome_of(subject))
    if chain := subject_of_chain(owner):
        return continued(call, *chain, style)
    if re.fullmatch(r"assert[A-Z_]\w*", name) and not (is_bare(owner) and owner.text[:1].isupper()):
        # An object that checks itself, such as a response or a recording subscriber.
        found = claim(f"passes {name}", subject, pair(*values_given(call)))
        return chained(found, outcome=outcome_of(subject))
    return None


def _of_start(call: Node, owner: Node, is_held: bool, style: AssertionStyle) -> Node | None:
    name, given = call.callee.text, values_given(call)
    if name.lower() == "should" and owner is not EMPTY and not given:
        return chained(outcome=fluent(owner))
    is_start = re.fullmatch(style.starts_a_chain, name) or (is_held and name == "That")
    is_soft = name.startswith("assertThat") or (name == "that" and owner.kind == "call")
    if not ((is_start and (is_held or owner is EMPTY)) or is_soft):
        return None
    values = arguments(call)
    while values[1:] and values[-1].kind in TEXTS:  # A message may follow, or come first.
        values.pop()
    if name in ("That", "assertThat") and values[1:]:
        subject, matcher = values[:2] if name == "That" else values[-2:]
        return matched_by(subject, matcher, style.words)
    if name == "That" and values:
        return asserted(values[0])
    error = Node("name", name.removeprefix("assertThat"))
    return chained(outcome=fluent(given[0] if given else error))
