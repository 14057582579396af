"""Whether a command line runs tests, and no script that could have written anything else."""

from __future__ import annotations

from gate.shell.programs import INERT, KEEPING, PROGRAMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.analysis import Run

_RUNNERS = ("pytest", "py.test", "unittest", "jest", "vitest", "tox", "nox", "coverage")
_LINTERS = ("ruff", "mypy", "pyright", "black", "isort", "flake8", "eslint", "prettier", "tsc")
_LAUNCHERS = ("npm", "pnpm", "yarn", "make", "go", "cargo", "node")
_LINTING = ("lint", "typecheck", "check", "build", "vet", "clippy", "fmt", "format")
_KNOWN = ("cd", "export", "set", "git", "mkdir", "rm", *_LINTERS, *_LINTING)


def runs_only_tests(runs: tuple[Run, ...]) -> bool:
    others = [job for job in map(_job_of, runs) if job not in (*_RUNNERS, "test")]
    if len(others) == len(runs):
        return False
    plain = {*_KNOWN, *INERT.split(), *KEEPING.split(), *PROGRAMS} - {"perl", "ruby"}
    return plain.issuperset(others)


def _job_of(run: Run) -> str:
    """The program, or the module or script that it is asked to run."""
    words = run.args[:3]
    if run.program.startswith("python") and "-m" in words[:-1]:
        return words[words.index("-m") + 1]
    if run.program in _LAUNCHERS:
        jobs = (word.removeprefix("--").partition(":")[0] for word in words)
        return next((job for job in jobs if job in ("test", *_LINTING)), run.program)
    return "[" if run.program == "test" else run.program
