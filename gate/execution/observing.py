"""Sets a check's runs beside the turn's new work, to say which of its lines and tests ran."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from gate.engine.turn import Turn
from gate.execution.check_process import Attempted
from gate.execution.recording import Wanted, locate
from gate.languages import roles
from gate.languages.table import LANGUAGES, Language, language_of
from gate.paths import is_absolute
from gate.policy.globs import covers
from gate.review.change_set import ChangeSet
from gate.review.untested.imports.graph import ImportGraph
from gate.review.untested.new_work import NewWork
from gate.review.untested.reach import Reached, reach_of, starts_in_sources
from gate.review.untested.results import ResultFinder
from gate.runners.options import RunOptions
from gate.runners.results.lines import Recording
from gate.runners.scripts.steps import Step
from gate.runners.table import RUNNERS
from gate.runners.unrecorded import RecordedRun, Unrecorded, among_starts, recorded_languages
from gate.tracking.held.facts import Facts
from gate.tracking.turns.work import TreeWork
from gate.untested import CheckSeen, FileLines, Statement, WatchedFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check, Untested


class Observer:
    def __init__(self, work: TreeWork, turn: Turn, rule: Untested) -> None:
        self.work, self.tree, self.rule = work, work.tree, rule
        self.facts = Facts(work.tree, work.ledger, turn.id, turn)
        files = self.facts.turn_files
        # `gate check` has no turn that is under way, and a subagent's work is a part of one.
        is_in_turn = files.baseline is not None
        self.digests = files.digests if is_in_turn else work.changes
        self.changes = ChangeSet(files.with_contents(self.digests), self.facts)
        self.new_work = NewWork(self.changes, lambda path: covers(rule, path))
        self._reached: dict[str, Reached | None] = {}

    @cached_property
    def graph(self) -> ImportGraph:
        return ImportGraph(self.changes.after)

    @cached_property
    def wanted(self) -> Wanted:
        return Wanted(() if "lines" in self.rule.ignore else self.new_work.watched)

    def is_served_by(self, seen: CheckSeen | None) -> bool:
        """Whether a pass that is remembered says all that the rule needs to know."""
        seen = seen or CheckSeen()
        keys = {path: each.key for path, each in seen.files.items()}
        has_files = all(keys.get(each.path) == each.key for each in self.wanted.watched)
        return has_files and self.new_work.tests.keys() <= seen.tests.keys()

    def given(self, unrun: dict[str, list[int]]) -> CheckSeen:
        """A policy's test case runs nothing, and says which lines did not run."""
        seen = CheckSeen(languages=list(LANGUAGES), may_hide_tests=True)
        for file in self.wanted.watched:
            lines = [each.line for each in file.statements]
            missed = [line for line in lines if line in unrun.get(file.path, ())]
            ran = [line for line in lines if line not in missed]
            seen.files[file.path] = FileLines(file.key, True, ran, missed)
        return seen

    def seen_in(self, check: Check, attempted: Attempted) -> CheckSeen:
        runs, report = attempted.runs, attempted.outcome.report
        runners = {name for run in runs for name in run.route.runners}
        finder = ResultFinder(report.tests if report else {}, self.changes)
        seen = CheckSeen(
            tests={key: finder.results_of(test) for key, test in self.new_work.tests.items()},
            languages=sorted({RUNNERS[name].language.name for name in runners}),
            may_hide_tests=_may_hide_tests(check, attempted),
            is_filtered=any(_leaves_tests_out(e) for run in runs[-1:] for e in run.route.tests),
        )
        unrecorded = [each for run in runs for each in run.unrecorded]
        if len(runs) < attempted.run_count:
            unrecorded.insert(0, Unrecorded(f"check {check.name} ran out of time while recorded"))
        elif report and not report.finished:
            unrecorded.insert(0, Unrecorded(f"check {check.name} stopped early"))
        for name in seen.languages if self.wanted.watched else ():
            unrecorded += self._started_unseen(LANGUAGES[name], finder)
        for file in self.wanted.watched:
            seen.files[file.path] = self._lines_of(file, runs, unrecorded)
        return seen

    def _started_unseen(self, language: Language, finder: ResultFinder) -> Iterator[Unrecorded]:
        """No probe runs inside the tests of a compiled language, so their source must tell."""

        def has_run(path: str) -> bool:
            tests = self.changes.after.tests_in(path) if roles.is_collected(path) else ()
            return not tests or any(map(finder.results_of, tests))

        if language.interpreters:
            return
        named = []
        for start in starts_in_sources(language, self.graph, self.facts.is_test, has_run):
            if start.words:
                named.append(start.but(folder=self.tree.location(start.folder)))
            else:
                yield Unrecorded("a test starts a program that may be the project's", language.name)
        yield from among_starts(named, self.tree.root, self.changes.after, locate)

    def _lines_of(
        self, file: WatchedFile, runs: Sequence[RecordedRun], unrecorded: list[Unrecorded]
    ) -> FileLines:
        language, path = language_of(file.path), file.path
        name = language.name if language else ""
        recordings = [run.recordings[name] for run in runs if name in run.recordings]
        ran = {line for each in recordings for line in each.ran.get(path, ())}
        visible = {line for each in recordings for line in each.visible.get(path, ())}
        is_loaded = any(path in each.visible for each in recordings)
        doubts = [each for each in unrecorded if each.language in ("", name)]
        doubts += map(Unrecorded, self._doubts_about(file, recordings, is_loaded))
        found = FileLines(file.key, is_loaded, sorted(ran))
        for statement in (each for each in file.statements if each.line not in ran):
            if doubt := next((e for e in doubts if self._may_have_run(e, path, statement)), None):
                found.unknown.append(statement.line)
                found.why_unknown, found.is_standing = doubt.why, doubt.is_standing
            elif statement.line in visible or not is_loaded:
                found.missed.append(statement.line)
        return found

    def _doubts_about(
        self, file: WatchedFile, recordings: list[Recording], is_loaded: bool
    ) -> Iterator[str]:
        if self.tree.on_disk(file.path) != file.content:
            yield "it changed while the checks ran"
        for recording in recordings:
            if why := recording.unseen.get(file.path):
                yield why
            if any(self._may_be_made_of(each, file.path, is_loaded) for each in recording.scripts):
                yield "the tests run a build that has no source map"

    def is_built(self, script: str) -> bool:
        is_elsewhere = is_absolute(script) or roles.is_in_a_build(script)
        return is_elsewhere or bool(self.tree.ignored_as(script))

    def _may_be_made_of(self, script: str, path: str, is_loaded: bool) -> bool:
        """A bundle may hold any file, but tests seldom load a file both by itself and in one."""
        if roles.stem_of(script) != roles.stem_of(path) or self.facts.is_test(script):
            return not is_loaded and self.is_built(script)
        is_compiled = roles.may_be_built(script) and not roles.may_be_built(path)
        return is_compiled or self.is_built(script)

    def _may_have_run(self, program: Unrecorded, path: str, statement: Statement) -> bool:
        if program.given is None:
            return True
        if (key := repr(program)) not in self._reached:
            self._reached[key] = reach_of(program, self.graph, self.tree.root)
        reached = self._reached[key]
        return reached is None or reached.takes_in(path, statement.function)


def _may_hide_tests(check: Check, attempted: Attempted) -> bool:
    runs, report = attempted.runs, attempted.outcome.report
    if report and not (report.named and report.finished):
        return True
    if not report and any(run.route.runners or recorded_languages(run.route) for run in runs):
        return True
    rows = (RUNNERS[name] for run in runs for name in run.route.runners)
    if check.report == "auto" and not all(row.has_results for row in rows):
        return True
    # A JUnit file speaks for the whole check, whatever its runner.
    is_unknown = any(e.is_standing and not e.language for run in runs for e in run.unrecorded)
    return is_unknown and check.report in ("auto", "none")


def _leaves_tests_out(step: Step) -> bool:
    vocabulary = RUNNERS[step.runner].module().OPTIONS
    options = RunOptions(vocabulary, step.folder).with_flags(step.args)
    return bool(options.values(vocabulary.limits()))
