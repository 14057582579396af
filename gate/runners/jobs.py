"""Says whether a command tests, lints, or runs a task or script that may do anything."""

from __future__ import annotations

import re

from gate.record import Record
from gate.runners.programs import real_program
from gate.runners.table import BY_PROGRAM
from gate.shell.programs.table import INERT, KEEPING, PACKAGE_MANAGERS, PROGRAMS, only_reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.analysis import Run

TESTS, LINT, TASK = "tests", "lint", "task"
# These only look, unless a flag tells them to fix what they find.
CHECKERS = ("mypy", "pyright", "basedpyright", "flake8", "pylint", "eslint", "tsc", "staticcheck")
LINTERS = (*CHECKERS, "ruff", "xo", "biome", "oxlint", "golangci-lint", "pre-commit")
FORMATTERS = ("black", "isort", "prettier", "standard", "gofmt")
# Programs that run tests, and have no row among the runners.
_OTHER_RUNNERS = ("tox", "nox", "gotestsum", "tap", "borp", "jasmine", "bats")
# Programs with many jobs, and what the words that choose one of them mean.
SUBCOMMANDS = {
    "go": {"test": TESTS, "vet": LINT},
    "cargo": {"test": TESTS, "nextest": TESTS, "llvm-cov": TESTS, "clippy": LINT},
    **{name: {"--test": TESTS} for name in ("node", "tsx")},
    **{name: {"test": TESTS} for name in ("manage.py", "django-admin", "django")},
    **{name: {"test": TESTS} for name in ("cross", "playwright")},
    "deno": {"test": TESTS, "lint": LINT},
    "coverage": {"report": LINT},
}
_TOOL_NAMES = {"clippy": "clippy", "report": "coverage"}
_TASK_RUNNERS = (
    *PACKAGE_MANAGERS, "make", "just", "task", "mise", "hatch", "poe", "pdm", "turbo", "nx",
    "lerna", "run-s", "run-p", "npm-run-all",
)  # fmt: skip
# These mention a runner without running it.
_NOT_RUNNING = frozenset(
    {"echo", "printf", "which", "command", "type", "rm", "mkdir", "cp", "mv", "cd", "grep", "cat"}
    | {"git", "export", "test", "[", "ls", "chmod", "sed", "find", "touch", "source", "curl"}
)
_SETTING_UP = frozenset({"install", "add", "i", "uninstall", "--version", "--help", "autoupdate"})
_TAKES_A_PACKAGE = ("--with", "--group", "--extra", "--from", "--only-group", "--package")

_TESTING = ("test", "tox", "nox", "coverage")
# These programs have many jobs, and one of their first words says which is meant.
_LAUNCHERS = (*PACKAGE_MANAGERS, "make", *(name for name in SUBCOMMANDS if name in BY_PROGRAM))
_ONLY_LOOKING = (*CHECKERS, "typecheck", "vet", "clippy")
_LINTING = ("lint", "typecheck", "check", "build", "vet", "clippy", "fmt", "format")
_REWRITING = ("--fix", "--write", "--update", "--snapshot-update", "-u")
_KNOWN = ("cd", "export", "set", "git", "mkdir", "rm", *FORMATTERS, *_LINTING)
# pre-commit runs whatever its settings name.
_SELF_CONTAINED = set(LINTERS) - {"pre-commit"}

# These read, compile or install the project's code, and do not run it.
_STATIC = (
    r".*(?:lint|fmt|format|spell|audit|shellcheck)[\w-]*|.*tsc|tsgo|ty|pyrefly|pyflakes|pycodestyle"
    r"|pydocstyle|bandit|vulture|deptry|knip|pip[\d.]*|venv|ensurepip|build|twine|compileall"
    r"|esbuild|swc|babel|rollup|tsup|rimraf|del-cli|cc|gcc|clang|rustc|cython|ldconfig|ldd"
)
_STATIC_JOBS = {
    "go": "vet build mod fmt env list version install",
    "cargo": "clippy check build fmt doc",
    "coverage": "report xml html json lcov combine erase",
    "vite": "build",
    "c8": "report check-coverage",
    "nyc": "report check-coverage",
    **dict.fromkeys(("uv", "poetry", "pdm"), "sync install lock pip check"),
    **dict.fromkeys(PACKAGE_MANAGERS, "install ci i"),
}
_OF_THE_SHELL = "cd pushd popd export set unset exit return local read shift trap source . git"


