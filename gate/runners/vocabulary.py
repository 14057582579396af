"""What a runner's flags and settings do to the set of tests that it runs."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from gate.record import Record
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.options import Options

# Stands for the operands of a command line.
PATH = "PATH"


class Vocabulary(Record):
    """Each field lists names, separated by spaces. A flag and a setting of one name are the same.

    A name may be a glob, and `name=value` means only that value. What no field lists is taken
    to change how the tests run, in a way that gate cannot judge.
    """

    variable: str = ""  # an environment variable that holds more flags
    bundles: bool = True  # `-xq` means `-x -q`
    valued: str = ""  # flags that take a value, other than those of the fields below
    shown: str = ""  # these change only what is printed, so every mode leaves them free
    aside: str = ""  # like `shown`, these flags cannot change a result
    bails: str = ""  # flags that end a run at a failure
    measures: str = ""  # flags that measure coverage, and so may hold it against a floor
    harmless: str = ""  # these run the same tests in another way
    stricter: str = ""  # adding one of these checks more
    selects: str = ""  # paths or patterns of the files to run
    excludes: str = ""  # paths or patterns of the files to leave out
    regexes: str = ""  # those of `selects` and `excludes` that are searched for within a path
    filters: str = ""  # only the tests with this name or mark run
    drops: str = ""  # the tests with this name or mark do not run
    narrows: str = ""  # switches that run fewer tests, or let a failure pass
    widens: str = ""  # switches without which fewer tests run
    configs: str = ""  # flags that name the configuration file
    preloads: str = ""  # these name code that runs before the tests

    def limits(self) -> str:
        """All that leaves out single tests, or lets a failure pass."""
        return f"{self.narrows} {self.filters} {self.drops}"

    def parsed(self, args: Sequence[str]) -> Options:
        return parse_options(args, self._flags_with_values(), bundles=self.bundles)

    def _flags_with_values(self) -> str:
        fields = (
            self.selects,
            self.excludes,
            self.filters,
            self.drops,
            self.configs,
            self.preloads,
        )
        names = " ".join(fields).split()
        flags = [name if name[0] == "-" else f"--{name}" for name in names]
        # The setting `grepInvert` is the flag `--grep-invert`.
        hyphenated = [re.sub(r"(?<=[a-z])(?=[A-Z])", "-", each).lower() for each in flags]
        return " ".join([self.valued, *flags, *(each for each in hyphenated if each[:2] == "--")])


def is_among(names: str, name: str, value: str = "") -> bool:
    key = normal(name)
    return any(
        fnmatchcase(key, normal(listed)) and fnmatchcase(value, wanted or "*")
        for listed, _, wanted in (entry.partition("=") for entry in names.split())
    )


def normal(name: str) -> str:
    """`--fail-fast`, `fail_fast` and `failFast` are one name. A one-letter flag keeps its case."""
    if name == PATH or (len(name) == 2 and name[0] == "-"):
        return name
    return name.replace("-", "").replace("_", "").lower()
