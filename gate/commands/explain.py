"""Show the decision on one call, the rule behind it, and why near misses did not match.

The call is judged as the first of a new conversation, under the policy on disk. Nothing is run
and nothing is changed. Without an option, an event's JSON is read from stdin.
"""

from __future__ import annotations

import argparse
import os
import shlex
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator

from gate.clients import delivery, sample_events
from gate.commands.projects import add_policy_argument, trees_here
from gate.errors import GateError
from gate.event import Event
from gate.handlers.dispatch import judge
from gate.paths import is_absolute
from gate.policy.globs import covers, first_match
from gate.policy.load import has_rules
from gate.policy.schema import Rule, Shortcuts, Untested
from gate.rules.coverage import is_due
from gate.rules.table import kinds_at
from gate.text import one_line, plain
from gate.tracking.calls.reach import Reach
from gate.tracking.project import Given, Project, ProjectOptions
from gate.tracking.tree import Trees
from gate.verdict import GUARD, Verdict
from gate.workspace import locate
from gate.workspace.scratch import ScratchFolder
from gate.workspace.system import TimeLimit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    call = parser.add_mutually_exclusive_group()
    call.add_argument("--edit", metavar="PATH", help="an edit to this file")
    call.add_argument("--read", metavar="PATH", help="a read of this file")
    call.add_argument("--bash", metavar="CMD", help="this shell command")
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    event = _event(options)
    with ScratchFolder() as state:
        projects = [
            each.project for each in trees_here(options.policy, ProjectOptions(state_home=state))
        ]
        for project in projects:
            if len(projects) > 1:
                print(one_line(f"Under {project.flag or 'the project policy'}:"))
            print(plain("\n".join(_explanation(project, event))))
    return 0


def _explanation(project: Project, event: Event) -> Iterator[str]:
    if not has_rules(project.policy):
        yield "warning: the policy has no rule, so only gate's own guard can object"
    given = {f"checks.{name}": Given(0) for name in project.policy.checks}
    given |= {f"judges.{name}": Given(0) for name in project.policy.judges}
    trial = project.options.but(given=given)
    for name in ("SessionStart", "UserPromptSubmit"):
        judge(Event(name, event.conversation, event.prompt_id), project.root, os.environ, trial)
    verdict = judge(event, project.root, os.environ, trial)
    yield from _decision(project, verdict)
    if event.call:
        reach = Reach(Trees(project), event, event.call, time.time())
        yield from _details(project, reach, verdict)
    elif verdict.outcome:
        yield "note: no change is known to this trial; `gate check` judges the tree"


def _event(options: argparse.Namespace) -> Event:
    uses = {
        sample_events.edit: options.edit,
        sample_events.read: options.read,
        sample_events.bash: options.bash,
    }
    for use, subject in uses.items():
        if subject is not None:
            return _event_in(sample_events.Sender(locate.real(os.getcwd())).before(use(subject)))
    if sys.stdin.isatty():
        raise GateError("give --edit, --read or --bash, or an event on stdin")
    return _event_in(sys.stdin.buffer.read(delivery.EVENT_LIMIT + 1))


def _event_in(data: bytes) -> Event:
    return delivery.receive(data).event


def _place(project: Project, section: str, rule: Rule) -> str:
    return one_line(f"{section}.{rule.name} ({project.key_of(rule.file)}:{rule.line})", 500)


def _decision(project: Project, verdict: Verdict) -> Iterator[str]:
    is_silent = verdict.decision == "pass" and not verdict.notices
    word = "warn" if verdict.decision == "pass" else verdict.decision
    yield "decision: pass (gate has no objection)" if is_silent else f"decision: {word}"
    for section, name in dict.fromkeys((each.section, each.rule) for each in verdict.findings):
        if section == GUARD:
            yield f"rule: {section}.{name} (built in)"
        else:
            yield f"rule: {_place(project, section, getattr(project.policy, section)[name])}"
    texts = {"reason": verdict.reason, "notice": "\n".join(verdict.notices)}
    texts["context"] = "" if verdict.notices else verdict.context
    for label, text in texts.items():
        if text:
            yield f"{label}: {textwrap.indent(text, '  ').lstrip()}"
    for key in verdict.ran:
        section, _, name = key.partition(".")
        if section == "checks":
            place = _place(project, section, project.policy.checks[name])
            yield f"needs: {place}, not run here"


def _at_stop(project: Project, written: Iterable[str]) -> Iterator[str]:
    """Say what each change would set off at the end of the turn."""
    policy = project.policy
    readers: list[Shortcuts | Untested] = [*policy.shortcuts.values(), *policy.untested.values()]
    for path in written:
        for check in project.policy.checks.values():
            place = _place(project, "checks", check)
            if is_due(check, [path]):
                yield f"due: {place}, after a change to {one_line(path)}"
            elif glob := first_match(check.except_, path):
                yield f"not due: {place}: `except` has {one_line(glob.text)}"
        for rule in readers:
            if covers(rule, path):
                place = f"{project.key_of(rule.file)}:{rule.line}"
                yield f"note: {rule.name} ({place}) reads it at Stop"


def _details(project: Project, reach: Reach, verdict: Verdict) -> Iterator[str]:
    if analysis := reach.analysis:
        yield from (f"runs: {one_line(shlex.join((r.program, *r.args)))}" for r in analysis.runs)
        for label, files in (("writes", analysis.writes), ("reads", analysis.reads)):
            for path in dict.fromkeys(project.key_of(file.path) for file in files):
                yield f"{label}: {one_line(path)}"
        if reach.may_write and verdict.decision != "deny":
            yield "note: the protected files are compared after it, whatever it does"
    if verdict.decision != "deny":
        yield from _at_stop(project, dict.fromkeys(path for _, path in reach.written()))
    objecting = {finding.key for finding in verdict.findings}
    for section, rule, why in _near_misses(project, reach):
        if f"{section}.{rule.name}" not in objecting:
            yield f"near miss: {_place(project, section, rule)}: {one_line(why, 400)}"


def _near_misses(project: Project, reach: Reach) -> Iterator[tuple[str, Rule, str]]:
    """Yield each rule that came close to the call, with its section and why it did not object."""
    policy, paths = project.policy, _named_paths(project, reach)
    for kind in kinds_at("explain", policy):
        with TimeLimit(10, f"a rule under `{kind.section}`"):
            misses = list(kind.load().explain(policy, reach.call, reach.runs, paths))
        yield from ((kind.section, rule, why) for rule, why in misses)


def _named_paths(project: Project, reach: Reach) -> dict[str, bool]:
    """Map each path in the project that the call names to whether it writes there."""
    call = reach.call
    named = {reach.locate(call.path): False} if call.path else {}
    named |= {reach.locate(edit.path): True for edit in call.edits}
    if analysis := reach.analysis:
        words = [word for run in analysis.runs for word in run.args if "/" in word or "." in word]
        named = {reach.locate(word): False for word in words[:100] if " " not in word}
        named |= {read.path: False for read in analysis.reads}
        named |= {write.path: True for write in analysis.writes}
    found: dict[str, bool] = {}
    for location, is_written in named.items():
        for _, path in project.places(location):
            if not is_absolute(path):
                found[path] = found.get(path, False) or is_written
    return found
