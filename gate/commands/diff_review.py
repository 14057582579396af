"""Finds the changes that `gate diff` reports between two states of a repository."""

from __future__ import annotations

import os
from collections import Counter
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from gate.changes import FileChange, Harness, TestChange, TurnFacts
from gate.languages.roles import is_collected, is_test_path
from gate.paths import below
from gate.policy.globs import covers, first_match
from gate.review.change_set import ChangeSet
from gate.rules.guard_changes import guard_changes
from gate.rules.review import review
from gate.runners.table import RUNNERS, is_named_by, is_test_file, may_steer
from gate.workspace.repository import git
from gate.workspace.repository.code_history import CodeHistory
from gate.workspace.repository.differences import Differences
from gate.workspace.repository.policy_files import PolicyFiles
from gate.workspace.repository.spans import Span, common_start
from gate.workspace.store import ID_LENGTH

if TYPE_CHECKING:
    from gate.policy.schema import Policy, Shortcuts
    from gate.workspace.snapshots import Changes

# This is `shortcuts: true` as it is compiled. Loading the schema would double the time of a run.
_EVERY_FILE = SimpleNamespace(needle="", regex="")
_ALL_SHORTCUTS = cast("Shortcuts", SimpleNamespace(paths=[_EVERY_FILE], except_=[], ignore=[]))


def changes_in(span: Span, root: str, policy: Policy | None) -> list[TestChange]:
    """A merge answers for what it does to each of its sides, less what another side had done."""
    found: list[TestChange] = []
    for start in span.starts:
        accounted_for = Counter(map(_identity, found))
        for other in span.starts:
            if other != start:
                theirs = _between(common_start(root, start, other), other, root, policy)
                accounted_for.update(map(_identity, theirs))
        for change in _between(start, span.end, root, policy):
            if accounted_for[_identity(change)]:
                accounted_for[_identity(change)] -= 1
            else:
                found.append(change)
    return found


def _identity(change: TestChange) -> tuple[bool, str, str, str]:
    """The other side of a merge may have moved the test, or changed what it said before."""
    return change.level == "harmless", change.kind, change.full_name or change.path, change.after


def _between(start: str, end: str, root: str, policy: Policy | None) -> list[TestChange]:
    files = _Files(root, start, end, policy)
    shortcuts = policy.shortcuts.get("shortcuts") if policy else _ALL_SHORTCUTS
    changes = ChangeSet(files.changes, files)
    past = CodeHistory(root, start, partial(git.files_at, root, start), files.committed_code)
    turn = TurnFacts(past=past)
    found = review(changes, files.harnesses(), shortcuts, turn, files.is_reviewed)
    tests = [each for each in found.tests if files.is_reviewed(each.path)]
    old, new = PolicyFiles(os.getcwd(), start), PolicyFiles(os.getcwd(), end)
    # Otherwise one more `secret` rule would hide every later weakening.
    unread = [
        TestChange("weaker", "secret", path, 0, why="is secret, so gate cannot review its tests")
        for path in files.secret_tests
    ]
    return [*guard_changes(root, files.changed_paths, old, new), *found.shortcuts, *tests, *unread]


class _Files(Differences):
    def __init__(self, root: str, start: str, end: str, policy: Policy | None) -> None:
        super().__init__(root, start, end)
        self.changed_paths = [change.path for change in self.changes]
        self.policy = policy
        rules = policy.protect.values() if policy else ()
        self.test_rules = [rule for rule in rules if rule.mode in ("review", "additions")]
        self.secrets = [rule for rule in rules if rule.secret]
        hidden = {c.path: c for c in self.changes if self._is_secret(c.path)}
        self.secret_tests = [path for path, c in hidden.items() if c.before and is_collected(path)]
        self.changes = [change for change in self.changes if change.path not in hidden]

    def _is_secret(self, path: str) -> bool:
        return any(covers(rule, path) for rule in self.secrets)

    def committed_code(self, changes: Changes) -> list[FileChange]:
        code = {p: ids for p, ids in changes.items() if not (self._is_secret(p) or self.is_test(p))}
        digests = {digest for both in code.values() for digest in both if digest}
        found = git.contents(self.root, [digest[:ID_LENGTH] for digest in digests])
        return [
            FileChange(path, *(found.get((digest or "")[:ID_LENGTH]) for digest in both))
            for path, both in code.items()
        ]

    def is_test(self, path: str) -> bool:
        return is_test_path(path) or any(covers(rule, path) for rule in self.test_rules)

    def is_reviewed(self, path: str) -> bool:
        """A file that a rule leaves out was left out on purpose."""
        rules = self.policy.protect.values() if self.policy else ()
        is_left_out = any(first_match(rule.except_, path) for rule in rules)
        return not is_left_out or any(covers(rule, path) for rule in rules)

    def harnesses(self) -> list[Harness]:
        checks = self.policy.checks.values() if self.policy else ()
        changed = [change.path for change in self.changes]
        steering = [path for path in changed if may_steer(path)]
        if not steering and not any(is_named_by(c.run, p) for c in checks for p in changed):
            return []
        from gate.paths import joined
        from gate.runners.detect import unchecked_suites
        from gate.runners.scripts.route import Route
        from gate.settings.files import FileTree

        ways = [(check.cwd, check.run) for check in checks] or self._usual_ways(steering)
        source = FileTree(self.read, self.paths)
        found = [
            Harness(runner, cwd, command)
            for index, (cwd, command) in enumerate(ways)
            if (cwd, command) not in ways[:index]
            for runner in Route(command, joined(cwd), source).runners
        ]
        return [*found, *unchecked_suites(self.changes, found)]

    def _usual_ways(self, steering: list[str]) -> list[tuple[str, str | list[str]]]:
        """With no check to go by, each package is taken to run its tests in the usual way."""
        from gate.paths import upwards

        paths = set(self.paths())
        ways: list[tuple[str, str | list[str]]] = []
        above = {up for path in steering for up in upwards(path.rpartition("/")[0])}
        names_in: dict[str, list[str]] = {folder: [] for folder in sorted(above)}
        for folder, _, name in (path.rpartition("/") for path in paths):
            if folder in names_in:
                names_in[folder].append(name)
        for row in (each for each in RUNNERS.values() if not each.drives_browser):
            for folder, names in names_in.items():
                inside = (below(path, folder) or "" for path in paths)
                has_manifest = any(map(row.language.is_manifest, names))
                is_package = not folder or (has_manifest and not self.is_test(f"{folder}/x"))
                if is_package and any(is_test_file(path, row.name) for path in inside):
                    ways.append((folder or ".", row.command))
        return ways
