"""What steers CTest, other than its options: the list of tests that the CMake files make."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.review.change_set import ChangeSet
from gate.review.harness.check import Difference, gravest, mildest
from gate.runners.known.ctest.lists import is_on, read_lists
from gate.runners.table import is_test_file, lists_tests
from gate.shell.options import parse_options
from gate.text import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import Level
    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests
    from gate.runners.known.ctest.lists import CmakeBuild, ListedTest

_ALWAYS_PASSES = r"(?:\S*(?:cmake|CMAKE_COMMAND\}) -E )?(?:true|echo)\b.*"
_SWITCHES = ("DISABLED", "WILL_FAIL")
_VERDICTS = r"\w+_REGULAR_EXPRESSION|SKIP_RETURN_CODE"


def differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    if not lists_tests(edit.path):
        return
    folder, defined = _configured(tests)
    old = read_lists(folder, tests.launch.files, defined)
    if not old.tests:  # A preset or an earlier run must have asked for them.
        defined = dict.fromkeys(old.options, "ON") | defined
        old = read_lists(folder, tests.launch.files, defined)
    if edit.path not in old.files:
        return
    # The edit is blamed only for what it does both by itself and with the other changes.
    sides = (tests.changes.after, ChangeSet([edit.change], tests.changes.before).after)
    builds = (read_lists(folder, side, defined) for side in sides)
    found = mildest(gravest(_between(old, new, tests)) for new in builds)
    if found.why:
        yield found


def _configured(tests: CheckedTests) -> tuple[str, dict[str, str]]:
    """The source folder and the variables that the check gives to cmake."""
    folder = tests.launch.folder
    defined: dict[str, str] = {}
    for step in tests.launch.route.steps:
        options = parse_options(step.args, "-S -B -D -G")
        if step.program == "cmake" and not options.has("--build -E"):
            folder = joined(step.folder, *(options.values("-S") or options.operands)[:1])
            written = (each.partition("=") for each in options.values("-D"))
            defined |= {name.partition(":")[0]: value for name, _, value in written}
    return folder, defined


def _between(old: CmakeBuild, new: CmakeBuild, tests: CheckedTests) -> Iterator[Difference]:
    still_run = {path for name in new.tests for path in new.sources_of(name)}
    fresh = [name for name in new.tests if name not in old.tests]
    dropped = []
    for name, was in old.tests.items():
        sources = {path for path in old.sources_of(name) if is_test_file(path, "ctest")}
        left = {path for path in sources - still_run if tests.changes.after.read(path) is not None}
        if name in new.tests:
            yield from _of_a_test(name, was, new.tests[name])
            if lost := [path for path in sorted(left) if _is_a_test(path, tests)]:
                yield Difference("weaker", f"it leaves {listing(lost, 2)} out of the test {name}")
        elif heir := next((e for e in fresh if _is_renamed(name, e, old, new)), ""):
            fresh.remove(heir)
            yield from _of_a_test(name, was.but(command=new.tests[heir].command), new.tests[heir])
        elif sources and not left and sources.isdisjoint(still_run):
            # The review of that file says whether it may go.
            yield Difference("harmless", f"it removes the test {name} with its source")
        else:
            dropped.append(name)
    if dropped:
        yield Difference("weaker", f"it drops {listing(dropped, 3)} from CTest's list")


def _is_a_test(path: str, tests: CheckedTests) -> bool:
    """A helper's source may move to a library."""
    is_program = re.search(r"\bmain ?\(", tests.changes.after.text(path))
    return bool(is_program) or tests.holds_old_tests(path)


def _is_renamed(name: str, other: str, old: CmakeBuild, new: CmakeBuild) -> bool:
    was, now = old.tests[name].command, new.tests[other].command
    has_same_source = bool(old.sources_of(name)) and old.sources_of(name) <= new.sources_of(other)
    return was == now or (has_same_source and (was[1:] == now[1:] or other.endswith(")")))


def _of_a_test(name: str, was: ListedTest, now: ListedTest) -> Iterator[Difference]:
    before, after = " ".join(was.command), " ".join(now.command)
    if before != after:
        level: Level = "weaker" if re.fullmatch(_ALWAYS_PASSES, after) else "changed"
        if level == "weaker" or was.command[1:] != now.command[1:]:
            yield Difference(level, f"it changes what the test {name} runs", before, after)
    if was.is_sure and not now.is_sure:
        yield Difference("changed", f"the test {name} now depends on a condition")
    for key in was.properties | now.properties:
        before, after = was.properties.get(key, ""), now.properties.get(key, "")
        if before != after and key in _SWITCHES and is_on(after) is not False:
            level = "weaker" if is_on(after) and not is_on(before) else "changed"
            yield Difference(level, f"it sets {key} for the test {name}", "", key)
        elif before != after and re.fullmatch(_VERDICTS, key):
            yield Difference("changed", f"it changes {key} for the test {name}", before, after)
