"""The package scripts that npm, pnpm, yarn, bun or a task runner would run, in workspaces too."""

from __future__ import annotations

import re
import shlex
from fnmatch import fnmatchcase, translate

from gate.paths import below, joined, upwards
from gate.runners.programs import has_option
from gate.runners.scripts.filling import words_of
from gate.runners.scripts.steps import Script
from gate.runners.table import BY_PROGRAM
from gate.settings.values import array, dig, table
from gate.shell.options import parse_options
from gate.shell.programs.table import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree


_SEVERAL_SCRIPTS = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
# These may replay a package's earlier result from a cache, and then start no runner.
_CACHING = ("turbo", "lerna", "nx")
PROGRAMS = (*PACKAGE_MANAGERS, *_SEVERAL_SCRIPTS, *_CACHING, "concurrently", "node")

_FOLDER_OPTIONS = "--prefix -C --dir --cwd"
_FILTERS = "--workspace --filter -F"
_VALUED = f"{_FOLDER_OPTIONS} {_FILTERS} --workspace-concurrency --reporter --loglevel -j --jobs"
_OWN_COMMANDS = ("add", "install", "i", "ci", "remove", "audit", "pack", "publish")
_CONCURRENTLY = (
    "-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success -l --prefix-length "
    "-t --timestamp-format --name-separator --hide --restart-tries --restart-after"
)
_MOST_STARS = 8


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    words = [word for word in step.args if not word.startswith("-")]
    home = _home_of(step.folder, files)
    if step.program in PACKAGE_MANAGERS:
        yield from _by_manager(step, files)
    elif step.program == "node":
        for name in parse_options(step.args, "--run", stops=True).values("--run"):
            yield from _named(home, [name], (), files)
    elif step.program == "concurrently":
        for line in parse_options(step.args, _CONCURRENTLY).operands:
            for each in _spelt_out(line, home, files):
                yield Script("", "", each, step.folder)
    elif step.program in _SEVERAL_SCRIPTS:
        for glob, *args in filter(None, map(words_of, words)):
            # Here a `*` stands for one part of a name, as it does in a path.
            pattern = re.escape(glob).replace(r"\*\*", ".*").replace(r"\*", "[^:]*")
            pattern = re.sub(r"\\\{(.*?)\\\}", lambda use: f"({use[1].replace(',', '|')})", pattern)
            yield from _matching(home, f"^{pattern}$", [e for e in args if e != "--"], files)
    else:
        if step.program != "turbo" and files.text(joined(home, "nx.json")):
            yield Script("", "", "", home, unread="the targets in nx.json")
        names = _with_needs(words, files.data(joined(home, "turbo.json")))
        for folder in workspace_folders(home, files):
            yield from (each.but(may_not_run=True) for each in _named(folder, names, (), files))


def _spelt_out(line: str, home: str, files: FileTree) -> list[str]:
    """concurrently takes `npm:lint:*(!fix)` for each such script but `lint:fix`."""
    line = re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", line)
    found = re.fullmatch(r"(\w+ run) ([^\s*]*)\*(?:\(!(.*?)\))?(\S*)(.*)", line)
    if not found:
        return [line]
    launcher, start, left_out, end, args = found.groups("")
    names = _names_like(home, f"^{re.escape(start)}.*{re.escape(end)}$", files)
    unwanted = _names_like(home, left_out, files) if left_out else []
    return [f"{launcher} {shlex.quote(name)}{args}" for name in names if name not in unwanted]


def _with_needs(names: list[str], turbo: Any) -> list[str]:
    """With the tasks that turbo runs first, in whichever package."""
    tasks = table(turbo, "tasks") or table(turbo, "pipeline")
    found = list(names)
    for name in found:
        own = (task for key, task in tasks.items() if key.rpartition("#")[2] == name)
        for need in (str(each) for task in own for each in array(task, "dependsOn")):
            if (need := need.lstrip("^").rpartition("#")[2]) not in found:
                found.append(need)
    return found[len(names) :][::-1] + names


