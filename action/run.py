"""The GitHub Action's script. It installs gate from this checkout and reviews the branch.

It runs before gate is installed, and perhaps under the project's own older Python, so it and the
modules beside it use only the standard library.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parent))  # -I leaves the script's own folder out.

import environment
from base import base_of
from checkout import is_ancestor, open_checkout
from labels import UnknownLabels, labels_of
from programs import Failure, output_of, succeeds

PYTHONS = (sys.executable, "python3.14", "python3.13", "python3.12", "python3.11")


def install(folder: Path) -> str:
    """Install gate in an environment of its own, so that the project's Python stays as it is."""
    programs = os.pathsep.join(str(folder / name) for name in ("bin", "Scripts"))
    if not shutil.which("gate", path=programs):
        is_recent = ("-I", "-S", "-c", "import sys; sys.exit(sys.version_info < (3, 11))")
        found = filter(None, map(shutil.which, PYTHONS))
        python = next((each for each in found if succeeds(each, *is_recent)), None)
        if not python:
            raise Failure("gate needs Python 3.11 or later. Add actions/setup-python before it.")
        output_of(python, "-I", "-S", "-m", "venv", str(folder))
        python = str(shutil.which("python", path=programs))
        output_of(python, "-I", "-m", "pip", "install", "--quiet", str(Path(__file__).parents[1]))
    return str(shutil.which("gate", path=programs))


def approval(event: dict[str, Any], given: Mapping[str, str]) -> tuple[bool, str]:
    """Return whether the label accepts the changes, and what to tell the reader about that."""
    label = given.get("INPUT_LABEL", "").strip()
    if not label:
        return False, ""
    try:
        if label.lower() in labels_of(event, given):
            return True, f"The label `{label}` accepts these changes."
    except UnknownLabels as cause:
        return False, f"In this merge queue gate cannot see the label `{label}`, because {cause}."
    if "pull_request" in event or "merge_group" in event:
        return False, f"If the changes are intended, a maintainer can add the label `{label}`."
    return False, f"This run is not a pull request's, so the label `{label}` does not count."


def review(project: Path, given: Mapping[str, str], scratch: Path) -> int:
    """`given` holds the step's variables. This process's own have been cleaned."""
    command = given.get("INPUT_COMMAND", "").strip().lower() or "diff"
    if command not in ("diff", "check"):
        raise Failure("the input `command` must be `diff` or `check`.")
    # The install comes first, while a relative path still leads nowhere near the project.
    gate = install(Path(given["RUNNER_TEMP"], "gate-action"))
    os.chdir(project)
    open_checkout(scratch)
    event = json.loads(Path(given["GITHUB_EVENT_PATH"]).read_bytes())
    base = base_of(event, given)
    is_approved, about_label = approval(event, given)
    globs = ["**"] if is_approved else given.get("INPUT_ALLOW", "").splitlines()
    options = [f"--base={base.commit}"]
    options += [f"--allow={glob.strip()}" for glob in globs if glob.strip()]
    notes = []
    if base.is_exact:
        options.append("--exact")
        notes.append("This was a forced push, so it is compared with the commit that it replaced.")
    elif is_ancestor("HEAD", base.commit):
        notes.append("The base already has this commit, so no change was compared.")

    if command == "check":
        variables, report = scratch / "environment.json", scratch / "report.md"
        variables.write_text(json.dumps(environment.of_the_job(given, project)))
        options += [f"--environment={variables}", f"--summary={report}"]
    status = subprocess.run([gate, command, *options, "--format=github"]).returncode
    if status not in (0, 1):
        return status
    if command == "check":
        receipt = report.read_bytes()
        notes.append("`gate check` failed. See the log." if status else "`gate check` passed.")
    else:
        markdown = [gate, "diff", *options, "--format=markdown"]
        receipt = subprocess.run(markdown, capture_output=True).stdout
    if about_label and (is_approved or status == 1):
        notes.append(about_label)
    with open(given["GITHUB_STEP_SUMMARY"], "ab") as summary:
        summary.write(receipt + "".join(f"\n{note}\n" for note in notes).encode())
    print(*notes, sep="\n")
    return status


def main(project: Path) -> int:
    given = dict(os.environ)
    workspace = Path(given.get("GITHUB_WORKSPACE") or project).resolve()
    own = environment.of_gate(given, workspace)
    os.environ.clear()
    os.environ.update(own)
    try:
        with tempfile.TemporaryDirectory(dir=given["RUNNER_TEMP"]) as scratch:
            return review(project, given, Path(scratch))
    except Failure as failure:
        # ascii() keeps the message on one line, whatever git printed and the log's encoding is.
        print("::error title=gate::" + ascii(str(failure))[1:-1].replace("%", "%25"))
        return 2


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
