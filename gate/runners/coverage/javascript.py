"""The lines of JavaScript and TypeScript, and the settings of their coverage tools."""

from __future__ import annotations

from gate.paths import below, joined, upwards
from gate.runners.coverage.probed import GivenProgram, with_watched
from gate.runners.coverage.probed import choose as choose
from gate.runners.options import is_computed
from gate.runners.results.lines import read_probes
from gate.runners.selection import takes_in
from gate.runners.table import RUNNERS
from gate.settings.values import array, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.runners.plan import Plan
    from gate.runners.results.lines import Recording
    from gate.settings.files import FileTree
    from gate.untested import WatchedFile

PATH_VARIABLE = "NODE_OPTIONS"
_PROBES = ("lines", "children", "scripts", "positions")
_EVALUATES = ("-e", "--eval", "-p", "--print")


def record(plan: Plan, watched: Sequence[WatchedFile], root: str, files: FileTree) -> Plan:
    plan = plan.with_node_probe(*(f"gate_node_{name}.cjs" for name in _PROBES))
    return with_watched(plan, "javascript", watched, root)


def read(left: Mapping[str, bytes], watched: Sequence[WatchedFile], files: FileTree) -> Recording:
    return read_probes(left, watched)


def program_of(args: Sequence[str]) -> GivenProgram:
    """Which options take a value depends on Node's version, so any word may be the script."""
    for at, word in enumerate(args[:-1]):
        if word in _EVALUATES:
            return GivenProgram(code=args[at + 1])
    return GivenProgram(files=tuple(word for word in args if not word.startswith("-")))


def excluded_lines(path: str, files: FileTree) -> set[int] | None:
    """Comments that leave lines out are a part of the file's syntax, and are read with it."""
    if ".d." in path.rpartition("/")[2]:
        return None
    for folder in upwards(path.rpartition("/")[0]):
        inside = below(path, folder) or path
        for wanted, unwanted, patterns in _settings_in(folder, files):
            unwanted += [each[1:] for each in wanted if each.startswith("!")]
            wanted = [each for each in wanted if not each.startswith("!")]
            if any(takes_in(each, inside) for each in unwanted if not each.startswith("!")):
                return None
            if any(takes_in(each, inside, is_regex=True) for each in patterns):
                return None
            if wanted and not any(is_computed(e) or takes_in(e, inside) for e in wanted):
                return None
    return set()


def _settings_in(folder: str, files: FileTree) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """For each tool, the globs that it takes, those that it leaves, and patterns that it leaves."""

    def data(name: str) -> object:
        return files.data(joined(folder, name))

    def texts(settings: object, key: str) -> list[str]:
        return [each for each in array(settings, key) if isinstance(each, str)]

    package = data("package.json")
    tools = [table(data(name), "test", "coverage") for name in RUNNERS["vitest"].config_files]
    for tool in ("c8", "nyc"):
        tools += [table(package, tool), table(data(f".{tool}rc")), table(data(f".{tool}rc.json"))]
    for each in filter(None, tools):
        yield texts(each, "include"), texts(each, "exclude"), []
    for jest in (table(package, "jest"), *map(data, RUNNERS["jest"].config_files)):
        yield texts(jest, "collectCoverageFrom"), [], texts(jest, "coveragePathIgnorePatterns")
