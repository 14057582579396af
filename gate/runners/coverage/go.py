"""Go's lines, from the profiles of `go test -cover`.

The launcher leaves one for each run. Its ending says what it counts: `all` the changed packages,
`some` the packages that the project named, and `own` each package under its own tests alone.
"""

from __future__ import annotations

import re

from gate.languages.go.modules import import_path_of
from gate.languages.roles import is_collected
from gate.languages.table import GO, language_of
from gate.runners.results.lines import Recording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.runners.plan import Plan
    from gate.settings.files import FileTree
    from gate.untested import WatchedFile

    Place = tuple[int, int]
    Blocks = dict[str, list[tuple[Place, Place, int]]]  # for each file: a start, an end, a count

_BLOCK = r"(?m)^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$"
_SYSTEMS = (
    "windows|darwin|linux|js|wasip1|plan9|\\w+bsd|solaris|android|ios|arm|arm64|amd64|386|wasm"
)


def excluded_lines(path: str, files: FileTree) -> set[int] | None:
    return set()


def record(plan: Plan, watched: Sequence[WatchedFile], root: str, files: FileTree) -> Plan:
    packages = {_package_of(file.path, files) for file in watched}
    return plan.with_file("lines/go.packages", ",".join(sorted(filter(None, packages))))


def choose(plan: Plan, tests: Mapping[str, Sequence[str]], root: str) -> Plan:
    names = sorted({name for listed in tests.values() for name in listed})
    return plan.with_file("go.chosen", f"^({'|'.join(names)})$")


def read(left: Mapping[str, bytes], watched: Sequence[WatchedFile], files: FileTree) -> Recording:
    profiles = {name: _blocks_in(data) for name, data in left.items() if data.startswith(b"mode:")}
    found = Recording(runs=len(profiles))
    for file in watched:
        package = _package_of(file.path, files)
        name = f"{package}/{file.path.rpartition('/')[2]}"
        for each in file.statements:
            place = (each.line, each.column + 1)
            for blocks in profiles.values():
                counts = [n for start, end, n in blocks.get(name, ()) if start <= place < end]
                found.note(file.path, [each.line] if counts else [], has_run=any(counts))
        if len(found.ran.get(file.path, ())) < len(file.statements):
            _explain_the_rest(found, file, profiles, files)
    return found


def _explain_the_rest(
    found: Recording, file: WatchedFile, profiles: Mapping[str, Blocks], files: FileTree
) -> None:
    """A profile lacks a file that no test's program holds, and one that this build leaves out."""
    path, package = file.path, _package_of(file.path, files)
    is_imported = _is_imported(package, files)
    name = f"{package}/{path.rpartition('/')[2]}"
    others = (e for e, blocks in profiles.items() if e.endswith(".some") and name not in blocks)
    is_undercounted = any(each.endswith(".own") for each in profiles) or any(others)
    if not package:
        found.unseen[path] = "it is in no Go module"
    elif is_undercounted and is_imported:
        found.unseen[path] = "the project's own coverage does not count all the tests that reach it"
    if _is_for_some_builds(file):
        return
    if not is_imported and not _has_tests(path.rpartition("/")[0], files):
        found.visible.pop(path, None)
    elif not found.visible.get(path):
        found.visible[path] = {each.line for each in file.statements}


def _blocks_in(profile: bytes) -> Blocks:
    """Each package's tests add their own count of a block."""
    counts: dict[tuple[str, ...], int] = {}
    for *block, count in re.findall(_BLOCK, profile.decode(errors="replace")):
        counts[tuple(block)] = counts.get(tuple(block), 0) + int(count)
    found: Blocks = {}
    for (name, *numbers), count in counts.items():
        line, column, end_line, end_column = map(int, numbers)
        found.setdefault(name, []).append(((line, column), (end_line, end_column), count))
    return found


def _package_of(path: str, files: FileTree) -> str:
    return import_path_of(path.rpartition("/")[0], files.read)


def _is_imported(package: str, files: FileTree) -> bool:
    sources = (path for path in files.paths() if language_of(path) is GO)
    return any(f'"{package}"'.encode() in (files.read(path) or b"") for path in sources)


def _has_tests(folder: str, files: FileTree) -> bool:
    beside = (path for path in files.paths() if path.rpartition("/")[0] == folder)
    return any(map(is_collected, beside))


def _is_for_some_builds(file: WatchedFile) -> bool:
    return bool(re.search(rf"_(?:{_SYSTEMS})\.go$", file.path)) or b"//go:build" in file.content
