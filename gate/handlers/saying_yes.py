"""Carries out the directives that the user typed in a prompt."""

from __future__ import annotations

from gate.engine.consent import is_unseen, key_of_file, key_of_item, note_shown
from gate.engine.directives import Directives, rules_named
from gate.engine.turn import UNJUDGED, Turn, accept, approve_red_tests, drop_resolved
from gate.errors import GateError
from gate.handlers.session import Session
from gate.policy import compiled
from gate.policy.globs import first_match
from gate.text import one_line, summaries
from gate.tracking.held import unresolved
from gate.tracking.turn_store import rewrite_turn
from gate.tracking.turns import conversations
from gate.workspace import journal
from gate.workspace.state import State

_MOST_SHOWN = 8


def approve_pending(session: Session) -> list[str]:
    """Do what `gate approve` does, for all that the user has seen. Returns notices for the user."""
    approved, unseen = _approve_files(session)
    with session.turns as turn:
        accepted, unseen_items = _accept_other_turns(session.project.state, turn)
        accepted += accept(turn)
        unseen = dict(list((unseen | unseen_items).items())[:_MOST_SHOWN])
        note_shown(turn, unseen)
    notices = []
    if approved or accepted:
        journal.append(session.project.state, event="approve", paths=approved, notices=accepted)
        notices.append(f"approved: {summaries(approved + accepted)}.")
    if unseen:
        waiting = summaries(list(unseen.values()))
        notices.append(
            f"not approved, as it waits in another conversation: {waiting}."
            " Type `gate: approve` again to accept that too."
        )
    return notices or ["`gate: approve` did nothing, as nothing was waiting for you."]


def _approve_files(session: Session) -> tuple[list[str], dict[str, str]]:
    """Return the approved files, and a summary of each that the user has yet to see."""
    project, approved, unseen = session.project, [], dict[str, str]()
    going_on = conversations.going_on(project.state)
    for changes in unresolved.open_changes(session.trees, session.event.conversation):
        held, paths = changes.ledger.held, []
        for finding in changes.findings:
            if not finding.path:
                continue
            if is_unseen(finding.path, held[finding.path], session.turn, going_on):
                unseen.setdefault(key_of_file(finding.path, held[finding.path]), finding.summary)
            elif finding.path not in paths:
                paths.append(finding.path)
        unresolved.approve(changes, paths, in_prompt=True)
        approved += [project.key_of(changes.tree.location(path)) for path in paths]
    return approved, unseen


def _accept_other_turns(state: State, turn: Turn) -> tuple[list[str], dict[str, str]]:
    accepted, unseen, going_on = [], dict[str, str](), conversations.going_on(state)
    for other, items in unresolved.open_turns(state):
        if other.id == turn.id:
            continue
        # A turn that is still at work has nothing to accept but its failures so far.
        waiting = {
            key_of_item(other, rule, text): text for rule, text in items.items() if rule != UNJUDGED
        }
        if other.id not in going_on:
            approve_red_tests(turn, other)
            accepted += accept(other)
        elif waiting.keys() <= set(turn.shown):
            approve_red_tests(turn, other)
            accepted += waiting.values()
            drop_resolved(other, items)
        else:
            unseen |= waiting
        rewrite_turn(state, other)
    return accepted, unseen


def resolve(session: Session, typed: Directives) -> tuple[list[object], list[str]]:
    """Return the compiled globs to allow and the rules to skip. Adds to `typed.problems`."""
    project, allowed, skipped = session.project, [], []
    for subject in typed.allow:
        from gate.policy.patterns import compile_globs

        shown, tree = f"`gate: allow {one_line(subject)}`", session.trees.main
        try:
            globs = compile_globs([project.key_of(subject)])
        except GateError:
            typed.problems.append(f"{shown} is not a glob, and was ignored.")
            continue
        allowed += compiled.dump(globs)
        known = [*tree.scan_work().paths(), *tree.ledger().held, *tree.own_files.locations]
        if not any(first_match(globs, path, project.ignore_case) for path in known):
            typed.problems.append(f"{shown} matches no file yet. Paths start at the project root.")
    for subject in typed.skip:
        keys = rules_named(project.policy, subject)
        skipped += keys
        if not keys:
            typed.problems.append(
                f"`gate: skip {one_line(subject)}` names no rule, and was ignored."
            )
    return allowed, skipped
