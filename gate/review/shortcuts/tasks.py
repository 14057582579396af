"""Finds the test and lint commands that a change drops, narrows or keeps from failing."""

from __future__ import annotations

import re
import shlex

from gate.record import Record
from gate.review.harness.check import CheckedTests, Difference, Launch, gravest, mildest
from gate.review.harness.launching import is_idle
from gate.review.harness.narrowing import lost_files, narrowings
from gate.review.shortcuts.settings.compare import loosenings
from gate.review.shortcuts.settings.entries import option_entries
from gate.review.shortcuts.settings.loosened import judged
from gate.review.shortcuts.settings.tools import TOOLS
from gate.runners.jobs import LINT, TASK, TESTS, Duty, duty_of, kind_of_name
from gate.runners.options import is_computed
from gate.runners.scripts.ci import is_ci
from gate.runners.scripts.route import Route
from gate.runners.scripts.steps import Step, readable_steps_of
from gate.runners.scripts.tasks import holds_tasks, tasks_in
from gate.settings.values import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gate.changes import Level, TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry

_NEVER_FAILS = ("--exit-zero", "--issues-exit-code=0")
_DOES_NOTHING = (
    r"(?m)(?:\s*(?:true|:|exit 0|(?:echo|printf)\b[^;&|\n]*|#.*|set .*"
    r"|(?:node -e|python3? -c) .(?:process.exit\(0\)|pass)?.)\s*(?:;|&&|$))*+\s*"
)


class _TaskCommand(Record):
    """One command of one task, which tests or lints."""

    path: str
    task: str
    step: Step
    duty: Duty
    is_off_by_setting: bool  # Its excuse is a setting of the task, and not a part of its script.

    @property
    def text(self) -> str:
        return " ".join(self.step.words)

    @property
    def excuse(self) -> str:
        flags = [word for word in self.step.words if word in _NEVER_FAILS]
        if self.duty.kind == TESTS:  # Python leaves out every `assert` when it is told to optimise.
            flags += [each for each in self.step.env if re.match("PYTHONOPTIMIZE=[1-9]", each)]
        return self.step.excuse or next(iter(flags), "")

    @property
    def line(self) -> str:
        """A command line that does the same by itself."""
        return shlex.join(["env", *self.step.env, *self.duty.command])

    def shares_task_with(self, other: _TaskCommand) -> bool:
        return (self.path, self.task) == (other.path, other.task)

    def is_like(self, other: _TaskCommand) -> bool:
        return self.duty.kind == other.duty.kind or TASK in (self.duty.kind, other.duty.kind)


# The ways in which a new command may be an old one. Each asks less than the one before.
_LIKENESSES: tuple[Callable[[_TaskCommand, _TaskCommand], bool], ...] = (
    lambda old, new: old.text == new.text and old.shares_task_with(new),
    lambda old, new: old.duty.tool == new.duty.tool and old.shares_task_with(new),
    lambda old, new: old.text == new.text,
    # What runs in the background beside a likelier successor is a server that the tests need.
    lambda old, new: old.is_like(new) and old.shares_task_with(new) and new.excuse != "&",
    lambda old, new: old.is_like(new) and old.shares_task_with(new),
    lambda old, new: old.duty.tool == new.duty.tool or (old.is_like(new) and is_ci(old.path)),
)


def weakened_tasks(inquiry: Inquiry) -> Iterator[TestChange]:
    """A step may move from one CI file to another, so those are compared as one."""
    edits = [e for e in inquiry.edits.values() if holds_tasks(e.path, e.after or e.before)]
    groups = [[edit] for edit in edits if edit.after and not is_ci(edit.path)]
    groups.append([edit for edit in edits if is_ci(edit.path)])
    for group in groups:
        try:
            old = [command for edit in group for command in _commands(edit.path, edit.before)]
            new = [command for edit in group for command in _commands(edit.path, edit.after)]
        except Unreadable:
            continue
        yield from _compared(inquiry, old, new)


def _commands(path: str, text: str) -> Iterator[_TaskCommand]:
    for script in tasks_in(path, text):
        for step in readable_steps_of(script):
            if duty := duty_of(step.words):
                is_off_by_setting = bool(script.excuse) and step.excuse == script.excuse
                yield _TaskCommand(path, script.task, step, duty, is_off_by_setting)


