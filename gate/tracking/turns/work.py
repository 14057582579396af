"""Works out what a turn did to each tree, and keeps that apart from what its checks wrote."""

from __future__ import annotations

from gate.engine import ledger as ledgers
from gate.engine.ledger import add_generated
from gate.engine.turn import Turn, has_worked
from gate.languages.roles import is_log, is_snapshot
from gate.record import Record
from gate.runners.table import is_source
from gate.tracking.ownership.authors import Closing, commands_in, survey
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.tree import Tree
from gate.tracking.turns.own_work import OwnWork, own_work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.ledger import Ledger, OpenCall
    from gate.event import Event
    from gate.workspace.snapshots import Changes


class TreeWork(Record):
    tree: Tree
    ledger: Ledger
    snapshot: str
    # The files as they would be without this work. None means that gate missed the start.
    baseline: str | None
    changes: Changes
    # Others changed these files meanwhile. They make checks due, so that a failure is told.
    also_changed: list[str] = []
    maybe_own: list[str] = []  # those of `changes` that came while none of its calls was open
    held: list[str] = []  # The agent must answer for these held files now.
    # It is False if only a subagent worked here, and that subagent has ended.
    is_answerable: bool = True
    # It is True if the changes are not those of one turn, so the user may have made them.
    may_be_users: bool = False
    notices: tuple[str, ...] = ()
    # This is the turn that did the work, if that is not the calling conversation's.
    turn: Turn | None = None
    shell_folder: str = ""  # The agent's shell is here, if that is known.

    @property
    def changed(self) -> list[str]:
        return list(self.changes)


def work_since(tree: Tree, ledger: Ledger, start: str | None, turn: Turn | None = None) -> TreeWork:
    """Compare a tree with a snapshot. With a `turn`, only that turn's own changes count.

    Without a snapshot, every file counts as changed.
    """
    own = own_work(tree, turn, start) if turn else OwnWork(tree.snapshot(), start)
    changes = tree.changes(own.baseline, own.snapshot)
    if changes is None:
        every_file = dict.fromkeys(tree.scan_work().paths(), (None, None))
        return TreeWork(tree, ledger, own.snapshot, None, dict(every_file))
    also_changed = list(own.by_other_conversations) if changes else []
    if turn and turn.ran_scripts:
        also_changed += own.by_nobody_known
    return TreeWork(tree, ledger, own.snapshot, own.baseline, changes, also_changed, own.maybe_own)


def finished_work(
    tree: Tree, turn: Turn, event: Event, abandons: Callable[[OpenCall], bool] | None, now: float
) -> TreeWork:
    """Say what the agent that finishes with `event` did in a tree.

    `abandons` picks the open calls that will never report their end.
    """
    baselines = turn.baselines | turn.subagents.get(event.agent, {})
    is_idle = not has_worked(turn) or (tree.root not in baselines and turn.saw_calls)
    with tree.state:
        ledger = sync(tree, Occasion(turn, abandons=abandons))
        if ledger.generated and turn.did_more_than_test and not turn.ran_tests:
            from gate.tracking.ownership.generated import adopt_rewritten_output

            ledger = adopt_rewritten_output(tree, baselines.get(tree.root))
        if is_idle:
            snapshot = tree.snapshot()
            work = TreeWork(tree, ledger, snapshot, snapshot, {})
        else:
            work = _without_idle_files(
                work_since(tree, ledger, baselines.get(tree.root), turn), turn
            )
        _follow_unwatched(work, turn.id, now)
        # A turn that changed nothing is not blocked for the branch's older changes. Under mode
        # `report` it is still asked to declare them.
        rules = [rule for rule in tree.project.policy.protect.values() if rule.since]
        rules = [rule for rule in rules if work.changes or rule.mode == "report"]
        if rules and event.name == "Stop":
            from gate.tracking.held.held_files import measure_from_branch_points

            notices = measure_from_branch_points(tree, ledger, rules, event.conversation)
            tree.save(ledger)
            work = work.but(ledger=sync(tree, Occasion(turn)), notices=tuple(notices))
    held = [
        path
        for path, held in work.ledger.held.items()
        if any(p.conversation == event.conversation and not p.told for p in ledgers.parts_of(held))
        if not event.agent or held.agent == event.agent
    ]
    return work.but(held=held)


def _follow_unwatched(work: TreeWork, conversation: str, now: float) -> None:
    """Update the ledger for files that are held for a shortcut, since no scan watches them."""
    tree, ledger, by = work.tree, work.ledger, (conversation, "")
    if not work.baseline:
        return
    for path in ledger.held.keys() & work.changes.keys():
        if not tree.coverage.is_watched(path) and path not in tree.own_files:
            trusted = ledger.held[path].trusted
            _, digest = work.changes[path]
            ledgers.hold(ledger, path, trusted, digest, by, now)
            tree.save(ledger)


def _without_idle_files(work: TreeWork, turn: Turn) -> TreeWork:
    """Leave out the client's settings, a server's log, and the reports of the agent's test runs."""
    tree, changes = work.tree, work.changes
    changed = [*changes, *work.also_changed]
    idle = {path for path in changed if path in tree.own_files}
    if logs := [path for path in changed if is_log(path) and path not in turn.edited_logs]:
        from gate.workspace.repository.git import tracks_files_in

        idle.update(path for path in logs[:50] if not tracks_files_in(tree.root, path))
    if turn.saw_calls and not turn.did_more_than_test and work.baseline is not None and changes:
        from gate.workspace.repository.git import ignored

        output = [p for p in changes if not (is_source(p) or is_snapshot(p))]
        idle |= _created(changes).intersection(output) | ignored(tree.root, output)
    idle -= work.ledger.held.keys()
    return work.but(
        changes={path: change for path, change in changes.items() if path not in idle},
        also_changed=[path for path in work.also_changed if path not in idle],
    )


def _created(changes: Changes) -> set[str]:
    return {path for path, (old, _) in changes.items() if not old}


def diff_command(work: TreeWork, turn: Turn) -> str:
    """A plain `gate diff` would miss what the agent has committed in this turn."""
    from gate.workspace.repository import git

    has_committed = False
    for line in git.log(work.tree.root, "%H %ct", ["HEAD"], "--first-parent", "-100"):
        commit, time = line.split()
        if commit not in work.ledger.commits or int(time) + 1 < turn.began:
            return f"gate diff --base {commit[:10]}" if has_committed else "gate diff"
        has_committed = True
    return ""


def note_check_output(tree: Tree, turn: Turn, before: str) -> str:
    """Note the files that a check wrote, and return the snapshot to which its result applies."""
    from gate.workspace.repository import git

    with tree.state:
        ledger = sync(tree, Occasion(turn, after_check=True))
        snapshot = survey(tree, Closing(commands_in(ledger), checked_for=turn.id)).snapshot
        written = tree.changes(before, snapshot) or {}
        output = [path for path in written if not (is_source(path) or is_snapshot(path))]
        created = _created(written)
        ignored = git.ignored(tree.root, [path for path in output if path not in created])
        new = [path for path in output if path in created or path in ignored]
        add_generated(ledger, [path for path in new if not tree.coverage.is_hidden(path)])
        tree.save(ledger)
    # Source that changed while the check ran, perhaps by the user's hand, has not been tested.
    return before if any(map(is_source, written)) else snapshot
