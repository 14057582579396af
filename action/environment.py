"""Keeps the job's variables from leading Python, pip or git to the pull request's files."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

# start.sh saves a variable under this prefix before it changes the variable.
_SAVED = "GATE_JOB_"
_INPUTS = ("INPUT_COMMAND", "INPUT_BASE", "INPUT_LABEL", "INPUT_ALLOW", "INPUT_TOKEN")
# These hold paths, and a relative one would be looked up in the project's folder.
_PLACES = r".*(PATH|HOME|DIRS?|ASKPASS)|GIT_(CONFIG(_GLOBAL|_SYSTEM)?|SSH)|OPENSSL_.*|TE?MP"
# pip keeps the settings that get it to an index. The rest are for the project's own installs.
_PIP_SETTINGS = (
    r"PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|(CLIENT_)?CERT|PROXY|RETRIES"
    r"|(DEFAULT_)?TIMEOUT|KEYRING_PROVIDER|CONFIG_FILE|(NO_)?CACHE_DIR)"
)


def of_the_job(environ: Mapping[str, str], project: Path) -> dict[str, str]:
    """Return the variables that the project's checks get, which are those of any other step."""
    job = {name: value for name, value in environ.items() if name not in _INPUTS}
    for name in environ:
        if name.startswith(_SAVED):
            job[name.removeprefix(_SAVED)] = job.pop(name)
    return job | {"PWD": str(project)}


def of_gate(environ: Mapping[str, str], workspace: Path) -> dict[str, str]:
    """Return the variables for the install, for git and for gate's own processes."""
    own = {}
    for name, value in environ.items():
        # With PRE_COMMIT, `gate diff` would read the index.
        if name.startswith(("PYTHON", "PRE_COMMIT", "BASH_FUNC_", _SAVED, *_INPUTS)):
            continue
        if name.startswith("PIP_") and not re.fullmatch(_PIP_SETTINGS, name):
            continue
        if re.fullmatch(_PLACES, name):
            entries = [each for each in value.split(os.pathsep) if os.path.isabs(each)]
            if kept := [each for each in entries if not _is_inside(each, workspace)]:
                own[name] = os.pathsep.join(kept)
        elif name.startswith("GIT_CONFIG_") or not _names_a_file_in(value, workspace):
            own[name] = value
    # Windows would look for a program in the current folder first.
    return own | {"NoDefaultCurrentDirectoryInExePath": "1"}


def _is_inside(path: str, workspace: Path) -> bool:
    """A link may lead into the workspace, and one that lies there is the pull request's to aim."""
    folders = (Path(path), *Path(path).parents)
    return any(Path(os.path.realpath(each)).is_relative_to(workspace) for each in folders)


def _names_a_file_in(value: str, workspace: Path) -> bool:
    words = [value, *re.split(r"""[\s=,;"']|file:""", value)]
    return any(
        word.startswith(("./", "../")) or (os.path.isabs(word) and _is_inside(word, workspace))
        for word in words
    )
