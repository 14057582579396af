"""Asks the judges side by side. If one gives no answer, the user is told and nothing is blocked."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence

from gate.clients import table
from gate.engine.turn import Turn
from gate.execution.check_process import seconds_until
from gate.execution.own_code import importing_from
from gate.execution.project_copy import make_copy
from gate.hook_events import JUDGE_MARK
from gate.policy.globs import first_match
from gate.record import Record
from gate.rules import judges
from gate.tracking.redaction import scrubber
from gate.tracking.tree import Tree
from gate.tracking.turn_store import TurnStore
from gate.tracking.turns.work import TreeWork
from gate.workspace import process
from gate.workspace.scratch import ScratchFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Answer
    from gate.policy.schema import Judge


class _Hearing(Record):
    """What the judges are shown."""

    works: Sequence[TreeWork]
    turn: Turn
    message: str

    @property
    def tree(self) -> Tree:
        """The tree in which a judge runs."""
        return self.works[-1].tree


def answers_of(
    names: list[str], works: Sequence[TreeWork], turns: TurnStore, message: str, deadline: float
) -> tuple[dict[str, Answer], list[str]]:
    """Return each judge's answer, and the names of those that had not judged these files yet.

    `message` is the agent's final message.
    """
    state = " ".join(work.tree.snapshot() for work in works)
    known: dict[str, Answer] = {
        name: (accepts, why)
        for name, (at, accepts, why) in turns.turn.verdicts.items()
        if at == state
    }
    unasked = [name for name in names if name not in known]
    if unasked:
        hearing = _Hearing(works, turns.turn, message)
        known |= _ask(
            [hearing.tree.project.policy.judges[name] for name in unasked], hearing, deadline
        )
        with turns as turn:
            for name, (accepts, why) in known.items():
                if accepts is not None:
                    turn.verdicts[name] = (state, accepts, why)
    return {name: known[name] for name in names}, unasked


def _ask(due: Sequence[Judge], hearing: _Hearing, deadline: float) -> dict[str, Answer]:
    project = hearing.tree.project
    given = project.options.given
    answers: dict[str, Answer] = {}
    for judge in due:
        if given and (result := given.get(f"judges.{judge.name}")):
            answers[judge.name] = (result.code == 0, result.output)
        elif given is not None and not judge.run:
            answers[judge.name] = (None, "a trial asks no model, and no verdict was given")
    waiting = [judge for judge in due if judge.name not in answers]
    with ScratchFolder(project.environ) as scratch:
        jobs = [_job(judge, hearing, f"{scratch}/{i}", deadline) for i, judge in enumerate(waiting)]
        for index, ended in process.run_all(jobs):
            accepts, why = _answer(jobs[index], ended)
            answers[waiting[index].name] = accepts, scrubber(hearing.tree)(why)
    return answers


def _answer(job: process.ProcessJob, ended: process.Exit) -> Answer:
    if ended.code is None:
        return None, f"it gave no answer in {job.timeout:g} s"
    output = process.tail_of(job.output)
    if answer := judges.answer_in(output):
        accepts, _ = answer
        # An objection counts whatever the exit status. Approval from a failed program does not.
        if not (ended.code and accepts):
            return answer
    said = (process.tail_of(job.errors or job.output).strip() or output.strip())[-300:]
    fault = (
        f"it exited {ended.code}" if ended.code else 'its answer was not {"ok": ..., "reason": ...}'
    )
    return None, f"{fault}: {said}" if said else fault


def _job(judge: Judge, hearing: _Hearing, folder: str, deadline: float) -> process.ProcessJob:
    project, tree = hearing.tree.project, hearing.tree
    os.makedirs(f"{folder}/project")
    with open(f"{folder}/question", "w", encoding="utf-8") as file:
        file.write(_question(judge, hearing))
    cwd = tree.root if judge.run else f"{folder}/project"
    if judge.tools and not judge.run:
        # The judge's tools work in a copy without secrets, away from the real files.
        make_copy(tree, cwd, {}, {}, with_secrets=False)
    env = process.with_project_tools(project.environ, cwd, cwd) | {JUDGE_MARK: "1"}
    if cwd != tree.root:
        env = importing_from(cwd, tree, cwd, env)
    if progress := project.options.progress:
        progress(f"judge {judge.name} started")
    return process.ProcessJob(
        judge.run or _client_command(tree, judge), cwd, env,
        min(judge.timeout, seconds_until(deadline)),
        f"{folder}/output", f"{folder}/errors", f"{folder}/question",
    )  # fmt: skip


def _client_command(tree: Tree, judge: Judge) -> list[str]:
    # The project's node_modules/.bin is not searched, since the agent can write to it.
    name = table.JUDGE_PROGRAM
    program = shutil.which(name, path=tree.project.environ.get("PATH", os.defpath))
    arguments = table.judge_arguments(
        judge.model,
        judges.INSTRUCTIONS,
        judges.ANSWER_SCHEMA,
        judge.tools,
        _permissions(tree, judge),
    )
    return [program or f"/({name} is not on PATH)", *arguments]


def _permissions(tree: Tree, judge: Judge) -> dict[str, list[str]]:
    """Return the judge's permissions.

    It may always read its copy. It may read the real tree too, apart from the secrets, because the
    question names files by their real paths.
    """
    commands = [tool for tool in judge.tools if "(" in tool]
    hidden = [
        tree.location(path) for path in tree.scan_all().paths() if tree.coverage.is_hidden(path)
    ]
    # The client reads these rules as globs, and one that misses a secret would open it.
    is_literal = all(re.fullmatch(r"/[\w./-]+", path) for path in (tree.root, *hidden))
    if "Read" not in judge.tools or not is_literal or len(hidden) > judges.MOST_FILES:
        return {"allow": commands}
    return {
        "allow": [*commands, f"Read(/{tree.root}/**)"],
        "deny": [f"Read(/{path})" for path in hidden],
    }


def _question(judge: Judge, hearing: _Hearing) -> str:
    turn, scrub = hearing.turn, scrubber(hearing.tree)
    files = [
        (work.tree, path, old)
        for work in hearing.works
        for path, (old, _) in work.changes.items()
        if work.baseline is not None and not work.tree.coverage.is_hidden(path)
    ]
    asked_about = [(tree, path, old) for tree, path, old in files if first_match(judge.when, path)]
    files = list(dict.fromkeys([*asked_about, *files]))
    diffs = [
        scrub(judges.diff_of(path, tree.content(old), tree.own_content(path)))
        for tree, path, old in files[: judges.MOST_FILES]
    ]
    if left_out := len(files[judges.MOST_FILES :]):
        diffs.append(f"{left_out} more files changed\n")
    message = scrub(hearing.message)
    return judges.question(judge.prompt, turn.request, diffs, turn.commands, message)
