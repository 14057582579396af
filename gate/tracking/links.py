"""Extends a rule to the real files behind a link that it names, as when `tests` leads to `qa`.

gate looks at the links at each prompt, and disregards one that the agent has changed. So the agent
cannot free a file by pointing a link elsewhere.
"""

from __future__ import annotations

import os

from gate import paths
from gate.policy.globs import names_path
from gate.tracking import active_policy
from gate.workspace import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.policy.schema import ContentRule, ProtectRule
    from gate.tracking.tree import Tree


def follow_links(tree: Tree, found: Collection[str], held: Collection[str]) -> bool:
    """Record which of the links `found` the rules follow. Return whether that has changed."""
    project = tree.project

    def is_held(link: str) -> bool:
        return any(paths.below(path, link) is not None for path in held)

    followed = {}
    for key, rule in active_policy.rules_on_paths(project.policy).items():
        links = {link: to for link, to in project.links.get(key, {}).items() if is_held(link)}
        for link in found:
            if not _is_named(rule, link) or is_held(link):
                continue
            target = project.key_of(locate.real(tree.location(link)))
            if _is_followed(tree, rule, link, target):
                links[link] = target
        if links:
            followed[key] = dict(sorted(links.items()))
    if followed == project.links:
        return False
    project.state.write("links", followed)
    active_policy.use_links(project, followed)
    return True


def _is_named(rule: ProtectRule | ContentRule, link: str) -> bool:
    globs = (glob.text.removeprefix("./").lstrip("/") for glob in rule.paths)
    is_on_the_way = any(text.startswith(f"{link}/") for text in globs)
    return is_on_the_way or names_path(rule, link) or names_path(rule, f"{link}/")


def _is_followed(tree: Tree, rule: ProtectRule | ContentRule, link: str, target: str) -> bool:
    location = tree.location(target)
    is_folder = os.path.isdir(location)
    if not os.path.exists(location) or paths.below(tree.location(link), location) is not None:
        return False
    is_in_covered_folder = "/" in link and names_path(rule, link[: link.rfind("/") + 1])
    if paths.is_absolute(target):
        return is_folder and not is_in_covered_folder and not names_path(rule, "any/file")
    if names_path(rule, f"{target}/" if is_folder else target):
        return False
    # Tests often link to the code or settings that they use, and those must stay free to change.
    return (
        not is_in_covered_folder
        or getattr(rule, "secret", False)
        or _holds_tests(tree, link, target)
    )


def _holds_tests(tree: Tree, link: str, target: str) -> bool:
    from gate.languages.roles import is_test_path
    from gate.runners.table import may_be_run
    from gate.workspace.scan import list_files

    if not os.path.isdir(tree.location(target)):
        return is_test_path(target) or is_test_path(link.rpartition("/")[2])
    files = list_files(tree.location(target))
    code = [
        name for name in files if may_be_run(name) and not name.endswith("__init__.py")
    ] or files
    return sum(is_test_path(f"{target}/{name}") for name in code) * 2 > len(code)
