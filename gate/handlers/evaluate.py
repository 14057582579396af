"""Fetches whatever the engine asks for at the end of some work, until it has an assessment."""

from __future__ import annotations

from gate.engine import stop
from gate.engine.results import Assessment, Results, TreeResults
from gate.engine.turn import heeds, is_skipped
from gate.record import Record
from gate.tracking.held import held_files
from gate.tracking.turns.work import diff_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.engine.results import StopOptions
    from gate.engine.turn import Turn
    from gate.execution.observing import Observer
    from gate.handlers.session import Session
    from gate.policy.schema import Check
    from gate.tracking.turns.work import TreeWork
    from gate.untested import UntestedReport
    from gate.verdict import Finding


class Evaluation(Record):
    works: list[TreeWork]
    results: Results
    found: Assessment


def evaluate(session: Session, works: list[TreeWork], options: StopOptions) -> Evaluation:
    policy = session.project.policy
    results = Results([_tree_results(session, work, options) for work in works])
    resumed = session.turn.resumed_from
    results.is_untouched_since_prompt = bool(resumed) and all(
        work.tree.changes(resumed.get(work.tree.root), work.snapshot) == {} for work in works
    )
    if policy.claims and options.scope != "tree":
        _read_claims(session, works, options, results)
    observers: dict[str, Observer | None] = {}
    while True:
        step = stop.next_step(policy, session.turn, options, results)
        if isinstance(step, Assessment):
            return Evaluation(works, results, step)
        if isinstance(step, stop.RunChecks):
            from gate.execution.checks import run_checks
            from gate.execution.observed import observer_of

            results.checks, deadline = {}, session.deadline()
            for work in works:
                root = work.tree.root
                if due := [
                    _whole(policy.checks[name], session.turn) for name in step.names.get(root, ())
                ]:
                    observer = observers[root] = observer_of(work, session.turn)
                    checked = run_checks(work, due, session.turns, deadline, observer, at_end=True)
                    if options.scope == "turn":
                        checked = [each.as_approved() for each in checked]
                    results.checks[root] = checked
            for index, work in enumerate(works):
                if _takes_in_switched_off(work):
                    results.trees[index] = _tree_results(session, work, options)
        elif isinstance(step, stop.FindUntested):
            results.untested = list(_untested(session, works, results, observers))
        else:
            from gate.execution.judges import answers_of

            judged = [work for work in works if work.changes and work.is_answerable]
            results.answers, results.asked = answers_of(
                step.names, judged, session.turns, session.event.message, session.deadline()
            )


def _whole(check: Check, turn: Turn) -> Check:
    """A quick command would stop at an approved failure, and hide any other."""
    if not (check.quick and turn.approved.get(f"checks.{check.name}")):
        return check
    from copy import copy

    whole = copy(check)
    whole.quick = None
    return whole


def _untested(
    session: Session, works: list[TreeWork], results: Results, observers: dict[str, Observer | None]
) -> Iterator[UntestedReport]:
    from gate.execution.observed import observer_of

    for work, tree in zip(works, results.trees, strict=True):
        if not work.is_answerable:
            continue
        if observer := observers.get(tree.root) or observer_of(work, session.turn):
            from gate.execution.untested import report_on

            checked = (results.checks or {}).get(tree.root, [])
            report = report_on(observer, checked, session.turn, session.deadline())
            if tree.name:
                report.gaps = [gap.but(path=f"{tree.name}/{gap.path}") for gap in report.gaps]
            yield report


def _takes_in_switched_off(work: TreeWork) -> bool:
    """A run may show that a held file keeps a test from running. Returns whether that is news."""
    if not work.ledger.held:
        return False
    is_news = False
    for path, now in work.tree.ledger().held.items():
        held = work.ledger.held.get(path)
        if held and held.switched_off != now.switched_off:
            held.switched_off, is_news = now.switched_off, True
    return is_news


def _tree_results(session: Session, work: TreeWork, options: StopOptions) -> TreeResults:
    tree, ledger, turn, project = work.tree, work.ledger, session.turn, session.project
    found = []
    if ledger.held or (options.is_last and (work.changes or turn.failed_runs)):
        found = held_files.judge_all(tree, ledger, work.turn or turn, options.message)
        found = [finding for finding in found if heeds(turn, finding)]
    declared = {each.path for each in found if each.action == "declare"}
    undeclared = [p for p in work.held if ledger.declared.get(p, "") != ledger.held[p].now]
    return TreeResults(
        tree.root, work.snapshot, work.changed, work.also_changed,
        name="" if tree.root == project.root else project.key_of(tree.root),
        is_here=tree is session.tree_here, is_answerable=work.is_answerable,
        on_files=found,
        from_before=[each for each in found if _is_from_before(each, work, options, turn.id)],
        diff_command=diff_command(work, turn) if any(each.change for each in found) else "",
        undeclared=[path for path in undeclared if path in declared], notices=work.notices,
    )  # fmt: skip


def _is_from_before(
    finding: Finding, work: TreeWork, options: StopOptions, conversation: str
) -> bool:
    """Whether the finding is another conversation's, or one that the user has been told of."""
    if finding.change and options.scope == "turn":
        from gate.engine.consent import was_told

        if was_told(finding.change, work.ledger):
            return True
    if not (held := work.ledger.held.get(finding.path)):
        return False
    if finding.path in work.held and held.parts and options.scope == "turn":
        return not held_files.is_by(work.tree, held, finding, conversation)
    return finding.path not in work.held


def _read_claims(
    session: Session, works: list[TreeWork], options: StopOptions, results: Results
) -> None:
    from gate.rules import claims
    from gate.workspace.time_limit import bounded

    turn, changed = session.turn, [path for work in works for path in work.changes]
    rules = [
        rule
        for rule in session.project.policy.claims.values()
        if (rule.says or options.is_last) and not is_skipped(turn, "claims", rule.name)
    ]

    def search() -> list[Finding]:
        for rule in rules:
            if why := claims.made(rule, options.message, changed):
                results.claimed[rule.name] = why
        return []

    results.warnings += bounded("claims", "warn", search)
    for rule in rules:
        if rule.command and rule.name in results.claimed:
            from gate.execution.spelling import told_own_command

            command = told_own_command(session.tree_here, rule.command[0], session.cwd)
            results.commands[rule.name] = command
    for name in results.claimed.keys() & turn.evidence.keys():
        results.stale[name] = []
        for work in works:
            if not work.is_answerable:
                continue
            then = turn.evidence[name].snapshots.get(work.tree.root)
            since = work.tree.changes(then, work.snapshot)
            results.stale[name] += work.changed if since is None else list(since)
