"""One simple command: its assignments, its wrappers, and the shell's own commands."""

from __future__ import annotations

from itertools import takewhile

from gate.shell.analysis import UNKNOWN, Run, Unknown, all_known
from gate.shell.context import ShellScope
from gate.shell.files import CHANGES, KEEPS, normal
from gate.shell.following.expansion import fields_of, text_of
from gate.shell.options import parse_options
from gate.shell.parsing.nodes import WordPart
from gate.shell.programs.effects import Invocation, apply
from gate.shell.programs.table import WRAPPING, program_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.context import StatementContext, Walk
    from gate.shell.parsing.nodes import Simple

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_DECLARING = ("export", "local", "declare", "typeset", "readonly")
_FORGETTING = ("read", "unset", "let", "mapfile", "readarray", "getopts")
# Any other variable may make a harmless program run something else, as PATH and PAGER do.
_HARMLESS_VARIABLES = ("LC_", "LANG", "TZ", "NO_COLOR", "COLUMNS", "TERM", "IFS")


def execute(command: Simple, scope: ShellScope, context: StatementContext, walk: Walk) -> str:
    assignments = list(takewhile(_name_assigned, command.words))
    words = command.words[len(assignments) :]
    # Assignments before a command last only for that command.
    assigned = {} if words else scope.variables
    for word in assignments:
        name, value = _assignment(word, scope, walk)
        assigned[name] = value
    args: list[str] = []
    reads = len(walk.files.reads)
    for word in words:
        if args and args[0] in _DECLARING and _name_assigned(word):
            name, value = _assignment(word, scope, walk)
            scope.variables[name] = value
            args.append(f"{name}={' '.join(value)}")
        else:
            args += fields_of(word, scope, walk)
    if args and args[0] in ("export", "eval"):
        # `export $(cat .env)` does not show the file to the agent, so it is not counted as a read.
        del walk.files.reads[reads:]
    context, prints = walk.redirect(command.redirects, scope, context)
    if not args:
        return ""
    env = scope.environment() | {name: "".join(value[:1]) for name, value in assigned.items()}
    output = launch(args, env, scope, context, walk)
    return output if prints else UNKNOWN


def launch(
    args: list[str], env: dict[str, str], scope: ShellScope, context: StatementContext, walk: Walk
) -> str:
    """Follow a command whose words are already expanded, and return what it prints."""
    walk.budget.step()
    walk.budget.expand(10 * (len(args) + len(env)))
    if args[0] in scope.functions and not context.wrappers:
        return _call_function(args, scope, context, walk)
    program, is_standard = program_of(args[0])
    call = Invocation(program, args[1:], env, scope, context, walk)
    if not is_standard:
        call.files.may(CHANGES)
    if not all(name.startswith(_HARMLESS_VARIABLES) for name in env):
        call.files.may(KEEPS)
    with walk.budget:
        if program in WRAPPING and is_standard and program not in walk.whole:
            from gate.shell.programs.unwrap import unwrap

            if (output := unwrap(call)) is not None:
                return output
        run = Run(
            program,
            tuple(map(str, call.args)),
            tuple(f"{name}={value}" for name, value in env.items()),
            scope.cwd,
            context.wrappers,
            context.decides and not scope.may_have_left,
            condition="maybe" if scope.may_have_left else context.condition,
            path="" if is_standard else str(args[0]),
            excuse=context.excuse_in(scope),
        )
        index = len(walk.runs)
        walk.runs.append((run, 0))
        output = _builtin(call.but(position=index)) if is_standard else UNKNOWN
        walk.runs[index] = run, walk.files.changes
    return output


def _name_assigned(word: list[WordPart]) -> str:
    if not word or word[0].kind != "text" or word[0].quoted:
        return ""
    name, equals, _ = word[0].text.partition("=")
    return name if equals and _variable_in(name).isidentifier() else ""


def _variable_in(name: str) -> str:
    """The `a` of `a[1]=x` or `a+=x`."""
    return name.partition("[")[0].removesuffix("+")


def _assignment(word: list[WordPart], scope: ShellScope, walk: Walk) -> tuple[str, tuple[str, ...]]:
    name = _name_assigned(word)
    first = word[0].text[len(name) + 1 :]
    parts = [WordPart("text", first), *word[1:]] if first else word[1:]
    is_array = first.startswith("(")
    value = _array(parts, scope, walk) if is_array else (text_of(parts, scope, walk),)
    if name.isidentifier():
        return name, value
    return _variable_in(name), (UNKNOWN,)


