"""Makes sure that a run tests the code of its own tree, and not that of another checkout.

An editable install or a workspace's link names one folder. A run in a copy or in another worktree
would load the code from there.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping

from gate import paths
from gate.tracking.tree import Tree
from gate.workspace import artifacts, locate, process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check

IMPORT_PROBE_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "probes")


def environment_of(tree: Tree, check: Check, root: str) -> dict[str, str]:
    """Return the variables of a check that runs in `root`, which is the tree or a copy of it."""
    env = dict(tree.project.environ)
    # A worktree or a copy seldom has tools of its own, so those of the project's root come next.
    for each in dict.fromkeys((tree.project.root, tree.root, root)):
        env = process.with_project_tools(env, paths.normal(paths.anchored(check.cwd, each)), each)
    return env | check.env


def may_import_from_elsewhere(tree: Tree, env: Mapping[str, str]) -> bool:
    """Say whether Python, run in the tree, may load the project from another checkout."""
    if locate.is_worktree(tree.root):
        return True
    if not (others := locate.in_other_checkouts(tree.root)):
        return False
    texts = artifacts.editable_installs(artifacts.package_folders(env.get("PATH", "")))
    texts.append(env.get("PYTHONPATH", ""))
    return any(other in text.replace("\\", "/") for other in others for text in texts)


def importing_from(root: str, tree: Tree, cwd: str, env: Mapping[str, str]) -> dict[str, str]:
    """Return the environment in which Python imports the project's code from `root` alone."""
    others = {tree.project.root, tree.root, *locate.in_other_checkouts(tree.root)} - {root}
    # What was installed for the project's root may be a copy of its code, and not editable.
    sources = [] if root == tree.project.root else [f"{cwd}/src", cwd]
    search = [IMPORT_PROBE_FOLDER, *sources, env.get("PYTHONPATH", "")]
    return {
        **env,
        "PYTHONPATH": os.pathsep.join(filter(None, search)),
        "GATE_IMPORTS_FROM": os.pathsep.join(sorted(others)),
        "GATE_IMPORTS_TO": root,
    }


def borrowed_node_package(tree: Tree, changed: Iterable[str]) -> tuple[str, str] | None:
    """Find a changed package that Node would load from another checkout, and that place.

    Each runner resolves modules in its own way, so gate cannot redirect Node as it does Python.
    """
    others = locate.in_other_checkouts(tree.root)
    folders = {folder for path in changed for folder in paths.ancestors(path)[1:]} if others else ()
    for folder in sorted(folders):
        try:
            name = json.loads(tree.on_disk(f"{folder}/package.json") or b"{}")["name"]
        except (ValueError, LookupError, TypeError):
            continue
        place = artifacts.node_package(str(name), tree.root)
        if place in (f"{other}/{folder}" for other in others):
            return str(name), place
    return None
