"""Expands a word as bash does: braces, `~`, variables, substitutions, splitting and globs."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, Found, Unknown, all_known
from gate.shell.parsing.grammar import MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.context import ShellScope, Walk
    from gate.shell.parsing.nodes import WordPart

# Expansion goes through a pattern, in which a backslash marks a literal character.
_BREAK, _EMPTY = "\0", "\ud801"
_QUOTED = {ord(char): f"\\{char}" for char in "\\*?[{},"}
_SPLIT = {ord(char): f"\\{char}" for char in "\\{},"} | dict.fromkeys(b" \t\n", _BREAK)


def text_of(word: list[WordPart], scope: ShellScope, walk: Walk) -> str:
    """The word as one string, as in an assignment or a heredoc."""
    values = _values(word, scope, walk)
    pieces = [piece for value in values for piece in value]
    if len(pieces) == 1:
        return pieces[0]
    text = "".join(" ".join(value) for value in values)
    return text if all_known(pieces) else Unknown(text)


def fields_of(word: list[WordPart], scope: ShellScope, walk: Walk) -> list[str]:
    """The arguments that the word becomes."""
    values = _values(word, scope, walk)
    sole = values[0] if len(values) == 1 else ()  # the value of a word that has only one part
    if sole and isinstance(sole[0], Found):
        return [sole[0]]
    splits = any(part.kind != "text" and not part.quoted for part in word)
    if not all(map(all_known, values)) or (splits and "IFS" in scope.variables):
        return [Unknown("".join(" ".join(value) for value in values))]
    if len(word) == 1 and not splits and (word[0].quoted or _is_plain(sole[0])):
        return list(sole)
    pattern = ""
    for part, value in zip(word, values, strict=True):
        if part.quoted:
            pattern += _BREAK.join(item.translate(_QUOTED) or _EMPTY for item in value)
        elif part.kind == "text":
            pattern += value[0].replace("\\", "\\\\")
        else:
            pattern += " ".join(value).translate(_SPLIT)
    if _is_plain(pattern):
        return [field.replace(_EMPTY, "") for field in pattern.split(_BREAK) if field]
    return _match(pattern, scope, walk)


def _is_plain(text: str) -> bool:
    return not ("*" in text or "?" in text or "[" in text or "{" in text or "\\" in text)


def _match(pattern: str, scope: ShellScope, walk: Walk) -> list[str]:
    from gate.shell.following.patterns import expand_braces, expand_glob, is_glob, literal

    has_braces = pattern.count("{") > pattern.count("\\{")
    choices = expand_braces(pattern, walk.budget) if has_braces else [pattern]
    fields: list[str] = []
    for choice in choices:
        for field in filter(None, choice.split(_BREAK)):
            field = field.replace(_EMPTY, "")
            matches = expand_glob(field, scope.cwd, walk.files) if is_glob(field) else []
            if matches is None:
                fields.append(Unknown(literal(field)))
            else:
                fields += matches or [literal(field)]
    return fields


def _values(word: list[WordPart], scope: ShellScope, walk: Walk) -> list[tuple[str, ...]]:
    values: list[tuple[str, ...]] = []
    for part in word:
        # A heredoc's mark means nothing outside its own parse, and `eval` starts another.
        text = part.text.replace(MARK, "")
        value: tuple[str, ...] = (text,)
        if part.kind != "text":
            outputs = [walk.substitute(script, scope) for script in part.scripts]
            if part.kind == "variable":
                value = _variable(text, scope, walk)
            elif part.kind == "output":
                value = (outputs[0].rstrip("\n") if all_known(outputs) else outputs[0],)
            else:
                value = (UNKNOWN,)
            if value and type(value[0]) is Unknown:
                value = (Unknown(text),)
        elif not values and not part.quoted and text.startswith("~"):
            is_home = text.partition("/")[0] == "~" and walk.files.home
            value = (walk.files.home + text[1:] if is_home else Unknown(text),)
        walk.budget.expand(sum(map(len, value)) + 10 * len(value))
        values.append(value)
    return values


def _variable(text: str, scope: ShellScope, walk: Walk) -> tuple[str, ...]:
    name = text[1:].strip("{}")
    if name.isdecimal() and len(name) < 4 and int(name) and "@" in scope.variables:
        arguments, position = scope.variables["@"], int(name)
        return arguments[position - 1 : position] or ("",)
    if name == "@" or name.endswith("[@]"):
        return scope.variables.get(name.removesuffix("[@]"), (UNKNOWN,))
    if name in scope.variables:
        return scope.variables[name][:1] or ("",)
    set_by_shell = {"PWD": scope.cwd, "OLDPWD": scope.previous, "HOME": walk.files.home}
    return (set_by_shell.get(name) or UNKNOWN,)
