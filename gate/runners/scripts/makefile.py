"""The commands that make would run, as far as the rules and variables of its files say."""

from __future__ import annotations

import posixpath
import re

from gate.paths import joined
from gate.record import Record
from gate.runners.scripts.calls import TaskCalls, alone
from gate.runners.scripts.filling import absolute, environment, folder_from, unknown, variables_of
from gate.runners.scripts.make_functions import stem_of
from gate.runners.scripts.make_variables import MakeVariables
from gate.runners.scripts.steps import Script, Step, shell_options
from gate.runners.table import MAKEFILES
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.settings.files import FileTree

_MOST_FILES = 50
_LONGEST_LINE = 10_000
# Lines of a Makefile that reach into every recipe.
_WIDE = r"(?m)^(?:\.IGNORE|\.ONESHELL|\.?SHELL|MAKEFLAGS|-?include .*\.env\b).*"
_ASSIGNMENT = r"(?s)((?:(?:export|override|private) +)*)([^\s:=]+?) *(:{0,3}|[?+!])=\s*(.*)"
_USE = r"\$[({](?:[^(){}]|[({][^(){}]*[)}])*[)}]"


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    """What `make` runs for the step's goals."""
    options = parse_options(step.args, f"{TASK_RUNNERS['make']} -j?")
    folder = joined(step.folder, *options.values("-C --directory"))
    paths = [joined(folder, name) for name in options.values("-f --file") or MAKEFILES]
    path = next(filter(files.text, paths), "")
    if not path or options.has("-n --dry-run --version"):
        return
    words = [word for word in options.operands if not word.isdigit()]
    goals = [word for word in words if "=" not in word]
    given = variables_of(word for word in words if "=" in word)
    makefile = _Makefile(path, files, step.but(folder=folder), TaskCalls(), given)
    name = f"what `{' '.join(['make', *goals])}` runs"
    caller = Script("", "", "", folder, excuse="-i" if options.has("-i --ignore-errors") else "")
    yield from makefile.at_the_start(caller)
    for goal in goals or [makefile.default_goal()]:
        yield from (each.but(name=name) for each in makefile.call(caller, goal, ()))


def tasks_in(path: str, text: str) -> Iterator[Script]:
    step = Step(posixpath.dirname(path), "make", ())
    makefile = _Makefile(path, alone(path, text), step, TaskCalls("make"), {})
    for target in makefile.rules:
        if not target.startswith("."):
            yield from makefile.scripts(target, ())


class _MakeRule(Record):
    path: str
    needs: list[str] = []
    # Each line with whether it stands within an `ifeq` or an `ifdef`.
    lines: list[tuple[str, bool]] = []
    assignments: list[tuple[str, ...]] = []  # They hold for what it needs too.


