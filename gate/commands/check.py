"""Give the Stop verdict without an agent, for a terminal or CI. Exits 1 if it would block.

Runs every Stop check, and reports protected files that the agent changed. With --base, the whole
branch is judged as one turn: the policy and the trusted files come from the merge base, so a
branch cannot loosen its own rules.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import sys
from pathlib import Path

from gate.commands.projects import add_policy_argument, sessions_here
from gate.engine.results import Assessment
from gate.errors import GateError
from gate.handlers.check import against_base, as_it_stands, session_at_base
from gate.policy.schema import Policy
from gate.text import listing, one_line, plain
from gate.tracking.project import ProjectOptions
from gate.verdict import Finding
from gate.workspace import system
from gate.workspace.scratch import ScratchFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="judge what changed since the merge base")
    parser.add_argument(
        "--allow",
        metavar="GLOB",
        action="append",
        default=[],
        help="with --base, accept the branch's changes to these files",
    )
    parser.add_argument(
        "--exact", action="store_true", help="with --base, start at REF itself, not the merge base"
    )
    # The GitHub Action gives gate a clean environment, and passes the job's in this JSON file.
    parser.add_argument("--environment", help=argparse.SUPPRESS)
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    system.raise_on_termination(GateError("stopped"))
    chosen = ProjectOptions(
        options.policy, by_hand=True, progress=_show if sys.stderr.isatty() else None
    )
    if options.base is not None:
        with ScratchFolder() as state:
            chosen = chosen.but(state_home=state)
            environ = _environment(options.environment)
            session, commit = session_at_base(
                os.getcwd(), options.base, environ, chosen, options.exact
            )
            found = against_base(session, commit, options.allow, options.policy)
            if allowed := list(session.trees.main.ledger().approved):
                print(f"Allowed: {listing(allowed, 20)}")
            return _report([(session.project.policy, found)], "add `--allow {}`")
    if options.exact:
        raise GateError("--exact needs --base")
    if options.allow:
        raise GateError("--allow needs --base. Without it, accept a change with `gate approve`")
    sessions = sessions_here(options.policy, chosen)
    if trouble := "".join(session.project.policy_error for session in sessions):
        raise GateError(f"the policy is broken. See `gate lint`.\n{trouble}")
    if any(session.project.policy.judges for session in sessions):
        print("Judges are asked only with --base, which gives them a change to review.")
    assessed = [(session.project.policy, as_it_stands(session)) for session in sessions]
    return _report(assessed, "run `gate approve {}`")


def _environment(file: str | None) -> dict[str, str]:
    return dict(json.loads(Path(file).read_bytes()) if file else os.environ)


def _show(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def _for_a_person(policy: Policy, finding: Finding) -> str:
    """gate's own reasons speak to the agent. One that the policy gives is shown as it is."""
    rule = getattr(policy, finding.section, {}).get(finding.rule)
    if (rule and rule.reason) or not (finding.path or finding.detail):
        return finding.reason
    subject = finding.summary
    if finding.section == "protect" and not finding.change:
        subject = f"{one_line(finding.path)} is protected, and it changed"
    heading = f"{subject} ({one_line(finding.key)})"
    return f"{heading}\n{finding.detail}" if finding.detail not in ("", "it changes") else heading


def _report(assessed: list[tuple[Policy, Assessment]], how_to_accept: str) -> int:
    whole = Assessment([finding for _, found in assessed for finding in found.findings])
    failures, warnings = whole.having("deny", "hold"), whole.having("warn")
    for policy, found in assessed:
        for finding in found.having("deny", "hold"):
            print(plain(_for_a_person(policy, finding)), end="\n\n")
    for finding in warnings:
        print(f"Warning: {plain(finding.reason)}")
    for finding in whole.having("declare", "tell"):
        print(f"To review: {finding.summary} ({one_line(finding.key)})")
    labels = {each.key: "warned" for each in warnings} | {each.key: "FAILED" for each in failures}
    ran = [key for _, found in assessed for key in found.ran]
    for key in ran:
        print(f"{labels.get(key, 'ok'):7}{one_line(key)}")
    is_blocked = any(policy.enforce and found.having("deny", "hold") for policy, found in assessed)
    if path := next((each.path for each in failures if each.path), ""):
        print(f"If a change is meant, {how_to_accept.format(one_line(shlex.quote(path)))}.")
    if failures:
        rules = listing(sorted({finding.key for finding in failures}), 20)
        print(f"gate would block: {rules}{'' if is_blocked else ', but `enforce` is false'}.")
    else:
        print("gate has no objection." if ran else "gate has no objection. No check was due.")
    return int(is_blocked)
