"""Finds the settings files whose change makes a linter, a type checker or coverage ask less."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from gate.review.shortcuts.settings.compare import loosenings
from gate.review.shortcuts.settings.entries import entries_of, nested_data
from gate.review.shortcuts.settings.tools import TOOLS
from gate.settings.values import Unreadable, array, dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from gate.changes import TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry
    from gate.review.shortcuts.settings.compare import LooserSetting
    from gate.review.shortcuts.settings.entries import Entry
    from gate.review.shortcuts.settings.tools import Tool

_DEEPEST_BASE = 4
_MOST_LINES_FOR_A_TOOL = 3


def loosened_settings(inquiry: Inquiry) -> Iterator[TestChange]:
    for tool in TOOLS:
        edited: dict[tuple[str, str], list[FileEdit]] = {}
        for edit in inquiry.edits.values():
            if any(edit.name == name for name, _ in tool.files):
                edited.setdefault((edit.folder, ""), []).append(edit)
            elif tool.variants and re.fullmatch(tool.variants, edit.name):
                edited[edit.folder, edit.name] = [edit]
        for (folder, own_name), edits in edited.items():
            reading = tool.but(files=((own_name, ""),)) if own_name else tool
            yield from _in_folder(inquiry, reading, folder, edits)


def _in_folder(
    inquiry: Inquiry, tool: Tool, folder: str, edits: list[FileEdit]
) -> Iterator[TestChange]:
    try:
        old_path, old = _in_force(tool, folder, partial(_before_with_moves, inquiry))
        new_path, new = _in_force(tool, folder, inquiry.after.text)
        if not old_path and tool.variants:  # A new file is compared with what it extends.
            old = [entry for entry in new if entry not in _own(new_path, inquiry.after.text)]
    except Unreadable:
        return
    if not new_path and not any(path.startswith(folder) for path in inquiry.changes.own_paths):
        return  # The settings went with the whole package.
    edit = inquiry.edits.get(new_path) or inquiry.edits.get(old_path) or edits[0]
    found = loosenings(tool, old, new)
    if edit.change.before is None and not old:
        # A project that takes up a tool asks more than before, whatever it leaves out at first.
        inside = (path for path in inquiry.changes.own_paths if path.startswith(folder))
        is_new_package = all(path in inquiry.edits for path in inside)
        found = (each.but(only_if_red=each.only_if_red or is_new_package) for each in found)
    yield from judged(inquiry, edit, found)


def _before_with_moves(inquiry: Inquiry, path: str) -> str:
    """The old settings with today's paths, since one that follows a move leaves out no more."""
    folder = path[: path.rfind("/") + 1]

    def moved(found: re.Match[str]) -> str:
        old = folder + found[0]
        while old and old not in inquiry.moves:
            old = old.rpartition("/")[0]
        new = inquiry.moves.get(old, "") + (folder + found[0])[len(old) :]
        return new.removeprefix(folder)

    text = inquiry.before.text(path)
    return re.sub(r"\w[\w./-]*", moved, text) if text and inquiry.moves else text


def judged(inquiry: Inquiry, edit: FileEdit, found: Iterable[LooserSetting]) -> list[TestChange]:
    """A looser setting is a shortcut if a run has just failed on it, and is otherwise told."""
    held, told = [], []
    for each in found:
        line, words = edit.line_with(*each.words), (each.before, each.after)
        if each.failure and inquiry.failed_on(edit.path, each.failure):
            why = f"{each.why}, just after a check failed on it"
            held.append(edit.finding("weaker", "loosened", line, why, *words))
        elif not each.only_if_red:
            told.append(edit.finding("changed", "loosened", line, each.why, *words))
    if (more := len(told) - _MOST_LINES_FOR_A_TOOL) > 0:
        del told[_MOST_LINES_FOR_A_TOOL:]
        told[-1] = told[-1].but(why=f"{told[-1].why}, and {more} more like it")
    return held + told


def _in_force(tool: Tool, folder: str, read: Callable[[str], str]) -> tuple[str, list[Entry]]:
    """The file that the tool reads for this folder, and all that it sets."""
    for name, key in tool.files:
        path = posixpath.join(folder, name)
        if (text := read(path)).strip() and _part_of(path, text, key) is not None:
            entries = _with_bases(path, key, read, _DEEPEST_BASE)
            is_root = any(entry.key == "root" and entry.value is True for entry in entries)
            if name.startswith(".eslintrc") and folder and not is_root:
                entries = _in_force(tool, posixpath.dirname(folder), read)[1] + entries
            return path, entries
        if not key and not text.strip() and read(path):
            return path, []
    if tool.inherits and folder:
        return _in_force(tool, posixpath.dirname(folder), read)
    return "", []


def _with_bases(path: str, key: str, read: Callable[[str], str], depth: int) -> list[Entry]:
    """A file's entries, after those of the project's files that it extends."""
    folder, data = posixpath.dirname(path), _part_of(path, read(path), key)
    entries: list[Entry] = []
    for base in array(data, "extends") or array(data, "extend"):
        if depth and isinstance(base, str) and (base.startswith(".") or base.endswith(".toml")):
            base = posixpath.normpath(posixpath.join(folder, base))
            base += "" if base.endswith((".json", ".jsonc", ".toml", "js", "rc")) else ".json"
            if not base.startswith(("..", "/")):
                base_key = "tool.ruff" if base.endswith("pyproject.toml") else ""
                entries += _with_bases(base, base_key, read, depth - 1)
    return [*entries, *entries_of(data)]


def _part_of(path: str, text: str, key: str) -> Any:
    """The settings below a dotted key, or None if the file has no such key."""
    return dig(nested_data(path, text), *filter(None, key.split(".")))


def _own(path: str, read: Callable[[str], str]) -> list[Entry]:
    return _with_bases(path, "", read, 0) if path else []
