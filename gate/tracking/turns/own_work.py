"""Tells a turn's own changes from those that the user or another conversation made meanwhile."""

from __future__ import annotations

from gate.engine.turn import works_unseen
from gate.record import Record
from gate.tracking.ownership.authors import survey
from gate.workspace import snapshots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.turn import Turn
    from gate.tracking.ownership.authors import AuthorSurvey
    from gate.tracking.tree import Tree


class OwnWork(Record):
    snapshot: str
    # The files as they would be now without the turn's own changes. None if gate missed its start.
    baseline: str | None
    by_other_conversations: list[str] = []
    by_nobody_known: list[str] = []  # They changed while no call was open.
    # These changed in the same way, and count as the turn's own since it had a process running.
    maybe_own: list[str] = []


def own_work(tree: Tree, turn: Turn, start: str | None) -> OwnWork:
    """`start` is a snapshot from the beginning of the turn, or of a subagent's part in it."""
    with tree.state:
        found = survey(tree)
        work, own = OwnWork(found.snapshot, start), found.authors.shares.get(turn.id)
        changes = tree.changes(start, found.snapshot)
        if own is None or start is None or changes is None:
            return work
        authors, versions = _authors_by_path(found), {}
        for path in changes.keys() | own.keys():
            by = authors.get(path, set())
            if works_unseen(turn) and by <= {turn.id}:
                if turn.saw_calls and not by:
                    work.maybe_own.append(path)
            elif turn.id not in by:
                _, versions[path] = changes[path]
                if by:
                    work.by_other_conversations.append(path)
                else:
                    work.by_nobody_known.append(path)
            elif path in own and start == turn.baselines.get(tree.root):
                versions[path] = own[path].before
        at_start = {path: old for path, (old, _) in changes.items()}
        if versions.items() - at_start.items():
            work.baseline = snapshots.with_files(tree.store, start, versions)
            tree.store.commit()
    return work


def _authors_by_path(found: AuthorSurvey) -> dict[str, set[str]]:
    """A change during a command that is still open counts as that command's for now."""
    authors: dict[str, set[str]] = {}
    for conversation, shares in found.authors.shares.items():
        for path in shares:
            authors.setdefault(path, set()).add(conversation)
    for path, change in found.authors.pending.items():
        calls = (found.commands[id] for id in change.calls if id in found.commands)
        authors.setdefault(path, set()).update(call.conversation for call in calls)
    return authors
