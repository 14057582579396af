"""Reads the contents of a turn's changes, and gathers what else the turn showed about them."""

from __future__ import annotations

import os

from gate.changes import FileChange, RedRun, TurnFacts
from gate.engine.turn import WHOLE_BRANCH, has_worked
from gate.languages.roles import may_be_built
from gate.policy.globs import covers
from gate.rules.naming import own_name
from gate.runners.table import is_source
from gate.tracking.ownership.allowed import is_allowed
from gate.tracking.ownership.authors import read_authors
from gate.tracking.tree import KEEP_OTHER, UNAVAILABLE
from gate.tracking.turns.own_work import OwnWork, own_work
from gate.workspace import snapshots
from gate.workspace.repository import git
from gate.workspace.repository.code_history import MOST_FILES, CodeHistory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.ledger import Ledger
    from gate.engine.turn import Turn
    from gate.tracking.tree import Tree
    from gate.workspace.snapshots import Changes


class TurnFiles:
    def __init__(
        self, tree: Tree, ledger: Ledger, turn: Turn | None, is_test: Callable[[str], bool]
    ) -> None:
        self.tree, self.ledger, self.turn, self.is_test = tree, ledger, turn, is_test
        is_at_work = turn and turn.is_open and has_worked(turn)
        self.start = turn.baselines.get(tree.root) if turn and is_at_work else None
        own = OwnWork("", None)
        if turn and self.start is not None:
            own = own_work(tree, turn, self.start)
        self.baseline, self.snapshot = own.baseline, own.snapshot
        self.digests = self._not_brought_by_git(tree.changes(self.baseline, self.snapshot) or {})
        self._changes: list[FileChange] | None = None

    def _not_brought_by_git(self, changes: Changes) -> Changes:
        if not changes or not self.turn:
            return changes
        from gate.tracking.ownership.git_changes import without_others_commits

        return without_others_commits(self.tree, self.ledger, self.turn, changes)

    def is_agents(self, path: str) -> bool:
        """Say whether the agent changed a file. A change to an unwatched file counts as its own."""
        if path in self.ledger.held:
            return True
        if not self.turn or is_allowed(self.tree, self.turn, path):
            return False
        return path not in self.digests or not self.tree.coverage.is_watched(path)

    def changes(self) -> list[FileChange]:
        if self._changes is None:
            self._changes = self.with_contents(self.digests)
        return self._changes

    def with_contents(self, changes: Changes, *, as_stored: bool = False) -> list[FileChange]:
        """Add the contents to changes. The newer one comes from disk, unless `as_stored` is set."""
        tree = self.tree
        shown = [p for p in changes if p not in tree.own_files and not tree.coverage.is_hidden(p)]
        # Ignored files are output or local data, unless they are source that no build writes.
        built = (p for p in shown if may_be_built(p) and not self.is_test(p))
        ignored = git.ignored(tree.root, [*built, *(p for p in shown if not is_source(p))])
        shown = sorted(set(shown) - ignored, key=lambda path: (not is_source(path), path))
        digests = {path: changes[path] for path in shown[:MOST_FILES]}
        befores = tree.contents([old for old, _ in digests.values()])
        if as_stored:
            afters = tree.contents([new for _, new in digests.values()])
        else:
            afters = [self._now(path) if new else None for path, (_, new) in digests.items()]
        return list(map(FileChange, digests, befores, afters))

    def _now(self, path: str) -> bytes | None:
        location = self.tree.location(path)
        is_large = os.path.isfile(location) and os.path.getsize(location) > KEEP_OTHER
        if is_large and not self.is_test(path):
            return UNAVAILABLE + b" now"
        return self.tree.own_content(path)

    def has_failed_runs(self) -> bool:
        turn = self.turn
        return bool(turn and self.snapshot and any(r.at >= turn.began for r in turn.failed_runs))

    def facts(self, message: str) -> TurnFacts:
        past = CodeHistory(
            self.tree.root, "HEAD", self._files_now, self._past_contents, self._own_earlier
        )
        if not self.turn or self.baseline is None:
            return TurnFacts(past=past)
        runs = self._red_runs(self.turn)
        says_tests_pass = False
        if runs:
            from gate.rules.tests_pass import claim_in

            says_tests_pass = claim_in(message) is not None
        is_one_turn = self.turn.began != WHOLE_BRANCH
        uncommitted, continued = self._users_uncommitted(), self._continued()
        return TurnFacts(runs, says_tests_pass, uncommitted, continued, past, is_one_turn)

    def _earlier_start(self) -> str | None:
        return self.turn.handed_back.get(self.tree.root) if self.turn else None

    def _continued(self) -> tuple[FileChange, ...]:
        changes = self.tree.changes(self._earlier_start(), self.snapshot)
        if changes is None:
            by_others = self.tree.changes(self.start, self.baseline or "") or {}
            since_start = self.tree.changes(self.start, self.snapshot) or {}
            changes = {path: since_start[path] for path in by_others.keys() & since_start.keys()}
        code = {path: change for path, change in changes.items() if not self.is_test(path)}
        return tuple(self.with_contents(code)) if code else ()

    def _red_runs(self, turn: Turn) -> tuple[RedRun, ...]:
        runs = []
        for run in turn.failed_runs:
            if run.root != self.tree.root:
                continue
            since = self.tree.changes(run.snapshot, self.snapshot)
            if since is None:
                continue
            before = tuple(self.tree.changes(self.start, run.snapshot) or ())
            # A run from an earlier turn counts only if this turn began with the same source.
            if run.at < turn.began and any(map(is_source, before)):
                continue
            before += tuple(self.tree.changes(self._earlier_start(), run.snapshot) or ())
            tests = tuple(map(own_name, run.tests))
            changes = tuple(self.with_contents(since))
            runs.append(RedRun(run.command, run.output, tests, before, changes, tuple(run.tests)))
        return tuple(runs)

    def _users_uncommitted(self) -> tuple[FileChange, ...]:
        """Compare each held test file, less the agent's earlier work, with the last commit."""
        tree, ledger = self.tree, self.ledger
        held = {}
        for path, change in ledger.held.items():
            digest = self._users_version(path)
            if not digest or digest == ledger.approved.get(path):
                continue
            if change.now and self.is_test(path) and not tree.coverage.is_hidden(path):
                held[path] = digest
        if not held or not (commit := self._commit_at_start()):
            return ()
        committed, found = git.files_at(tree.root, commit), []
        for path, digest in held.items():
            if committed.get(path) == digest:
                continue
            users = tree.content(digest)
            for own in reversed(ledger.own.values()):
                users = tree.without(own[path], users) if path in own else users
            if users is not None and users != (before := tree.content(committed.get(path))):
                found.append(FileChange(path, before, users))
        return tuple(found)

    def _users_version(self, path: str) -> str | None:
        """Return the version that the user left, which may not be that of a branch point."""
        if not self.turn or self.turn.began == WHOLE_BRANCH:
            return None
        if any(r.since and covers(r, path) for r in self.tree.project.policy.protect.values()):
            at_start, _ = self.digests.get(path, (None, None))
            return at_start
        return self.ledger.held[path].trusted

    def _files_now(self) -> dict[str, str]:
        return snapshots.files_in(self.tree.store, self.tree.snapshot())

    def _own_earlier(self) -> Changes:
        """The code that only this conversation has changed of late, in any of its turns."""
        if not self.turn:
            return {}
        streaks, now = read_authors(self.tree).streaks, self._files_now()
        own = (p for p, streak in streaks.items() if streak.conversation == self.turn.id)
        # What this turn has done to a file is no part of the past.
        at_start = {path: old for path, (old, _) in self.digests.items()}
        found = {p: (streaks[p].before, at_start.get(p, now.get(p))) for p in own}
        return {path: (old, new) for path, (old, new) in found.items() if old != new}

    def _past_contents(self, changes: Changes) -> list[FileChange]:
        code = {path: change for path, change in changes.items() if not self.is_test(path)}
        found = self.with_contents(code, as_stored=True)
        return [each for each in found if UNAVAILABLE not in (each.before, each.after)]

    def is_uncommitted(self, path: str, digest: str | None) -> bool:
        commit = git.find_commit(self.tree.root, "HEAD")
        return not commit or git.files_at(self.tree.root, commit).get(path) != digest

    def _commit_at_start(self) -> str:
        """Return the latest commit that the agent did not make. Its own may hold a user's work."""
        log = git.ask_line(self.tree.root, "rev-list", "--first-parent", "-100", "HEAD").split()
        return next((commit for commit in log if commit not in self.ledger.commits), "")
