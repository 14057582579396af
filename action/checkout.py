"""Makes the job's checkout readable, and fetches the history that a comparison needs."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from programs import Failure, output_of, succeeds

# An earlier step may have pointed git at hooks in the workspace, and a pull request can lay out a
# folder as a bare repository with settings of its own.
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "safe.bareRepository": "explicit",
}
_FETCH = ("git", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


def open_checkout(scratch: Path) -> None:
    """Prepare git for the checkout around the current folder."""
    if not shutil.which("git"):
        raise Failure("git is not installed. Install it before actions/checkout.")
    here = Path.cwd()
    top = next((each for each in (here, *here.parents) if (each / ".git").exists()), None)
    if not top:
        raise Failure("there is no checkout here. Add actions/checkout before this step.")
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for index, (key, value) in enumerate(_SETTINGS.items(), count):
        os.environ[f"GIT_CONFIG_KEY_{index}"] = key
        os.environ[f"GIT_CONFIG_VALUE_{index}"] = value
    os.environ["GIT_CONFIG_COUNT"] = str(count + len(_SETTINGS))
    if not succeeds("git", "rev-parse", "HEAD"):
        _trust(top, scratch / "gitconfig")
        output_of("git", "rev-parse", "HEAD")


def _trust(top: Path, file: Path) -> None:
    """In a container job another user owns the workspace, and git refuses to read it.

    actions/checkout lifts that for its own step in the same way. Some versions of git take the
    setting only from a global file.
    """
    config_home = os.environ.get("XDG_CONFIG_HOME", "~/.config")
    usual = [f"{config_home}/git/config", "~/.gitconfig"] if "HOME" in os.environ else []
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    settings = [("include.path", each) for each in ([chosen] if chosen else usual)]
    for key, value in [*settings, ("safe.directory", top.as_posix())]:
        output_of("git", "config", "--file", str(file), "--add", key, value, cwd=str(file.parent))
    os.environ["GIT_CONFIG_GLOBAL"] = str(file)


def fetched(name: str) -> str:
    """Return the commit that the remote calls `name`, with the history back to where HEAD left."""
    local = "refs/gate/base"
    wanted = ("origin", f"+{name}:{local}")
    if _is_shallow():
        output_of(*_FETCH, "--depth=100", *wanted, commit_of("HEAD"))
        if not succeeds("git", "merge-base", local, "HEAD") and _is_shallow():
            output_of(*_FETCH, "--unshallow", *wanted, commit_of("HEAD"))
        return commit_of(local)
    # A full clone needs no network, which matters if the checkout kept no credentials.
    for known in (f"refs/remotes/origin/{name.removeprefix('refs/heads/')}", name):
        if succeeds("git", "rev-parse", "--verify", "--end-of-options", f"{known}^{{commit}}"):
            return commit_of(known)
    output_of(*_FETCH, *wanted)
    return commit_of(local)


def commit_of(name: str) -> str:
    return output_of("git", "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")


def is_ancestor(earlier: str, later: str) -> bool:
    return succeeds("git", "merge-base", "--is-ancestor", earlier, later)


def _is_shallow() -> bool:
    return output_of("git", "rev-parse", "--is-shallow-repository") == "true"
