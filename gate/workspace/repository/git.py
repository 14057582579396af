"""Asks git about a repository. Paths are relative to `root`, which may be a subfolder of it."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping

from gate.errors import GateError
from gate.workspace.files import spelling_on_disk
from gate.workspace.locate import nested_checkout
from gate.workspace.store import EXECUTABLE, ID_LENGTH, LINK

# A hook may inherit these from a git hook or a shell, and they would point at another repository.
REDIRECTS = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX",
)  # fmt: skip
_KINDS = {"100644": "", "100755": EXECUTABLE, "120000": LINK}
SUBMODULE = "160000"
# A commit keeps its date, author and subject through a rebase or a cherry-pick, but not its id.
IDENTITY = "%at %ae %s"
_SECONDS = 60


def _run(
    root: str, arguments: Iterable[str], stdin: bytes, index: str = ""
) -> tuple[bytes | None, str]:
    """Return git's output, or None and the reason why there is none."""
    env = {name: value for name, value in os.environ.items() if name not in REDIRECTS}
    if index:
        env["GIT_INDEX_FILE"] = index
    argv = ["git", "--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=false"]
    try:
        done = subprocess.run(
            [*argv, *arguments], cwd=root, env=env, input=stdin, capture_output=True,
            timeout=_SECONDS, check=False,
        )  # fmt: skip
    except (OSError, subprocess.TimeoutExpired) as error:
        return None, str(error) if shutil.which("git") else "git is not installed"
    if done.returncode:
        return None, " ".join(os.fsdecode(done.stderr).removeprefix("fatal: ").split())
    return done.stdout, ""


