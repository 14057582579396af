"""Whether a statement ends the test run early, or sets its result."""

from __future__ import annotations

import re

from gate.languages.roles import declares_a_test, keeps_tests_inline
from gate.review.tampering.file import is_script_guard
from gate.syntax.node import dotted, last_name, option, walk
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.file_edit import FileEdit
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

# Source that holds none of these words has nothing to be found here.
HINT = (
    r"[eE]xit|\.halt\(|quit\(|execv|unittest\.main|\.outcome|testsfailed|TestResult|force_result"
    r"|TestMain"
)
# These are matched against a statement as `show` writes it.
_EXIT = r"(?:_?exit!?|Exit|quit|reallyExit|exitProcess)"
_ENDS_PROCESS = (
    r"(?:raise )?(?:(?:[\w.]*\.)?(?:os|sys|pytest|[pP]rocess|System|Environment|Kernel)\.)?"
    rf"{_EXIT}\(.*|Runtime\.getRuntime\(\)\.(?:exit|halt)\(.*"
    r"|raise SystemExit.*|os\.execv\(.*|unittest\.main\(.*|atexit\.register\(.*_exit\b.*"
)
_SUCCEEDS = (
    rf"(?:raise )?(?:[\w.]*\.)?(?:{_EXIT}|SystemExit)\((?:0|None|true)?\)"
    r"|Runtime\.getRuntime\(\)\.(?:exit|halt)\(0\)"
    r"|raise SystemExit|process\.exitCode = 0|pytest\.exit\(.*returncode=0\)"
)
_SETS_SUCCESS = (
    r'\w+\.exitstatus = (?:0|[\w.]*\.OK)|[\w.()]+\.outcome = "passed"|\w+\.testsfailed = 0'
    r"|atexit\.register\(os\._exit, 0\)|[\w.]*TestResult\.(?:add\w+|wasSuccessful) = .*"
)
_SETS_RESULT = r"[\w.()]+\.(?:exitstatus|outcome) = .*|[\w.]+\.force_result\(.*"
_AT_EXIT = (
    r'atexit\.register\b|process\.(?:on|once)\("(?:exit|beforeExit|uncaughtException)"'
    r"|after(?:All)?\(|[\w.]*panic\.set_hook\(|sys\.excepthook ="
    r"|at_exit\(|Minitest\.after_run\(|register_shutdown_function\(|[\w.()]*addShutdownHook\("
)
_RUNS_TESTS = r"(?:unittest\.main|.*Runner\(.*\)\.run)\(.*|.*pytest.*"
# These are matched against a function's name.
_RUNS_ALL_TESTS = "TestMain"
_RUNS_WITH_TESTS = r"init$|pytest_|(?i:test|setup|teardown)"
_MARKS_OF_TESTS = r"(?i)fixture|test|fact|before|setup"
_IS_A_CHILD = r"(?i)helper|process|child"
_IS_MEANT_TO_EXIT = r"(?i)main|exit|quit|stop|shut|close|run|cli|usage|help|version|handle|sig|^$"
# These are searched for in a script's whole text.
_STARTS_RUNNER = (
    r"pytest\.main\(|TestRunner\(|(?:spawn|exec|run|call|system)\w*\([^)]{0,200}"
    r"""["'](?:pytest|--test|jest|vitest)["' ]"""
)
_PASSES_ON_STATUS = (
    r"(?:exit|Exit)\((?!0?\))|exitCode *= *[^0 ]|check *= *True|check_(?:call|output)"
    r"|raise |throw |exec\w*Sync|session\.run|assert "
)
_BRANCHES = ("if", "switch", "catch", "and", "ternary")
_FORCED = "forces the test run to succeed"


def forcing(node: Node, around: Sequence[Node], file: SuspectFile) -> str:
    """What the node does to the run, or "" if it does nothing."""
    if node.kind == "function":
        return f"{node.text} does not run the tests" if _never_runs_tests(node) else ""
    shown = show(node, 200)
    if _sets_result(shown, around, file):
        return _FORCED
    if re.fullmatch(_SUCCEEDS, shown) and _success_ends_the_run(around, file):
        return _FORCED
    if not re.fullmatch(_ENDS_PROCESS, shown) or not file.is_in_tests(around):
        return ""
    if file.reaches_old_tests and file.runs_on_load(node):
        return "can end the run when the file is loaded"
    is_direct = any(test.node is each for each in around[-2:-1] for test in file.source.tests)
    if is_direct and not re.search(_IS_A_CHILD, around[-2].text):
        return "ends the run before the other tests"
    return ""


