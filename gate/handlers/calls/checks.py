"""Runs the checks that belong to a call: before a command such as `git push`, or after an edit."""

from __future__ import annotations

import os

from gate import paths
from gate.engine.results import Checked
from gate.engine.turn import is_skipped
from gate.execution.check_process import RunRequest, run_requests
from gate.execution.checks import run_checks
from gate.execution.observed import observer_of
from gate.execution.spelling import told_command
from gate.handlers.session import Session
from gate.rules import checks
from gate.rules.commands import invokes
from gate.rules.coverage import concerns
from gate.rules.edited_file import takes_files
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.turns.work import work_since
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check
    from gate.shell.analysis import Analysis

# This holds the findings, and the keys of the checks that ran.
Reported = tuple[list[Finding], tuple[str, ...]]


def _reported(checked: list[Checked]) -> Reported:
    findings = [f for each in checked for f in (each.finding, *each.warnings) if f]
    return findings, tuple(f"checks.{each.name}" for each in checked if each.ran)


def _active(session: Session) -> list[Check]:
    rules = session.project.policy.checks.values()
    return [check for check in rules if not is_skipped(session.turn, "checks", check.name)]


def run_before(session: Session, analysis: Analysis) -> Reported:
    due: dict[str, dict[str, Check]] = {}
    for check in _active(session):
        for run in analysis.runs:
            if any(invokes(spec, run) for spec in check.before):
                due.setdefault(session.trees.holding(run.cwd or session.cwd).root, {})[
                    check.name
                ] = check
    checked = []
    for root, by_name in due.items():
        tree = session.trees.at(root)
        session.take_baseline(tree)
        ledger = sync(tree, Occasion(session.turn, abandons=session.own_calls()))
        work = work_since(tree, ledger, session.turn.baselines[root], session.turn)
        work.shell_folder = session.cwd
        # The lines that this run records will serve at Stop, if nothing changes until then.
        observer, wanted = observer_of(work, session.turn), list(by_name.values())
        checked += run_checks(
            work, wanted, session.turns, session.deadline(), observer, at_end=False
        )
    findings, ran = _reported(checked)
    note = "This command must wait until the check passes."
    return [f.but(reason=f"{note} {f.reason}") if f.action == "deny" else f for f in findings], ran


def run_after_edit(session: Session, edited: list[tuple[str, str]]) -> Reported:
    """Run the checks that follow an edit. `edited` holds each changed file's tree and path."""
    checked = []
    due = [check for check in _active(session) if "PostToolUse" in check.events]
    for tree in map(session.trees.at, dict.fromkeys(root for root, _ in edited)):
        inside = [
            path for root, path in edited if root == tree.root and not paths.is_absolute(path)
        ]
        there = [path for path in inside if os.path.isfile(tree.location(path))]
        # They run one after another, since two formatters must not rewrite one file at once.
        for check in due:
            if files := tuple(path for path in there if concerns(check, path)):
                request = RunRequest(check, tree, edited=files)
                [outcome] = run_requests([request], session.deadline())
                command = told_command(tree, check, session.cwd, files)
                known = checks.Circumstances(command, list(files), takes_files(check.run))
                finding = checks.judge(session.project.policy, check, outcome, known)
                checked.append(Checked(check.name, finding, True))
    return _reported(checked)
