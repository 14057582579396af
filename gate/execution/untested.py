"""Gathers all that `untested` says of one tree, once its checks have passed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gate.changes import FileChange, TurnFacts
from gate.engine.results import Checked
from gate.engine.turn import WHOLE_BRANCH, Turn
from gate.execution.observing import Observer
from gate.languages.table import language_of
from gate.policy.globs import covers
from gate.review.shortcuts.empty_tests import empty_tests
from gate.review.shortcuts.inquiry import Inquiry
from gate.review.untested.idle_tests import idle_tests
from gate.review.untested.left_out import left_out
from gate.review.untested.stubs import stubs
from gate.rules import untested
from gate.untested import Gap, UntestedReport
from gate.workspace.repository import git

_MOST_COMMITTED = 500


def report_on(
    observer: Observer, checked: Sequence[Checked], turn: Turn, deadline: float
) -> UntestedReport:
    work = observer.new_work
    seen = [each.seen for each in checked if each.seen]
    read = [each for each in _left_out(observer, turn) if each.key not in turn.told]
    read += [*idle_tests(work, observer.graph), *stubs(work)]
    if not observer.tree.project.policy.shortcuts:
        read += _tests_that_cannot_fail(observer)
    report = untested.report(observer.rule, work, seen, read)
    if observer.rule.fail_before and "passes-before" not in observer.rule.ignore:
        from gate.execution.fail_before import BeforeRun

        BeforeRun(observer, turn, deadline).add_to(report, checked)
    return report


def _tests_that_cannot_fail(observer: Observer) -> Iterator[Gap]:
    """Where the policy has `shortcuts`, that rule names these."""
    new_tests = {(each.path, each.line) for each in observer.new_work.new_tests}
    for each in empty_tests(Inquiry(observer.changes, TurnFacts())):
        if (each.path, each.line) in new_tests:
            why = each.why.removeprefix("is new, and ")
            yield Gap("idle-test", each.path, [each.line], each.test, why)


def _left_out(observer: Observer, turn: Turn) -> Iterator[Gap]:
    tree = observer.tree
    before, changed = _committed(observer, turn)
    wanted = [p for p in changed if language_of(p) and covers(observer.rule, p)]
    wanted = [path for path in wanted if not tree.coverage.is_hidden(path)][:_MOST_COMMITTED]
    if not wanted:
        return iter(())
    head = git.files_at(tree.root, "HEAD")
    old, new = (tree.contents([side.get(path) for path in wanted]) for side in (before, head))
    committed = [each for each in map(FileChange, wanted, old, new) if each.after]
    return left_out(committed, head, observer.graph, tree.ignored_as)


def _committed(observer: Observer, turn: Turn) -> tuple[dict[str, str | None], list[str]]:
    """The files before the commits that are the work's own, and the files that those changed."""
    root = observer.tree.root
    if turn.began == WHOLE_BRANCH:
        return {path: old for path, (old, _) in observer.digests.items()}, list(observer.digests)
    own = {commit for commit, by in observer.work.ledger.commits.items() if by == turn.id}
    if not own:
        return {}, []
    # git dates a commit to the second.
    recent = git.ask_line(root, "rev-list", f"--max-age={int(turn.began)}", "-100", "HEAD").split()
    if not (commits := [each for each in recent if each in own]):
        return {}, []
    changed = {path: None for each in commits for path in git.files_changed_by(root, each)}
    return dict(git.files_at(root, f"{commits[-1]}^")), list(changed)
