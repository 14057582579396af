"""Works out, from its files alone, how a project is checked and where it keeps its tests."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gate.languages.roles import is_test_path
from gate.languages.table import LANGUAGES
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.runners.jobs import LINT
from gate.runners.scripts.packages import workspace_folders
from gate.runners.table import RUNNERS, is_test_file
from gate.settings.files import FileTree
from gate.setup.dependencies import unrelated_folders
from gate.setup.ecosystems.general import ecosystem_of
from gate.setup.ignored import ignored_by_its_file
from gate.setup.own_checks import due
from gate.setup.own_checks.choice import ChosenChecks
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.packages import Package, PackageFolder
from gate.setup.prose import unread_prose
from gate.setup.protected_globs import globs_for_tests, literal
from gate.text import listing, one_line
from gate.workspace.scan import list_files

# All the checks that are due run at once, so a larger number would overload a machine.
MOST_PACKAGES = 12
_MOST_LEFT_OUT = 12
_DEEPEST = 3
# A manifest below one of these is a sample or somebody else's.
_NOT_PACKAGES = frozenset((
    "tests", "test", "__tests__", "spec", "example", "examples", "samples", "fixtures", "testdata",
    "templates", "docs", "vendor", "third_party", "benchmark", "benchmarks",
))  # fmt: skip


@dataclass(frozen=True)
class FoundCheck:
    name: str
    command: str
    folder: str
    env: dict[str, str]
    is_for_tests: bool
    when: list[str] = field(default_factory=list)  # globs; with none, any file makes it due
    unrelated: list[str] = field(default_factory=list)  # globs for packages that cannot affect it
    reads_prose: bool = False
    why_not: str = ""  # a sentence, if it is written as a comment


@dataclass(frozen=True)
class ProjectSurvey:
    checks: list[FoundCheck]
    left_out: list[FoundCheck]
    tests: list[str]  # globs
    look_alikes: list[str]  # globs of the production files that `tests` would take in
    scripts: list[str]  # globs of the files that define a check, if gate would not guard them
    prose: list[str]  # globs
    notes: list[str]  # for the user


def survey(root: str, environ: Mapping[str, str]) -> ProjectSurvey:
    everything = list_files(root)
    whole = PackageFolder(root, "", _own_files(root, everything), environ)
    # A script in a virtual environment or in node_modules is a program, and not a task to follow.
    listed = set(everything)
    source = FileTree(lambda path: whole.read(path) if path in listed else None, lambda: everything)
    packages = list(_packages(whole))
    tested = _without_overlap(packages, source)
    split = [each for each in packages if each.command and each not in tested]
    own = ChosenChecks(whole, source, tested[:MOST_PACKAGES], split)
    notes = [f"{path} is broken, so its checks were not read." for path in own.broken]
    if not own.tests and any(offer.kind != LINT for offer, _ in own.left_out):
        notes.append("No check runs the tests. If one below is safe here, remove its `# `.")
    elif not own.tests:
        notes.append("Found no tests to run. Name a command under `checks` in the policy.")
    beyond = [each.path for each in tested[MOST_PACKAGES:] if not own.serves(each)]
    if beyond := beyond + [each.line.folder or "." for each in own.tests[MOST_PACKAGES:]]:
        notes.append(f"Too many packages to check each; left out: {listing(beyond)}.")
    suites, names = own.tests[:MOST_PACKAGES], Counter[str]()
    checks = [
        _found(offer, names, is_alone=not suites[1:], unrelated=unrelated)
        for offer, unrelated in zip(suites, _unrelated(suites, packages, tested), strict=True)
    ]
    checks += [_found(offer, names, when=due.when(offer)) for offer in own.linters]
    left_out = [
        _found(offer, names, is_alone=not suites, why_not=_why_not(offer, why))
        for offer, why in own.left_out[:_MOST_LEFT_OUT]
    ]
    notes += _notes_on(own.left_out)
    notes += _without_results(suites)
    languages = (each.language.name for each in tested[:MOST_PACKAGES])
    tests, look_alikes = globs_for_tests(whole.files, languages, whole.text)
    compiled = compile_globs(tests)
    protected = [path for path in whole.files if first_match(compiled, path)]
    scripts = (literal(path) for each in suites for path in _unguarded_scripts(each, protected))
    prose = unread_prose(whole.files, whole.text)
    return ProjectSurvey(
        checks, left_out, tests, look_alikes, list(dict.fromkeys(scripts)), prose, notes
    )


def _own_files(root: str, files: list[str]) -> list[str]:
    """A policy is shared, so it should name nothing that a fresh clone lacks."""
    ignored = ignored_by_its_file(root, files)
    return [p for p in files if p.isprintable() and not p.startswith(".") and p not in ignored]


def _packages(whole: PackageFolder) -> Iterator[Package]:
    members = workspace_folders("", FileTree(whole.read, lambda: whole.files))
    for language in LANGUAGES.values():
        folders = {""}
        for path in whole.files:
            *above, name = path.split("/")
            is_near = len(above) <= _DEEPEST or "/".join(above) in members
            if language.is_manifest(name) and is_near and _NOT_PACKAGES.isdisjoint(above):
                folders.add("/".join(above))
        for path in sorted(folders):
            prefix = f"{path}/".lstrip("/")
            nested = tuple(f"{f}/" for f in folders if f != path and f.startswith(prefix))
            inside = [name for name in whole.files if name.startswith(prefix)]
            own = [name.removeprefix(prefix) for name in inside if not name.startswith(nested)]
            others = tuple(name.removeprefix(prefix) for name in inside if name.startswith(nested))
            folder = PackageFolder(whole.root, path, own, whole.environ, others)
            package = Package(folder, language, ecosystem_of(language, folder).test_command())
            if path or package.command:
                yield package


def _without_overlap(packages: list[Package], source: FileTree) -> list[Package]:
    """Choose between a workspace's one command and a command for each of its packages."""
    chosen = [each for each in packages if each.command]
    for outer in list(chosen):
        inner = [p for p in packages if outer.contains(p) and p.language == outer.language]
        tested = [each for each in inner if each in chosen]
        if outer not in chosen or not tested:
            continue
        if outer.ecosystem.must_run_as_one(outer.command):
            dropped = tested
        elif not outer.ecosystem.runs_members(outer.command, source):
            dropped = []
        elif len(tested) > MOST_PACKAGES:
            dropped = tested
        else:
            rest = [outer, *(each for each in inner if not each.command)]
            dropped = [] if any(map(_has_tests, rest)) else [outer]
        chosen = [each for each in chosen if each not in dropped]
    return sorted(chosen, key=lambda each: each.path)


