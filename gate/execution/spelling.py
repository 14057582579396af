"""Spells a check's command so that it works in the agent's shell.

gate gives a check its folder, its variables and the project's own programs. That shell has none of
them, since few clients activate a virtual environment.
"""

from __future__ import annotations

import copy
import os
import re
import shlex
import shutil
from collections.abc import Sequence

from gate import paths
from gate.execution.own_code import environment_of
from gate.rules import edited_file
from gate.workspace import locate, process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check
    from gate.tracking.tree import Tree

# This matches what is quoted, or else a plain word with which a command begins.
_PROGRAM = (
    r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
    r"|(?P<lead>(?:^|&&|[;|\n])\s*(?:\w+=[\w./:,-]*\s+)*)(?P<name>[\w.+/-]+)(?=[\s;&|]|$)"
)
# These find the project's programs by themselves, or bring their own.
_FOR_PACKAGES = {"npm", "npx", "pnpm", "yarn", "bun", "bunx"}
_FOR_ENVIRONMENTS = {"uv", "poetry", "pdm", "pipenv", "hatch", "tox", "nox"}
_MOST_FILES = 20


def told_command(tree: Tree, check: Check, start: str = "", files: Sequence[str] = ()) -> str:
    """Return the line for a POSIX shell in the folder `start`, which is by default the root.

    `files` are the paths for which `{files}` stands. The line leaves the shell as it was.
    """
    folder = paths.normal(paths.anchored(check.cwd, tree.root))
    line, variables = _with_files(check.run, [_from(folder, tree, tree.location(p)) for p in files])
    line, settings = _with_tools(tree, check, folder, line)
    settings += [f"{name}={shlex.quote(value)}" for name, value in (check.env | variables).items()]
    start = locate.real(start) if start else tree.root
    steps = [] if folder == start else [f"cd {shlex.quote(_below(start, folder))}"]
    # A setting in front of a command holds for that one alone, and not yet for its `$NAME`.
    if settings and re.search(r"[;&|\n$`(){}!]|^(?:if|for|while)\b", line):
        steps.append(f"export {' '.join(settings)}")
    else:
        line = " ".join([*settings, line])
    if not steps:
        return line
    ending = "\n" if re.search(r"#|<<", line) else ""
    return f"({' && '.join([*steps, line])}{ending})"


def told_own_command(tree: Tree, command: str, start: str) -> str:
    """Spell a command that the agent is to run wherever it is, as a claim's is."""
    folder = locate.real(start)
    search = process.with_project_tools(tree.project.environ, folder, tree.project.root)["PATH"]
    return _by_path(tree, command, folder, _tool_folders(tree, search))


def _below(folder: str, path: str) -> str:
    inside = paths.below(path, folder)
    return f"./{inside}" if inside and inside.startswith("-") else inside or path


def _from(folder: str, tree: Tree, path: str) -> str:
    is_inside = all(paths.below(each, tree.root) is not None for each in (folder, path))
    return os.path.relpath(path, folder).replace(os.sep, "/") if is_inside else path


def _with_files(command: str | list[str], files: list[str]) -> tuple[str, dict[str, str]]:
    """Return the line, and the variables that it needs for names that cannot stand in it."""
    is_filled = edited_file.takes_files(command) and 0 < len(files) <= _MOST_FILES
    variables = edited_file.as_variables(files) if is_filled else {}
    if not isinstance(command, str):
        return shlex.join(edited_file.with_files(command, variables) if variables else command), {}
    line = command.strip()
    if not variables:
        return line, {}
    if re.search(r"""['"\\]""", line):
        return str(edited_file.with_files(line, variables)), variables
    return line.replace(edited_file.PLACEHOLDER, shlex.join(variables.values())), {}


def _with_tools(tree: Tree, check: Check, folder: str, line: str) -> tuple[str, list[str]]:
    """Name each of the project's programs by its path, or else return a setting of `PATH` too."""
    search = "" if "PATH" in check.env else environment_of(tree, check, tree.root)["PATH"]
    if not (tools := _tool_folders(tree, search)):
        return line, []
    # A path from the check's folder would not hold once the line has left that folder.
    plain = line if re.search(r"\b(?:cd|pushd)\s", line) else _by_path(tree, line, folder, tools)
    if not _needs_search(tree, check, plain, folder, tools):
        return plain, []
    places = [_from(folder, tree, tool) for tool in tools]
    places = [re.sub(r'([$`"\\])', r"\\\1", each) for each in places]
    entries = [each if paths.is_absolute(each) else f"$PWD/{each}" for each in places]
    return line, [f'PATH="{":".join(entries)}:$PATH"']


def _tool_folders(tree: Tree, search: str) -> list[str]:
    """List the folders that gate has put in front of its own `PATH`."""
    added = search.removesuffix(tree.project.environ.get("PATH", os.defpath))
    return list(dict.fromkeys(filter(None, added.split(os.pathsep))))


def _holder(name: str, tools: list[str]) -> str:
    holders = (tool for tool in tools if "/" not in name and shutil.which(name, path=tool))
    return next(holders, "")


def _by_path(tree: Tree, line: str, folder: str, tools: list[str]) -> str:
    def replacement(found: re.Match[str]) -> str:
        if not (tool := found["name"] and _holder(found["name"], tools)):
            return found[0]
        return found["lead"] + shlex.quote(f"{_from(folder, tree, tool)}/{found['name']}")

    return re.sub(_PROGRAM, replacement, line, flags=re.S)


def _needs_search(tree: Tree, check: Check, line: str, folder: str, every_tool: list[str]) -> bool:
    """Say whether a task, a script or a wrapper may look for a program in these folders."""
    from gate.tracking.held.facts import Facts

    first_words = [found["name"] for found in re.finditer(_PROGRAM, line, re.S) if found["name"]]
    launchers = {word.rpartition("/")[2] for word in first_words}
    tools = [each for each in every_tool if not (launchers and launchers <= _launchers_for(each))]
    if not tools:
        return False
    spelt = copy.copy(check)
    spelt.run = line
    route = Facts(tree, tree.ledger()).route(spelt, as_trusted=False)
    for step in route.steps:
        # `c8 mocha` looks for mocha, but `python -m pytest` looks for no pytest.
        is_handed_on = step.program in step.words[1:] and "-m" not in step.words
        names = [*step.words[:1], step.program] if is_handed_on else step.words[:1]
        if any(_holder(name, tools) for name in names):
            return True
    # gate cannot see what a script in another language starts, or with which interpreter.
    scripts = [step.path for step in route.last_steps if step.path]
    folders = {paths.normal(paths.anchored(f"{path}/..", folder)) for path in scripts}
    return bool(route.unfollowed or folders - set(every_tool))


def _launchers_for(tool: str) -> set[str]:
    return _FOR_PACKAGES if tool.endswith("node_modules/.bin") else _FOR_ENVIRONMENTS
