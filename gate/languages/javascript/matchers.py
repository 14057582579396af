"""The assertions of node:assert, jest, vitest, chai, ava and tap."""

from __future__ import annotations

import re

from gate.languages.framework import by_name, expects, padded
from gate.languages.model import asserted, claim, negated
from gate.syntax.node import EMPTY, Node, arguments, last_name, opposite, option
from gate.syntax.values import FALSE, TRUE, length, literal, number, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # It takes a matcher's word, its subject and what it is given.
    Words = Callable[[str, Node, list[Node]], Node | None]

# The matchers that jest and vitest bring themselves.
OWN_MATCHERS = (
    r"to(?:Be|Equal|StrictEqual|Contain(?:Equal)?|Match(?:Object|(?:Inline)?Snapshot)?|Throw(?:Error)?"
    r"|Be(?:CloseTo|Defined|Undefined|Null|NaN|Truthy|Falsy|InstanceOf|(?:Greater|Less)Than(?:OrEqual)?)"
    r"|Have(?:Length|Property|Been(?:Last|Nth)?Called(?:With|Times)?|(?:Last|Nth)?Returned\w*))"
)
# By name in lower case, without `to`, `be`, `have`, `is` and `not`.
_RELATIONS = by_name(
    {
        "==": "equal equals eq eql strictequal deepequal deepstrictequal strictsame"
        " matchinlinesnapshot",
        "~=": "same looseequal members samemembers",
        "has": "matchobject like has partialdeepstrictequal containsubset deepinclude hasstrict",
        "contains": "contain contains include includes containequal string",
        "matches": "match matches regex",
        "is a": "instanceof instanceOf a an typeof type",
        "in": "oneof",
        "near": "closeto approximately",
        ">": "greaterthan above gt",
        ">=": "greaterthanorequal least atleast gte",
        "<": "lessthan below lt",
        "<=": "lessthanorequal most atmost lte",
        "truthy": "ok truthy assert exist exists",
        "falsy": "falsy",
        "raises": "throw throws throwerror throwsasync rejects rejected rejectedwith",
    }
)
_CONSTANTS = {"true": TRUE, "false": FALSE}
_CONSTANTS |= {word: Node("constant", word) for word in ("null", "undefined")}
_ASSERT = r"(?:t|tap|t\.assert|assert|assert/strict|assert\.strict|t\.context\.assert)(?:\.\w+)?"
_NOT_ASSERTIONS = frozenset(
    {"test", "end", "plan", "after", "before", "teardown", "timeout", "context", "mock", "signal"}
)
_STARTS_A_CHAIN = r"expect|soft|poll|expectTypeOf|extend|configure"
_PRIMITIVES = ("number", "string", "constant")


def assertion_of(node: Node, name: str, more: Words | None = None) -> Node | None:
    """`more` reads the matchers that only one runner has."""
    parts = name.split(".")
    is_method = node.kind == "call" and node.callee.kind == "member" and name != "expect"
    if is_method and node.callee.text == "expect" and (found := _of_response(node)):
        return found
    if parts[0] in ("expect", "expectTypeOf") or "should" in parts[1:]:
        return _chained(node, more)
    if node.kind != "call":
        return None
    if name == "expectType" and len(node.args) > 1:
        return claim("is", *node.args[:2])
    if not re.fullmatch(_ASSERT, name) or parts[-1] in _NOT_ASSERTIONS or name == "t":
        return None
    subject, *given = (*arguments(node), EMPTY)
    word, is_negative = _word(parts[-1] if parts[1:] and parts[-1] != "strict" else "ok")
    if parts[-1] in ("is", "not"):
        word = "equal"
    if word in ("error", "iferror"):
        word = "falsy"
    found = _matched(word, subject, given[:-1])
    if found is None:
        is_assert = "assert" in name or word == "snapshot"
        found = claim(f"passes {word}", subject, pair(*given[:-1])) if is_assert else None
    elif word in ("equal", "deepequal") and parts[-2:-1] == ["assert"]:
        found = claim("~=", *found.condition.children)
    return found and _finished(found, is_negative)


def _of_response(call: Node) -> Node | None:
    """supertest's `request(app).get("/").expect(200).expect("Allow", "GET")`."""
    owner = call.callee.owner
    given = [each for each in arguments(call) if each.kind not in ("function", "name", "given")]
    if owner.kind not in ("call", "outcome") or not arguments(call):
        return None
    response = owner.value.owner if owner.kind == "outcome" and owner.value.children else owner
    if not given:
        check = Node("list", "tuple", arguments(call))
        return claim("passes expect", Node("member", "whole", [response]), check)
    found = []
    if given[0].kind == "number":
        found.append(claim("==", Node("member", "status", [response]), given.pop(0)).condition)
    if given:
        part = Node("member", given[0].text.lower() if given[1:] else "body", [response])
        relation = "matches" if given[-1].kind == "regex" else "=="
        found.append(claim(relation, part, given[-1]).condition)
    return asserted(Node("and", "", found) if len(found) > 1 else found[0])


