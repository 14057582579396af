"""Python's lines, and the settings of coverage.py."""

from __future__ import annotations

import re
from contextlib import suppress
from fnmatch import fnmatchcase

from gate.paths import below, joined, upwards
from gate.runners.coverage.probed import GivenProgram, with_watched
from gate.runners.coverage.probed import choose as choose
from gate.runners.results.lines import read_probes
from gate.settings.values import array, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from gate.runners.plan import Plan
    from gate.runners.results.lines import Recording
    from gate.settings.files import FileTree
    from gate.untested import WatchedFile

PATH_VARIABLE = "PYTHONPATH"
_PRAGMA = r"(?i)#\s*pragma[:\s]?\s*no\s*cover"
# In the order in which coverage.py looks, each with the keys that lead to one of its sections.
_SETTINGS = {
    ".coveragerc": "{}",
    ".coveragerc.toml": "{}",
    "setup.cfg": "coverage:{}",
    "tox.ini": "coverage:{}",
    "pyproject.toml": "tool coverage {}",
}


def record(plan: Plan, watched: Sequence[WatchedFile], root: str, files: FileTree) -> Plan:
    plan = plan.with_python_probe("gate_python_lines.py", "gate_python_marks.py")
    return with_watched(plan, "python", watched, root)


def read(left: Mapping[str, bytes], watched: Sequence[WatchedFile], files: FileTree) -> Recording:
    return read_probes(left, watched)


def program_of(args: Sequence[str]) -> GivenProgram:
    words, loads_probe = list(args), True
    while words and (word := words.pop(0)).startswith("-") and word != "-":
        flags, option, value = re.findall(r"-([^cmWX-]*)([cmWX]?)(?s:(.*))", word)[0]
        loads_probe &= not re.search("[EIS]", flags)
        if option and not value:
            value = words.pop(0) if words else ""
        if option == "c":
            return GivenProgram(code=value or "pass", loads_probe=loads_probe)
        if option == "m":
            return GivenProgram(files=(value.replace(".", "/"),), loads_probe=loads_probe)
    scripts = tuple(word for word in args[len(args) - len(words) - 1 :][:1] if word[:1] != "-")
    return GivenProgram(files=scripts, loads_probe=loads_probe)


def excluded_lines(path: str, files: FileTree) -> set[int] | None:
    folder, run, report = _settings_near(path, files)
    inside = below(path, folder) or path
    if any(_is_match(each, inside) for part in (run, report) for each in _listed(part, "omit")):
        return None
    wanted = [_listed(part, "include") for part in (run, report)]
    if any(globs and not any(_is_match(each, inside) for each in globs) for globs in wanted):
        return None
    sources = [e for key in ("source", "source_pkgs", "source_dirs") for e in _listed(run, key)]
    if sources and not any(_is_within(each, inside) for each in sources):
        return None
    text, found = files.text(path), set[int]()
    patterns = (_listed(report, key, r"\n") for key in ("exclude_lines", "exclude_also"))
    for pattern in (_PRAGMA, *(each for listed in patterns for each in listed)):
        with suppress(re.error):  # coverage.py will say what is wrong with it.
            for match in re.finditer(pattern, text, re.M):
                first = text.count("\n", 0, match.start()) + 1
                found.update(range(first, first + match[0].count("\n") + 1))
    return found


def _settings_near(path: str, files: FileTree) -> tuple[str, dict[str, Any], dict[str, Any]]:
    for folder in upwards(path.rpartition("/")[0]):
        for name, keys in _SETTINGS.items():
            data = files.data(joined(folder, name))
            run, report = (table(data, *keys.format(part).split()) for part in ("run", "report"))
            if run or report:
                return folder, run, report
    return "", {}, {}


def _listed(section: dict[str, Any], key: str, separators: str = r"[\n,]") -> list[str]:
    value = section.get(key)
    items = re.split(separators, value) if isinstance(value, str) else array(section, key)
    return [text for each in items if (text := str(each).strip())]


def _is_match(glob: str, path: str) -> bool:
    glob = glob.removeprefix("./")
    globs = {glob, glob.replace("**/", ""), *([] if "/" in glob else [f"*/{glob}"])}
    return any(fnmatchcase(name, each) for each in globs for name in (path, f"/{path}"))


def _is_within(source: str, path: str) -> bool:
    """A source is a folder, or the name of a package that may lie anywhere."""
    if "$" in source or not (name := joined(source)):
        return True
    return any(f"/{each}/" in f"/{path[:-3]}/" for each in (name, name.replace(".", "/")))
