"""The two messages about changed tests that the user gets at the end of a turn."""

from __future__ import annotations

from gate.rules.receipt import heading, lines_of, most_doubtful_first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import TestChange
    from gate.engine.results import Assessment, Results
    from gate.verdict import Finding


def _changes(findings: list[Finding], *sections: str) -> list[TestChange]:
    return [each.change for each in findings if each.change and each.section in sections]


def receipt(found: Assessment, results: Results) -> str:
    """List the changes that stand and are worth a look. Return "" if there is none."""
    told = found.having("tell")
    tests, others = _changes(told, "protect"), _changes(told, "shortcuts")
    if not told:
        return ""
    checked = [each for each in results.checked if not each.had_no_files]
    count = sum(each.passed for each in checked)
    is_green = checked and all(each.is_resolved and not each.red for each in checked)
    subject = heading(tests, others)
    if is_green:
        opening = f"tests pass ({count})." if count else "checks pass."
        subject = f"{opening} {subject[0].upper()}{subject[1:]}"
    lines = lines_of(most_doubtful_first(tests + others))
    return "\n".join([f"gate: {subject}:", *lines])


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
