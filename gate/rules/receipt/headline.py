"""The first line of a receipt, which says what ran."""

from __future__ import annotations

import re

from gate.record import Record
from gate.rules.checks import command_line
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.policy.schema import Check, Policy
    from gate.untested import UntestedReport

_NAMES_TESTS = r"(?i)(?<![a-z])(tests?|specs?|r?spec|[a-z]*unit|e2e|tox|nox|ctest)(?![a-z])"


class Passed(Record):
    """A check that gate has no objection to."""

    name: str
    tests: int = 0  # how many passed; 0 if there is only an exit status
    is_partial: bool = False
    excuse: str = ""  # a note on the failures that are let pass
    ran_no_test: bool = False


def is_for_tests(policy: Policy, name: str, check: Check) -> bool:
    """A linter has nothing but its exit status, and that is worth no word."""
    claims = policy.claims.values()
    is_proof = any(claim.check == name and claim.says == "tests-pass" for claim in claims)
    # The shell's own `test` compares files and texts.
    command = re.sub(r"(^|[;&|!] *)test ", "", command_line(check))
    if is_proof or re.search(_NAMES_TESTS, name):
        return True
    return bool(re.search(_NAMES_TESTS, command)) and not _only_lints(check)


def _only_lints(check: Check) -> bool:
    """A rule reads no file, so a task such as `tox -e lint` goes by its name."""
    from gate.runners.jobs import BUILD, GLUE, LINT, job_of, kind_by_name
    from gate.runners.scripts.route import Route
    from gate.settings.files import FileTree

    steps = Route(check.run, "", FileTree(lambda _: None)).last_steps
    jobs = {job_of(step.program, step.args) or kind_by_name(step) for step in steps}
    return LINT in jobs and jobs <= {LINT, BUILD, GLUE}


def headline(policy: Policy, passed: Sequence[Passed], reports: Sequence[UntestedReport]) -> str:
    """A sentence that never says that a change is tested, which no run can show."""
    counted = [each for each in passed if each.tests]
    parts = [_of_tests(counted, sum(each.new_tests for each in reports))] if counted else []
    for each in {each.name: each for each in passed if not each.tests}.values():
        verb = (
            "pass"
            if each.name.lower().endswith(("tests", "specs", "types", "checks"))
            else "passes"
        )
        notes = [each.excuse] if each.excuse else []
        if each.ran_no_test:
            notes.append("no test ran")
        elif is_for_tests(policy, each.name, policy.checks[each.name]):
            notes.append("by exit status only")
        parts.append(f"{one_line(each.name, 40)} {verb}{_aside(notes)}")
    parts = parts or ["no check ran"]
    if failing := next(filter(None, (each.failed_before for each in reports)), ""):
        parts.append(f"{one_line(failing, 50)} failed before the change")
    changed = [each for each in reports if each.changes_code]
    if changed and all(each.every_line_ran for each in changed):
        parts.append("and every changed line ran")
    return ", ".join(parts) + "."


def _of_tests(passed: list[Passed], new: int) -> str:
    notes = [str(sum(each.tests for each in passed))]
    if new:
        notes.append(f"{new} new")
    if any(each.is_partial for each in passed):
        notes.append("a part of the suite")
    notes += dict.fromkeys(each.excuse for each in passed if each.excuse)
    return f"tests pass{_aside(notes)}"


def _aside(notes: list[str]) -> str:
    return f" ({', '.join(notes)})" if notes else ""
