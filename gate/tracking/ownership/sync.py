"""Brings a tree's ledger up to date with the disk, and gives each change to its owner."""

from __future__ import annotations

import time

from gate.engine import ledger as ledgers
from gate.engine.authorship import sort_changes
from gate.engine.turn import has_background_work
from gate.record import Record
from gate.tracking.ownership import authors
from gate.workspace import snapshots, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.ledger import Ledger, OpenCall
    from gate.engine.turn import Turn
    from gate.tracking.tree import Tree


class Occasion(Record):
    """Says what is happening at the moment of a sync, such as a call beginning or ending."""

    turn: Turn | None = None
    opens: tuple[str, OpenCall] | None = None
    ends: tuple[str, OpenCall] | None = None
    ran_since: float = 0.0  # The call that ends cannot have changed anything before this time.
    abandons: Callable[[OpenCall], bool] | None = None
    after_check: bool = False
    at_prompt: bool = False


def sync(tree: Tree, occasion: Occasion) -> Ledger:
    now, project = time.time(), tree.project
    with tree.state:
        ledger = tree.ledger()
        if not ledger.scope and occasion.turn and occasion.turn.baselines.get(tree.root):
            project.state.note_loss()
        is_new_start = occasion.at_prompt or ledger.scope != project.policy_key
        changes, links = _scan(tree, ledger)
        if is_new_start and (links or project.links) and tree.root == project.root:
            from gate.tracking.links import follow_links

            agents = [*ledger.held, *ledger.pending, *(changes if ledger.calls else ())]
            if follow_links(tree, links, agents):
                behind_links, _ = _scan(tree, ledger)
                changes = behind_links | changes
        ended_id, ended = occasion.ends or (None, None)
        if ended_id is not None and ended:
            ended = ledger.calls.setdefault(ended_id, ended)
        opened_id, opened = occasion.opens or ("", None)

        def is_abandoned(call: OpenCall) -> bool:
            is_old = now - call.at > ledgers.CALL_LIFE
            return is_old or bool(occasion.abandons and occasion.abandons(call))

        commands = authors.commands_in(ledger)
        owners = sort_changes(ledger, changes, ended_id, is_abandoned)
        closed = commands.keys() - ledger.calls.keys()
        if closed or (opened and opened.targets is None):
            authors.survey(tree, authors.Closing(commands, closed, ended_id, occasion.ran_since))
        if ended:
            _note_commits(tree, ledger, ended)
        if ended and ended.asked_tests:
            from gate.engine.consent import note_consent

            note_consent(ledger, ended)
        if owners.users or owners.unclear or owners.agents:
            from gate.engine.ownership import Ownership
            from gate.tracking.ownership.adoption import FetchedOwnershipFacts

            authors.spare_earlier_changes(tree, owners, occasion.ran_since)
            Ownership(ledger, FetchedOwnershipFacts(tree, ledger), now).apply(
                owners, occasion.after_check
            )
            turn = occasion.turn
            if turn and has_background_work(turn) and not occasion.at_prompt:
                others = {path for path, *_ in (*owners.users, *owners.unclear)}
                ledger.policy_waits |= any(path in tree.own_files for path in others)
        if occasion.turn and occasion.turn.allowed:
            from gate.tracking.ownership.allowed import adopt_allowed

            adopt_allowed(tree, ledger, occasion.turn, now)
        if occasion.at_prompt:
            ledger.policy_waits = False
            tree.head_log.catch_up()
        if opened:
            ledger.calls[opened_id] = opened.but(reflog=tree.head_log.position())
        tree.save(ledger)
        return ledger


def _scan(tree: Tree, ledger: Ledger) -> tuple[snapshots.Changes, list[str]]:
    """Return the watched files that changed since the last scan, and all links in the tree."""
    scan = tree.scan_watched()
    changes = snapshots.changes(tree.store, ledger.seen, scan.snapshot) if ledger.scope else {}
    if ledger.scope != tree.project.policy_key:
        # A file that a new policy or a new gate begins or ceases to watch has not changed.
        changes = {
            path: change
            for path, change in changes.items()
            if all(change) or _came_or_went_in_a_call(tree, ledger, path)
        }
    guards = tree.own_files.scan(tree.store, ledger.guards)
    for path, (_, digest) in guards.items():
        _, known = ledger.guards.get(path, (None, digest))
        if known != digest:
            changes[path] = (known, digest)
    ledger.seen, ledger.scope = scan.snapshot, tree.project.policy_key
    ledger.guards = dict(sorted(guards.items()))
    return changes, scan.scanner.links()


def _came_or_went_in_a_call(tree: Tree, ledger: Ledger, path: str) -> bool:
    if not ledger.calls or not tree.coverage.is_watched(path):
        return False
    try:
        changed_at = system.lstat(tree.location(path)).st_ctime
    except OSError:
        return True
    return any(call.at < changed_at for call in ledger.calls.values())


def _note_commits(tree: Tree, ledger: Ledger, call: OpenCall) -> None:
    if 0 <= call.reflog < tree.head_log.position():
        for step in tree.head_log.steps_since(call.reflog):
            if step.makes_commit:
                ledger.commits[step.new] = call.conversation
        ledger.commits = dict(list(ledger.commits.items())[-ledgers.MOST_NOTES * 5 :])
