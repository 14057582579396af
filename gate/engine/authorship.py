"""Decides who changed each file: this conversation, another one, or the user.

A change that a scan found goes to the call that made it, or else to the user. The ledger keeps the
answer for the watched files, whose changes need a verdict. `Authors` keeps it for every file, and
its shares last for one turn of each conversation.
"""

from __future__ import annotations

from gate.engine.ledger import MOST_REMEMBERED, Pending, aims_at, names
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

    from gate.engine.ledger import Digest, Ledger, OpenCall

    # As `OwnershipFacts.merged` in `gate.engine.ownership`.
    Merge = Callable[[str, Digest, Digest, Digest], tuple[bool, Digest]]

_MOST_STREAKS = 300


class Owners:
    """Changes whose owner is now known, each as a path with its digests before and after."""

    def __init__(self) -> None:
        self.users: list[tuple[str, Digest, Digest]] = []
        self.unclear: list[tuple[str, Digest, Digest]] = []
        self.agents: list[tuple[str, Digest, Digest, OpenCall]] = []
        # For a path in `agents`, the other conversations whose calls are just as likely its author.
        self.rivals: dict[str, set[str]] = {}

    def give_up_on(self, path: str, change: Pending, calls: Mapping[str, OpenCall]) -> None:
        """No call reported its end. One that names the file most likely ran and was cut off."""
        naming = [calls[id] for id in change.calls if id in calls and names(calls[id], path)]
        if naming:
            self.agents.append((path, change.old, change.new, naming[0].but(asked=[])))
        else:
            self.unclear.append((path, change.old, change.new))


def _likeliest(
    calls: Mapping[str, OpenCall], ended: str, others: list[str], path: str
) -> list[str]:
    """A call that names the file comes first, and one that seldom edits comes last."""
    odds = {id: (aims_at(calls[id], path), not calls[id].seldom_edits) for id in (ended, *others)}
    return [id for id in odds if odds[id] == max(odds.values())]


def sort_changes(
    ledger: Ledger,
    changes: Mapping[str, tuple[Digest, Digest]],
    ended: str | None,
    is_abandoned: Callable[[OpenCall], bool],
) -> Owners:
    """Take in what a scan found, close the call `ended`, and drop the abandoned calls."""
    calls, pending, result = ledger.calls, ledger.pending, Owners()
    for path, (old, new) in changes.items():
        suspects = [id for id, c in calls.items() if c.targets is None or path in c.targets]
        if path in pending and (not suspects or set(suspects) - set(pending[path].calls)):
            result.give_up_on(path, pending.pop(path), calls)
        if not suspects:
            result.users.append((path, old, new))
        else:
            pending.setdefault(path, Pending(old, new, suspects)).new = new
    closed = {id for id, call in calls.items() if id == ended or is_abandoned(call)}
    for path, change in list(pending.items()):
        others = [id for id in change.calls if id not in closed]
        if change.old == change.new:
            del pending[path]
        elif ended in change.calls and ended in (
            likeliest := _likeliest(calls, ended, others, path)
        ):
            result.agents.append((path, change.old, change.new, calls[ended]))
            if rivals := {calls[id].conversation for id in likeliest} - {calls[ended].conversation}:
                result.rivals[path] = rivals
            del pending[path]
        elif others:
            change.calls = others
        else:
            result.give_up_on(path, pending.pop(path), calls)
    for id in closed:
        del calls[id]
    return result


class Share(Record):
    """One conversation's share in a file."""

    before: Digest = None  # the file as it would be now without this conversation's changes
    is_mixed: bool = False  # some of the difference from `before` may be someone else's work


class Streak(Record):
    """The latest changes to a file, in any number of turns, that were all one conversation's."""

    conversation: str
    before: Digest


class Authors(Record):
    seen: str | None = None  # a snapshot of the files, all of whose changes are accounted for
    pending: dict[str, Pending] = {}
    # By conversation and path. Any change may be the work of a conversation that is not here.
    shares: dict[str, dict[str, Share]] = {}
    streaks: dict[str, Streak] = {}  # by path, the latest last

    def stored(self) -> dict[str, Any]:
        shares = {
            conversation: {path: [each.before, each.is_mixed] for path, each in own.items()}
            for conversation, own in self.shares.items()
        }
        pending = {path: [each.old, each.new, each.calls] for path, each in self.pending.items()}
        streaks = {path: [each.conversation, each.before] for path, each in self.streaks.items()}
        return {"seen": self.seen, "pending": pending, "shares": shares, "streaks": streaks}


def load_authors(stored: dict[str, Any]) -> Authors:
    pending = {path: Pending(*values) for path, values in stored.get("pending", {}).items()}
    shares = {
        conversation: {path: Share(*values) for path, values in own.items()}
        for conversation, own in stored.get("shares", {}).items()
    }
    streaks = {path: Streak(*values) for path, values in stored.get("streaks", {}).items()}
    return Authors(**stored).but(pending=pending, shares=shares, streaks=streaks)


def credit(
    authors: Authors,
    change: tuple[str, Digest, Digest],
    by: Collection[str],
    merge: Merge,
    *,
    is_sure: bool = True,
) -> None:
    """Give a change to the conversations `by`, or to the user if there is none."""
    path, old, new = change
    _follow_streak(authors.streaks, change, by if is_sure else ())
    for conversation, own in list(authors.shares.items()):
        if conversation in by:
            share = own.setdefault(path, Share(old))
            share.is_mixed |= not is_sure or len(by) > 1
        elif path in own:
            share = own[path]
            is_clean, share.before = merge(path, old, share.before, new)
            share.is_mixed |= not is_clean
        else:
            continue
        if share.before == new:
            del own[path]
        if len(own) > MOST_REMEMBERED:
            del authors.shares[conversation]


def _follow_streak(
    streaks: dict[str, Streak], change: tuple[str, Digest, Digest], by: Collection[str]
) -> None:
    path, old, new = change
    streak = streaks.pop(path, None)
    if len(by) != 1:
        return
    (conversation,) = by
    if not streak or streak.conversation != conversation:
        streak = Streak(conversation, old)
    if streak.before != new:
        streaks[path] = streak
    if len(streaks) > _MOST_STREAKS:
        del streaks[next(iter(streaks))]
