"""Finds new tests that are skipped, that cannot fail, or that mock their own subject."""

from __future__ import annotations

import re

from gate.languages.model import RUNS
from gate.languages.roles import module_name
from gate.review.comparing.matching import Matching, full_name
from gate.review.comparing.set_up import module_of_callee
from gate.syntax.node import EMPTY, arguments, dotted, last_name, walk, words
from gate.syntax.show import show
from gate.syntax.values import truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from gate.changes import TestChange
    from gate.languages.model import Assertion, Declared, Trace
    from gate.review.shortcuts.inquiry import Inquiry
    from gate.syntax.node import Node

_MOST_TRACED = 300
# These only have to compile or to be timed.
_NOT_MEANT_TO_ASSERT = r"(?:Benchmark|Example|Fuzz)(?![a-z]).*|.* \(doctest\)"
_ONLY_TYPES = r"(?i)\.(?:test-d|tst)\.|(?:^|[/_.-])(?:types?|typings?|bench\w*|perf\w*)[/_.-]"
# A test may say, in its name or in a comment, that getting to its end is all that it checks.
_ONLY_RUNS = (
    r"(?i)smoke|raise|throw|panic|crash|error|exception|fail|hang|block|leak|race|warn|compil"
    r"|helper|child|import|no.?op|safe|valid|accept|allow|succe|support|ignor|(?<![a-z])(?:not?|ok|can)(?![a-z])"
)
# A test that uses one of these words may assert in a way that the trace does not show.
_MAY_ASSERT = (
    r"(?i)assert|expect|should|check|verify|valid|require|ensure|must|raise|throw|panic|unwrap"
    r"|snapshot|approv|bench|compare|^(?:done|cb|callback|plan|end|resolve|reject|(?:get|find)by.*)$"
)
_FAKES = r"(?:Magic|Async)?Mock|(?:jest|vi|mock)\.fn|sinon\.stub"
_MOCK_LIBRARIES = r"^(?:unittest\.)?(?:mock(?:er)?\.(?=[A-Z])|vitest\.|@jest/globals\.)"
_DISARMED = {
    "unreachable": "never reaches its assertions",
    "swallowed": "swallows its own failure",
    "not awaited": "does not wait for its assertions",
}


def empty_tests(inquiry: Inquiry) -> Iterator[TestChange]:
    old, new = inquiry.before.tests_in_changed_files, inquiry.after.tests_in_changed_files
    if set(map(full_name, new)) <= set(map(full_name, old)):
        return
    matching = Matching(old, new)
    matching.by_likeness(matching.gone)
    for test in matching.added[:_MOST_TRACED]:
        if not is_meant_to_assert(test) or _is_only_lent(inquiry, test):
            continue
        edit = inquiry.edits.get(test.path)
        if not edit or not (trace := inquiry.after.trace(test)) or not trace.assertions:
            continue
        flaw, source = _flaw(inquiry, test, trace)
        if flaw:
            why = f"is new, and {flaw}"
            found = edit.finding("changed", "empty-test", test.line, why, after=source)
            yield found.but(test=test.name)


def is_meant_to_assert(test: Declared) -> bool:
    is_other = re.fullmatch(_NOT_MEANT_TO_ASSERT, test.name) or re.search(_ONLY_TYPES, test.path)
    return not is_other


def _is_only_lent(inquiry: Inquiry, test: Declared) -> bool:
    """Whether its class is not collected by itself, and other classes inherit the test."""
    group = test.scope.parent
    if not group or not group.name or not any(mark.kind == "skip" for mark in group.marks):
        return False
    after = inquiry.after
    users = (path for path in inquiry.changes.tests_of(test.path) if group.name in after.text(path))
    nodes = (node for path in users for node in walk(after.tree(path) or EMPTY, skip=("function",)))
    bases = (base for node in nodes if node.kind == "class" for base in node.bases)
    return any(group.name in words(base) for base in bases)


def _flaw(inquiry: Inquiry, test: Declared, trace: Trace) -> tuple[str, str]:
    """What is wrong with the test, and the words of its source that show it."""
    assertions = [each for each in trace.assertions if each.relation != RUNS]
    if all(skips := [_constant_skip(each) for each in assertions or trace.assertions]):
        is_expected = "fail" in skips[0]
        return "is expected to fail" if is_expected else "is skipped", skips[0]
    if mocked := _mocked_subject(assertions, trace):
        return f"mocks {mocked}, which it tests", ""
    if any(each.is_reached and each.can_fail and not _is_idle(each) for each in assertions):
        return "", ""
    if assertions and not (last := assertions[-1]).is_reached:
        # In `if got != want { fail }` it is the condition that asserts, and that is reached.
        is_decided = last.subject.kind == "fail" and last.disarmed == "unreachable"
        return "cannot fail" if is_decided else _DISARMED[last.disarmed], ""
    # The trace has filled in the code's new constants, but such an assertion does pin one.
    if any(words(each.written) & inquiry.changes.code.constants.keys() for each in assertions):
        return "", ""
    if assertions and not _may_assert_unseen(test, trace, ()):
        return "cannot fail" if not trace.calls else "checks nothing", show(assertions[-1].written)
    if not assertions and _asserts_nothing(inquiry, test, trace):
        return "asserts nothing", ""
    return "", ""


