"""The package scripts that npm, pnpm, yarn, bun or a task runner would run, in workspaces too."""

from __future__ import annotations

import json
import re
import shlex
from fnmatch import fnmatchcase

from gate.paths import below
from gate.runners.programs import PACKAGE_MANAGERS, has_option
from gate.runners.steps import Script, Source, joined, upwards
from gate.runners.table import BY_PROGRAM
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from gate.runners.steps import Step

_SEVERAL_SCRIPTS = ("run-s", "run-p", "npm-run-all")
# These may replay a package's earlier result from a cache, and then start no runner.
_CACHING = ("turbo", "lerna", "nx")
PROGRAMS = (*PACKAGE_MANAGERS, *_SEVERAL_SCRIPTS, *_CACHING, "concurrently", "node")

_FOLDER_OPTIONS = "--prefix -C --dir --cwd"
_FILTERS = "--workspace --filter -F"
_VALUED = f"{_FOLDER_OPTIONS} {_FILTERS} --workspace-concurrency --reporter --loglevel -j --jobs"
_OWN_COMMANDS = ("add", "install", "i", "ci", "remove", "audit", "pack", "publish")


def scripts_of(step: Step, source: Source) -> Iterator[Script]:
    words = [word for word in step.args if not word.startswith("-")]
    home = _home_of(step.folder, source)
    if step.program in PACKAGE_MANAGERS:
        yield from _by_manager(step, source)
    elif step.program == "node":
        for name in parse_options(step.args, "--run", stops=True).values("--run"):
            yield from _named(home, [name], (), source)
    elif step.program == "concurrently":
        for word in words:
            yield Script("", "", re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", word), step.folder)
    elif step.program in _SEVERAL_SCRIPTS:
        yield from _matching(home, words, source)
    else:
        for folder in _members(home, source):
            yield from (each.but(may_not_run=True) for each in _named(folder, words, (), source))


def workspace_folders(
    root: str, read: Callable[[str], bytes | None], paths: Callable[[], Iterable[str]]
) -> list[str]:
    """The folders of the packages in the workspace whose root is `root`."""
    return _members(root, Source(read, paths))


def _by_manager(step: Step, source: Source) -> Iterator[Script]:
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
    home = _home_of(folder, source)

    def scripts_in(package: str) -> Iterator[Script]:
        if manager == "bun" and has_option(step.args, "--parallel --sequential"):
            return _matching(package, words, source)
        return _with_hooks(package, name, args, source)

    if not is_recursive and not filters:
        scripts = list(scripts_in(home))
        is_program = name in (*BY_PROGRAM, *PROGRAMS) and (manager != "npm" or "x" in step.args)
        yield from scripts or [Script("", "", shlex.join(words), folder)] * is_program
        return
    root = next((up for up in upwards(folder) if _member_globs(up, source)), home)
    # A filter may also speak of dependencies or of git's history, which gate does not follow.
    is_plain = not any(re.search(r"\.\.\.|[\[{!^]", each) for each in filters)
    for member in _members(root, source):
        if not filters or not is_plain or _is_chosen(member, filters, folder, source):
            for script in scripts_in(member):
                yield script.but(may_not_run=not is_plain)


def _home_of(folder: str, source: Source) -> str:
    """The nearest folder with a package.json, from this one upwards."""
    return next((up for up in upwards(folder) if source.text(joined(up, "package.json"))), folder)


def _is_chosen(member: str, filters: list[str], folder: str, source: Source) -> bool:
    name = str(_package(member, source).get("name"))
    return any(
        fnmatchcase(name, each)
        or name.rpartition("/")[2] == each
        or fnmatchcase(member, joined(folder, each))
        or below(member, joined(folder, each)) is not None
        for each in filters
    )


def _matching(folder: str, patterns: list[str], source: Source) -> Iterator[Script]:
    known = _table(_package(folder, source), "scripts")
    for name in (name for pattern in patterns for name in known if fnmatchcase(name, pattern)):
        yield from _with_hooks(folder, name, (), source)


def _with_hooks(folder: str, name: str, args: Sequence[str], source: Source) -> Iterator[Script]:
    if main := list(_named(folder, [name], args, source)):
        yield from _named(folder, [f"pre{name}"], (), source)
        yield from main
        yield from _named(folder, [f"post{name}"], (), source)


def _named(folder: str, names: list[str], args: Sequence[str], source: Source) -> Iterator[Script]:
    scripts = _table(_package(folder, source), "scripts")
    for name in names:
        if isinstance(scripts.get(name), str):
            text = f"{scripts[name]} {shlex.join(args)}".rstrip()
            yield Script(joined(folder, "package.json"), f'the "{name}" script', text, folder)


def _members(root: str, source: Source) -> list[str]:
    globs = [joined(glob) for glob in _member_globs(root, source)]
    wanted = [glob for glob in globs if not glob.startswith("!")]
    unwanted = [joined(glob[1:]) for glob in globs if glob.startswith("!")]
    if any("*" in glob for glob in wanted):
        inside = (below(path, root) or "" for path in source.paths())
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


def _member_globs(root: str, source: Source) -> list[str]:
    if text := source.text(joined(root, "pnpm-workspace.yaml")):
        from gate.runners.config.files import readable

        listed = _table({"": readable("pnpm-workspace.yaml", text.encode())}, "").get("packages")
    else:
        listed = _package(root, source).get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
    return [str(glob) for glob in listed] if isinstance(listed, list) else []


def _package(folder: str, source: Source) -> dict[str, Any]:
    """A broken package.json counts as empty. The package manager will say what is wrong."""
    try:
        package = json.loads(source.text(joined(folder, "package.json")))
    except (ValueError, RecursionError):
        return {}
    return package if isinstance(package, dict) else {}


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    found = settings.get(key)
    return found if isinstance(found, dict) else {}
