"""The Stop verdict without an agent: on the tree as it stands, or on a branch against its base."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence

from gate.clients.table import is_agents_process
from gate.engine import ledger as ledgers
from gate.engine.results import StopOptions
from gate.engine.turn import WHOLE_BRANCH, Turn
from gate.errors import GateError
from gate.event import Event
from gate.handlers.evaluate import Evaluation, evaluate
from gate.handlers.session import Session
from gate.policy import compiled
from gate.policy.globs import first_match
from gate.policy.load import load_sound
from gate.policy.patterns import compile_globs
from gate.rules.guard_changes import guard_changes
from gate.rules.receipt.details import summary_of
from gate.tracking import active_policy
from gate.tracking.held import unresolved
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Tree
from gate.tracking.turn_store import last_turn
from gate.tracking.turns import conversations
from gate.tracking.turns.work import work_since
from gate.tracking.turns.worktrees import differences_from, snapshot_before
from gate.verdict import GUARD, Finding
from gate.workspace import locate
from gate.workspace.repository import git
from gate.workspace.repository.policy_files import PolicyFiles


def as_it_stands(session: Session) -> Evaluation:
    """Every Stop check runs. Only what the agent changed counts against the protected files."""
    tree = session.tree_here
    opened = {
        changes.tree.root: changes.ledger for changes in unresolved.open_changes(session.trees)
    }
    ledger = opened.get(tree.root) or sync(tree, Occasion())
    turn = last_turn(session.project.state) or Turn()
    is_unresolved = bool(turn.unresolved or turn.failing)
    baseline = turn.baselines.get(tree.root) if is_unresolved else None
    if baseline is None and (head := git.find_commit(tree.root, "HEAD")):
        baseline = _snapshot_of(tree, head)
    work = work_since(tree, ledger, baseline)
    work = work.but(held=list(ledger.held), may_be_users=not is_unresolved, turn=turn)
    done = evaluate(session, [work], StopOptions(scope="tree"))
    if not is_agents_process(session.project.environ):
        conversations.note_green(session.project.state, tree.root, done.found.green)
    return done


def against_base(
    session: Session, commit: str, allowed: Sequence[str], flag: str | None = None
) -> Evaluation:
    """The whole branch is taken for one turn that began at `commit`."""
    tree = session.trees.main
    if sparse := git.outside_sparse_checkout(tree.root):
        at_base = git.files_at(tree.root, commit)
        tree.not_on_disk = {path: now for path, now in sparse.items() if at_base.get(path) != now}
    ledger, baseline = sync(tree, Occasion()), _snapshot_of(tree, commit)
    globs = compile_globs(allowed)
    with session.turns as turn:
        turn.baselines, turn.allowed = {tree.root: baseline}, compiled.dump(globs)
        turn.began = WHOLE_BRANCH
    changes = tree.changes(baseline, tree.scan_all().snapshot) or {}
    for path, (before, now) in changes.items():
        if tree.coverage.is_watched(path) or path in tree.own_files:
            ledgers.hold(ledger, path, before, now, ("", ""), time.time())
            # In a prompt, only its exact name frees a client's settings. Here any glob does.
            if path in tree.own_files and first_match(globs, path):
                ledgers.approve(ledger, path)
    tree.save(ledger)
    ledger = sync(tree, Occasion(turn))
    work = work_since(tree, ledger, baseline).but(held=list(ledger.held))
    # This comes first, since a check runs the branch's code, which could put the policy back.
    old, new = (PolicyFiles(os.getcwd(), side, flag) for side in (commit, ""))
    on_gate = guard_changes(tree.root, list(changes), old, new)
    done = evaluate(session, [work], StopOptions(scope="branch"))
    found = done.found
    if all(first_match(globs, gap.path) for gap in done.results.gaps):
        for finding in (each for each in found.findings if each.section == "untested"):
            finding.action = "tell"
    judged = {each.path for each in found.findings if each.section == GUARD}
    for change in on_gate:
        if change.path in judged:
            continue
        summary = summary_of(change)
        finding = Finding(GUARD, change.kind, "tell", summary, summary, change.path)
        if change.level == "weaker" and not first_match(globs, change.path):
            finding = finding.but(action="deny")
        found.findings.append(finding)
    return done


def _snapshot_of(tree: Tree, commit: str) -> str:
    snapshot = tree.snapshot()
    return snapshot_before(tree, snapshot, differences_from(tree, commit, snapshot))


def session_at_base(
    start: str,
    ref: str,
    environ: Mapping[str, str],
    options: ProjectOptions,
    is_exact: bool = False,
) -> tuple[Session, str]:
    """Open the project under the policy of the commit where the branch began. Return both."""
    if not locate.checkout_of(locate.real(start)):
        raise GateError("--base needs a git repository")
    commit = git.commit_of(start, ref) if is_exact else git.branch_point(start, ref)
    files = PolicyFiles(start, commit, options.policy_flag)
    name = f"the policy at the merge base, {commit[:12]},"
    if not files.find():
        # A branch that brings the first policy has no rules to loosen, so it is held to its own.
        files, name = PolicyFiles(start, "", options.policy_flag), "the policy"
    if not (found := files.find()):
        raise GateError(f"the merge base, {commit[:12]}, has no policy, and nor has the branch")
    root, path = found
    loaded = load_sound(path, files.read, name)
    # Naming the policy keeps one that the branch added from deciding where the root is.
    project = Project(root, environ, options.but(policy_flag=path))
    active_policy.adopt(project, compiled.revive(compiled.dump(loaded.policy)), loaded.sources)
    # A branch may change the policy. `guard_changes` says whether that loosens it.
    project.policy_files = []
    return Session(project, Event("Stop"), time.time()), commit
