"""Gives access to one working tree's snapshots, its ledger and the contents of its files."""

from __future__ import annotations

import os

from gate import paths
from gate.engine.ledger import Ledger, load_ledger
from gate.errors import StateDamaged
from gate.record import Record
from gate.tracking.guarded_files import OwnFiles
from gate.tracking.turn_store import read_record
from gate.workspace import system
from gate.workspace.files import read_bytes, remove, spelling_on_disk
from gate.workspace.store import FILE_NAME, ID_LENGTH, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from gate.engine.ledger import Digest
    from gate.engine.turn import Turn
    from gate.rules.coverage import Coverage
    from gate.tracking.project import Project
    from gate.workspace import snapshots
    from gate.workspace.repository.head_log import HeadLog
    from gate.workspace.scan import Scanner, ScanScope

MB = 2**20
# gate keeps a protected file's content up to this size. Beyond it, git is the only source.
KEEP_PROTECTED = 32 * MB
# Other files are kept only to show a diff or to rerun a check as the turn began.
KEEP_OTHER, KEEP_OTHERS_A_SCAN = 1 * MB, 100 * MB
# This stands for content that gate does not have. It looks binary, so no rule reads it as text.
UNAVAILABLE = b"\0unavailable"


class Scan(Record):
    snapshot: str
    scanner: Scanner

    def paths(self) -> list[str]:
        return self.scanner.paths()


