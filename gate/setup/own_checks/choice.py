"""Chooses a project's checks: from its CI, or else its tasks, or else the usual command."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gate.languages.table import LANGUAGES
from gate.paths import joined
from gate.runners.detect import runners_of
from gate.runners.jobs import LINT, TESTS, checker_of
from gate.runners.scripts.ci_steps import CiReader
from gate.runners.scripts.steps import Step
from gate.runners.scripts.tasks import tasks_in
from gate.runners.table import RUNNERS
from gate.settings.files import FileTree
from gate.settings.values import Unreadable
from gate.setup.own_checks import candidates
from gate.setup.own_checks.installed import missing_program
from gate.setup.own_checks.lines import Line
from gate.setup.own_checks.obstacles import obstacle
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.packages import Package, PackageFolder
from gate.text import one_line


class ChosenChecks:
    def __init__(
        self, project: PackageFolder, files: FileTree, packages: list[Package], split: list[Package]
    ) -> None:
        """`split` are the workspaces whose members each get a check, in place of one for all."""
        self._project, self._files = project, files
        self.tests: list[CheckOffer] = []
        self.linters: list[CheckOffer] = []
        self.left_out: list[tuple[CheckOffer, str]] = []  # each with the reason
        reader = CiReader(files)
        offers = [self._spelt_for_here(each) for each in candidates.from_ci(reader.steps, files)]
        whole = [(each.path, each.command) for each in split]
        self._in_ci = [
            each
            for each in offers
            if (each.line.folder, candidates.shortened(each.line.command)) not in whole
        ]
        for offer in sorted(self._fit(self._in_ci, TESTS), key=_plainest_first):
            self._add_tests(offer)
        for package in packages:
            self._provide_for(package)
            self._mention_browser_tests(package)
        # A task may run tests that have none of the usual names or places.
        for language in LANGUAGES.values():
            if not self.tests:
                self._provide_for(Package(project, language, ""))
        for offer in sorted(self._fit(self._in_ci, LINT), key=lambda each: -len(each.linters)):
            self._add_linter(offer)
        self.left_out = list(self._worth_telling())
        self.broken = list(dict.fromkeys([*reader.broken, *_broken_task_files(files)]))

    def serves(self, package: Package) -> bool:
        usual = runners_of(package.command, package.folder.read)
        if usual and all(RUNNERS[name].drives_browser for name in usual):
            # The package has no other suite.
            steps = (step for each in self.tests for step in each.tests)
            return any(step.runner in usual and step.folder == package.path for step in steps)
        return any(each.serves(package) for each in self.tests)

    def _spelt_for_here(self, offer: CheckOffer) -> CheckOffer:
        """CI always has a `python`, and some systems only a `python3`."""
        if replace(self._project, path=offer.line.folder).has_program("python"):
            return offer
        command = re.sub(r"^python ", "python3 ", offer.line.command)
        return replace(offer, line=replace(offer.line, command=command))

    def _why_not(self, offer: CheckOffer) -> str:
        if why := obstacle(offer, self._project):
            return why
        if name := missing_program(offer, self._project):
            return f"`{one_line(name, 60)}` is not installed"
        return ""

    def _fit(self, offers: Iterable[CheckOffer], kind: str) -> Iterator[CheckOffer]:
        """Those that may run. Where one may not, the commands behind it that may."""
        for offer in offers:
            why = self._why_not(offer) if offer.kind in (kind, TESTS) else ""
            if offer.kind == kind and not why and (offer.tests or offer.linters):
                yield offer
            elif why:
                self.left_out.append((offer, why))
                if not (offer.ci_needs or offer.has_expression):
                    # A script of tests, unlike a runner, often tries what the task has just built.
                    parts = (each for each in offer.parts() if each.route.runners or each.linters)
                    yield from (e for e in parts if e.kind == kind and not self._why_not(e))

    def _add_tests(self, offer: CheckOffer) -> None:
        place = (offer.line.command, offer.line.folder)
        is_repeated = any((each.line.command, each.line.folder) == place for each in self.tests)
        if not is_repeated and not self._runs_already(offer):
            kept = (each for each in self.tests if each.usual_for or not offer.includes(each))
            self.tests = [*kept, offer]

    def _runs_already(self, offer: CheckOffer) -> bool:
        taken = [reach for each in self.tests if not each.usual_for for reach in each.reach]
        found = [any(own.includes(reach) for own in taken) for reach in offer.reach]
        return bool(found) and all(found)

    def _provide_for(self, package: Package) -> None:
        """Find a command for the package's tests, unless CI has given one."""
        if self.serves(package) and not self._lacks_main_suite(package):
            return
        tasks = list(candidates.from_tasks(package, self._files))
        for offer in self._fit(tasks, TESTS):
            if offer.serves(package) and self._take(offer, package):
                return
        if not package.command:
            return
        # A new clone has no runner yet. What a package usually runs is right for it all the same.
        usual, *direct = (
            CheckOffer(Line(each, package.path), self._files) for each in package.commands
        )
        launcher, _, _ = usual.line.command.partition(" ")
        siblings = (each for each in tasks if each.line.command.startswith(f"{launcher} "))
        for offer in (usual, *siblings, *direct):
            if why := obstacle(offer, self._project):
                self.left_out.append((offer, why))
            elif self._take(offer, package):
                return

    def _mention_browser_tests(self, package: Package) -> None:
        """Beside another suite, they are a check only if CI shows that the project runs them."""
        running = {name for each in self.tests for name in each.route.runners}
        running |= {name for each, _ in self.left_out for name in each.route.runners}
        for row in RUNNERS.values():
            is_wanted = row.drives_browser and row.language is package.language
            command = row.module().default_command(package.folder) if is_wanted else ""
            if command and row.name not in running:
                offer = CheckOffer(Line(command, package.path), self._files)
                self.left_out.append((offer, "it needs a browser, and may be slow"))

    def _lacks_main_suite(self, package: Package) -> bool:
        """Whether the commands taken from CI are only an extra beside one that was left out."""
        taken = [each for each in self.tests if each.serves(package)]
        is_filtered = all(reach.limits for each in taken for reach in each.reach)
        for offer, _ in self.left_out:
            is_open = offer.kind == TESTS and offer.source and not offer.ci_needs
            is_wider = offer.reach and all(map(offer.includes, taken))
            is_named_so = is_filtered and re.search(r" tests?$", offer.line.command)
            if is_open and (is_wider or is_named_so) and not self._runs_already(offer):
                return True
        return False

    def _take(self, offer: CheckOffer, package: Package) -> bool:
        if self._needs_what_another_does(offer):
            return False
        if offer.line.command in package.commands and offer.line.folder == package.path:
            # A workspace's usual command does not take the place of its members' own.
            self._add_tests(replace(offer, usual_for=package))
        else:
            self._add_tests(offer)
        return True

    def _needs_what_another_does(self, offer: CheckOffer) -> bool:
        """Another spelling of the same tests needs the same services."""
        for other in (*self._in_ci, *(each for each, _ in self.left_out)):
            shared = (own.includes(each) for own in offer.reach for each in other.reach)
            if other.ci_needs and any(shared) and not self._runs_already(other):
                return True
        return False

    def _add_linter(self, offer: CheckOffer) -> None:
        if not self._lints_already(offer):
            self.linters.append(offer)

    def _lints_already(self, offer: CheckOffer) -> bool:
        taken = [step for each in (*self.tests, *self.linters) for step in each.linters]
        return set(map(self._subject, offer.linters)) <= set(map(self._subject, taken))

    def _subject(self, step: Step) -> tuple[str, ...]:
        """The tool and the paths that it is given. Other flags alone add little."""
        paths = (joined(step.folder, word) for word in step.args)
        own = (p for p in paths if any(f"{f}/".startswith(f"{p}/") for f in self._files.paths()))
        return checker_of(step.program, step.args), step.folder, *sorted({step.folder, *own})

    def _worth_telling(self) -> Iterator[tuple[CheckOffer, str]]:
        """Each command once, and none that is a check already."""
        seen = {(each.line.command, each.line.folder) for each in (*self.tests, *self.linters)}
        for offer, why in self.left_out:
            if offer.is_special and offer.linters and self._lints_already(offer):
                continue
            # A folder that only CI can name is most often where it has put the project.
            folder = "" if "$" in offer.line.folder else offer.line.folder
            if (key := (offer.line.command, folder)) not in seen:
                seen.add(key)
                yield offer, why


def _broken_task_files(files: FileTree) -> Iterator[str]:
    """Of those that were read. Their tasks are passed over, which must not go unsaid."""
    for path in filter(files.text, list(files.consulted)):
        try:
            tasks_in(path, files.text(path))
        except Unreadable:
            yield path


def _plainest_first(offer: CheckOffer) -> tuple[bool, bool, int, int, int]:
    """Of two commands that run the same tests, the other is usually a variant, as with coverage."""
    flags = sum(len(step.args) for step in offer.tests)
    is_main = re.search(r"/(?:ci|tests?|main|build|checks?)\.ya?ml$", offer.source)
    return offer.is_special, not is_main, -len(offer.linters), len(offer.line.env), flags
