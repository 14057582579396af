"""`protect`: may this file change in this way? One answer serves before a call and after it."""

from __future__ import annotations

import re

from gate.changes import EXPLAINABLE, NEW_EXPECTATIONS, FileChange, Harness
from gate.policy.globs import covers, first_match
from gate.rules.coverage import (
    may_be_harness,
    protect_rules,
    review_rules,
    secret_rule,
    why_not_covered,
)
from gate.rules.facts import Change
from gate.rules.table import question, say
from gate.runners.table import is_test_file
from gate.text import one_line
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.changes import Level, TestChange
    from gate.event import Call
    from gate.policy.schema import Check, Policy, ProtectRule
    from gate.review.harness.check import Mode
    from gate.rules.facts import FileFacts
    from gate.shell.analysis import Run
    from gate.verdict import Action

_STRENGTH = ("warn", "declare", "ask", "deny")
_ACTIONS: dict[str, Action] = {
    "locked": "deny",
    "additions": "deny",
    "ask": "ask",
    "report": "declare",
}
_WHY_IT_PASSES = {
    "review": "it is under review, so only an edit that makes the tests check less is asked about",
    "additions": "it takes additions, so only a change to what is there is denied",
    "report": "the change is allowed, and must be declared at Stop",
}
_TEMPLATE = r"(?i)(^|[._-])(example|sample|template|tmpl|dist|defaults?)([._-]|$)"


def rules_over_tests(
    policy: Policy, runner: str, paths: list[str], ignore_case: bool
) -> list[ProtectRule]:
    """List the rules that protect at least one of the runner's test files."""
    tests = [path for path in paths if is_test_file(path, runner)]
    return [
        rule
        for rule in policy.protect.values()
        if not rule.secret and any(covers(rule, test, ignore_case) for test in tests)
    ]


def is_template(path: str) -> bool:
    """Whether the name is like `.env.example`, `env.sample` or `secrets.template.yaml`.

    A secret file that is not there yet may be made as a copy of such a file.
    """
    return bool(re.search(_TEMPLATE, path.rpartition("/")[2]))


def judge_read(policy: Policy, path: str, ignore_case: bool) -> Finding | None:
    rule = secret_rule(policy, path, ignore_case)
    return _finding(policy, rule, "secret", "deny", path, "it would be read") if rule else None


def judge(policy: Policy, change: Change, facts: FileFacts) -> Finding | None:
    """Return the strongest objection of any rule, so that the rules' order never matters.

    Mode `review` has its own functions, as it needs the other changes too.
    """
    findings = [
        _under(policy, rule, change, facts)
        for rule in protect_rules(policy, change.path, facts.ignore_case)
    ]
    is_strict = any(not rule.secret and rule.mode != "review" for rule in policy.protect.values())
    if change.is_known and is_strict and may_be_harness(policy, change.path):
        findings += [_as_harness(policy, harness, change, facts) for harness in facts.harnesses()]
    ranked = sorted(filter(None, findings), key=_rank)
    return ranked[-1] if ranked else None


def _rank(finding: Finding) -> tuple[int, str]:
    return _STRENGTH.index(finding.action), finding.rule


def _finding(
    policy: Policy,
    rule: ProtectRule,
    wording: str,
    action: Action,
    path: str,
    detail: str,
    case: str = "",
) -> Finding:
    shown = one_line(path)
    # A rule's own reason speaks of its own files, so it would mislead about the harness.
    source = None if wording == "harness" else rule
    values = {"rule": rule.name, "path": shown, "detail": detail}
    reason = say(policy, wording, source, case, **values)
    finding = Finding("protect", rule.name, action, reason, f"{shown} changed", path, detail)
    return finding.but(question=question(policy, wording, source, **values))


def _under(policy: Policy, rule: ProtectRule, change: Change, facts: FileFacts) -> Finding | None:
    if rule.secret and rule.mode in ("locked", "review"):
        return _finding(policy, rule, "secret", "deny", change.path, "it changes")
    if rule.mode not in ("additions", "review"):
        return _finding(policy, rule, rule.mode, _ACTIONS[rule.mode], change.path, "it changes")
    if rule.mode == "review" or not change.is_known:
        return None
    from gate.rules.receipt.details import clause_of

    # The later views cost more, so they are asked only while something is still refused.
    for view in ("held", "turn", "own"):
        found = [each for each in facts.classified(change, view) if each.level != "harmless"]
        refused = [each for each in found if each.is_certain]
        if not refused:
            break
    if refused:
        return _finding(policy, rule, "additions", "deny", change.path, clause_of(refused[0]))
    if not found:
        return None
    text = f"{change.path} has an addition that may affect other tests: {clause_of(found[0])}"
    text = one_line(text, 400)
    return Finding("protect", rule.name, "warn", text, text, change.path)


