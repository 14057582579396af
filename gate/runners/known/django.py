"""Django's `manage.py test`, which runs its tests with unittest."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.runners.folder import tests_of
from gate.runners.known.unittest import GREEN as GREEN
from gate.runners.known.unittest import LANDMARK as LANDMARK
from gate.runners.known.unittest import PARTIAL as PARTIAL
from gate.runners.known.unittest import RED as RED
from gate.runners.known.unittest import instrument as instrument
from gate.runners.known.unittest import read_report as read_report
from gate.runners.options import CODE
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_SETTINGS_MODULE = r"""DJANGO_SETTINGS_MODULE["']?\s*[,=]\s*["']?([\w.]+)"""
_TEST_RUNNER = r"""(?m)^\s*TEST_RUNNER\s*=\s*["']?([\w.]+)"""

OPTIONS = Vocabulary(
    valued="-v --verbosity --settings --testrunner -t --top-level-directory --durations",
    shown="-v --verbosity --no-color --force-color --timing --durations",
    aside="-b --buffer --noinput --no-input",
    bails="--failfast",
    harmless="PATH=test -b --buffer --failfast --keepdb --noinput --no-input --parallel --shuffle "
    "-r --reverse",
    selects="-p --pattern",
    filters="-k --tag",
    drops="--exclude-tag",
    narrows="-h --help",
)


def matches(args: Sequence[str]) -> bool:
    return "test" in args[:1]


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """manage.py starts the tests, and the settings that it names may choose another runner."""
    from gate.languages.source_text import parse

    path = joined(step.folder, "manage.py")
    script = files.text(path)
    tree = parse(path, script.encode())
    options = given.from_file(path, "the script that starts the tests")
    options = options.with_settings({CODE: tree.key if tree else script})
    modules = given.values("--settings") or re.findall(_SETTINGS_MODULE, f"{step.env}{script}")
    for module in modules[:1]:
        stem = joined(step.folder, module.replace(".", "/"))
        for file in filter(files.text, (f"{stem}.py", f"{stem}/__init__.py")):
            chosen = re.findall(_TEST_RUNNER, files.text(file))
            options = options.from_file(file, "TEST_RUNNER").with_settings({"TEST_RUNNER": chosen})
    return options


def default_command(folder: Folder) -> str:
    has_tests = "manage.py" in folder.files and tests_of(folder, "django")
    return "python manage.py test" if has_tests else ""
