"""The ledger of one tree's watched files: which version is trusted, and who changed what.

The trusted version of a file is the one last seen, unless the file is `held`. A change that is seen
while a call is open is `pending`. Only the call's end proves that it ran, since the user may have
refused it.
"""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any, Literal

    from gate.changes import Level

    Digest = str | None
    NoteKind = Literal[
        "user", "unclear", "git", "allowed", "asked", "approved", "check", "mixed", "conflict",
        "disputed", "restored", "installed",
    ]  # fmt: skip
    # A file, a test in it, and the key of the change that the user agreed to.
    Consent = tuple[str, str, str]

# A call that has not ended after this many seconds was refused, or its client is gone.
CALL_LIFE = 3600
MOST_NOTES = 100
MOST_REMEMBERED = 2000


class OpenCall(Record):
    """A call that may change files, and that has not reported its end."""

    conversation: str = ""
    agent: str = ""
    at: float = 0.0
    targets: list[str] | None = None  # None means that it may change any file
    text: str = ""  # the file names in its command; if that runs tests, only those that it writes
    # The user was asked about these files and tests, so the call's end means that they said yes.
    asked: list[str] = []
    asked_tests: list[Consent] = []
    only_tests: bool = False  # it runs tests, and no script that could do anything else
    writes: str = ""  # the names of the files that its command plainly writes
    seldom_edits: bool = False  # apart from those, it only tests, checks, installs or fetches
    restores: bool = False  # it runs `gate restore`
    offered: list[tuple[str, str]] = []  # what its git commands may bring from other people
    reflog: int = -1  # the reflog's size when the call began


class Pending(Record):
    old: Digest = None
    new: Digest = None
    calls: list[str] = []


class HeldPart(Record):
    """What one conversation did to a held file that another has changed too."""

    conversation: str = ""
    before: Digest = None
    after: Digest = None
    told: bool = False


class Held(Record):
    """A file that the agent changed, and whose change is not yet trusted."""

    trusted: Digest = None
    now: Digest = None
    conversation: str = ""
    agent: str = ""
    at: float = 0.0
    told: bool = False  # a turn has ended, and the user was told of it
    # The class that each change had when the user was told, by its key. The turn that explained
    # the change is gone by the time that the file is judged again.
    classes: dict[str, Level] = {}
    # In order, if more than one conversation had a hand in it. Where gate cannot tell which of two
    # made a change, both have the same part.
    parts: list[HeldPart] = []
    switched_off: list[str] = []  # the tests that failed, and that this change keeps from running


class Note(Record):
    """Protected files whose trusted version changed, and who changed them."""

    at: float = 0.0
    kind: NoteKind = "user"
    paths: list[str] = []
    saved_in: str = ""  # the folder with what a restore overwrote


class Ledger(Record):
    project: str = ""  # the root whose policy applies, which for a worktree is another folder
    scope: str = ""  # the key of the policy under which `seen` was taken
    seen: str = ""  # a snapshot of the watched files
    guards: dict[str, tuple[int | None, Digest]] = {}  # the stamp and digest of gate's own files
    commits: dict[str, str] = {}  # the conversation of each commit made during the agent's calls
    calls: dict[str, OpenCall] = {}
    pending: dict[str, Pending] = {}
    held: dict[str, Held] = {}
    notes: list[Note] = []
    earlier: dict[str, Digest] = {}  # the trusted version before this one
    moved: dict[str, Digest] = {}  # the same, where git replaced it
    approved: dict[str, Digest] = {}
    declared: dict[str, Digest] = {}
    generated: list[str] = []  # written by a check or a test run
    conflicts: list[str] = []  # git left these for the agent to resolve
    work_folders: list[str] = []  # they look like output, but the agent edits files in them
    # By conversation and path: the file before the agent's accepted changes, and with them.
    own: dict[str, dict[str, tuple[Digest, Digest]]] = {}
    consents: dict[str, list[Consent]] = {}  # what the user agreed to in a dialog, by conversation
    policy_waits: bool = False  # a changed policy takes effect only at the user's next prompt


