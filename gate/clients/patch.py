"""Reads the `apply_patch` format, in which Codex, Copilot CLI and VS Code edit files."""

from __future__ import annotations

import re

from gate.clients.payload import path_in
from gate.event import Edit, Hunk
from gate.record import Record

_HEADER = r"\*\*\* (?P<action>Add|Update|Delete) File: (?P<path>.+)"


class PatchSection(Record):
    action: str = ""
    path: str = ""  # empty for the text outside any file's section
    lines: list[str] = []


def edits_in(patch: str) -> list[Edit]:
    """Return one edit for each file. A moved file gives two: its old path and its new one."""
    edits: dict[str, Edit] = {}
    for section in _sections(patch):
        for edit in _edits_of(section.action, section.path, section.lines):
            earlier = edits.get(edit.moved_from or edit.path)
            if earlier and edit.content is None and not edit.deletes:
                # It builds on an earlier section, and not on the file that gate can read.
                added = f"{earlier.content or earlier.fragment}\n{edit.fragment}"
                edits[edit.path] = Edit(edit.path, fragment=added)
            else:
                edits[edit.path] = edit
    return list(edits.values())


def _sections(patch: str) -> list[PatchSection]:
    sections = [PatchSection()]
    for line in patch.strip().replace("\r\n", "\n").split("\n"):
        current = sections[-1]
        # Clients forgive an indented marker, except where a space marks a line of context.
        is_context = current.action == "Update" and line.startswith(" ")
        marker = "" if is_context else line.strip()
        if header := re.fullmatch(_HEADER, marker):
            sections.append(PatchSection(header["action"], _path(header["path"])))
        elif marker == "*** End Patch":
            sections.append(PatchSection())
        else:
            current.lines.append(line)
    return [section for section in sections if section.path]


def _path(text: str) -> str:
    return path_in({"path": text.strip()}, "path")


def _edits_of(action: str, path: str, lines: list[str]) -> list[Edit]:
    added = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
    if action == "Delete":
        return [Edit(path, deletes=True)]
    if action == "Add":
        return [Edit(path, content=added)]
    target = path
    if lines and lines[0].startswith("*** Move to:"):
        move, *lines = lines
        target = _path(move.removeprefix("*** Move to:")) or path
    edit = Edit(target, hunks=_hunks(lines), fragment=added)
    return [edit] if target == path else [edit.but(moved_from=path), Edit(path, deletes=True)]


def _hunks(lines: list[str]) -> tuple[Hunk, ...]:
    hunks: list[Hunk] = []
    headings: list[str] = []
    body: list[str] = []
    for line in [*lines, "@@"]:
        at_end = line.rstrip() == "*** End of File"
        if not (at_end or line.startswith("@@")):
            body.append(line)
            continue
        if any(body):
            old = tuple(each[1:] for each in body if not each.startswith("+"))
            new = tuple(each[1:] for each in body if not each.startswith("-"))
            hunks.append(Hunk(old, new, tuple(headings), at_end))
            headings = []
        body = []
        if not at_end and line[2:].strip():
            headings.append(line[3:])
    return tuple(hunks)
