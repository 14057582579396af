"""Settles held changes: trusts those that no rule objects to, and marks the others as told."""

from __future__ import annotations

import time

from gate.engine import ledger as ledgers
from gate.engine.turn import heeds
from gate.policy.globs import covers
from gate.tracking.held.held_files import is_by, judge_all
from gate.tracking.turns import conversations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.engine.ledger import Ledger
    from gate.engine.turn import Turn
    from gate.tracking.tree import Tree
    from gate.verdict import Finding
    from gate.workspace.snapshots import Changes

_DAY = 24 * 3600


def note_declared(tree: Tree, seen: Ledger, paths: Iterable[str]) -> None:
    """Note that these versions were declared, so that mode `report` asks about each only once."""
    with tree.state:
        ledger = tree.ledger()
        for path in paths:
            ledgers.remember(ledger.declared, path, seen.held[path].now)
        tree.save(ledger)


def settle_harmless(tree: Tree, ledger: Ledger) -> list[Finding]:
    """What a cut-off conversation added without objection must not become a new one's to change.

    Returns the findings on tests of which the user has not heard yet.
    """
    findings = judge_all(tree, ledger, None)
    objected = {each.path for each in findings if each.action != "tell"}
    harmless = {path: held for path, held in ledger.held.items() if path not in objected}
    for conversation in {held.conversation for held in harmless.values()}:
        settle(tree, conversation, ledger.but(held=harmless), [], {})
    return [each for each in findings if each.change and each.section == "protect"]


def accept_skipped(tree: Tree, turn: Turn) -> None:
    """A turn was cut short. What it did under a `gate: skip` outlasts that line."""
    with tree.state:
        ledger = tree.ledger()
        findings = judge_all(tree, ledger, turn)
        skipped = {each.path for each in findings if not heeds(turn, each)}
        skipped -= {each.path for each in findings if heeds(turn, each)}
        for path in skipped & ledger.held.keys():
            if ledger.held[path].conversation == turn.id and not ledger.held[path].told:
                ledgers.approve(ledger, path)
        tree.save(ledger)


def settle(
    tree: Tree, conversation: str, seen: Ledger, findings: list[Finding], changes: Changes
) -> None:
    """End a turn: trust the changes that no rule objected to, and mark the rest as reported.

    `seen` is the ledger as it was judged, and `changes` holds all of the turn's changes.
    """
    objected = {each.path: each for each in findings if each.objects and each.path}
    if not seen.held and not objected:
        return
    with tree.state:
        ledger = tree.ledger()
        going_on = conversations.going_on(tree.project.state, but=conversation)
        # A shortcut may be in a file that is not watched. It is held so that it stays unresolved.
        for path in objected.keys() & changes.keys() - seen.held.keys():
            for each in (ledger, seen):
                ledgers.hold(each, path, *changes[path], (conversation, ""), time.time())
        for path, held in list(ledger.held.items()):
            if path not in seen.held or seen.held[path].now != held.now:
                continue  # The file changed again while the checks ran.
            authors = ledgers.authors_of(held)
            is_recent = time.time() - held.at < _DAY
            if conversation not in authors and (is_recent or authors & going_on):
                continue  # Another conversation made the change, and has yet to answer for it.
            if path in objected and objected[path].action == "declare":
                ledgers.remember(ledger.declared, path, held.now)
            elif any(part.conversation in going_on and not part.told for part in held.parts):
                ledgers.mark_told(held, [conversation])
                own = (f for f in findings if f.path == path and is_by(tree, held, f, conversation))
                held.classes |= {f.change.key: f.change.level for f in own if f.change}
            elif path in objected or _is_measured_from_branch(tree, path):
                ledgers.mark_told(held, authors)
            else:
                _note_as_agents_own(tree, ledger, path)
                del ledger.held[path]
        _note_classes(tree, ledger, findings)
        tree.save(ledger)


def _is_measured_from_branch(tree: Tree, path: str) -> bool:
    """Say whether a `since` rule reviews the file.

    Such a file stays held. If it did not, the next Stop would hold it again and repeat its receipt.
    """
    rules = tree.project.policy.protect.values()
    return any(rule.since and rule.mode == "review" and covers(rule, path) for rule in rules)


def _note_as_agents_own(tree: Tree, ledger: Ledger, path: str) -> None:
    coverage, held = tree.coverage, ledger.held[path]
    is_compared = coverage.is_classified(path) or coverage.may_be_harness(path)
    if is_compared and not coverage.is_hidden(path):
        own = ledger.own.setdefault(held.conversation, {})
        users = tree.content(held.trusted)
        users = tree.without(own[path], users) if path in own else users
        own[path] = None if users is None else tree.store.put(users), held.now


def _note_classes(tree: Tree, ledger: Ledger, findings: list[Finding]) -> None:
    told = [each.change for each in findings if each.change and each.path in ledger.held]
    if not told:
        return
    from gate.engine.consent import note_told
    from gate.tracking.held.facts import Facts

    review = Facts(tree, ledger).review()
    for path in {change.path for change in told if ledger.held[change.path].told}:
        by_itself = [each for each in review.tests + review.shortcuts if each.path == path]
        note_told(ledger.held[path], [each for each in told if each.path == path], by_itself)
