"""The Stop verdict without an agent: on the tree as it stands, or on a branch against its base."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from gate.clients.table import is_agents_process
from gate.engine import ledger as ledgers
from gate.engine.results import Assessment, StopOptions
from gate.engine.turn import WHOLE_BRANCH, Turn
from gate.errors import GateError
from gate.event import Event
from gate.handlers.evaluate import evaluate
from gate.policy import compiled
from gate.policy.load import load_sound
from gate.policy.typed_globs import compile_globs
from gate.tracking import active_policy, conversations, unresolved
from gate.tracking.project import Options, Project
from gate.tracking.session import Session
from gate.tracking.sync import Occasion, sync
from gate.tracking.tree import Tree
from gate.tracking.turn_changes import work_since
from gate.tracking.turn_store import last_turn
from gate.tracking.worktrees import differences_from, snapshot_before
from gate.workspace import checkouts, git, locate
from gate.workspace.policy_files import find_policy


def as_it_stands(session: Session) -> Assessment:
    """Every Stop check runs. Only what the agent changed counts against the protected files."""
    tree = session.tree_at(session.cwd)
    opened = {changes.tree.root: changes.ledger for changes in unresolved.open_changes(session)}
    ledger = opened.get(tree.root) or sync(tree, Occasion())
    turn = last_turn(session.project.state)[1] or Turn()
    is_unresolved = bool(turn.unresolved or turn.failing)
    baseline = turn.baselines.get(tree.root) if is_unresolved else None
    if baseline is None and (head := git.find_commit(tree.root, "HEAD")):
        baseline = _snapshot_of(tree, head)
    work = work_since(tree, ledger, baseline)
    work = work.but(held=list(ledger.held), may_be_users=not is_unresolved, turn=turn)
    found = evaluate(session, [work], StopOptions(scope="tree")).found
    if not is_agents_process(session.project.environ):
        conversations.note_green(session.project.state, tree.root, found.green)
    return found


def against_base(session: Session, commit: str, allowed: Sequence[str]) -> Assessment:
    """The whole branch is taken for one turn that began at `commit`."""
    tree = session.tree(session.project.root)
    if sparse := git.outside_sparse_checkout(tree.root):
        at_base = git.files_at(tree.root, commit)
        tree.not_on_disk = {path: now for path, now in sparse.items() if at_base.get(path) != now}
    ledger, baseline = sync(tree, Occasion()), _snapshot_of(tree, commit)
    with session.turns as turn:
        turn.baselines, turn.allowed = {tree.root: baseline}, compiled.dump(compile_globs(allowed))
        turn.began = WHOLE_BRANCH
    for path, (before, now) in (tree.changes(baseline, tree.scan_all()[0]) or {}).items():
        if tree.coverage.is_watched(path) or path in tree.own_files:
            ledgers.hold(ledger, path, before, now, ("", ""), time.time())
    tree.save(ledger)
    ledger = sync(tree, Occasion(turn))
    work = work_since(tree, ledger, baseline).but(held=list(ledger.held))
    return evaluate(session, [work], StopOptions(scope="branch")).found


def _snapshot_of(tree: Tree, commit: str) -> str:
    snapshot = tree.snapshot()
    return snapshot_before(tree, snapshot, differences_from(tree, commit, snapshot))


def session_at_base(
    start: str, ref: str, environ: Mapping[str, str], options: Options
) -> tuple[Session, str]:
    """Open the project under the policy of the commit where the branch began. Return both."""
    if not checkouts.checkout_of(locate.real(start)):
        raise GateError("--base needs a git repository")
    commit = git.branch_point(start, ref)
    if not (found := find_policy(start, commit, options.policy_flag)):
        raise GateError(f"the merge base, {commit[:12]}, has no policy. Merge the policy first")
    root, path, read = found
    loaded = load_sound(path, read, f"the policy at the merge base, {commit[:12]},")
    # Naming the policy keeps one that the branch added from deciding where the root is.
    project = Project(root, environ, options.but(policy_flag=path))
    active_policy.adopt(project, compiled.revive(compiled.dump(loaded.policy)), loaded.sources)
    project.policy_files += [f"{root}/{name}" for name in locate.POLICY_NAMES]
    return Session(project, Event("Stop"), time.time()), commit
