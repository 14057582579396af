"""Finds what is unresolved between events, in the last turn and among the held changes."""

from __future__ import annotations

import os
import time

from gate import paths
from gate.clients.table import is_agents_process
from gate.engine import ledger as ledgers
from gate.engine.turn import Turn, accept, has_background_work, unresolved_in
from gate.record import Record
from gate.tracking.held import held_files
from gate.tracking.held.facts import Facts
from gate.tracking.ownership.authors import commands_in
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.project import Project
from gate.tracking.tree import Tree, Trees
from gate.tracking.turn_store import last_turn, rewrite_turn
from gate.tracking.turns import conversations
from gate.verdict import Finding
from gate.workspace import locate
from gate.workspace.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Ledger


class OpenChanges(Record):
    """Holds a tree's ledger, in which the changes of open calls count as held, and its findings."""

    tree: Tree
    ledger: Ledger
    findings: list[Finding]


def calling_conversation(trees: Trees, prompted_in: str = "") -> str | None:
    """Find the conversation whose agent runs this command of gate's, if it is not the user.

    `prompted_in` is the conversation in whose prompt the command was typed, if any.
    """
    project = trees.project
    calls = [call for tree in trees.known() for call in commands_in(tree.ledger()).values()]
    if not is_agents_process(project.environ):
        # Not every client marks its commands.
        calls = [call for call in calls if call.restores and not prompted_in]
        return max(calls, key=lambda call: call.at).conversation if calls else None
    if prompted_in:
        return prompted_in
    named = [id for id in conversations.going_on(project.state) if id in project.environ.values()]
    if named:
        return named[0]
    if calls:
        return max(calls, key=lambda call: (call.restores, call.at)).conversation
    last = last_turn(project.state)
    return last.id if last else ""


def open_changes(trees: Trees, prompted_in: str = "") -> list[OpenChanges]:
    found, caller = [], calling_conversation(trees, prompted_in)
    turn = last_turn(trees.project.state)
    for tree in trees.known():
        ledger = sync(tree, Occasion())
        for path, change in ledger.pending.items():
            calls = [ledger.calls[id] for id in change.calls]
            # A call that has not ended may have been refused, unless this command is part of it.
            is_sure = (c for c in calls if ledgers.aims_at(c, path) or c.conversation == caller)
            call = next(is_sure, None)
            if not call or tree.own_files.is_installed(path):
                continue
            trusted = ledgers.trusted_before(ledger, path, change.old)
            by = (call.conversation, call.agent)
            ledgers.hold(ledger, path, trusted, change.new, by, time.time())
        held_files.measure_from_branch_points(
            tree, ledger, trees.project.policy.protect.values(), ""
        )
        findings = held_files.judge_all(tree, ledger, turn)
        objections = [each for each in findings if each.objects]
        # A shortcut in a turn that has not ended is in a file that is not held yet.
        if unheld := {each.path for each in objections if each.path} - ledger.held.keys():
            changes = Facts(tree, ledger, turn=turn).turn_files.digests
            for path in unheld:
                old, now = changes[path]
                ledgers.hold(ledger, path, old, now, (turn.id if turn else "", ""), time.time())
        found.append(OpenChanges(tree, ledger, objections))
    return found


def named_by(tree: Tree, path: str, arguments: list[str]) -> list[str]:
    """List those of a command's arguments that name this file, or a folder above it."""
    location, ignore_case = tree.location(path), tree.project.ignore_case

    def spellings(argument: str) -> list[str]:
        folder, name = os.path.split(os.path.abspath(argument))
        as_typed = paths.normal(os.path.abspath(argument))
        return [as_typed, paths.normal(f"{locate.real(folder)}/{name}"), locate.real(argument)]

    named = [
        argument
        for argument in arguments
        if any(paths.below(location, s, ignore_case) is not None for s in spellings(argument))
    ]
    # A reason gives paths from the root, and the agent may be in a folder below it.
    return named or [a for a in arguments if a == path and not os.path.lexists(a)]


def approve(changes: OpenChanges, approved: list[str], *, in_prompt: bool = False) -> None:
    tree, turn = changes.tree, last_turn(changes.tree.project.state)
    with tree.state:
        ledger = tree.ledger()
        for path in approved:
            ledger.held[path] = changes.ledger.held[path]
            ledger.pending.pop(path, None)
            ledgers.approve(ledger, path)
        ledger.policy_waits = False
        # The agent can disguise its shell as the user's. So an approval that comes while the agent
        # has something running is noted, for the user to see.
        if not in_prompt and (ledger.calls or (turn and has_background_work(turn))):
            ledgers.note(ledger, "approved", approved, time.time())
        tree.save(ledger)


def open_turns(state: State) -> list[tuple[Turn, dict[str, str]]]:
    """List the turns that are unresolved, each with what is open in it. The last turn is first."""
    last = last_turn(state)
    found = [(last, unresolved_in(last))] if last and unresolved_in(last) else []
    return found + conversations.open_elsewhere(state, last.id if last else "")


def accept_turns(project: Project) -> list[str]:
    """Accept every conversation's turn as it is, for the user. Return what was unresolved."""
    accepted = []
    with project.state:
        for turn, _ in open_turns(project.state):
            accepted += accept(turn)
            rewrite_turn(project.state, turn)
    return list(dict.fromkeys(accepted))