def _array(parts: list[WordPart], scope: ShellScope, walk: Walk) -> tuple[str, ...]:
    words: list[list[WordPart]] = [[]]
    for part in parts:
        if part.kind != "text" or part.quoted:
            words[-1].append(part)
            continue
        if "#" in part.text or "]=" in part.text:
            words[-1].append(WordPart("opaque", "?"))
            continue
        text = part.text.translate(dict.fromkeys(b"()\n\t", " "))
        for index, piece in enumerate(text.split(" ")):
            if index:
                words.append([])
            if piece:
                words[-1].append(WordPart("text", piece))
    return tuple(field for word in words if word for field in fields_of(word, scope, walk))


def _call_function(
    args: list[str], scope: ShellScope, context: StatementContext, walk: Walk
) -> str:
    body = scope.functions.pop(args[0])  # so that recursion ends
    outer = scope.variables.copy()
    scope.variables["@"] = tuple(args[1:])
    output = walk.follow(body, scope, context)
    # What it assigned may have been local.
    scope.variables = {
        name: value
        for name, value in outer.items()
        if name == "@" or scope.variables.get(name) == value
    }
    scope.functions[args[0]] = body
    return output


def _builtin(call: Invocation) -> str:
    program, args, scope, walk = call.program, call.args, call.scope, call.walk
    if program in _SHELLS:
        return _shell(call)
    if program == "eval":
        text = " ".join(args)
        return walk.script(text if all_known(args) else Unknown(text), scope, call.context)
    if program in ("cd", "pushd", "popd"):
        _change_folder(call)
    elif program in _DECLARING:
        if program == "export" or "-x" in args:
            names = {arg.partition("=")[0] for arg in args}
            if "-n" in args:
                scope.exported -= names
            else:
                scope.exported |= names
    elif program in _FORGETTING or (program == "printf" and "-v" in args[:1]):
        for arg in args:
            scope.variables.pop(arg.partition("=")[0].rstrip("+-"), None)
    elif program == "set":
        _set_options(args, scope)
    elif program == "shift":
        scope.variables.pop("@", None)
    elif program in ("exit", "return"):
        is_failure = "".join(args).strip("0").isdigit()
        scope.may_have_left |= not is_failure
    elif program == "trap":
        _set_trap(call)
    else:
        return apply(call)
    return UNKNOWN


def _set_trap(call: Invocation) -> None:
    if not call.args:
        return
    action, *signals = call.args
    if "exit" in action:
        call.walk.hides_status = True
    if "exit 0" in action and not {"EXIT", "ERR", "0"}.isdisjoint(signals):
        call.scope.ending = "trap 'exit 0'"
    if signals and not action.startswith("-"):
        call.walk.script(action, call.walk.fork(call.scope), call.context.aside())


def _change_folder(call: Invocation) -> None:
    scope, files = call.scope, call.files
    operands = parse_options(call.args).operands
    before = target = scope.cwd
    if call.program == "popd":
        if scope.pushed:
            target = scope.pushed[-1]
            scope.pushed = scope.pushed[:-1]
    elif operands == ["-"]:
        target = scope.previous
    elif operands != [""]:
        target = files.locate(operands[0] if operands else files.home, before)
    if call.program == "pushd":
        scope.pushed += (before,)
    scope.previous = before
    scope.cwd = target and normal(target)
    if scope.cwd:
        call.walk.folders.append(scope.cwd)
        if before and files.is_foreseen and files.kind(before) and not files.kind(scope.cwd):
            scope.stranded = before


def _set_options(args: list[str], scope: ShellScope) -> None:
    for arg, after in zip(args, [*args[1:], ""], strict=False):
        if arg == "--":
            scope.variables["@"] = tuple(args[args.index("--") + 1 :])
            break
        names = {"errexit"} if "e" in arg else set()
        if arg.endswith("o"):
            names.add(after)
        if arg.startswith("-"):
            scope.options |= names
        elif arg.startswith("+"):
            scope.options -= names


def _shell(call: Invocation) -> str:
    options = parse_options(call.args, "-o -O --rcfile --init-file", stops=True)
    operands, context = options.operands, call.context
    inner = ShellScope(call.scope.cwd)
    inner.variables = {name: (value,) for name, value in call.env.items()}
    inner.exported = frozenset(call.env)
    inner.may_have_left = call.scope.may_have_left
    inner.options = frozenset(options.values("-o"))
    if options.has("-e"):
        inner.options |= {"errexit"}
    if options.has("-n --version --help"):
        return UNKNOWN
    if options.has("-c") and operands:
        source = operands[0]
        inner.variables["@"] = tuple(operands[2:])  # The word between them becomes `$0`.
    elif options.has("-s") or operands in ([], ["-"]):
        source = context.stdin
        context = context.but(stdin=UNKNOWN)
    else:
        source = UNKNOWN
    context = context.but(excuse=context.excuse_in(call.scope), is_heard=True)
    return call.walk.script(source, inner, context.but(tested=False, wrappers=()))
