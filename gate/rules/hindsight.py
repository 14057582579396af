"""Corrects the review of a change by what gate knows beyond it: results, and the code's past."""

from __future__ import annotations

from gate.changes import REMOVED, TestChange
from gate.review.code import CodeChanges
from gate.review.uses import definitions, words_in
from gate.rules.naming import names, own_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gate.changes import FileChange
    from gate.rules.facts import FileFacts


def with_switched_off(
    found: list[TestChange], path: str, tests: Sequence[str], files: FileFacts
) -> list[TestChange]:
    """`tests` failed, and do not run since the file changed. That is weaker, however it is done."""
    lines = (files.read_now(path) or b"").split(b"\n")
    for name in dict.fromkeys(map(own_name, tests)):
        about_it = [each for each in found if each.path == path and each.test in (name, "")]
        if any(each.level == "weaker" for each in about_it):
            continue
        line = next((number for number, text in enumerate(lines, 1) if names(text, name)), 0)
        why = "failed, and is now skipped or expected to fail"
        found = [each for each in found if each not in about_it or not each.test]
        found.append(TestChange("weaker", "skip", path, line, name, why=why))
    return found


def with_earlier_removal(
    change: TestChange, files: FileFacts, since_test: Callable[[str], list[FileChange]]
) -> TestChange:
    """A test may go some time after its function. `since_test` gives the code's changes by then."""
    if change.kind != REMOVED or change.level != "weaker" or not change.test:
        return change
    body = definitions(change.path, files.read(change.path)).get(change.test, [])
    code = CodeChanges(since_test(change.path))
    gone = sorted(filter(code.is_function, code.gone & words_in("\n".join(body))))
    if not gone:
        return change
    return change.but(level="changed", why=f"removed, after {gone[0]}() had left the code")
