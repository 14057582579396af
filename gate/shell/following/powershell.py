"""PowerShell: the plain cmdlets and redirects, each turned into its POSIX equivalent."""

from __future__ import annotations

from gate.record import Record
from gate.shell.analysis import UNKNOWN, Unknown, all_known, piece_of
from gate.shell.context import ShellScope
from gate.shell.files import CHANGES
from gate.shell.following.execution import launch
from gate.shell.following.patterns import expand_glob
from gate.shell.limits import MAX_CODE, PastLimit
from gate.shell.parsing.powershell import Token, tokens_of, value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.context import StatementContext, Walk
    from gate.shell.files import Change
    from gate.shell.programs.effects import Invocation


class Cmdlet(Record):
    program: str
    positional: str  # its positional parameters, in order
    passed: str = "path"  # those that the program gets, in order


_CMDLETS = {
    "add-content ac": Cmdlet("tee -a", "path value"),
    "clear-content clc": Cmdlet("truncate", "path"),
    "copy-item copy cp cpi": Cmdlet("cp", "path destination", "path destination"),
    "export-csv epcsv export-clixml out-file set-content tee-object tee": Cmdlet(
        "tee", "path value"
    ),
    "get-content cat gc type": Cmdlet("cat", "path"),
    "move-item move mv mi": Cmdlet("mv", "path destination", "path destination"),
    "new-item ni": Cmdlet("touch", "path"),
    "pop-location popd": Cmdlet("popd", "path"),
    "push-location pushd": Cmdlet("pushd", "path"),
    "remove-item rm del erase rd ri rmdir": Cmdlet("rm", "path"),
    "rename-item ren rni": Cmdlet("mv", "path newname", "path newname"),
    "select-string sls": Cmdlet("cat", "pattern path"),
    "set-location cd chdir sl": Cmdlet("cd", "path"),
    "get-childitem dir gci ls get-item gi get-location pwd get-command get-date get-filehash "
    "test-path resolve-path write-output write-host echo select-object select sort-object sort "
    "measure-object format-table format-list out-string out-null": Cmdlet("true", "", ""),
}
_SWITCHES = "recurse force append whatif confirm nonewline noclobber passthru raw quiet verbose"
_VALUED = "path literalpath filepath destination newname name value itemtype type pattern"
_NARROWING = "include exclude filter"
_SYNONYMS = {"literalpath": "path", "filepath": "path", "type": "itemtype"}


def pwsh(call: Invocation) -> None:
    flags = [arg.lower() for arg in call.args]
    at = next((at for at, flag in enumerate(flags) if flag in ("-c", "-command")), None)
    call.files.may(CHANGES)
    if at is not None:
        source = " ".join(call.args[at + 1 :])
        follow_powershell(source, ShellScope(call.scope.cwd), call.context, call.walk)


powershell = pwsh


def follow_powershell(
    source: str, scope: ShellScope, context: StatementContext, walk: Walk
) -> None:
    variables: dict[str, str] = {}
    outer: list[list[Token]] = []  # the commands that open brackets have interrupted
    command: list[Token] = []
    code = 0
    for token in tokens_of(source):
        walk.budget.step()
        if token.kind != "here":
            code += len(token.text)
        if code > MAX_CODE:
            raise PastLimit(f"the command has more than {MAX_CODE:,} characters of code")
        if token.kind != "mark" or token.text in ",&":
            command.append(token)
        elif token.text[-1] in "({":
            outer.append(command)
            command = []
        else:
            # Only a lone command's status is known to be the line's.
            context = context.aside()
            _command(command, variables, scope, context, walk)
            if token.text in ")}" and outer:
                command = outer.pop()
                command.append(Token("here", "(...)"))
            else:
                command = []
    _command(command, variables, scope, context, walk)


def _command(
    tokens: list[Token],
    variables: dict[str, str],
    scope: ShellScope,
    context: StatementContext,
    walk: Walk,
) -> None:
    variables |= {"pwd": scope.cwd or UNKNOWN, "home": walk.files.home or UNKNOWN}
    words: list[list[str]] = []  # each a list, as `a, b` is
    before = Token("", "")
    for token in tokens:
        value = value_of(token.text, variables) if token.kind == "word" else Unknown("(...)")
        if before.kind == "redirect" and "&" not in before.text:
            if token.text.lower() != "$null":
                change: Change = "append" if ">>" in before.text else "replace"
                walk.files.write(_path(value, walk), scope.cwd, change)
        elif before.text == "," and words:
            words[-1].append(value)
        elif token.kind in ("word", "here"):
            words.append([value])
        before = token
    if not words:
        return
    first = tokens[0]
    if first.text.startswith("$") and (words[1:2] == [["="]] or "=" in first.text):
        _assign(tokens, variables, scope, context, walk)
    elif first.text.startswith(("'", '"')) or (first.kind == "here" and len(words) == 1):
        # A string is only printed, unless it holds a command.
        if "$(" in first.text:
            walk.files.may(CHANGES)
    else:
        _launch(words, scope, context, walk)