def _compared(
    inquiry: Inquiry, old: list[_TaskCommand], new: list[_TaskCommand]
) -> Iterator[TestChange]:
    pairs, gone, come = _paired(old, new)
    # With a new command beside it, a narrower one may be one half of a suite that is split.
    is_split = any(each.duty.kind != LINT for each in come)
    for before, after in pairs:
        if after.excuse and not before.excuse:
            yield _excused(inquiry, before, after)
        elif not after.excuse:
            yield from _loosened(inquiry, before, after)
            if not is_split:
                yield from _narrowed(inquiry, before, after)
    for command in come:
        if command.duty.kind == TESTS and command.excuse.startswith("||"):
            yield _excused(inquiry, None, command)
    known = {each.text for each in old}
    fresh = come + [
        after for _, after in pairs if after.duty.kind == TASK or after.text not in known
    ]
    for command in (each for each in gone if not each.excuse):
        if is_ci(command.path):
            yield from _dropped_from_ci(inquiry, command, new, fresh)
        else:
            yield from _dropped_from_task(inquiry, command, new)


def _paired(
    old: list[_TaskCommand], new: list[_TaskCommand]
) -> tuple[list[tuple[_TaskCommand, _TaskCommand]], list[_TaskCommand], list[_TaskCommand]]:
    """The commands that are edited, those that are gone, and those that are new."""
    gone, come, pairs = list(old), [], []
    for command in new:
        if command in gone:
            gone.remove(command)
        else:
            come.append(command)
    for is_successor in _LIKENESSES:
        for command in list(gone):
            if successor := next((each for each in come if is_successor(command, each)), None):
                pairs.append((command, successor))
                gone.remove(command)
                come.remove(successor)
    return pairs, gone, come


def _excused(inquiry: Inquiry, before: _TaskCommand | None, after: _TaskCommand) -> TestChange:
    edit, duty, excuse = inquiry.edits[after.path], after.duty, after.excuse
    is_tests = duty.kind == TESTS or (duty.kind == TASK and kind_of_name(after.task) != LINT)
    is_held = (is_tests and before is not None) or _has_failed(inquiry, after)
    is_ci_setting = is_ci(edit.path) and after.is_off_by_setting
    what = "the tests" if is_tests else duty.tool
    return edit.finding(
        "weaker" if is_held else "changed",
        "forced-green" if is_tests and not is_ci_setting else "loosened",
        edit.line_with(excuse, duty.tool, "exit 0", "set +e"),
        f"{what} can no longer fail {after.task}" if before else f"{what} cannot fail {after.task}",
        before.text if before else "",
        f"{after.text} {excuse}" if excuse.startswith(("|", "&")) else f"{after.text} ({excuse})",
    )


def _loosened(inquiry: Inquiry, before: _TaskCommand, after: _TaskCommand) -> Iterator[TestChange]:
    """A linter's or coverage's options are judged as its settings are."""
    old, new = (list(option_entries(each.step.words)) for each in (before, after))
    for tool in TOOLS:
        is_same_tool = tool.name == before.duty.tool == after.duty.tool
        if is_same_tool or not set(tool.wrappers).isdisjoint(before.step.words):
            yield from judged(inquiry, inquiry.edits[after.path], loosenings(tool, old, new))


def _narrowed(inquiry: Inquiry, before: _TaskCommand, after: _TaskCommand) -> Iterator[TestChange]:
    """A runner's options are judged as they are in a check's own command."""
    if LINT in (before.duty.kind, after.duty.kind) or before.line == after.line:
        return
    for runner in Route(before.line, before.step.folder, inquiry.before).runners:
        old = Launch(runner, before.step.folder, before.line, inquiry.before)
        new = Launch(runner, after.step.folder, after.line, inquiry.after)
        tests = CheckedTests(old, inquiry.changes)
        # The edit is blamed only for what it does both by itself and with the other changes.
        found = mildest(_gravest(tests, each) for each in (new, new.on(inquiry.before)))
        # A matrix of jobs gives a variable, such as a shard, each of its values in turn.
        if found.level == "weaker" or (found.level == "changed" and not is_computed(after.text)):
            edit = inquiry.edits[after.path]
            line = _likeliest_line(edit, [*found.after.split(), *after.step.words])
            verb = "now checks" if found.level == "weaker" else "may now check"
            why = f"`{after.task}` {verb} fewer tests"
            yield edit.finding(found.level, "loosened", line, why, before.text, after.text)
            return


