"""Keeps the state small by deleting old conversations, old saved files and unused contents."""

from __future__ import annotations

import os
import time

from gate.engine.ledger import trust
from gate.engine.turn import load_turn
from gate.tracking.ownership import authors
from gate.tracking.redaction import scrubber
from gate.tracking.turn_store import age_of, conversation_names, read_record, rewrite_turn
from gate.workspace import journal, scan, snapshots
from gate.workspace.files import names_in, remove, remove_folder
from gate.workspace.state import CALLS
from gate.workspace.store import FILE_NAME, ID_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.engine.authorship import Authors
    from gate.engine.ledger import Digest, Ledger
    from gate.engine.turn import Turn
    from gate.tracking.tree import Tree, Trees

DAY = 24 * 3600
KEEP_DAYS = 30
MOST_CONVERSATIONS = 50


def prune_now_and_then(trees: Trees) -> None:
    state = trees.project.state
    is_due = age_of(state.path("pruned")) > DAY
    if is_due or not os.path.exists(state.path("pruned")):
        state.mark("pruned")
    if is_due:
        prune(trees)


def prune_after_upgrade(trees: Trees) -> None:
    """An earlier release may have stored files and output that this one would not."""
    if os.path.exists(trees.project.state.path(FILE_NAME)):
        prune(trees)
        _blank_secrets(trees.main)


def _blank_secrets(tree: Tree) -> None:
    state, scrub = tree.state, scrubber(tree)
    with state:
        journal.rewrite(state, scrub)
        for name in conversation_names(state):
            if not (turn := read_record(state, name, load_turn)):
                continue
            turn.red_checks, turn.last_reason = {}, scrub(turn.last_reason)
            turn.timed_out = {}
            for run in turn.failed_runs:
                run.output = scrub(run.output)
            rewrite_turn(state, turn)


def prune(trees: Trees) -> None:
    project, state = trees.project, trees.project.state
    turns: list[Turn] = []
    with state:
        for rank, name in enumerate(conversation_names(state)):
            age = age_of(state.path(f"{name}.json"))
            if age > KEEP_DAYS * DAY or (rank >= MOST_CONVERSATIONS and age > DAY):
                remove(state.path(f"{name}.json"))
            elif turn := read_record(state, name, load_turn):
                turns.append(turn)
        roots = list(filter(os.path.isdir, project.tree_roots()))
        removed = set(project.tree_roots()[1:]) - set(roots)
        state.write("worktrees", roots[1:])
    for root in roots:
        _sweep(trees.at(root), turns)
    saved = state.path("saved")
    old = [f"{saved}/{name}" for name in names_in(saved)]
    old = [folder for folder in old if age_of(folder) > KEEP_DAYS * DAY]
    old += _old_calls(state.path(CALLS))
    old += [project.state_of(root).folder for root in removed]
    for name in names_in(project.state_home):
        folder = f"{project.state_home}/{name}"
        # GATE_STATE_DIR may name a shared folder, so only what is plainly gate's is deleted.
        if age_of(f"{folder}/ledger.json") > KEEP_DAYS * DAY and os.path.exists(f"{folder}/lock"):
            ages = [age_of(f"{folder}/{file}") for file in names_in(folder)]
            if min(ages) > 3 * KEEP_DAYS * DAY:
                old.append(folder)
    for folder in old:
        remove_folder(folder)


def _old_calls(calls: str) -> Iterator[str]:
    """A conversation that is cut off leaves its last call's records, which may hold secrets."""
    for own in (f"{calls}/{name}" for name in names_in(calls)):
        inside = (f"{own}/{name}" for name in names_in(own))
        yield from (each for each in inside if os.path.isdir(each) and age_of(each) > DAY)
        if age_of(own) > KEEP_DAYS * DAY:
            yield own


def _forget(ledger: Ledger, alive: set[str]) -> None:
    ledger.own = {id: own for id, own in ledger.own.items() if id in alive}
    ledger.commits = {commit: id for commit, id in ledger.commits.items() if id in alive}
    ledger.consents = {id: agreed for id, agreed in ledger.consents.items() if id in alive}
    ledger.notes = [n for n in ledger.notes if time.time() - n.at < KEEP_DAYS * DAY]
    for path, held in list(ledger.held.items()):
        if held.told and held.conversation not in alive and path not in ledger.guards:
            trust(ledger, path, held.trusted)


def _sweep(tree: Tree, turns: list[Turn]) -> None:
    with tree.state:
        for name in names_in(tree.state.folder):
            if name.endswith((".tmp", ".damaged")) and age_of(tree.state.path(name)) > DAY:
                remove(tree.state.path(name))
        ledger = tree.ledger()
        alive = {turn.id for turn in turns}
        _forget(ledger, alive)
        tree.save(ledger)
        authors.forget_shares(tree, authors.read_authors(tree).shares.keys() - alive)
        known = authors.read_authors(tree)
        roots, folders = [ledger.seen, known.seen or ""], set[bytes]()
        for scope in ("watched", "all"):
            snapshot, stamps_keys = scan.remembered(tree.state, scope)
            roots.append(snapshot)
            folders.update(stamps_keys)
        for turn in turns:
            kept = [turn.baselines, *turn.subagents.values()]
            kept += [{**evidence.snapshots} for evidence in turn.evidence.values()]
            kept += [{run.root: run.snapshot} for run in turn.failed_runs]
            roots += [by_tree.get(tree.root) or "" for by_tree in kept]
        results = set[str]()
        for memory in (tree.state.read("checks") or {}).values():
            roots += [memory["green"] or "", *(run["snapshot"] for run in memory["runs"])]
            results.update(run["tests"] for run in memory["runs"])
        listings, files = snapshots.reachable(tree.store, roots)
        contents = _contents_to_keep(tree, [*files, *_versions_in(ledger, known)])
        tree.store.keep_only(listings | results | contents, folders)


def _versions_in(ledger: Ledger, known: Authors) -> Iterator[tuple[str, Digest]]:
    yield from ((path, digest) for path, (_, digest) in ledger.guards.items())
    yield from (*ledger.earlier.items(), *ledger.moved.items())
    for path, held in ledger.held.items():
        yield from ((path, held.trusted), (path, held.now))
        yield from ((path, digest) for part in held.parts for digest in (part.before, part.after))
    for shares in known.shares.values():
        yield from ((path, share.before) for path, share in shares.items())
    yield from ((path, streak.before) for path, streak in known.streaks.items())
    for path, change in (*ledger.pending.items(), *known.pending.items()):
        yield from ((path, change.old), (path, change.new))
    for own in ledger.own.values():
        yield from ((path, digest) for path, pair in own.items() for digest in pair)


def _contents_to_keep(tree: Tree, versions: list[tuple[str, Digest]]) -> set[str]:
    """A file may have become a secret, or been added to .gitignore, since it was stored."""
    stored = tree.store.ids()
    kept = [(path, d[:ID_LENGTH]) for path, d in versions if d and d[:ID_LENGTH] in stored]
    private = tree.private_among({path for path, _ in kept})
    return {content_id for path, content_id in kept if path not in private}
