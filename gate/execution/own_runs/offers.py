"""Finds the agent's recorded runs that may stand for a check's own runs of its runners."""

from __future__ import annotations

import json
import os

from gate.execution import own_code
from gate.execution.own_runs.asking import ASK, SCRIPT, packages_of, script_for
from gate.execution.own_runs.kept import OwnRun, kept_runs
from gate.execution.own_runs.replaying import OFFERS, REPLAYED
from gate.languages.roles import is_log
from gate.paths import below
from gate.record import Record
from gate.rules import edited_file
from gate.rules.coverage import is_due, is_remembered
from gate.runners import owed
from gate.runners.jobs import runs_no_code
from gate.runners.same_run import does_as_much, is_steered_otherwise
from gate.runners.table import RUNNERS, is_source
from gate.tracking.held.facts import Facts
from gate.workspace import artifacts, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.engine.turn import Turn
    from gate.execution.check_cache import CheckCache
    from gate.policy.schema import Check
    from gate.runners.plan import Plan
    from gate.runners.scripts.route import Route
    from gate.tracking.turns.work import TreeWork
    from gate.untested import WatchedFile


class Offer(Record):
    run: OwnRun
    spellings: list[list[str]]  # the arguments with which the check's runner would only repeat it
    files: dict[str, str]  # what its probes left


class Offers(Record):
    offers: list[Offer]
    # They are all of the check's command, which exited 0 for the agent. Nothing need start.
    are_whole: bool = False
    # A linter that comes before the runner may rewrite one of these, and then it must run.
    sources: list[str] = []

    def added_to(self, plan: Plan) -> Plan:
        if self.are_whole:
            left = {name: text for each in self.offers for name, text in each.files.items()}
            return plan.but(command="exit 0", files=plan.files | left)
        plan = plan.asking().with_file(SCRIPT, script_for("replaying", plan.scratch))
        plan = plan.with_file(OFFERS, json.dumps(self.stored()))
        return plan.with_variables(**{ASK: f"{plan.scratch}/{SCRIPT}"})

    def were_all_of(self, route: Route, left: list[str]) -> bool:
        """Whether the check did nothing new. `left` names the files in its scratch folder."""
        replayed = sum(name.startswith(REPLAYED) for name in left)
        return self.are_whole or (replayed == len(route.tests) and owed.has_only_tests(route))


def takes_own_runs(check: Check) -> bool:
    is_plain = not check.trusted and check.report == "auto" and is_remembered(check)
    return is_plain and not edited_file.takes_files(check.run)


def offers_for(
    work: TreeWork, cache: CheckCache, turn: Turn, watched: Sequence[WatchedFile]
) -> Offers | None:
    """`watched` are the files whose lines a run must have recorded."""
    tree, check = work.tree, cache.check
    runs = kept_runs(tree) if takes_own_runs(check) else []
    if not cache.stored.green:  # A later failure of the check's casts doubt on a run.
        runs = [run for run in runs if run.ended > cache.stored.ended]
    runs = [run for run in reversed(runs) if _still_holds(run, work, check, turn, watched)]
    if not runs:
        return None
    route, offers = Facts(tree, work.ledger).route(check, as_trusted=False), []
    for run in runs:
        steps = [step for step in route.tests if step.runner == run.start.runner]
        if steps and (record := tree.store.get(run.record)):
            args, is_green = run.start.args, not run.status
            alike = (e for e in steps if does_as_much(args, e, route.files, is_green=is_green))
            offers.append(Offer(run, [args, *(list(e.args) for e in alike)], json.loads(record)))
    whole = [e for e in offers if e.run.whole_of == cache.key and e.run.call == runs[0].call]
    if whole and _is_all_of(route, [each.run for each in whole], work, check, bool(watched)):
        return Offers(whole, are_whole=True)
    offers = [each for each in offers if owed.may_leave_out_runs(route, each.run.prepared)]
    sources = [] if owed.has_only_tests(route) else filter(is_source, route.files.paths())
    return Offers(offers, sources=list(sources)) if offers else None


def _still_holds(
    run: OwnRun, work: TreeWork, check: Check, turn: Turn, watched: Sequence[WatchedFile]
) -> bool:
    # A failure may come of the agent's shell, so gate sends the agent back only once on its word.
    if run.status and (run.call != turn.red_call or f"checks.{check.name}" in turn.failing):
        return False
    if watched and run.watched != [each.key for each in watched]:
        return False
    changes = work.tree.changes(run.snapshot, work.snapshot)
    if changes is None:
        return False
    # The agent may have sent the run's output to a log.
    changed = [path for path in changes if path in work.changes or not is_log(path)]
    return not (changed and is_due(check, changed))


def _is_all_of(
    route: Route, runs: list[OwnRun], work: TreeWork, check: Check, wants_lines: bool
) -> bool:
    """The agent typed the check's command. Its shell must not have made another thing of that."""
    tree, others = work.tree, [step for step in route.last_steps if not step.runner]
    if wants_lines and not all(runs_no_code(step.program, step.args) for step in others):
        return False
    env = own_code.environment_of(tree, check, tree.root)
    installs_by = {RUNNERS[name].language.installs_by for name in route.runners}
    if "path" in installs_by and own_code.may_import_from_elsewhere(tree, env):
        return False
    return len(runs) == len(route.tests) and all(
        run.start.packages == packages_of(run.start)
        and not is_steered_otherwise(run.start, env, route.tests)
        and _had_the_checks_packages(run, tree.root, env["PATH"])
        for run in runs
    )


def _had_the_checks_packages(run: OwnRun, root: str, search_path: str) -> bool:
    """A shell in which the project's virtual environment is not active finds another Python."""
    used = artifacts.package_folders(run.start.programs)
    kinds = set(map(os.path.basename, used))
    own = (each for each in artifacts.package_folders(search_path) if below(each, root))
    wanted = [locate.real(each) for each in own if os.path.basename(each) in kinds]
    return not wanted or any(each in wanted or below(each, root) for each in used)