def _as_harness(
    policy: Policy, harness: tuple[Check, str, ProtectRule], change: Change, facts: FileFacts
) -> Finding | None:
    from gate.review.harness.compare import harness_change

    check, runner, rule = harness
    path = change.path
    if rule.mode == "review" or first_match(rule.except_, path, facts.ignore_case):
        return None
    way = Harness(runner, check.cwd, check.run)
    mode: Mode = "additions" if rule.mode == "additions" else "locked"
    details = [
        harness_change(FileChange(path, before, change.after), facts, way, mode)
        for before in dict.fromkeys((facts.read(path), facts.before_own_additions(path)))
    ]
    if not all(details):
        return None
    return _finding(policy, rule, "harness", _ACTIONS[rule.mode], path, one_line(details[0], 300))


def reviewing_rule(policy: Policy, path: str, ignore_case: bool = False) -> ProtectRule | None:
    """Find the `review` rule that answers for a file.

    Tests also stand outside its paths, in the harness and inside source files. A test file that the
    paths leave out was left out on purpose.
    """
    from gate.languages.roles import is_test_path

    rules = sorted(review_rules(policy), key=lambda rule: rule.name)
    if covering := [rule for rule in rules if covers(rule, path, ignore_case)]:
        return covering[0]
    if is_test_path(path) and not may_be_harness(policy, path):
        return None
    return next((rule for rule in rules if not first_match(rule.except_, path, ignore_case)), None)


def before_edit(policy: Policy, change: Change, facts: FileFacts) -> list[Finding]:
    """Under `review`, a weakening that no later edit could make honest goes to the user."""
    if not change.is_known or not review_rules(policy):
        return []
    rule = reviewing_rule(policy, change.path, facts.ignore_case)
    if not rule:
        return []
    for view in ("held", "turn"):
        # The rest of the turn may yet explain what goes or moves, so Stop judges that.
        found = [each for each in facts.classified(change, view) if each.kind not in EXPLAINABLE]
        weaker = [each for each in found if _class_of(each, facts) == "weaker"]
        if not weaker:
            return []
    as_it_is = Change(change.path, facts.read_now(change.path), is_made=True)
    there = {each.key for each in facts.classified(as_it_is, "turn")}
    return [_reviewed(policy, rule, each, "ask") for each in weaker if each.key not in there]


def on_files(policy: Policy, facts: FileFacts) -> list[Finding]:
    """Judge the finished work under `review`. `judge` has answered for the other modes."""
    if not review_rules(policy):
        return []
    findings = []
    for change in facts.review().tests:
        rule = reviewing_rule(policy, change.path, facts.ignore_case)
        if rule and (level := _class_of(change, facts)) != "harmless":
            action: Action = "hold" if level == "weaker" else "tell"
            findings.append(_reviewed(policy, rule, change.but(level=level), action))
    return findings


def _class_of(change: TestChange, facts: FileFacts) -> Level:
    level = facts.class_of(change)
    return "changed" if level == "weaker" and facts.is_own_draft(change) else level


def _reviewed(policy: Policy, rule: ProtectRule, change: TestChange, action: Action) -> Finding:
    from gate.rules.receipt.details import clause_of, summary_of

    case = "expectation" if change.kind in NEW_EXPECTATIONS else ""
    finding = _finding(policy, rule, "review", action, change.path, clause_of(change), case)
    return finding.but(summary=summary_of(change), detail="", change=change)


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[ProtectRule, str]]:
    for path, is_written in paths.items():
        for rule in policy.protect.values():
            if why := why_not_covered(rule, path):
                yield rule, why
            elif glob := first_match(rule.paths, path):
                if is_written:
                    why = _WHY_IT_PASSES.get(rule.mode, "this is no change to it")
                else:
                    why = "it is not written"
                yield rule, f"{path} matches `{glob.text}`, but {why}"