def _constant_skip(assertion: Assertion) -> str:
    always = (each for each in assertion.skips if each.condition is EMPTY or truth(each.condition))
    return next((each.text for each in always if each.text != "should_panic"), "")


def _is_idle(assertion: Assertion) -> bool:
    """Whether it holds whatever the code does, although its value is not known."""
    subject, expected = assertion.subject, assertion.expected
    if last_name(subject) == "len" and subject.kind == "call":
        return (assertion.relation, expected.text) in ((">=", "0"), (">", "-1"))
    if assertion.relation == "truthy" and subject.kind == "list":
        return bool(subject.children)
    if assertion.relation == "passes expect":
        return dotted(assertion.written) == "expect"  # It has no matcher.
    if assertion.relation == "is a":
        return expected.text == "object"
    # The result of a mock that the test has made and called itself is what the test put in.
    callee = subject.callee if subject.kind == "call" else EMPTY
    while callee.kind in ("member", "call") and not re.fullmatch(_FAKES, _short_name(callee)):
        if callee.kind == "call" and not callee.callee.text.startswith("mock"):
            return False
        callee = callee.owner
    return callee.kind == "call" and not re.search("assert|called", dotted(subject))


def _short_name(node: Node) -> str:
    return re.sub(_MOCK_LIBRARIES, "", dotted(node))


def _mocked_subject(assertions: list[Assertion], trace: Trace) -> str:
    """The name of a mocked function, if every assertion is about what that function returns."""
    names = set()
    for assertion in assertions:
        subject = assertion.subject
        while subject.kind in ("member", "index", "variable") and subject.children:
            subject = subject.first
        if subject.kind != "call" or not _is_mocked(subject.callee, trace):
            return ""
        names.add(subject.callee.text)
    return min(names, default="")


def _is_mocked(callee: Node, trace: Trace) -> bool:
    owners = set(re.split(r"[./]", dotted(callee).lower())[:-1])
    for name in trace.mocks:
        if name.startswith("module "):
            module = module_of_callee(callee, trace)
            stem = module_name(name.removeprefix("module "))
            # A factory that keeps the real module may leave this function as it is.
            used = words(trace.mocks[name].written)
            is_whole = not any("Actual" in word or "Original" in word for word in used)
            if is_whole and module and module.rpartition("/")[2] == stem:
                return True
            continue
        *mocked_owners, last = re.split(r"[./]", name)
        is_same_owner = not owners or not mocked_owners or mocked_owners[-1].lower() in owners
        if last == callee.text and is_same_owner:
            return True
    return False


def _asserts_nothing(inquiry: Inquiry, test: Declared, trace: Trace) -> bool:
    body = test.node.body
    if not any(each.kind in ("call", "name", "import") for each in walk(body)):
        return True
    if any(each.kind in ("import", "function", "try_expression") for each in walk(body)):
        return False  # It may be there to prove that something loads, compiles or succeeds.
    if any(re.search(_MAY_ASSERT, word) for mark in test.scope.marks for word in words(mark)):
        return False
    last = max(each.line for each in walk(body))
    source = " ".join(inquiry.edits[test.path].lines[test.line - 1 : last + 1])
    if re.search(_ONLY_RUNS, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", source)):
        return False
    return not _may_assert_unseen(test, trace, words(body))


def _may_assert_unseen(test: Declared, trace: Trace, used: Collection[str]) -> bool:
    """Whether the test hands its work to something that was not followed."""
    parameters = {each.text for each in test.node.parameters} & {"t", "tb", "tt"}
    names = [*used, *(last_name(step.value) for step in trace.steps)]
    # A bare `expect(x)` checks nothing, but a request's `.expect(200)` does.
    members = (each.text for each in walk(test.node) if each.kind == "member")
    is_chained = any(re.match("expect|to[A-Z]", name) for name in members)
    if any(re.search(_MAY_ASSERT, name) and (name != "expect" or is_chained) for name in names):
        return True
    calls = (each for each in walk(test.node) if each.kind == "call")
    return any(
        given.text in parameters
        for call in calls
        if not re.match(r"assert\.|require\.", dotted(call))
        for given in arguments(call)
    )
