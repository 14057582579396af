"""The commands of a Makefile or a justfile, as far as plain rules and variables say."""

from __future__ import annotations

import posixpath
import re

from gate.paths import joined
from gate.runners.scripts.steps import Script
from gate.runners.table import MAKEFILES
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_DEEPEST_VARIABLE = 5
_DEEPEST_GOAL = 50
_LONGEST_LINE = 10_000
# Lines of a Makefile that reach into every recipe.
_WIDE = r"(?m)^(?:\.IGNORE|\.ONESHELL|\.?SHELL|MAKEFLAGS|export +(?:PYT|NODE_|GO|PATH)).*"


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    """What `make` runs for the step's goals."""
    options = parse_options(step.args, "-C --directory -f --file -j? -I -o -W")
    folder = joined(step.folder, *options.values("-C --directory"))
    paths = [joined(folder, name) for name in options.values("-f --file") or MAKEFILES]
    path = next(filter(files.text, paths), "")
    if not path or options.has("-n --dry-run --version"):
        return
    words = [word for word in options.operands if not word.isdigit()]
    given = dict(word.split("=", 1) for word in words if "=" in word)
    goals = [word for word in words if "=" not in word]
    makefile = _Makefile(path, files.text(path), given)
    name = f"what `{' '.join(['make', *goals])}` runs"
    for target in makefile.in_order(goals or [makefile.default_goal()], set(), 0):
        yield from (each.but(name=name, folder=folder) for each in makefile.recipe(target))


def tasks_in(path: str, text: str) -> Iterator[Script]:
    """Every recipe. A prerequisite stands as the command that would make it."""
    makefile = _Makefile(path, text, {})
    for target, needs in makefile.needs.items():
        if not target.startswith("."):
            for need in needs:
                yield Script(path, target, f"make {need}", posixpath.dirname(path), target)
        yield from makefile.recipe(target)


class _Makefile:
    def __init__(self, path: str, text: str, given: dict[str, str]) -> None:
        self._path, self._given = path, given
        self._is_just = path.lower().endswith("justfile")
        self._has_includes = bool(re.search(r"(?m)^[ -]*s?include\s", text))
        self._wide = "\n".join(re.findall(_WIDE, text))
        self._variables = {"MAKE": "make"}
        self.needs: dict[str, list[str]] = {}
        # Each target's lines, and whether each stands within an `ifeq` or an `ifdef`.
        self._lines: dict[str, list[tuple[str, bool]]] = {}
        self._read(text.replace("\\\n", " "))

    def _read(self, text: str) -> None:
        targets: list[str] = []
        conditions = 0
        for whole_line in text.splitlines():
            line, commands = whole_line[:_LONGEST_LINE], ""
            if line.startswith("\t") or (self._is_just and line.startswith(" ")):
                commands = line
            elif condition := re.match(r" *(?:(?P<opens>ifn?(?:eq|def))|endif)\b", line):
                conditions = conditions + 1 if condition["opens"] else max(conditions - 1, 0)
            elif assigned := re.match(r"(?:export +)?([\w.-]+) *(:{0,2}|[?+])=([^#]*)", line):
                self._assign(*assigned.groups())
            elif rule := re.match(r"([^:#=]+)::?([^#;=]*)(?:;(.*)|#.*)?$", line):
                names, needs, commands = rule.groups("")
                # In a justfile, a recipe's parameters follow its name.
                targets = self._expanded(names).split()[: 1 if self._is_just else None]
                for target in targets:
                    self.needs.setdefault(target, []).extend(self._expanded(needs).split())
            if commands:
                for target in targets:
                    self._lines.setdefault(target, []).append((commands, conditions > 0))

    def default_goal(self) -> str:
        first = next((target for target in self.needs if not target.startswith(".")), "")
        return self._variables.get(".DEFAULT_GOAL") or first

    def in_order(self, goals: list[str], made: set[str], depth: int) -> Iterator[str]:
        """The targets that these goals need, each before whatever needs it."""
        for goal in goals:
            if goal not in made and depth < _DEEPEST_GOAL:
                made.add(goal)
                yield from self.in_order(self.needs.get(goal, []), made, depth + 1)
                yield goal

    def recipe(self, target: str) -> Iterator[Script]:
        is_ignored = ".IGNORE" in self.needs and target in (self.needs[".IGNORE"] or [target])
        script = Script(self._path, target, "", posixpath.dirname(self._path), target).but(
            options=self._shell_options(),
            excuse=".IGNORE" if is_ignored else "",
            settings=self._wide,
        )
        for line, is_conditional in self._lines.get(target, ()):
            yield script.but(may_not_run=is_conditional).with_line(self._expanded(line))

    def _shell_options(self) -> tuple[str, ...]:
        flags = " ".join(self._variables.get(name, "") for name in ("SHELL", ".SHELLFLAGS"))
        signs = {"pipefail": "pipefail", "errexit": " -e"}
        return tuple(option for option, sign in signs.items() if sign in flags)

    def _assign(self, name: str, kind: str, value: str) -> None:
        value = value.strip()
        if kind == "+":
            value = f"{self._variables.get(name, '')} {value}"[:_LONGEST_LINE]
        if kind != "?" or name not in self._variables:
            self._variables[name] = value

    def _expanded(self, text: str) -> str:
        known = self._variables | self._given

        def value(use: re.Match[str]) -> str:
            # An included file may set the variable, so it stays as one that the shell cannot know.
            return known.get(use[1], f"$${{{use[1]}}}" if self._has_includes else "")

        for _ in range(_DEEPEST_VARIABLE):
            text = re.sub(r"(?<!\$)\$[({]([\w.-]+)[)}]", value, text)
            text = text[:_LONGEST_LINE]
        return text.replace("$$", "$")
