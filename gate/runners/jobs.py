"""Says whether a command tests, lints, or runs a task of the project's that may do either."""

from __future__ import annotations

import re

from gate.record import Record
from gate.runners.programs import PACKAGE_MANAGERS
from gate.runners.table import BY_PROGRAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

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
