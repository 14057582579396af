"""Whether an assertion that is still there still runs, and can still fail."""

from __future__ import annotations

from gate.changes import Lead, Spot, TestChange
from gate.languages.model import RUNS, retried
from gate.review.comparing.differences import (
    has_other_value,
    lead_between_statements,
    leads_between,
)
from gate.syntax.node import EMPTY, Node, is_call_to, operands_of
from gate.syntax.show import contrast, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import Assertion, Trace

CANNOT_FAIL = "an assertion can no longer fail"
_DISARMED = {
    "unreachable": "an assertion is never reached",
    "swallowed": "an assertion's failure is swallowed",
    "not awaited": "an assertion is not awaited",
}
# These marks say when a test runs, where the others say when it is skipped.
_RUNS_IF = ("cfg", "//go:build", "if", "skipUnless", ".runIf")


def condition_change(old: Assertion, new: Assertion, trace: Trace) -> Iterator[TestChange]:
    """`trace` is the one that holds the new assertion."""
    if not old.is_reached:
        return
    change = TestChange("changed" if old.is_incidental else "weaker", "", "", new.line)
    change = change.but(is_minor=old.is_incidental)
    if skipped := _skip_change([*old.skips, *_skips_for_old_guards(old, new)], new.skips):
        yield skipped
    elif not new.is_reached:
        words = show(old.written) if old.relation != RUNS else ""
        kind = "swallowed" if new.disarmed == "swallowed" else "unreachable"
        leads = (lead_between_statements(old.written, EMPTY),) if words else ()
        yield change.but(kind=kind, before=words, why=_DISARMED[new.disarmed], leads=leads)
    elif old.can_fail and not new.can_fail:
        before, after = contrast(show(old.written, 500), show(new.written, 500))
        change = change.but(kind="always-true", why=CANNOT_FAIL)
        statements = lead_between_statements(old.written, new.written)
        change = change.but(leads=(statements, *leads_between(old.subject, new.subject)))
        yield change.but(before=before, after=after if after != before else "")
    elif any(not _was_a_skip(each, old) for each in _missing(new.guards, old.guards)):
        yield _guard_change(change, old, new, trace)


def _skips_for_old_guards(old: Assertion, new: Assertion) -> list[Node]:
    """A test that returned early on a condition loses nothing if it is now skipped on it."""
    guards = (each for each in old.guards if each.children)
    idle = {_question(each.condition, each.kind == "unless") for each in guards}
    return [each for each in new.skips if _question(each.condition, True) in idle]


def _was_a_skip(guard: Node, old: Assertion) -> bool:
    """Nor does a test lose anything if it now passes over what it was skipped for."""
    ran_if = {_question(each.condition, False) for each in old.skips}
    return bool(guard.children) and _asked_by(guard) in ran_if


def _guard_change(change: TestChange, old: Assertion, new: Assertion, trace: Trace) -> TestChange:
    added, removed = _missing(new.guards, old.guards), _missing(old.guards, new.guards)
    is_narrower = len(added) > len(removed) or _grows(removed[0], added[0], "and")
    if is_narrower and not _has_other_branch(new, added[0], trace):
        why = "an assertion now runs only sometimes"
        leads = (Lead(None, _spot_of(added[-1]), is_sure=True),)
        return change.but(kind="conditional", after=f"if {show(added[-1])}", why=why, leads=leads)
    was = f"if {show(removed[0], 500)}" if removed else ""
    before, after = contrast(was, f"if {show(added[0], 500)}")
    why = "has another condition"
    change = TestChange("changed", "condition", "", new.line, "", before, after, why)
    lead = Lead(_spot_of(removed[0]) if removed else None, _spot_of(added[0]))
    # A condition that is written as it was only follows the set-up that it asks about.
    is_minor = old.is_incidental or (bool(removed) and not has_other_value(removed[0], added[0]))
    return change.but(leads=(lead,), is_minor=is_minor)


def _spot_of(guard: Node) -> Spot:
    return Spot(guard.line, "")


