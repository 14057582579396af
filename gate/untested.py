"""What a turn left untested, and what the runs of its checks showed of its changed lines."""

from __future__ import annotations

from binascii import crc32

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Gap(Record):
    """One thing that a change leaves untested."""

    kind: str  # as in the rule's `ignore`
    path: str
    lines: list[int]  # the first line of each statement, or of the test or the stub
    name: str  # of the function or the test; "" for a whole file, and for code outside functions
    why: str  # a clause for a person, such as "never ran"
    spans: list[tuple[int, int]] = []  # the stretches of lines to show, if more than `lines`

    @property
    def key(self) -> str:
        return f"{self.path} {self.why}"


class Statement(Record):
    """A statement's head is all of it that comes before any statement or function inside it."""

    line: int
    column: int  # from 0, in the units that the language's own tools count
    end_line: int = 0  # of the head
    end_column: int = 0
    last_line: int = 0  # of the whole statement
    key: int = 0  # Statements that differ only in layout, comments and types have the same one.
    function: str = ""
    # The first line of the branch for another system or version that holds it, if any.
    guard: int = 0
    only_declares: bool = False  # It is an import or a type, which is not worth a word by itself.


class WatchedFile(Record):
    """A changed file, and the statements in it that a run is to record."""

    path: str
    content: bytes
    statements: list[Statement]

    @property
    def key(self) -> str:
        """A record holds only for the same content and the same statements."""
        lines = ascii([each.line for each in self.statements]).encode()
        return f"{crc32(self.content + lines):08x}"


class FileLines(Record):
    """What one check showed of one file. A statement that is in no list cannot be seen to run."""

    key: str = ""  # of the `WatchedFile`
    is_loaded: bool = False
    ran: list[int] = []
    missed: list[int] = []
    unknown: list[int] = []
    why_unknown: str = ""  # a clause, such as "a test starts `python cli.py`"
    is_standing: bool = False  # That comes of the project's set-up, and is not about this file.


class CheckSeen(Record):
    """What one check showed of the turn's work. It is stored with the check's pass."""

    files: dict[str, FileLines] = {}
    # The outcome of each of the runner's tests that a new or edited test stands for, by its key.
    # A test that is known to have run, but not under which name, has the name "".
    tests: dict[str, dict[str, str]] = {}
    languages: list[str] = []  # those for which it has a runner
    may_hide_tests: bool = False  # It may have run tests whose names gate does not know.
    is_filtered: bool = False  # Its command leaves some tests out.


def load_seen(stored: dict[str, Any] | None) -> CheckSeen | None:
    if stored is None:
        return None
    files = {path: FileLines(**fields) for path, fields in stored.get("files", {}).items()}
    return CheckSeen(**stored).but(files=files)


class UntestedReport(Record):
    """All that the rule has to say of one tree."""

    gaps: list[Gap] = []
    doubts: list[str] = []  # sentences that say what gate cannot know, and why
    changes_code: bool = False
    every_line_ran: bool = False  # False too if no statement changed
    new_tests: int = 0  # that passed
    failed_before: str = ""  # the name of a test that fails without the change
