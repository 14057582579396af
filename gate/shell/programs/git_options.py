"""git's options: which take a value, and which may be abbreviated."""

from __future__ import annotations

from gate.shell.options import Options, parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
# The short options that take a value, then the long ones, with `=` after those that take one.
_SUBCOMMANDS = {
    "am": ("-C -p -S?", "abort continue directory= exclude= include= no-verify skip 3way signoff"),
    "apply": (
        "-p -C",
        "cached check directory= exclude= include= index numstat reverse stat summary",
    ),
    "branch": (
        "-u",
        "all contains= copy delete force format= list merged= move no-contains= no-merged= "
        "points-at= remotes set-upstream-to= show-current sort= track verbose",
    ),
    "checkout": (
        "-b -B",
        "conflict= detach force guess merge orphan= ours overlay overwrite-ignore patch "
        "pathspec-from-file= progress quiet recurse-submodules theirs track",
    ),
    "cherry-pick": ("-m -X -S?", "abort continue mainline= no-commit skip strategy="),
    "clean": ("-e", "dry-run exclude= force interactive quiet"),
    "clone": ("-b -c -o -j", "branch= config= depth= origin= template="),
    "commit": (
        "-m -F -C -c -t -S? -u?",
        "all allow-empty allow-empty-message amend author= cleanup= date= dry-run edit file= "
        "fixup= gpg-sign include message= no-edit no-gpg-sign no-post-rewrite no-signoff "
        "no-status no-verbose no-verify only patch pathspec-from-file= quiet reedit-message= "
        "reset-author reuse-message= signoff squash= template= trailer= verbose verify",
    ),
    "config": (
        "-f",
        "add blob= default= edit file= get get-all get-regexp global list local remove-section "
        "rename-section replace-all system type= unset unset-all worktree",
    ),
    "diff": ("-S -G -O -U?", "output="),
    "grep": ("-e -f -A -B -C -m -O?", "max-depth= max-count= context= threads="),
    "log": ("-n -S -G -L", "after= author= before= grep= max-count= output= since= until="),
    "merge": (
        "-m -F -s -X -S?",
        "abort continue ff ff-only file= message= no-commit no-edit no-ff no-verbose no-verify "
        "no-verify-signatures squash strategy= strategy-option=",
    ),
    "mv": ("", "dry-run force sparse verbose"),
    "pull": ("-s -X -S?", "depth= force no-verify no-verify-signatures rebase strategy="),
    "push": (
        "-o",
        "all atomic branches delete dry-run exec= follow-tags force force-if-includes "
        "force-with-lease mirror no-verbose no-verify porcelain progress prune push-option= quiet "
        "receive-pack= recurse-submodules= repo= set-upstream signed tags thin verbose verify",
    ),
    "rebase": (
        "-s -X -x -C -S?",
        "abort continue exec= force-rebase interactive no-verbose no-verify onto= skip strategy=",
    ),
    "reset": ("", "hard keep merge mixed patch pathspec-from-file= quiet recurse-submodules soft"),
    "restore": (
        "-s",
        "conflict= merge ours overlay patch pathspec-from-file= progress quiet source= staged "
        "theirs worktree",
    ),
    "rm": ("", "cached dry-run force ignore-unmatch pathspec-from-file= quiet sparse"),
    "stash": ("-m", "all include-untracked keep-index message= patch quiet staged"),
    "switch": (
        "-c -C",
        "conflict= create= detach discard-changes force force-create= guess merge orphan= track",
    ),
    "tag": ("-m -F -u", "annotate contains= delete file= force list message= points-at= sort="),
    "worktree": ("-b -B", "detach force reason="),
}


def parse_git(args: Sequence[str]) -> tuple[Options, str, Options]:
    """The global options, the subcommand, and the subcommand's own arguments."""
    leading = parse_options(args, _GLOBAL, stops=True)
    subcommand, *rest = leading.operands or [""]
    for setting in leading.values("-c"):
        name, _, meaning = setting.partition("=")
        if name.lower() == f"alias.{subcommand}" and meaning.split():
            subcommand, *rest = meaning.split() + rest
            break
    shorts, row = _SUBCOMMANDS.get(subcommand, ("", ""))
    longs = [f"--{name}" for name in row.split()]
    valued = " ".join([shorts, *(name[:-1] for name in longs if name.endswith("="))])
    options = parse_options(rest, valued, longs=[name.rstrip("=") for name in longs])
    return leading, subcommand, options