def _has_tests(package: Package) -> bool:
    tests = filter(is_test_path, package.folder.files)
    return any(map(package.language.builds, tests))


def _unrelated(
    suites: list[CheckOffer], packages: list[Package], tested: list[Package]
) -> Iterator[list[str]]:
    """For each check, globs for the packages that cannot affect any whose tests it runs."""
    # A project's only check is due after a change to any package.
    folders = unrelated_folders(packages, tested) if suites[1:] and tested[1:] else []
    for offer in suites:
        served = [
            paths
            for package, paths in zip(packages, folders, strict=False)
            if offer.serves(package)
        ]
        shared = (path for paths in served[:1] for path in paths)
        yield [f"{literal(path)}/" for path in shared if all(path in paths for paths in served)]


def _unguarded_scripts(offer: CheckOffer, protected: list[str]) -> list[str]:
    """Where a known runner's tests are protected, gate guards the scripts by itself."""
    own = (path for path in protected if path.startswith(f"{offer.line.folder}/".lstrip("/")))
    if any(is_test_file(path, runner) for path in own for runner in offer.route.runners):
        return []
    return [script.path for script in offer.route.scripts]


def _found(
    offer: CheckOffer, names: Counter[str], is_alone: bool = False, **rest: Any
) -> FoundCheck:
    """`names` counts those that are taken."""
    line, is_for_tests = offer.line, offer.kind != LINT
    stem = re.sub(r"\W+", "-", posixpath.basename(line.folder)).strip("-")
    if not is_for_tests:
        name = f"{stem}-{due.name_of(offer)}"
    else:
        name = "tests" if is_alone else f"{stem}-tests"
    name = name.lstrip("-")
    names[name] += 1
    name += f"-{names[name]}" if names[name] > 1 else ""
    rest["reads_prose"] = due.reads_prose(offer)
    return FoundCheck(name, line.command, line.folder, line.env, is_for_tests, **rest)


def _why_not(offer: CheckOffer, why: str) -> str:
    return f"Left out, since {why}." + (f" It is from {offer.source}." if offer.source else "")


def _without_results(suites: list[CheckOffer]) -> Iterator[str]:
    for offer in suites:
        if not all(RUNNERS[name].has_results for name in offer.route.runners):
            shown = one_line(offer.line.command, 80)
            yield f"gate reads no results from `{shown}`, and goes by its exit status."


def _notes_on(left_out: list[tuple[CheckOffer, str]]) -> Iterator[str]:
    commands: dict[str, list[str]] = {}
    for offer, why in left_out[:_MOST_LEFT_OUT]:
        commands.setdefault(why, []).append(f"`{one_line(offer.line.command, 80)}`")
    for why, shown in commands.items():
        yield f"Commented out {listing(shown, 3)}: {why}."
    if rest := left_out[_MOST_LEFT_OUT:]:
        yield f"Left out {len(rest)} more of CI's commands that cannot run here."
