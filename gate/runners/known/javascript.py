"""How the JavaScript runners find their settings."""

from __future__ import annotations

import re

from gate.paths import joined, upwards
from gate.runners.options import CODE, SOURCE
from gate.runners.table import RUNNERS
from gate.settings.formats import format_of
from gate.settings.values import Unreadable, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """The nearest folder with a configuration counts. All but vitest stop at a package.json."""
    named = [joined(step.folder, name) for name in given.values(given.vocabulary.configs)]
    for folder in upwards(step.folder):
        paths = named or [joined(folder, name) for name in RUNNERS[step.runner].config_files]
        paths = [path for path in paths if files.read(path) is not None]
        if any("vitest.config" in path for path in paths):
            paths = [path for path in paths if "vite.config" not in path]
        options, package = given, joined(folder, "package.json")
        if own := table(files.data(package), step.runner):
            options = options.from_file(package, f'the "{step.runner}" key').with_settings(own)
        for path in paths:
            options = options.from_file(path, f"{step.runner}'s configuration")
            options = options.with_settings(configuration(path, files, step.runner))
        if options.files or (step.runner != "vitest" and files.read(package) is not None):
            return _with_projects(options, step, files)
    return given


def _with_projects(options: RunOptions, step: Step, files: FileTree) -> RunOptions:
    """With `projects` or a workspace file, the configurations further down are read too."""
    has_workspace = any(re.search(r"\.(?:workspace|projects)\.", path) for path in options.files)
    if not has_workspace and not options.values("projects* workspace*"):
        return options
    for path in files.paths():
        folder, _, name = path.rpartition("/")
        is_below = folder != step.folder and path.startswith(step.folder)
        if is_below and name in RUNNERS[step.runner].config_files:
            options = options.from_file(path, f"{step.runner}'s configuration")
            options = options.with_settings(
                {"projects": {folder: configuration(path, files, step.runner)}}
            )
    return options


def configuration(path: str, files: FileTree, runner: str) -> dict[str, Any]:
    is_code = format_of(path) == "code"
    found = _exported(path, files.text(path)) if is_code else _as_table(files.data(path))
    if runner == "bun":
        return {"preload": dig(found, "preload") or []} | table(found, "test")
    if runner != "vitest":
        return found
    test = found.get("test", {})
    if "vite.config" in path:  # The rest of this file is about the build.
        rest = {"alias": dig(found, "resolve", "alias") or [], "root": found.get("root", [])}
    else:
        rest = {key: value for key, value in found.items() if key != "test"}
    return rest | (test if isinstance(test, dict) else {"test": test})


def _exported(path: str, text: str) -> dict[str, Any]:
    from gate.settings.exports import exports_of

    try:
        exports = exports_of(path, text)
    except Unreadable:
        return {CODE: text}
    return _as_table(exports.data) | {CODE: exports.rest, SOURCE: exports.whole} if text else {}


def _as_table(data: Any) -> dict[str, Any]:
    """A workspace file holds a list of projects."""
    return data if isinstance(data, dict) else {"projects": data or []}
