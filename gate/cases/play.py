"""Plays cases through the engine that answers the hook. A case's shell command is never run."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator

from gate import paths
from gate.cases import stage
from gate.cases.schema import Case, CaseStep
from gate.cases.suite import CaseSuite
from gate.clients import sample_events
from gate.clients.delivery import receive
from gate.errors import GateError
from gate.handlers.dispatch import judge
from gate.policy.document import Path
from gate.record import Record
from gate.rules.coverage import secret_rule
from gate.tracking.project import Given, ProjectOptions
from gate.verdict import Verdict
from gate.workspace.files import read_bytes
from gate.workspace.scratch import ScratchFolder

Listener = Callable[[str, str], None]


class Played(Record):
    name: str
    line: int  # of the case, or of the step that failed
    problem: str  # "" if it passed
    reached: set[str]
    seconds: float


def play_suite(suite: CaseSuite, listener: Listener | None = None) -> Iterator[Played]:
    """`listener` gets each event and gate's reply."""
    with ScratchFolder() as scratch:
        original, shared = stage.original_of(suite, scratch), ""
        for index, case in enumerate(suite.cases.cases):
            play = _Play(suite, case, listener)
            started, place = time.monotonic(), ("cases", index)
            with ScratchFolder() as folder:
                try:
                    # A single call is only judged, so all such cases can use one copy.
                    if case.steps or case.files:
                        files = suite.cases.files | case.files
                        has_user = any(step.user for step in case.steps or ())
                        root = stage.build(suite, original, folder, files, has_user)
                    else:
                        root = shared = shared or stage.build(
                            suite, original, scratch, suite.cases.files
                        )
                    problem = play.run(root, folder)
                except (GateError, OSError) as error:
                    problem = str(error)
            line, _ = suite.document.position((*place, *(play.place if problem else ())))
            seconds = time.monotonic() - started
            yield Played(case.name or _title(case), line, problem, play.reached, seconds)


def _title(case: Case) -> str:
    step = case.steps[0] if case.steps else case
    [kind] = step.kinds()
    return f"{kind} {getattr(step, kind) or ''}".strip()


class _Play:
    def __init__(self, suite: CaseSuite, case: Case, listener: Listener | None) -> None:
        self.suite, self.case, self.listener = suite, case, listener
        self.reached: set[str] = set()
        self.place: Path = ()

    def run(self, root: str, folder: str) -> str:
        self.root, self.sender = root, sample_events.Sender(root)
        self.environ = {**os.environ, "CLAUDE_CONFIG_DIR": f"{folder}/client"}
        self.options = ProjectOptions(state_home=f"{folder}/state", given={})
        steps = self.case.steps or [self.case]
        self._send(self.sender.start())
        if steps[0].prompt is None:
            self._send(self.sender.prompt("Do the task."))
        for index, step in enumerate(steps):
            self.place = ("steps", index) if self.case.steps else ()
            self.options = self.options.but(given=self._given(step))
            if problem := _mismatch(step, self._take(step)):
                return problem
        return ""

    def _given(self, step: CaseStep) -> dict[str, Given]:
        results = self.suite.cases.given | self.case.given | step.given
        return {
            f"{section}.{name}": Given(result.exit, result.output, result.unrun)
            for name, result in results.items()
            for section in ("checks", "judges")
        }

    def _send(self, data: bytes) -> Verdict:
        received = receive(data)
        verdict = judge(received.event, self.root, self.environ, self.options)
        self.reached |= {*(f.key for f in verdict.findings), *verdict.ran, *verdict.reached}
        if self.listener:
            reply = "\n".join(map(json.dumps, received.reply(verdict)))
            self.listener(data.decode(), reply or "(nothing)")
        if any(finding.rule == "fault" for finding in verdict.findings):
            raise GateError(verdict.notices[0])
        return verdict

    def _take(self, step: CaseStep) -> Verdict:
        [kind] = step.kinds()
        if kind == "user":
            stage.put(self.root, step.user or {})
            return Verdict()
        if kind == "prompt":
            return self._send(self.sender.prompt(step.prompt or ""))
        if kind == "stop":
            return self._send(self.sender.stop(step.stop or "Done."))
        use = self._use(step)
        data = self.sender.before(use)
        call = receive(data).event.call
        changes = dict(step.changes)
        edits = call.edits if call else ()
        for edit in edits:
            if not edit.replacements and edit.content is None:
                continue
            after = edit.applied_to(read_bytes(paths.anchored(edit.path, self.root)))
            if after is None:
                raise GateError(f"{step.edit} does not hold the text to replace")
            changes[edit.path] = after.decode(errors="replace")
        before = self._send(data)
        if before.decision == "deny" or not self.case.steps:
            return before
        stage.put(self.root, changes)  # If gate asked, the user is taken to say yes.
        after_call = self._send(self.sender.after(step.exit, step.output))
        verdict = before if after_call.decision == "pass" else after_call
        return verdict.but(
            notices=before.notices + after_call.notices, ran=before.ran + after_call.ran
        )

    def _use(self, step: CaseStep) -> sample_events.Use:
        path = paths.anchored(step.edit or step.write or step.read or "", self.root)
        is_secret = secret_rule(self.suite.policy, paths.below(paths.normal(path), self.root) or "")
        if step.append is not None and not is_secret:  # The event must not hold a secret.
            text = (read_bytes(path) or b"").decode(errors="replace")
            return sample_events.write(path, text + step.append)
        if step.edit is not None:
            return sample_events.edit(path, step.old, step.new)
        if step.write is not None:
            return sample_events.write(path, step.content)
        if step.read is not None:
            return sample_events.read(path)
        if step.bash is not None:
            return sample_events.bash(step.bash)
        return step.tool or "", step.input


def _mismatch(step: CaseStep, verdict: Verdict) -> str:
    has_news = bool(verdict.notices) and not verdict.is_all_clear
    decision = "warn" if verdict.decision == "pass" and has_news else verdict.decision
    said = "\n".join(filter(None, [verdict.reason, *verdict.notices, verdict.context]))
    rules = {name for finding in verdict.findings for name in (finding.rule, finding.key)}
    ran = sorted(key.partition(".")[2] for key in verdict.ran)
    # A step with no expectation must not be stopped, because the later steps rely on its effect.
    is_wanted = (
        decision == step.expect if step.expect else step.is_judged() or verdict.decision == "pass"
    )
    problems = []
    if not is_wanted:
        problems.append(f"expected {step.expect or 'no objection'}, got {decision}")
    problems += [f"gate did not say {text!r}" for text in step.reason if text not in said]
    problems += [f"gate said {text!r}" for text in step.never if text in said]
    if step.rule and step.rule not in rules:
        problems.append(f"rule {step.rule} had no objection")
    if step.ran is not None and sorted(step.ran) != ran:
        problems.append(f"expected {sorted(step.ran)} to run, but {ran} did")
    return f"{'; '.join(problems)}\n{said}".strip() if problems else ""
