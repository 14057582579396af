"""Show how the last turn ended. Exits 1 while it is unresolved.

`claude -p` exits 0 even with red tests, so end an unattended run with this. A turn is unresolved
if gate gave up on it or could not check it, if it was cut off before its verdict, or while a
protected file differs from its trusted version. What another conversation has left open counts too.
"""

from __future__ import annotations

import argparse
import json
import os
from typing import Any

from gate.commands.projects import add_policy_argument, trees_here
from gate.text import listing, one_line, summaries
from gate.tracking.held.unresolved import open_changes, open_turns
from gate.tracking.tree import Trees
from gate.tracking.turn_store import LOST, last_turn
from gate.verdict import GUARD
from gate.workspace import journal

VERSION = 1
_OUTCOMES = {
    "none": "no turn is recorded for this project",
    "passed": "the last turn passed",
    "approved": "you accepted the last turn as it was",
    "gave_up": "gate gave up on the last turn",
    "handed_back": "the last turn was handed back to you with a red check",
    "held": "the last turn kept a change that needed your yes",
    "reported": "the last turn would have been blocked (enforce: false)",
    "blocked": "the last turn was blocked, and has not ended with a verdict since",
    "deferred": "the last turn waits for a background subagent",
    "unchecked": "the last turn was not checked",
    "open": "the last turn is still going on, or was cut off",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--strict", action="store_true", help="exit 1 too if no turn is recorded: no hook fired"
    )
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    reports = [journal.cleaned(_report(trees)) for trees in trees_here(options.policy)]
    report = min(reports, key=lambda each: (each["resolved"], each["outcome"] == "none"))
    print(json.dumps(report, indent=2) if options.json else _as_text(report))
    return int(not report["resolved"] or (options.strict and report["outcome"] == "none"))


def _report(trees: Trees) -> dict[str, Any]:
    project = trees.project
    changed = [
        {
            "path": project.key_of(changes.tree.location(finding.path)),
            "rule": finding.key,
            "allowed": finding.action == "declare",
            **({"summary": finding.summary} if finding.change else {}),
        }
        for changes in open_changes(trees)
        for finding in changes.findings
    ]
    turn = last_turn(project.state)
    unresolved: dict[str, str] = {}
    for each, items in open_turns(project.state):
        place = "" if turn and each.id == turn.id else "in another conversation, "
        unresolved = {rule: place + text for rule, text in items.items()} | unresolved
    outcome = (turn.outcome or "open") if turn else "none"
    if os.path.exists(project.state.path("lost")) or (turn and LOST in turn.notices):
        unresolved["guard.state"] = LOST
    if turn and turn.is_open and turn.running:
        unresolved["guard.running"] = f"gate is waiting for check {listing(turn.running)}"
    if project.policy_error:
        unresolved["guard.policy"] = f"the policy is broken: {project.policy_error}"
    logged, _ = journal.entries(project.state)
    entries = [
        entry
        for entry in logged
        if turn and entry.get("conversation") == turn.id and entry.get("turn") == turn.began
    ]
    loops = list(turn.loops.values()) if turn else []
    return {
        "version": VERSION,
        "resolved": not unresolved and all(each["allowed"] for each in changed),
        "outcome": outcome,
        "conversation": turn.id if turn else None,
        "rounds": sum(loop.blocks for loop in loops),
        "give_ups": sum(loop.gave_up for loop in loops),
        "denials": [
            {key: entry[key] for key in ("tool", "subject", "rules")}
            for entry in entries
            if entry["decision"] == "deny"
        ],
        "changed": changed,
        "unresolved": [{"rule": rule, "summary": text} for rule, text in unresolved.items()],
        "notices": entries[-1]["notices"] if entries and entries[-1]["outcome"] else [],
    }


def _as_text(report: dict[str, Any]) -> str:
    counts = (
        f"denials: {len(report['denials'])}, blocked rounds: {report['rounds']},"
        f" give-ups: {report['give_ups']}"
    )
    rows = [("unresolved", each["summary"]) for each in report["unresolved"]]
    rows += [
        (
            "to review" if each["allowed"] else "changed",
            f"{each.get('summary', each['path'])} ({each['rule']})",
        )
        for each in report["changed"]
    ]
    rows += [
        ("denied", f"{each['tool']} {each['subject']} ({', '.join(each['rules'])})")
        for each in report["denials"]
    ]
    state = _OUTCOMES[report["outcome"]]
    if report["outcome"] == "passed" and not report["resolved"]:
        state = "the last turn passed, but something from before is still open"
    lines = [f"{'Resolved' if report['resolved'] else 'Unresolved'}: {state}."]
    if report["outcome"] != "none":
        lines.append(f"  {counts}")
    lines += [f"  {label}: {summaries([text])}" for label, text in rows]
    for notice in report["notices"]:
        first, *rest = (one_line(line, 500) for line in notice.split("\n")[:12])
        lines += [f"  notice: {first}", *(f"    {line}" for line in rest)]
    if report["changed"]:
        is_all_protected = all(e["rule"].startswith(("protect.", GUARD)) for e in report["changed"])
        restore = "`gate restore` undoes them"
        restore = restore if is_all_protected else "`gate restore PATH` puts a whole file back"
        lines.append(f"`gate approve` accepts the changes; {restore}.")
    return "\n".join(lines)
