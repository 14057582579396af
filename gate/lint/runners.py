"""Finds checks that never end, and checks whose tests gate cannot see one by one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gate.languages.table import language_of
from gate.lint.project import LintedProject, Written
from gate.policy.diagnostic import Diagnostic, quoted
from gate.policy.schema import Check
from gate.rules.receipt.headline import is_for_tests
from gate.runners.detect import watching_step
from gate.runners.jobs import only_lints
from gate.runners.table import RUNNERS


def check_runners(project: LintedProject) -> Iterator[Diagnostic]:
    for check in project.written(Check):
        rule = check.rule
        for option in ("run", "quick"):
            command = getattr(rule, option)
            if step := command and watching_step(command, project.reader(rule.cwd)):
                message = f"{quoted(step)} watches for changes and never ends"
                yield check.warn((option,), "never-ends", message, "name a command that runs once")
        rows = (RUNNERS[name] for name in project.route(rule).runners)
        has_names = any(row.has_results for row in rows) and rule.report == "auto"
        has_names |= rule.report not in ("auto", "none")
        if (
            not has_names
            and rule.report == "auto"
            and is_for_tests(project.policy, check.name, rule)
            and not only_lints(project.route(rule).last_steps)
        ):
            message = "gate has only an exit status to go by, and cannot tell whether a test ran"
            fix = "have it write JUnit XML and name that file in `report`, or set `report: none`"
            yield check.warn(("run",), "exit-status-only", message, fix)
        yield from _known_failures(project, check, has_names)


def _known_failures(
    project: LintedProject, check: Written[Check], has_names: bool
) -> Iterator[Diagnostic]:
    rule = check.rule
    if not isinstance(rule.known_failures, list) or not rule.known_failures:
        return
    if not has_names:
        message = "gate has only an exit status for this check, so no test's name can match"
        fix = "name a JUnit XML file in `report`, or use `tolerate`"
        yield check.warn(("known_failures",), "idle-known-failure", message, fix)
        return
    for index, name in enumerate(rule.known_failures):
        file = re.split(r"::| > ", name)[0]
        places = (os.path.join(project.root, folder, file) for folder in (rule.cwd, "."))
        if " " not in file and language_of(file) and not any(map(os.path.exists, places)):
            message = f"there is no file {quoted(file)}"
            fix = "`gate init --try` prints the names of the failing tests"
            yield check.warn(("known_failures", index), "idle-known-failure", message, fix)
