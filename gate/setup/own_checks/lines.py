"""Cuts a script into the commands that could each stand alone as a check."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from gate.paths import joined
from gate.runners.options import split_words
from gate.shell.limits import MAX_CODE, Budget, PastLimit
from gate.shell.parsing.grammar import MARK, cut_heredocs, tree_of

if TYPE_CHECKING:
    from tree_sitter import Node

EXPRESSION = r"\$\{\{(?s:.{0,300}?)\}\}"
_PROJECT_FOLDER = r"\$\{\{ *github\.workspace *\}\}|\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?"
# Where CI keeps a copy of the output. gate reads the output itself.
_KEPT_OUTPUT = r"(?: +2>&1)? *\|&? *tee(?: +[^\s|;&]+)*$|(?: +(?:[12&]?>>? *[^\s|;&()]+|2>&1))+$"


@dataclass(frozen=True)
class Line:
    """A command, with the folder and the variables that the lines before it have left."""

    command: str
    folder: str = ""
    env: dict[str, str] = field(default_factory=dict)

    @property
    def assignments(self) -> tuple[str, ...]:
        return tuple(f"{name}={value}" for name, value in self.env.items())


def lines_of(script: Line) -> Iterator[Line]:
    place = replace(script, folder=joined(re.sub(_PROJECT_FOLDER, ".", script.folder)))
    left: list[str] = []
    for command in _commands(script.command.replace("\r\n", "\n")):
        program, *args = split_words(command) or [""]
        if program in ("cd", "pushd", "popd"):
            target = "".join(args[-1:])
            if (program == "popd" or target == "-") and left:
                folder = left.pop()
            else:
                left.append(place.folder)
                start = "" if re.match(_PROJECT_FOLDER, target) else place.folder
                folder = joined(start, re.sub(_PROJECT_FOLDER, ".", target))
            place = replace(place, folder=folder)
        elif program == "export":
            given = dict(word.split("=", 1) for word in args if "=" in word)
            place = replace(place, env=place.env | given)
        else:
            yield _from_its_folder(replace(place, command=re.sub(_KEPT_OUTPUT, "", command)))


def _from_its_folder(line: Line) -> Line:
    """CI names the project's folder by a variable, which a developer's machine lacks."""
    root = "/".join(".." for _ in line.folder.split("/")) if line.folder else "."
    env = {name: re.sub(_PROJECT_FOLDER, root, value) for name, value in line.env.items()}
    return Line(re.sub(_PROJECT_FOLDER, root, line.command), line.folder, env)


def _commands(text: str) -> list[str]:
    try:
        source = cut_heredocs(text[:MAX_CODE], [], Budget())
        # An expression is not the shell's syntax. Its mask keeps every offset.
        masked = re.sub(EXPRESSION, lambda found: "_" * len(found[0]), source)
        nodes = list(_statements(tree_of(masked, Budget())))
    except PastLimit:
        return []
    commands = (source[node.start_byte : node.end_byte] for node in nodes)
    return [re.sub(r"[ \t]*\\\n\s*", " ", each).strip() for each in commands if MARK not in each]


def _statements(root: Node) -> Iterator[Node]:
    """`a && b` is two. A branch, a loop or `a || b` stays whole."""
    waiting = root.named_children[::-1]
    while waiting:
        node = waiting.pop()
        if node.type == "list" and any(child.type == "&&" for child in node.children):
            waiting += node.named_children[::-1]
        elif node.type not in ("comment", "function_definition"):
            yield node
