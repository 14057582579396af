"""Finds the files that a `trusted` check takes from a git revision or a held-out folder."""

from __future__ import annotations

import os

from gate import paths
from gate.errors import GateError
from gate.record import Record
from gate.rules.checks import command_line
from gate.tracking.held.facts import Facts
from gate.tracking.ownership.git_changes import as_checked_out
from gate.tracking.tree import Tree
from gate.tracking.turns.worktrees import differences_from
from gate.workspace import system, walk
from gate.workspace.repository import git
from gate.workspace.scan import list_files
from gate.workspace.store import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest
    from gate.policy.schema import Check


class Overlay(Record):
    versions: dict[str, Digest]
    extra: dict[str, str]  # This maps a path in the project to the file that is put there.
    identity: str = ""  # It differs whenever the revision or the folder's content does.


def overlay_for(tree: Tree, check: Check, snapshot: str) -> Overlay:
    if check.trusted and check.trusted.ref:
        return _from_commit(tree, git.commit_of(tree.root, check.trusted.ref), snapshot)
    return _from_folder(tree, check, dict(tree.project.held_out_folders())[check.name])


def _from_commit(tree: Tree, commit: str, snapshot: str) -> Overlay:
    facts = Facts(tree, tree.ledger())
    versions = {
        path: before
        for path, (before, now) in differences_from(tree, commit, snapshot).items()
        if not tree.coverage.is_hidden(path)
        and (tree.coverage.is_protected(path) or facts.judge_on_disk(path, before, now))
    }
    if versions:
        for path in git.filtered(tree.root, versions):
            versions[path] = as_checked_out(tree, path, versions[path])
    return Overlay(versions, {}, commit)


def _from_folder(tree: Tree, check: Check, folder: str) -> Overlay:
    names = [name for name in list_files(folder) if not walk.is_cache(name)]
    if not names:
        raise GateError(f"there are no held-out tests in {folder}")
    prefix = _place_for(tree, check, folder, names)
    stamps = [(name, system.lstat(f"{folder}/{name}").st_ctime_ns) for name in names]
    extra = {prefix + name: f"{folder}/{name}" for name in names}
    return Overlay({}, extra, id_of(ascii(stamps).encode()))


def _place_for(tree: Tree, check: Check, folder: str, names: list[str]) -> str:
    """Return the folder of the project into which the held-out files are copied.

    That is the root, unless the files are plainly what belongs inside a test folder.
    """
    inside, words = paths.below(folder, tree.project.root), command_line(check).split()
    if inside and any(paths.below(word.removeprefix("./"), inside) is not None for word in words):
        return f"{inside}/"
    tops = {name.partition("/")[0] for name in names}
    if any(map(tree.coverage.is_protected, names)) or any(
        word.partition("/")[0] in tops for word in words
    ):
        return ""
    rules = [rule for rule in tree.project.policy.protect.values() if not rule.secret]
    folders = (glob.text.removeprefix("./").strip("/*") for rule in rules for glob in rule.paths)
    return next((f"{f}/" for f in folders if f and os.path.isdir(tree.location(f))), "")
