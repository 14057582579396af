"""The options of one run of a runner, from its command line and its settings files alike."""

from __future__ import annotations

import re
import shlex
from itertools import islice

from gate.record import Record
from gate.runners.scripts.filling import variables_of
from gate.runners.table import RUNNERS
from gate.runners.vocabulary import PATH, Vocabulary, is_among, normal
from gate.settings.values import COMPUTED, as_written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

    Option = tuple[str, str]  # a name as `normal` gives it, and one of its values

# The name of whatever a file holds besides its settings.
CODE = "(code)"
# The name of a whole file's content. Only the strict modes count a change to it.
SOURCE = "(source)"
_MOST_SETTINGS = 5000


class RunOptions(Record):
    vocabulary: Vocabulary
    folder: str
    settings: dict[Option, str] = {}  # each with its words for a person
    files: dict[str, str] = {}  # each file in force, with a name for its part
    part: str = ""  # A module of a build has its own settings, and is compared with itself.
    is_empty: bool = False  # It takes in no test file.

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.settings if is_among(names, name, value)]

    def from_file(self, path: str, title: str) -> RunOptions:
        return self.but(files=self.files | {path: title})

    def with_flags(self, args: Sequence[str]) -> RunOptions:
        parsed = self.vocabulary.parsed(args)
        found = [(PATH, word, word) for word in parsed.operands]
        for name, value in parsed.given:
            found.append(
                (name, "true" if value is None else value, f"{name} {value or ''}".strip())
            )
        return self._with(found)

    def with_settings(self, settings: Mapping[str, object]) -> RunOptions:
        pairs = islice(_flattened("", settings), _MOST_SETTINGS)
        return self._with([(name, value, _shown(name, value)) for name, value in pairs])

    def with_setting(self, name: str, value: str, words: str) -> RunOptions:
        """For a setting that a file spells in another way than the vocabulary does."""
        return self._with([(name, value, words)])

    def _with(self, found: list[tuple[str, str, str]]) -> RunOptions:
        kept = {
            (normal(name), value): words
            for name, value, words in found
            if not is_among(self.vocabulary.shown, name, value)
        }
        return self.but(settings=self.settings | kept)


def flags_of(step: Step) -> list[str]:
    """A runner's arguments, after those that a variable such as PYTEST_ADDOPTS gives it."""
    variable = RUNNERS[step.runner].module().OPTIONS.variable
    return [*split_words(variables_of(step.env).get(variable, "")), *step.args]


def in_force(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    """The options of a runner's command line, with those of its settings files."""
    module = RUNNERS[step.runner].module()
    return module.settings(step, given, files) if hasattr(module, "settings") else given


def parts_of(step: Step, given: RunOptions, files: FileTree) -> list[RunOptions]:
    """As `in_force`, for each module, suite or project that has settings of its own."""
    module = RUNNERS[step.runner].module()
    if not hasattr(module, "parts"):
        return [in_force(step, given, files)]
    return list(module.parts(step, given, files)) or [given.but(is_empty=True)]


def is_computed(value: str) -> bool:
    """Whether a value depends on code or on a shell's variable."""
    return bool(re.search(rf"^{COMPUTED}|\$[\w{{(]", value))


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:  # a quote is left open
        return text.split()


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}" if name else str(key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(name, inner)
    else:
        yield name, str(value).lower() if isinstance(value, bool) else str(value)


def _shown(name: str, value: str) -> str:
    if name in (CODE, SOURCE):
        return ""
    return f"{name} = {as_written(value)}"
