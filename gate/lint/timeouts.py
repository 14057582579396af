"""Finds events whose work may outlast their hook."""

from __future__ import annotations

from collections.abc import Iterator

from gate.hook_events import EVENTS, MARGIN
from gate.lint.project import LintedProject, Written
from gate.policy.diagnostic import Diagnostic
from gate.policy.schema import Check, Judge
from gate.policy.values import CHECK_EVENTS
from gate.tracking.settings_files import registered_seconds


def check_timeouts(project: LintedProject) -> Iterator[Diagnostic]:
    for event in (*CHECK_EVENTS, "PreToolUse"):
        checks = [each for each in project.written(Check) if _runs_on(each.rule, event)]
        judges = list(project.written(Judge)) if event == "Stop" else []
        # Checks run side by side, and then the judges in turn.
        steps: list[Written[Check | Judge]] = [*sorted(checks, key=_seconds)[-1:], *judges]
        needed = sum(map(_seconds, steps))
        registered = registered_seconds(project.root, project.environ, event)
        allowed = max((registered or EVENTS[event].timeout) - MARGIN, 0)
        if needed > allowed:
            message = f"{event} may need {needed:g} s, but its hook leaves gate {allowed:g} s"
            fix = f"lower a `timeout`, or raise the hook's to {needed + MARGIN:g} in the settings"
            yield max(steps, key=_seconds).warn(("timeout",), "over-time", message, fix)


def _runs_on(check: Check, event: str) -> bool:
    return bool(check.before) if event == "PreToolUse" else event in check.events


def _seconds(written: Written[Check | Judge]) -> float:
    return longest_seconds(written.rule)


def longest_seconds(rule: Check | Judge) -> float:
    """`quick`, each retry, and the run of older code under `tolerate` each get the time limit."""
    if isinstance(rule, Judge):
        return rule.timeout
    runs = 1 + rule.retries
    if rule.quick:
        runs += 1
    if rule.known_failures == "tolerate":
        runs += 1
    return rule.timeout * runs
