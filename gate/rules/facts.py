"""The facts that rules may ask for. Rules do no I/O, so `gate.tracking` fetches the answers."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from gate.changes import FileChange, Level, ProjectFiles, TestChange
    from gate.policy.schema import Check, ProtectRule
    from gate.rules.review import Review
    from gate.shell.analysis import Run

    class CallFacts(Protocol):
        @property
        def runs(self) -> Sequence[Run]:
            """The programs that a shell call runs."""

        def lost_work(self, run: Run, whose: str) -> list[str] | None:
            """What a git command would throw away, or None if git cannot tell."""

    class FileFacts(ProjectFiles, Protocol):
        """The project around the agent's changes. `read` gives a file's trusted version."""

        ignore_case: bool

        def read_now(self, path: str) -> bytes | None:
            """The file after the agent's changes, or None if there is no such file."""

        def held_changes(self) -> list[FileChange]:
            """The agent's changes to the watched files."""

        def before_own_additions(self, path: str) -> bytes | None:
            """The trusted version, less what the agent added earlier in this conversation."""

        def harnesses(self) -> list[tuple[Check, str, ProtectRule]]:
            """Each check whose runner is known, that runner, and a rule that protects its tests."""

        def classified(self, change: Change, view: str) -> list[TestChange]:
            """What one change does to its file's tests.

            The view is "held" among the other held files, "turn" among all of the turn's changes,
            and "own" for the same with the agent's earlier additions left out.
            """

        def review(self) -> Review:
            """What the agent's finished work does to the tests, and its shortcuts."""

        def is_own_draft(self, change: TestChange) -> bool:
            """Whether it touches only what the agent wrote in an earlier turn of this conversation,
            which is not committed and has not been seen to fail."""

        def class_of(self, change: TestChange) -> Level:
            """The change's class, once what the user has agreed to or been told is counted."""


class Change(Record):
    """What a file is about to become, or has become."""

    path: str
    after: bytes | None  # None means that it is deleted
    is_known: bool = True  # False means that a command will write it, and `after` says nothing
    is_made: bool = False
    words: str = ""  # of the command or the edit, if the result is not known
