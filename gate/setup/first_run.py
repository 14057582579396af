"""`gate init --try`: runs each check once, and offers the lines that would make it fit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from gate.execution.check_process import RunRequest, run_requests
from gate.policy.schema import Check, Policy
from gate.rules import checks, edited_file
from gate.rules.checks import Outcome
from gate.runners.detect import watching_step
from gate.runners.results import digest
from gate.setup.first_policy import block_list, quoted, scalar
from gate.setup.output import Finding
from gate.setup.packages import PackageFolder
from gate.setup.prettier_style import PRETTIERS_OWN, Style
from gate.tracking import active_policy
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Tree
from gate.workspace.scratch import ScratchFolder

SLOW_SECONDS = 30
MOST_NAMED_FAILURES = 20


def try_checks(
    policy: Policy, path: str, root: str, environ: Mapping[str, str], style: Style
) -> Iterator[Finding]:
    """Run the checks one after another, so that each one's time is its own."""
    with ScratchFolder() as state:
        project = Project(root, environ, ProjectOptions(path, state_home=state, by_hand=True))
        active_policy.adopt(project, policy, {})
        tree = Tree(project, root)
        for check in policy.checks.values():
            if why := _why_not(check, PackageFolder(root, check.cwd, [], environ)):
                yield "skipped", f"{check.name}: {why}"
                continue
            yield "running", f"{check.name}: `{checks.shown_command(check)}`"
            [outcome] = run_requests([RunRequest(check, tree)])
            yield from account_of(policy, check, outcome, style)
        tree.store.close()


def _why_not(check: Check, folder: PackageFolder) -> str:
    if edited_file.takes_files(check.run):
        return "it runs on the files that a turn changes"
    if check.trusted:
        return "it runs in a copy with trusted tests; use `gate check`"
    return "it would never end" if watching_step(check.run, folder.read) else ""


def account_of(
    policy: Policy, check: Check, outcome: Outcome, style: Style = PRETTIERS_OWN
) -> Iterator[Finding]:
    report, finding = outcome.report, checks.judge(policy, check, outcome)
    is_known = checks.has_only_known_failures(check, outcome)
    shown = "the runner reported no test" if outcome.expects_report else "only an exit status"
    shown = f"{report.runner}, {digest.figures(report)}" if report else shown
    label = "red" if finding and not is_known else "green"
    yield label, f"{check.name}: {outcome.seconds:.1f} s, {shown}"
    if finding and not is_known:
        lines = digest.digest(report, outcome.tail).strip().splitlines()
        yield "", finding.summary
        yield from (("", line) for line in (lines[:8] if outcome.failing else lines[-8:]))
    if lines := list(_lines_to_add(check, outcome, is_known, style)):
        yield "add", f"under `{check.name}:` in `checks`, if you agree:"
        yield from (("yaml", line) for line in lines)


def _lines_to_add(check: Check, outcome: Outcome, is_known: bool, style: Style) -> Iterator[str]:
    report = outcome.report
    # If no test passes, the set-up is at fault, and excusing the failures would check nothing.
    if report and outcome.failing and report.having("passed") and not is_known:
        if report.named and len(outcome.failing) == 1:
            yield f"known_failures: [{quoted(outcome.failing[0], style)}]"
        elif report.named and len(outcome.failing) <= MOST_NAMED_FAILURES:
            yield from block_list("known_failures:", outcome.failing, style)
        elif check.known_failures != "tolerate":
            yield "known_failures: tolerate # this also runs the code as it was before the turn"
    if outcome.seconds > check.timeout / 2:
        yield f"timeout: {math.ceil(outcome.seconds * 3 / 60) * 60}"
    is_pytest = isinstance(check.run, str) and check.run.endswith("pytest -q")
    if is_pytest and outcome.seconds > SLOW_SECONDS and not check.quick:
        yield f"quick: {scalar(f'{check.run} --lf --lfnf=none -x', style)}"
