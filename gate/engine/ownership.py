"""Decides what becomes of each change: other people's are trusted, and the agent's are held."""

from __future__ import annotations

from gate.engine import ledger as ledgers
from gate.languages.roles import is_snapshot
from gate.runners.table import is_source, may_be_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from gate.engine.authorship import Owners
    from gate.engine.ledger import Digest, Ledger, NoteKind, OpenCall

    class OwnershipFacts(Protocol):
        def is_gates_own(self, path: str) -> bool:
            """Whether the file is the policy or a client's settings."""

        def is_installed(self, path: str) -> bool:
            """Whether the file is one of gate's own that was installed with it."""

        def is_ignored(self, path: str) -> bool:
            """Whether git ignores the file, and it is no secret."""

        def matters(self, path: str, old: Digest, new: Digest) -> bool:
            """Whether any rule cares. None does for a version bump in pyproject.toml."""

        def merged(self, path: str, base: Digest, ours: Digest, new: Digest) -> tuple[bool, Digest]:
            """Whether `ours` takes the change from `base` to `new` cleanly, and the result."""

        def has_conflict(self, path: str) -> bool:
            """Whether the file holds git's conflict marks."""

        def git_left_conflict(self, call: OpenCall, path: str) -> bool:
            """Whether git, during the call, left a conflict with someone else's change."""

        def git_brought(self, call: OpenCall, path: str, trusted: Digest, now: Digest) -> Digest:
            """The trusted version once the commits that git brought during the call are in it."""


class Ownership:
    def __init__(self, ledger: Ledger, facts: OwnershipFacts, now: float) -> None:
        self.ledger, self.facts, self.now = ledger, facts, now
        self.notes: dict[NoteKind, list[str]] = {}

    def apply(self, owners: Owners, after_check: bool) -> None:
        for path, old, new in owners.unclear:
            self._adopt(path, old, new, "unclear")
        for path, old, new in owners.users:
            if not (after_check and self._is_byproduct(path, old)):
                self._adopt(path, old, new, "check" if after_check else "user")
        for path, old, new, call in owners.agents:
            is_cleanup = new is None and path in self.ledger.generated
            is_by_tests = call.only_tests and not ledgers.names(call, path)
            if not is_cleanup and not (is_by_tests and self._is_byproduct(path, old)):
                self._blame(path, old, new, call, owners.rivals.get(path, set()))
        for kind, paths in self.notes.items():
            ledgers.note(self.ledger, kind, paths, self.now)

    def _is_byproduct(self, path: str, old: Digest) -> bool:
        """A test run may leave a new file that is no source, or an ignored one that is no code."""
        ledger = self.ledger
        if may_be_run(path) or path in ledger.held or self.facts.is_gates_own(path):
            return False
        needs_proof = (old or is_source(path)) and path not in ledger.generated
        if needs_proof and not self.facts.is_ignored(path):
            return False
        if not is_snapshot(path):
            ledgers.add_generated(ledger, [path])
        return True

    def _adopt(self, path: str, old: Digest, new: Digest, kind: NoteKind) -> None:
        ledger = self.ledger
        held = ledger.held.get(path)
        ledger.conflicts = [other for other in ledger.conflicts if other != path]
        if held and new == held.trusted:
            del ledger.held[path]
            return
        if held and not held.told:
            # The user has not heard of the agent's change, so their edit does not approve it.
            is_clean, trusted = self.facts.merged(path, old, held.trusted, new)
            if is_clean:
                ledgers.hold(ledger, path, trusted, new, (held.conversation, held.agent), self.now)
                return
            kind = "mixed" if self.facts.matters(path, held.trusted, new) else kind
        if self.facts.matters(path, old, new):
            self.notes.setdefault(kind, []).append(path)
        ledgers.trust(ledger, path, old)

    def _blame(self, path: str, old: Digest, new: Digest, call: OpenCall, rivals: set[str]) -> None:
        ledger, facts = self.ledger, self.facts
        trusted = ledgers.trusted_before(ledger, path, old)
        if path in call.asked:
            ledgers.remember(ledger.approved, path, new)
            ledgers.trust(ledger, path, old)
            self.notes.setdefault("asked", []).append(path)
            return
        if facts.is_gates_own(path) and facts.is_installed(path):
            ledger.policy_waits = True
            ledger.held.pop(path, None)
            self.notes.setdefault("installed", []).append(path)
            return
        if self._is_conflict(path, call, trusted != new):
            # No rule can say how two people's changes belong together.
            if facts.matters(path, trusted, new):
                self.notes.setdefault("conflict", []).append(path)
            ledgers.trust(ledger, path, old)
            return
        brought = facts.git_brought(call, path, trusted, new) if trusted != new else trusted
        if brought != trusted:
            if facts.matters(path, trusted, new):
                self.notes.setdefault("git", []).append(path)
                ledger.policy_waits |= facts.is_gates_own(path)
            ledgers.remember(ledger.moved, path, trusted)
            ledgers.remember(ledger.earlier, path, trusted)
        if rivals and brought != new and facts.matters(path, brought, new):
            self.notes.setdefault("disputed", []).append(path)
        by = (call.conversation, call.agent)
        ledgers.hold(ledger, path, brought, new, by, self.now, sorted(rivals))

    def _is_conflict(self, path: str, call: OpenCall, differs: bool) -> bool:
        """Whether this change makes a conflict or works on one."""
        conflicts, facts = self.ledger.conflicts, self.facts
        if path in conflicts:
            if not facts.has_conflict(path):
                conflicts.remove(path)
        elif differs and not facts.is_gates_own(path) and facts.git_left_conflict(call, path):
            conflicts.append(path)
        else:
            return False
        return True
