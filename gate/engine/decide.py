"""Turns findings into a verdict with one bounded reason."""

from __future__ import annotations

from gate.text import clip, clip_together, one_line
from gate.verdict import GUARD, Verdict
from gate.wording import REASON_LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.policy.schema import Policy
    from gate.verdict import Decision, Finding

_MOST_A_RULE = 4
_MOST_REASONS = 20
_MOST_LIFTED = 6


def compose(findings: Sequence[Finding], closing: Iterable[str] = ()) -> str:
    """Short reasons stay whole, long ones share what is left, and the closing is never cut."""
    by_rule: dict[str, dict[str, None]] = {}
    for finding in findings:
        by_rule.setdefault(finding.key, {})[finding.reason] = None
    reasons = [text for texts in by_rule.values() for text in list(texts)[:_MOST_A_RULE]]
    reasons = reasons[:_MOST_REASONS]
    ending = [clip(text, REASON_LIMIT // 4) for text in closing if text]
    if left_out := sum(map(len, by_rule.values())) - len(reasons):
        ending.insert(0, f"And {left_out} more like these.")
    room = REASON_LIMIT - sum(len(text) + 2 for text in ending) - 2 * len(reasons)
    return "\n\n".join([*clip_together(reasons, room), *ending])


def how_to_accept(findings: Sequence[Finding]) -> str:
    """Tell the user what to type in order to say yes."""
    ways = ["`gate: approve` in your next prompt to accept it"]
    if lines := _lifting_lines(findings):
        ways.append(f"{lines} to lift the rule for that prompt")
    return f"Type {', or '.join(ways)}."


def how_to_allow(findings: Sequence[Finding]) -> str:
    """Tell the agent what the user would have to type. It is "" if no line lifts these."""
    lines = _lifting_lines(findings)
    return lines and f"If the user asked for this, tell them to say yes with {lines} in a prompt."


def _lifting_lines(findings: Sequence[Finding]) -> str:
    on_files = [each for each in findings if each.section in ("protect", GUARD) and each.path]
    paths = dict.fromkeys(f'"{e.path}"' if " " in e.path else e.path for e in on_files)
    rules = dict.fromkeys(e.key for e in findings if e not in on_files and e.section != GUARD)
    lines = (
        f"`gate: {verb} {one_line(', '.join(list(subjects)[:_MOST_LIFTED]), 600)}`"
        for verb, subjects in (("allow", paths), ("skip", rules))
        if subjects
    )
    return " and ".join(lines)


def on_call(
    policy: Policy,
    findings: Sequence[Finding],
    refusal: Decision,
    closing: Sequence[str] = (),
    can_ask: bool = True,
) -> Verdict:
    """Decide on one tool call. `refusal` is how this event says no."""
    denials, questions, warnings = (
        [finding for finding in findings if finding.action == action]
        for action in ("deny", "ask", "warn")
    )
    verdict = Verdict(findings=tuple(findings))
    if warnings:
        verdict = verdict.but(notices=(compose(warnings),), context=compose(warnings))
    if not denials and not questions:
        return verdict
    if not policy.enforce:
        would = "refused" if denials else "asked about"
        notice = f"gate would have {would} this (enforce: false): {compose(denials or questions)}"
        return verdict.but(notices=(*verdict.notices, notice))
    if not denials and can_ask:
        return verdict.but(decision="ask", reason=_dialog(questions))
    advice = [how_to_allow([*denials, *([] if can_ask else questions)]), *closing]
    if not denials:
        advice.insert(0, "Only the user can agree to that, and this client cannot ask them.")
    if not denials and any(each.change for each in questions):
        advice.append("Otherwise fix the code, or if the test is wrong, leave it and say so.")
    return verdict.but(decision=refusal, reason=compose(denials or questions, advice))


def _dialog(questions: Sequence[Finding]) -> str:
    """Tell the user what would change, and what each answer means."""
    from gate.rules.receipt.items import items_of
    from gate.rules.receipt.layout import fitted, lines_of

    changes = [each.change for each in questions if each.change]
    lines, answers = [], "Yes allows this one call, and no stops it."
    if changes:
        is_one = len({(each.path, each.full_name) for each in changes}) == 1
        tests, them = ("a test", "it") if is_one else ("these tests", "them")
        lines.append(f"The agent wants to make {tests} check less:")
        lines += lines_of(items_of(changes)[:_MOST_REASONS])
        answers = (
            f"Yes makes the edit, and gate asks no more about {them} in this conversation.\n"
            f"No leaves {them} unchanged, and the agent must fix the code or say why it cannot."
        )
    asked = dict.fromkeys(fitted(each.question) for each in questions if each.question)
    lines += list(asked)[:_MOST_REASONS]
    lift = f"To say yes beforehand, put {_lifting_lines(questions)} in your prompt."
    return "\n".join([clip("\n".join(lines), REASON_LIMIT // 2), answers, fitted(lift)])
