"""`go test`, with or without `-v` and `-json`."""

from __future__ import annotations

import json
import re
from textwrap import dedent

from gate.paths import joined, upwards
from gate.runners.programs import has_option
from gate.runners.results.builder import MOST_TESTS, Tally, keep
from gate.runners.vocabulary import PATH, Vocabulary
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
# A test's output that lacks a final newline stands before its result, on the same line.
_RESULT = r"--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$"
_TELLING = (
    r"=== (?:RUN|CONT|NAME|PAUSE) +(?P<running>\S*)|(?:PASS|FAIL)$|coverage: (?:[\d.]+% of|\[no) "
    r"|(?P<verdict>ok|FAIL) *\t(?P<package>\S+)(?P<remark>.*)|# \S+(?: \[\S+\])?$"
)
GREEN = r"^ok\s+\S+\s+(?:\(cached\)|\d+\.\d+s)(?!.*no tests to run)"
RED = r"^FAIL(?:$|\s)|^ *--- FAIL: "
# Without `-v`, a package whose code exits with 0 before any test is "ok" too.
PARTIAL = r"no tests to run|(?<!PASS\n)(?<!statements\n)^ok\s"
LANDMARK = r"(?:ok|FAIL) *\t\S"

OPTIONS = Vocabulary(
    variable="GOFLAGS",
    bundles=False,
    valued="-C -count -timeout -p -parallel -tags -coverprofile -covermode -coverpkg -ldflags -cpu",
    shown="-v -json",
    harmless="PATH=test -cover* -p -parallel -failfast -count=[1-9]* -shuffle -mod",
    stricter="-race",
    selects="packages",
    excludes="ignore",
    filters="-run",
    drops="-skip",
    narrows="-short -count=0 -list -c -n -exec",
)


def matches(args: Sequence[str]) -> bool:
    words = parse_options(args, "-C", stops=True, bundles=False).operands
    return words[:1] == ["test"] and not has_option(args, "-c -list -n -bench -fuzz")


def instrument(plan: Plan) -> Plan:
    """go names each test only with `-v`. In GOFLAGS that would reach the tests' own processes."""
    launched = plan.with_launcher("go")
    if launched is not plan:
        return launched
    if isinstance(plan.command, str):
        return plan.but(command=re.sub(r"\bgo test\b(?! +-C)", "go test -v", plan.command))
    program, *args = plan.command
    is_go = re.search(r"(?:^|[/\\])go(?:\.exe)?$", program) and args[:1] == ["test"]
    return plan.but(command=[program, "test", "-v", *args[1:]]) if is_go else plan


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """`./...` leaves out the folders that an `ignore` directive of go.mod names."""
    given = _with_packages(given)
    for path in filter(files.text, (joined(up, "go.mod") for up in upwards(step.folder))):
        text = re.sub(r"//.*", "", files.text(path))
        directives = re.findall(r"(?m)^\s*ignore\b\s*(?:\(([^)]*)\)|(.*))", text)
        entries = [word.strip('"`') for pair in directives for word in " ".join(pair).split()]
        folders = [entry if entry.startswith("./") else f"**/{entry}" for entry in entries]
        return given.from_file(path, "the ignore directives").with_settings({"ignore": folders})
    return given


def _with_packages(given: RunOptions) -> RunOptions:
    """Without `...`, a folder stands for its own files, and not for those further down."""
    named = [word for word in given.values(PATH) if word != "test"] or ["."]
    if not all(word.startswith(".") for word in named):
        return given
    settings = {key: words for key, words in given.settings.items() if key[0] != PATH}
    for word in named:
        settings["packages", word if "..." in word else f"{word}/*.go"] = word
    return given.but(settings=settings)


def default_command(folder: Folder) -> str:
    has_tests = any(path.endswith("_test.go") for path in folder.files)
    return "go test ./..." if "go.mod" in folder.files and has_tests else ""


class _PackageResult:
    """Go names a package only after its tests."""

    def __init__(self) -> None:
        self.tests: dict[str, Outcome] = {}
        self.output: dict[str, list[str]] = {}
        self.speaker = ""


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    # With `-v`, a package that is "ok" and names no test has run none.
    verbose = "go.verbose" in files
    telling, result = re.compile(_TELLING), re.compile(_RESULT)
    packages: dict[str, _PackageResult] = {}
    build_errors: list[str] = []
    for stream, line in _streams(lines):
        package = packages.get(stream) or packages.setdefault(stream, _PackageResult())
        if "--- " in line and (ended := result.search(line)):
            outcome, test = _OUTCOMES[ended[1]], ended[2]
            if package.tests.get(test) != "failed" and len(package.tests) <= MOST_TESTS:
                package.tests[test] = outcome
            if outcome != "failed":
                package.output.pop(test, None)
            package.speaker = test if outcome == "failed" else ""
        elif not (found := telling.match(line)):
            if ".go:" in line and re.match(r"\S+\.go:\d+:\d+: ", line):
                keep(build_errors, line.removeprefix("./"))
            else:
                keep(package.output.setdefault(package.speaker, []), line)
        elif found["running"] is not None:
            package.speaker, verbose = found["running"], True
        elif found["package"]:
            _close(tally, packages.pop(stream), found, build_errors, verbose)
    for package in packages.values():
        if package.tests or package.speaker:
            tally.finished = False
            _add_tests(tally, package, "")


def _streams(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line of text. `-json` wraps the lines, and mixes those of several packages."""
    for line in lines:
        if not line.startswith(('{"Time":', '{"Action":', '{"ImportPath":')):
            yield "", line
        elif '"Output":' in line:
            try:
                event = json.loads(line)
            except (ValueError, RecursionError):  # a very long line was cut
                continue
            yield str(event.get("Package", "")), str(event.get("Output", "")).rstrip()


def _close(
    tally: Tally,
    package: _PackageResult,
    found: re.Match[str],
    build_errors: list[str],
    verbose: bool,
) -> None:
    name = found["package"]
    _add_tests(tally, package, f"{name} ")
    if found["verdict"] == "FAIL" and "failed" not in package.tests.values():
        not_built = "failed]" in found["remark"] and build_errors
        text = build_errors if not_built else package.output.get(package.speaker, [])
        test = tally.add(f"{name} {package.speaker}".strip(), "failed")
        tally.explain(test, *_failure(tally, text))
    elif found["verdict"] == "ok" and not verbose and "no tests to run" not in found["remark"]:
        tally.named = False
        tally.add(name, "passed")
    tally.end_run()


def _add_tests(tally: Tally, package: _PackageResult, prefix: str) -> None:
    failed = [test for test, outcome in package.tests.items() if outcome == "failed"]
    parents = {test.rpartition("/")[0] for test in failed}
    for test, outcome in package.tests.items():
        name = tally.add(prefix + test, outcome)
        if outcome == "failed" and (test in package.output or test not in parents):
            tally.explain(name, *_failure(tally, package.output.get(test, [])))


def _failure(tally: Tally, lines: list[str]) -> tuple[str, str]:
    message, _, stack = dedent("\n".join(lines)).partition("\ngoroutine ")
    if own := re.search(r"(?m)^\t([^/\s][^:\s]*\.go:\d+)", tally.relative(stack)):
        return own[1], message
    logged = re.search(r"(?m)^ *(\S+\.go:\d+):", message)
    return (logged[1] if logged else ""), message