class Tree:
    def __init__(self, project: Project, root: str) -> None:
        self.project, self.root = project, root
        self.state = project.state_of(root)
        self.store = Store(self.state.path(FILE_NAME))
        self._in_git: set[str] = set()
        self._ignored: set[str] | None = None
        self._to_keep: list[str] = []  # unless git ignores them
        self._own_files: OwnFiles | None = None
        self._coverage: Coverage | None = None
        self._head_log: HeadLog | None = None
        # These files count as present although a sparse checkout leaves them off the disk.
        self.not_on_disk: dict[str, str] = {}

    def location(self, path: str) -> str:
        return paths.anchored(path, self.root)

    def ledger(self) -> Ledger:
        return read_record(self.state, "ledger", load_ledger) or Ledger(self.project.root)

    def save(self, ledger: Ledger) -> None:
        """Save the contents and then the ledger, so that it never names content that is missing."""
        self.store.commit()
        self.state.write("ledger", ledger.stored())

    @property
    def coverage(self) -> Coverage:
        project = self.project
        if not self._coverage or self._coverage.policy is not project.policy:
            from gate.rules.coverage import Coverage

            held_out = [folder for _, folder in project.held_out_folders()]
            self._coverage = Coverage(project.policy, self.root, project.ignore_case, held_out)
        return self._coverage

    @property
    def head_log(self) -> HeadLog:
        from gate.workspace.repository.head_log import HeadLog

        self._head_log = self._head_log or HeadLog(self.root, self.state)
        return self._head_log

    @property
    def own_files(self) -> OwnFiles:
        if not self._own_files or self._own_files.policy_key != self.project.policy_key:
            self._own_files = OwnFiles(self.project, self.root)
        return self._own_files

    def spelling_on_disk(self, path: str) -> str:
        return spelling_on_disk(self.root, path, self.project.ignore_case)

    @property
    def outward_links(self) -> dict[str, str]:
        """Map each link that a rule follows out of the project to the folder that it leads to."""
        by_rule = self.project.links.values() if self.root == self.project.root else ()
        return {
            link: to for links in by_rule for link, to in links.items() if paths.is_absolute(to)
        }

    def ignored_as(self, path: str) -> str:
        """Return the file or the folder (ending with `/`) by which git ignores a path, or ""."""
        if self._ignored is None:
            from gate.workspace.repository.git import all_ignored

            self._ignored = all_ignored(self.root)
        names = [*(f"{folder}/" for folder in reversed(paths.ancestors(path)[1:])), path]
        return next((name for name in names if name in self._ignored), "")

    def private_among(self, files: Collection[str]) -> set[str]:
        """Pick the files of which gate may keep only a hash.

        People put credentials in files that git ignores. A rule that protects such a file needs a
        copy to restore it from, and so does gate's guard on its own files.
        """
        from gate.workspace.repository.git import ignored

        coverage = self.coverage
        files = [path for path in files if path not in self.own_files]
        unprotected = [path for path in files if not coverage.is_protected(path)]
        inside = [path for path in unprotected if not paths.is_absolute(path)]
        return {path for path in files if coverage.is_hidden(path)} | ignored(self.root, inside)

    def _keeps(self, path: str, content_id: str, data: bytes) -> bool:
        """Keep a protected file at once. Others wait, so that git is asked once about them all."""
        if self.coverage.is_protected(path):
            return not self.coverage.is_hidden(path)
        is_worth_keeping = content_id not in self._in_git and len(data) <= KEEP_OTHER
        if is_worth_keeping or self.coverage.may_be_harness(path):
            self._to_keep.append(path)
        return False

    def _keep_unprotected(self) -> None:
        waiting, self._to_keep = self._to_keep, []
        private, room = self.private_among(waiting), KEEP_OTHERS_A_SCAN
        for path in waiting:
            is_needed = room > 0 or self.coverage.may_be_harness(path)
            if path in private or not is_needed:
                continue
            location = self.location(path)
            try:
                if (data := read_bytes(location)) is not None:
                    self.store.put_file(path, data, os.stat(location).st_mode)
                    room -= len(data)
            except OSError:
                continue  # The file has gone since the scan.
        self.store.commit()
        if any(path.rpartition("/")[2] == ".gitignore" for path in waiting):
            self._forget_private()

    def _forget_private(self) -> None:
        files = self.store.files()
        private = self.private_among({path for path, _ in files})
        shared = {content_id for path, content_id in files if path not in private}
        if unwanted := {content_id for _, content_id in files} - shared:
            self.store.keep_only(self.store.ids() - unwanted)

    def _is_work(self, folder: str) -> bool:
        from gate.policy.globs import first_match
        from gate.workspace.repository.git import tracks_files_in

        policy, name = self.project.policy, folder.rpartition("/")[2]
        rules = [r for r in policy.protect.values() if not first_match(r.except_, f"{folder}/")]
        globs = [glob for rule in rules for glob in rule.paths]
        is_named = any(name in glob.text.split("/") for glob in globs)
        return is_named or tracks_files_in(self.root, folder)

    def _scan(self, scope: ScanScope) -> Scan:
        from gate.workspace.scan import Scanner

        with self.state:
            self._ignored = None
            scanner = Scanner(self.root, self.state, self.store, scope)
            if scanner.is_new and (scope.name == "all" or self.project.policy.content):
                from gate.workspace.repository.git import indexed_ids

                self._in_git = indexed_ids(self.root)
            elif not scanner.is_new and scanner.last_snapshot and self.store.is_blank():
                raise StateDamaged(f"{self.store.path} is gone")
            snapshot = scanner.snapshot()
            if self._to_keep:
                self._keep_unprotected()
            return Scan(snapshot, scanner)

    def scan_watched(self) -> Scan:
        from gate.workspace.scan import ScanScope

        guards = self.own_files

        def is_covered(path: str) -> bool:
            return self.coverage.is_watched(path) and path not in guards

        key = self.project.policy_key
        scope = ScanScope("watched", key, is_covered, self._keeps, self._is_work, KEEP_PROTECTED)
        return self._scan(scope.but(linked_folders=self.outward_links))

    def scan_all(self) -> Scan:
        from gate.workspace import snapshots
        from gate.workspace.scan import ScanScope

        def keeps(path: str, content_id: str, data: bytes) -> bool:
            # The other scan has kept the protected files, whether git has them or not.
            return content_id not in self._in_git and self._keeps(path, content_id, data)

        edited = self.ledger().work_folders

        def is_work(folder: str) -> bool:
            return folder in edited or self._is_work(folder)

        # Only a commit or an edit can turn output into work.
        basis = f"{self.head_log.position()} {len(edited)}"
        key = self.project.policy_key
        scan = self._scan(ScanScope("all", key, bool, keeps, is_work, 8 * MB, basis))
        if self.not_on_disk:
            scan.snapshot = snapshots.with_files(self.store, scan.snapshot, self.not_on_disk)
        return scan

    def scan_work(self) -> Scan:
        """Scan all that a turn's verdict can depend on. A policy of secrets alone needs less."""
        policy = self.project.policy
        of_changes = (policy.content, policy.shortcuts, policy.untested)
        has_turn_rules = any((policy.checks, policy.claims, policy.judges, *of_changes))
        is_simple = not has_turn_rules and all(rule.secret for rule in policy.protect.values())
        if is_simple and any(rule.discards == "users-work" for rule in policy.commands.values()):
            is_simple = self.head_log.checkout is None
        return self.scan_watched() if is_simple else self.scan_all()

    def snapshot(self) -> str:
        return self.scan_work().snapshot

    def changes(self, old: str | None, new: str) -> snapshots.Changes | None:
        """Compare two snapshots, less what checks write. Return None if the old one is unknown."""
        from gate.workspace import snapshots

        if old is None or (old and old != new and self.store.get(old) is None):
            return None
        changes = snapshots.changes(self.store, old, new)
        generated = set(self.ledger().generated) if changes else set()
        return {path: change for path, change in changes.items() if path not in generated}

    def content(self, digest: Digest) -> bytes | None:
        if digest is None:
            return None
        data = self.store.get(digest)
        if data is None and digest[:1] in "0123456789abcdef":
            from gate.workspace.repository import git

            data = git.content(self.root, digest)
        return UNAVAILABLE if data is None else data

    def contents(self, digests: Sequence[Digest]) -> list[bytes | None]:
        """Do what `content` does for many files, with one question to git."""
        from gate.workspace.repository import git

        kept = {digest: self.store.get(digest) for digest in digests if digest}
        missing = [digest for digest, data in kept.items() if data is None]
        ids = [digest[:ID_LENGTH] for digest in missing]
        in_git = git.contents(self.root, [id for id in ids if id.isalnum()])
        for digest in missing:
            kept[digest] = in_git.get(digest[:ID_LENGTH], UNAVAILABLE)
        return [kept[digest] if digest else None for digest in digests]

    def without(self, change: tuple[Digest, Digest], data: bytes | None) -> bytes | None:
        """Undo an earlier change of the agent's in a later version of the file."""
        from gate.engine.merge import Conflict, merge

        before, after = map(self.content, change)
        try:
            return merge(after, before, data)
        except Conflict:
            return data  # The user has since edited the agent's lines, which makes them the user's.

    def on_disk(self, path: str) -> bytes | None:
        if path in self.not_on_disk:
            return self.content(self.not_on_disk[path])
        data = read_bytes(self.location(path))
        return UNAVAILABLE if data is None and os.path.lexists(self.location(path)) else data

    def own_content(self, path: str) -> bytes | None:
        """Read a file as a snapshot records it. For a link, that is the name of its target."""
        location = self.location(path)
        return (
            os.fsencode(os.readlink(location)) if system.is_link(location) else self.on_disk(path)
        )

    def replace_damaged_store(self) -> None:
        """Replace a damaged store. Held files stay held, and the user is told of the loss."""
        with self.state:
            self.store.close()
            documents = ("scan-watched.json", "scan-all.json", "authors.json")
            for name in (FILE_NAME, f"{FILE_NAME}-journal", *documents):
                remove(self.state.path(name))
            self.save(self.ledger().but(seen="", scope="", guards={}))
        self.project.state.note_loss()


class Trees:
    """The working trees of one project. Each is opened once, since it keeps what it has learnt."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._by_root: dict[str, Tree] = {}

    def at(self, root: str) -> Tree:
        if root not in self._by_root:
            self._by_root[root] = Tree(self.project, root)
        return self._by_root[root]

    @property
    def main(self) -> Tree:
        return self.at(self.project.root)

    def holding(self, folder: str) -> Tree:
        root, _ = self.project.places(folder)[-1]
        return self.at(root)

    def of_turn(self, turn: Turn) -> list[Tree]:
        """List the main tree and the worktrees of a turn, less any that has been removed."""
        others = filter(os.path.isdir, turn.baselines)
        return [self.at(root) for root in dict.fromkeys([self.project.root, *others])]

    def known(self) -> list[Tree]:
        """List every tree that an agent has worked in, less any that has been removed."""
        return [self.at(root) for root in self.project.tree_roots() if os.path.isdir(root)]

    def opened(self) -> list[Tree]:
        return list(self._by_root.values())

    def close(self) -> None:
        for tree in self.opened():
            tree.store.close()
