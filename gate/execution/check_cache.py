"""Remembers when a check last passed in a tree, and which tests its recent runs had."""

from __future__ import annotations

import json
import time

from gate.engine.regressions import TestResults
from gate.execution.own_code import environment_of
from gate.policy import compiled
from gate.record import Record
from gate.rules.coverage import is_due, is_remembered
from gate.tracking.turn_store import read_record
from gate.workspace import artifacts
from gate.workspace.files import remove
from gate.workspace.state import OWN_RUNS
from gate.workspace.store import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gate.policy.schema import Check
    from gate.tracking.tree import Tree
    from gate.untested import CheckSeen

_MOST_RUNS = 3
_KEY_FORM = "2:"
# A change to one of these options makes what is remembered worthless.
_DECIDING = ("run", "cwd", "env", "report", "known_failures", "trusted")


class StoredRun(Record):
    snapshot: str = ""
    tests: str = ""  # This is the id of its `TestResults` in the store.
    # A run is sound if gate did not block it. Later runs are compared with a sound one.
    sound: bool = False


class StoredCheck(Record):
    key: str = ""
    green: str | None = None  # This is the snapshot on which the check last passed.
    passed: int = 0  # This many tests passed then.
    packages: str = ""  # This stands for the packages that were installed then.
    runs: list[StoredRun] = []
    ended: float = 0.0
    # gate blocked the agent for losing these tests, and they still do not run.
    lost: list[str] = []
    files: list[str] = []  # `{files}` stood for these in its last run.
    red_files: list[str] = []  # These were in a run that failed, and in none since.
    seen: dict[str, Any] | None = None  # This is the `CheckSeen` of its last pass, if it has one.


def _load(document: dict[str, Any]) -> dict[str, StoredCheck]:
    return {
        name: StoredCheck(**fields | {"runs": [StoredRun(**run) for run in fields.get("runs", ())]})
        for name, fields in document.items()
    }


def forget_passes(trees: Sequence[Tree]) -> None:
    """Something that no snapshot shows may have turned a check red."""
    for tree in trees:
        with tree.state:
            remove(tree.state.path(f"{OWN_RUNS}.json"))
            if document := read_record(tree.state, "checks", _load):
                forgotten = {name: each.but(green=None).stored() for name, each in document.items()}
                tree.state.write("checks", forgotten)


class CheckCache:
    def __init__(self, tree: Tree, check: Check, source: str = "") -> None:
        """`source` names the files that a `trusted` check takes from elsewhere."""
        self.tree, self.check = tree, check
        fields = compiled.dump({name: getattr(check, name) for name in _DECIDING})
        self.key = _KEY_FORM + id_of(json.dumps([fields, source]).encode())
        self._read()

    def _read(self) -> dict[str, StoredCheck]:
        document = read_record(self.tree.state, "checks", _load) or {}
        stored = document.get(self.check.name)
        if stored and not stored.key.startswith(_KEY_FORM):
            # gate 0.1 made its keys in another way. Its lists of tests are used, but not its pass.
            stored = stored.but(key=self.key, green=None)
        self.stored: StoredCheck = (
            stored if stored and stored.key == self.key else StoredCheck(self.key)
        )
        return document | {self.check.name: self.stored}

    def is_green(self, snapshot: str) -> bool:
        check = self.check
        if not is_remembered(check):
            return False
        changes = self.tree.changes(self.stored.green, snapshot)
        if changes is None or (changes and is_due(check, changes)):
            return False
        return self.stored.packages in ("", self._packages())

    def _packages(self) -> str:
        env = environment_of(self.tree, self.check, self.tree.root)
        return artifacts.stamp_of_packages(artifacts.package_folders(env.get("PATH", "")))

    def results_at(self, snapshot: str) -> TestResults | None:
        """Find a run on the same files, or on files that differ in nothing that it depends on."""
        for run in reversed(self.stored.runs):
            changes = self.tree.changes(run.snapshot, snapshot)
            if changes is not None and not (changes and is_due(self.check, changes)):
                return self._results(run)
        return None

    def last_sound(self) -> tuple[TestResults | None, str]:
        """Return the results of the last sound run, and the snapshot that it ran on."""
        run = next((run for run in reversed(self.stored.runs) if run.sound), None)
        return self._results(run), run.snapshot if run else ""

    def runs(self) -> list[tuple[TestResults, StoredRun]]:
        """List the remembered runs with their results, the oldest first."""
        return [(results, run) for run in self.stored.runs if (results := self._results(run))]

    def _results(self, run: StoredRun | None) -> TestResults | None:
        data = self.tree.store.get(run.tests) if run else None
        return TestResults(**json.loads(data)) if data else None

    def record(
        self,
        snapshot: str,
        results: TestResults | None,
        *,
        sound: bool,
        green: bool | None = None,
        passed: int = 0,
        lost: Sequence[str] = (),
        files: Sequence[str] = (),
        red_files: Sequence[str] = (),
        seen: CheckSeen | None = None,
    ) -> None:
        """Remember a run. `green` is None if it ran on older files than the present ones."""
        tree = self.tree
        with tree.state:
            document, stored = self._read(), self.stored
            if results:
                tests = tree.store.put(json.dumps(results.fields()).encode())
                runs = [run for run in stored.runs if run.snapshot != snapshot]
                runs.append(StoredRun(snapshot, tests, sound))
                # Several blocked runs in a row must not push out the sound run that they are
                # compared with.
                last_sound = [run for run in runs[:-_MOST_RUNS] if run.sound][-1:]
                stored.runs = last_sound + runs[-_MOST_RUNS:]
            if green is not None:
                stored.green, stored.ended = snapshot if green else None, time.time()
                stored.passed, stored.lost, stored.red_files = passed, list(lost), list(red_files)
                stored.files, stored.packages = list(files), self._packages()
                stored.seen = seen.stored() if seen else None
            tree.store.commit()
            names = filter(document.__contains__, tree.project.policy.checks)
            tree.state.write("checks", {name: document[name].stored() for name in names})
