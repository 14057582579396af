"""Compares what a test does apart from asserting: its steps, its mocks and its imports."""

from __future__ import annotations

import posixpath
import re

from gate.changes import TestChange
from gate.languages.framework import framework_of
from gate.languages.model import RUNS
from gate.languages.roles import module_name
from gate.review.comparing.differences import (
    has_other_value,
    lead_between_statements,
    leads_between,
)
from gate.review.comparing.expected_values import subject_first
from gate.review.comparing.pairs import pairs_by
from gate.syntax.node import EMPTY, Node, dotted, list_of
from gate.syntax.show import contrast, differences, show
from gate.syntax.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.languages.model import Action, Assertion, Declared, Trace
    from gate.review.comparing.context import ChangeContext


def subjects(trace: Trace) -> dict[str, Node]:
    """The functions whose results the test asserts something about, by their last name."""
    found = {}
    for each in trace.assertions:
        if each.relation == RUNS or each.is_incidental:
            continue
        pending = [each.subject]
        while pending:
            node = pending.pop()
            if node.kind in ("call", "member", "index", "variable"):
                pending.append(node.first)
            if node.kind == "call":
                found[node.callee.text] = node.callee
                is_built_in = node.callee.kind == "name" and not trace.origins.get(node.callee.text)
                if is_built_in:
                    pending += node.args[:1]
    found.pop("", None)
    return found


def module_of_callee(callee: Node, trace: Trace) -> str:
    """The module from which the test imports a function or its owner, or ""."""
    root = dotted(callee).partition(".")[0]
    return trace.origins.get(root) or trace.origins.get(callee.text) or ""


def replaced_subjects(old: Trace, new: Trace, context: ChangeContext) -> Iterator[TestChange]:
    """A mock or a function of the test's own now answers in place of the code under test."""
    added = [name for name in new.mocks if name not in old.mocks]
    shadows = (new.own_names - old.own_names) & (old.origins.keys() - new.origins.keys())
    if not added and not shadows:
        return
    tested = subjects(old)
    for name in sorted(shadows & tested.keys()):
        if not context.is_helper(name, old.origins[name]):
            line = next((each.line for each in new.assertions), 0)
            why = f"the test now has its own {name}"
            yield TestChange("weaker", "mock", "", line, after=name, why=why)
    moved = {name.rpartition(".")[2] for name in old.mocks if name not in new.mocks}
    modules = {posixpath.basename(module_of_callee(each, old)) for each in tested.values()}
    for name in added:
        step, last = new.mocks[name], name.rpartition(".")[2]
        if name.startswith("module "):
            is_subject = module_name(name.removeprefix("module ")) in modules
        else:
            is_subject = last in tested and last not in moved and _is_same_owner(name, tested[last])
        if is_subject:
            why = f"mocks {name.removeprefix('module ')}, which it tests"
            found = TestChange("weaker", "mock", "", step.line, after=show(step.written), why=why)
            yield found.but(leads=(lead_between_statements(EMPTY, step.written),))


def _is_same_owner(mocked: str, callee: Node) -> bool:
    """`requests.get` is not the `get` of the client under test."""
    owners = set(mocked.lower().split(".")[:-1])
    return (
        not owners
        or callee.kind == "name"
        or not owners.isdisjoint(re.split(r"[./]", dotted(callee).lower()))
        or any(each.startswith("test") for each in owners)
    )


def set_up_changes(
    old: Trace,
    new: Trace,
    kept: Sequence[Assertion],
    homes: Sequence[Trace],
    context: ChangeContext,
    test: Declared,
) -> Iterator[TestChange]:
    """`kept` are the assertions that stand for old ones. Others have moved to `homes`."""
    change = TestChange("changed", "set-up", "", test.line, is_minor=True, is_about_input=True)
    known = _keys_of_steps([old])
    fresh = [each for each in new.steps if each.key not in known]
    if lost := _lost_steps(old, [new, *homes], test.path):
        # A statement that was itself edited says more than one that only uses its result.
        unedited = {e.written.key for e in old.steps} & {e.written.key for e in new.steps}

        def priority(step: Action) -> tuple[bool, int]:
            return step.written.key in unedited, step.order

        pairs = pairs_by(lost, fresh, _what_is_done)
        if other_input := next((pair for pair in pairs if _has_other_input(*pair)), None):
            yield _step_change(change.but(is_minor=False), *other_input)
        else:
            first = min(fresh, key=priority, default=None)
            yield _step_change(change, min(lost, key=priority), first)
    elif extra := _that_matter(fresh, old, new, kept):
        change = change.but(line=extra[0].line, after=show(extra[0].written), why="has more set-up")
        change = change.but(leads=(lead_between_statements(EMPTY, extra[0].written),))
        yield change.but(is_certain=framework_of(test.path).INSERTIONS_MATTER)
    elif not homes and _order(old, new) != _order(new, old):
        yield change.but(why="does things in another order")
    for name, was in old.origins.items():
        now = new.origins.get(name)
        if was and now and now != was and not context.is_move(name, was, now, test.path):
            before, after = contrast(was, now)
            why = f"takes {name} from another module"
            found = TestChange("changed", "import", "", test.line, "", before, after, why)
            yield found.but(is_minor=name not in subjects(old))


