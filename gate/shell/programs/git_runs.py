"""Reads a finished `Run` of git, for the questions that only its repository can answer."""

from __future__ import annotations

from gate import paths
from gate.record import Record
from gate.shell.programs.git_options import parse_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.analysis import Run
    from gate.shell.options import Options

# Any other variable of git's may choose another repository, index or setting.
_HARMLESS_VARIABLES = (
    "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EDITOR=", "GIT_SEQUENCE_EDITOR=", "GIT_PAGER=",
    "GIT_TERMINAL_PROMPT=", "GIT_ASKPASS=", "GIT_SSH", "GIT_TRACE",
)  # fmt: skip
_HARMLESS_OPTIONS = ("-C", "-P", "--no-pager", "--no-optional-locks")
_HARMLESS_SETTINGS = ("color.", "core.pager", "core.editor", "core.quotepath", "user.")


class GitRun(Record):
    folder: str | None  # Where git runs, or None if its repository cannot be known.
    subcommand: str
    options: Options
    is_plain: bool  # Nothing before the subcommand changes what git makes of its arguments.


def git_run(run: Run) -> GitRun | None:
    if run.program != "git":
        return None
    leading, subcommand, options = parse_git(run.args)
    folder = run.cwd
    for move in leading.values("-C"):
        is_found = is_known([move]) and (folder or paths.is_absolute(move))
        folder = paths.anchored(move, folder or "/") if is_found else None
    variables = [pair for pair in run.env if pair.startswith("GIT_")]
    is_redirected = not all(pair.startswith(_HARMLESS_VARIABLES) for pair in variables)
    if is_redirected or leading.has("--git-dir --work-tree"):
        folder = None
    is_plain = all(_is_harmless(name, value or "") for name, value in leading.given)
    return GitRun(folder, subcommand, options, is_plain)


def _is_harmless(option: str, value: str) -> bool:
    if option == "-c":
        return value.lower().startswith(_HARMLESS_SETTINGS)
    return option in _HARMLESS_OPTIONS


def runs_before(runs: Sequence[Run], run: Run) -> list[Run]:
    """The other runs of a command line that may come first. In a loop, that is all of them."""
    position = next(at for at, each in enumerate(runs) if each is run)
    later = runs[position + 1 :] if run.condition == "maybe" else ()
    return [*runs[:position], *later]


def is_known(words: Sequence[str]) -> bool:
    """A word whose value cannot be known keeps its source text, or is a question mark."""
    return not any(word == "?" or "$" in word or "`" in word for word in words)
