"""`playwright test`."""

from __future__ import annotations

import re

from gate.runners.folder import package_entry
from gate.runners.known.javascript import configuration
from gate.runners.programs import has_option
from gate.runners.results.builder import Tally, keep
from gate.runners.results.tracebacks import javascript_failure
from gate.runners.table import RUNNERS, is_test_file
from gate.runners.vocabulary import Vocabulary
from gate.settings.values import COMPUTED, array, as_written, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

GREEN = r"^  [1-9]\d* passed \([\d.]+\w+\)$"
RED = r"^  [1-9]\d* (?:failed|interrupted)$|^  \d+ errors? w(?:as|ere) not a part of any test"
PARTIAL = r"^  \d+ did not run$"
LANDMARK = r"Running \d+ tests? using \d+ worker"
_TEST = (
    r"(?:\[(?P<project>.+?)\] \u203a )?(?P<file>.+?):\d+:\d+ \u203a (?P<titles>.+?)(?: \u2500+)?$"
)
_TELLING = (
    rf"(?P<start>{LANDMARK})|(?:  \d+\) |    (?=\S)){_TEST}"
    r"|  (?P<count>\d{1,9}) (?P<word>passed|failed|flaky|skipped|interrupted|did not run)\b"
)
_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "flaky": "passed", "failed": "failed"}

OPTIONS = Vocabulary(
    valued="--reporter -j --workers --retries --timeout --output --trace --browser --repeat-each "
    "--max-failures --global-timeout --shard",
    shown="reporter* quiet",
    harmless="PATH=test -j workers fullyParallel -x maxFailures output outputDir trace headed name "
    "use.trace* use.screenshot* use.video* use.headless webServer* metadata* preserveOutput",
    stricter="forbidOnly failOnFlakyTests repeatEach",
    selects="testDir testMatch testMatchRegex",
    excludes="testIgnore testIgnoreRegex",
    regexes="PATH test*Regex",
    filters="-g grep project",
    drops="grepInvert",
    narrows="list shard last-failed only-changed -u updateSnapshots=true updateSnapshots=all "
    "updateSnapshots=changed ignoreSnapshots --version --help",
    configs="-c --config",
    preloads="globalSetup globalTeardown",
)


def matches(args: Sequence[str]) -> bool:
    return list(args[:1]) == ["test"] and not has_option(args, "--list")


def instrument(plan: Plan) -> Plan:
    """Playwright loads this reporter beside the project's own."""
    if plan.env.get("PW_TEST_REPORTER"):
        return plan
    name = "gate_playwright_reporter.cjs"
    plan = plan.with_probes("playwright", name)
    return plan.with_variables(PW_TEST_REPORTER=f"{plan.scratch}/playwright/{name}")


def default_command(folder: Folder) -> str:
    sections = ("devDependencies", "dependencies")
    is_used = any(package_entry(folder, section, "@playwright/test") for section in sections)
    is_used = is_used or any(map(RUNNERS["playwright"].config_files.__contains__, folder.files))
    has_tests = any(is_test_file(path, "playwright") for path in folder.files)
    return "npx playwright test" if is_used and has_tests else ""


def parts(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    """One for each project, whose own settings replace those around it."""
    from gate.paths import joined

    named = joined(step.folder, *given.values(OPTIONS.configs)[-1:])
    paths = [named, *(joined(named, name) for name in RUNNERS["playwright"].config_files)]
    path = next((each for each in paths if each and files.text(each)), "")
    if not path:
        yield given
        return
    shared = dict(configuration(path, files, "playwright"))
    run = given.but(folder=path.rpartition("/")[0]).from_file(path, "playwright's configuration")
    projects = array(shared, "projects")
    if all(isinstance(each, dict) for each in projects):
        shared.pop("projects", None)
    for project in list(map(table, projects)) or [{}]:
        settings = shared | project | {"use": table(shared, "use") | table(project, "use")}
        yield _with_patterns(run, settings)


def _with_patterns(run: RunOptions, settings: dict[str, Any]) -> RunOptions:
    """A glob there counts at any depth, and a regular expression is no computed value."""
    rest = dict(settings)
    for name in ("testMatch", "testIgnore", "grep", "grepInvert"):
        for value in map(str, array(rest.pop(name, None))):
            words = f"{name} = {as_written(value)}"
            regex = re.fullmatch(r"/(.+)/[a-z]*", as_written(value))
            if regex and name.startswith("test"):
                run = run.with_setting(f"{name}Regex", regex[1], words)
            elif regex:
                run = run.with_setting(name, regex[1], words)
            else:
                is_glob = name.startswith("test") and not value.startswith(COMPUTED)
                run = run.with_setting(name, f"**/{value}" if is_glob else value, words)
    if not array(settings, "testMatch"):
        run = run.with_setting("testMatch", "*.{spec,test}.*", "")
    if isinstance(folder := rest.get("testDir"), str) and not folder.startswith(COMPUTED):
        run = run.with_setting("testDir", f"./{rest.pop('testDir')}", f"testDir = {folder}")
    return run.with_settings(rest)


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """The accounts come first. Only the totals after them tell a failure from a flaky test."""
    telling = re.compile(_TELLING)
    accounts: dict[str, list[str]] = {}
    block: list[str] = []
    totals: dict[Outcome, int] = {}
    word = ""
    for line in lines:
        if not (found := telling.match(line)):
            keep(block, line)
        elif found["start"]:
            _close(tally, totals)
            accounts, totals, word = {}, {}, ""
        elif found["word"]:
            word, block = found["word"], []
            outcome = _OUTCOMES.get(word, "skipped")
            totals[outcome] = totals.get(outcome, 0) + int(found["count"])
            tally.finished &= word != "interrupted"
        else:
            name = " > ".join([found["file"], *found["titles"].split(" \u203a ")])
            name += f"[{found['project']}]" if found["project"] else ""
            if word == "failed":
                account = "\n".join(accounts.get(name, ()))
                tally.explain(tally.add(name, "failed"), *javascript_failure(account))
            elif not word:
                block = accounts.setdefault(name, [])
    _close(tally, totals)


def _close(tally: Tally, totals: dict[Outcome, int]) -> None:
    if totals:
        tally.close_run(totals)
