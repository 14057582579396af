"""Django's `manage.py test`, which runs its tests with unittest."""

from __future__ import annotations

from gate.runners.config.vocabulary import Vocabulary
from gate.runners.folder import python_tests
from gate.runners.unittest import GREEN as GREEN
from gate.runners.unittest import LANDMARK as LANDMARK
from gate.runners.unittest import PARTIAL as PARTIAL
from gate.runners.unittest import RED as RED
from gate.runners.unittest import config_change as config_change
from gate.runners.unittest import instrument as instrument
from gate.runners.unittest import read_report as read_report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.runners.config.options import Options
    from gate.runners.folder import Folder
    from gate.runners.steps import Source, Step

OPTIONS = Vocabulary(
    valued="-v --verbosity --settings --testrunner -t --top-level-directory --durations",
    shown="-v --verbosity --no-color --force-color --timing --durations",
    harmless="PATH=test -b --buffer --failfast --keepdb --noinput --no-input --parallel --shuffle "
    "-r --reverse",
    selects="-p --pattern",
    filters="-k --tag",
    drops="--exclude-tag",
    narrows="-h --help",
)


def matches(args: Sequence[str]) -> bool:
    return "test" in args[:1]


def settings(step: Step, given: Options, source: Source) -> Options:
    from gate.runners.config.python import django_settings

    return django_settings(step, given, source)


def default_command(folder: Folder) -> str:
    return "python manage.py test" if "manage.py" in folder.files and python_tests(folder) else ""