def load_ledger(stored: dict[str, Any]) -> Ledger:
    parts: dict[str, Any] = {
        name: {key: kind(**fields) for key, fields in stored.get(name, {}).items()}
        for name, kind in (("calls", OpenCall), ("pending", Pending), ("held", Held))
    }
    for held in parts["held"].values():
        held.parts = [HeldPart(**fields) for fields in held.parts]
    parts["notes"] = [Note(**fields) for fields in stored.get("notes", ())]
    return Ledger(**stored | parts)


def names(call: OpenCall, path: str) -> bool:
    return path.rpartition("/")[2] in call.text.split()


def aims_at(call: OpenCall, path: str) -> bool:
    return names(call, path) or path in (call.targets or ())


def trusted_before(ledger: Ledger, path: str, seen: Digest) -> Digest:
    return ledger.held[path].trusted if path in ledger.held else seen


def parts_of(held: Held) -> list[HeldPart]:
    return held.parts or [HeldPart(held.conversation, held.trusted, held.now, held.told)]


def authors_of(held: Held) -> set[str]:
    return {part.conversation for part in parts_of(held)}


def is_disputed(held: Held) -> bool:
    """Whether gate cannot tell which of two conversations made a part of the change."""
    return len({(part.before, part.after) for part in held.parts}) < len(held.parts)


def hold(
    ledger: Ledger,
    path: str,
    trusted: Digest,
    now: Digest,
    by: tuple[str, str],
    at: float,
    rivals: Iterable[str] = (),
) -> None:
    """Record that a file differs from its trusted version, by a conversation and its agent."""
    earlier = ledger.held.pop(path, None)
    if trusted == now:
        return
    conversation, agent = by
    parts = list(parts_of(earlier)) if earlier else []
    before = earlier.now if earlier else trusted
    if parts and parts[-1].conversation == conversation:
        before = parts.pop().before
    if before != now or not parts:
        parts += [HeldPart(each, before, now) for each in (*rivals, conversation)]
    last = parts[-1].conversation
    ledger.held[path] = (earlier or Held()).but(
        trusted=trusted,
        now=now,
        conversation=last,
        agent=agent if last == conversation else "",
        at=at,
        told=all(part.told for part in parts),
        parts=parts if any(part.conversation != last for part in parts) else [],
    )


def mark_told(held: Held, conversations: Collection[str]) -> None:
    parts = parts_of(held)
    for part in parts:
        part.told |= part.conversation in conversations
    held.told = all(part.told for part in parts)


def remember(record: dict[str, Digest], path: str, digest: Digest) -> None:
    record.pop(path, None)
    record[path] = digest
    if len(record) > MOST_REMEMBERED:
        del record[next(iter(record))]


def trust(ledger: Ledger, path: str, old: Digest) -> None:
    """Make the file as it is the trusted version. The one that it replaces can still be had."""
    remember(ledger.earlier, path, trusted_before(ledger, path, old))
    ledger.held.pop(path, None)
    ledger.moved.pop(path, None)


def approve(ledger: Ledger, path: str) -> None:
    held = ledger.held[path]
    remember(ledger.approved, path, held.now)
    trust(ledger, path, held.trusted)


def note(
    ledger: Ledger, kind: NoteKind, paths: Iterable[str], at: float, saved_in: str = ""
) -> None:
    if listed := sorted(set(paths)):
        ledger.notes.append(Note(at, kind, listed[:MOST_NOTES], saved_in))
        del ledger.notes[:-MOST_NOTES]


def add_generated(ledger: Ledger, paths: Iterable[str]) -> None:
    ledger.generated = list(dict.fromkeys([*ledger.generated, *paths]))[-MOST_REMEMBERED:]
