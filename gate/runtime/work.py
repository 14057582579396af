"""What a turn did to one tree."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Ledger
    from gate.runtime.tree import Tree
    from gate.workspace.snapshots import Changes


class Work(Record):
    tree: Tree
    ledger: Ledger
    snapshot: str
    baseline: str | None  # None: gate missed the start
    changes: Changes
    held: list[str]  # the held files that the agent must answer for now
    is_answerable: bool = True  # False: only a subagent worked here, and it is gone
    may_be_users: bool = False  # the changes are not one turn's

    @property
    def changed(self) -> list[str]:
        return list(self.changes)


def work_since(tree: Tree, ledger: Ledger, baseline: str | None, *, idle: bool = False) -> Work:
    """Without a baseline, any file may have changed. `idle`: the agent cannot have changed one."""
    snapshot, scanner = tree.scan_work()
    baseline = snapshot if idle else baseline
    changes = tree.changes(baseline, snapshot)
    if changes is None:
        baseline, changes = None, dict.fromkeys(scanner.paths(), (None, None))
    return Work(tree, ledger, snapshot, baseline, changes, [])
