"""Gives each change that a scan found to the call that made it, or else to the user."""

from __future__ import annotations

from gate.engine.ledger import Pending, aims_at, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gate.engine.ledger import Digest, Ledger, OpenCall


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
