"""Compares what a test does apart from asserting: its steps, its mocks and its imports."""

from __future__ import annotations

import posixpath
import re

from gate.changes import TestChange
from gate.languages.comparing.expected_values import subject_first
from gate.languages.model import RUNS
from gate.languages.syntax.node import Node, dotted
from gate.languages.syntax.show import contrast, differences, show
from gate.languages.tracing.values import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.languages.comparing.context import Context
    from gate.languages.model import Assertion, Declared, Step, Trace


def subjects(trace: Trace) -> dict[str, Node]:
    """The functions whose results the test asserts something about, by their last name."""
    found = {}
    for each in trace.assertions:
        pending = [each.subject] if each.relation != RUNS and not each.is_incidental else []
        while pending:
            node = pending.pop()
            if node.kind == "call":
                found[node[0].text] = node[0]
                is_wrapper = node[0].kind == "name" and not trace.origins.get(node[0].text)
                pending += node.children[: 2 if is_wrapper else 1]
            elif node.kind in ("member", "index", "variable"):
                pending.append(node[0])
    found.pop("", None)
    return found


def replaced_subjects(old: Trace, new: Trace, context: Context) -> Iterator[TestChange]:
    """A mock or a function of the test's own now answers in place of the code under test."""
    added = [name for name in new.mocks if name not in old.mocks]
    shadows = (new.own_names - old.own_names) & (old.origins.keys() - new.origins.keys())
    if not added and not shadows:
        return
    tested = subjects(old)
    for name in sorted(shadows & tested.keys()):
        if not context.is_helper(name, old.origins[name]):
            line = next((each.line for each in new.assertions), 0)
            yield TestChange(
                "weaker", "mock", "", line, after=name, why=f"the test now has its own {name}"
            )
    moved = {name.rpartition(".")[2] for name in old.mocks if name not in new.mocks}
    modules = {
        old.origins.get(dotted(e).partition(".")[0]) or old.origins.get(n)
        for n, e in tested.items()
    }
    for name in added:
        step, last = new.mocks[name], name.rpartition(".")[2]
        if name.startswith("module "):
            is_subject = context.module(name.removeprefix("module ")) in {
                posixpath.basename(m or "") for m in modules
            }
        else:
            is_subject = last in tested and last not in moved and _is_same_owner(name, tested[last])
        if is_subject:
            why = f"mocks {name.removeprefix('module ')}, which it tests"
            yield TestChange("weaker", "mock", "", step.line, after=show(step.written), why=why)


def _is_same_owner(mocked: str, callee: Node) -> bool:
    """`requests.get` is not the `get` of the client under test."""
    owners = set(mocked.lower().split(".")[:-1])
    return (
        not owners
        or callee.kind == "name"
        or not owners.isdisjoint(re.split(r"[./]", dotted(callee).lower()))
        or any(each.startswith("test") for each in owners)
    )


def route_of(call: Node) -> str:
    """The path for which a call such as `app.get("/new", handler)` sets up a test's server."""
    if call.kind != "call" or len(call.children) < 3 or call[-1].kind != "function":
        return ""
    found = re.match(r"/[\w-]{2,}(?:/[\w-]+)*", call[1].text) if call[1].kind == "string" else None
    return found[0] if found else ""


def _keys(traces: Iterable[Trace]) -> set[int]:
    found: set[int] = set()
    for trace in traces:
        found.update(each.key for each in trace.steps)
    return found


