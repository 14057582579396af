"""Notices a call in which the agent typed a check's very command, and passes on how it ended."""

from __future__ import annotations

import re

from gate import paths
from gate.rules import edited_file
from gate.rules.checks import command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.execution.own_runs.ending import RecordedCall
    from gate.policy.schema import Check
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Tree, Trees
    from gate.tracking.turn_store import TurnStore

# A change of folder may come first, and standard error may be joined to the output.
_COMMAND = (
    r"""(?s)\s*(?:cd +(?P<folder>"[^"$`]+"|'[^']+'|[\w./:-]+) *&& *)?"""
    r"(?P<run>.*?)(?: +2>&1)?\s*"
)


def note_start(reach: Reach, trees: Trees, turns: TurnStore) -> None:
    parts = re.fullmatch(_COMMAND, reach.call.command)
    if not parts or not reach.has_exit_codes:
        return
    folder = paths.normal(reach.locate((parts["folder"] or ".").strip("\"'")))
    tree = trees.holding(folder)
    for check in trees.project.policy.checks.values():
        if _is_whole_command(parts["run"], check, tree, folder):
            snapshot = tree.snapshot()
            with turns as turn:
                turn.own_run = [reach.id, check.name, tree.root, snapshot]
            return


def _is_whole_command(typed: str, check: Check, tree: Tree, folder: str) -> bool:
    """Say whether the agent typed the command as the policy has it, or as gate told it."""
    if check.trusted or check.report != "auto" or edited_file.takes_files(check.run):
        return False
    is_there = folder == paths.normal(paths.anchored(check.cwd, tree.root))
    if is_there and not check.env and typed == command_line(check):
        return True
    from gate.execution.spelling import told_command

    return typed == told_command(tree, check, folder)


def note_end(reach: Reach, trees: Trees, turns: TurnStore, recorded: RecordedCall | None) -> None:
    """A record shows more than the text does, so the text counts only where there is none."""
    call, check, root, snapshot = reach.call, None, "", ""
    if turns.turn.own_run[:1] == [reach.id]:
        _, name, root, snapshot = turns.turn.own_run
        check = trees.project.policy.checks.get(name) if call.succeeded and not call.task else None
        with turns as turn:
            turn.own_run = []
    if recorded:
        from gate.execution.check_cache import CheckCache

        recorded.keep(turns, CheckCache(trees.at(root), check).key if check else "")
    elif check:
        from gate.execution.own_runs.printed import count_if_proven

        count_if_proven(trees.at(root), turns.turn, check, snapshot, call.output)
