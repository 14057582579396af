"""What the languages share whose recorder is a probe inside the interpreter."""

from __future__ import annotations

import json

from gate.paths import anchored
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.runners.plan import Plan
    from gate.untested import WatchedFile


class GivenProgram(Record):
    """What an interpreter's arguments ask it to run. With nothing set, it reads its input."""

    code: str = ""
    files: tuple[str, ...] = ()  # each may be a script, or a module as a path without its ending
    loads_probe: bool = True


def with_watched(plan: Plan, language: str, watched: Sequence[WatchedFile], root: str) -> Plan:
    """The text is Python as well as JSON, so that the probe need not import a reader."""
    listed = [
        [
            number,
            anchored(file.path, root),
            [[each.line, each.column, each.end_line, each.end_column] for each in file.statements],
        ]
        for number, file in enumerate(watched)
    ]
    return plan.with_file(f"lines/{language}.json", json.dumps(listed, ensure_ascii=False))


def choose(plan: Plan, tests: Mapping[str, Sequence[str]], root: str) -> Plan:
    """`tests` has the names of those in each file, and the runners' probes leave out the rest."""
    chosen = json.loads(plan.files.get("chosen.json", "{}"))
    chosen |= {f"{root}/{path}": list(names) for path, names in tests.items()}
    return plan.with_file("chosen.json", json.dumps(chosen))
