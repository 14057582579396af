"""Says which program a command really starts, and whether that is a test runner."""

from __future__ import annotations

import re

from gate.languages.table import language_of
from gate.runners.table import BY_PROGRAM
from gate.shell.programs.table import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# These run the rest of their command line, after options of their own.
_PREFIXES = ("cross-env", "c8", "nyc", "dotenv", "env-cmd")
# Interpreters and shells, each with the programs that it may be given as a script.
_SCRIPTS_OF = {
    "ruby": ("rspec", "rails", "rake"),
    "php": ("phpunit", "pest", "artisan", "composer", "phpcs", "phpstan", "psalm"),
    **dict.fromkeys(("sh", "bash"), ("gradlew", "mvnw")),
}


def real_program(program: str, args: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Look through `python -m`, `coverage run`, `node PATH/jest.js`, `c8` and their like."""
    program, args = program_name(program), tuple(args)
    while inner := _started_by(program, args):
        program, args = program_name(inner[0]), inner[1:]
    return program, args


def runner_for(program: str, args: Sequence[str]) -> str:
    """The runner that a result of `real_program` is, or "" if it runs no tests."""
    row = BY_PROGRAM.get(program)
    if not row or {"--help", "-h", "--version"}.intersection(args):
        return ""
    return row.name if row.module().matches(args) else ""


def other_work(program: str, args: Sequence[str]) -> str | None:
    """What a build tool is to do beyond a build and its tests. None for any other program."""
    row = BY_PROGRAM.get(program)
    asks = row and row.has_other_jobs and getattr(row.module(), "other_work", None)
    return asks(args) if asks else None


def has_option(args: Sequence[str], names: str) -> bool:
    """`names` are separated by spaces."""
    return not {word.partition("=")[0] for word in args}.isdisjoint(names.split())


def program_name(word: str) -> str:
    """A variable in front of a name, as in `${PREFIX}pytest`, stands for a folder."""
    name = word.replace("\\", "/").rpartition("/")[2]
    # Every shell call comes here, and compiling a pattern would add a millisecond to each.
    if not name.startswith("${") and not name.endswith((".exe", ".cmd", ".bat", ".phar", "js")):
        return name
    return re.sub(r"^\$\{\w+\}(?=\w)|\.(?:exe|cmd|bat|phar|[cm]?js)$", "", name)


def _started_by(program: str, args: tuple[str, ...]) -> tuple[str, ...]:
    is_python = program.rstrip("0123456789.") in ("python", "pypy") or program in ("py", "coverage")
    if is_python or program.startswith("$"):
        return _python_target(args)
    if args and f"{program} {args[0]}" in BY_PROGRAM:
        return (f"{program} {args[0]}", *args[1:])
    if scripts := _SCRIPTS_OF.get(program.rstrip("0123456789.")):
        # PHP's `-d` takes a setting as its next word.
        at = next((at for at, e in enumerate(args) if e[:1] != "-" and "=" not in e), len(args))
        return args[at:] if args[at:] and program_name(args[at]) in scripts else ()
    for index, word in enumerate(args):
        name = program_name(word)
        if program in _PREFIXES and (name in BY_PROGRAM or name in _PREFIXES + PACKAGE_MANAGERS):
            return args[index:]
        if program in ("node", "tsx"):
            if word == "--test":
                break
            if "node_modules/" in word.replace("\\", "/") and name in BY_PROGRAM:
                return args[index:]
    return ()


def _python_target(args: tuple[str, ...]) -> tuple[str, ...]:
    for index, word in enumerate(args):
        if word.startswith("-") and (option := word[1:].lstrip("BbdEIOPqsSuv")).startswith("m"):
            return (option[1:], *args[index + 1 :]) if option[1:] else args[index + 1 :]
        if word == "-c" or language_of(word):
            return args[index:] if program_name(word) in BY_PROGRAM else ()
    return ()
