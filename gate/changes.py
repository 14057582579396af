"""Changes to files, and what they do to the tests. The hook and `gate diff` share these records."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal, Protocol

    Level = Literal["harmless", "changed", "weaker"]

    class ProjectFiles(Protocol):
        """The project around a set of changes. Paths are relative to its root."""

        def paths(self) -> list[str]:
            """Every file as the project is now. The first call is costly."""

        def read(self, path: str) -> bytes | None:
            """The file before the changes, or None if there was no such file."""

        def is_test(self, path: str) -> bool:
            """Whether the file is a test, or a test's helper, fixture or snapshot."""

    class Past(Protocol):
        """What happened to the code before the changes that are judged. Each answer is costly."""

        def own_changes(self) -> list[FileChange]:
            """The files that only the agent has changed of late, in this conversation."""

        def since(
            self, path: str, has_the_test: Callable[[bytes], bool], is_code: Callable[[str], bool]
        ) -> list[FileChange]:
            """Every change to the code since the commit that gave a file the test."""


LEVELS = ("harmless", "changed", "weaker")

# The kinds of change on which the end of the turn has a bearing. Other kinds are plain text.
# A whole test is gone, and a later edit may bring it back elsewhere or remove its subject.
REMOVED = "removed"
# The same subject and input now have another expected value, or a snapshot was rewritten.
EXPECTATION, SNAPSHOT = "expectation", "snapshot"
NEW_EXPECTATIONS = (EXPECTATION, SNAPSHOT, "golden")
# A bound or a tolerance lets more pass.
BOUND = "tolerance"
# A test checks less in these ways, unless the code has lost or moved the same thing.
EXPLAINABLE = (REMOVED, "dropped", "cases", BOUND)


class FileChange(Record):
    """One file before and after. None stands for no such file."""

    path: str
    before: bytes | None
    after: bytes | None


class Spot(Record):
    """A line of some test file, with a word that stands there."""

    line: int
    word: str


class Lead(Record):
    """Where a difference that was traced may be written, before and after."""

    old: Spot | None
    new: Spot | None
    is_sure: bool = False  # The source differs there, even if the same lines stand elsewhere.


class TestChange(Record):
    """One thing that a change does to what the tests prove."""

    __test__ = False  # pytest must not collect this class

    level: Level
    kind: str  # a short, stable word, such as "skip" or "special-case"
    path: str
    line: int  # in the new file, or in the old one for something that is gone; 0 for none
    test: str = ""  # the test's name as its source spells it
    before: str = ""  # the few words of source that differ, such as "== 10.0"
    after: str = ""
    why: str = ""  # a clause for a person, such as "removed, with apply_coupon()"
    # False for an addition that may affect other tests. Mode `additions` only warns of it.
    is_certain: bool = True
    note: str = ""  # what the rest of the turn says about it, such as "failed until this edit"
    group: str = ""  # the classes, groups or modules around the test
    # Only the expected value is written differently, and reading cannot tell whether it differs.
    may_be_expectation: bool = False
    # Nobody would open the file for it, as for other set-up. A receipt only counts it.
    is_minor: bool = False
    is_after_failure: bool = False  # The test failed until this edit.
    is_about_input: bool = False  # The test expects what it did, and gives the code something else.
    is_about_result: bool = False  # It gives the code what it did, and expects something else.
    is_shared: bool = False  # It is in a helper, a fixture or a hook, and not in one test.
    # `before` and `after` are at first in traced form. `review/quoting/` follows the leads and
    # puts source in their place, which may be that of another file and line.
    leads: tuple[Lead, ...] = ()
    quoted_from: tuple[str, int] | None = None
    identity: str = ""  # the checksum of the traced form, which no new layout changes

    @property
    def full_name(self) -> str:
        """Tell the test from its namesakes in the same file."""
        return f"{self.group}::{self.test}" if self.group else self.test

    @property
    def checksum(self) -> str:
        from zlib import crc32

        return self.identity or f"{crc32(ascii((self.test, self.before, self.after)).encode()):x}"

    @property
    def key(self) -> str:
        """Identify this change within its file, wherever it moves. The key holds no source."""
        return f"{self.kind} {self.checksum}"


class Harness(Record):
    """One way in which the project's tests are run."""

    runner: str
    cwd: str
    command: str | list[str]


class RedRun(Record):
    """A check or a command of the agent's that failed during the turn, or just before it."""

    command: str
    output: str  # its last lines
    tests: tuple[str, ...] = ()  # the failing tests, by the names that their source spells
    changed_before: tuple[str, ...] = ()  # the files that the turn had changed when it ran
    since: tuple[FileChange, ...] = ()  # what has changed since it ran
    ids: tuple[str, ...] = ()  # each of `tests`, as the runner names them


class TurnFacts(Record):
    """What gate saw of the turn. `gate diff` sees no turn, and knows only the `past`."""

    red_runs: tuple[RedRun, ...] = ()
    says_tests_pass: bool = False
    # The user's own uncommitted work on tests: from HEAD to where the turn began.
    uncommitted: tuple[FileChange, ...] = ()
    # Changes to code that may explain the turn's changes to tests: what others did during the turn,
    # or all since a turn that the agent handed back.
    continued: tuple[FileChange, ...] = ()
    past: Past | None = None
    is_one_turn: bool = False  # It is False for a branch, and for what is not committed.
