"""Prints what `gate check` found, as text, JSON, Markdown or GitHub annotations."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Sequence

from gate.changes import TestChange
from gate.commands import diff_output
from gate.engine.receipts import what_ran
from gate.engine.results import Assessment, Results
from gate.paths import joined
from gate.policy.schema import Policy
from gate.record import Record
from gate.rules.receipt import minor
from gate.rules.receipt.items import in_shares, items_of, items_of_gaps, most_telling_first
from gate.rules.receipt.layout import lines_of
from gate.text import listing, one_line, plain, redact, without_ci_commands
from gate.untested import Gap
from gate.verdict import Finding

JSON_VERSION = 1


class Assessed(Record):
    """What one policy has to say."""

    policy: Policy
    results: Results
    found: Assessment


class CheckReport(Record):
    assessed: list[Assessed]
    how_to_accept: str  # with a place for a path
    allowed: list[str] = []
    changes: Sequence[TestChange] = ()  # as `gate diff` lists them
    folder: str = ""  # of the project, from the top of its repository

    def having(self, *actions: str) -> list[Finding]:
        return [finding for each in self.assessed for finding in each.found.having(*actions)]

    @property
    def is_blocked(self) -> bool:
        return any(e.policy.enforce and e.found.having("deny", "hold") for e in self.assessed)

    @property
    def gaps(self) -> list[Gap]:
        return most_telling_first(gap for each in self.assessed for gap in each.results.gaps)

    @property
    def doubts(self) -> list[str]:
        reports = (report for each in self.assessed for report in each.results.untested or ())
        return list(dict.fromkeys(text for report in reports for text in report.doubts))

    @property
    def headline(self) -> str:
        """It is "" if a check is red, or if none is owed."""
        told = (e for e in self.assessed if e.results.untested is not None or e.results.ran_no_test)
        return " ".join(what_ran(each.policy, each.results, is_owed=True) for each in told)

    @property
    def verdict(self) -> str:
        if failures := self.having("deny", "hold"):
            rules = listing(sorted({finding.key for finding in failures}), 20)
            return (
                f"gate would block: {rules}{'' if self.is_blocked else ', but `enforce` is false'}."
            )
        has_run = any(each.found.ran for each in self.assessed)
        return "gate has no objection." if has_run else "gate has no objection. No check was due."


def _for_a_person(policy: Policy, finding: Finding) -> str:
    """gate's own reasons speak to the agent. One that the policy gives is shown as it is."""
    rule = getattr(policy, finding.section, {}).get(finding.rule)
    if rule and rule.reason:
        return finding.reason
    if finding.section == "untested":
        return f"{finding.summary} ({finding.key})"
    if not (finding.path or finding.detail):
        return finding.reason
    subject = finding.summary
    if finding.section == "protect" and not finding.change:
        subject = f"{one_line(finding.path)} is protected, and it changed"
    heading = f"{subject} ({one_line(finding.key)})"
    return f"{heading}\n{finding.detail}" if finding.detail not in ("", "it changes") else heading


def _text_lines(report: CheckReport) -> Iterator[str]:
    failures, warnings = report.having("deny", "hold"), report.having("warn")
    if report.allowed:
        yield f"Allowed: {listing(report.allowed, 20)}"
    for each in report.assessed:
        for finding in each.found.having("deny", "hold"):
            yield plain(_for_a_person(each.policy, finding)) + "\n"
    for finding in warnings:
        yield f"Warning: {plain(finding.reason)}"
    told = [each for each in report.having("declare", "tell") if each.section != "untested"]
    for finding in (each for each in told if not each.change):
        yield f"To review: {finding.summary} ({one_line(finding.key)})"
    telling, lesser = minor.apart([each.change for each in told if each.change])
    for item in items_of(telling):
        yield f"To review: {item.place}: {item.text}"
    if lesser:
        yield f"{minor.counted(lesser)} `gate diff` lists such minor changes."
    labels = {each.key: "warned" for each in warnings} | {each.key: "FAILED" for each in failures}
    for key in (key for each in report.assessed for key in each.found.ran):
        yield f"{labels.get(key, 'ok'):7}{one_line(key)}"
    if report.headline:
        yield f"gate: {report.headline}"
    yield from lines_of(items_of_gaps(report.gaps))
    yield from report.doubts
    if path := next((each.path for each in failures if each.path), ""):
        yield f"If a change is meant, {report.how_to_accept.format(one_line(shlex.quote(path)))}."
    yield report.verdict


def as_text(report: CheckReport) -> str:
    return "\n".join(_text_lines(report))


def as_json(report: CheckReport) -> str:
    def listed(*actions: str) -> list[dict[str, str]]:
        return [
            {"rule": each.key, "path": each.path, "why": each.summary, "detail": plain(each.detail)}
            for each in report.having(*actions)
        ]

    gaps = [
        {"kind": e.kind, "path": e.path, "lines": e.lines, "name": redact(e.name), "why": e.why}
        for e in report.gaps
    ]
    document = {
        "version": JSON_VERSION,
        "passed": not report.is_blocked,
        "headline": report.headline,
        "failures": listed("deny", "hold"),
        "warnings": listed("warn"),
        "changes": diff_output.json_rows(report.changes),
        "untested": gaps,
        "unknown": report.doubts,
    }
    return json.dumps(document, indent=2)


def as_markdown(report: CheckReport) -> str:
    code = diff_output.as_code
    parts = [f"### {report.verdict}" if report.is_blocked else "### gate has no objection."]
    if report.headline:
        parts.append(code(report.headline))
    notes = (each.summary for each in report.having("deny", "hold", "warn") if not each.change)
    if listed := [f"- {code(one_line(text, 500))}" for text in (*notes, *report.doubts)]:
        parts.append("\n".join(listed))
    if report.gaps:
        parts.append(diff_output.as_table(items_of_gaps(report.gaps), ("Untested", "Why")))
    if report.changes:
        parts.append(diff_output.as_markdown(report.changes))
    return "\n\n".join(parts)


def _annotation_of(gap: Gap, command: str, folder: str) -> str:
    first, last = gap.spans[0][0] if gap.spans else 0, gap.spans[-1][1] if gap.spans else 0
    fields = {"file": joined(folder, gap.path), "line": str(first or gap.lines[0])}
    fields |= {"endLine": str(last)} if last > first else {}
    fields["title"] = f"gate: untested ({gap.kind})"
    message = redact(f"{one_line(gap.name)} {gap.why}".strip())
    return diff_output.annotation(command, fields, message)


def as_annotations(report: CheckReport) -> str:
    """The text that follows them lists everything, however many annotations GitHub shows."""
    is_refused = any(each.section == "untested" for each in report.having("deny"))
    level_of_gaps, command = ("weaker", "error") if is_refused else ("changed", "warning")
    lines = []
    for level in ("weaker", "changed"):
        gaps, groups = in_shares(
            report.gaps if level == level_of_gaps else [],
            diff_output.groups_to_annotate(report.changes, level),
            diff_output.MOST_ANNOTATIONS,
        )
        lines += [_annotation_of(gap, command, report.folder) for gap in gaps]
        lines += [diff_output.annotation_of(group, report.folder) for group in groups]
    return "\n".join([*lines, without_ci_commands(as_text(report))])


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown, "github": as_annotations}