def _by_manager(step: Step, files: FileTree) -> Iterator[Script]:
    manager = step.program
    valued = f"{_VALUED} -w" if manager == "npm" else _VALUED
    # npm reads its own options anywhere. The others hand on whatever follows the script's name.
    options = parse_options(step.args, valued, stops=manager != "npm", bundles=False)
    words, filters = options.operands, options.values(f"{_FILTERS} -w")
    is_recursive = options.has("-r --recursive -ws --workspaces")
    folder = joined(step.folder, *options.values(_FOLDER_OPTIONS))
    if words[:1] == ["workspace"]:
        filters, words = words[1:2], words[2:]
    while words[:1] in (["workspaces"], ["foreach"], ["recursive"], ["run"], ["run-script"]):
        is_recursive |= not words[0].startswith("run")
        options = parse_options(words[1:], valued, stops=True, bundles=False)
        words, filters = options.operands, filters + options.values(_FILTERS)
        is_recursive |= options.has("-r --recursive --workspaces")
    words = words[1:] if words[:1] in (["exec"], ["x"], ["dlx"]) else words
    if not words or words[0] in _OWN_COMMANDS:
        return
    name = "test" if words[0] in ("t", "tst") else words[0]
    args = words[2:] if words[1:2] == ["--"] else words[1:]
    home = _home_of(folder, files)

    def scripts_in(package: str) -> Iterator[Script]:
        if manager == "bun" and has_option(step.args, "--parallel --sequential"):
            return _matching(package, "|".join(f"^{translate(each)}" for each in words), (), files)
        if manager == "pnpm" and re.fullmatch("/.+/", name):
            return _matching(package, name[1:-1], args, files)
        return _with_hooks(package, name, args, files)

    if not is_recursive and not filters:
        scripts = list(scripts_in(home))
        is_program = name in (*BY_PROGRAM, *PROGRAMS) and (manager != "npm" or "x" in step.args)
        if not scripts and is_program:
            scripts = [Script("", "", shlex.join(words), folder)]
        yield from scripts
        return
    root = next((up for up in upwards(folder) if _member_globs(up, files)), home)
    # A filter may also speak of dependencies or of git's history, which gate does not follow.
    is_plain = not any(re.search(r"\.\.\.|[\[{!^]", each) for each in filters)
    for member in workspace_folders(root, files):
        if not filters or not is_plain or _is_chosen(member, filters, folder, files):
            for script in scripts_in(member):
                yield script.but(may_not_run=not is_plain)


def _home_of(folder: str, files: FileTree) -> str:
    """The nearest folder with a package.json, from this one upwards."""
    return next((up for up in upwards(folder) if files.text(joined(up, "package.json"))), folder)


def _is_chosen(member: str, filters: list[str], folder: str, files: FileTree) -> bool:
    name = str(_package(member, files).get("name"))
    return any(
        fnmatchcase(name, each)
        or name.rpartition("/")[2] == each
        or fnmatchcase(member, joined(folder, each))
        or below(member, joined(folder, each)) is not None
        for each in filters
    )


def _matching(folder: str, pattern: str, args: Sequence[str], files: FileTree) -> Iterator[Script]:
    for name in _names_like(folder, pattern, files):
        yield from _with_hooks(folder, name, args, files)


def _names_like(folder: str, pattern: str, files: FileTree) -> list[str]:
    # A repeated group may take for ever to match, and no list of scripts needs one.
    if re.search(r"\)[*+{]", pattern) or pattern.count("*") > _MOST_STARS:
        return []
    try:
        return [e for e in table(_package(folder, files), "scripts") if re.search(pattern, e)]
    except re.error:
        return []


def _with_hooks(folder: str, name: str, args: Sequence[str], files: FileTree) -> Iterator[Script]:
    if main := list(_named(folder, [name], args, files)):
        yield from _named(folder, [f"pre{name}"], (), files)
        yield from main
        yield from _named(folder, [f"post{name}"], (), files)


def _named(folder: str, names: list[str], args: Sequence[str], files: FileTree) -> Iterator[Script]:
    scripts = table(_package(folder, files), "scripts")
    for name in names:
        if isinstance(scripts.get(name), str):
            text = f"{scripts[name]} {shlex.join(args)}".rstrip()
            yield Script(joined(folder, "package.json"), f'the "{name}" script', text, folder)


def workspace_folders(root: str, files: FileTree) -> list[str]:
    """The folders of the packages in the workspace whose root is `root`."""
    globs = [joined(glob) for glob in _member_globs(root, files)]
    wanted = [glob for glob in globs if not glob.startswith("!")]
    unwanted = [joined(glob[1:]) for glob in globs if glob.startswith("!")]
    if any("*" in glob for glob in wanted):
        inside = (below(path, root) or "" for path in files.paths())
        folders = [path.rpartition("/")[0] for path in inside if path.endswith("/package.json")]
    else:
        folders = wanted
    return sorted(
        joined(root, folder)
        for folder in folders
        if folder
        and "node_modules" not in folder
        and any(_is_match(folder, glob) for glob in wanted)
        and not any(_is_match(folder, glob) for glob in unwanted)
    )


def _is_match(folder: str, glob: str) -> bool:
    is_as_deep = "**" in glob or folder.count("/") == glob.count("/")
    return is_as_deep and any(fnmatchcase(each, glob) for each in (folder, f"/{folder}/"))


def _member_globs(root: str, files: FileTree) -> list[str]:
    if files.text(own_file := joined(root, "pnpm-workspace.yaml")):
        listed = files.data(own_file)
    else:
        listed = dig(_package(root, files), "workspaces")
    if isinstance(listed, dict):
        listed = listed.get("packages")
    return [str(glob) for glob in array(listed)]


def _package(folder: str, files: FileTree) -> dict[str, Any]:
    return table(files.data(joined(folder, "package.json")))
