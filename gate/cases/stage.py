"""The temporary copy of a project that a case is played on."""

from __future__ import annotations

import json
import os

from gate import paths
from gate.cases.schema import Files
from gate.cases.suite import CaseSuite
from gate.errors import GateError
from gate.execution.project_copy import make_copy
from gate.tracking import active_policy
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Tree
from gate.workspace import locate, system
from gate.workspace.files import remove
from gate.workspace.repository import git


def original_of(suite: CaseSuite, scratch: str) -> Tree | None:
    """The real project, which is only ever read."""
    if not suite.project:
        return None
    options = ProjectOptions(suite.policy_path, state_home=f"{scratch}/original")
    project = Project(suite.project, os.environ, options)
    active_policy.adopt(project, suite.policy, {})
    return Tree(project, project.root)


def build(
    suite: CaseSuite, original: Tree | None, folder: str, files: Files, has_user: bool = False
) -> str:
    """Make the copy and return its root, which is nested so that `../held-out` is in `folder`.

    `has_user` says that the case has changes by the user, which are then uncommitted work.
    """
    root = f"{folder}/in/a/project"
    os.makedirs(root)
    if original:
        make_copy(original, root, {}, {})
        original.store.close()  # Windows would not remove the open file with the scratch folder.
        for name, held_out in original.project.held_out_folders():
            trusted = suite.policy.checks[name].trusted
            link = paths.normal(paths.anchored(trusted.dir or "", root)) if trusted else ""
            if paths.below(link, folder) and not os.path.lexists(link):
                os.makedirs(os.path.dirname(link), exist_ok=True)
                system.make_link(held_out, link)
    # The policy stays where it is, so that what it extends is still found.
    place = os.path.relpath(locate.policy_in(root) or f"{root}/policy.yaml", root)
    put(root, {place: json.dumps({"extends": suite.policy_path}), **files})
    _commit(suite, root, has_user)
    return root


def put(root: str, files: Files) -> None:
    for path, content in files.items():
        location = paths.normal(paths.anchored(path, root))
        if paths.below(locate.real(os.path.dirname(location)), root) is None:
            raise GateError(f"{path} is outside the project, so a case cannot change it")
        if content is None or system.is_link(location):
            remove(location)  # Writing through a link could change the real project.
        if content is not None:
            os.makedirs(os.path.dirname(location), exist_ok=True)
            with open(location, "wb") as file:
                file.write(content.encode())


def _commit(suite: CaseSuite, root: str, has_user: bool) -> None:
    """Commit the copy, and point each revision that the policy names at that commit."""
    refs = {rule.since for rule in suite.policy.protect.values()}
    refs |= {check.trusted.ref for check in suite.policy.checks.values() if check.trusted}
    keeps_work = any(rule.discards == "users-work" for rule in suite.policy.commands.values())
    if not any(refs) and not (has_user and keeps_work):
        return
    settings = ("user.name=gate", "user.email=gate@example.invalid", "commit.gpgsign=false")
    author = [
        word for setting in (*settings, f"core.hooksPath={os.devnull}") for word in ("-c", setting)
    ]
    git.ask(root, "init", "-q", "--template=", "--initial-branch=gate-case")
    git.ask(root, "add", "-A")
    git.ask(root, *author, "commit", "-q", "--allow-empty", "-m", "start")
    for ref in refs - {None, "HEAD"}:
        git.ask(root, "update-ref", f"refs/{str(ref).removeprefix('refs/')}", "HEAD")
