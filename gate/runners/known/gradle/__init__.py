"""Gradle, whose test tasks write JUnit XML for each class."""

from __future__ import annotations

import re

from gate.paths import joined, upwards
from gate.runners.known import java
from gate.runners.results.builder import Tally
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.plan import Plan
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

# Gradle counts its tests only when one fails, so its text never proves that one ran.
GREEN = r"^BUILD SUCCESSFUL in \d"
RED = r"^\d+ tests? completed, \d+ failed"
PARTIAL = ""
LANDMARK = r"BUILD (?:SUCCESSFUL|FAILED) in \d"
_TELLING = (
    r"(?P<owner>[\w.$]+)(?P<groups>(?: > .+?)*) > (?P<title>.+?) FAILED$"
    r"|(?P<run>\d{1,9}) tests? completed, (?P<failed>\d{1,9}) failed(?:, (?P<skipped>\d{1,9}) )?"
    r"|    (?P<cause>\S+)(?: at (?P<place>\S+:\d+))?$"
)
_TASK_LINE = r"> Task (?P<project>\S*):(?P<task>[^\s:]+)(?: (?P<state>[A-Z-]+))?$"
_TEST_TASK = (
    r"(?!compile|assemble|checkstyle|pmd|spotbugs|detekt|lint|clean|link)"
    r"(?:test|[a-z]\w*Test|allTests)"
)
_BUILDING = (
    rf"{_TEST_TASK}|clean\w*|check\w*|build|assemble\w*|compile\w*|\w*[cC]lasses|jar|\w+Check"
    r"|lint|detekt|jacoco\w+|kover\w+"
)
_BUILD_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")

OPTIONS = Vocabulary(
    bundles=False,
    valued="-p --project-dir -g --gradle-user-home -I --init-script -b --build-file -x "
    "--exclude-task --console --max-workers --warning-mode -D -P --project-prop --include-build",
    shown="-q --quiet -i --info -d --debug -w --warn -s --stacktrace --full-stacktrace --console "
    "--warning-mode --scan --no-scan",
    harmless="PATH *daemon *build-cache *configuration-cache *parallel --offline --continue "
    "--rerun --rerun-tasks --max-workers --fail-fast --refresh-dependencies -p --project-dir "
    "-Dorg.gradle.*",
    stricter="framework",
    selects="include",
    excludes="exclude",
    filters="--tests includeTestsMatching includeTags includeCategories includeGroups",
    drops="excludeTestsMatching excludeTest excludeTags excludeCategories excludeGroups",
    narrows="ignoreFailures disabled dryRun -m --test-dry-run -x=*[tT]est --exclude-task=*[tT]est",
)


def matches(args: Sequence[str]) -> bool:
    options = OPTIONS.parsed(args)
    left_out = {each.removeprefix(":") for each in options.values("-x --exclude-task")}
    tasks = {each.rpartition(":")[2] for each in options.operands} - left_out
    if "test" in left_out or "check" in left_out:
        tasks -= {"check", "build"}
    is_real = not options.has("-m --dry-run --test-dry-run")
    return is_real and any(re.fullmatch(f"{_TEST_TASK}|check|build", task) for task in tasks)


def other_work(args: Sequence[str]) -> str:
    options = OPTIONS.parsed(args)
    if options.has("--scan"):
        return "--scan"  # It sends a report of the build to a server.
    tasks = [each.rpartition(":")[2] for each in options.operands] or ["its default tasks"]
    # A `connected` task installs the tests on a device.
    return next((e for e in tasks if not re.fullmatch(f"(?!connected)(?:{_BUILDING})", e)), "")


def instrument(plan: Plan) -> Plan:
    return plan


def default_command(folder: Folder) -> str:
    files = folder.all_files
    if set(_BUILD_FILES).isdisjoint(folder.files) or not java.has_tests(files, "gradle"):
        return ""
    # A module of Kotlin Multiplatform has no task called `test`.
    sources = {"test": r"(?:^|/)src/test/", "jvmTest": r"(?:^|/)src/(?:common|jvm)Test/"}
    tasks = [task for task, sign in sources.items() if any(re.search(sign, e) for e in files)]
    return f"{java.launcher(folder, 'gradle')} {' '.join(tasks) or 'check'}"


def parts(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    from gate.runners.known.gradle.build_scripts import test_tasks

    return test_tasks(step, given, files)


def read_results(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """An old report counts if its task is up to date, since Gradle has then checked that file."""
    printed = [
        line for line in lines if re.match(r"> Task |BUILD |FAILURE: | +\w+: |.*\.java:", line)
    ]
    tasks = [found for line in printed if (found := re.match(_TASK_LINE, line))]
    current = {(e["project"], e["task"]) for e in tasks if e["state"] == "UP-TO-DATE"}
    has_failed = any(line.startswith(("BUILD FAILED", "FAILURE: ")) for line in printed)
    reports, old = java.reports_in(files, "gradle.new/"), java.reports_in(files, "old/gradle/")
    unclaimed, unplaced = set(), set(current)
    for path, content in old.items():
        module, _, rest = f"/{path}".rpartition("/build/test-results/")
        task = rest.partition("/")[0]
        if owners := [e for e in current if e[1] == task and _is_at(e[0], module[1:], tally)]:
            reports[path] = content
            unplaced.difference_update(owners)
        else:
            unclaimed.add(task)
    java.read_classes(reports, tally)
    java.read_compiler_errors(printed, tally)
    if has_failed:
        # Gradle starts no more tasks after one has failed.
        tally.finished &= len({_source_set(e) for e in tally.paths} - {""}) <= 1
    elif unclaimed and (not tasks or any(task in unclaimed for _, task in unplaced)):
        tally.go_by_status()  # With `--quiet`, or a project in a folder of another name.
    elif not tally.seen:
        ran = (each["task"] for each in tasks if each["state"] not in ("NO-SOURCE", "SKIPPED"))
        may_have_run = not tasks or any(re.fullmatch(_TEST_TASK, task) for task in ran)
        if may_have_run or not java.has_tests(tally.paths, "gradle"):
            tally.go_by_status()  # The build may keep its reports elsewhere, or write none.
        else:
            tally.end_run()


def _source_set(path: str) -> str:
    found = re.match(r"(?:.*/)?src/\w+/", path) if java.has_tests([path], "gradle") else None
    return found[0] if found else ""


def _is_at(project: str, folder: str, tally: Tally) -> bool:
    """Whether a project, such as `:libs:core`, has this folder, going by Gradle's convention."""
    if project:
        return f"/{folder}".endswith(project.replace(":", "/"))
    marks = (joined(up, name) for up in upwards(folder) for name in _BUILD_FILES[:2])
    nearest = next((path for path in marks if path in tally.paths), joined(folder, "_"))
    return nearest.rpartition("/")[0] == folder


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling = re.compile(_TELLING)
    name = ""
    for line in lines:
        found = telling.match(line) if line.count(" > ") < 10 else None
        if not found:
            name = ""
        elif found["title"]:
            name = tally.add(java.name_of(found["owner"], found["title"]), "failed")
        elif found["cause"]:
            tally.explain(name, found["place"] or "", found["cause"])
        else:
            failed, skipped = int(found["failed"]), int(found["skipped"] or 0)
            tally.close_run_of(int(found["run"]), failed, skipped)
