"""Reads what the runners of one call recorded, and keeps each run that may stand for a check's."""

from __future__ import annotations

import json
import os
import re

from gate.errors import GateError
from gate.execution.own_runs.calls import CALL, SHELLS
from gate.execution.own_runs.kept import OwnRun, keep, kept_runs, load_run
from gate.record import Record
from gate.rules.checks import Outcome, has_slow_tests
from gate.runners.results.probe_output import records_in
from gate.runners.results.read import read_report
from gate.runners.table import is_source
from gate.tracking.redaction import scrubbed_name, scrubbed_report, scrubber
from gate.tracking.turns.work import note_check_output
from gate.verdict import FailedRun
from gate.workspace import artifacts
from gate.workspace.files import names_in, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gate.runners.results.report import Report
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Tree, Trees
    from gate.tracking.turn_store import TurnStore

_MOST_KEPT = 12
_END = "end.json"


class EndedRun(Record):
    run: OwnRun
    files: dict[str, bytes]  # what its probes left
    report: Report


class RecordedCall:
    def __init__(self, folder: str, reach: Reach, trees: Trees) -> None:
        self.reach, self.trees = reach, trees
        is_open = os.path.exists(f"{folder}/{CALL}")
        self.began = os.path.getmtime(f"{folder}/{CALL}") if is_open else 0.0
        is_own = is_open and read_bytes(f"{folder}/{SHELLS}") == b"\n" and not reach.call.task
        names = filter(str.isdecimal, names_in(folder) if is_own else ())
        runs = filter(None, (self._read(f"{folder}/{name}") for name in names))
        self.ended = sorted(runs, key=lambda each: each.run.began)

    def _read(self, folder: str) -> EndedRun | None:
        start, end = (read_bytes(f"{folder}/{name}") for name in ("run.json", _END))
        if not (start and end):
            return None
        names = [*names_in(folder), *(f"lines/{name}" for name in names_in(f"{folder}/lines"))]
        left = (name for name in names if name.endswith((".jsonl", ".out", ".exited", ".txt")))
        files = {name: read_bytes(f"{folder}/{name}") for name in left}
        whole = {name: data for name, data in files.items() if data is not None}
        try:
            run = load_run(json.loads(start)).but(**json.loads(end))
            report = read_report([run.start.runner], lambda: (), whole, run.root)
        except (GateError, ValueError, TypeError):  # It is too large, or was killed as it wrote.
            return None
        run.call, run.ended = self.reach.id, os.path.getmtime(f"{folder}/{_END}")
        run.may_count &= whole == files
        return EndedRun(run, whole, report) if report else None

    def red_runs(self) -> list[FailedRun]:
        found = []
        for each in (each for each in self.ended if each.report.failures):
            scrub = scrubber(self.trees.at(each.run.root), self.reach.runs)
            tests = scrubbed_report(each.report, scrub).having("failed")
            found.append(FailedRun(each.run.root, each.run.snapshot, tests=tests))
        return found

    def keep(self, turns: TurnStore, whole_of: str) -> None:
        """`whole_of` is the key of the check whose very command the call was, if that exited 0."""
        for each in self.ended:
            tree = self.trees.at(each.run.root)
            if each.run.watched and has_slow_tests(Outcome(each.run.status, "", each.report)):
                with turns as turn:
                    turn.slowed_tests = True
                continue
            run = self._as_kept(each, tree, turns) if _is_whole(each) else None
            with tree.state:
                # A failure casts doubt on every earlier pass.
                earlier = [] if each.report.failures else kept_runs(tree)
                keep(tree, [*earlier, run.but(whole_of=whole_of)][-_MOST_KEPT:] if run else earlier)
            if run and run.status:
                with turns as turn:
                    turn.red_call = run.call

    def _as_kept(self, ended: EndedRun, tree: Tree, turns: TurnStore) -> OwnRun | None:
        run, reach = ended.run, self.reach
        # A file that was changed and put back is as it was, but the tests may have seen it changed.
        moved = artifacts.changed_since(tree.root, tree.scan_all().paths(), self.began)
        sources = list(filter(is_source, moved))
        if artifacts.changed_since(tree.root, sources, run.began):
            return None
        if sources:
            run.prepared = []
        if not reach.may_edit and tree.changes(run.snapshot, tree.snapshot()):
            run.snapshot = note_check_output(tree, turns.turn, run.snapshot)
        messages = " ".join(each.message for each in ended.report.failures)
        run.needs_same_path |= bool(re.search("ImportError|ModuleNotFound", messages))
        scrub = scrubber(tree, reach.runs)
        texts = {name: _scrubbed(name, data, scrub) for name, data in ended.files.items()}
        run.record = tree.store.put(json.dumps(texts).encode())
        run.start.args, run.prepared = (list(map(scrub, e)) for e in (run.start.args, run.prepared))
        return run


def _is_whole(ended: EndedRun) -> bool:
    """A status that the results do not explain, such as a coverage floor's, needs its output."""
    run, report = ended.run, ended.report
    is_explained = bool(report.failures) == bool(run.status)
    return run.may_count and report.finished and is_explained and bool(report.tests)


def _scrubbed(name: str, data: bytes, scrub: Callable[[str], str]) -> str:
    """Blank the secrets in a probe's file, whose texts are in hexadecimal or in JSON."""
    text = data.decode(errors="replace")
    if name.endswith(".txt"):

        def word(found: re.Match[str]) -> str:
            return "x" + scrub(bytes.fromhex(found[1]).decode(errors="replace")).encode().hex()

        return re.sub(r"\bx((?:[0-9a-f]{2})+)\b", word, text)
    if not name.endswith(".jsonl"):
        return scrub(text)
    return "".join(f"{json.dumps(_scrubbed_record(each, scrub))}\n" for each in records_in(data))


def _scrubbed_record(record: dict[str, Any], scrub: Callable[[str], str]) -> dict[str, Any]:
    for key in record.keys() & {"message", "trace", "source"}:
        record[key] = scrub(str(record[key]))
    if "test" in record:
        record["test"] = scrubbed_name(str(record["test"]), scrub)
    return record
