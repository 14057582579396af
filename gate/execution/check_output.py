"""Takes note of the files that a check wrote while it ran."""

from __future__ import annotations

from gate.engine.ledger import add_generated
from gate.engine.turn import Turn
from gate.rules.byproducts import is_recorded_output, is_source
from gate.tracking.ownership.authors import Closing, commands_in, survey
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.tree import Tree
from gate.workspace.repository import git


def note_check_output(tree: Tree, turn: Turn, before: str) -> str:
    """Note the files that a check wrote, and return the snapshot to which its result applies."""
    with tree.state:
        ledger = sync(tree, Occasion(turn, after_check=True))
        snapshot = survey(tree, Closing(commands_in(ledger), checked_for=turn.id)).snapshot
        written = tree.changes(before, snapshot) or {}
        output = [path for path in written if not (is_source(path) or is_recorded_output(path))]
        ignored = git.ignored(tree.root, [path for path in output if written[path][0]])
        new = [path for path in output if not written[path][0] or path in ignored]
        add_generated(ledger, [path for path in new if not tree.coverage.is_hidden(path)])
        tree.save(ledger)
    # Source that changed while the check ran, perhaps by the user's hand, has not been tested.
    return before if any(map(is_source, written)) else snapshot
