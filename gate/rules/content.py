"""`content`: regular expressions on the lines that the agent adds."""

from __future__ import annotations

import re
from collections import Counter

from gate.policy.globs import covers
from gate.rules.coverage import secret_rule, why_not_covered
from gate.rules.table import question, say
from gate.text import one_line, redact
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.policy.schema import ContentRule, Policy
    from gate.rules.facts import FileFacts
    from gate.shell.analysis import Run
    from gate.verdict import Action

_MOST_A_FILE = 3


def rules_for(policy: Policy, path: str, ignore_case: bool = False) -> list[ContentRule]:
    rules = [rule for rule in policy.content.values() if covers(rule, path, ignore_case)]
    return [] if rules and secret_rule(policy, path, ignore_case) else rules


def _lines(data: bytes | None) -> list[str]:
    if not data or b"\0" in data:
        return []
    return [line.rstrip("\r") for line in data.decode("utf-8-sig", "replace").split("\n")]


def judge(
    policy: Policy,
    files: Mapping[str, tuple[bytes | None, bytes | None]],
    ignore_case: bool,
    is_made: bool = False,
) -> list[Finding]:
    """`files` holds each one's content before and after. A moved or indented line is not added."""
    added = {}
    removed: Counter[str] = Counter()
    for path, (old, new) in files.items():
        spare = Counter(line.strip() for line in _lines(old))
        added[path] = _not_in(spare, list(enumerate(_lines(new), 1)))
        removed.update(spare)
    findings = []
    for path, numbered in added.items():
        new_lines = _not_in(removed, numbered)
        for rule in rules_for(policy, path, ignore_case):
            patterns = [re.compile(pattern) for pattern in rule.adds]
            hits = [
                (number, line)
                for number, line in new_lines
                if any(pattern.search(line) for pattern in patterns)
            ]
            action = _action_once_made(rule, files[path][0]) if is_made else rule.action
            for hit in hits[:_MOST_A_FILE]:
                findings.append(_finding(policy, rule, action, path, hit))
    return findings


def _not_in(pool: Counter[str], numbered: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The lines that `pool` cannot account for. Uses up those that it can."""
    left = []
    for number, line in numbered:
        if pool[line.strip()] > 0:
            pool[line.strip()] -= 1
        else:
            left.append((number, line))
    return left


def _action_once_made(rule: ContentRule, before: bytes | None) -> Action:
    """The user was asked before an edit, and is only told of a line that came another way.

    So they are of one that may be old, in a file whose earlier text gate does not have.
    """
    return "warn" if rule.action == "ask" or b"\0" in (before or b"") else rule.action


def _finding(
    policy: Policy, rule: ContentRule, action: Action, path: str, hit: tuple[int, str]
) -> Finding:
    number, line = hit
    shown, text = one_line(path), redact(one_line(line.strip()))
    reason = say(policy, "content", rule, action, path=shown, line=number, text=text)
    asked = question(policy, "content", rule, path=shown, line=number, text=text)
    summary = f"{shown}:{number} breaks rule {rule.name}"
    return Finding("content", rule.name, action, reason, summary, path, text, question=asked)


def on_files(policy: Policy, facts: FileFacts) -> list[Finding]:
    files = {each.path: (each.before, each.after) for each in facts.held_changes()}
    return judge(policy, files, facts.ignore_case, is_made=True)


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[ContentRule, str]]:
    written = [path for path, is_written in paths.items() if is_written]
    for rule in policy.content.values():
        for path in written:
            if covers(rule, path):
                yield rule, "no added line is known to match"
            elif why := why_not_covered(rule, path):
                yield rule, why
