"""Fetches the facts from which the engine decides who owns a change."""

from __future__ import annotations

from gate.tracking.held.facts import Facts
from gate.workspace.locate import nested_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest, Ledger, OpenCall
    from gate.tracking.ownership.git_changes import IncomingCommits
    from gate.tracking.tree import Tree
    from gate.workspace.repository.head_log import HeadMove, Span


class FetchedOwnershipFacts:
    """`gate.engine.ownership.OwnershipFacts` says what each method answers."""

    def __init__(self, tree: Tree, ledger: Ledger) -> None:
        self.tree, self.ledger = tree, ledger
        # Both are kept by the position that HEAD's log had when a call began.
        self._moves: dict[int, tuple[list[HeadMove], list[Span]]] = {}
        self._incoming: dict[int, IncomingCommits] = {}
        self._facts = Facts(tree, ledger)

    def is_gates_own(self, path: str) -> bool:
        return path in self.tree.own_files

    def is_installed(self, path: str) -> bool:
        return self.tree.own_files.is_installed(path)

    def is_ignored(self, path: str) -> bool:
        from gate.workspace.repository.git import ignored

        return not self.tree.coverage.is_hidden(path) and bool(ignored(self.tree.root, [path]))

    def matters(self, path: str, old: Digest, new: Digest) -> bool:
        if self.tree.coverage.is_protected(path) and not self.is_gates_own(path):
            return True
        return self._facts.judge_on_disk(path, old, new) is not None

    def merged(self, path: str, base: Digest, ours: Digest, new: Digest) -> tuple[bool, Digest]:
        from gate.tracking.ownership.git_changes import merged

        return merged(self.tree, path, base, ours, new)

    def has_conflict(self, path: str) -> bool:
        from gate.tracking.ownership.git_changes import has_conflict

        return has_conflict(self.tree, path)

    def git_left_conflict(self, call: OpenCall, path: str) -> bool:
        incoming = self._incoming_during(call, path)
        return bool(incoming and incoming.left_conflict_in(path))

    def git_brought(self, call: OpenCall, path: str, trusted: Digest, now: Digest) -> Digest:
        incoming = self._incoming_during(call, path)
        return incoming.apply(path, trusted, now) if incoming else trusted

    def _incoming_during(self, call: OpenCall, path: str) -> IncomingCommits | None:
        """Return None, without starting git, if git cannot have changed the file in this call."""
        tree, position = self.tree, call.reflog
        if position < 0:
            return None
        if position not in self._moves:
            log = tree.head_log
            self._moves[position] = log.steps_since(position), [*log.unfinished(), *call.offered]
        steps, offered = self._moves[position]
        may_update = call.targets is None and nested_checkout(tree.root, path)
        if not (steps or offered or may_update or tree.head_log.has_resized_checkout(call.at)):
            return None
        if position not in self._incoming:
            from gate.tracking.ownership.git_changes import IncomingCommits

            who = call.conversation
            self._incoming[position] = IncomingCommits(
                tree, self.ledger, who, steps, offered, call.at
            )
        return self._incoming[position]
