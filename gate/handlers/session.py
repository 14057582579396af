"""Holds what one hook call works with: its event, its project, its turn and its trees.

Only handlers receive a session. They pass each function in another folder the parts that it needs.
"""

from __future__ import annotations

import time

from gate.engine.turn import begin_turn
from gate.hook_events import MARGIN
from gate.tracking import active_policy
from gate.tracking.settings_files import seconds_allowed
from gate.tracking.tree import Trees
from gate.tracking.turn_store import TurnStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.ledger import Ledger, OpenCall
    from gate.engine.turn import Turn
    from gate.event import Event
    from gate.tracking.project import Project
    from gate.tracking.tree import Tree


class Session:
    def __init__(self, project: Project, event: Event, started: float) -> None:
        self.project, self.event, self.started = project, event, started
        self.cwd = project.working_folder(event)
        self.turns = TurnStore(project.state, project.root, event, started)
        self.trees = Trees(project)

    @property
    def turn(self) -> Turn:
        return self.turns.turn

    @property
    def tree_here(self) -> Tree:
        """The tree that the agent is in."""
        return self.trees.holding(self.cwd)

    def turn_trees(self) -> list[Tree]:
        return self.trees.of_turn(self.turn)

    def refresh_policy(self) -> None:
        def look() -> Ledger:
            from gate.tracking.ownership.sync import Occasion, sync

            return sync(self.trees.main, Occasion(self.turn))

        active_policy.refresh(self.project, look, self.event.conversation)

    def take_baseline(self, tree: Tree, *, late: bool = False) -> None:
        """Take the turn's baseline of a tree, unless it has one.

        `late` says that a call has already run in the tree, so the files may have changed.
        """
        if tree.root in self.turn.baselines:
            return
        from gate.tracking.ownership.authors import begin_shares, forget_shares

        forget_shares(tree, [self.turn.id])
        if tree.root != self.project.root:
            from gate.tracking.turns.worktrees import first_baseline

            baseline: str | None = first_baseline(tree, self.turn, self.event.agent, late=late)
        else:
            baseline = None if late else begin_shares(tree, self.turn.id)
        with self.turns as turn:
            turn.baselines.setdefault(tree.root, baseline)

    def deadline(self) -> float:
        """Return the time by which checks must end, or the client would give up on gate."""
        project, event = self.project, self.event
        if project.options.by_hand:
            return float("inf")
        allowed = seconds_allowed(project.root, project.environ, event.name, event.client)
        return self.started + max(allowed - MARGIN, allowed / 2)

    def own_calls(self) -> Callable[[OpenCall], bool]:
        """Tell which open calls this event ends: the agent's own, unless they may overlap."""
        who = (self.event.conversation, self.event.agent)
        if self.event.call and not self.event.abilities.makes_calls_in_turn:
            return lambda call: False
        return lambda call: (call.conversation, call.agent) == who

    def follow_prompt_id(self) -> None:
        """Begin a turn if the event names a new prompt, in case the prompt's own hook timed out."""
        event = self.event
        if event.prompt_id and not event.agent and event.prompt_id != self.turn.prompt_id:
            with self.turns as turn:
                if event.prompt_id != turn.prompt_id:
                    baselines = turn.baselines
                    begin_turn(turn, event.prompt_id, time.time())
                    # Until a call is about to run, the last baseline is the best that there is.
                    turn.baselines = turn.baselines if event.call else baselines
