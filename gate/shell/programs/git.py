"""What git does to the working tree's files."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, Write, all_known
from gate.shell.files import CHANGES, KEEPS, join, normal
from gate.shell.programs.effects import searched_for
from gate.shell.programs.git_options import parse_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.files import Change
    from gate.shell.options import Options
    from gate.shell.programs.effects import Invocation

_READING = (
    "annotate blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files "
    "diff-index diff-tree for-each-ref grep help log ls-files ls-remote ls-tree merge-base "
    "name-rev range-diff rev-list rev-parse shortlog show show-branch show-ref status var version"
)
# These subcommands only read when given one of the listed words. "-" stands for no operand.
_LISTING = {
    "branch": "- -l --list",
    "config": "get list -l --list --get --get-all --get-regexp",
    "reflog": "- show",
    "remote": "- show get-url",
    "stash": "list show",
    "submodule": "status",
    "tag": "- -l --list",
    "worktree": "list",
}
_KEEPING = "add branch commit config fetch notes push reflog remote tag update-ref"
_SHOWING = ("show", "diff", "blame", "annotate", "cat-file")
_NO_CONTENT = "--stat --name-only --name-status --numstat --shortstat --quiet --no-patch -s --check"


def git(call: Invocation) -> str:
    leading, subcommand, options = parse_git(call.args)
    call = call.but(scope=call.walk.fork(call.scope))
    scope, files = call.scope, call.files
    for folder in leading.values("-C") + leading.values("--work-tree"):
        path = call.locate(folder or ".")
        scope.cwd = path and normal(path)
    if "GIT_WORK_TREE" in call.env:
        scope.cwd = None
    if leading.has("-c --config-env") or options.has("-O --ext-diff"):
        files.may(KEEPS)
    if subcommand == "rev-parse" and call.args[-2:] == ["rev-parse", "--show-toplevel"]:
        return files.top_of_repository(scope.cwd) or UNKNOWN
    if only_reads(subcommand, options):
        _show(call, subcommand, options)
    elif subcommand in _KEEPING.split() or _only_unstages(subcommand, options):
        files.may(KEEPS)
    else:
        files.may(CHANGES)
        # The `-p` of `git apply` strips folders. Elsewhere it asks which hunks to take.
        picks_hunks = options.has("--patch") or (options.has("-p") and subcommand != "apply")
        if not picks_hunks and not options.has("-n --dry-run --check"):
            _change(call, subcommand, options)
    return UNKNOWN


def only_reads(subcommand: str, options: Options) -> bool:
    if not subcommand or subcommand in _READING.split() or options.has("--help"):
        return True
    listing = _LISTING.get(subcommand, "")
    first = options.operands[0] if options.operands else "-"
    return first in listing.split() or options.has(listing)


def _only_unstages(subcommand: str, options: Options) -> bool:
    if subcommand == "restore":
        return options.has("-S --staged") and not options.has("-W --worktree")
    if subcommand == "reset":
        return not options.has("--hard --merge --keep") and all_known(options.operands)
    return subcommand in ("rm", "apply") and options.has("--cached")


def _change(call: Invocation, subcommand: str, options: Options) -> None:
    operands = options.operands
    if subcommand == "rm":
        _write(call, operands, "delete", deep=options.has("-r"))
    elif subcommand == "restore":
        _write(call, operands, "revert", deep=True)
    elif subcommand == "checkout" and not options.has("-b -B --orphan"):
        count = options.before_dashes
        if count is None:
            count = 0 if operands and _is_path(call, operands[0]) else 1
        _write(call, operands[count:], "revert", deep=True)
    elif subcommand == "worktree" and operands[:1] == ["add"] and operands[1:]:
        if folder := call.locate(operands[1]):
            call.walk.folders.append(normal(folder))
    elif subcommand == "mv":
        from gate.shell.programs.copies import mv

        mv(call.but(args=["--", *operands]))
    elif subcommand == "apply" and operands in ([], ["-"]):
        from gate.shell.programs.irregular import apply_patch

        if not options.has("--stat --numstat --summary --directory --include --exclude"):
            strips = options.values("-p")
            apply_patch(call, strips[0] if strips else "1")


def _is_path(call: Invocation, word: str) -> bool:
    """A lone name that is also a folder's, such as `docs`, is more likely a branch."""
    path = call.locate(word)
    if not path:
        return False
    return call.files.kind(path) == "file" or word.endswith((".", "/"))


def _write(call: Invocation, pathspecs: list[str], change: Change, *, deep: bool) -> None:
    if any(spec.startswith((":!", ":^", ":(")) for spec in pathspecs):
        return
    for spec in pathspecs:
        if spec.startswith(":/") and all_known([spec]):
            top = call.files.top_of_repository(call.scope.cwd)
            spec = join(top, spec[2:]) if top else UNKNOWN
        folder, _, name = spec.rpartition("/")
        if "*" not in spec or not all_known([spec]):
            call.write(spec, change, deep=deep)
        elif "*" not in folder and name.startswith("*") and (path := call.locate(folder or ".")):
            # git's `*` spans folders.
            call.files.writes.append(Write(path, change, below=True, names=(name,)))


def _show(call: Invocation, subcommand: str, options: Options) -> None:
    for target in options.values("--output"):
        call.write(target, "replace")
    if subcommand == "grep":
        _grep(call, options)
        return
    shows_patches = subcommand == "log" and options.has("-p --patch")
    if not (subcommand in _SHOWING or shows_patches) or options.has(_NO_CONTENT):
        return
    has_dashes = options.before_dashes is not None
    # To these a path only narrows what is shown. The others are asked for that very file.
    git_run = call.position if subcommand in ("diff", "log", "show") else None
    for word in options.operands:
        _, colon, stored = word.partition(":")
        if colon and all_known([word]):
            # In `HEAD:path`, the path counts from the top unless it starts with `./`.
            folder = call.scope.cwd
            if not stored.startswith("./"):
                folder = call.files.top_of_repository(folder) or folder
            call.files.read(stored, folder)
        elif (path := call.locate(word)) and (has_dashes or call.files.kind(path)):
            call.read(word, git_run=git_run)


def _grep(call: Invocation, options: Options) -> None:
    if options.has("-l -L -c -q --name-only --count --quiet"):
        return
    operands = options.operands
    paths = operands if options.has("-e -f") else operands[1:]
    patterns = searched_for(options, options.values("-e") or operands[:1])
    skips_ignored = not options.has("--no-index")
    for word in paths or ["."]:
        call.read(word, deep=True, skips_ignored=skips_ignored, patterns=patterns)
