"""Notices a call in which the agent typed a check's very command, and passes on how it ended."""

from __future__ import annotations

import re
import shlex

from gate import paths
from gate.rules import edited_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.execution.own_runs.ending import RecordedCall
    from gate.policy.schema import Check
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Trees
    from gate.tracking.turn_store import TurnStore

# A change of folder may come first, and standard error may be joined to the output.
_COMMAND = (
    r"""(?s)\s*(?:cd +(?P<folder>"[^"$`]+"|'[^']+'|[\w./:-]+) *&& *)?"""
    r"(?P<run>.*?)(?: +2>&1)?\s*"
)


def is_whole_command(check: Check, typed: str) -> bool:
    """Say whether the agent typed exactly the check's command, and gate would add nothing to it."""
    if check.env or check.trusted or check.report != "auto" or edited_file.takes_files(check.run):
        return False
    return typed == (check.run.strip() if isinstance(check.run, str) else shlex.join(check.run))


def note_start(reach: Reach, trees: Trees, turns: TurnStore) -> None:
    parts = re.fullmatch(_COMMAND, reach.call.command)
    if not parts or not reach.has_exit_codes:
        return
    folder = paths.normal(reach.locate((parts["folder"] or ".").strip("\"'")))
    tree = trees.holding(folder)
    for check in trees.project.policy.checks.values():
        is_there = folder == paths.normal(paths.anchored(check.cwd, tree.root))
        if is_there and is_whole_command(check, parts["run"]):
            snapshot = tree.snapshot()
            with turns as turn:
                turn.own_run = [reach.id, check.name, tree.root, snapshot]
            return


def note_end(reach: Reach, trees: Trees, turns: TurnStore, recorded: RecordedCall | None) -> None:
    """A record shows more than the text does, so the text counts only where there is none."""
    call, check, root, snapshot = reach.call, None, "", ""
    if turns.turn.own_run[:1] == [reach.id]:
        _, name, root, snapshot = turns.turn.own_run
        check = trees.project.policy.checks.get(name) if call.succeeded and not call.task else None
        with turns as turn:
            turn.own_run = []
    if recorded:
        recorded.keep(turns, check.name if check else "")
    elif check:
        from gate.execution.own_runs.printed import count_if_proven

        count_if_proven(trees.at(root), turns.turn, check, snapshot, call.output)
