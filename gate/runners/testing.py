"""Whether a command line runs tests, and no script that could have written anything else."""

from __future__ import annotations

from gate.runners.jobs import CHECKERS, FORMATTERS, LINTERS, SUBCOMMANDS
from gate.runners.programs import PACKAGE_MANAGERS, real_program
from gate.runners.table import BY_PROGRAM
from gate.shell.programs.table import INERT, KEEPING, PROGRAMS, only_reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.analysis import Run

_TESTING = ("test", "tox", "nox", "coverage")
# These programs have many jobs, and one of their first words says which is meant.
_LAUNCHERS = (*PACKAGE_MANAGERS, "make", *(name for name in SUBCOMMANDS if name in BY_PROGRAM))
_CHECKERS = (*CHECKERS, "typecheck", "vet", "clippy")
_LINTING = ("lint", "typecheck", "check", "build", "vet", "clippy", "fmt", "format")
_REWRITING = ("--fix", "--write", "--update", "--snapshot-update", "-u")
_KNOWN = ("cd", "export", "set", "git", "mkdir", "rm", *FORMATTERS, *_LINTING)
# pre-commit runs whatever its settings name.
_LINTERS = set(LINTERS) - {"pre-commit"}


def runs_tests(runs: tuple[Run, ...]) -> bool:
    return any(_job_of(run) in _TESTING for run in runs)


def runs_only_tests(runs: tuple[Run, ...]) -> bool:
    return runs_tests(runs) and not runs_a_script(runs)


def runs_a_script(runs: tuple[Run, ...]) -> bool:
    """Whether some program is neither a test runner nor a tool whose job gate knows."""
    plain = {*_TESTING, *_KNOWN, *_LINTERS, *INERT.split(), *KEEPING.split(), *PROGRAMS}
    plain -= {"perl", "ruby"}
    return not plain.issuperset(map(_job_of, runs))


def seldom_edits(runs: tuple[Run, ...]) -> bool:
    """Whether a change to the project's source during these runs is more likely someone else's."""
    return all(map(_seldom_edits, runs))


def _seldom_edits(run: Run) -> bool:
    job, first = _job_of(run), "".join(run.args[:1])
    if any(word.startswith(_REWRITING) for word in run.args):
        return False
    if job in PROGRAMS:
        return PROGRAMS[job].does == "show" and not PROGRAMS[job].edits and not PROGRAMS[job].risky
    if job == "git":
        return first in ("fetch", "push", "add", "status", "diff", "log")
    if job in ("pip", "pip3", *PACKAGE_MANAGERS):
        return job.startswith("pip") or first in ("install", "ci", "i")
    is_quiet = job in (*_TESTING, *_CHECKERS, "cd", "export", "set", "mkdir", *INERT.split())
    return is_quiet or (job == "ruff" and first == "check")


def _job_of(run: Run) -> str:
    """The program, or the module or script that it is asked to run."""
    if only_reports(run.program, run.args):
        return "true"
    program, args = real_program(run.program, run.args)
    if program in _LAUNCHERS:
        jobs = (word.removeprefix("--").partition(":")[0] for word in args[:3])
        return next((job for job in jobs if job in ("test", *_LINTING)), program)
    if program in BY_PROGRAM:
        return "test"
    return "[" if program == "test" else program
