"""Says whether `git diff`, `git log` or `git show` has anything to show of a file that it names."""

from __future__ import annotations

import os

from gate import paths
from gate.runners.jobs import runs_a_script
from gate.shell.programs.git import only_reads
from gate.shell.programs.git_runs import git_run, is_known, runs_before
from gate.workspace import locate, system
from gate.workspace.repository import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.analysis import Run
    from gate.shell.options import Options


def may_show(runs: Sequence[Run], run: Run, location: str) -> bool:
    """git passes over a file that it has no version of. In any doubt it may have one."""
    showing = git_run(run)
    if not showing or not showing.folder or not showing.is_plain:
        return True
    folder, options = showing.folder, showing.options
    if options.has("--no-index --stdin") or not is_known(options.operands):
        return True
    if any(map(_may_add_files, runs_before(runs, run))):
        return True
    # Outside a repository, or given a path outside it, `git diff` compares files on disk.
    top = git.ask_line(folder, "rev-parse", "--show-toplevel")
    named = (locate.real(paths.anchored(word, folder)) for word in options.operands)
    if not top or any(paths.below(each, locate.real(top)) is None for each in named):
        return True
    path = paths.below(locate.real(location), locate.real(top))
    if not path or system.is_link(location) or locate.nested_checkout(top, path):
        return True
    revisions, pathspec = _revisions(folder, options), f":(icase){path}"
    if any(git.may_have(top, each, pathspec) for each in ("HEAD", *revisions)):
        return True
    goes_back = showing.subcommand != "diff" or options.has("--merge-base")
    return goes_back and git.may_have_had(top, revisions, pathspec)


def _may_add_files(run: Run) -> bool:
    other = git_run(run)
    return not only_reads(other.subcommand, other.options) if other else runs_a_script((run,))


def _revisions(folder: str, options: Options) -> list[str]:
    """The objects that the operands name, with both ends of a range."""
    words = options.operands[: options.before_dashes]
    if options.before_dashes is None:
        words = [word for word in words if not os.path.lexists(paths.anchored(word, folder))]
    answers = (git.ask_line(folder, "rev-parse", "--revs-only", word) for word in words)
    return [each.removeprefix("^") for answer in answers for each in answer.split()]
