"""Who changed each file during a turn: this conversation, another one, or the user.

The ledger answers that for the watched files, whose changes need a verdict. This record covers
every file, and lasts for one turn of each conversation.
"""

from __future__ import annotations

from gate.engine.ledger import MOST_REMEMBERED, Pending
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from gate.engine.ledger import Digest

    # As `Facts.merged` in `gate.engine.ownership`.
    Merge = Callable[[str, Digest, Digest, Digest], tuple[bool, Digest]]


class Share(Record):
    """One conversation's share in a file."""

    before: Digest = None  # the file as it would be now without this conversation's changes
    is_mixed: bool = False  # some of the difference from `before` may be someone else's work


class Authors(Record):
    seen: str | None = None  # a snapshot of the files, all of whose changes are accounted for
    pending: dict[str, Pending] = {}
    # By conversation and path. Any change may be the work of a conversation that is not here.
    shares: dict[str, dict[str, Share]] = {}

    def stored(self) -> dict[str, Any]:
        shares = {
            conversation: {path: [each.before, each.is_mixed] for path, each in own.items()}
            for conversation, own in self.shares.items()
        }
        pending = {path: [each.old, each.new, each.calls] for path, each in self.pending.items()}
        return {"seen": self.seen, "pending": pending, "shares": shares}


def load_authors(stored: dict[str, Any]) -> Authors:
    pending = {path: Pending(*values) for path, values in stored.get("pending", {}).items()}
    shares = {
        conversation: {path: Share(*values) for path, values in own.items()}
        for conversation, own in stored.get("shares", {}).items()
    }
    return Authors(**stored).but(pending=pending, shares=shares)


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
