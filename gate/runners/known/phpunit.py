"""PHPUnit. A probe asks it for JUnit XML."""

from __future__ import annotations

import re

from gate.runners.known.php import IDLE_FLAGS, requires
from gate.runners.known.php import OPTIONS as OPTIONS
from gate.runners.known.php import parts as parts
from gate.runners.programs import has_option
from gate.runners.results.builder import MOST_DETAILED, Tally, keep
from gate.runners.table import RUNNERS, is_test_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.junit import JunitCase

GREEN = r"^OK \([1-9]\d* tests?, |^OK, but .*\nTests: [1-9]"
RED = r"^Tests: \d+, Assertions: \d+, (?:Errors|Failures): "
PARTIAL = ""
LANDMARK = r"PHPUnit \d\S* by Sebastian"
_TELLING = (
    r"(?:OK \(|Tests: )(?P<run>\d{1,9})(?: tests?, |, Assertions: )(?P<rest>.*)"
    r"|There (?:was|were) \d+ (?P<kind>.+?)s?:$|\d+\) (?P<owner>[\w\\]+)::(?P<title>.+)"
    r"|(?P<none>No tests executed!)|--$|FAILURES!$|ERRORS!$"
)
_FRAME = r"(?m)^(\S.*\.php):(\d+)$"


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, f"{IDLE_FLAGS} --generate-configuration --check-version")


def instrument(plan: Plan) -> Plan:
    """PHP reads every `.ini` file in these folders. An empty entry stands for its usual one."""
    setting = f"auto_prepend_file='{plan.scratch}/php/gate_phpunit_probe.php'\n"
    if "'" in plan.scratch:
        return plan
    plan = plan.with_probes("php", "gate_phpunit_probe.php").with_file("php/gate.ini", setting)
    earlier = plan.env.get("PHP_INI_SCAN_DIR")
    folders = [f"{plan.scratch}/php"] if earlier == "" else [earlier or "", f"{plan.scratch}/php"]
    return plan.with_variables(PHP_INI_SCAN_DIR=plan.separator.join(folders))


def default_command(folder: Folder) -> str:
    tests = [path for path in folder.files if is_test_file(path, "phpunit")]
    has_config = any(name in folder.files for name in RUNNERS["phpunit"].config_files)
    if not tests or not (has_config or any(path.startswith("tests/") for path in tests)):
        return ""
    is_own = requires(folder, "phpunit/phpunit") and not (
        folder.has_program("phpunit") and not folder.has_here_or_at_root("vendor")
    )
    is_own = is_own or folder.has_program("vendor/bin/phpunit")
    program = "vendor/bin/phpunit" if is_own else "phpunit"
    return program if has_config else f"{program} tests"


def read_results(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    from gate.runners.results.junit import read_junit

    for name in sorted(name for name in files if re.fullmatch(r"phpunit\..*\.xml", name)):
        tally.begin_run()
        read_junit(name, files[name], tally, _add_case)
        # The file is empty if the run broke off, whatever the tests have printed.
        tally.end_run()


def _add_case(case: JunitCase, tally: Tally) -> None:
    # PHPUnit 9 files a test that asserts nothing as an error, and passes it.
    is_risky = re.search(r"(?:Risky|Output|Covered|Covers\w+)\w*(?:Error|Exception)$", case.kind)
    outcome = "passed" if is_risky and case.kind.startswith("PHPUnit\\") else case.outcome
    owner = case.attributes.get("class") or case.suite
    name = _name_of(case.attributes.get("file", ""), owner, case.attributes.get("name", ""))
    name = tally.add_another(name, outcome)
    if outcome == "failed":
        _explain(tally, name, case.trace.strip().partition("\n")[2] or case.trace)


def _name_of(file: str, owner: str, title: str) -> str:
    title = re.sub(r' with data set (?:#(\d+)|"(.*?)")(?: \(.*)?$', r"[\1\2]", title, flags=re.S)
    return "::".join(filter(None, [file, owner.rpartition("\\")[2], title]))


def _explain(tally: Tally, name: str, account: str) -> None:
    frames = (":".join(each) for each in re.findall(_FRAME, tally.relative(account)))
    place = next((each for each in frames if not re.match(r"vendor[/\\]|/|phar:", each)), "")
    tally.explain(name, place, re.sub(_FRAME, "", account))


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling = re.compile(_TELLING)
    failures: list[list[str]] = []
    block: list[str] = []
    kind = ""
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        block = []
        kind = found["kind"] or kind
        if found["title"] and kind in ("failure", "error") and len(failures) < MOST_DETAILED:
            block.append(_name_of("", found["owner"], found["title"]))
            failures.append(block)
        elif found["run"] or found["none"]:
            for name, *account in failures:
                _explain(tally, tally.add(name, "failed"), "\n".join(account))
            failed = _count("Errors|Failures", found["rest"])
            skipped = _count("Skipped|Incomplete", found["rest"])
            tally.close_run_of(int(found["run"] or 0), failed, skipped)
            failures = []


def _count(labels: str, summary: str | None) -> int:
    return sum(map(int, re.findall(rf"(?:{labels}): (\d{{1,9}})", summary or "")))
