"""minitest, as Ruby itself, rake or `rails test` starts it."""

from __future__ import annotations

import re
from itertools import islice

from gate.runners.known.ruby import bundled
from gate.runners.known.ruby import instrument as instrument
from gate.runners.results.builder import MOST_DETAILED, Tally, keep
from gate.runners.table import is_test_file
from gate.runners.vocabulary import PATH, Vocabulary
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

# test-unit, which is started in the same ways, counts `tests` and `pendings`.
_RUNS = r"(?:runs|tests), \d+ assertions, "
GREEN = rf"^[1-9]\d* {_RUNS}0 failures, 0 errors"
RED = rf"^\d+ {_RUNS}(?:[1-9]|0 failures, [1-9])"
PARTIAL = r"^Run options:.* (?:-[nei]|--name|--exclude|--include)\b"
LANDMARK = rf"\d+ {_RUNS}"
_TELLING = (
    rf"(?P<run>\d{{1,9}}) {_RUNS}(?P<failures>\d{{1,9}}) failures, (?P<errors>\d{{1,9}}) errors, "
    r"(?P<skips>\d{1,9}) \w+(?:, (?P<omissions>\d{1,9}) omissions)?"
    r"|(?: *\d+\) )?(?P<kind>Failure|Error|Skipped):$|Finished in |(?:bin/)?rails test "
)
_HEADING = r"(?P<owner>.+?)#test_(?:\d{4}_(?P<title>.*?)|(?P<method>.*?))(?: \[(?P<place>.+)\])?:$"
_NAMES_TESTS = r"(?:^|[/_\"'])(?:test|spec)s?(?:$|[/_.:,])|minitest"
_STARTS_TESTS = (
    r"t|test(?::(?!prepare$|db$)\w+)?|.*_(?:test|spec)\.rb|(?:(?:.*/)?test/(?:.*/)?)?test_[^/]*\.rb"
)
_USES_IT = r"(?i)minitest|test/unit|ActiveSupport::TestCase"
_FILES_SAMPLED = 200

OPTIONS = Vocabulary(
    variable="TESTOPTS",
    valued="-I -e -s --seed -C",
    shown="-v verbose -p pride -b backtrace -d defer-output -c color no-color show-skips",
    harmless="PATH=test PATH=t -I -w -W* -s seed -f fail-fast",
    selects="env.TEST files",  # `files` and `leave-out` stand for the settings of a rake task.
    excludes="leave-out",
    filters="-n name -i include",
    drops="exclude -x",
    preloads="-r",
)


def matches(args: Sequence[str]) -> bool:
    """Ruby must be given a test, or code that loads the tests. Rails must be told to test."""
    options = parse_options(args, "-I -r -e -C", stops=True)
    if options.has("-c -i -n -p"):  # It checks a file's syntax, or edits it.
        return False
    if options.has("-e"):
        code = " ".join(options.values("-e"))
        return bool(re.search(r"\b(?:require|load)\b", code) and re.search(_NAMES_TESTS, code))
    first = "".join(options.operands[:1])
    return bool(re.fullmatch(_STARTS_TESTS, first))


def default_command(folder: Folder) -> str:
    """Where rake has a task for the tests, `gate init` takes that instead."""
    tests = [path for path in folder.files if is_test_file(path, "minitest")]
    tops = {path.rpartition("/")[0].partition("/")[0] for path in tests}
    top = next((name for name in ("test", "spec", "") if name in tops), None)
    if top is None:
        return ""
    if "bin/rails" in folder.files and "config/application.rb" in folder.files:
        return "bin/rails test"
    place = f"{top}/**/" if top else ""
    code = f'Dir["./{place}{_names_of(tests, top or "test")}"].sort.each {{ |file| require file }}'
    return bundled(folder, f"ruby -Ilib -I{top or '.'} -e '{code}'")


def _names_of(tests: list[str], usual: str) -> str:
    """A glob for the files' names. A folder called test may hold specs, and the reverse."""
    from fnmatch import filter as matching

    other = "spec" if usual == "test" else "test"
    names = [path.rpartition("/")[2] for path in tests]
    found = [form for form in (f"*_{other}", f"{other}_*") if matching(names, f"{form}.rb")]
    forms = ",".join([f"*_{usual}", f"{usual}_*", *found])
    return f"{{{forms}}}.rb"


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """Rails reads `test:models` as a folder, and `a_test.rb:5` as a test of that file."""
    kept = {}
    for (name, value), words in given.settings.items():
        if name == PATH and value.startswith("test:"):
            value = "test" if value == "test:all" else value.replace(":", "/")
        elif name == PATH and re.search(r":\d+$", value):
            name = "name"
        kept[name, value] = words
    return given.but(settings=kept)


def read_results(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """A script in a folder of tests may check things in a way of its own."""
    project = tally.project
    near = (path for path in tally.paths if path.endswith(".rb") and re.search(_NAMES_TESTS, path))
    texts = map(project.text, islice(near, _FILES_SAMPLED)) if project else ()
    if not any(re.search(_USES_IT, text) for text in texts):
        tally.go_by_status()


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling = re.compile(_TELLING)
    failures: list[list[str]] = []
    block: list[str] = []
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        block = []
        if found["kind"] in ("Failure", "Error") and len(failures) < MOST_DETAILED:
            failures.append(block)
        elif found["run"]:
            for heading, *account in filter(None, failures):
                _add_failure(tally, heading, "\n".join(account))
            failed = int(found["failures"]) + int(found["errors"])
            skipped = int(found["skips"]) + int(found["omissions"] or 0)
            tally.close_run_of(int(found["run"]), failed, skipped)
            failures = []


def _add_failure(tally: Tally, heading: str, account: str) -> None:
    if found := re.match(_HEADING, heading):
        title = found["title"] or f"test_{found['method']}"
        message, *frames = re.split(r"(?m)^    (\S.*?:\d+):in .*", account)
        place = found["place"] or "".join(frames[:1])
        tally.explain(tally.add(f"{found['owner']} > {title}", "failed"), place, message)
