"""Whose change is it? The ledger of one tree's watched files, and the moves that update it.

The trusted version of a file is the one last seen, unless the file is `held`. A change seen while
a call is open is `pending`: only the call's end proves that it ran, since the user may refuse it.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Literal, TypedDict

    Digest = str | None
    NoteKind = Literal[
        "user", "unclear", "git", "allowed", "asked", "approved", "check", "mixed", "conflict"
    ]

    class OpenCall(TypedDict):
        conversation: str
        agent: str
        at: float
        targets: list[str] | None  # None: it may change any file
        text: str  # the file names in its command; if that runs tests, only those that it writes
        asked: list[str]  # the user was asked about these, so its end means yes
        only_tests: bool  # it runs tests, and no script that could do anything else
        offered: list[tuple[str, str]]  # what its git commands may bring from other people
        reflog: int  # its size when the call began

    class Pending(TypedDict):
        old: Digest
        new: Digest
        calls: list[str]

    class Held(TypedDict):
        trusted: Digest
        now: Digest
        conversation: str
        agent: str
        at: float
        told: bool  # a turn ended with the user told of it

    class Note(TypedDict):
        """Protected files whose trusted version changed, and by whose hand."""

        at: float
        kind: NoteKind
        paths: list[str]

    class Ledger(TypedDict):
        project: str  # the root whose policy applies, which for a worktree is another folder
        scope: str
        seen: str  # a snapshot of the watched files
        guards: dict[str, tuple[int | None, Digest]]  # gate's own files: stamp and digest
        commits: dict[str, str]  # made during the agent's calls: the conversation of each
        calls: dict[str, OpenCall]
        pending: dict[str, Pending]
        held: dict[str, Held]
        notes: list[Note]
        earlier: dict[str, Digest]  # the trusted version before this one
        moved: dict[str, Digest]  # the same, where git replaced it
        approved: dict[str, Digest]
        declared: dict[str, Digest]
        generated: list[str]  # written by a check or a test run
        conflicts: list[str]  # git left these for the agent to resolve
        work_folders: list[str]  # they look like output, but the agent edits files in them
        # By conversation and path: the file before the agent's additions, and with them.
        own: dict[str, dict[str, tuple[Digest, Digest]]]
        policy_waits: bool  # until the user's next prompt


# A call that has not ended by then was refused, or its client is gone.
CALL_LIFE = 3600
MOST_NOTES = 100
MOST_REMEMBERED = 2000


def new_ledger(project: str) -> Ledger:
    return {
        "project": project, "scope": "", "seen": "", "guards": {}, "commits": {}, "calls": {},
        "pending": {}, "held": {}, "notes": [], "earlier": {}, "moved": {}, "approved": {},
        "declared": {}, "generated": [], "own": {}, "policy_waits": False, "conflicts": [],
        "work_folders": [],
    }  # fmt: skip


def names(call: OpenCall, path: str) -> bool:
    return path.rpartition("/")[2] in call["text"].split()


def aims_at(call: OpenCall, path: str) -> bool:
    return names(call, path) or path in (call["targets"] or ())


class Sorted:
    """Changes whose owner is now known, each as a path with its digests before and after."""

    def __init__(self) -> None:
        self.users: list[tuple[str, Digest, Digest]] = []
        self.unclear: list[tuple[str, Digest, Digest]] = []
        self.agents: list[tuple[str, Digest, Digest, OpenCall]] = []

    def give_up_on(self, path: str, change: Pending, calls: Mapping[str, OpenCall]) -> None:
        """No call reported its end. One that names the file most likely ran and was cut off."""
        naming = [calls[id] for id in change["calls"] if id in calls and names(calls[id], path)]
        if naming:
            self.agents.append((path, change["old"], change["new"], {**naming[0], "asked": []}))
        else:
            self.unclear.append((path, change["old"], change["new"]))


def sort_changes(
    ledger: Ledger,
    changes: Mapping[str, tuple[Digest, Digest]],
    ended: str | None,
    is_abandoned: Callable[[OpenCall], bool],
) -> Sorted:
    """Take in what a scan found, close the call `ended`, and drop the abandoned calls."""
    calls, pending, result = ledger["calls"], ledger["pending"], Sorted()
    for path, (old, new) in changes.items():
        suspects = [id for id, c in calls.items() if c["targets"] is None or path in c["targets"]]
        if path in pending and (not suspects or set(suspects) - set(pending[path]["calls"])):
            result.give_up_on(path, pending.pop(path), calls)
        if not suspects:
            result.users.append((path, old, new))
        else:
            pending.setdefault(path, {"old": old, "new": new, "calls": suspects})["new"] = new
    closed = {id for id, call in calls.items() if id == ended or is_abandoned(call)}
    for path, change in list(pending.items()):
        others = [id for id in change["calls"] if id not in closed]
        if change["old"] == change["new"]:
            del pending[path]
        elif ended in change["calls"] and (
            aims_at(calls[ended], path) or not any(aims_at(calls[id], path) for id in others)
        ):
            result.agents.append((path, change["old"], change["new"], calls[ended]))
            del pending[path]
        elif others:
            change["calls"] = others
        else:
            result.give_up_on(path, pending.pop(path), calls)
    for id in closed:
        del calls[id]
    return result


def trusted_before(ledger: Ledger, path: str, seen: Digest) -> Digest:
    return ledger["held"][path]["trusted"] if path in ledger["held"] else seen


def hold(
    ledger: Ledger, path: str, trusted: Digest, now: Digest, by: tuple[str, str], at: float
) -> None:
    """Record that a file differs from its trusted version, by a conversation and its agent."""
    if trusted == now:
        ledger["held"].pop(path, None)
        return
    ledger["held"][path] = {
        "trusted": trusted, "now": now, "conversation": by[0], "agent": by[1], "at": at,
        "told": False,
    }  # fmt: skip


def remember(record: dict[str, Digest], path: str, digest: Digest) -> None:
    record.pop(path, None)
    record[path] = digest
    if len(record) > MOST_REMEMBERED:
        del record[next(iter(record))]


def trust(ledger: Ledger, path: str, old: Digest) -> None:
    """Make the file as it is the trusted version. The one that it replaces can still be had."""
    remember(ledger["earlier"], path, trusted_before(ledger, path, old))
    ledger["held"].pop(path, None)
    ledger["moved"].pop(path, None)


def approve(ledger: Ledger, path: str) -> None:
    held = ledger["held"][path]
    remember(ledger["approved"], path, held["now"])
    trust(ledger, path, held["trusted"])


def note(ledger: Ledger, kind: NoteKind, paths: Iterable[str], at: float) -> None:
    if listed := sorted(set(paths)):
        ledger["notes"].append({"at": at, "kind": kind, "paths": listed[:MOST_NOTES]})
        del ledger["notes"][:-MOST_NOTES]


def add_generated(ledger: Ledger, paths: Iterable[str]) -> None:
    ledger["generated"] = list(dict.fromkeys([*ledger["generated"], *paths]))[-MOST_REMEMBERED:]
