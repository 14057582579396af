"""What one program writes, reads and prints."""

from __future__ import annotations

import re

from gate.record import Record
from gate.shell.analysis import UNKNOWN, Found, Unknown, all_known
from gate.shell.files import CHANGES, KEEPS
from gate.shell.options import parse_options
from gate.shell.parsing.words import unescape
from gate.shell.programs.table import INERT, KEEPING, PROGRAMS, only_reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gate.shell.context import ShellScope, StatementContext, Walk
    from gate.shell.files import Change, ForeseenFiles
    from gate.shell.options import Options
    from gate.shell.programs.table import Program

# A table row cannot describe these programs. Each has a function of its own name in the module
# given here, which is imported only when a command runs the program.
_MODULES = {
    "git": "programs.git",
    "find": "programs.find",
    **dict.fromkeys(("cp", "mv", "ln", "install", "rsync", "scp"), "programs.copies"),
    **dict.fromkeys(("dd", "touch", "patch", "tar", "gh", "at", "batch"), "programs.irregular"),
    **dict.fromkeys(("pwsh", "powershell"), "following.powershell"),
}
# A sed script that can only print: addresses, `p`, `d`, `q`, `=`, and `s` without `w` or `e`.
_PRINTING_SED = (
    r"(?:[\d\s,;$!{}~+=pdqnNI]|/(?:[^/\\]|\\.)*+/|s([/|#])(?:(?:(?!\1)[^\\]|\\.)*+\1){2}g?)*+"
)


class Invocation(Record):
    program: str
    args: list[str]
    env: dict[str, str]
    scope: ShellScope
    context: StatementContext
    walk: Walk
    position: int | None = None  # among the runs of the command line

    @property
    def files(self) -> ForeseenFiles:
        return self.walk.files

    def locate(self, word: str) -> str | None:
        return self.files.locate(word, self.scope.cwd)

    def write(self, word: str, change: Change, *, deep: bool = False) -> None:
        self.files.write(word, self.scope.cwd, change, deep=deep)

    def read(self, word: str, *, deep: bool = False, **filters: Any) -> None:
        self.files.read(word, self.scope.cwd, deep=deep, **filters)


def apply(call: Invocation) -> str:
    """Records the call's effects, and returns what it prints."""
    program, args = call.program, call.args
    if program in INERT.split():
        return _printed(call)
    is_known = program in PROGRAMS or program in _MODULES
    if only_reports(program, args) or (is_known and args == ["--help"]):
        return UNKNOWN
    if program in PROGRAMS:
        return _by_row(call, PROGRAMS[program])
    if program in _MODULES:
        module = __import__(f"gate.shell.{_MODULES[program]}", fromlist=[program])
        return getattr(module, program)(call) or UNKNOWN
    call.files.may(KEEPS if program in KEEPING.split() else CHANGES)
    if program == "mkdir":
        _make_folders(call)
    return UNKNOWN


def _make_folders(call: Invocation) -> None:
    paths = [call.locate(word) for word in parse_options(call.args, "-m --mode").operands]
    if not all(paths):
        call.files.is_foreseen = False
    for path in filter(None, paths):
        while "/" in path and not call.files.kind(path):
            call.files.note(path, "folder")
            call.walk.budget.expand(len(path) + 50)
            path = path.rpartition("/")[0]


def _printed(call: Invocation) -> str:
    program, args = call.program, call.args
    if program == "tr":
        call.read(call.context.stdin_file)
    if program == "pwd":
        return call.scope.cwd or UNKNOWN
    if not all_known(args):
        return UNKNOWN
    if program == "echo":
        return _echoed(args)
    if program == "printf" and args and args[0].count("%") == args[0].count("%s") <= 1:
        call.walk.budget.expand(len(args[0]) * len(args))
        template = unescape(args[0])
        values = args[1:] if "%s" in template and args[1:] else [""]
        return "".join(template.replace("%s", value) for value in values)
    if program == "ls" and args and all(map(call.locate, args)):
        kinds = {call.files.kind(call.locate(arg) or "") for arg in args}
        return "\n".join(args) if kinds == {"file"} else UNKNOWN
    return UNKNOWN


def _echoed(args: list[str]) -> str:
    flags = ""
    if args and args[0] in ("-n", "-e", "-ne", "-en"):
        flags, *args = args
    text = " ".join(args)
    if "e" in flags:
        text = unescape(text)
    return text if "n" in flags else f"{text}\n"


