"""What steers `go test`, other than its options."""

from __future__ import annotations

from gate.review.harness.check import Difference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests


def differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    is_nested = edit.folder not in tests.folders and tests.runs_above(edit.folder)
    if edit.name == "go.mod" and edit.is_new and is_nested and tests.tests_below(edit.folder):
        why = "it moves existing tests into another module, which go test leaves out"
        yield Difference("weaker", why)