class _Makefile:
    def __init__(
        self, path: str, files: FileTree, step: Step, calls: TaskCalls, given: dict[str, str]
    ) -> None:
        self._files, self._folder, self._calls = files, step.folder, calls
        self._variables = MakeVariables(step.folder, files, variables_of(step.env), given)
        self._exported = [*variables_of(step.env), *given]
        self._own: list[str] = []  # the variables that the files set
        self._exports_all, self._wide = False, ""
        self._paths: list[str] = []
        self.rules: dict[str, _MakeRule] = {}
        self._read(path)

    def _read(self, path: str) -> None:
        self._paths.append(path)
        name_here = posixpath.relpath(absolute(path), absolute(self._folder))
        self._variables.assign("MAKEFILE_LIST", "+", name_here)
        text = re.sub(r"\\\n\t?", " ", self._files.text(path))
        self._wide += "".join(f"{line}\n" for line in re.findall(_WIDE, text))
        rules: list[_MakeRule] = []
        conditions, lines = 0, iter(text.split("\n"))
        for whole_line in lines:
            line = re.split(r"(?<!\\)#", whole_line[:_LONGEST_LINE])[0].strip()
            if whole_line.startswith("\t") and rules:
                for rule in rules:
                    rule.lines.append((whole_line, conditions > 0))
            elif found := re.match(r"(?:(?P<opens>ifn?(?:eq|def))|(?P<ends>endif)|else)\b", line):
                conditions = max(conditions + bool(found["opens"]) - bool(found["ends"]), 0)
                self._variables.expanded(line)
            elif found := re.match(r"(?:export +)?define +([^\s:=]+)", line):
                body = iter(lambda: next(lines, "endef").strip(), "endef")
                self._variables.assign(found[1], "", "\n".join(body))
            elif line:
                rules = self._statement(path, line, conditions > 0)

    def _statement(self, path: str, line: str, is_conditional: bool) -> list[_MakeRule]:
        """Returns the rules that the line starts."""
        if assigned := re.fullmatch(_ASSIGNMENT, line):
            self._assign(assigned.groups(), is_conditional)
        elif found := re.fullmatch(r"(-|s)?include\s+(.*)", line):
            for name in self._variables.expanded(found[2]).split():
                self._include(name, is_optional=bool(found[1]))
        elif found := re.fullmatch(r"export\b(.*)|\.EXPORT_ALL_VARIABLES *:", line):
            self._exported += (found[1] or "").split()
            self._exports_all |= not found[1]
        elif found := re.fullmatch(rf"((?:{_USE}|[^:])++)::?(.*)", line):
            targets = self._variables.expanded(found[1]).split()
            return self._rules(path, targets, found[2].strip(), is_conditional)
        elif self._variables.expanded(line).strip() and not line.startswith(("unexport", "vpath")):
            self._variables.unread.append(line)
        return []

    def _rules(
        self, path: str, targets: list[str], rest: str, is_conditional: bool
    ) -> list[_MakeRule]:
        needs, _, command = rest.partition(";")
        assigned = re.fullmatch(_ASSIGNMENT, rest)
        pattern, _, needs = self._variables.expanded("" if assigned else needs).rpartition(":")
        for target in targets:
            rule = self.rules.setdefault(target, _MakeRule(path))
            stem = stem_of(pattern.strip(), target) or "%"
            rule.needs.extend(needs.replace("%", stem).replace("|", " ").split())
            if assigned:
                rule.assignments.append(assigned.groups())
            elif command:
                rule.lines.append((command, is_conditional))
            if not assigned and not rule.lines:
                rule.path = path
        return [self.rules[target] for target in targets]

    def _assign(self, assignment: tuple[str, ...], is_conditional: bool = False) -> None:
        marks, name, kind, value = assignment
        name = self._variables.expanded(name)
        self._variables.assign(name, kind, value, overrides="override" in marks)
        self._own.append(name)
        if "export" in marks:
            self._exported.append(name)
        if is_conditional:
            self._variables.doubtful.add(name)

    def _include(self, name: str, is_optional: bool) -> None:
        """A `.env` file is not read, since its values may be secrets."""
        path = folder_from(self._folder, name)
        is_secret = bool(re.search(r"\.env\b", name))
        if not is_secret and self._files.text(path) and len(self._paths) < _MOST_FILES:
            self._read(path)
            return
        self._paths.append(path)
        self._variables.is_whole = False
        if re.search(r"[$*]", name) or not (is_optional or is_secret):
            self._variables.unread.append(f"include {name}")

    def at_the_start(self, caller: Script) -> Iterator[Script]:
        """What make runs while it reads its files, and to bring those up to date."""
        caller = caller.but(may_not_run=True)
        yield from self._taken_effects(caller)
        for target in self.rules:
            if joined(self._folder, target) in self._paths:
                yield from self.call(caller, target, ())

    def default_goal(self) -> str:
        plain = (each for each in self.rules if not each.startswith(".") and "%" not in each)
        named = self._variables.values.get(".DEFAULT_GOAL", "")
        return self._variables.expanded(named).strip() or next(plain, "")

    def call(self, caller: Script, target: str, above: tuple[_MakeRule, ...]) -> Iterator[Script]:
        return self._calls.of(caller, [target], self.scripts(target, above), once=target)

    def scripts(self, target: str, above: tuple[_MakeRule, ...]) -> Iterator[Script]:
        rule, stem = self._rule_for(target)
        script = Script(rule.path, target, "", self._folder, target)
        if not rule.path:
            if not self._is_there(target):
                yield script.but(unread=f"make {target}")
            return
        for need in rule.needs:
            yield from self.call(script, need, (*above, rule))
        ignored = self.rules.get(".IGNORE")
        if ignored and target in (ignored.needs or [target]):
            script = script.but(excuse=".IGNORE")
        outer = self._variables.values, self._exported
        automatic = {
            "@": target,
            "<": "".join(rule.needs[:1]),
            "^": " ".join(rule.needs),
            "*": stem,
        }
        self._variables.values, self._exported = outer[0] | automatic, list(outer[1])
        for assignment in (each for level in (*above, rule) for each in level.assignments):
            self._assign(assignment)
        recipe = list(self._recipe(script, rule))
        self._variables.values, self._exported = outer
        yield from recipe

    def _rule_for(self, target: str) -> tuple[_MakeRule, str]:
        """A target with no recipe takes that of a pattern. Also returns what `%` stands for."""
        own = self.rules.get(target, _MakeRule(""))
        if own.lines or target in self.rules.get(".PHONY", _MakeRule("")).needs:
            return own, ""
        for pattern, rule in self.rules.items():
            stem = stem_of(pattern, target)
            if stem and rule.lines and not (pattern == "%" and self._is_there(target)):
                needs = [need.replace("%", stem) for need in rule.needs] + own.needs
                return rule.but(needs=needs, assignments=own.assignments), stem
        return own, ""

    def _is_there(self, target: str) -> bool:
        path = folder_from(self._folder, target)
        if target == unknown("wildcard") or self._files.read(path) is not None:
            return True
        return any(each.startswith(f"{path}/") for each in self._files.paths())

    def _recipe(self, script: Script, rule: _MakeRule) -> Iterator[Script]:
        variables, lines = self._variables, rule.lines
        shell = variables.expanded(f"{variables.values.get('SHELL', 'sh')} $(.SHELLFLAGS)")
        script = script.but(options=shell_options(shell), settings=self._wide)
        if not re.search(r"\b(?:ba|z|da)?sh\b|^\$", shell):
            variables.unread.append(f"SHELL = {shell.strip()}")
        if ".ONESHELL" in self.rules and lines:
            rest = (line.lstrip("\t @+-") for line, _ in lines[1:])
            lines = [("\n".join([lines[0][0], *rest]), any(each for _, each in lines))]
        variables.used = set()
        names = [*self._exported, *self._own] if self._exports_all else self._exported
        env = {name: variables.expanded(f"$({name})") for name in names if name in variables.values}
        yield from self._taken_effects(script.but(may_not_run=True))
        for line, is_conditional in lines:
            text = variables.expanded(line)
            # Which branch set such a variable is not known, so the last one is only a guess.
            guessed = {name: unknown(name) for name in sorted(variables.used & variables.doubtful)}
            first = re.match(r"[\s@+-]*\$[({]([\w.-]+(?=[)}])|if(?= ))", line)
            if first and (first[1] not in variables.values or first[1] in guessed):
                variables.unread.append(f"$({first[1]})")
            yield from self._taken_effects(script.but(may_not_run=True))
            each = script.but(env=environment(env | guessed), may_not_run=is_conditional)
            for part in [text] if ".ONESHELL" in self.rules else text.split("\n"):
                yield each.with_line(part)

    def _taken_effects(self, script: Script) -> list[Script]:
        """What filling in variables has run since the last time."""
        variables = self._variables
        found = [script.but(text=each) for each in variables.commands]
        found += [script.but(unread=each) for each in variables.unread]
        variables.commands, variables.unread = [], []
        return found