def _word(method: str) -> tuple[str, bool]:
    """A matcher's name without the words that every matcher has, and whether it is negative."""
    pieces = [each.lower() for each in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", method)]
    while pieces[1:] and pieces[0] in ("to", "be", "have", "been", "is", "does"):
        pieces.pop(0)
    return "".join(each for each in pieces if each != "not"), "not" in pieces


def _finished(found: Node, is_negative: bool) -> Node:
    if found.kind == "expects":
        return claim("does not raise", found.subject) if is_negative else found
    return negated(found) if is_negative else found


def _chained(node: Node, more: Words | None) -> Node | None:
    """`expect(x).not.toBe(1)`, `expect(x).to.be.true` or `x.should.equal(1)`."""
    given = list(node.args) if node.kind == "call" else []
    link, chain = node.callee if node.kind == "call" else node, []
    while link.kind == "member" and "should" not in chain:
        chain.append(link.text)
        link = link.owner
    if link.kind == "outcome":
        return None
    is_expect = link.kind == "call" and bool(re.fullmatch(_STARTS_A_CHAIN, last_name(link)))
    if chain[:1] in ([], ["expect"]) or not (is_expect or "should" in chain[1:]):
        return None
    if node.kind != "call" and re.match(r"to[A-Z]|eql?$|equal", chain[0]):
        return None  # The matcher is never called.
    subject = link if "should" in chain else next(iter(link.args), EMPTY)
    word, is_negative = _word(chain[0])
    is_negative ^= "not" in chain[1:]
    if "rejects" in chain[1:] and not word.startswith("throw"):
        subject = Node("member", "error", [subject])
    is_object = bool(given) and given[0].kind not in _PRIMITIVES
    if more and (found := more(word, subject, given)):
        return _finished(found, is_negative)
    if chain[0] == "toBe":
        found = claim("is" if is_object else "==", subject, *given[:1])
    elif chain[0] == "toEqual" and is_object:
        found = claim("~=", subject, given[0])
    else:
        found = _matched(word, subject, given, is_jest=chain[0] != "closeTo")
    return _finished(found or claim(f"passes {word}", subject, pair(*given)), is_negative)


def _matched(word: str, subject: Node, given: list[Node], is_jest: bool = False) -> Node | None:
    expected, extra = padded(given, 2)
    relation = _RELATIONS.get(word)
    if word in _CONSTANTS:
        return claim("==", subject, _CONSTANTS[word])
    if word == "defined":
        return claim("!=", subject, _CONSTANTS["undefined"])
    if word in ("length", "lengthof", "empty"):
        return claim("==", length(subject), literal(0) if word == "empty" else expected)
    if word == "property" and expected.kind == "string":
        field = Node("member", expected.text, [subject])
        if len(given) > 1:
            return claim("==", field, extra)
        return claim("!=", field, _CONSTANTS["undefined"])
    if word.startswith(("called", "lastcalled")):
        return _called(word, subject, given)
    if relation == "raises":
        return _raises(subject, expected, extra)
    if relation == "near":
        digits = 2 if extra is EMPTY else number(extra)
        if is_jest and digits is not None and abs(digits) < 99:
            extra = literal(10**-digits / 2)
        return claim("near", subject, expected, extra)
    if relation in ("truthy", "falsy"):
        return asserted(subject if relation == "truthy" else opposite(subject))
    if relation == "matches" and expected.kind in ("table", "list"):
        relation = "has"
    return claim(relation, subject, expected) if relation else None


def _called(word: str, mock: Node, given: list[Node]) -> Node:
    if word.endswith("with"):
        return claim("contains", Node("member", "calls", [mock]), pair(*given))
    count = Node("member", "callCount", [mock])
    if word == "called":
        return claim(">", count, literal(0))
    return claim("==", count, given[0] if given else literal(1 + word.endswith("twice")))


def _raises(subject: Node, expected: Node, extra: Node) -> Node:
    if expected.kind in ("string", "regex", "template"):
        return expects("raises", subject, EMPTY, expected)
    if expected.kind == "table":
        rest = [each for each in expected.children if each.label.text != "message"]
        kind = expected.having(rest) if rest else EMPTY
        return expects("raises", subject, kind, option(expected, "message") or EMPTY)
    kind = EMPTY if expected.text == "undefined" else expected
    return expects("raises", subject, kind, extra if extra.kind == "regex" else EMPTY)