def _by_row(call: Invocation, row: Program) -> str:
    program, args = call.program, call.args
    if program in ("sed", "gsed") and "-i" in args[:-1]:
        at = args.index("-i") + 1
        if args[at] in ("", ".bak"):  # BSD sed takes the suffix as a word of its own
            args = args[:at] + args[at + 1 :]
    options = parse_options(args, row.all_valued, stops=program in ("perl", "ruby"))
    operands, scripts = options.operands, options.values(row.script or "")
    if program == "yq" and operands[:1] in (["e"], ["eval"]):
        operands = operands[1:]
    if row.script is not None and not scripts:
        scripts, operands = operands[:1], operands[1:]
    if _may_change_anything(call, row, options, scripts):
        call.files.may(CHANGES)
    for target in options.values(row.output):
        if target != "-":
            call.write(UNKNOWN if options.has("--output-dir") else target, "replace")
    if row.second_is_output and operands[1:]:
        call.write(operands.pop(), "replace")
    does = row.does
    if options.has(row.edits) or (row.script and options.values("-i --include") == ["inplace"]):
        does = "edit"
    elif program in ("tee", "sponge") and options.has("-a --append"):
        does = "append"
    elif program in ("perl", "ruby") and not options.has("-n -p"):
        does = "nothing"
    if does == "show":
        return _show(call, row, options, operands, scripts)
    if does != "nothing":
        for operand in operands:
            call.write(operand, does, deep=row.deep == "*" or options.has(row.deep))
    if program == "tee":
        call.read(call.context.stdin_file)
        return call.context.stdin
    if program == "curl":
        for value in options.values("-d -F --data --data-binary --form"):
            call.read(value.partition("@")[2] if all_known([value]) else UNKNOWN)
        for value in options.values("-T --upload-file"):
            call.read(value)
    return UNKNOWN


def _may_change_anything(
    call: Invocation, row: Program, options: Options, scripts: list[str]
) -> bool:
    if row.risky == "*" or options.has(row.risky):
        return True
    unknown = [arg for arg in call.args if type(arg) is Unknown and arg.startswith(("$", "`"))]
    if unknown and (row.edits or row.output or row.risky):  # it may hold an option
        return True
    if call.program.endswith("awk"):
        return (
            not all_known(scripts)
            or any(word in script for script in scripts for word in ("system", "|", "@"))
            or any(">" in script.partition("print")[2] for script in scripts)
        )
    if call.program.endswith("sed") and not options.has(row.edits):
        return not all_known(scripts) or not all(map(_only_prints, scripts))
    return False


def _only_prints(script: str) -> bool:
    if set(script).isdisjoint("wWe"):
        return True
    return len(script) <= 2000 and bool(re.fullmatch(_PRINTING_SED, script))


def _show(
    call: Invocation, row: Program, options: Options, operands: list[str], scripts: list[str]
) -> str:
    if options.has(row.quiet):
        return UNKNOWN
    fed = call.context.stdin
    deep = options.has(row.deep)
    filters: dict[str, Any] = {
        "names": tuple(options.values("--include")),
        "skips": tuple(options.values("--exclude --exclude-dir")),
    }
    if call.program in ("rg", "ag"):
        deep = bool(operands) or not call.context.piped
        filters = _ripgrep_filters(options)
    if row.searches:
        filters["patterns"] = searched_for(options, scripts)
    if deep and not operands:
        call.read(".", deep=True, **filters)
    for operand in operands:
        call.read(operand, deep=deep, **filters)
    if not operands or "-" in operands:
        call.read(call.context.stdin_file)
    passes_on = not operands and not options.given
    if passes_on and (call.program == "cat" or (call.program == "sort" and isinstance(fed, Found))):
        return fed
    return UNKNOWN


def searched_for(options: Options, patterns: list[str]) -> tuple[str, ...]:
    """Return the patterns that a file must match to be shown, or none if they are not known."""
    # Long options may be abbreviated, and an unknown word may hold an option.
    shows_others = options.has("-v -f -z -U --file --not --null-data --pre") or any(
        name.startswith(("--inv", "--passthr", "--multiline")) for name, _ in options.given
    )
    if shows_others or not all_known(patterns + options.operands):
        return ()
    return tuple(line for pattern in patterns for line in pattern.split("\n"))


def _ripgrep_filters(options: Options) -> dict[str, Any]:
    names, skips = [], []
    for glob in options.values("-g --glob --iglob"):
        if glob.startswith("!"):
            skipped = glob[1:].removesuffix("/**").strip("/")
            skips.append(skipped.rpartition("/")[2])
        else:
            names.append(glob.rpartition("/")[2])
    names += [f"*.{kind}" for kind in options.values("-t --type")]
    unrestricted = [name for name, _ in options.given].count("-u")
    if not names and unrestricted < 2 and not options.has("--hidden -."):
        skips.append(".*")
    return {
        "names": tuple(names),
        "skips": tuple(skips),
        "skips_ignored": not unrestricted and not options.has("--no-ignore --no-ignore-vcs"),
    }
