"""Judges the files that a call is about to change."""

from __future__ import annotations

import os

from gate import paths
from gate.policy.globs import first_match
from gate.rules import guard
from gate.rules.coverage import protect_rules
from gate.rules.facts import Change
from gate.workspace import locate, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.event import Edit
    from gate.handlers.session import Session
    from gate.shell.analysis import Analysis, Write
    from gate.tracking.calls.reach import Reach
    from gate.tracking.held.facts import Facts
    from gate.tracking.tree import Tree
    from gate.verdict import Finding

_MOST_DENIALS = 5


def judge_writes(session: Session, reach: Reach) -> list[Finding]:
    judge = _WriteJudge(session)
    if not reach.analysis:
        return judge.edits(reach)
    findings: list[Finding] = []
    for write in reach.analysis.writes:
        findings += judge.off_limits(write.path, write.below and write.kind == "delete")
        if judge.copies_template(write, reach.analysis):
            continue
        for finding in judge.write(write, reach.call.command):
            findings.append(finding)
            if sum(each.action == "deny" for each in findings) >= _MOST_DENIALS:
                return findings
    return findings


class _WriteJudge:
    def __init__(self, session: Session) -> None:
        self.session, self.project = session, session.project
        self.policy = session.project.policy
        self.state_home = locate.state_home(self.project.environ)
        self._watched: dict[str, list[str]] = {}
        self._facts: dict[str, Facts] = {}

    def facts(self, tree: Tree) -> Facts:
        if tree.root not in self._facts:
            from gate.tracking.held.facts import Facts

            ledger = tree.ledger()
            if ledger.held:
                # The user may have changed a held file since, which changes its trusted version.
                from gate.tracking.ownership.sync import Occasion, sync

                ledger = sync(tree, Occasion(self.session.turn))
            self._facts[tree.root] = Facts(tree, ledger, self.session.turn.id, self.session.turn)
        return self._facts[tree.root]

    def off_limits(self, location: str, with_contents: bool) -> list[Finding]:
        """gate's state and held-out tests, which are usually outside the project."""
        location, ignore_case = self.project.real(location), self.project.ignore_case
        folders = [(self.state_home, "it is gate's state")]
        folders += [(folder, "it is held out") for _, folder in self.project.held_out_folders()]
        return [
            guard.finding(self.policy, "state", location, detail).but(path="")
            for folder, detail in folders
            if paths.below(location, folder, ignore_case) is not None
            or (with_contents and paths.below(folder, location, ignore_case))
        ]

    def change(self, tree: Tree, change: Change, *, is_edit: bool = False) -> list[Finding]:
        path, turn = change.path, self.session.turn
        is_inside = not paths.is_absolute(path) and (
            tree.coverage.is_protected(path) or tree.coverage.may_be_harness(path)
        )
        if not is_inside and path not in tree.own_files:
            return []
        if turn.allowed:
            from gate.tracking.ownership.allowed import is_allowed

            if is_allowed(tree, turn, path):
                return []
        facts = self.facts(tree)
        if path in facts.ledger.conflicts:
            return []
        finding = facts.judge(change)
        # A doubt or a change to declare is reported once the change exists, at the end of the turn.
        if finding and finding.action in ("deny", "ask"):
            return [finding]
        from gate.rules import protect

        # Under `review`, a command is judged at Stop by what it left.
        return protect.before_edit(self.policy, change, facts) if is_edit and is_inside else []

    def edits(self, reach: Reach) -> list[Finding]:
        """Each file of a patch is judged by itself, with the others as they will be."""
        root = self.session.trees.main
        findings, planned = [], []
        for edit, location, places in reach.edits:
            findings += self.off_limits(location, False)
            targets = [(self.session.trees.at(tree), path) for tree, path in places]
            targets += [(root, path) for path in root.own_files.at(location)]
            for tree, path in dict.fromkeys(targets):
                is_watched = path in tree.own_files or (path and tree.coverage.is_watched(path))
                if is_watched or len(reach.edits) > 1:
                    is_unread = edit.deletes or tree.coverage.is_hidden(path)
                    after = (
                        None if is_unread else edit.applied_to(self._start(reach, edit, tree, path))
                    )
                    planned.append(
                        (tree, edit, Change(path, after, edit.deletes or after is not None))
                    )
        if len(planned) > 1:
            for tree, _, change in planned:
                if change.is_known and self.facts(tree).may_show(change.path):
                    self.facts(tree).propose(change.path, change.after)
        for tree, edit, change in planned:
            added = "\n".join([edit.fragment, *(each.new for each in edit.replacements)])
            findings += self.change(tree, change.but(words=added), is_edit=True)
            if self.policy.content and not paths.is_absolute(change.path):
                new = added.encode("utf-8", "replace") if change.after is None else change.after
                findings += self._content(change.path, tree.on_disk(change.path), new)
        return findings

    def _start(self, reach: Reach, edit: Edit, tree: Tree, path: str) -> bytes | None:
        """Return the content to which an edit of `path` is applied."""
        if edit.moved_from:
            root, path = self.project.places(reach.locate(edit.moved_from))[-1]
            tree = self.session.trees.at(root)
        return None if tree.coverage.is_hidden(path) else tree.on_disk(path)

    def _content(self, path: str, before: bytes | None, after: bytes) -> list[Finding]:
        from gate.rules import content
        from gate.workspace.time_limit import bounded

        files, ignore_case = {path: (before, after)}, self.project.ignore_case
        return bounded("content", "deny", lambda: content.judge(self.policy, files, ignore_case))

    def copies_template(self, write: Write, analysis: Analysis) -> bool:
        """Whether it may be `cp .env.example .env`. What it wrote is checked afterwards."""
        if write.kind != "replace" or not analysis.reads or os.path.lexists(write.path):
            return False
        places = self.project.places(write.path)
        rules = [rule for _, path in places for rule in protect_rules(self.policy, path)]
        if not rules or not all(rule.secret for rule in rules):
            return False
        from gate.rules.protect import is_template

        return any(is_template(read.path) and os.path.isfile(read.path) for read in analysis.reads)

    def write(self, write: Write, command: str) -> Iterator[Finding]:
        targets: list[tuple[Tree, str]] = []
        # Deleting a link spares its target. Windows's short name for a file is no link.
        follow = write.kind != "delete" or not system.is_link(paths.normal(write.path))
        for root, path in self.project.places(write.path, follow=follow):
            tree = self.session.trees.at(root)
            if write.kind == "revert" and self._may_revert(tree, path, write):
                return
            if not path and write.kind == "delete" and root != self.project.root:
                return  # a whole worktree, whose files the project has too
            found = self._below(tree, path, write) if write.below else [path]
            targets += [(tree, p) for p in found if not self._is_disposable(tree, p, write)]
        root_tree = self.session.trees.main
        guards = root_tree.own_files.at(write.path, or_below=write.below)
        targets += [(root_tree, path) for path in guards if _is_named(path, write)]
        for tree, path in dict.fromkeys(targets):
            # An earlier part of the command may create what a later part deletes.
            is_certain = os.path.lexists(tree.location(path)) or path in self.facts(tree).trusted
            is_known = write.kind == "delete" and is_certain
            yield from self.change(tree, Change(path, None, is_known, words=command))

    def _may_revert(self, tree: Tree, path: str, write: Write) -> bool:
        """Undoing the agent's own change, or a whole tree's, is left to the comparison after it."""
        if write.below and not tree.coverage.is_protected(f"{path}/"):
            return True
        return any(paths.below(held, path) is not None for held in self.facts(tree).trusted)

    def _below(self, tree: Tree, folder: str, write: Write) -> list[str]:
        if paths.is_absolute(folder):
            if not paths.below(tree.root, folder):
                return []
            folder = ""
        ignore_case = self.project.ignore_case
        if tree.root not in self._watched:
            self._watched[tree.root] = tree.scan_watched().paths()
        watched = self._watched[tree.root] if os.path.isdir(tree.location(folder)) else []
        found = [p for p in watched if paths.below(p, folder, ignore_case) and _is_named(p, write)]
        is_unwatched = not found and not write.names and self._names_cache(f"{folder}/")
        return [f"{folder}/"] if is_unwatched else found

    def _names_cache(self, path: str) -> bool:
        """Whether a rule protects something that gate would otherwise take for a cache."""
        from gate.workspace.walk import is_cache

        rules = protect_rules(self.policy, path, self.project.ignore_case)
        globs = [first_match(rule.paths, path, self.project.ignore_case) for rule in rules]
        return any(glob and is_cache(glob.text) for glob in globs)

    def _is_disposable(self, tree: Tree, path: str, write: Write) -> bool:
        from gate.workspace.walk import is_cache

        if not tree.coverage.is_protected(path):
            return False
        if is_cache(path):
            return not self._names_cache(path)
        if write.kind != "delete":
            return False
        matched_nothing = "*" in path and not os.path.lexists(tree.location(path))
        return path.endswith(".pyc") or matched_nothing or path in tree.ledger().generated


def _is_named(path: str, write: Write) -> bool:
    if not write.names:
        return True
    from fnmatch import fnmatchcase

    return any(fnmatchcase(path.rpartition("/")[2], name) for name in write.names)
