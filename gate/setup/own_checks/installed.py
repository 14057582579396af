"""Says which of a command's programs this machine lacks, without starting any."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from gate.runners.jobs import GLUE
from gate.runners.programs import program_name
from gate.runners.scripts.route import Route
from gate.runners.scripts.steps import Step, readable_steps_of
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.packages import PackageFolder
from gate.workspace.process import find_program

# These install what they run, in environments of their own.
_OWN_ENVIRONMENTS = ("tox", "nox", "hatch")
# These keep an environment that may lie outside the project, with what these files list.
_MANAGERS = {
    "uv": ("uv.lock", "pyproject.toml"),
    "poetry": ("poetry.lock", "pyproject.toml"),
    "pdm": ("pdm.lock", "pyproject.toml"),
    "hatch": ("hatch.toml", "pyproject.toml"),
    "pipenv": ("Pipfile.lock", "Pipfile"),
    "bundle": ("Gemfile.lock", "Gemfile"),
    "composer": ("composer.json",),
}
_ALWAYS_THERE = ("source", ".", "time", "exec", "command", "unittest", "compileall")
_PART_OF_CARGO = ("test", "t", "check", "build", "doc")


def missing_program(offer: CheckOffer, project: PackageFolder) -> str:
    """The first program that the command needs and cannot find, or ""."""
    wrapped = [run.wrappers for analysis in offer.analyses for run in analysis.runs if run.wrappers]
    launchers = {step.program for step in offer.route.steps}.union(*wrapped)
    here = replace(project, path=offer.line.folder)
    needed = [(wrappers[0], here) for wrappers in wrapped]
    provided = _provided(offer.route)
    for step in offer.route.steps:
        if step.text not in provided and offer.job_of(step) != GLUE:
            folder = replace(project, path=step.folder)
            needed += [(name, folder) for name in _programs_of(step, folder)]
    for name, folder in needed:
        is_there = name in _ALWAYS_THERE or folder.has_program(name)
        if not is_there and not _is_listed(name, folder, launchers - {name}):
            return name
    return ""


def _provided(route: Route) -> set[str]:
    """The text of each step that its task runner provides, in an environment or as a library."""
    paraphrases = (each for each in route.scripts if each.is_paraphrase)
    return {step.text for each in paraphrases for step in readable_steps_of(each)} | {
        inner.text
        for step in route.steps
        if step.program in _OWN_ENVIRONMENTS
        for inner in Route(list(step.words), step.folder, route.files).steps[1:]
    }


def _programs_of(step: Step, folder: PackageFolder) -> Iterator[str]:
    written, *args = step.words
    yield program_name(written) if "$" in written else written
    name, _, _ = step.program.partition(" ")
    if name == "cargo":
        subcommand = next((word for word in step.args if not word.startswith("-")), "test")
        if subcommand not in _PART_OF_CARGO:
            yield f"cargo-{subcommand}"
    elif name != program_name(written):
        is_file = any(program_name(word) == name and folder.read(word) is not None for word in args)
        if not is_file and not _has_module(written, name, folder):
            yield name


def _has_module(python: str, module: str, folder: PackageFolder) -> bool:
    found = find_program(python, folder.path or ".", folder.root, folder.environ)
    if not found:
        return False
    prefix = os.path.dirname(os.path.dirname(found))
    places = (f"{above}/*-packages/{glob.escape(module)}" for above in ("[Ll]ib", "lib*/python*"))
    return any(glob.glob(place, root_dir=prefix) for place in places)


def _is_listed(name: str, folder: PackageFolder, launchers: set[str]) -> bool:
    files = [file for launcher in launchers for file in _MANAGERS.get(launcher, ())]
    if files and name.startswith("python"):
        return True
    package = re.escape({"poe": "poethepoet"}.get(name, name))
    texts = (folder.text(os.path.join(base, file)) for base in ("", folder.root) for file in files)
    return any(re.search(rf"""(?m)(?:^ *|["'/]){package}(?![\w.-])""", text) for text in texts)
