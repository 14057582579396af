"""Says which uncommitted work a git command would throw away."""

from __future__ import annotations

from gate.paths import anchored
from gate.record import Record
from gate.shell.programs.git_options import parse_git
from gate.shell.programs.git_runs import git_run, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.analysis import Run
    from gate.shell.options import Options

_WHOLE_TREE = (":/",)


class Discard(Record):
    """The files that a command resets or deletes, in the words that git was given."""

    folder: str | None  # Where git runs, or None if that cannot be known.
    pathspecs: tuple[str, ...] = _WHOLE_TREE
    edits: bool = True  # Changes that are not staged are lost.
    staged: bool = True
    untracked: bool = False
    ignored: bool = False
    # `git checkout NAME` switches the branch and loses nothing if NAME is a revision.
    may_start_with_revision: bool = False
    # The branch moves to this revision, which drops the commits that only the branch has.
    moves_to: str = ""


def discarded_by(run: Run) -> Discard | None:
    command = git_run(run)
    if not command or command.options.has("-p --patch --dry-run --help"):
        return None
    return _by_subcommand(command.subcommand, command.options, Discard(command.folder))


def _by_subcommand(subcommand: str, options: Options, whole: Discard) -> Discard | None:
    operands = options.operands
    is_forced = options.has("-f --force --discard-changes")
    is_listed = is_known(operands) and not options.has("--pathspec-from-file")
    named = whole.but(pathspecs=tuple(operands)) if operands and is_listed else whole
    if subcommand == "reset" and options.has("--hard"):
        return whole.but(moves_to=operands[0] if operands else "")
    if subcommand == "restore":
        is_staged = options.has("-S --staged")
        if is_staged and not options.has("-W --worktree"):
            return None
        return named.but(staged=is_staged)
    if subcommand == "checkout" and options.before_dashes is not None and operands:
        count = options.before_dashes
        paths = tuple(operands[count:]) if is_listed else _WHOLE_TREE
        if paths:
            return whole.but(pathspecs=paths, staged=bool(count))
    if subcommand in ("checkout", "switch") and is_forced:
        return whole
    if subcommand == "checkout" and not options.has("-b -B --orphan --detach -t --track"):
        # A lone word that cannot be known, as in `git checkout "$branch"`, is usually a branch.
        if not is_listed:
            return whole if operands[1:] or options.has("--pathspec-from-file") else None
        return named.but(staged=False, may_start_with_revision=True) if operands else None
    if subcommand == "rm" and is_forced and not options.has("--cached -n"):
        return named
    if subcommand == "clean":
        here = named if operands else whole.but(pathspecs=(".",))
        return here.but(
            edits=False, staged=False, untracked=not options.has("-X"), ignored=options.has("-x -X")
        )
    if subcommand == "worktree" and operands[:1] == ["remove"] and operands[1:] and is_forced:
        folder = anchored(operands[1], whole.folder) if whole.folder and is_listed else None
        return whole.but(folder=folder, untracked=True)
    return None


def brings_back_work(run: Run) -> bool:
    """Whether the command puts work in the tree that `git status` cannot show beforehand."""
    if run.program != "git":
        return False
    _, subcommand, options = parse_git(run.args)
    if subcommand == "stash":
        return options.operands[:1] in (["pop"], ["apply"], ["branch"])
    return subcommand == "reset" and not options.has("--hard") and bool(options.operands)