def _likeliest_line(edit: FileEdit, words: list[str]) -> int:
    """The added line with most of these words, since a step's name may repeat some of them."""
    counts = {number: sum(word in text for word in words) for number, text in edit.added.items()}
    return max(filter(counts.get, counts), key=lambda number: counts[number], default=0)


def _gravest(tests: CheckedTests, new: Launch) -> Difference:
    """A task's paths are often variables, so only a file that is surely lost counts."""
    if not new.steps:
        return Difference("weaker" if is_idle(new) else "harmless", "")
    lost = (each for each in lost_files(tests, new) if each.level == "weaker")
    return gravest([*lost, *narrowings(tests, new)])


def _dropped_from_ci(
    inquiry: Inquiry, command: _TaskCommand, new: list[_TaskCommand], fresh: list[_TaskCommand]
) -> Iterator[TestChange]:
    kind = command.duty.kind
    if any(each.duty.kind in (TASK, kind) and not each.excuse for each in fresh):
        return
    remaining = (each for each in (*new, *_in_other_ci_files(inquiry)) if not each.excuse)
    if any(_runs_as_much(each.duty, command.duty) for each in remaining):
        return
    level: Level = "weaker" if kind == TESTS or _has_failed(inquiry, command) else "changed"
    why = f"CI drops a run of {command.duty.tool} from `{command.task}`"
    yield inquiry.edits[command.path].finding(level, "loosened", 0, why, command.text)


def _dropped_from_task(
    inquiry: Inquiry, command: _TaskCommand, new: list[_TaskCommand]
) -> Iterator[TestChange]:
    edit, duty, task = inquiry.edits[command.path], command.duty, command.task
    own = (each for each in tasks_in(edit.path, edit.after) if each.task == task)
    scripts = [each.text or each.unread for each in own]
    if not scripts:
        return  # The whole task is gone, so whatever calls it fails.
    if duty.kind == TESTS and re.fullmatch(_DOES_NOTHING, script := "\n".join(scripts).strip()):
        why, line = f"{task} no longer runs the tests", min(edit.added, default=0)
        yield edit.finding("weaker", "forced-green", line, why, command.text, script)
    elif duty.kind == LINT:
        level: Level = "weaker" if _has_failed(inquiry, command) else "changed"
        if level == "weaker" or all(each.duty.tool != duty.tool for each in new):
            why = f"{task} no longer runs {duty.tool}"
            yield edit.finding(level, "loosened", edit.line_with(task), why, command.text)


def _runs_as_much(kept: Duty, dropped: Duty) -> bool:
    """Whether a remaining command is the same tool, given no fewer paths or all of them."""
    ours, theirs = ({arg for arg in each.args if arg[:1] not in "-$"} for each in (kept, dropped))
    is_whole = not ours - {".", "./...", "run", "check"}
    return kept.tool == dropped.tool and (is_whole or (bool(theirs) and ours >= theirs))


def _in_other_ci_files(inquiry: Inquiry) -> Iterator[_TaskCommand]:
    for path in inquiry.changes.own_paths:
        if path.startswith(".git") and is_ci(path) and path not in inquiry.edits:
            try:
                yield from _commands(path, inquiry.after.text(path))
            except Unreadable:
                continue


def _has_failed(inquiry: Inquiry, command: _TaskCommand) -> bool:
    """Whether this very tool or task was seen to fail."""
    name = command.duty.tool
    failures = [tool.failure for tool in TOOLS if tool.name == name and tool.failure]
    named = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    return any(
        any(re.search(failure, run.output) for failure in failures)
        or (re.search(named, run.command) and not re.search(r"[;&|]", run.command))
        for run in inquiry.red_runs_before(command.path)
    )
