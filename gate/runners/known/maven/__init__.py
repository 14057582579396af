"""Maven, whose Surefire and Failsafe plugins write JUnit XML for each class."""

from __future__ import annotations

import re

from gate.runners.known import java
from gate.runners.results.builder import Tally, keep
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.plan import Plan
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_LEVEL = r"(?:\[[A-Z]+\] )?"
GREEN = rf"^{_LEVEL}Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$"
# One module's tests may pass, and the next module not compile.
RED = (
    rf"^{_LEVEL}Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])"
    r"|\A(?>(?s:.*?)Tests run: )(?s:.*)^\[INFO\] BUILD FAILURE$"
)
PARTIAL = r"Tests are skipped\."
LANDMARK = r"\[[A-Z]+\] Tests run: \d"
_TELLING = (
    rf"{_LEVEL}(?:Tests run: (?P<run>\d{{1,9}}), Failures: (?P<failures>\d{{1,9}}), "
    r"Errors: (?P<errors>\d{1,9}), Skipped: (?P<skipped>\d{1,9})(?:, Flakes: \d+)?$"
    r"|Tests run: .* in (?P<owner>\S+)$|(?P<failed>.+?) +(?:-- )?Time elapsed: .*<<< [A-Z]+!$)"
    r"|\[[A-Z]+\]"
)
_BROKE_OFF = r"\[INFO\] .* SKIPPED$|.*The forked VM terminated|.*There was a timeout"
_TESTING = (
    r"test|(?:prepare-)?package|(?:post-)?integration-test|verify|install|deploy"
    r"|(?:.*:)?(?:surefire|failsafe)[\w.:-]*:(?:test|integration-test)"
)
# `install` and `deploy` put the build where other projects take it from.
_BUILDING = (
    r"clean|validate|(?:test-)?compile|test|package|integration-test|verify|jacoco:.*"
    r"|(?:surefire|failsafe):.*|\w+:check"
)

OPTIONS = Vocabulary(
    variable="MAVEN_ARGS",
    bundles=False,
    valued="-f --file -s --settings -gs -P --activate-profiles -T --threads -l --log-file -t "
    "--toolchains -b --builder -D --define --color",
    shown="-B --batch-mode -q --quiet -V --show-version -X --debug -e --errors -ntp "
    "--no-transfer-progress --color -Dstyle.color",
    harmless="PATH -o --offline -U --update-snapshots -T* --threads -fae --fail-at-end -ff "
    "--fail-fast -am --also-make -f --file",
    selects="includes",
    excludes="excludes",
    filters="-Dtest -Dit.test -Dgroups -pl --projects -rf --resume-from",
    drops="-DexcludedGroups -Dsurefire.excludes",
    narrows="-DskipTests -DskipITs -Dmaven.test.skip -Dmaven.test.skip.exec -fn --fail-never "
    "-Dmaven.test.failure.ignore -N --non-recursive -Dsurefire.excludesFile",
)


def matches(args: Sequence[str]) -> bool:
    skips = any(re.fullmatch(r"-D(?:skipTests|maven\.test\.skip)(?:=true)?", e) for e in args)
    return not skips and any(re.fullmatch(_TESTING, goal) for goal in OPTIONS.parsed(args).operands)


def other_work(args: Sequence[str]) -> str:
    goals = OPTIONS.parsed(args).operands or ["its default goal"]
    return next((goal for goal in goals if not re.fullmatch(_BUILDING, goal)), "")


def instrument(plan: Plan) -> Plan:
    return plan


def default_command(folder: Folder) -> str:
    if "pom.xml" not in folder.files or not java.has_tests(folder.all_files, "maven"):
        return ""
    return f"{java.launcher(folder, 'mvn')} -B test"


def parts(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    from gate.runners.known.maven.poms import executions

    return executions(step, given, files)


def read_results(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    java.read_classes(java.reports_in(files, "maven.new/"), tally)
    printed = [line for line in lines if re.match(r"\[(?!DEBUG)|  \w+: ", line)]
    java.read_compiler_errors(printed, tally)
    if any(re.match(_BROKE_OFF, line) for line in printed):
        tally.finished = False
    if tally.seen or any(re.search(r"Tests run: \d|BUILD FAILURE", line) for line in printed):
        return
    # An extension may take a whole module from its cache, and then runs nothing for it.
    is_cached = any("(cached): surefire" in line for line in printed)
    if is_cached or not java.has_tests(tally.paths, "maven"):
        tally.go_by_status()
    elif any(re.search(r"No tests to run|Tests are skipped|BUILD SUCCESS", e) for e in printed):
        tally.end_run()


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """Each class's line comes before its failures, and each module ends with its totals."""
    telling = re.compile(_TELLING)
    owner = name = ""
    block: list[str] = []
    is_open = False
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
            continue
        if name:
            java.explain(tally, name, "\n".join(block))
        name, block = "", []
        if found["owner"]:
            owner, is_open = found["owner"], True
        elif found["failed"]:
            title = found["failed"].removeprefix(f"{owner}.").removesuffix(f"({owner})")
            name = tally.add(java.name_of(owner, title), "failed")
        elif found["run"]:
            failed, skipped = int(found["failures"]) + int(found["errors"]), int(found["skipped"])
            tally.close_run_of(int(found["run"]), failed, skipped)
            is_open = False
    tally.finished &= not is_open
