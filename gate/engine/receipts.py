"""The messages about a turn's work and its tests that the user gets at its end."""

from __future__ import annotations

from gate.rules.receipt import minor
from gate.rules.receipt.headline import Passed, headline
from gate.rules.receipt.items import each_cause_once, in_shares, items_of, items_of_gaps
from gate.rules.receipt.layout import lines_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.changes import TestChange
    from gate.engine.results import Assessment, Checked, Results
    from gate.policy.schema import Policy
    from gate.untested import Gap
    from gate.verdict import Finding

MOST_ITEMS = 8


def _changes(findings: list[Finding], *sections: str) -> list[TestChange]:
    return [each.change for each in findings if each.change and each.section in sections]


def receipt(policy: Policy, found: Assessment, results: Results, doubts: list[str]) -> str:
    """Say what ran, and list what is worth a look. Return "" if there is nothing to say."""
    told = found.having("tell")
    tests, others = _changes(told, "protect"), _changes(told, "shortcuts")
    changes_code = any(report.changes_code for report in results.untested or ())
    # One test gets one item, and `shortcuts` says more exactly why a test is idle.
    listed = {(each.path, each.line) for each in others}
    gaps = [e for e in results.gaps if e.kind != "idle-test" or (e.path, e.lines[0]) not in listed]
    if not (tests or others or gaps or changes_code or results.ran_no_test):
        return ""
    opening = what_ran(policy, results, is_owed=bool(changes_code or tests or others))
    command = next(filter(None, (tree.diff_command for tree in results.trees)), "")
    lines = _listed(tests + others, gaps, command)
    if not (opening or lines):
        return ""
    # Other messages speak of a red check.
    return "\n".join([f"gate: {opening or 'the turn also changed this:'}", *lines, *doubts])


def _listed(changes: list[TestChange], gaps: Sequence[Gap], diff_command: str) -> list[str]:
    """The items, and a closing line that counts whatever they leave out."""
    telling, lesser = minor.apart(changes)
    of_gaps, of_changes = items_of_gaps(gaps), items_of(telling)
    untested, changed = in_shares(of_gaps, of_changes, MOST_ITEMS)
    closing = []
    if count := len(of_gaps) - len(untested):
        closing.append(f"`gate check` lists the untested work in {count} more {_places(count)}.")
    if count := len(of_changes) - len(changed):
        closing.append(f"{count} more {'changes are' if count > 1 else 'change is'} worth a look.")
    closing.append(minor.counted(lesser, has_room=not (untested or changed)))
    if diff_command and (count or lesser):
        is_one = count + len(lesser) == 1
        closing.append(f"`{diff_command}` shows {'it' if is_one else 'them'}.")
    lines = lines_of(untested + each_cause_once(changed))
    return [*lines, *filter(None, [" ".join(filter(None, closing))])]


def _places(count: int) -> str:
    return "places" if count > 1 else "place"


def what_ran(policy: Policy, results: Results, *, is_owed: bool) -> str:
    """The headline. Other messages speak of a red check, so it is then left out."""
    checked = [each for each in results.checked if not each.had_no_files]
    if not all(each.is_resolved for each in checked) or not (checked or is_owed):
        return ""
    passed = [
        Passed(
            each.name,
            each.passed,
            is_partial=each.is_partial or bool(each.seen and each.seen.is_filtered),
            excuse=_excuse(each),
            ran_no_test=each.ran_no_test,
        )
        for each in checked
    ]
    return headline(policy, passed, results.untested or ())


def _excuse(checked: Checked) -> str:
    if checked.is_approved:
        return "but for failures that you approved"
    return "but for known failures" if checked.red else ""


def kept_notice(held: list[Finding]) -> str:
    """List the changes that the agent was sent back over and has kept."""
    changes = _changes(held, "protect", "shortcuts")
    if not changes:
        return ""
    subject = f"{len(changes)} changes that need" if len(changes) > 1 else "a change that needs"
    advice = "To accept, type `gate: approve` in your next prompt."
    if any(finding.section == "protect" for finding in held):
        advice += " To undo, run `gate restore`."
    lines = _listed(changes, (), "gate status")
    return "\n".join([f"gate: the agent kept {subject} your yes:", *lines, advice])


def unfinished_notice(findings: list[Finding], whose: str) -> str:
    """List the changes to tests in a turn that has not reached its end."""
    lines = _listed(_changes(findings, "protect"), (), "")
    if any(finding.action == "hold" for finding in findings):
        lines.append("`gate status` shows what needs your yes.")
    return "\n".join([f"gate: {whose} changed these tests:", *lines])