def _assign(
    tokens: list[Token],
    variables: dict[str, str],
    scope: ShellScope,
    context: StatementContext,
    walk: Walk,
) -> None:
    name, equals, attached = tokens[0].text.removeprefix("$").partition("=")
    rest = tokens[1:] if equals else tokens[2:]
    if attached:
        rest.insert(0, Token("word", attached))
    is_text = len(rest) == 1 and rest[0].text[0] in "'\"$0123456789"
    value = value_of(rest[0].text, variables) if is_text else UNKNOWN
    variables[name.lower()] = value
    if name.lower().startswith("env:"):
        exported = name[len("env:") :]
        scope.variables[exported] = (value,)
        scope.exported |= {exported}
    if not is_text:
        with walk.budget:
            _command(rest, variables, scope, context.aside(), walk)


def _launch(
    words: list[list[str]], scope: ShellScope, context: StatementContext, walk: Walk
) -> None:
    args = [value for word in words for value in word]
    name = args[0].lower()
    cmdlet = next((row for names, row in _CMDLETS.items() if name in names.split()), None)
    if any("$(" in arg for arg in args):
        walk.files.may(CHANGES)
    if cmdlet is None:
        launch(args, scope.environment(), scope, context, walk)
        return
    count = len(walk.runs)
    equivalent = _translate(cmdlet, _bind(cmdlet, words[1:]), scope, walk)
    launch(equivalent, {}, scope, context, walk)
    # Rules match the cmdlet as it was written.
    run, changes = walk.runs[count]
    walk.runs[count] = run.but(program=args[0], args=tuple(map(str, args[1:]))), changes


def _bind(cmdlet: Cmdlet, words: list[list[str]]) -> dict[str, list[str]]:
    """The value of each parameter. Their names ignore case and may be cut short."""
    bound: dict[str, list[str]] = {}
    loose = []
    pending = iter(words)
    for word in pending:
        if not word[0].startswith("-"):
            loose.append(word)
            continue
        given, colon, attached = word[0][1:].partition(":")
        names = f"{_VALUED} {_SWITCHES} {_NARROWING}".split()
        name = next((name for name in names if name.startswith(given.lower())), given)
        name = _SYNONYMS.get(name, name)
        if name in _SWITCHES.split():
            if attached.lower() != "$false":
                bound[name] = []
        elif colon:
            bound[name] = [piece_of(word[0], attached)]
        else:
            bound[name] = next(pending, [UNKNOWN])
    free = [name for name in cmdlet.positional.split() if name not in bound]
    return bound | dict(zip(free, loose, strict=False))


def _translate(
    cmdlet: Cmdlet, bound: dict[str, list[str]], scope: ShellScope, walk: Walk
) -> list[str]:
    args = cmdlet.program.split()
    if "whatif" in bound or "quiet" in bound:
        return ["true"]
    if args == ["touch"]:
        if "name" in bound:
            folder, name = bound.get("path", ["."])[0], bound["name"][0]
            bound["path"] = [f"{folder}/{name}" if all_known([folder, name]) else UNKNOWN]
        if bound.get("itemtype", ["file"])[0].lower().startswith("d"):
            args = ["mkdir"]
        elif "force" in bound:
            args = ["tee"]
    if not bound.keys().isdisjoint(_NARROWING.split()) or (args != ["cat"] and "path" not in bound):
        bound["path"] = [UNKNOWN]
    if "newname" in bound and "newname" in cmdlet.passed:
        old, new = _path(bound["path"][0], walk), bound["newname"][0]
        is_known = all_known([old, new])
        bound["newname"] = [old[: old.rfind("/") + 1] + new if is_known else UNKNOWN]
    if "recurse" in bound:
        args.append("-r")
    if "append" in bound:
        args.append("-a")
    args.append("--")
    bound.setdefault("destination", ["."])
    for name in cmdlet.passed.split():
        for value in bound.get(name, []):
            path = _path(value, walk)
            # The `?` in Windows's prefix for a long path is no wildcard.
            if all_known([path]) and ("*" in path or "?" in path.removeprefix("//?/")):
                args += expand_glob(path, scope.cwd, walk.files) or [UNKNOWN]
            else:
                args.append(path)
    return args


def _path(value: str, walk: Walk) -> str:
    path = value.replace("\\", "/")
    top = path.partition("/")[0]
    if ":" in top[2:]:  # a drive such as `Env:` holds no files
        return UNKNOWN
    if top == "~":
        return piece_of(value, walk.files.home + path[1:]) if walk.files.home else UNKNOWN
    return piece_of(value, path)
