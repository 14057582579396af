"""Works out whose commits a push with a lease would overwrite.

The lease lets git overwrite only what the remote-tracking branch holds. A fetch moves that branch
unseen, so it takes the local branch's reflog to show that those commits were ever worked with.
"""

from __future__ import annotations

import re

from gate import paths
from gate.record import Record
from gate.runners.jobs import runs_a_script
from gate.shell.programs.git import only_reads
from gate.shell.programs.git_runs import git_run, is_known, runs_before
from gate.text import many
from gate.workspace.files import read_bytes
from gate.workspace.repository import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.analysis import Run
    from gate.shell.options import Options

_BEYOND_A_LEASE = (
    "-f --force --all --branches --mirror --tags -d --delete --prune --repo --recurse-submodules"
)
# These neither switch the branch nor move a remote-tracking one.
_LOCAL_WORK = "add am apply cherry-pick clean commit merge mv reset restore revert rm tag"
_ASKS_FOR_THE_BRANCH = (
    r"\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\)"
)
_BRANCH_NAME = r"\w[\w./+@-]*"
_MAIN_BRANCHES = ("main", "master")
_OTHER_DEFAULTS = ("trunk", "develop", "development", "dev", "default", "mainline")


class _Update(Record):
    local: str
    remote: str


def overwritten_by(runs: Sequence[Run], run: Run) -> list[str] | None:
    """Name the commits that were never on the branch that is pushed.

    Return None in any doubt, and for the default branch, on which other people build.
    """
    push = git_run(run)
    if not push or push.subcommand != "push":
        return []
    options = push.options
    if not push.folder or not push.is_plain or options.has(_BEYOND_A_LEASE):
        return None
    # A substitution that names the branch runs in the shell's folder, whatever `-C` says.
    if push.folder != run.cwd and not is_known(options.operands):
        return None
    if not git.find_commit(push.folder, "HEAD"):
        return None
    repository = _Repository(push.folder)
    remote, *refspecs = options.operands or [repository.usual_remote()]
    updates = repository.updates(remote, refspecs)
    if not updates:
        return None
    branches = {update.remote for update in updates}
    if any(_may_interfere(each, branches) for each in runs_before(runs, run)):
        return None
    if any(repository.may_be_default(remote, branch) for branch in branches):
        return None
    lost = []
    for update in updates:
        leased = git.find_commit(push.folder, f"refs/remotes/{remote}/{update.remote}")
        if any(not leased or each != leased for each in _expected_commits(push.folder, options)):
            return None
        # With nothing to lease, git refuses the push if the remote has such a branch.
        count = git.count_never_on(push.folder, update.local, leased) if leased else 0
        if count is None:
            return None
        if count:
            lost.append(
                f"{many(count, 'commit', 'commits')} that the local {update.local} never had"
            )
    return lost


def _expected_commits(folder: str, options: Options) -> list[str]:
    """What each `--force-with-lease=BRANCH:COMMIT` puts in place of the remote-tracking branch."""
    leases = (lease for lease in options.values("--force-with-lease") if not _is_bare(lease))
    return [git.find_commit(folder, lease.partition(":")[2]) for lease in leases]


def _is_bare(lease: str) -> bool:
    return ":" not in lease and is_known([lease])


def _may_interfere(run: Run, branches: set[str]) -> bool:
    """Whether an earlier command may change what is pushed where, or renew one of the leases."""
    other = git_run(run)
    if not other:
        return runs_a_script((run,))
    subcommand, options, operands = other.subcommand, other.options, other.options.operands
    if only_reads(subcommand, options) or subcommand in _LOCAL_WORK.split():
        return False
    if subcommand == "rebase":
        # It switches to a branch that is named after the upstream.
        most_operands = 0 if options.has("--root") else 1
        return len(operands) > most_operands or options.has("-x --exec") or not is_known(operands)
    if subcommand in ("fetch", "pull"):
        fetched = [_branch_named(word) for word in operands[1:]]
        is_narrow = bool(fetched) and all(fetched) and not options.has("-m --multiple --refmap")
        return not is_narrow or not branches.isdisjoint(fetched)
    if subcommand == "checkout":
        return options.before_dashes is None or not operands[options.before_dashes :]
    return subcommand != "stash" or operands[:1] == ["branch"]


def _branch_named(word: str) -> str:
    """The name of the branch, or "" for a pattern, a revision or another kind of ref."""
    name = word.removeprefix("refs/heads/")
    is_other = name == "HEAD" or name.startswith(("refs/", "heads/", "tags/", "remotes/"))
    return name if re.fullmatch(_BRANCH_NAME, name) and not is_other else ""


class _Repository:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._settings = git.settings(folder)
        self._has_remotes = any(key.startswith("remote.") for key in self._settings)
        self._current = self._current_branch()

    def _current_branch(self) -> str:
        """During a rebase, it is the branch that `git rebase --continue` returns to."""
        ref = git.ask_line(self._folder, "symbolic-ref", "-q", "HEAD")
        if not ref:
            file = git.ask_line(self._folder, "rev-parse", "--git-path", "rebase-merge/head-name")
            ref = (read_bytes(paths.anchored(file, self._folder)) or b"").decode(errors="replace")
        return _branch_named(ref.strip())

    def _setting(self, *keys: str) -> str:
        """The value of the first of these that is set."""
        return next((self._settings[key][-1] for key in keys if key in self._settings), "")

    def usual_remote(self) -> str:
        branch = f"branch.{self._current}"
        chosen = self._setting(f"{branch}.pushremote", "remote.pushdefault", f"{branch}.remote")
        return chosen or "origin"

    def updates(self, remote: str, refspecs: Sequence[str]) -> list[_Update]:
        """Which branch goes where. The list is empty if any of that is in doubt."""
        fetches = self._settings.get(f"remote.{remote}.fetch", [])
        is_tracked = fetches[:1] == [f"+refs/heads/*:refs/remotes/{remote}/*"]
        if self._has_remotes and not is_tracked:
            return []
        if self._setting(f"remote.{remote}.push", f"remote.{remote}.mirror"):
            return []
        if not refspecs and self._setting("push.default") == "matching":
            return []
        updates = [self._update(each) for each in refspecs or [self._current]]
        return updates if all(each.local and each.remote for each in updates) else []

    def _update(self, refspec: str) -> _Update:
        refspec = re.sub(_ASKS_FOR_THE_BRANCH, lambda _: self._current, refspec)
        source, colon, target = refspec.partition(":")
        is_head = source in ("HEAD", "@")
        local = self._current if is_head else _branch_named(source)
        if not colon:
            follows_upstream = self._setting("push.default") in ("upstream", "tracking")
            upstream = self._setting(f"branch.{local}.merge")
            target = upstream if upstream and follows_upstream and not is_head else local
        return _Update(local, _branch_named(target))

    def may_be_default(self, remote: str, branch: str) -> bool:
        """A clone's record of the default is not renewed, so the usual names always count."""
        prefix = f"refs/remotes/{remote}/"
        recorded = git.ask_line(self._folder, "symbolic-ref", "-q", f"{prefix}HEAD")
        if recorded:
            return branch in (recorded.removeprefix(prefix), *_MAIN_BRANCHES)
        usual = (*_MAIN_BRANCHES, *_OTHER_DEFAULTS)
        has_usual = git.ask_line(self._folder, "for-each-ref", *(prefix + name for name in usual))
        return branch in usual or (self._has_remotes and not has_usual)