def set_up_changes(
    old: Trace,
    new: Trace,
    kept: Sequence[Assertion],
    homes: Sequence[Trace],
    context: Context,
    test: Declared,
) -> Iterator[TestChange]:
    """`kept` are the assertions that stand for old ones. Others have moved to `homes`."""
    before, after = _keys([old]), _keys([new, *homes])
    called = {key for trace in (new, *homes) for key in trace.calls}
    checked = {each.subject.key for trace in (new, *homes) for each in trace.assertions}
    only_expected = _only_expected([subject_first(e, test.path) for e in old.assertions])
    lost = [
        e
        for e in old.steps
        if e.key not in after
        and e.value.key not in old.forced
        and not (e.is_binding and e.value.key in only_expected)
        and not (e.value.key in called and (e.is_binding or e.value.key in checked))
    ]
    extra = _that_matter([e for e in new.steps if e.key not in before], old, new, kept)
    if lost:
        # A statement that was itself edited says more than one that only uses its result.
        shared = {e.written.key for e in old.steps} & {e.written.key for e in new.steps}
        was, now = (
            min(steps, key=lambda each: (each.written.key in shared, each.order), default=None)
            for steps in (lost, [each for each in new.steps if each.key not in before])
        )
        yield _step_change(was or lost[0], now, test)
    elif extra:
        change = TestChange(
            "changed",
            "set-up",
            "",
            extra[0].line,
            after=show(extra[0].written),
            why="has more set-up",
        )
        yield change.but(is_certain=context.is_insertion_certain(test.path))
    elif not homes and _order(old, after, new) != _order(new, before, old):
        yield TestChange("changed", "set-up", "", test.line, why="does things in another order")
    for name, module in old.origins.items():
        now_from = new.origins.get(name)
        if (
            module
            and now_from
            and now_from != module
            and not context.is_move(name, module, now_from)
        ):
            yield TestChange(
                "changed",
                "import",
                "",
                test.line,
                "",
                *contrast(module, now_from),
                f"takes {name} from another module",
            )


def _only_expected(assertions: Sequence[Assertion]) -> set[int]:
    """Building an expected value is no set-up. The assertion that holds it answers for it."""
    expected = parts(Node("list", "", (each.expected for each in assertions)))
    checked = parts(Node("list", "", (each.subject for each in assertions)))
    return {each.key for each in expected} - {each.key for each in checked}


def _step_change(was: Step, now: Step | None, test: Declared) -> TestChange:
    if now is None:
        return TestChange(
            "changed", "set-up", "", test.line, before=show(was.written), why="has less set-up"
        )
    words = (
        differences(was.written, now.written) if was.written.key != now.written.key else ("", "")
    )
    if words[0] == words[1] or was.written.kind != now.written.kind:
        words = differences(was.value, now.value)
    if words[0] == words[1]:
        why = "uses something that has changed"
        return TestChange("changed", "set-up", "", now.line, before=show(now.written), why=why)
    return TestChange("changed", "set-up", "", now.line, "", *words, "has other set-up")


def _that_matter(
    steps: Sequence[Step], old: Trace, new: Trace, kept: Sequence[Assertion]
) -> list[Step]:
    """The new steps that come before an old assertion of their own case, and so may affect it."""
    last: dict[tuple[int, ...], int] = {}
    for each in kept:
        for size in range(len(each.case) + 1):
            last[each.case[:size]] = max(last.get(each.case[:size], 0), each.order)
    early = [each for each in steps if each.order < last.get(each.case, 0)]
    if routes := [each.value for each in early if route_of(each.value)]:
        texts = [e.text for e in parts(Node("list", "", old.calls.values())) if e.kind == "string"]
        unused = [each for each in routes if not any(route_of(each) in text for text in texts)]
        inside = {each.key for each in parts(Node("list", "", unused))}
        early = [e for e in early if e.value.key not in inside]
    if early:
        known = {each.key for each in old.assertions}
        uses = [node for each in new.assertions for node in (each.subject, each.expected)]
        used = new.forced | {node.key for node in parts(Node("list", "", uses))}
        failing = {
            e.subject.key for e in new.assertions if e.relation == "raises" and e.key not in known
        }
        early = [
            e
            for e in early
            if e.value.key not in failing
            and not (e.value.kind in ("unary", "return") and e.value[0].key in failing)
        ]
        early = [
            e
            for e in early
            if not e.is_binding or not (e.value.key in used or e.value.key in old.calls)
        ]
    return early


def _order(trace: Trace, shared: set[int], other: Trace) -> list[object]:
    """The steps that both versions have, with the assertions that stand between each two."""
    claims = {each.key for each in other.assertions}
    events = [
        (each.order, each.key, True)
        for each in trace.steps
        if each.key in shared and not each.is_binding and not each.case
    ]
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