def _question(condition: Node, answer: bool) -> tuple[int, bool]:
    """A condition without its negations, and the answer that is wanted of what is left."""
    if condition.kind == "not":
        return _question(condition.operand, not answer)
    if is_call_to(condition, "cfg!"):
        return _question(Node("name", show(condition.args[0], 500)), answer)
    if condition.kind == "name" and condition.text.startswith("not("):
        return _question(Node("name", condition.text[4:-1]), not answer)
    return condition.key, answer


def _missing(these: Sequence[Node], among: Sequence[Node]) -> list[Node]:
    known = set(map(_key_of, among))
    return [each for each in these if _key_of(each) not in known]


def _key_of(guard: Node) -> int:
    return guard.condition.key if guard.children else guard.key


def _grows(old: Node, new: Node, kind: str) -> bool:
    """Whether the new guard or skip has another operand of an `and` or an `or`."""
    if not old.children or not new.children:
        return False
    return _gains(old.condition, new.condition, "or" if new.kind == "unless" else kind)


def _gains(was: Node, now: Node, kind: str) -> bool:
    """The operand may be gained at any depth. Under a `not`, the two kinds change places."""
    other = "and" if kind == "or" else "or"
    if was.kind == now.kind == "not":
        return _gains(was.operand, now.operand, other)
    if _operand_keys(was, kind) < _operand_keys(now, kind):
        return True
    if was.kind not in ("and", "or") or not was.is_shaped_like(now):
        return False
    pairs = [(a, b) for a, b in zip(was.children, now.children, strict=True) if a.key != b.key]
    return bool(pairs) and all(_gains(a, b, kind) for a, b in pairs)


def _operand_keys(condition: Node, kind: str) -> set[int]:
    return {each.key for each in operands_of(condition, kind)}


def is_other_branch(one: Node, other: Node) -> bool:
    """Whether these marks come from the two branches of one `if` around tests."""
    if not (one.kind == other.kind == "skip" and one.text == other.text == "if"):
        return False
    return _question(one.condition, True) == _question(other.condition, False)


def _has_other_branch(new: Assertion, guard: Node, trace: Trace) -> bool:
    """Whether the test asserts something when the condition goes the other way."""
    if not guard.children:
        return False
    key, answer = _asked_by(guard)
    others = (each for each in trace.assertions if each.is_sound and each is not new)
    guards = (each for other in others for each in other.guards if each.children)
    return (key, not answer) in map(_asked_by, guards)


def _asked_by(guard: Node) -> tuple[int, bool]:
    return _question(guard.condition, guard.kind == "when")


def _skip_change(old: Sequence[Node], new: Sequence[Node]) -> TestChange | None:
    added = _missing(new, old)
    if not added or any(each.condition is EMPTY for each in old):
        return None
    removed = _missing(old, new)
    always = next((each for each in added if each.condition is EMPTY), None)
    mark = always or added[-1]
    before, after = contrast(_words(removed[0]) if removed else "", _words(mark))
    change = TestChange("weaker", "skip", "", mark.line, "", before, after)
    if not (always or len(added) > len(removed) or _grows(removed[0], mark, "or")):
        return change.but(level="changed", kind="condition", why="is skipped on another condition")
    if mark.condition.key == retried("", 0).condition.key:
        return change.but(after=mark.text, why="is now tried again when it fails")
    if ", which " in mark.text:  # No mark in the source shows it, so it is said in words.
        return change.but(before="", after="", why=f"no longer runs in {mark.text}")
    is_failure = "fail" in mark.text.lower() or "panic" in mark.text
    return change.but(why="is now expected to fail" if is_failure else "is now skipped")


def _words(mark: Node) -> str:
    if mark.condition is EMPTY:
        return mark.text
    if mark.text in _RUNS_IF and mark.condition.kind == "not":
        return f"{mark.text} {show(mark.condition.operand, 500)}"
    link = "" if mark.text.lower().endswith(("if", ":")) else "if "
    return f"{mark.text} {link}{show(mark.condition, 500)}"
