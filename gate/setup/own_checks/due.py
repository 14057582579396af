"""Names a linter's check, and lists the files that make it due."""

from __future__ import annotations

from collections.abc import Iterator

from gate.languages.table import LANGUAGES
from gate.paths import upwards
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.runners.checkers import CHECKERS, Checker
from gate.runners.jobs import checker_of
from gate.runners.scripts.steps import Step
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.protected_globs import literal


def name_of(offer: CheckOffer) -> str:
    tools = {checker_of(step.program, step.args) for step in offer.linters}
    if len(tools) != 1:
        return "lint"
    program, _, subcommand = tools.pop().partition(" ")
    return program if subcommand in ("", "check", "run", "ci") else f"{program}-{subcommand}"


def reads_prose(offer: CheckOffer) -> bool:
    """Whether a linter that the command runs may object to a README."""
    rows = (_row_of(step) for step in offer.linters)
    return any(not (row.language or row.reads) or row.reads.startswith("*.md") for row in rows)


def when(offer: CheckOffer) -> list[str]:
    """Globs for what the linters read, and for their settings. None at all means any file."""
    globs: list[str] = []
    for step in offer.linters:
        row = _row_of(step)
        if row.language or row.reads:
            globs += _read_by(row, step.folder)
        elif step.folder:
            globs.append(f"{literal(step.folder)}/")
        else:
            return []
    globs += [literal(script.path) for script in offer.route.scripts]
    paths = offer.files.paths()
    # `gate lint` warns of a glob that matches nothing.
    used = compile_globs(dict.fromkeys(globs))
    return [glob.text for glob in used if any(first_match([glob], path) for path in paths)]


def _row_of(step: Step) -> Checker:
    return CHECKERS[checker_of(step.program, step.args)]


def _read_by(row: Checker, folder: str) -> Iterator[str]:
    names = row.reads.split()
    if language := LANGUAGES.get(row.language):
        names = [*(f"*.{ending}" for ending in language.endings), *names, *language.manifests]
    for name in names:
        yield f"{literal(folder)}/**/{name}" if folder else name
        # Settings may stand in a folder above.
        if not name.startswith("*"):
            yield from (f"{literal(up).rstrip('/')}/{name}" for up in upwards(folder)[1:])
