"""Judges the changes that a ledger holds, and says how to undo them."""

from __future__ import annotations

import sys
import time
from functools import partial

from gate.engine import ledger as ledgers
from gate.errors import GateError
from gate.policy.globs import covers
from gate.rules.table import kinds_at, say
from gate.text import listing
from gate.tracking.turns import conversations
from gate.verdict import GUARD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.engine.ledger import Held, Ledger
    from gate.engine.turn import Turn
    from gate.policy.schema import ProtectRule
    from gate.tracking.tree import Tree
    from gate.verdict import Finding


def judge_each(
    tree: Tree, ledger: Ledger, turn: Turn | None, paths: Iterable[str]
) -> list[Finding]:
    """Apply the rules that can judge a file as soon as it has changed."""
    from gate.tracking.held.facts import Facts

    findings, facts = [], {}
    for path in paths:
        held = ledger.held[path]
        if held.conversation not in facts:
            facts[held.conversation] = Facts(tree, ledger, held.conversation, turn)
        findings.append(facts[held.conversation].judge_on_disk(path, held.trusted, held.now))
    return list(filter(None, findings))


def judge_all(tree: Tree, ledger: Ledger, turn: Turn | None, message: str = "") -> list[Finding]:
    """Apply every rule on files. If `turn` is still open, its other changes are judged too.

    A file that another conversation alone has changed is judged with the rest of that one's turn.
    """
    findings = _judge_with(tree, ledger, turn, message)
    waiting: dict[str, set[str]] = {}
    for path, held in ledger.held.items():
        if not (held.told or held.parts or (turn and held.conversation == turn.id)):
            waiting.setdefault(held.conversation, set()).add(path)
    for other in conversations.turns_of(tree.project.state, waiting):
        theirs = [
            each for each in _judge_with(tree, ledger, other) if each.path in waiting[other.id]
        ]
        findings = [each for each in findings if each.path not in waiting[other.id]] + theirs
    return findings


def _judge_with(tree: Tree, ledger: Ledger, turn: Turn | None, message: str = "") -> list[Finding]:
    from gate.tracking.held.facts import Facts
    from gate.workspace.time_limit import SECONDS, bounded

    policy, findings = tree.project.policy, judge_each(tree, ledger, turn, ledger.held)
    facts = Facts(tree, ledger, turn.id if turn else "", turn, message)
    for kind in kinds_at("files", policy):
        judge = partial(kind.load().on_files, policy, facts)
        if kind.has_patterns:
            megabytes = sum(len(each.after or b"") for each in facts.held_changes()) // 2**20
            judge = partial(bounded, kind.section, "warn", judge, SECONDS + megabytes)
        findings += judge()
    # A test that the agent wrote and deleted again leaves no changed file to hold.
    return [
        each.but(path="") if each.change and not facts.has_changed(each.path) else each
        for each in findings
    ]


def is_restored_unnamed(tree: Tree, finding: Finding) -> bool:
    """Say whether `gate restore` puts a finding's file back when it is given no path."""
    if finding.section not in ("protect", GUARD) or finding.action == "declare":
        return False
    return not finding.change or tree.coverage.is_watched(finding.path)


def restore_advice(main: Tree, here: Tree, findings: Iterable[Finding]) -> str:
    """`main` is the project's own tree, and `here` is the one that the agent is in."""
    project, coverage = main.project, main.coverage
    paths = [each.path for each in findings if each.path and is_restored_unnamed(main, each)]
    advice = []
    if changed := [path for path in dict.fromkeys(paths) if not coverage.is_hidden(path)]:
        import shlex
        import shutil

        from gate.workspace.repository.git import stashes

        advice.append(say(project.policy, "restore", paths=listing(changed)))
        if not shutil.which("gate", path=project.environ.get("PATH")):
            advice.append(
                f"(`gate` is not on PATH: use `{shlex.quote(sys.executable)} -P -m gate`.)"
            )
        held = here.ledger().held
        if disputed := [
            path for path in changed if path in held and ledgers.is_disputed(held[path])
        ]:
            advice.append(
                f"Another conversation had a call open too, so it is unclear who changed"
                f" {listing(disputed)}."
            )
        if stashes(project.root):
            advice.append("If you stashed the user's version, run `git stash pop` instead.")
    if hidden := [path for path in paths if path not in changed]:
        advice.append(f"gate has no copy of {listing(hidden)}. If you created it, delete it.")
        advice.append("Otherwise leave it and tell the user.")
    return " ".join(advice)


def measure_from_branch_points(
    tree: Tree, ledger: Ledger, rules: Iterable[ProtectRule], conversation: str
) -> list[str]:
    """Hold what differs from each `since` rule's branch point. Returns notices for the user."""
    project, notices = tree.project, []
    for rule in rules:
        if not rule.since:
            continue
        from gate.tracking.turns.worktrees import differences_from
        from gate.workspace.repository.git import branch_point

        try:
            changes = differences_from(tree, branch_point(tree.root, rule.since), ledger.seen)
        except GateError as error:
            notices.append(f"rule {rule.name} covers only the agent's own changes, since {error}.")
            continue
        approved, held = ledger.approved, ledger.held
        for path in [path for path in held if covers(rule, path) and path not in changes]:
            if held[path].told or ledger.declared.get(path, "") == held[path].now:
                del held[path]  # The change has reached the main branch.
        for path, (before, now) in changes.items():
            if not covers(rule, path, project.ignore_case) or path in ledger.generated:
                continue
            if path in approved and approved[path] == now:
                held.pop(path, None)
            elif path not in held:
                trusted = approved.get(path, before)
                ledgers.hold(ledger, path, trusted, now, (conversation, ""), time.time())
            elif path not in approved:
                held[path].trusted = before
    return notices


def is_by(tree: Tree, held: Held, finding: Finding, conversation: str) -> bool:
    """Say whether a finding on a held file is about a conversation's own part in that file."""
    if not (held.parts and finding.change):
        return conversation in ledgers.authors_of(held)
    from gate.changes import FileChange
    from gate.review.change_set import ChangeSet
    from gate.review.classify import classify
    from gate.tracking.held.facts import Facts

    authors, facts = set(), Facts(tree, tree.ledger())
    for part in held.parts:
        changes = [FileChange(finding.path, tree.content(part.before), tree.content(part.after))]
        found = classify(ChangeSet(changes, facts))
        if any(each.test == finding.change.test and each.level != "harmless" for each in found):
            authors.add(part.conversation)
    return conversation in (authors or ledgers.authors_of(held))