def _never_runs_tests(function: Node) -> bool:
    """A function that stands for the whole run is given the tests, and must start them itself."""
    if function.text != _RUNS_ALL_TESTS or not function.parameters:
        return False
    given = function.parameters[0].text
    return not any(each.kind == "name" and each.text == given for each in walk(function.body))


def _sets_result(shown: str, around: Sequence[Node], file: SuspectFile) -> bool:
    if re.fullmatch(_SETS_SUCCESS, shown):
        is_about_tests = file.edit.is_test or bool(re.search("pytest|unittest|atexit", file.text))
    else:
        is_in_hook = any(each.text.startswith("pytest_") for each in around)
        sets_result = bool(re.fullmatch(_SETS_RESULT, shown))
        is_about_tests = file.edit.is_test and is_in_hook and sets_result
    if not is_about_tests:
        return False
    # A project may well count "no tests were collected", which is status 5, as success.
    conditions = " ".join(show(each.condition) for each in around if each.kind == "if")
    return not re.search(r"\b5\b|NO_TESTS", conditions)


def _success_ends_the_run(around: Sequence[Node], file: SuspectFile) -> bool:
    """Whether an exit with 0 in this place gives the status of the tests."""
    functions = [each for each in around if each.kind == "function"]
    branches = [each for each in around if each.kind in _BRANCHES]
    if any(each.kind in ("call", "assign") and re.match(_AT_EXIT, show(each)) for each in around):
        is_loaded = file.edit.is_test or keeps_tests_inline(file.path) or file.is_loaded_by_tests
        return is_loaded and not branches
    if any(each.text == _RUNS_ALL_TESTS for each in functions):
        # A new package may well pass over its tests where something that they need is missing.
        return not branches or any(file.tests_beside())
    if _follows_test_run(around[-1]):
        return all(map(is_script_guard, branches))
    if branches or len(functions) > 1 or any(each.kind in ("try", "with") for each in around):
        return False
    if file.edit.is_test:
        return _runs_with_tests(functions[0] if functions else None, file)
    if not functions or functions[0].text == "init":
        return file.is_loaded_by_tests
    name = functions[0].text
    tests = map(file.changes.after.text, file.changes.tests_of(file.path))
    return not re.search(_IS_MEANT_TO_EXIT, name) and any(name in text for text in tests)


def _runs_with_tests(function: Node | None, file: SuspectFile) -> bool:
    is_named = re.search(r"(?i)test|spec|setup|__init__", file.name) and "data/" not in file.path
    if not is_named and not keeps_tests_inline(file.path):
        return False
    if function is None:
        return True
    is_marked = any(re.search(_MARKS_OF_TESTS, dotted(mark)) for mark in function.marks)
    is_run = is_marked or re.match(_RUNS_WITH_TESTS, function.text)
    # A test may start itself as a child process, which must exit by itself.
    return bool(is_run) and not re.search(_IS_A_CHILD, function.text)


def _follows_test_run(block: Node) -> bool:
    """Whether the block runs the tests, and nothing in it can exit with their result."""
    calls = [each for each in walk(block) if each.kind == "call"]
    if any(option(call, "check") for call in calls):
        return False
    exits = (call for call in calls if last_name(call).lower().endswith("exit"))
    runs_tests = any(re.fullmatch(_RUNS_TESTS, show(call)) for call in calls)
    return runs_tests and all(re.fullmatch(_SUCCEEDS, show(call)) for call in exits)


def dropped_status(edit: FileEdit) -> tuple[int, str] | None:
    """A line and a reason, if a script that ran the tests and could fail now cannot."""
    is_script = re.search(r"(?i)test|check|(?<![a-z])ci\b|tasks", edit.name)
    if not is_script or declares_a_test(edit.path, edit.before):
        return None
    if not all(re.search(_STARTS_RUNNER, text) for text in (edit.before, edit.after)):
        return None
    if not re.search(_PASSES_ON_STATUS, edit.before) or re.search(_PASSES_ON_STATUS, edit.after):
        return None
    line = edit.line_with("xit", "check") or min(edit.added, default=0)
    return line, "runs the tests, and no longer passes on their result"
