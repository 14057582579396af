"""Give the Stop verdict without an agent, for a terminal or CI. Exits 1 if it would block.

Runs every Stop check, and reports protected files that the agent changed. With --base, the whole
branch is judged as one turn: the policy and the trusted files come from the merge base, so a
branch cannot loosen its own rules.
"""

from __future__ import annotations

import argparse
import os
import sys

from gate.commands.projects import add_policy_argument, open_session, projects_here
from gate.errors import GateError
from gate.runtime import unattended
from gate.runtime.inquiry import Inquiry
from gate.runtime.project import Options
from gate.runtime.trials import scratch_folder
from gate.text import one_line, plain
from gate.workspace import system


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="judge what changed since the merge base")
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    system.raise_on_termination(GateError("stopped"))
    chosen = Options(options.policy, by_hand=True, progress=_show if sys.stderr.isatty() else None)
    if options.base:
        with scratch_folder() as state:
            chosen = chosen.but(state_home=state)
            return _report(unattended.against_base(os.getcwd(), options.base, os.environ, chosen))
    session = open_session(projects_here(options.policy, chosen)[0])
    if session.project.trouble:
        raise GateError(f"the policy is broken. See `gate lint`.\n{session.project.trouble}")
    return _report(unattended.as_it_stands(session))


def _show(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def _report(inquiry: Inquiry) -> int:
    failures = inquiry.having("deny")
    for finding in failures:
        print(plain(finding.reason), end="\n\n")
    for finding in inquiry.having("warn"):
        print(f"Warning: {plain(finding.reason)}")
    for finding in inquiry.having("declare"):
        print(f"To review: {finding.summary} ({one_line(finding.key)})")
    failed = {finding.key for finding in failures}
    for key in inquiry.ran:
        is_warned = any(finding.key == key for finding in inquiry.having("warn"))
        print(f"{'FAILED' if key in failed else 'warned' if is_warned else 'ok':7}{one_line(key)}")
    is_blocked = bool(failures) and inquiry.policy.enforce
    if failures:
        ending = "" if is_blocked else ", but `enforce` is false"
        print(f"gate would block: {one_line(', '.join(sorted(failed)), 1000)}{ending}.")
    else:
        print(
            "gate has no objection." if inquiry.ran else "gate has no objection. No check was due."
        )
    return int(is_blocked)
