"""Works out, from its files alone, how a project runs its tests and where it keeps them."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pathspec import GitIgnoreSpec

from gate.languages.roles import is_test_path
from gate.languages.table import LANGUAGES, language_of
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.runners.scripts.packages import workspace_folders
from gate.runners.scripts.route import Route
from gate.runners.table import is_test_file
from gate.settings.files import FileTree
from gate.setup.dependencies import unrelated_folders
from gate.setup.packages import Package, PackageFolder, package_in
from gate.setup.prose import unread_prose
from gate.setup.protected_globs import globs_for_tests, literal
from gate.text import listing
from gate.workspace.scan import list_files

# All the checks that are due run at once, so a larger number would overload a machine.
MOST_PACKAGES = 12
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
    unrelated: list[str]  # globs for the packages that cannot affect it


@dataclass(frozen=True)
class ProjectSurvey:
    checks: list[FoundCheck]
    tests: list[str]  # globs
    look_alikes: list[str]  # globs of the production files that `tests` would take in
    scripts: list[str]  # globs of the files that define a check, if gate would not guard them
    prose: list[str]  # globs
    notes: list[str]  # for the user


def survey(root: str, environ: Mapping[str, str]) -> ProjectSurvey:
    whole = PackageFolder(root, "", _own_files(root), environ)
    source = FileTree(whole.read, lambda: whole.files)
    packages = list(_packages(whole))
    chosen = _without_overlap(packages, source)
    notes = [
        f"`{each.avoided}` watches for changes and never ends, so the check is `{each.command}`."
        for each in chosen
        if each.avoided
    ]
    if not chosen:
        notes.append("Found no tests to run. Name a command under `checks` in the policy.")
    if left_out := [each.path for each in chosen[MOST_PACKAGES:]]:
        notes.append(f"Too many packages to check each; left out: {listing(left_out)}.")
    chosen = chosen[:MOST_PACKAGES]
    # A project's only check is due after a change to any package.
    unrelated = unrelated_folders(packages, chosen) if chosen[1:] else [[] for _ in packages]
    checks = [
        FoundCheck(
            name,
            each.command,
            each.path,
            [f"{literal(path)}/" for path in unrelated[packages.index(each)]],
        )
        for name, each in zip(_check_names(chosen), chosen, strict=True)
    ]
    languages = (each.language.name for each in chosen)
    tests, look_alikes = globs_for_tests(whole.files, languages, whole.text)
    compiled = compile_globs(tests)
    protected = [path for path in whole.files if first_match(compiled, path)]
    scripts = (path for each in chosen for path in _unguarded_scripts(each, source, protected))
    prose = unread_prose(whole.files, whole.text)
    return ProjectSurvey(
        checks, tests, look_alikes, list(dict.fromkeys(map(literal, scripts))), prose, notes
    )


def _own_files(root: str) -> list[str]:
    """A policy is shared, so it should name nothing that a fresh clone lacks."""
    try:
        ignored = GitIgnoreSpec.from_lines(
            PackageFolder(root, "", [], {}).text(".gitignore").splitlines()
        )
    except ValueError:
        ignored = GitIgnoreSpec.from_lines([])
    return [
        path
        for path in list_files(root)
        if path.isprintable() and not path.startswith(".") and not ignored.match_file(path)
    ]


def _packages(whole: PackageFolder) -> Iterator[Package]:
    members = workspace_folders("", FileTree(whole.read, lambda: whole.files))
    for language in LANGUAGES.values():
        folders = {""}
        for path in whole.files:
            *above, name = path.split("/")
            is_near = len(above) <= _DEEPEST or "/".join(above) in members
            if name in language.manifests and is_near and _NOT_PACKAGES.isdisjoint(above):
                folders.add("/".join(above))
        for path in sorted(folders):
            prefix = f"{path}/".lstrip("/")
            nested = tuple(f"{f}/" for f in folders if f != path and f.startswith(prefix))
            inside = (name for name in whole.files if name.startswith(prefix))
            own = [name.removeprefix(prefix) for name in inside if not name.startswith(nested)]
            package = package_in(PackageFolder(whole.root, path, own, whole.environ), language)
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
    return any(language_of(path) is package.language for path in tests)


def _unguarded_scripts(package: Package, source: FileTree, protected: list[str]) -> list[str]:
    """Where a known runner's tests are protected, gate guards the scripts by itself."""
    route = Route(package.command, package.path, source)
    own = (path for path in protected if path.startswith(f"{package.path}/".lstrip("/")))
    if any(is_test_file(path, runner) for path in own for runner in route.runners):
        return []
    return [script.path for script in route.scripts]


def _check_names(packages: list[Package]) -> Iterator[str]:
    used = Counter[str]()
    for package in packages:
        folder = re.sub(r"\W+", "-", posixpath.basename(package.path)).strip("-")
        stem = folder or package.language.name
        used[stem] += 1
        number = f"-{used[stem]}" if used[stem] > 1 else ""
        yield f"{stem}-tests{number}" if packages[1:] else "tests"