def _keys_of_steps(traces: Iterable[Trace]) -> set[int]:
    return {each.key for trace in traces for each in trace.steps}


def _keys_within(values: Iterable[Node]) -> set[int]:
    return {each.key for each in parts(list_of(values))}


def _lost_steps(old: Trace, heirs: Sequence[Trace], path: str) -> list[Action]:
    done = _keys_of_steps(heirs)
    called = {key for trace in heirs for key in trace.calls}
    checked = {each.subject.key for trace in heirs for each in trace.assertions}
    # Building an expected value is no set-up. The assertion that holds it answers for it.
    claims = [subject_first(each, path) for each in old.assertions]
    only_expected = _keys_within(each.expected for each in claims)
    only_expected -= _keys_within(each.subject for each in claims)

    def is_still_done(step: Action) -> bool:
        value = step.value.key
        if step.key in done or value in old.forced:
            return True
        if step.is_binding:
            return value in only_expected or value in called
        return value in called and value in checked

    return [each for each in old.steps if not is_still_done(each)]


def _what_is_done(step: Action) -> tuple[str, str]:
    return step.value.kind, dotted(step.value.first if step.value.children else step.value)


def _has_other_input(was: Action, now: Action) -> bool:
    return has_other_value(was.value, now.value)


def _step_change(change: TestChange, was: Action, now: Action | None) -> TestChange:
    statements = lead_between_statements(was.written, now.written if now else EMPTY)
    if now is None:
        return change.but(before=show(was.written), why="has less set-up", leads=(statements,))
    change = change.but(leads=(*leads_between(was.value, now.value), statements))
    before = after = ""
    if was.written.key != now.written.key and was.written.kind == now.written.kind:
        before, after = differences(was.written, now.written)
    if before == after:
        before, after = differences(was.value, now.value)
    if before == after:
        why = "uses something that has changed"
        return change.but(line=now.line, before=show(now.written), why=why)
    return change.but(line=now.line, before=before, after=after, why="has other set-up")


def _that_matter(
    steps: Sequence[Action], old: Trace, new: Trace, kept: Sequence[Assertion]
) -> list[Action]:
    """The new steps that come before an old assertion of their own case, and so may affect it."""
    last: dict[tuple[int, ...], int] = {}
    for each in kept:
        for size in range(len(each.case) + 1):
            last[each.case[:size]] = max(last.get(each.case[:size], 0), each.order)
    # An old statement that runs for one more row is no new set-up.
    was, now = ({each.case for each in trace.assertions} for trace in (old, new))
    statements = {each.written.key for each in old.steps if each.case and len(now) > len(was)}
    fresh_steps = (each for each in steps if not (each.case and each.written.key in statements))
    early = [each for each in fresh_steps if each.order < last.get(each.case, 0)]
    if not early:
        return []
    known = {each.key for each in old.assertions}
    fresh = (each for each in new.assertions if each.key not in known)
    failing = {each.subject.key for each in fresh if each.relation == "raises"}
    sides = (side for each in new.assertions for side in (each.subject, each.expected))
    used = new.forced | _keys_within(sides) | old.calls.keys()

    def serves_an_assertion(step: Action) -> bool:
        value = step.value
        inner = value.first if value.kind in ("unary", "return") else value
        return bool(failing & {value.key, inner.key}) or (step.is_binding and value.key in used)

    return [each for each in early if not serves_an_assertion(each)]


def _order(trace: Trace, other: Trace) -> list[object]:
    """The steps that both versions have, with the assertions that stand between each two."""
    shared, claims = _keys_of_steps([other]), {each.key for each in other.assertions}
    steps = (each for each in trace.steps if each.key in shared and not each.is_binding)
    events = [(each.order, each.key, True) for each in steps if not each.case]
    events += [(e.order, e.key, False) for e in trace.assertions if e.key in claims and not e.case]
    found: list[object] = []
    between: set[int] = set()
    seen: set[int] = set()
    for _, key, is_step in sorted(events):
        if is_step:
            found += [between, key]
            between = set()
        elif key not in seen:
            between.add(key)
            seen.add(key)
    return found
