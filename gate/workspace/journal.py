"""Records what gate decided and why, as versioned JSON Lines with secrets blanked out."""

from __future__ import annotations

import json
import time

from gate.text import plain, redact
from gate.workspace import system
from gate.workspace.files import read_bytes, write_atomically
from gate.workspace.system import patiently

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gate.workspace.state import State

VERSION = 1
# When the journal passes this size it becomes the one older journal that gate keeps.
SIZE_LIMIT = 2 * 2**20
_CURRENT, _EARLIER = "journal.jsonl", "journal.1.jsonl"


def cleaned(value: Any) -> Any:
    return _with_texts(value, lambda text: redact(plain(text)))


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(item, change) for item in value]
    return value


def rewrite(state: State, change: Callable[[str], str]) -> None:
    """Apply a change to what each entry says. A line that cannot be read stays as it is."""

    def rewritten(line: bytes) -> bytes:
        try:
            entry = json.loads(line)
            texts = {key: entry[key] for key in ("subject", "reason", "notices") if key in entry}
            return json.dumps(entry | _with_texts(texts, change)).encode() + b"\n"
        except (ValueError, TypeError):
            return line

    with state:
        for path in (state.path(_CURRENT), state.path(_EARLIER)):
            if data := read_bytes(path, patience=10):
                write_atomically(path, b"".join(map(rewritten, data.splitlines(keepends=True))))


def append(state: State, **entry: object) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = json.dumps({"version": VERSION, "time": now, **cleaned(entry)}).encode() + b"\n"
    with state:
        with patiently(lambda: open(state.path(_CURRENT), "a+b")) as file:
            size = file.tell()
            file.seek(max(size - 1, 0))
            # A writer that was killed may have left half a line.
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
        if size > SIZE_LIMIT:
            try:
                system.replace(state.path(_CURRENT), state.path(_EARLIER))
            except PermissionError:
                return  # On Windows, a program has one of them open. The next entry tries again.


def entries(state: State) -> tuple[list[dict[str, Any]], int]:
    """Return the entries, oldest first, and the number of lines that could not be read."""
    contents = (read_bytes(state.path(name), patience=10) for name in (_EARLIER, _CURRENT))
    lines = b"\n".join(filter(None, contents))
    found, unreadable = [], 0
    for line in filter(None, lines.splitlines()):
        try:
            entry = json.loads(line)
        except ValueError:
            entry = None
        if isinstance(entry, dict) and entry.get("version") == VERSION:
            found.append(cleaned(entry))
        else:
            unreadable += 1
    return found, unreadable
