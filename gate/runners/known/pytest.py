"""pytest."""

from __future__ import annotations

import posixpath
import re

from gate.languages.table import PYTHON
from gate.paths import below, joined, upwards
from gate.runners.folder import sampled, tests_of
from gate.runners.options import RunOptions, split_words
from gate.runners.programs import has_option
from gate.runners.results.builder import MOST_DETAILED, MOST_TESTS, Tally, keep, totals_in
from gate.runners.results.tracebacks import (
    python_account,
)
from gate.runners.table import PYTEST_CONFIGS, is_test_file
from gate.runners.vocabulary import PATH, Vocabulary, is_among
from gate.settings.values import dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_SUMMARY = (
    r"(?:=+ )?((?:\d+ [a-z]+(?: [a-z]+)?, )*\d+ [a-z]+(?: [a-z]+)?|no tests ran)"
    r" in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$"
)
GREEN = rf"^(?=.*\b[1-9]\d* passed){_SUMMARY}"
RED = rf"^(?=.*\b[1-9]\d* (?:failed|errors?)\b){_SUMMARY}|^(?:FAILED|ERROR) \S+\.py\b|^!+ .* !+$"
PARTIAL = r"\b\d+ (?:deselected|rerun)\b|^(?:run-last-failure|stepwise|testmon): "
LANDMARK = rf"=+ test session starts =+$|{_SUMMARY}"

OPTIONS = Vocabulary(
    variable="PYTEST_ADDOPTS",
    valued="-p -o -r -n -W --tb --color --durations --maxfail --junitxml --junit-xml --cov-report "
    "--cov-config --cov-fail-under --rootdir --basetemp --dist --timeout --import-mode "
    "--override-ini",
    shown="markers log_cli* log_file* junit_* console_output_style cache_dir verbosity_* "
    "-v -q -r -l --verbose --quiet --showlocals --tb --color --durations",
    aside="-s --capture --no-header --no-summary --disable-warnings --disable-pytest-warnings "
    "--show-capture --durations-min --junitxml --junit-xml --cov-report -p=no:cacheprovider",
    bails="-x --exitfirst --maxfail",
    measures="--cov --cov-branch",
    harmless="minversion required_plugins unused.* log_* -s -x -n --capture --maxfail --dist "
    "--junitxml --junit-xml --basetemp --cov --cov-report --cov-config --cov-branch "
    "--cov-append --no-header "
    "--ff --nf --durations-min -p=no:cacheprovider python_functions=test python_functions=test[*] "
    "python_functions=test_ python_functions=test_[*] python_classes=Test python_classes=Test[*]",
    stricter="--strict* strict* xfail_strict filterwarnings=error* -W=error* --doctest-modules "
    "--doctest-glob --cov-fail-under --runxfail",
    selects="testpaths python_files",
    excludes="--ignore --ignore-glob norecursedirs",
    filters="-k -m python_functions python_classes",
    drops="--deselect",
    narrows="--co --collect-only --lf --last-failed --setup-only --setup-plan --fixtures "
    "--markers --version --help -h --snapshot-update --suppress-tests-failed-exit-code "
    "-p=no:python -p=no:unittest",
    configs="-c --config-file",
)


_COLLECTING_NOTHING = (
    "testpaths pythonpath markers -m -k filterwarnings -W strict* xfail_strict cov* asyncio_*"
)
_TABLES = (("tool", "pytest", "ini_options"), ("tool", "pytest"), ("tool:pytest",), ("pytest",))


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, "--collect-only --co --fixtures --markers --setup-plan")


def instrument(plan: Plan) -> Plan:
    return plan.with_python_probe("gate_pytest_probe.py")


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """pytest takes one file, the first that it finds, so a new file matters for what it hides."""
    starts = folders_named(given.values(PATH), step.folder, files)
    start = posixpath.commonpath(starts) if starts else step.folder
    named = [joined(step.folder, name) for name in given.values(given.vocabulary.configs)]
    for path in named or (joined(up, name) for up in upwards(start) for name in PYTEST_CONFIGS):
        title, own = _own_table(path, files.data(path))
        if files.read(path) is not None and (
            title or named or "pytest" in posixpath.basename(path)
        ):
            uses_testpaths = not starts and posixpath.dirname(path) == step.folder
            given = _with_table(
                given.from_file(path, f"[{title or 'pytest'}]"), own, uses_testpaths
            )
            break
    overrides = (each.partition("=") for each in given.values("-o --override-ini"))
    return given.with_settings({key: split_words(value) for key, _, value in overrides})


def usual_tests(step: Step, files: FileTree) -> list[str]:
    """The test files of a run with no paths, or none if a setting may bring in others."""
    options = settings(step.but(args=()), RunOptions(OPTIONS, step.folder), files)
    places = [joined(step.folder, each) for each in options.values("testpaths")]
    places = places or [step.folder]
    inside = [path for path in files.paths() if any(below(path, each) for each in places)]
    tests = [path for path in inside if is_test_file(path, "pytest")]
    options = options.with_flags(step.args)
    plain = f"{PATH} {_COLLECTING_NOTHING} {OPTIONS.harmless}"
    has_others = not all(is_among(plain, *option) for option in options.settings)
    # Below the top, a file of settings would be the one in force for a run of its folder.
    for path in files.paths():
        folder, name = posixpath.split(path)
        if name == "conftest.py":
            has_others |= bool(re.search("collect(?!ions)", files.text(path)))
        elif re.fullmatch(r"test.*\.txt", name):  # pytest reads it as a doctest
            has_others |= path in inside
        elif name in PYTEST_CONFIGS and folder != step.folder:
            has_others |= any(below(each, folder) for each in tests)
    return [] if has_others else tests


