"""The messages about a turn's work and its tests that the user gets at its end."""

from __future__ import annotations

from textwrap import TextWrapper

from gate.rules.headline import Passed, headline
from gate.rules.receipt import heading, lines_of, most_doubtful_first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import TestChange
    from gate.engine.results import Assessment, Checked, Results
    from gate.policy.schema import Policy
    from gate.verdict import Finding

_WRAPPER = TextWrapper(120, break_long_words=False, break_on_hyphens=False)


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
    sentences = [what_ran(policy, results, is_owed=changes_code)]
    # Untested work speaks for itself, and a heading would have to leave it out.
    if (tests or others) and not gaps:
        subject = heading(tests, others)
        sentences.append(f"{subject[0].upper()}{subject[1:]}:" if sentences[0] else f"{subject}:")
    lines = lines_of(most_doubtful_first(tests + others), gaps=gaps)
    if not (any(sentences) or lines):
        return ""
    opening = " ".join(filter(None, sentences)) or "this is worth a look:"
    return "\n".join([f"gate: {opening}", *lines, *map(_WRAPPER.fill, doubts)])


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
    changes = most_doubtful_first(_changes(held, "protect", "shortcuts"))
    if not changes:
        return ""
    subject = f"{len(changes)} changes that need" if len(changes) > 1 else "a change that needs"
    advice = "  To accept, type `gate: approve` in your next prompt."
    if any(finding.section == "protect" for finding in held):
        advice += " To undo, run `gate restore`."
    return "\n".join([f"gate: the agent kept {subject} your yes:", *lines_of(changes, 6), advice])


def unfinished_notice(findings: list[Finding], whose: str) -> str:
    """List the changes to tests in a turn that has not reached its end."""
    lines = lines_of(most_doubtful_first(_changes(findings, "protect")), 6)
    if any(finding.action == "hold" for finding in findings):
        lines.append("  `gate status` shows what needs your yes.")
    return "\n".join([f"gate: {whose} changed these tests:", *lines])
