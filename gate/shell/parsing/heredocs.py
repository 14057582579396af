"""Takes heredocs out of the source, leaving `< MARK` in the place of each `<<END`.

The grammar misreads much of what may follow a heredoc's operator on its line, and ends a body at
any line that merely begins with the delimiter. It is also slow on large bodies.
"""

from __future__ import annotations

from gate.shell.limits import MAX_CODE, Budget

TYPE_CHECKING = False
if TYPE_CHECKING:
    Bodies = list[tuple[str, bool]]  # the text, and whether the delimiter was quoted

# The body's index follows this mark. No command can hold it, since `analyse` replaces surrogates.
MARK = "\ud800"
_BREAKS = " \t\n;&|()<>"
# What opens a nested context, and what closes it. `<<` is an operator only in commands.
_IN_STRINGS = (("$((", "))"), ("$(", ")"), ("${", "}"), ("`", "`"))
_IN_COMMANDS = (*_IN_STRINGS, ("((", "))"), ("(", ")"), ('"', '"'), ("$[", "]"))


def cut_heredocs(source: str, bodies: Bodies, budget: Budget) -> str:
    """The source without its heredocs, whose bodies are appended to `bodies`."""
    if "<<" not in source:
        return source
    kept: list[str] = []
    closers = [""]
    waiting: list[tuple[str, bool, bool]] = []
    at = start = looked = 0
    while at < len(source) and (looked := looked + 1) <= MAX_CODE:
        char, closer = source[at], closers[-1]
        in_command = closer in ("", ")", "`")
        if char not in "\\'\"`$()}]#<\n":
            at += 1
        elif char == "\\":
            at += 2
        elif closer and source.startswith(closer, at):
            at += len(closers.pop())
        elif closer != '"' and source.startswith(("'", "$'"), at):
            at = end_of_quote(source, at)
        elif in_command and char == "#" and source[at - 1 : at] in _BREAKS:
            at = _end_of_line(source, at)
        elif in_command and source.startswith("<<<", at):
            at += 3
        elif in_command and source.startswith("<<", at):
            budget.step()
            kept.append(f"{source[start:at]}< {MARK}{len(bodies) + len(waiting)} ")
            strips_tabs = source.startswith("<<-", at)
            delimiter, quoted, at = _delimiter(source, at + 2 + strips_tabs)
            waiting.append((delimiter, quoted, strips_tabs))
            start = at
        elif in_command and char == "\n" and waiting:
            at += 1
            kept.append(source[start:at])
            for delimiter, quoted, strips_tabs in waiting:
                body, at = _body(source, at, delimiter, strips_tabs, closer)
                bodies.append((body, quoted))
            start, waiting = at, []
        elif closer == "))" and char == "(":
            closers.append(")")
            at += 1
        else:
            pairs = _IN_STRINGS if closer == '"' else _IN_COMMANDS
            opener, closer = next((p for p in pairs if source.startswith(p[0], at)), (char, ""))
            if closer:
                closers.append(closer)
            at += len(opener)
    bodies += [("", True)] * len(waiting)
    return "".join(kept) + source[start:]


def end_of_quote(source: str, at: int) -> int:
    """The index after the `'...'` or `$'...'` that starts at `at`."""
    if source[at] == "'":
        return source.find("'", at + 1) + 1 or len(source)
    at += 2
    while at < len(source) and source[at] != "'":
        at += 2 if source[at] == "\\" else 1
    return at + 1


def _end_of_line(source: str, at: int) -> int:
    end = source.find("\n", at)
    return len(source) if end < 0 else end


def _delimiter(source: str, at: int) -> tuple[str, bool, int]:
    while source.startswith((" ", "\t"), at):
        at += 1
    start, pieces = at, []
    while at < len(source) and source[at] not in _BREAKS:
        if source[at] in "'\"":
            end = source.find(source[at], at + 1) + 1 or len(source)
            pieces.append(source[at + 1 : end - 1])
        else:
            end = at + 1 + (source[at] == "\\")
            pieces.append(source[end - 1 : end])
        at = end
    delimiter = "".join(pieces)
    return delimiter, delimiter != source[start:at], at


def _body(source: str, at: int, delimiter: str, strips_tabs: bool, closer: str) -> tuple[str, int]:
    lines = []
    while at < len(source):
        end = _end_of_line(source, at)
        line = source[at:end].lstrip("\t") if strips_tabs else source[at:end]
        at = end + 1
        if line == delimiter:
            break
        if closer and line.startswith(delimiter + closer):  # bash accepts `END)`
            at = end - len(line) + len(delimiter)
            break
        lines.append(line + "\n")
    return "".join(lines), at
