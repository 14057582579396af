"""Decides which two states of a repository `gate diff` compares."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping

from gate.record import Record
from gate.workspace.files import read_bytes
from gate.workspace.repository import git
from gate.workspace.scratch import ScratchFolder


class Span(Record):
    starts: list[str]  # There are several if the end merges them.
    end: str = ""  # This is the id of a commit or a tree, or "" for the working tree.
    # If so, the changes are somebody's proposal, and are judged by the policy that they start from.
    is_branch: bool = False
    note: str = ""  # This tells the user why there is nothing to compare.


def span_of(top: str, base: str | None, is_exact: bool, environ: Mapping[str, str]) -> Span:
    """Under pre-commit it is what is being committed or pushed, and else the working tree."""
    head = git.find_commit(top, "HEAD")
    if not head:
        git.require(top, "rev-parse", "--git-dir")
    if environ.get("PRE_COMMIT") != "1":
        span, tips = Span([head or git.empty_tree(top)]), ["HEAD"]
    elif last := environ.get("PRE_COMMIT_TO_REF") or environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        span = _range(top, git.commit_of(top, last), environ)
        tips = [span.end]
    else:
        merged = _being_merged(top, environ)
        span = Span([head or git.empty_tree(top), *merged], _being_committed(top, environ))
        tips = ["HEAD", *merged]
        is_by_hand = "GIT_INDEX_FILE" not in environ
        if is_by_hand and not git.files_between(top, span.starts[0], span.end):
            span.note = "nothing is staged. For commits, give pre-commit --from-ref and --to-ref"
    if base is None:
        return span
    start = git.commit_of(top, base) if is_exact else git.branch_point(top, base, *tips)
    return Span([start], span.end, is_branch=True)


def common_start(top: str, one: str, other: str) -> str:
    return git.ask_line(top, "merge-base", one, other) or git.empty_tree(top)


def _range(top: str, last: str, environ: Mapping[str, str]) -> Span:
    first = environ.get("PRE_COMMIT_FROM_REF")
    if not first:
        note = "a whole history is being pushed, so there are no earlier tests to compare with"
        return Span([last], last, is_branch=True, note=note)
    starts = [git.branch_point(top, first, last)]
    if remote := environ.get("PRE_COMMIT_REMOTE_NAME"):
        # After a merge or a rebase, the range has other people's commits, which the remote has too.
        known = ("--not", starts[0], f"--remotes={remote}")
        lines = git.ask_line(top, "rev-list", "--boundary", last, *known).split()
        edges = [line.removeprefix("-") for line in lines if line.startswith("-")] or [last]
        starts = git.ask_line(top, "merge-base", "--independent", *starts, *edges).split()
    return Span(starts, last, is_branch=True)


def _git_file(top: str, name: str) -> str:
    return os.path.join(top, git.ask_line(top, "rev-parse", "--git-path", name))


def _being_merged(top: str, environ: Mapping[str, str]) -> list[str]:
    if listed := read_bytes(_git_file(top, "MERGE_HEAD")):
        return os.fsdecode(listed).split()
    # A merge without conflicts runs its hook before it writes that file.
    ids = (name.removeprefix("GITHEAD_") for name in environ if name.startswith("GITHEAD_"))
    return [id.lower() for id in ids]


def _being_committed(top: str, environ: Mapping[str, str]) -> str:
    # `git commit -a` and `git commit PATH` commit an index of their own, which this names.
    if index := environ.get("GIT_INDEX_FILE"):
        return _tree_of(top, os.path.abspath(index))
    # `pre-commit run` sets unstaged edits aside, except with `--all-files` or `--files`. Its hooks
    # are then meant to see them, so they are staged in a copy of the index.
    index = _git_file(top, "index")
    if not os.path.exists(index):
        return git.empty_tree(top)
    with ScratchFolder(environ) as scratch:
        copy = shutil.copy2(index, scratch)
        git.require(top, "add", "--update", index=copy)
        return _tree_of(top, copy)


def _tree_of(top: str, index: str) -> str:
    return os.fsdecode(git.require(top, "write-tree", index=index)).strip()
