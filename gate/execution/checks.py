"""Finds out whether checks are green, and runs only those whose result is not known."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gate.engine.results import Checked
from gate.errors import GateError, StateDamaged
from gate.execution.check_cache import CheckCache
from gate.execution.check_process import Attempted, RunRequest, attempt_all
from gate.execution.judging import Judging, misses_deletion, red_key
from gate.execution.own_code import borrowed_node_package
from gate.execution.project_copy import make_copy
from gate.execution.trusted_files import Overlay, overlay_for
from gate.rules import checks, edited_file
from gate.rules.coverage import concerns, is_due
from gate.runners.table import RUNNERS
from gate.tracking.held.facts import Facts
from gate.tracking.turn_store import TurnStore
from gate.tracking.turns.work import TreeWork, note_check_output
from gate.untested import load_seen
from gate.verdict import Finding
from gate.workspace import artifacts, bytecode
from gate.workspace.scratch import ScratchFolder
from gate.workspace.state import OWN_RUNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.execution.observing import Observer
    from gate.execution.own_runs.offers import Offers
    from gate.policy.schema import Check

_NO_OVERLAY = Overlay({}, {})


def run_checks(
    work: TreeWork,
    due: Sequence[Check],
    turns: TurnStore,
    deadline: float,
    observer: Observer | None,
    *,
    at_end: bool,
) -> list[Checked]:
    """`at_end` says that the agent is finishing, and not that a command waits for the checks."""
    runs = [_CheckRun(work, check, turns, deadline, observer, at_end) for check in due]
    with ScratchFolder(work.tree.project.environ) as scratch:
        known = [run.prepare(f"{scratch}/{index}") for index, run in enumerate(runs)]
        waiting = [run for run, checked in zip(runs, known, strict=True) if checked is None]
        if in_place := [run.cache for run in waiting if not run.request.copy]:
            _distrust_build_caches(work, in_place)
        attempts = _attempt_with_status(waiting, turns, deadline) if waiting else []
    after = note_check_output(work.tree, turns.turn, work.snapshot) if waiting else work.snapshot
    results = iter([run.judge(each, after) for run, each in zip(waiting, attempts, strict=True)])
    return [checked or next(results) for checked in known]


def _distrust_build_caches(work: TreeWork, caches: list[CheckCache]) -> None:
    tree, vouched = work.tree, max(cache.stored.ended for cache in caches)
    bytecode.drop_doubtful(tree.root, tree.scan_all().paths(), vouched)
    artifacts.correct_times(tree.root, work.changed if work.baseline else ())


def _attempt_with_status(
    runs: list[_CheckRun], turns: TurnStore, deadline: float
) -> list[Attempted]:
    """Run the checks, and record meanwhile that they are running, for `gate status` to show."""
    requests = [run.request for run in runs]
    if runs[0].options.by_hand:
        return attempt_all(requests, deadline)
    with turns as turn:
        turn.running, turn.ran_tests = [run.check.name for run in runs], True
    try:
        return attempt_all(requests, deadline)
    finally:
        with turns as turn:
            turn.running = []


def _not_run(refusal: Finding) -> Checked:
    return Checked(refusal.rule, refusal, red=refusal.summary, is_resolved=False)


class _CheckRun:
    """Prepares one check in one tree."""

    cache: CheckCache
    request: RunRequest

    def __init__(
        self,
        work: TreeWork,
        check: Check,
        turns: TurnStore,
        deadline: float,
        observer: Observer | None,
        at_end: bool,
    ) -> None:
        self.work, self.check, self.turns = work, check, turns
        self.deadline, self.observer, self.at_end = deadline, observer, at_end
        self.options, self.overlay = work.tree.project.options, _NO_OVERLAY
        self.is_given = f"checks.{check.name}" in (self.options.given or {})

    def prepare(self, folder: str) -> Checked | None:
        """Return the result if it is known without a run. `folder` is for a copy of the tree."""
        work, tree, check = self.work, self.work.tree, self.check
        try:
            is_trusted = check.trusted and not self.is_given
            self.overlay = overlay_for(tree, check, work.snapshot) if is_trusted else _NO_OVERLAY
            self.cache = CheckCache(tree, check, self.overlay.identity)
            self.request = RunRequest(check, tree, folder if is_trusted else "", self._files())
            self.request.wanted = self.observer.wanted if self.observer else None
            if edited_file.takes_files(check.run) and not self.request.edited:
                return self._without_files()
            if known := self._if_enough(self._remembered()) or self._refused():
                return known
            self.request.offers = self._offers()
            if self.request.copy:
                make_copy(tree, folder, self.overlay.versions, self.overlay.extra)
        except StateDamaged:
            raise
        except GateError as error:
            return _not_run(checks.not_run(check, str(error)))
        return None

    def _offers(self) -> Offers | None:
        has_runs = os.path.exists(self.work.tree.state.path(f"{OWN_RUNS}.json"))
        if not has_runs or self.options.by_hand or self.is_given:
            return None
        from gate.execution.own_runs.offers import offers_for

        watched = self.request.wanted.watched if self.request.wanted else ()
        return offers_for(self.work, self.cache, self.turns.turn, watched)

    def _files(self) -> tuple[str, ...]:
        tree, check = self.work.tree, self.check
        if not any(map(edited_file.takes_files, (check.run, check.quick or ""))):
            return ()
        files = list(self.work.changes)
        if self.options.by_hand and not files:
            # With no change to go by, as for `gate check` on a clean tree, every file is meant.
            files = tree.scan_all().paths()
        elif f"checks.{check.name}" in self.turns.turn.unresolved:
            # A red check is not mended by a pass on other files.
            files += self.cache.stored.red_files
        return tuple(
            path
            for path in dict.fromkeys(files)
            if concerns(check, path) and not tree.coverage.is_hidden(path)
            if os.path.isfile(tree.location(path))
        )

    def _without_files(self) -> Checked:
        """A pass on the files of an earlier turn says nothing about this turn's changes."""
        is_known = not self.work.changes and self._remembered()
        return is_known or Checked(self.check.name, is_partial=True, had_no_files=True)

    def _if_enough(self, known: Checked | None) -> Checked | None:
        """A pass that gate only read in the agent's output shows no lines."""
        if not (known and known.is_resolved and self.observer and self.at_end):
            return known
        if self.observer.is_served_by(known.seen):
            return known
        # It may be wanted only to prove a claim, and then has nothing to say of this work.
        return None if is_due(self.check, self.work.changes) else known.but(seen=None)

    def _refused(self) -> Checked | None:
        work, check = self.work, self.check
        changed = (path for path in work.changes if concerns(check, path))
        if self.is_given or not (borrowed := borrowed_node_package(work.tree, changed)):
            return None
        runners = Facts(work.tree, work.ledger).runners(check)
        if not any(RUNNERS[name].language.installs_by == "link" for name in runners):
            return None
        return _not_run(checks.tests_other_checkout(check, *borrowed))

    def _remembered(self) -> Checked | None:
        work, cache = self.work, self.cache
        if self.options.by_hand:
            return None
        is_partial = edited_file.takes_files(self.check.run)
        # Another conversation's pass was on that conversation's files.
        has_seen_all = not is_partial or set(self.request.edited) <= set(cache.stored.files)
        if has_seen_all and cache.is_green(work.snapshot):
            known = Checked(self.check.name, passed=cache.stored.passed, is_partial=is_partial)
            seen = load_seen(cache.stored.seen)
            return known.but(missed_deletion=misses_deletion(work, self.check), seen=seen)
        turn, key = self.turns.turn, red_key(work, self.check)
        red = None if self.check.remember is False else turn.red_checks.get(key)
        red = red or turn.timed_out.get(key)
        if not red or red["key"] != cache.key or self.is_given:
            return None
        if work.tree.changes(red["snapshot"], work.snapshot) != {}:
            return None
        fields = red["checked"]
        parts = {"finding": Finding(**fields["finding"]), "seen": load_seen(fields.get("seen"))}
        return Checked(**fields | parts)

    def judge(self, attempted: Attempted, snapshot: str) -> Checked:
        judging = Judging(
            self.work, self.turns, self.cache, self.request, self.overlay, self.deadline,
            self.observer, self.at_end,
        )  # fmt: skip
        return judging.judge(attempted, snapshot).but(ran=not attempted.outcome.was_replayed)
