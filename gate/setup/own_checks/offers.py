"""A command that the project might be checked with, and all that it reaches."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gate.languages.roles import is_collected
from gate.paths import joined
from gate.runners.jobs import BUILD, GLUE, LINT, TESTS, job_of, kind_by_name
from gate.runners.options import split_words
from gate.runners.programs import has_option
from gate.runners.scripts.ci_steps import SERVICES, starts_a_service
from gate.runners.scripts.filling import absolute, unknown, variables_of
from gate.runners.scripts.route import Route
from gate.runners.scripts.steps import Script, Step
from gate.runners.table import RUNNERS
from gate.runners.unrecorded import interpreted_by
from gate.settings.files import FileTree
from gate.setup.own_checks.lines import EXPRESSION, Line, lines_of
from gate.setup.own_checks.reach import ReachedTests, reach_of
from gate.setup.packages import Package
from gate.shell.analyse import NO_DISK, analyse
from gate.shell.analysis import Analysis
from gate.shell.programs.table import TOP

# With these, a command fails by what a checker prints, and not by its status.
_JUDGES_OUTPUT = r"(?:test|\[\[?|if|for|!) "


@dataclass(frozen=True)
class CheckOffer:
    line: Line
    files: FileTree
    source: str = ""  # where CI has it, for a sentence
    needs: str = ""  # as in `CiStep`
    is_special: bool = False  # likewise
    usual_for: Package | None = None  # the one package that it stands for, if it does

    @property
    def has_expression(self) -> bool:
        return "${{" in self.line.command + self.line.folder

    @property
    def ci_needs(self) -> str:
        """What CI gives it: its job's needs, or the services that its own tasks start."""
        for script in self.route.scripts:
            if starts_a_service(script.text) or script.unread.startswith("docker = "):
                return self.needs or SERVICES
        return self.needs

    @cached_property
    def text(self) -> str:
        """The command as a shell can read it."""
        command = re.sub(EXPRESSION, "$VALUE", self.line.command)
        exports = f"export {shlex.join(self.line.assignments)}\n" if self.line.env else ""
        return exports + command

    @cached_property
    def route(self) -> Route:
        return Route(self.text, self.line.folder, self.files)

    @cached_property
    def analyses(self) -> list[Analysis]:
        """Of the command and of each script behind it. They show what a route's steps do not."""
        scripts = [Script("", "", self.text, self.line.folder), *self.route.scripts]
        return [analyse(each.text, absolute(each.folder), NO_DISK) for each in scripts]

    @cached_property
    def reach(self) -> list[ReachedTests]:
        return [reach_of(step, self.files) for step in self.tests]

    @cached_property
    def lacking_builders(self) -> list[str]:
        """The programs that must build what its runners test, and that it does not start."""
        builders = {step.program for step in self.route.steps if "--build" in step.args}
        needed = (RUNNERS[name].builder for name in self.route.runners)
        return [name for name in needed if name and name not in builders]

    def includes(self, other: CheckOffer) -> bool:
        """Whether it runs every test that the other does."""
        return all(any(own.includes(each) for own in self.reach) for each in other.reach)

    def serves(self, package: Package) -> bool:
        if self.usual_for:
            return self.usual_for is package
        own = [joined(package.path, path) for path in package.folder.files]
        return any(each.serves(package.path, package.language, own) for each in self.reach)

    @cached_property
    def tests(self) -> list[Step]:
        return self._heard(TESTS)

    @cached_property
    def linters(self) -> list[Step]:
        return self._heard(LINT)

    @cached_property
    def kind(self) -> str:
        """TESTS, LINT, or "" if it is no check. What gate cannot follow goes by its name."""
        if self.tests or self.linters:
            return TESTS if self.tests else LINT
        if all(self.job_of(step) for step in self.route.last_steps if not step.excuse):
            return ""
        kinds = (kind_by_name(step) for step in self.route.steps if not step.excuse)
        return next((kind for kind in kinds if kind in (TESTS, LINT)), "")

    def job_of(self, step: Step) -> str:
        """As `jobs.job_of`, where the project's files tell more."""
        if step.program in ("source", ".") and "".join(step.args).endswith("/activate"):
            return GLUE
        job = job_of(step.program, step.args)
        if job == LINT and step.program in ("tsc", "tsgo") and self._emits(step):
            return BUILD
        # A file of tests that is started directly is its own runner.
        if not job and (script := interpreted_by(step)):
            _, given = script
            return TESTS if any(map(is_collected, given.files[:1])) else ""
        return job

    def parts(self) -> Iterator[CheckOffer]:
        """The commands in the tasks behind it. One may be fit to run where the whole is not."""
        for script in self.route.scripts:
            if script.may_not_run or script.excuse or script.is_paraphrase:
                continue
            own = variables_of(script.env)
            # Such a value marks a variable that gate had to guess, and so the line is a guess too.
            if any(value == unknown(name) for name, value in own.items()):
                continue
            # A policy can hold a variable only as plain text.
            env = self.line.env | {name: value for name, value in own.items() if "$" not in value}
            for line in lines_of(Line(script.text, script.folder, env)):
                # Alone, it would lack the script's arguments, and the path of the project.
                if not re.search(r"\$\{?\d", line.command) and TOP not in str(line):
                    yield replace(self, line=line)

    def with_one_python(self) -> CheckOffer:
        """A matrix gives each job one of tox's environments. A bare `tox` would run them all."""
        words = split_words(self.line.command)
        args = words[words.index("tox") :] if "tox" in words else []
        names_none = not any(re.match(r"-[efm]|--$", word) for word in args)
        if args and names_none and "TOXENV" not in self.line.env:
            return replace(self, line=replace(self.line, command=f"{self.line.command} -e py"))
        return self

    def _heard(self, job: str) -> list[Step]:
        """The steps with this job, but for those that cannot fail the command."""
        steps = [s for s in self.route.last_steps if self.job_of(s) == job and _is_heard(s)]
        is_plain = not self.route.scripts and not re.match(_JUDGES_OUTPUT, self.line.command)
        return [step for step in steps if step.decides or step.condition or not is_plain]

    def _emits(self, step: Step) -> bool:
        named = (word for word in step.args if word.endswith(".json"))
        path = joined(step.folder, next(named, "tsconfig.json"))
        is_set = re.search(r'"noEmit"\s*:\s*true', self.files.text(path))
        return not is_set and not has_option(step.args, "--noEmit --noemit")


def _is_heard(step: Step) -> bool:
    # gofmt and its kin list the files that are wrong, and succeed.
    if step.decides and step.program in ("gofmt", "gofumpt", "goimports"):
        return False
    return not step.excuse and not has_option(step.args, "--exit-zero")