def folders_named(places: list[str], start: str, files: FileTree) -> list[str]:
    """The project's folder that each folder, file or test of a command line lies in."""
    folders = []
    for path in (joined(start, place.partition("::")[0]) for place in places):
        if path.endswith(".py") and not path.startswith("/"):
            folders.append(posixpath.dirname(path))
        elif any(below(each, path) for each in files.paths()):
            folders.append(path)
    return folders


def _own_table(path: str, data: Any) -> tuple[str, dict[str, Any]]:
    tables = {"pyproject.toml": _TABLES[:2], "setup.cfg": _TABLES[2:3]}
    for keys in tables.get(posixpath.basename(path), _TABLES):
        if dig(data, *keys) is not None:
            return ".".join(keys), table(data, *keys)
    return "", {}


def _with_table(options: RunOptions, own: dict[str, Any], uses_testpaths: bool) -> RunOptions:
    for key, value in own.items():
        if key == "filterwarnings" and isinstance(value, str):
            value = [line.strip() for line in value.strip().splitlines()]
        words = list(map(str, value)) if isinstance(value, list) else split_words(str(value))
        if key == "addopts":
            options = options.with_flags(words)
        elif key == "testpaths" and not uses_testpaths:
            options = options.with_settings({"unused.testpaths": words})
        else:
            options = options.with_settings({key: words})
    return options


def default_command(folder: Folder) -> str:
    tests = tests_of(folder, "pytest")
    sources = list(sampled(folder, tests))
    settings = [*PYTHON.manifests, *(n for n in folder.files if n.startswith("requirements"))]
    is_used = (
        any(posixpath.basename(path) in ("conftest.py", "pytest.ini") for path in folder.files)
        or any("pytest" in folder.text(name) for name in settings)
        or any(re.search(r"(?m)^(import pytest|from pytest|(async )?def test)", s) for s in sources)
        or not any("TestCase" in source for source in sources)
    )
    return "python -m pytest -q" if tests and is_used else ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling = re.compile(
        rf"(?P<summary>{_SUMMARY})|=+ (?P<section>[\w ]+) =+$|_+ (?P<title>[^_ ].*|_\w.*) _+$"
        r"|(?:FAILED|ERROR|SUBFAILED[(\[].*?[)\]]) (?P<failed>[^\s(].*?)(?: - (?P<why>.*))?$"
        r"|(?:\[gw\d+\] .*?)?(?:XFAIL|XPASS|SKIPPED) (?P<listed>\S+\.py::.*?)(?: - .*)?$"
        r"|(?P<marked>\S+\.py::.*?) (?:XFAIL|XPASS|SKIPPED)\b"
        r"|(?P<captured>-+ Captured )"
        r"|(?P<progress>(?!--)[.sxXFERu,-]+(?: +\[[ \d/%]+\])?$)|(?P<stopped>!+ .* !+$)"
    )
    began, section = False, ""
    blocks: dict[str, list[str]] = {}
    block: list[str] | None = None
    failed: dict[str, str] = {}
    held: dict[Outcome, int] | None = None
    marks = ""  # one for each test, as in `..s.F`
    for line in lines:
        found = telling.match(line)
        if not found:
            if block is not None:
                keep(block, line)
        elif found["summary"]:
            totals = totals_in(line)
            # In a failure's captured output, a summary is that of a run within the test.
            if section in ("FAILURES", "ERRORS", "PASSES"):
                held = totals
            elif began:
                _close(tally, failed, blocks, totals)
                began, section, blocks, failed, held = False, "", {}, {}, None
                marks = ""
        elif found["section"]:
            began, section, block = True, found["section"], None
        elif found["title"] and len(blocks) < MOST_DETAILED:
            title = re.sub(r"^ERROR (?:collecting|at \w+ of) ", "", found["title"])
            block = blocks.setdefault(title, [])
        elif found["failed"] and section.startswith("short test summary"):
            failed[tally.add(found["failed"], "failed")] = found["why"] or ""
        elif found["listed"] or found["marked"]:
            if section.startswith(("test session starts", "short test summary")):
                tally.add(found["listed"] or found["marked"], "skipped")
        elif found["captured"] or found["title"]:
            block = None
        elif found["stopped"]:
            tally.finished = False
        elif found["progress"] and not section:
            began, marks = True, (marks + line)[-2 * MOST_TESTS :]
    if not held and marks.endswith("[100%]") and not re.search("[FE]", marks):
        # With `-qq`, pytest prints no figures.
        held = {"passed": len(re.findall(r"\.", marks)), "skipped": len(re.findall("[sxX]", marks))}
    if held:  # without a short summary, the run's own figures follow the last failure
        _close(tally, failed, blocks, held)
    elif began and (section or not tally.seen):
        tally.finished = False


def _close(
    tally: Tally, failed: dict[str, str], blocks: dict[str, list[str]], totals: dict[Outcome, int]
) -> None:
    for name, why in failed.items():
        title = name.partition("::")[2].replace("::", ".") or name
        subtests = (block for heading, block in blocks.items() if heading.startswith(f"{title} "))
        tally.explain(name, *python_account(blocks.get(title) or next(subtests, [why])))
    tally.close_run(totals)
