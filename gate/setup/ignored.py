"""Finds the files that git ignores, and that a teammate therefore will not get."""

from __future__ import annotations

from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from gate import paths
from gate.settings.formats import text_of
from gate.setup.output import Finding
from gate.workspace import locate
from gate.workspace.files import read_bytes
from gate.workspace.repository import git


def ignored_by_its_file(root: str, files: list[str]) -> set[str]:
    """By the project's own `.gitignore`, which holds before there is a repository too."""
    try:
        rules = GitIgnoreSpec.from_lines(text_of(read_bytes(f"{root}/.gitignore")).splitlines())
    except ValueError:
        return set()
    return set(filter(rules.match_file, files))


def unshared(root: str, locations: list[str]) -> Iterator[Finding]:
    names = [name for each in locations if (name := paths.below(each, root))]
    ask = git.ignored if locate.checkout_of(root) else ignored_by_its_file
    for name in sorted(ask(root, names)):
        advice = f"To share it, change .gitignore or run `git add -f {name}`."
        yield "warning", f"git ignores {name}, so your teammates will not get it. {advice}"
