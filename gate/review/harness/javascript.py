"""What steers a JavaScript runner, other than its options."""

from __future__ import annotations

import re

from gate.languages.source_text import is_same_code
from gate.review.harness.check import Difference
from gate.runners.table import SET_UP_SCRIPTS
from gate.settings.values import dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests

_DEPENDENCIES = ("dependencies", "devDependencies", "overrides", "resolutions")
_NOT_A_RELEASE = r"(?:file|link|npm|portal|git\S*|https?):|[.~]*/"


def differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    # In review, what a set-up script says is classified as test code.
    if tests.mode != "review" and _runs_before_every_test(edit, tests):
        if not is_same_code(edit.path, edit.change.before, edit.change.after):
            yield Difference("changed", f"it {edit.verb} code that runs before every test")
    elif edit.name == "package.json" and tests.runs_below(edit.folder):
        old, new = (_stand_ins(package, tests.runner) for package in edit.settings())
        if old != new:
            yield Difference("changed", f"it changes which program {tests.runner} is")


def _runs_before_every_test(edit: FileEdit, tests: CheckedTests) -> bool:
    stem = edit.name.lower().rpartition(".")[0]
    # A new set-up script does nothing until a setting names it, but Create React App's does.
    is_usual = stem in SET_UP_SCRIPTS and (not edit.is_new or stem == "setuptests")
    is_loaded = is_usual and tests.runner in ("jest", "vitest") and tests.runs_near(edit.folder)
    return is_loaded or edit.path in tests.launch.preloaded()


def _stand_ins(package: Any, runner: str) -> list[str]:
    sources = (str(dig(package, key, runner)) for key in _DEPENDENCIES)
    return [source for source in sources if re.match(_NOT_A_RELEASE, source)]
