"""Works out what git brought from commits that the agent did not make.

A pull, a merge, a rebase, a switch or a submodule update changes files during the agent's call, but
those changes are other people's work.

A file on disk may differ from what git commits for it. It does under a filter such as LFS or
git-crypt, and under the attributes `ident` and `working-tree-encoding`.
"""

from __future__ import annotations

from gate import paths
from gate.engine.merge import Conflict, merge
from gate.tracking.tree import UNAVAILABLE, Tree
from gate.workspace.locate import nested_checkout
from gate.workspace.repository import git
from gate.workspace.store import ID_LENGTH, LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest, Ledger
    from gate.engine.turn import Turn
    from gate.workspace.repository.head_log import HeadMove, Span
    from gate.workspace.snapshots import Changes


def merged(
    tree: Tree, path: str, base: Digest, ours: Digest, theirs: Digest
) -> tuple[bool, Digest]:
    """Return whether `ours` takes the change from `base` to `theirs` cleanly, and the result."""
    base_id, our_id, their_id = (digest and digest[:ID_LENGTH] for digest in (base, ours, theirs))
    if their_id in (base_id, our_id):
        return True, ours
    if base_id == our_id:
        return True, theirs
    contents = [tree.content(digest) for digest in (base, ours, theirs)]
    if UNAVAILABLE in contents or tree.coverage.is_hidden(path):
        return False, ours
    # git may keep a file with other line ends than the working tree has.
    _, our_content, _ = contents
    has_crlf = b"\r\n" in (our_content or b"")
    try:
        data = merge(*(data and data.replace(b"\r\n", b"\n") for data in contents))
    except Conflict:
        return False, ours
    if data is None:
        return True, None
    data = data.replace(b"\n", b"\r\n") if has_crlf else data
    return True, tree.store.put(data) + (theirs or "")[ID_LENGTH:]


def has_conflict(tree: Tree, path: str) -> bool:
    return b"\n>>>>>>> " in (tree.on_disk(path) or b"")


class IncomingCommits:
    """The commits that came into the working tree during one call or one turn.

    `steps` says how HEAD moved. `offered` holds what came without moving it, such as a stash.
    `since` is when the call or the turn began.
    """

    def __init__(
        self,
        tree: Tree,
        ledger: Ledger,
        conversation: str,
        steps: list[HeadMove],
        offered: list[Span],
        since: float,
    ) -> None:
        self.tree, self.ledger = tree, ledger
        self._files: dict[str, dict[str, str]] = {}
        self._filtered: set[str] | None = None
        self._submodules: dict[str, list[str]] = {}
        commits = dict(ledger.commits)
        for root in tree.project.tree_roots():
            commits |= (tree.project.state_of(root).read("ledger") or {}).get("commits", {})
        own = [commit for commit, by in commits.items() if by == conversation]
        self.own = set(git.log(tree.root, git.IDENTITY, own, "--no-walk")) if own else set()
        spans = self._spans(steps)
        start = steps[0].old if steps else "HEAD"
        if tree.head_log.has_resized_checkout(since):
            # A sparse checkout that grows brings files that were in the commit all along.
            spans.insert(0, (git.empty_tree(tree.root), start))
        for old, name in offered:
            if new := git.find_commit(tree.root, name):
                spans.append((old or self._merge_base(start, new), new))
        self.spans = [(old, new, self._own_changes(old, new)) for old, new in spans]

    def _merge_base(self, one: str, other: str) -> str:
        return git.ask_line(self.tree.root, "merge-base", one, other) or one

    def _spans(self, steps: list[HeadMove]) -> list[Span]:
        spans: list[Span] = []
        for step in steps:
            old, new, action = step.old, step.new, step.action
            last_start, last_end = spans[-1] if spans else ("", None)
            if action == "commit (merge)":
                # The agent wrote the resolution. Only the other side is someone else's.
                spans.append((self._merge_base(old, f"{new}^2"), f"{new}^2"))
            elif step.makes_commit or old == new:
                continue
            elif action == "reset" and self._merge_base(old, new) == new:
                continue  # Going back to an earlier commit brings nobody's work.
            elif last_end == old:
                spans[-1] = (last_start, new)
            else:
                spans.append((old, new))
        return spans

    def _own_changes(self, old: str, new: str) -> dict[str, str]:
        """Map each file that the agent's own commits changed to the commit before the first."""
        found: dict[str, str] = {}
        if not self.own:
            return found
        revisions = [f"{old}..{new}"]
        for line in git.log(self.tree.root, f"%H {git.IDENTITY}", revisions, "--topo-order"):
            commit, _, identity = line.partition(" ")
            if identity in self.own:
                changed = map(paths.composed, git.files_changed_by(self.tree.root, commit))
                found |= dict.fromkeys(changed, f"{commit}^")
        return found

    def _version(self, commit: str, path: str, folder: str = "") -> Digest:
        key = f"{commit}:{folder}"
        if key not in self._files:
            files = git.files_at(self.tree.location(folder), commit)
            self._files[key] = {paths.composed(name): digest for name, digest in files.items()}
        return self._files[key].get(paths.composed(path))

    def apply(self, path: str, trusted: Digest, now: Digest) -> Digest:
        """Return the trusted version of a file once other people's commits are taken into it."""
        if paths.is_absolute(path):
            return trusted
        if submodule := nested_checkout(self.tree.root, path):
            return self._in_submodule(submodule, path, trusted, now)
        if self.spans and path in self.ledger.moved and self.ledger.moved[path] == now:
            return now  # This move undid the one before it.
        changes = []
        for old, new, own in self.spans:
            if before_own := own.get(paths.composed(path)):
                old, new = self._merge_base(old, new), before_own
            base, theirs = self._version(old, path), self._version(new, path)
            if base != theirs:
                changes.append((base, theirs))
        if not changes:
            return trusted
        is_converted = self._is_converted(path, trusted, now)
        start = trusted
        if is_converted and trusted:
            # Without a copy of the file, gate must assume that it had no uncommitted change.
            first_base, _ = changes[0]
            start = as_committed(self.tree, path, trusted) or first_base
        result = start
        for base, theirs in changes:
            _, result = merged(self.tree, path, base, result, theirs)
        if result == start:
            return trusted
        if self._is_same(result, now):
            return now
        return self._on_disk(path, result, now) if is_converted else result

    def _is_converted(self, path: str, *digests: Digest) -> bool:
        """Say whether gate's digests of the file cannot be compared with git's as they are."""
        if self._filtered is None:
            root = self.tree.root
            names = {p for old, new, _ in self.spans for p in git.files_between(root, old, new)}
            self._filtered = git.filtered(root, names)
        return path in self._filtered or any(d and d.startswith("unread") for d in digests)

    def _on_disk(self, path: str, committed: Digest, now: Digest) -> Digest:
        """Convert a commit's version of a file to the form that it has in the working tree."""
        if committed and now and now != "special":
            found = as_committed(self.tree, path, now, is_on_disk=True) or ""
            if found[:ID_LENGTH] == committed[:ID_LENGTH]:
                return now
        return as_checked_out(self.tree, path, committed)

    def _in_submodule(self, folder: str, path: str, trusted: Digest, now: Digest) -> Digest:
        """Trust the version in the commit that the project records for the submodule."""
        if folder not in self._submodules:
            self._submodules[folder] = self._commits_of_submodule(folder)
        inside = path[len(folder) + 1 :]
        versions = (self._version(each, inside, folder) for each in self._submodules[folder])
        recorded = next(versions, trusted)
        if recorded == trusted:
            return trusted
        if trusted and not any(self._is_version(path, trusted, each) for each in versions):
            return trusted  # The trusted version is the user's uncommitted work.
        return now if recorded == now else self._on_disk(path, recorded, now)

    def _is_version(self, path: str, digest: str, committed: Digest) -> bool:
        if not committed or committed[:ID_LENGTH] == digest[:ID_LENGTH]:
            return bool(committed)
        return as_committed(self.tree, path, digest) == committed[:ID_LENGTH]

    def _commits_of_submodule(self, folder: str) -> list[str]:
        """List the commit that others last recorded, and the earlier ones if it is checked out."""
        location = self.tree.location(folder)
        recorded = git.recorded_commits(self.tree.root, folder)
        others = [commit for identity, commit in recorded if identity not in self.own]
        if not others or others[0] != git.find_commit(location, "HEAD"):
            return others[:1]
        return [*others, "HEAD@{1}"]

    def left_conflict_in(self, path: str) -> bool:
        is_theirs = any(
            self._version(old, path) != self._version(new, path) for old, new, _ in self.spans
        )
        return is_theirs and has_conflict(self.tree, path)

    def _is_same(self, one: Digest, other: Digest) -> bool:
        if not one or not other or one[:ID_LENGTH] == other[:ID_LENGTH]:
            return bool(one) == bool(other)
        first, second = (
            (self.tree.content(d) or b"").replace(b"\r\n", b"\n") for d in (one, other)
        )
        return first == second != UNAVAILABLE


