"""Looks through a wrapper such as `env` or `uv run`, and follows the command inside it."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, Found, Unknown, all_known, piece_of
from gate.shell.files import CHANGES, KEEPS, normal
from gate.shell.options import parse_options
from gate.shell.programs.table import WRAPPERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.options import Options
    from gate.shell.programs.effects import Invocation

_IN_THIS_SHELL = ("builtin", "command", "time")
_FETCHING = ("npx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun")
_RUN_SCRIPTS = ("hatch", "pdm")
_TAKE_AN_OPERAND = ("timeout", "gtimeout", "flock")
# These wrappers change nothing themselves. Any other may install packages or write a lock file.
_INERT = (*_IN_THIS_SHELL, "env", "exec", "nice", "stdbuf", "timeout", "gtimeout", "xargs", "sudo")


def unwrap(call: Invocation) -> str | None:
    """Follow the wrapped command and return what it prints, or None if nothing is wrapped."""
    program, args = call.program, call.args
    moves = []
    if program in WRAPPERS:
        valued = WRAPPERS[program]
    else:
        valued = " ".join(row for name, row in WRAPPERS.items() if name.startswith(f"{program} "))
        leading = parse_options(args, valued, stops=True)
        if not leading.operands or f"{program} {leading.operands[0]}" not in WRAPPERS:
            return None
        args = leading.operands[1:]
        moves = _moves(leading, program)
    options = parse_options(args, valued, stops=True)
    words = options.operands
    if program in _TAKE_AN_OPERAND:
        words = words[1:]
    if program == "mise" and "--" in words:
        words = words[words.index("--") + 1 :]
    if program in _RUN_SCRIPTS and words:
        # The word may name a script of the project's, which can do anything.
        call.files.may(CHANGES)
        if words[0] == "test" or ":" in words[0]:
            return None
    env = dict(call.env)
    if program in ("env", "sudo", "time"):
        words, env = _with_variables(words, options, env, program)
    if not words or (program == "command" and options.has("-v -V")):
        return None

    scope = call.scope if program in _IN_THIS_SHELL else call.walk.fork(call.scope)
    for folder in moves + _moves(options, program):
        path = call.files.locate(folder, scope.cwd)
        scope.cwd = path and normal(path)
        if scope.cwd:
            call.walk.folders.append(scope.cwd)
    context = call.context.but(wrappers=(*call.context.wrappers, program))
    if program not in _INERT or options.has("-o --output"):
        call.files.may(KEEPS)
    if program in ("nohup", "setsid"):
        call.walk.detaches = True
    if program in ("setsid", "watch", "xargs"):
        context = context.aside()
    if program == "uv" and options.has("-m --module"):
        words = ["python", "-m", *words]
    if program in _FETCHING and (package := words[0].rpartition("@")[0]):  # `npx prettier@3`
        words = [package, *words[1:]]
    commands = [words]
    if program == "xargs":
        commands = _fed(words, options, context.stdin)
        context = context.but(stdin=UNKNOWN)
    output = UNKNOWN
    for command in commands:
        output = call.walk.launch(command, env, scope, context)
    if program == "exec":
        call.scope.may_have_left = True
    return output if len(commands) == 1 else UNKNOWN


def _moves(options: Options, program: str) -> list[str]:
    short = "-D" if program == "sudo" else "-C"
    return options.values(f"--chdir --directory --cwd --dir --cd {short}")


def _with_variables(
    words: list[str], options: Options, env: dict[str, str], program: str
) -> tuple[list[str], dict[str, str]]:
    if program == "env":
        words = " ".join(options.values("-S --split-string")).split() + words
        if options.has("-i --ignore-environment"):
            env = {}
        unset = options.values("-u --unset")
        env = {name: value for name, value in env.items() if name not in unset}
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if not equals or not name.isidentifier():
            return words[at:], env
        env[name] = piece_of(word, value)
    return [], env


def _fed(words: list[str], options: Options, fed: str) -> list[list[str]]:
    """The commands that xargs builds."""
    if options.has("-a --arg-file -d --delimiter -E"):
        fed = UNKNOWN
    marks = options.values("-I -J -i --replace")
    if not marks and options.has("-i --replace"):
        marks = ["{}"]
    if isinstance(fed, Unknown) or len(fed) > 10_000 or not set(fed).isdisjoint("'\"\\"):
        items = [fed if isinstance(fed, Found) else UNKNOWN]
    elif options.has("-0 --null"):
        items = [item for item in fed.split("\0") if item]
    elif marks:
        items = [line.strip() for line in fed.splitlines()]
    else:
        items = fed.split()
    if marks and marks[0]:
        return [fill(words, marks[0], item) for item in items[:200]]
    return [words + items]


def fill(words: list[str], mark: str, item: str) -> list[str]:
    """Puts `item` in the place of `{}`."""
    if all_known([item]) and len(item) < 300:
        return [piece_of(word, word.replace(mark, item)) for word in words]
    filled = []
    for word in words:
        if word == mark:
            filled.append(item)
        elif mark in word:
            filled.append(Unknown(word.replace(mark, "${_}")))
        else:
            filled.append(word)
    return filled
