"""Says whether a command tests, lints, compiles, rewrites source, or may do anything."""

from __future__ import annotations

import re

from gate.record import Record
from gate.runners.checkers import CHECKERS
from gate.runners.programs import has_option, other_work, real_program, runner_for
from gate.runners.table import BY_PROGRAM
from gate.shell.programs.table import (
    INERT,
    KEEPING,
    PACKAGE_MANAGERS,
    PROGRAMS,
    TASK_RUNNERS,
    only_reports,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.runners.scripts.steps import Step
    from gate.shell.analysis import Run

TESTS, LINT, TASK, BUILD, GLUE = "tests", "lint", "task", "build", "glue"
FORMATTERS = ("black", "isort", "prettier", "standard", "gofmt", "pint")
# Programs that are there to lint, whatever their arguments.
LINTERS = (
    *(name for name in CHECKERS if " " not in name and name not in FORMATTERS),
    *("biome", "golangci-lint", "pre-commit"),
)
# Programs that run tests, and have no row among the runners.
_OTHER_RUNNERS = ("gotestsum", "tap", "tape", "uvu", "borp", "jasmine", "bats")
# Programs with many jobs, and what the words that choose one of them mean.
SUBCOMMANDS = {
    "go": {"test": TESTS, "vet": LINT},
    "cargo": {"test": TESTS, "nextest": TESTS, "llvm-cov": TESTS, "clippy": LINT},
    **{name: {"--test": TESTS} for name in ("node", "tsx")},
    **{name: {"test": TESTS} for name in ("manage.py", "django-admin", "django")},
    **{name: {"test": TESTS} for name in ("cross", "playwright", "dotnet")},
    "deno": {"test": TESTS, "lint": LINT},
    "coverage": {"report": LINT},
}
_TOOL_NAMES = {"clippy": "clippy", "report": "coverage"}
_TAKE_A_TASK = (
    *TASK_RUNNERS, *PACKAGE_MANAGERS, "turbo", "nx", "lerna", "run-s", "run-p", "npm-run-all",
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
_LAUNCHERS = (*PACKAGE_MANAGERS, *TASK_RUNNERS, *(SUBCOMMANDS.keys() & BY_PROGRAM.keys()))
_LINTING = ("lint", "typecheck", "check", "build", "vet", "clippy", "fmt", "format")
# Flags with which a tool mends what it finds, or a runner records new expected output.
_REWRITING = (
    r"--(?:fix(?!tures|-dry-run|able|-type)|write|snapshot-update|test-update|force-regen|regen-all"
    r"|inline-snapshot=(?!disable|report|short)|accept|bless|suppress-all).*"
    r"|--?update(?!.*=(?:false|none)).*"
)
_KNOWN = ("cd", "export", "set", "git", "mkdir", "rm", *FORMATTERS, *_LINTING)
# pre-commit runs whatever its settings name.
_SELF_CONTAINED = set(LINTERS) - {"pre-commit"}

# Compilers, and what only reports. Each has its subcommands, if only some of them do that.
_COMPILERS = {
    **dict.fromkeys(("esbuild", "swc", "babel", "rollup", "tsup", "tsdown", "unbuild"), ""),
    **dict.fromkeys(("cc", "gcc", "clang", "rustc", "cython", "compileall"), ""),
    "go": "build env list version",
    "cargo": "check build doc",
    "cmake": "",
    "dotnet": "build restore clean",
    "coverage": "report xml html json lcov combine erase",
    "diff-cover": "",
    "vite": "build",
    "golangci-lint": "config version",
    "c8": "report check-coverage",
    "nyc": "report check-coverage",
}
# These read or install the project's code, and do not run it either.
_STATIC = (
    r".*(?:lint|fmt|format|spell|audit|shellcheck)[\w-]*|.*tsc|ty|pyrefly|pip[\d.]*|venv|ensurepip"
    r"|build|twine|del-cli|ldconfig|ldd"
)
_INSTALLERS = {
    "go": "mod install",
    **dict.fromkeys(("uv", "poetry", "pdm"), "sync install lock pip check"),
    **dict.fromkeys(PACKAGE_MANAGERS, "install ci i"),
}
_OF_THE_SHELL = "cd pushd popd export set unset exit return local read shift trap"
_GIT_QUERIES = ("rev-parse", "describe", "ls-files", "log")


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
    if (row := BY_PROGRAM.get(name)) and row.has_other_jobs:
        from gate.runners.vocabulary import PATH, is_among

        # Its goals, such as `test` and `verify`, are no paths.
        own = tuple(e for e in args if not is_among(row.module().OPTIONS.harmless, PATH, e))
        return Duty(TESTS, row.name, command, own) if runner_for(name, args) else None
    is_runner = name in (*_OTHER_RUNNERS, *BY_PROGRAM, "tox", "nox")
    is_runner &= name not in PACKAGE_MANAGERS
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
    if program in _TAKE_A_TASK:
        names = [word for word in args if not word.startswith("-") and "=" not in word]
        return [] if program in PACKAGE_MANAGERS and names == ["ci"] else names
    if re.fullmatch(r"(?:ba)?sh|python[\d.]*|node", program):
        return [word for word in args[:1] if "/" in word or "." in word]
    return [program] if "/" in program else []


def job_of(program: str, args: Sequence[str]) -> str:
    """TESTS, LINT, BUILD or GLUE for a result of `real_program`, or "" if it may do anything.

    Unlike `duty_of`, this goes by no name of a task, and looks at no word but the program's own.
    """
    first = _subcommand(args)
    if only_reports(program, args) or _is_glue(program, args):
        return GLUE
    if checker_of(program, args):
        return GLUE if "--help" in args else LINT
    is_other = SUBCOMMANDS.get(program, {}).get(first) == TESTS or program in _OTHER_RUNNERS
    if runner_for(program, args) or is_other:
        return TESTS
    if program in _COMPILERS and first in (_COMPILERS[program].split() or [first]):
        return BUILD
    if other_work(program, args) == "":
        return BUILD
    is_for_go = program == "go" and " ".join(args[:2]) in ("tool cover", "clean -testcache")
    return BUILD if is_for_go else ""


def kind_by_name(step: Step) -> str:
    """What a step that gate cannot follow is there to do, going by its words."""
    if step.program in ("tox", "nox"):
        words = (word for word in step.args if not word.startswith("-") and word != "run")
        kinds = {kind_of_name(name) for word in words for name in word.split(",")}
        if kinds == {LINT}:
            return LINT
        return TESTS if TESTS in kinds else ""
    if TESTS in map(kind_of_name, _task_names(step.words)) and step.program in TASK_RUNNERS:
        return TESTS  # as in `make lint test`
    duty = duty_of(step.words)
    return duty.kind if duty else ""


def only_lints(steps: Sequence[Step]) -> bool:
    """`mypy src tests` and `tox -e lint` sound like tests, and run none."""
    jobs = {job_of(step.program, step.args) for step in steps}
    return LINT in jobs and jobs <= {LINT, BUILD, GLUE}


def _subcommand(args: Sequence[str]) -> str:
    return next((word for word in args if not word.startswith(("-", "+"))), "")


def _is_glue(program: str, args: Sequence[str]) -> bool:
    """Whether it only prints, or steers the shell."""
    if row := PROGRAMS.get(program):
        is_plain = row.risky != "*" and not has_option(args, f"{row.edits} {row.risky}")
        return row.does == "show" and is_plain
    if program == "find":
        return not has_option(args, "-delete")
    if program == "git":
        return _subcommand(args) in _GIT_QUERIES
    return program in f"{INERT} {_OF_THE_SHELL} mkdir mktemp".split()


def checker_of(program: str, args: Sequence[str]) -> str:
    """The key in `CHECKERS` of a result of `real_program`, or ""."""
    names = (f"{program} {_subcommand(args)}", program)
    return next((name for name in names if name in CHECKERS), "")


def rewrites(program: str, args: Sequence[str]) -> bool:
    """Whether a runner or a checker, with these arguments, changes source or expected output."""
    if row := CHECKERS.get(checker_of(program, args)):
        if has_option(args, row.looks):
            return False
        if row.formats or has_option(args, row.fixes):
            return True
    # mocha's `-u` chooses its interface, and a checker's means something of its own.
    elif "-u" in args and "mocha" not in program:
        return True
    return any(re.fullmatch(_REWRITING, word) for word in args)


def runs_tests(runs: tuple[Run, ...]) -> bool:
    return any(_errand_of(run) in _TESTING for run in runs)


def runs_only_tests(runs: tuple[Run, ...]) -> bool:
    return runs_tests(runs) and not runs_a_script(runs)


def runs_a_script(runs: tuple[Run, ...]) -> bool:
    """Whether some program is neither a test runner nor a tool whose job gate knows."""
    plain = {*_TESTING, *_KNOWN, *_SELF_CONTAINED, *INERT.split(), *KEEPING.split(), *PROGRAMS}
    plain -= {"perl", "ruby"}
    return not plain.issuperset(map(_errand_of, runs))


def runs_no_code(program: str, args: Sequence[str]) -> bool:
    """Whether a result of `real_program` surely runs none of the project's code."""
    if job_of(program, args) in (LINT, BUILD, GLUE) or re.fullmatch(_STATIC, program):
        return True
    if program in _INSTALLERS:
        return "".join(args[:1]) in _INSTALLERS[program].split()
    tools = {*_SELF_CONTAINED, *PROGRAMS, *f"{KEEPING} source . git cp mv ln find".split()}
    return program in tools and program not in ("perl", "ruby")


def seldom_edits(runs: tuple[Run, ...]) -> bool:
    """Whether a change to the project's source during these runs is more likely someone else's."""
    return all(map(_seldom_edits, runs))


def _seldom_edits(run: Run) -> bool:
    job, first = _errand_of(run), "".join(run.args[:1])
    program, args = real_program(run.program, run.args)
    if rewrites(program, args):
        return False
    if job in PROGRAMS:
        return PROGRAMS[job].does == "show" and not PROGRAMS[job].edits and not PROGRAMS[job].risky
    if job == "git":
        return first in ("fetch", "push", "add", "status", "diff", "log")
    if job in ("pip", "pip3", *PACKAGE_MANAGERS):
        return job.startswith("pip") or first in ("install", "ci", "i")
    return job in (*_TESTING, "typecheck") or job_of(program, args) in (LINT, GLUE)


def _errand_of(run: Run) -> str:
    """The program, or the module or script that it is asked to run."""
    if only_reports(run.program, run.args):
        return "true"
    program, args = real_program(run.program, run.args)
    if program in _LAUNCHERS:
        jobs = (word.removeprefix("--").partition(":")[0] for word in args[:3])
        jobs = ("test" if job == "spec" else job for job in jobs)
        return next((job for job in jobs if job in ("test", *_LINTING)), program)
    if row := BY_PROGRAM.get(program):
        if row.has_other_jobs and (other_work(program, args) or not runner_for(program, args)):
            return program
        return "test"
    return "[" if program == "test" else program
