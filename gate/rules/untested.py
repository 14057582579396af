"""`untested`: what the turn's work needs from a test, and did not get."""

from __future__ import annotations

from itertools import pairwise

from gate.languages.table import language_of
from gate.policy.globs import covers
from gate.review.untested.new_work import key_of
from gate.rules.coverage import why_not_covered
from gate.rules.receipt import gap_rows
from gate.rules.table import say
from gate.text import listing
from gate.untested import Gap, UntestedReport
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.languages.model import Declared
    from gate.policy.schema import Policy, Untested
    from gate.review.untested.new_work import NewWork
    from gate.shell.analysis import Run
    from gate.untested import CheckSeen, FileLines, Statement

_MOST_IN_A_REASON = 30


def report(
    rule: Untested, work: NewWork, seen: Sequence[CheckSeen], read: Iterable[Gap]
) -> UntestedReport:
    """`read` holds the gaps that reading the change has shown, without any run."""
    gaps = [*_unrun_tests(work, seen), *read]
    # One test gets one item, and a stub is not also said to have never run.
    by_place: dict[tuple[str, int, str], Gap] = {}
    for gap in (each for each in gaps if each.kind not in rule.ignore):
        by_place.setdefault((gap.path, gap.lines[0], gap.name or gap.why), gap)
    found = UntestedReport(list(by_place.values()), changes_code=work.changes_code)
    results = [_results_of(key_of(test), seen) for test in work.new_tests]
    found.new_tests = sum(outcome == "passed" for each in results for outcome in each.values())
    if "lines" not in rule.ignore:
        _add_lines(found, work, seen)
    return found


def _results_of(key: str, seen: Sequence[CheckSeen]) -> dict[str, str]:
    return {name: outcome for each in seen for name, outcome in each.tests.get(key, {}).items()}


def has_passed(test: Declared, seen: Sequence[CheckSeen]) -> bool:
    return "passed" in _results_of(key_of(test), seen).values()


def _unrun_tests(work: NewWork, seen: Sequence[CheckSeen]) -> Iterator[Gap]:
    if not seen or any(each.may_hide_tests for each in seen):
        return
    for test in work.new_tests:
        if not _results_of(key_of(test), seen):
            yield Gap("not-run", test.path, [test.line], test.name, "did not run in any check")


def _add_lines(found: UntestedReport, work: NewWork, seen: Sequence[CheckSeen]) -> None:
    about_files: dict[str, list[str]] = {}  # the files for each cause of doubt
    standing = [f"it records none in .{ending} files" for ending in work.other_endings]
    for path, why in work.unread.items():
        about_files.setdefault(why, []).append(path)
    stubs = [each for each in found.gaps if each.kind == "stub"]
    is_whole = not (standing or about_files)
    for path, changed in work.changed.items():
        shown = [each.files[path] for each in seen if path in each.files]
        ran = {line for each in shown for line in each.ran}
        rest = [each for each in changed if each.line not in ran]
        taken = [each for each in rest if not each.guard or each.guard in ran]
        doubts = [each for each in shown if not {s.line for s in taken}.isdisjoint(each.unknown)]
        language = language_of(path)
        if doubts and doubts[0].is_standing:
            standing.append(doubts[0].why_unknown)
        elif doubts:
            about_files.setdefault(doubts[0].why_unknown, []).append(path)
        elif taken and not any(language and language.name in each.languages for each in seen):
            if seen:
                about_files.setdefault("no check that ran has tests in that language", []).append(
                    path
                )
            is_whole = False
            continue
        missed = _missed(taken, shown)
        is_whole &= bool(ran) and not (missed or doubts) and taken == rest
        own = [span for stub in stubs if stub.path == path for span in stub.spans]
        is_loaded = any(each.is_loaded for each in shown) or bool(doubts)
        if is_loaded:
            missed = [e for e in missed if not any(first <= e.line <= last for first, last in own)]
        found.gaps += _gaps_in(path, missed, work.statements[path], is_loaded)
    found.every_line_ran = is_whole and bool(work.changed)
    found.doubts += [f"gate cannot know which lines ran, as {e}." for e in dict.fromkeys(standing)]
    for why, paths in about_files.items():
        found.doubts.append(f"gate cannot know which lines ran in {listing(paths, 3)}, as {why}.")


def _missed(statements: list[Statement], shown: list[FileLines]) -> list[Statement]:
    """A check that never loaded the file cannot tell which of its statements could be seen."""
    telling = [each for each in shown if each.is_loaded] or shown
    missed = {line for each in telling for line in each.missed}
    missed -= {line for each in shown for line in each.unknown}
    return [each for each in statements if each.line in missed]


def _gaps_in(
    path: str, missed: list[Statement], every: list[Statement], is_loaded: bool
) -> list[Gap]:
    """One gap for each function, with all that lies inside a statement that never ran."""
    if not is_loaded and missed:
        why = "never ran: no test loads it"
        return [Gap("lines", path, [each.line for each in missed], "", why, [(0, 0)])]
    follows = {later.line: earlier.line for earlier, later in pairwise(every)}
    gaps: dict[str, Gap] = {}
    gap = None
    for statement in missed:
        if not (gap and statement.line <= gap.spans[-1][1]):
            name = statement.function
            gap = gaps.setdefault(name, Gap("lines", path, [], name, "never ran"))
        is_inside = gap.spans and statement.line <= gap.spans[-1][1]
        if is_inside or (gap.lines and follows.get(statement.line) == gap.lines[-1]):
            first, last = gap.spans.pop()
            gap.spans.append((first, max(last, statement.last_line)))
        else:
            gap.spans.append((statement.line, statement.last_line))
        gap.lines.append(statement.line)
    return list(gaps.values())


def finding(policy: Policy, rule: Untested, gaps: Sequence[Gap]) -> Finding:
    """All the gaps are one finding, since the agent gets only one round to hear of them."""
    rows = [f"{place}: {why}" for place, why in gap_rows(gaps)]
    if left_out := len(rows[_MOST_IN_A_REASON:]):
        rows[_MOST_IN_A_REASON:] = [f"And {left_out} more."]
    paths = listing(list(dict.fromkeys(each.path for each in gaps)), 5)
    reason = say(policy, "untested", rule, path=paths, detail="\n".join(rows))
    return Finding("untested", rule.name, "tell", reason, f"work in {paths} is untested")


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[Untested, str]]:
    for rule in policy.untested.values():
        for path in (path for path, is_written in paths.items() if is_written):
            if not covers(rule, path) and (why := why_not_covered(rule, path)):
                yield rule, why
