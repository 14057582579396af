"""Puts an edited file's name where a check says `{files}`, so that no shell reads it as code."""

from __future__ import annotations

import re

PLACEHOLDER = "{files}"
VARIABLE = "GATE_FILE"
_RUNS_TEXT = r"(?:-\w*c|eval)"
_PIECE = rf"""(\B{_RUNS_TEXT}\s+|\beval\s+)?('[^']*'|"(?:\\.|[^"\\])*")|\\.|\{{files\}}"""


def as_argument(path: str) -> str:
    """No program may take it for an option, or for a file of options."""
    return path if path[0].isalnum() or path[0] in "._/" else f"./{path}"


def with_file(command: str | list[str], name: str) -> str | list[str]:
    """The command must run with `VARIABLE` set to `name`."""
    if isinstance(command, str):
        return re.sub(_PIECE, _with_variable, command, flags=re.S)
    return [
        str(with_file(word, name))
        if re.fullmatch(_RUNS_TEXT, before) and word != PLACEHOLDER
        else word.replace(PLACEHOLDER, name)
        for before, word in zip(["", *command], command, strict=False)
    ]


def _with_variable(piece: re.Match[str]) -> str:
    is_script, quote = bool(piece[1]), (piece[2] or " ")[0]
    if quote == '"':
        spelling = rf"\"\${VARIABLE}\"" if is_script else f"${{{VARIABLE}}}"
    elif quote == "'" and not is_script:
        spelling = f"'\"${VARIABLE}\"'"
    else:
        spelling = f'"${VARIABLE}"'
    return piece[0].replace(PLACEHOLDER, spelling)
