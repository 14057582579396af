"""Stores the agent's recorded runs in one tree, until a check can use them."""

from __future__ import annotations

from gate.record import Record
from gate.runners.same_run import RunStart
from gate.tracking.turn_store import read_record
from gate.workspace.state import OWN_RUNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gate.tracking.tree import Tree


class OwnRun(Record):
    start: RunStart
    root: str = ""
    snapshot: str = ""  # the files as the runner started
    began: float = 0.0
    # False if it is no check's run, or may have used stale bytecode. It then only shows failures.
    may_count: bool = False
    watched: list[str] | None = None  # the key of each file whose lines it recorded
    prepared: list[str] = []  # the steps of its call that came before it, on the same files
    # The rest is known once its call has ended.
    call: str = ""
    ended: float = 0.0
    status: int = 0
    needs_same_path: bool = False  # Its result may depend on `RunStart.imports_from_folder`.
    record: str = ""  # the id in the store of the files that its probes left
    # The key of the check whose very command the call was, if that exited 0.
    whole_of: str = ""


def load_run(fields: dict[str, Any]) -> OwnRun:
    parts: dict[str, Any] = {"start": RunStart(**fields["start"])}
    return OwnRun(**fields | parts)


def kept_runs(tree: Tree) -> list[OwnRun]:
    """The oldest comes first."""
    return read_record(tree.state, OWN_RUNS, lambda runs: list(map(load_run, runs))) or []


def keep(tree: Tree, runs: list[OwnRun]) -> None:
    tree.store.commit()
    tree.state.write(OWN_RUNS, [run.stored() for run in runs])
