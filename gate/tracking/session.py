"""Holds what one hook call works with: its event, its project, its turn and its trees."""

from __future__ import annotations

import os
import time

from gate import paths
from gate.engine.turn import begin_turn
from gate.tracking import active_policy
from gate.tracking.tree import Tree
from gate.tracking.turn_store import TurnStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.ledger import Ledger, OpenCall
    from gate.engine.turn import Turn
    from gate.event import Call, Event
    from gate.tracking.project import Project

# This variable is set for a judge, whose own client must not come back to gate.
JUDGE_MARK = "GATE_JUDGE"
# Seconds between a call's end and this hook's start, on a busy machine.
_SLACK = 5


class Session:
    def __init__(self, project: Project, event: Event, started: float) -> None:
        self.project, self.event, self.started = project, event, started
        self.cwd = paths.anchored(event.cwd or ".", project.root)
        self.turns = TurnStore(project.state, project.root, event, started)
        self._trees: dict[str, Tree] = {}

    @property
    def turn(self) -> Turn:
        return self.turns.turn

    def refresh_policy(self) -> None:
        def look() -> Ledger:
            from gate.tracking.sync import Occasion, sync

            return sync(self.tree(self.project.root), Occasion(self.turn))

        active_policy.refresh(self.project, look, self.event.conversation)

    def tree(self, root: str) -> Tree:
        if root not in self._trees:
            self._trees[root] = Tree(self.project, root)
        return self._trees[root]

    def open_trees(self) -> list[Tree]:
        return list(self._trees.values())

    def turn_trees(self) -> list[Tree]:
        """List the root and the worktrees of this turn, less any that has been removed."""
        others = filter(os.path.isdir, self.turn.baselines)
        return [self.tree(root) for root in dict.fromkeys([self.project.root, *others])]

    def tree_at(self, folder: str) -> Tree:
        return self.tree(self.project.places(folder)[-1][0])

    def earliest_start_of(self, call: Call) -> float:
        """Return the time before which a call that has just ended was not yet running, or 0."""
        return 0.0 if call.seconds is None else self.started - call.seconds - _SLACK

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
