"""Joins what the checks showed of the changed statements. One that any of them ran has run."""

from __future__ import annotations

from itertools import pairwise

from gate.languages.table import language_of
from gate.record import Record
from gate.text import listing
from gate.untested import Gap, UntestedReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.untested.new_work import NewWork
    from gate.untested import CheckSeen, Statement


class FileVerdict(Record):
    missed: list[Statement] = []
    is_loaded: bool = True
    has_all_run: bool = False
    doubt: str = ""  # why gate cannot know about some of it
    is_standing: bool = False  # That holds for any file, so the sentence names none.


def lines_of_work(work: NewWork, seen: Sequence[CheckSeen], stubs: Sequence[Gap]) -> UntestedReport:
    verdicts = {path: _verdict_on(path, changed, seen) for path, changed in work.changed.items()}
    verdicts |= {path: FileVerdict(doubt=why) for path, why in work.unread.items()}
    for path, why in work.in_other_languages.items():
        verdicts[path] = FileVerdict(doubt=why, is_standing=True)
    gaps = []
    for path, verdict in verdicts.items():
        if verdict.missed and not verdict.is_loaded:
            lines = [each.line for each in verdict.missed]
            gaps.append(Gap("lines", path, lines, "", "never ran: no test loads it", [(0, 0)]))
        elif verdict.missed:
            # One cause is one item, so a stub is not also said to have never run.
            spans = [span for stub in stubs if stub.path == path for span in stub.spans]
            missed = [each for each in verdict.missed if not _is_within(each.line, spans)]
            gaps += _by_function(path, missed, work.statements[path])
    has_all_run = bool(verdicts) and all(each.has_all_run for each in verdicts.values())
    return UntestedReport(gaps, _doubts(verdicts), every_line_ran=has_all_run)


def _verdict_on(path: str, changed: list[Statement], seen: Sequence[CheckSeen]) -> FileVerdict:
    shown = [each.files[path] for each in seen if path in each.files]
    ran = {line for each in shown for line in each.ran}
    rest = [each for each in changed if each.line not in ran]
    # A branch for another system counts only if this one takes it.
    due = {each.line for each in rest if not each.guard or each.guard in ran}
    doubtful = [each for each in shown if due.intersection(each.unknown)]
    language = language_of(path)
    has_runner = any(language and language.name in each.languages for each in seen)
    if due and not has_runner and not doubtful:
        # With no check at all, the headline says enough.
        return FileVerdict(doubt="no check that ran has tests in that language" if seen else "")
    # A check that never loaded the file cannot tell which of its statements can be seen to run.
    loading = [each for each in shown if each.is_loaded]
    lines = due.intersection(line for each in loading or shown for line in each.missed)
    lines.difference_update(*(each.unknown for each in shown))
    missed = [each for each in rest if each.line in lines] if has_runner else []
    found = FileVerdict(missed, is_loaded=bool(loading or doubtful))
    if doubtful:
        return found.but(doubt=doubtful[0].why_unknown, is_standing=doubtful[0].is_standing)
    return found.but(has_all_run=bool(ran) and not missed and len(due) == len(rest))


def _doubts(verdicts: dict[str, FileVerdict]) -> list[str]:
    by_cause: dict[tuple[str, bool], list[str]] = {}
    for path, verdict in verdicts.items():
        if verdict.doubt:
            by_cause.setdefault((verdict.doubt, verdict.is_standing), []).append(path)
    sentences = []
    for (why, is_standing), paths in by_cause.items():
        place = "" if is_standing else f" in {listing(paths, 2)}"
        sentences.append(f"gate cannot know which lines ran{place}, as {why}.")
    return sentences


def _is_within(line: int, spans: list[tuple[int, int]]) -> bool:
    return any(first <= line <= last for first, last in spans)


def _by_function(path: str, missed: list[Statement], every: list[Statement]) -> list[Gap]:
    """All that lies inside a statement that never ran goes with that statement."""
    line_before = {later.line: earlier.line for earlier, later in pairwise(every)}
    gaps: dict[str, Gap] = {}
    gap = None
    for statement in missed:
        if gap is None or not _is_within(statement.line, gap.spans):
            name = statement.function
            gap = gaps.setdefault(name, Gap("lines", path, [], name, "never ran"))
        goes_on = gap.lines[-1:] == [line_before.get(statement.line)]
        if goes_on or _is_within(statement.line, gap.spans):
            first, last = gap.spans.pop()
            gap.spans.append((first, max(last, statement.last_line)))
        else:
            gap.spans.append((statement.line, statement.last_line))
        gap.lines.append(statement.line)
    return list(gaps.values())