def ask(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Return git's output, or None if git fails or is not installed."""
    output, _ = _run(root, arguments, stdin)
    return output


def require(root: str, *arguments: str, index: str = "") -> bytes:
    """Return git's output. If git fails, raise an error that gives its reason."""
    output, reason = _run(root, arguments, b"", index)
    if output is None:
        raise GateError(f"git cannot read {root}: {reason}")
    return output


def ask_line(root: str, *arguments: str, stdin: bytes = b"") -> str:
    return os.fsdecode(ask(root, *arguments, stdin=stdin) or b"").strip()


def _lines(items: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(item + end for item in items))


def _records(output: bytes | None) -> list[str]:
    return os.fsdecode(output or b"").split("\0")[:-1]


def find_commit(root: str, ref: str) -> str:
    return ask_line(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")


def commit_of(root: str, ref: str) -> str:
    commit = find_commit(root, ref)
    if not commit:
        require(root, "rev-parse", "--git-dir")
        raise GateError(f"git does not know `{ref}` here. Fetch it, or name another ref")
    return commit


def empty_tree(root: str) -> str:
    """Return the id of a tree without files, beside which every file is new."""
    return ask_line(root, "hash-object", "-ttree", "--stdin")


def branch_point(root: str, ref: str, tip: str = "HEAD", *merged: str) -> str:
    commit = ask_line(root, "merge-base", commit_of(root, ref), tip, *merged)
    if not commit:
        raise GateError(f"{tip} shares no history with {ref}. In CI, fetch the whole history")
    return commit


def files_at(root: str, commit: str) -> dict[str, str]:
    """Return the digest of each file in a commit, and in those submodules that are checked out.

    A name's accents are spelt as they are on disk, which on macOS may differ from git's spelling.
    """
    files = {}
    for record in _records(ask(root, "ls-tree", "-r", "-z", commit)):
        details, _, path = record.partition("\t")
        mode, _, content_id = details.split()
        if mode in _KINDS:
            files[spelling_on_disk(root, path)] = content_id + _KINDS[mode]
        elif mode == SUBMODULE and os.path.lexists(f"{root}/{path}/.git"):
            inside = files_at(f"{root}/{path}", content_id)
            files |= {f"{path}/{name}": digest for name, digest in inside.items()}
    return files


def log(root: str, form: str, revisions: Iterable[str], *options: str) -> list[str]:
    """Return one line in the format `form` for each commit. An unknown revision is passed over."""
    arguments = ("rev-list", "--ignore-missing", f"--format= {form}", *options, "--stdin", "--")
    lines = os.fsdecode(ask(root, *arguments, stdin=_lines(revisions)) or b"").split("\n")
    return [line[1:] for line in lines if line.startswith(" ")]


def patch_ids(root: str, commits: Iterable[str]) -> dict[str, str]:
    """Return an id for each commit that is the same for all commits that make the same change."""
    patches = ask(root, "diff-tree", "-p", "-U0", "--full-index", "--stdin", stdin=_lines(commits))
    lines = ask_line(root, "patch-id", "--stable", stdin=patches or b"").splitlines()
    return {commit: patch for patch, commit in map(str.split, lines)}


def recorded_commits(root: str, submodule: str) -> list[tuple[str, str]]:
    """List the latest commits recorded for a submodule, each after the `IDENTITY` of its record."""
    outer = nested_checkout(root, submodule)
    root, name = f"{root}/{outer}", submodule.removeprefix(f"{outer}/")
    options = ("--literal-pathspecs", "rev-list", "-20", f"--format=%H {IDENTITY}", "HEAD")
    found = []
    for line in ask_line(root, *options, "--", name).split("\n")[1::2]:
        commit, _, identity = line.partition(" ")
        if recorded := ask_line(root, "rev-parse", "-q", "--verify", f"{commit}:./{name}"):
            found.append((identity, recorded))
    return found


def stashes(root: str) -> list[tuple[str, int]]:
    """List each stash's commit and the time when it was made, the newest first."""
    lines = ask_line(root, "rev-list", "-g", "--timestamp", "refs/stash", "--").splitlines()
    return [(commit, int(seconds)) for seconds, commit in map(str.split, lines)]


def settings(root: str) -> dict[str, list[str]]:
    """Return the values of each setting, of which the last one usually counts."""
    found: dict[str, list[str]] = {}
    for record in _records(ask(root, "config", "--list", "-z")):
        key, has_value, value = record.partition("\n")
        found.setdefault(key, []).append(value if has_value else "true")
    return found


def count_never_on(root: str, branch: str, commit: str) -> int | None:
    """Count the commits up to `commit` that the branch neither has, nor had by its reflog."""
    ref = f"refs/heads/{branch}"
    tips = [ref, *ask_line(root, "rev-list", "-g", ref, "--").split()]
    revisions = _lines([commit, *(f"^{tip}" for tip in tips)])
    count = ask_line(root, "rev-list", "--count", "--stdin", "--", stdin=revisions)
    return int(count) if count else None


def may_have(root: str, revision: str, pathspec: str) -> bool:
    """Whether the index or the revision has such a file. It may if git cannot tell."""
    return ask(root, "ls-files", f"--with-tree={revision}", "--", pathspec) != b""


def may_have_had(root: str, revisions: Iterable[str], pathspec: str) -> bool:
    """Whether any commit had such a file, behind these revisions or behind any ref."""
    options = ("-1", "--full-history", "--all", "--reflog")
    return ask(root, "rev-list", *options, *revisions, "--", pathspec) != b""


def was_committed(root: str, path: str, content_id: str) -> bool:
    """Whether a branch has or had this version of a file. A stash does not count."""
    options = ("-1", "--no-show-signature", "--format=%H", f"--find-object={content_id}")
    branches = ("HEAD", "--branches", "--remotes")
    return bool(ask(root, "--literal-pathspecs", "log", *options, *branches, "--", path))


def files_changed_by(root: str, commit: str) -> list[str]:
    """List the files that a commit changed. Those of a merge differ from every parent."""
    options = ("-r", "-z", "-c", "--root", "--relative", "--name-only", "--no-commit-id")
    return _records(ask(root, "diff-tree", *options, commit))


def content(root: str, digest: str) -> bytes | None:
    return ask(root, "cat-file", "blob", digest.rstrip(EXECUTABLE + LINK))


def checked_out(root: str, path: str, digest: str) -> bytes | None:
    """Return a committed file as git would write it to disk, with its filters applied."""
    submodule = nested_checkout(root, path)
    prefix = "" if submodule else ask_line(root, "rev-parse", "--show-prefix")
    name = prefix + path.removeprefix(f"{submodule}/")
    options = ("--filters", f"--path={name}", digest.rstrip(EXECUTABLE))
    return ask(f"{root}/{submodule}", "cat-file", *options)


def filtered(root: str, paths: Iterable[str]) -> set[str]:
    """Return those files whose content git converts, other than by changing their line ends."""
    options = ("-z", "--stdin", "filter", "ident", "working-tree-encoding")
    fields = _records(ask(root, "check-attr", *options, stdin=_lines(paths, "\0")))
    values = zip(fields[::3], fields[2::3], strict=True)
    return {path for path, value in values if value not in ("unspecified", "unset")}


def outside_sparse_checkout(root: str) -> dict[str, str]:
    """Return the digest of each tracked file that a sparse checkout leaves off the disk."""
    if ask_line(root, "config", "--bool", "core.sparseCheckout") != "true":
        return {}
    files = {}
    for record in _records(ask(root, "ls-files", "-t", "-s", "-z")):
        details, _, path = record.partition("\t")
        tag, mode, content_id, _ = details.split()
        if tag == "S" and mode in _KINDS and not os.path.lexists(f"{root}/{path}"):
            files[path] = content_id + _KINDS[mode]
    return files


def contents(root: str, ids: list[str]) -> dict[str, bytes]:
    """Read many files by their ids. One that git does not have is left out."""
    output = ask(root, "cat-file", "--batch", stdin=_lines(ids)) if ids else None
    if not output:
        return {}
    found, start = {}, 0
    for id in ids:
        end = output.index(b"\n", start)
        header, start = output[start:end].split(), end + 1
        if len(header) == 3:  # A missing file's header has no type and no size.
            size = int(header[-1])
            found[id] = output[start : start + size]
            start += size + 1
    return found


def content_at(root: str, commit: str, path: str) -> bytes | None:
    """Read a file in a commit, following links. Here `root` must be the top of the repository."""
    name = os.fsencode(f"{commit}:{path}\n")
    output = ask(root, "cat-file", "--batch=%(objecttype)", "--follow-symlinks", stdin=name) or b""
    return output[5:-1] if output.startswith(b"blob\n") else None


def indexed_ids(root: str) -> set[str]:
    return {record[7 : 7 + ID_LENGTH] for record in _records(ask(root, "ls-files", "-s", "-z"))}


def tracks_files_in(root: str, folder: str) -> bool:
    return bool(ask(root, "--literal-pathspecs", "ls-files", "-z", "--", folder))


def tracked(root: str) -> set[str]:
    return set(_records(ask(root, "ls-files", "-z")))


def files_between(root: str, old: str, new: str) -> list[str]:
    return _records(ask(root, "diff-tree", "-r", "-z", "--relative", "--name-only", old, new))


def ignored(root: str, paths: Iterable[str]) -> set[str]:
    # git refuses the whole question if one of the files is in a submodule.
    by_checkout: dict[str, list[str]] = {}
    for path in paths:
        by_checkout.setdefault(nested_checkout(root, path), []).append(path)
    found: set[str] = set()
    for folder, listed in by_checkout.items():
        prefix = f"{folder}/" if folder else ""
        names = _lines((f"./{path[len(prefix) :]}" for path in listed), "\0")
        # This runs nothing that a repository's settings name, so another user may own it.
        command = ("-c", "safe.directory=*", "check-ignore", "-z", "--stdin")
        output = ask(f"{root}/{folder}", *command, stdin=names)
        found.update(prefix + name.removeprefix("./") for name in _records(output))
        if folder and ignored(root, [folder]):
            found.update(listed)
    return found


def all_ignored(root: str) -> set[str]:
    """List what git ignores. A folder that it ignores as a whole is one item, ending with `/`."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    return set(_records(ask(root, "ls-files", "-z", *options)))


def differences(
    root: str, committed: Mapping[str, str], current: Mapping[str, str]
) -> dict[str, tuple[str | None, str | None]]:
    """Compare the files on disk with a commit's, without relying on `git status`.

    An ignored file that was never committed is no difference, and nor is what a git filter changes.
    """
    found = {
        path: (committed.get(path), current.get(path))
        for path in sorted(committed.keys() | current.keys())
        if committed.get(path, "")[:ID_LENGTH] != current.get(path, "")[:ID_LENGTH]
    }
    same = ignored(root, (path for path in found if path not in committed))
    edited = [
        path
        for path, (before, after) in found.items()
        if before and after and after != "special" and LINK not in (before[-1], after[-1])
    ]
    for start in range(0, len(edited), 100):
        batch = edited[start : start + 100]
        cleaned = ask_line(root, "hash-object", "--", *batch).split()
        same.update(p for p, c in zip(batch, cleaned, strict=False) if committed[p].startswith(c))
    return {path: change for path, change in found.items() if path not in same}