class Duty(Record):
    """What one command is there to do."""

    kind: str  # TESTS, LINT or TASK
    tool: str  # the program, or the name of the task
    command: tuple[str, ...]  # from the tool on, without whatever starts it
    args: tuple[str, ...]  # what follows the tool


def kind_of_name(name: str) -> str:
    """What a task or a script does, going by its name."""
    words = set(re.split(r"[^a-z0-9]+", name.lower()))
    if words & {"lint", "typecheck", "mypy", "clippy", "vet", "types", "typescript", "eslint"}:
        return LINT
    if words & {"clean", "build", "install", "setup", "watch", "update", "upload", "fix"}:
        return ""
    if words & {"test", "tests", "runtests", "pytest", "unit", "e2e", "integration", "spec"}:
        return TESTS
    return TASK if words & {"ci", "check", "verify", "all", "cov", "coverage", "validate"} else ""


def duty_of(words: tuple[str, ...]) -> Duty | None:
    """A tool may stand anywhere, since gate does not know all that starts one, as docker does."""
    if words[0] in _NOT_RUNNING or _SETTING_UP.intersection(words[1:4]):
        return None
    for at, word in enumerate(words):
        is_package = at > 0 and words[at - 1] in _TAKES_A_PACKAGE
        name = word.rpartition("/")[2].partition("@")[0]
        if not is_package and (found := _of_tool(name, words[at + 1 :])):
            return found
    return _of_task(words)


def _of_tool(name: str, args: tuple[str, ...]) -> Duty | None:
    command = (name, *args)
    if name in SUBCOMMANDS:
        for at, word in enumerate(args[:6]):
            if kind := SUBCOMMANDS[name].get(word):
                return Duty(kind, _TOOL_NAMES.get(word, f"{name} {word}"), command, args[at + 1 :])
        return None
    if name in LINTERS and args[:1] != ("format",):
        return Duty(LINT, name, command, args)
    is_runner = name in _OTHER_RUNNERS or (name in BY_PROGRAM and name not in PACKAGE_MANAGERS)
    return Duty(TESTS, name, command, args) if is_runner else None


def _of_task(words: tuple[str, ...]) -> Duty | None:
    """A task of the project's own, such as `npm test` or `./scripts/check.sh`."""
    for word in _task_names(words):
        name = "test" if word == "t" else word
        if kind := kind_of_name(name.rpartition("/")[2]):
            return Duty(kind, name, words, words[words.index(word) + 1 :])
    return None


def _task_names(words: Sequence[str]) -> list[str]:
    program, *args = words
    if program in _TASK_RUNNERS:
        names = [word for word in args if not word.startswith("-") and "=" not in word]
        return [] if program in PACKAGE_MANAGERS and names == ["ci"] else names
    if re.fullmatch(r"(?:ba)?sh|python[\d.]*|node", program):
        return [word for word in args[:1] if "/" in word or "." in word]
    return [program] if "/" in program else []


def runs_tests(runs: tuple[Run, ...]) -> bool:
    return any(_job_of(run) in _TESTING for run in runs)


def runs_only_tests(runs: tuple[Run, ...]) -> bool:
    return runs_tests(runs) and not runs_a_script(runs)


def runs_a_script(runs: tuple[Run, ...]) -> bool:
    """Whether some program is neither a test runner nor a tool whose job gate knows."""
    plain = {*_TESTING, *_KNOWN, *_SELF_CONTAINED, *INERT.split(), *KEEPING.split(), *PROGRAMS}
    plain -= {"perl", "ruby"}
    return not plain.issuperset(map(_job_of, runs))


def runs_no_code(program: str, args: Sequence[str]) -> bool:
    """Whether a result of `real_program` surely runs none of the project's code."""
    if only_reports(program, args) or re.fullmatch(_STATIC, program):
        return True
    if program in _STATIC_JOBS:
        return "".join(args[:1]) in _STATIC_JOBS[program].split()
    tools = {
        *_SELF_CONTAINED,
        *FORMATTERS,
        *PROGRAMS,
        *f"{INERT} {KEEPING} {_OF_THE_SHELL}".split(),
    }
    return program in tools | {"rm", "cp", "mv", "ln", "find"} and program not in ("perl", "ruby")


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
    is_quiet = job in (*_TESTING, *_ONLY_LOOKING, "cd", "export", "set", "mkdir", *INERT.split())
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
