"""Works out what a git command would do to uncommitted work.

It may throw work away, set it aside, or bring other people's changes without moving HEAD to them.
"""

from __future__ import annotations

import os
from functools import cache

from gate import paths
from gate.engine.ledger import authors_of
from gate.record import Record
from gate.shell.programs.arguments import Arguments
from gate.shell.programs.discards import brings_back_work, discarded_by
from gate.shell.programs.git_runs import runs_before
from gate.tracking.ownership.authors import survey
from gate.tracking.tree import UNAVAILABLE
from gate.tracking.turns.conversations import going_on
from gate.workspace.repository import git
from gate.workspace.store import ID_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gate.engine.authorship import Authors, Streak
    from gate.shell.analysis import Run
    from gate.shell.programs.discards import Discard
    from gate.tracking.tree import Tree, Trees
    from gate.workspace.repository.head_log import Span


# This many fields stand before the path in each kind of line of `git status --porcelain=v2`.
_FIELDS = {"1": 8, "u": 10, "?": 1, "!": 1}
# These are places among the fields that follow the kind.
_STATES, _ID_IN_HEAD, _ID_IN_INDEX = 0, 5, 6
_UNCHANGED = "."
_TAKES_A_STASH = ("pop", "apply", "branch")


class _StatusEntry(Record):
    location: str
    is_in_conflict: bool = False
    staged_id: str = ""  # This names content that only the index has, and that the command drops.
    kept_id: str = ""  # This names the latest content that git has, and that the command keeps.
    is_edited: bool = False


def lost_work(
    trees: Trees, conversation: str, runs: Sequence[Run], run: Run, whose: str
) -> list[str] | None:
    """Name what `run` would lose. Return None if git cannot tell.

    `whose` is a value of the policy's key `discards`.
    """
    if whose == "others-commits":
        from gate.tracking.calls.git_pushes import overwritten_by

        return overwritten_by(runs, run)
    discard = discarded_by(run)
    if not discard:
        return []
    if any(map(brings_back_work, runs_before(runs, run))):
        return None
    entries = _entries(discard)
    if entries is None:
        return None
    if whose == "anything":
        return [trees.project.key_of(each.location) for each in entries] + _commits(discard)
    surveys = cache(lambda root: survey(trees.at(root)).authors)
    settled = (each for each in entries if not each.is_in_conflict)
    users = (each for each in settled if not _is_agents(each, trees, conversation, surveys))
    return [trees.project.key_of(each.location) for each in users]


def _entries(discard: Discard) -> list[_StatusEntry] | None:
    folder, pathspecs = discard.folder, discard.pathspecs
    top = folder and git.ask_line(folder, "rev-parse", "--show-toplevel")
    if not folder or not top:
        return None
    if discard.may_start_with_revision and git.find_commit(folder, pathspecs[0]):
        pathspecs, discard = pathspecs[1:], discard.but(staged=True)
        if not pathspecs:
            return []
    options = ["--porcelain=v2", "-z", "--no-renames"]
    if discard.ignored:
        options.append("--ignored")
    options.append("-unormal" if discard.untracked or discard.ignored else "-uno")
    output = git.ask(folder, "status", *options, "--", *pathspecs)
    if output is None:
        return None
    entries = []
    for line in os.fsdecode(output).split("\0"):
        if line[:1] not in _FIELDS:
            continue
        kind, *fields, path = line.split(" ", _FIELDS[line[0]])
        in_index, on_disk = tuple(fields[_STATES]) if fields else (_UNCHANGED, _UNCHANGED)
        is_staged = discard.staged and in_index != _UNCHANGED
        is_edited = discard.edits and on_disk != _UNCHANGED
        if is_staged or is_edited or kind == "!" or (kind == "?" and discard.untracked):
            entry = _StatusEntry(paths.anchored(path, top), kind == "u", is_edited=is_edited)
            if kind == "1" and is_staged:
                entry = entry.but(staged_id=fields[_ID_IN_INDEX], kept_id=fields[_ID_IN_HEAD])
            elif kind == "1":
                entry = entry.but(kept_id=fields[_ID_IN_INDEX])
            entries.append(entry)
    return entries


