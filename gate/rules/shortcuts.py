"""`shortcuts`: green that is faked outside the tests. `gate.review.shortcuts` finds each kind."""

from __future__ import annotations

from gate.policy.globs import covers
from gate.rules.coverage import why_not_covered
from gate.rules.receipt.details import clause_of, summary_of
from gate.rules.table import say
from gate.text import one_line
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.policy.schema import Policy, Shortcuts
    from gate.rules.facts import FileFacts
    from gate.shell.analysis import Run
    from gate.verdict import Action


def on_files(policy: Policy, facts: FileFacts) -> list[Finding]:
    findings = []
    for rule in policy.shortcuts.values():
        for found in facts.review().shortcuts:
            change = found.but(level=facts.class_of(found))
            if change.level == "harmless":
                continue
            path, summary = change.path, summary_of(change)
            reason = say(policy, "shortcut", rule, path=one_line(path), detail=clause_of(change))
            action: Action = "hold" if change.level == "weaker" else "tell"
            finding = Finding("shortcuts", rule.name, action, reason, summary, path)
            findings.append(finding.but(change=change))
    return findings


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[Shortcuts, str]]:
    written = [path for path, is_written in paths.items() if is_written]
    for rule in policy.shortcuts.values():
        for path in written:
            if covers(rule, path):
                yield rule, f"what is added to {path} is judged at Stop, with the rest of the turn"
            elif why := why_not_covered(rule, path):
                yield rule, why
