"""Says what a change to a file does to a check's harness: which tests run, and how they count."""

from __future__ import annotations

from gate.changes import TestChange
from gate.paths import joined
from gate.review.change_set import ChangeSet
from gate.review.harness.check import CheckedTests, Difference, Launch, mildest
from gate.review.harness.launching import gravest_difference, npm_differences
from gate.runners.table import RUNNERS
from gate.settings.formats import format_of
from gate.settings.values import Unreadable
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import FileChange, Harness, ProjectFiles
    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import Mode


def harness_changes(edit: FileEdit, changes: ChangeSet, harness: Harness) -> list[TestChange]:
    """For review: `weaker` for a narrower harness, and nothing for one that is surely as good."""
    return [
        edit.finding(each.level, "harness", _line(edit, each), each.why, each.before, each.after)
        for each in _differences(edit, _checked_tests(changes, harness, "review"))
        if each.level != "harmless"
    ]


def harness_change(change: FileChange, project: ProjectFiles, harness: Harness, mode: Mode) -> str:
    """For the strict modes: a clause that says how the change steers the check, or ""."""
    changes = ChangeSet([change], project)
    edit = changes.edits.get(change.path)
    found = _differences(edit, _checked_tests(changes, harness, mode)) if edit else []
    return one_line(found[0].why) if found else ""


def is_build_file(edit: FileEdit, changes: ChangeSet, harness: Harness) -> bool:
    """Whether the check's build reads the file. A sample project among the tests has others."""
    row = RUNNERS[harness.runner]
    if not (row.builds_members and row.is_config(edit.path)):
        return False
    tests = _checked_tests(changes, harness, "review")
    _differences(edit, tests)
    return edit.path in tests.launch.files.consulted


def _checked_tests(changes: ChangeSet, harness: Harness, mode: Mode) -> CheckedTests:
    launch = Launch(harness.runner, joined(harness.cwd), harness.command, changes.before)
    return CheckedTests(launch, changes, mode)


def _differences(edit: FileEdit, tests: CheckedTests) -> list[Difference]:
    try:
        return [*_of_runs(edit, tests), *npm_differences(edit, tests), *_of_language(edit, tests)]
    except Unreadable:
        return [Difference("changed", "it no longer parses, so its test settings cannot be read")]


def _of_language(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    """A language may have a module here, for what steers its runners other than their options."""
    if module := RUNNERS[tests.runner].language.module_in("gate.review.harness"):
        yield from module.differences(edit, tests)


def _of_runs(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    old = tests.launch
    if not old.runs or edit.path not in old.files.consulted:
        return
    if format_of(edit.path) not in ("", "code"):
        edit.settings()  # raises if the edit breaks the file
    with_edit = old.on(ChangeSet([edit.change], tests.changes.before).after)
    subject = _subject(edit.path, old, with_edit)
    if not subject:
        return
    found = Difference("changed", "")
    if tests.mode == "review":
        # The edit is blamed only for what it does both by itself and with the other changes.
        launches = (old.on(tests.changes.after), with_edit)
        found = mildest(gravest_difference(tests, each) for each in launches)
    yield found.but(why=": ".join(filter(None, [f"it changes {subject}", found.why])))


def _subject(path: str, old: Launch, new: Launch) -> str:
    """Words for what the edit to a file changes, or "" if the check runs as it did."""
    was, now = _scripts(old), _scripts(new)
    if changed := [key for key in was | now if was.get(key) != now.get(key)]:
        return next((name for file, name in changed if file == path), "which scripts run")
    # A new module takes nothing from those that were there.
    parts = {run.part for run in old.runs}
    if [run.settings for run in old.runs] == [e.settings for e in new.runs if e.part in parts]:
        return ""
    titles = (run.files[path] for run in (*new.runs, *old.runs) if path in run.files)
    return next(titles, f"which settings {old.runner} reads")


def _scripts(launch: Launch) -> dict[tuple[str, str], list[object]]:
    """What each script says, without its comments and layout."""
    found: dict[tuple[str, str], list[object]] = {}
    for script in launch.route.scripts:
        lines = f"{script.text}\n{script.settings}".splitlines()
        words = [line.split() for line in lines if line.strip()[:1] not in ("", "#")]
        shebang = lines[0] if script.text.startswith("#!") else ""
        said = found.setdefault((script.path, script.name), [])
        if words:
            place = (script.folder, script.env, script.options)
            said.append((words, script.excuse, script.may_not_run, shebang, place))
    return found


def _line(edit: FileEdit, found: Difference) -> int:
    """The new line that shows the difference, or else the first line that changed."""
    old, new = edit.before.splitlines(), edit.after.splitlines()
    for lines, others in ((new, set(old)), (old, set(new))):
        if fresh := [number for number, line in enumerate(lines, 1) if line not in others]:
            word = (found.after or found.before).rpartition(" ")[2]
            return next((number for number in fresh if word in lines[number - 1]), fresh[0])
    return 0