def without_others_commits(tree: Tree, ledger: Ledger, turn: Turn, changes: Changes) -> Changes:
    """Measure a turn's changes from each file as other people's commits have since left it."""
    # A step with no commit before it made the repository, and brought nothing into the turn.
    steps = [s for s in tree.head_log.steps_since(0) if s.at + 1 > turn.began and s.old.strip("0")]
    unfinished = tree.head_log.unfinished() if turn.saw_calls else []
    has_moved = any(step.old != step.new and step.action != "commit" for step in steps)
    in_submodule = turn.saw_calls and any(nested_checkout(tree.root, path) for path in changes)
    if not (
        unfinished or has_moved or in_submodule or tree.head_log.has_resized_checkout(turn.began)
    ):
        return changes
    incoming = IncomingCommits(tree, ledger, turn.id, steps, unfinished, turn.began)
    found = {path: (incoming.apply(path, old, now), now) for path, (old, now) in changes.items()}
    return {path: (old, now) for path, (old, now) in found.items() if old != now}


def as_committed(tree: Tree, path: str, digest: str, *, is_on_disk: bool = False) -> Digest:
    """Return the digest that git would commit for a version, or None if gate lacks its content."""
    if digest.endswith(LINK):
        return digest
    # A filter is a slow program, and every later hook of the turn asks the same question.
    question = f"committed as {path}"
    if known := tree.store.fact(digest, question):
        return known
    if is_on_disk:
        found = git.ask_line(tree.root, "hash-object", "--", path)
    elif (data := tree.content(digest)) is not None and data != UNAVAILABLE:
        found = git.ask_line(tree.root, "hash-object", f"--path={path}", "--stdin", stdin=data)
    else:
        return None
    with tree.state:
        tree.store.put_fact(digest, question, found)
        tree.store.commit()
    return found or None


def as_checked_out(tree: Tree, path: str, digest: Digest) -> Digest:
    """Return the digest of what git would write to disk for a commit's file, and store that."""
    if not digest or digest.endswith(LINK) or tree.coverage.is_hidden(path):
        return digest
    data = git.checked_out(tree.root, path, digest)
    if data is None:
        return digest
    with tree.state:
        content_id = tree.store.put(data)
        tree.store.commit()
    return content_id + digest[ID_LENGTH:]
