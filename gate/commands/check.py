"""Give the Stop verdict without an agent, for a terminal or CI. Exits 1 if it would block.

Runs every Stop check, and reports protected files that the agent changed and what is untested. With
--base, the whole branch is judged as one turn: the policy and the trusted files come from the merge
base, so a branch cannot loosen its own rules.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from gate.commands import check_output
from gate.commands.check_output import Assessed, CheckReport
from gate.commands.projects import add_policy_argument, sessions_here
from gate.errors import GateError
from gate.handlers.check import against_base, as_it_stands, session_at_base
from gate.text import one_line
from gate.tracking.project import ProjectOptions
from gate.workspace import locate, system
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
    parser.add_argument("--format", choices=list(check_output.FORMATS), default="text")
    parser.add_argument("--summary", metavar="FILE", help="also write the report there as Markdown")
    # The GitHub Action gives gate a clean environment, and passes the job's in this JSON file.
    parser.add_argument("--environment", help=argparse.SUPPRESS)
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    system.raise_on_termination(GateError("stopped"))
    chosen = ProjectOptions(
        options.policy, by_hand=True, progress=_show if sys.stderr.isatty() else None
    )
    if options.base is None and options.exact:
        raise GateError("--exact needs --base")
    if options.base is None and options.allow:
        raise GateError("--allow needs --base. Without it, accept a change with `gate approve`")
    report = _of_tree(options, chosen) if options.base is None else _of_branch(options, chosen)
    if options.summary:
        markdown = check_output.as_markdown(report) + "\n"
        Path(options.summary).write_text(markdown, encoding="utf-8", errors="replace")
    print(check_output.FORMATS[options.format](report))
    return int(report.is_blocked)


def _of_branch(options: argparse.Namespace, chosen: ProjectOptions) -> CheckReport:
    with ScratchFolder() as state:
        chosen = chosen.but(state_home=state)
        environ = _environment(options.environment)
        session, commit = session_at_base(os.getcwd(), options.base, environ, chosen, options.exact)
        report = _with_changes(CheckReport([], "add `--allow {}`"), options)
        done = against_base(session, commit, options.allow, options.policy)
        report.assessed.append(Assessed(session.project.policy, done.results, done.found))
        return report.but(allowed=list(session.trees.main.ledger().approved))


def _of_tree(options: argparse.Namespace, chosen: ProjectOptions) -> CheckReport:
    sessions = sessions_here(options.policy, chosen)
    if trouble := "".join(session.project.policy_error for session in sessions):
        raise GateError(f"the policy is broken. See `gate lint`.\n{trouble}")
    if any(session.project.policy.judges for session in sessions):
        note = "Judges are asked only with --base, which gives them a change to review."
        print(note, file=sys.stdout if options.format == "text" else sys.stderr)
    report = _with_changes(CheckReport([], "run `gate approve {}`"), options)
    for session in sessions:
        done = as_it_stands(session)
        report.assessed.append(Assessed(session.project.policy, done.results, done.found))
    return report


def _with_changes(report: CheckReport, options: argparse.Namespace) -> CheckReport:
    """These are read before any check runs, since a check could change the files."""
    is_wanted = options.format != "text" or options.summary
    if not is_wanted or not locate.checkout_of(locate.real(os.getcwd())):
        return report
    from gate.commands.diff import reviewed

    folder, changes = reviewed(options.base, options.exact, options.allow, {})
    return report.but(folder=folder, changes=[e for e in changes if e.level != "harmless"])


def _environment(file: str | None) -> dict[str, str]:
    return dict(json.loads(Path(file).read_bytes()) if file else os.environ)


def _show(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)
