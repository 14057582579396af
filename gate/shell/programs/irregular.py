"""Programs whose arguments fit no table row."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, all_known, piece_of
from gate.shell.files import CHANGES, KEEPS, join
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.programs.effects import Invocation


def dd(call: Invocation) -> None:
    for arg in call.args:
        name, _, value = arg.partition("=")
        if name == "of":
            call.write(piece_of(arg, value), "replace")
        elif name == "if":
            call.read(piece_of(arg, value))
    if not all_known(call.args):
        call.files.may(CHANGES)


def touch(call: Invocation) -> None:
    options = parse_options(call.args, "-d --date -r --reference -t")
    call.files.may(KEEPS)
    if options.has("-c --no-create"):
        return
    for word in options.operands:
        path = call.locate(word)
        if not path or not call.files.kind(path):
            call.write(path or UNKNOWN, "replace")


def patch(call: Invocation) -> None:
    valued = "-p --strip -i --input -d --directory -o --output -r -F -B -z"
    options = parse_options(call.args, valued)
    call.files.may(CHANGES)
    if options.has("--dry-run --check -C -d --directory"):
        return
    if named := options.values("-o --output") or options.operands[:1]:
        call.write(named[0], "replace" if options.has("-o --output") else "edit")
    elif not options.has("-i --input") and (strips := options.values("-p --strip")):
        apply_patch(call, strips[-1])


def apply_patch(call: Invocation, strip: str) -> None:
    """The files that a unified diff on standard input names."""
    text, folder = call.context.stdin, call.scope.cwd
    if not all_known([text]) or strip not in tuple("0123456789") or folder is None:
        return
    call.walk.budget.expand(len(text))
    lines = text.split("\n")
    for old, new, hunk in zip(lines, lines[1:], lines[2:], strict=False):
        if old.startswith("--- ") and new.startswith("+++ ") and hunk.startswith("@@"):
            before, after = (line[4:].partition("\t")[0] for line in (old, new))
            written = before if after == "/dev/null" else after
            name = written.split("/", int(strip))[-1]
            if after == "/dev/null":
                call.write(join(folder, name), "delete")
            else:
                call.write(join(folder, name), "replace" if before == "/dev/null" else "edit")


def tar(call: Invocation) -> None:
    args = call.args
    if args and not args[0].startswith("-"):
        args = [piece_of(args[0], f"-{args[0]}"), *args[1:]]
    options = parse_options(args, "-f --file -C --directory -T -X --exclude")
    if not options.has("-t --list"):
        call.files.may(CHANGES)
    if options.has("-c --create"):
        for archive in options.values("-f --file"):
            if archive != "-":
                call.write(archive, "replace")
        if options.has("-C --directory -X"):
            return
        skips = tuple(glob.rstrip("/").rpartition("/")[2] for glob in options.values("--exclude"))
        for word in options.operands:
            call.read(word, deep=True, skips=skips)


def gh(call: Invocation) -> None:
    command, action, *_ = [*call.args, "", ""]
    if command in ("api", "search", "status"):
        return
    if action in ("create", "comment", "edit", "review", "watch"):
        call.files.may(KEEPS)
    elif action not in ("view", "list", "diff", "checks", "status"):
        call.files.may(CHANGES)


def at(call: Invocation) -> None:
    call.walk.detaches = True
    call.walk.script(call.context.stdin, call.walk.fork(call.scope), call.context.aside())


batch = at
