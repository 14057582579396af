"""CTest. It prints a line for each test, whatever the framework, so it needs no report file."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.runners.programs import has_option
from gate.runners.results.builder import Tally, keep
from gate.runners.vocabulary import Vocabulary
from gate.settings.values import array, dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

GREEN = r"^100% tests passed(?:, 0 tests failed)? out of [1-9]"
RED = r"^\d+% tests passed, [1-9]\d* tests? failed out of "
PARTIAL = r"\*\*\*(?:Skipped|Not Run)"
LANDMARK = r"Test project \S"
_TELLING = (
    r" *(?:\d+/\d+ )?Test +#\d+: (?P<test>.+?) \.+ *(?P<verdict>\S.*?) +[\d.]+ sec$"
    r"| +Start +\d+: (?P<starting>.+)|(?P<project>Test project )"
    r"|(?P<end>\d+% tests passed|No tests were found!!!)"
)
_PLACE = r"([^\s:]+\.(?:c|cc|cpp|cxx|h|hpp))[:(](\d+)"
_BUILD_FOLDERS = ("build", "cmake-build-debug")

OPTIONS = Vocabulary(
    bundles=False,
    valued="--test-dir -C --build-config -j --parallel --timeout --preset --repeat -O --output-log "
    "--output-junit -T --test-action",
    shown="-V -VV --verbose --extra-verbose --output-on-failure --progress -O --output-log "
    "--output-junit",
    harmless="PATH --test-dir -C --build-config -j* --parallel --schedule-random --stop-on-failure",
    stricter="--no-tests=error",
    filters="-R --tests-regex -L --label-regex -I --tests-information --tests-from-file",
    drops="-E --exclude-regex -LE --label-exclude --exclude-from-file",
    narrows="-N --show-only --rerun-failed --version --help",
)


def matches(args: Sequence[str]) -> bool:
    """With `--quiet` it names no test, and a dashboard's script may do anything."""
    return not has_option(args, "-N --show-only --print-labels --list-presets -Q --quiet -S -D")


def instrument(plan: Plan) -> Plan:
    return plan.with_variables(CTEST_OUTPUT_ON_FAILURE="1")


def default_command(folder: Folder) -> str:
    """CTest runs whatever was built last, so the command builds first."""
    from gate.runners.known.ctest.lists import read_lists
    from gate.settings.files import FileTree

    if not re.search(r"(?im)^\s*project\s*\(", folder.text("CMakeLists.txt")):
        return ""
    files = FileTree(lambda path: folder.text(path).encode(), lambda: folder.all_files)
    build, flags = read_lists("", files), ""
    if not build.tests:
        flags = "".join(f" -D{name}=ON" for name in build.options if name.isidentifier())
        build = read_lists("", files, dict.fromkeys(build.options, "ON"))
    if not build.tests:
        return ""
    taken = {path.partition("/")[0] for path in folder.all_files}
    place = next((name for name in _BUILD_FOLDERS if name not in taken), "cmake-build-tests")
    builds = f"cmake -S . -B {place}{flags} && cmake --build {place}"
    # Visual Studio and Xcode build for Debug by default, and CTest must be told so.
    return f"{builds} && ctest --test-dir {place} -C Debug"


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """A preset may filter the tests, and so may those that it inherits from."""
    names, path = given.values("--preset"), joined(step.folder, "CMakePresets.json")
    presets = (
        {str(dig(e, "name")): e for e in array(files.data(path), "testPresets")} if names else {}
    )
    flags = {
        "-R": "include name",
        "-L": "include label",
        "-E": "exclude name",
        "-LE": "exclude label",
    }
    for name in names:
        names += [e for e in map(str, array(presets.get(name), "inherits")) if e not in names]
        given = given.from_file(path, "the test preset")
        for flag, keys in flags.items():
            if value := dig(presets.get(name), "filter", *keys.split()):
                given = given.with_setting(flag, str(value), f"{keys} = {value}")
    return given


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """A failing test's output follows its line. With `--repeat`, its last line counts."""
    telling = re.compile(_TELLING)
    results: dict[str, tuple[str, list[str]]] = {}
    block: list[str] = []
    is_running = False
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        block = []
        if found["project"]:
            tally.finished &= not is_running
            is_running = True
        elif found["test"]:
            results[found["test"]] = found["verdict"], block
        elif found["end"]:
            _add_results(tally, results)
            tally.end_run()
            results, is_running = {}, False
    _add_results(tally, results)
    tally.finished &= not is_running and not results


def _add_results(tally: Tally, results: dict[str, tuple[str, list[str]]]) -> None:
    for test, (verdict, output) in results.items():
        outcome: Outcome = "passed" if verdict == "Passed" else "failed"
        if verdict in ("***Skipped", "***Not Run (Disabled)"):
            outcome = "skipped"
        name, text = tally.add(test, outcome), tally.relative("\n".join(output)).strip()
        if outcome == "failed":
            place = re.search(_PLACE, text)
            message = text[-1500:] or " ".join(verdict.replace("*", " ").split())
            tally.explain(name, ":".join(place.groups()) if place else "", message)
