"""`gate init --try`: runs each check once, and offers the lines that would make it fit."""

from __future__ import annotations

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from gate.execution.check_process import RunRequest, run_requests
from gate.policy.schema import Check, Policy
from gate.rules import checks, edited_file
from gate.rules.checks import Outcome
from gate.runners.detect import watching_step
from gate.runners.results import digest
from gate.runners.results.report import Report
from gate.setup.first_policy import block_list, quoted, scalar
from gate.setup.output import Finding
from gate.setup.packages import PackageFolder
from gate.setup.prettier_style import PRETTIERS_OWN, Style
from gate.text import one_line
from gate.tracking import active_policy
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Tree
from gate.workspace.scratch import ScratchFolder

SLOW_SECONDS = 30
MOST_NAMED_FAILURES = 20
_FIRST_PAUSE, _LONGEST_PAUSE = 2, 30
_FEWEST_ALIKE = 3
_COMPARES = r"(?i)assert|expect|\bwant|\bgot\b"
# These say that a test failed, and nothing of why.
_NO_CAUSE = r"(?:AssertionError\W*)?(?:assert (?:False|0))?|Failed|test failed"


def try_checks(
    policy: Policy,
    path: str,
    root: str,
    environ: Mapping[str, str],
    style: Style,
    tell: Callable[[str, str], None],
) -> None:
    """Run the checks one after another, so that each one's time is its own."""
    with ScratchFolder() as state:
        project = Project(root, environ, ProjectOptions(path, state_home=state, by_hand=True))
        active_policy.adopt(project, policy, {})
        tree = Tree(project, root)
        for check in policy.checks.values():
            if why := _why_not(check, PackageFolder(root, check.cwd, [], environ)):
                tell("skipped", f"{check.name}: {why}")
                continue
            tell("running", f"{check.name}: `{checks.shown_command(check)}`")
            with _progress(check, tell):
                [outcome] = run_requests([RunRequest(check, tree)])
            for finding in account_of(policy, check, outcome, style):
                tell(*finding)
        tree.store.close()


@contextmanager
def _progress(check: Check, tell: Callable[[str, str], None]) -> Iterator[None]:
    """Give a sign of life, less and less often."""
    ended = threading.Event()

    def count() -> None:
        waited, pause = 0, _FIRST_PAUSE
        while not ended.wait(pause):
            waited, pause = waited + pause, min(2 * pause, _LONGEST_PAUSE)
            tell("", f"still running after {waited} s, of at most {check.timeout:g}")

    counter = threading.Thread(target=count)
    counter.start()
    try:
        yield
    finally:
        ended.set()
        counter.join()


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
    error, count = _shared_error(report) if report and not is_known else ("", 0)
    if error:
        yield "set-up", f"{count} tests fail with one error: {one_line(error, 300)}"
        yield "", "That is likely a matter of set-up, and not of the code. Mend it, and try again."
    elif finding and not is_known:
        lines = digest.digest(report, outcome.tail).strip().splitlines()
        yield "", finding.summary
        yield from (("", line) for line in (lines[:8] if outcome.failing else lines[-8:]))
    if lines := list(_lines_to_add(check, outcome, not (is_known or error), style)):
        yield "add", f"under `{check.name}:` in `checks`, if you agree:"
        yield from (("yaml", line) for line in lines)


def _shared_error(report: Report) -> tuple[str, int]:
    """The error, if any, that explains most failures and a good part of the suite, and how many."""
    messages = [each.message.strip() for each in report.failures]
    causes = [text for text in messages if not re.fullmatch(_NO_CAUSE, text)]
    for pattern, count in Counter(map(_without_particulars, causes)).most_common(1):
        is_wide = count > MOST_NAMED_FAILURES or 4 * count >= len(report.tests)
        if count >= _FEWEST_ALIKE and 2 * count >= len(messages) and is_wide:
            example = next(text for text in causes if _without_particulars(text) == pattern)
            return " ".join(example.split()), count
    return "", 0


def _without_particulars(message: str) -> str:
    """One error may name another port or temporary file each time. A comparison's values count."""
    if re.search(_COMPARES, message):
        return message
    return re.sub(r"0x\w+|\d+|\S*[/\\]\S*", "", message.partition("\n")[0])


def _lines_to_add(check: Check, outcome: Outcome, may_excuse: bool, style: Style) -> Iterator[str]:
    report = outcome.report
    # If no test passes, the set-up is at fault, and excusing the failures would check nothing.
    if report and outcome.failing and report.having("passed") and may_excuse:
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