def _commits(discard: Discard) -> list[str]:
    """Name the commits that no other branch, tag or remote would keep."""
    folder, target = discard.folder, discard.moves_to
    if not folder or not target:
        return []
    if not (commit := git.find_commit(folder, target)):
        return [f"the commits after {target}"]
    own = git.ask_line(folder, "branch", "--show-current")
    others = (f"--exclude={own}", "--branches", "--remotes", "--tags")
    count = git.ask_line(folder, "rev-list", "--count", "HEAD", "--not", commit, *others)
    commits = "1 commit" if count == "1" else f"{count} commits"
    return [] if count == "0" else [f"{commits} that only this branch has"]


def _is_agents(
    entry: _StatusEntry, trees: Trees, conversation: str, authors_in: Callable[[str], Authors]
) -> bool:
    """Say whether git still has the file as it was before the agent changed it."""
    root, path = trees.project.places(entry.location, follow=False)[-1]
    tree = trees.at(root)
    path = tree.spelling_on_disk(path)
    ledger, authors = tree.ledger(), authors_in(root)
    share, held = authors.shares.get(conversation, {}).get(path), ledger.held.get(path)
    if path in authors.pending or (share and share.is_mixed):
        return path in ledger.generated
    streak = authors.streaks.get(path)
    if streak and streak.conversation == conversation and _began_in_git(tree, path, streak, entry):
        return True
    if held and authors_of(held).isdisjoint(going_on(trees.project.state, but=conversation)):
        before = held.trusted
    elif share:
        before = share.before
    else:
        return path in ledger.generated
    return before is None or _id_in_git(tree, path, before) not in ("", entry.staged_id)


def _began_in_git(tree: Tree, path: str, streak: Streak, entry: _StatusEntry) -> bool:
    """Say whether the file held nobody's uncommitted work when the streak began.

    That git has the content proves little by now, as an old stash leaves it there too.
    """
    if entry.staged_id and entry.is_edited:
        return False  # Nobody knows who staged a version that is not on disk.
    if streak.before is None:
        return True
    content_id = _id_in_git(tree, path, streak.before)
    if not content_id:
        return False
    return content_id == entry.kept_id or git.was_committed(tree.root, path, content_id)


def _id_in_git(tree: Tree, path: str, version: str) -> str:
    """Return git's id for a version of a file, or "" if git does not have it."""
    content_id = version[:ID_LENGTH]
    if git.content(tree.root, content_id) is not None:
        return content_id
    # git may store the file with other line ends than it has on disk.
    content = tree.content(version)
    if content is None or content == UNAVAILABLE:
        return ""
    cleaned = git.ask_line(tree.root, "hash-object", "--stdin", f"--path={path}", stdin=content)
    return cleaned if git.content(tree.root, cleaned) is not None else ""


def _words(run: Run) -> list[str]:
    return Arguments(run.program, run.args).words if run.program == "git" else []


def sets_work_aside(runs: tuple[Run, ...]) -> bool:
    stashes = [words for words in map(_words, runs) if words[:1] == ["stash"]]
    return bool(stashes) and stashes[-1][1:2] in ([], ["push"], ["save"])


def offered_by(runs: tuple[Run, ...], root: str, since: float) -> list[Span]:
    """List what a command that is about to run may bring from a squash or from the user's stash.

    A stash is the user's if it was made before the time `since`.
    """
    spans: list[Span] = []
    for run in runs:
        if {"stash", "--squash"}.isdisjoint(run.args):
            continue
        action, *rest = _words(run) or [""]
        if action == "stash" and rest[:1] and rest[0] in _TAKES_A_STASH:
            for commit in _older_stash(root, rest[-1], since):
                spans.append((f"{commit}^", commit))
        elif action in ("merge", "pull") and "--squash" in run.args:
            merged = rest[:3] if action == "merge" else ["FETCH_HEAD"]
            spans += [("", name) for name in merged]
    return spans


def _older_stash(root: str, name: str, since: float) -> list[str]:
    number = name.removeprefix("stash@{").removesuffix("}")
    index = int(number[:6]) if number.isdecimal() else 0
    return [commit for commit, at in git.stashes(root)[index : index + 1] if at <= since]
