"""Puts files' names where a check says `{files}`, so that no shell reads them as code."""

from __future__ import annotations

import re

PLACEHOLDER = "{files}"
_VARIABLE = "GATE_FILE"
_RUNS_TEXT = r"(?:-\w*c|eval)"
_PIECE = rf"""(\B{_RUNS_TEXT}\s+|\beval\s+)?('[^']*'|"(?:\\.|[^"\\])*")|\\.|\{{files\}}"""


def takes_files(command: str | list[str]) -> bool:
    return PLACEHOLDER in str(command)


def as_variables(paths: list[str]) -> dict[str, str]:
    """No program may take a name for an option, or for a file of options."""
    variables = {}
    for number, path in enumerate(paths, 1):
        name = _VARIABLE if number == 1 else f"{_VARIABLE}_{number}"
        is_plain = path[0].isalnum() or path[0] in "._/"
        variables[name] = path if is_plain else f"./{path}"
    return variables


def with_files(command: str | list[str], variables: dict[str, str]) -> str | list[str]:
    """The command must run with these variables set."""
    if isinstance(command, str):
        return re.sub(_PIECE, lambda piece: _expanded(piece, list(variables)), command, flags=re.S)
    words = []
    for before, word in zip(["", *command], command, strict=False):
        if re.fullmatch(_RUNS_TEXT, before) and word != PLACEHOLDER:
            words.append(str(with_files(word, variables)))
        elif PLACEHOLDER in word:
            words += [word.replace(PLACEHOLDER, name) for name in variables.values()]
        else:
            words.append(word)
    return words


def with_files_for_cmd(command: str, variables: dict[str, str]) -> str:
    """Windows's cmd spells a variable differently. No file's name there can hold a double quote."""
    between = '" "'.join(f"%{name}%" for name in variables)
    parts = []
    for at, part in enumerate(command.split('"')):
        is_quoted = at % 2 == 1
        parts.append(part.replace(PLACEHOLDER, between if is_quoted else f'"{between}"'))
    return '"'.join(parts)


def _expanded(piece: re.Match[str], variables: list[str]) -> str:
    """Each file is one argument, whatever quotes stand around the placeholder."""
    runner, quoted = piece.groups("")
    is_script, quote = bool(runner), quoted[:1]
    if quote == '"' and is_script:
        spelling = " ".join(rf"\"\${name}\"" for name in variables)
    elif quote == '"':
        spelling = '" "'.join(f"${{{name}}}" for name in variables)
    else:
        spelling = " ".join(f'"${name}"' for name in variables)
        if quote == "'" and not is_script:
            spelling = f"'{spelling}'"
    return piece[0].replace(PLACEHOLDER, spelling)
