"""Says whether a runner's new options leave tests out, wherever those options are written."""

from __future__ import annotations

import re

from gate.languages.roles import keeps_tests_inline
from gate.review.harness.check import Difference
from gate.runners.options import SOURCE, is_computed
from gate.runners.selection import Selection, is_selecting
from gate.runners.table import is_test_file
from gate.runners.vocabulary import is_among
from gate.text import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.harness.check import CheckedTests, Launch
    from gate.runners.options import Option, RunOptions

_OFF = ("false", "False", "None", "")


def narrowings(tests: CheckedTests, new: Launch) -> Iterator[Difference]:
    """The flags that leave tests out. One is `changed` if it names none that gate can find."""
    for before, after in _by_part(tests.launch.runs, new.runs):
        yield from _narrowings(tests, before, after)


def _by_part(
    old: list[RunOptions], new: list[RunOptions]
) -> Iterator[tuple[list[RunOptions], list[RunOptions]]]:
    """A part that is gone shows in the files that are lost."""
    for part in dict.fromkeys(run.part for run in old):
        if kept := [run for run in new if run.part == part]:
            yield [run for run in old if run.part == part], kept


def _narrowings(
    tests: CheckedTests, old: list[RunOptions], new: list[RunOptions]
) -> Iterator[Difference]:
    for option, words in _changed_options(old, new):
        (name, value), vocabulary = option, new[0].vocabulary
        is_added = any(option in run.settings for run in new)
        if value in _OFF:
            continue
        if is_among(vocabulary.widens, name) and not is_added:
            yield Difference("weaker", "fewer tests run", *words)
        elif is_among(vocabulary.limits(), *option) and is_added:
            if _narrows(tests, option, old, new):
                yield Difference("weaker", "fewer tests run, or a failure passes", *words)
            else:
                yield Difference("changed", "", *words)


def other_settings(old: list[RunOptions], new: list[RunOptions]) -> Iterator[Difference]:
    """What changes how the tests run, in a way that gate cannot judge."""
    vocabulary = new[0].vocabulary
    for before, after in _by_part(old, new):
        for option, words in _changed_options(before, after):
            if not is_among(f"{vocabulary.widens} {vocabulary.limits()}", *option):
                yield Difference("changed", "", *words)


def _changed_options(
    old: list[RunOptions], new: list[RunOptions]
) -> Iterator[tuple[Option, tuple[str, str]]]:
    """Each option that comes or goes and may matter, with its words before and after."""
    if all(any(run.settings == other.settings for other in new) for run in old):
        return  # Every earlier run is still there.
    vocabulary = new[0].vocabulary
    was, now = ({each for run in side for each in run.settings} for side in (old, new))
    for option in sorted(was ^ now):
        name, value = option
        # The settings of a file that a flag names are compared themselves.
        if name == SOURCE or is_selecting(new[0], *option) or is_among(vocabulary.configs, name):
            continue
        is_switched_on = (option in now) == (value not in _OFF)
        is_stricter = is_switched_on and is_among(vocabulary.stricter, *option)
        if not is_stricter and not is_among(vocabulary.harmless, *option):
            yield option, _words(old, new, {each for each in was ^ now if each[0] == name})


def lost_files(tests: CheckedTests, launch: Launch) -> Iterator[Difference]:
    """The existing test files that no run takes in any more. `changed` says that gate is unsure."""
    old, new = tests.launch.runs, launch.runs
    was, now = ([(e.folder, e.is_empty, _choices([e])) for e in side] for side in (old, new))
    if was == now:
        return
    code = tests.code_below("")
    before, after = ([Selection(run, code) for run in side] for side in (old, new))
    words = _words(old, new, _choices(old) ^ _choices(new))
    ran = [path for path in code if any(_looks_into(run, path, tests.runner) for run in before)]
    left_out = (path for path in ran if not any(run.takes(path) for run in after))
    if lost := list(filter(tests.holds_old_tests, left_out)):
        yield Difference("weaker", f"it leaves out {listing(lost, 2)}", *words)
    # Without the setting that named them, files with unusual names may not be found.
    named, still_named = ({n for run in side for n in run.wanted} for side in (before, after))
    unusual = (path for path in ran if not is_test_file(path, tests.runner))
    may_be_lost = named - still_named and any(map(tests.holds_old_tests, unusual))
    if may_be_lost or not all(run.is_read for run in (*before, *after)):
        yield Difference("changed", "", *words)


def _choices(runs: list[RunOptions]) -> set[Option]:
    return {each for run in runs for each in run.settings if is_selecting(run, *each)}


def _looks_into(run: Selection, path: str, runner: str) -> bool:
    may_hold_tests = run.wanted or keeps_tests_inline(path) or is_test_file(path, runner)
    return bool(may_hold_tests) and run.takes(path)


def _narrows(
    tests: CheckedTests, option: Option, old: list[RunOptions], new: list[RunOptions]
) -> bool:
    """Whether a new filter or switch surely leaves out a test that ran, or lets a failure pass."""
    (name, value), vocabulary = option, new[0].vocabulary
    is_everywhere = all(option in run.settings for run in new)
    beside = (each for run in new for key, each in run.settings if key == name)
    is_open = any(is_among(vocabulary.harmless, name, each) for each in beside)
    if not is_everywhere or is_open or is_computed(value):
        return False
    if is_among(vocabulary.narrows, *option):
        return True
    earlier = [each for run in old for key, each in run.settings if key == name]
    was, now = _names_in(" ".join(earlier)), _names_in(value)
    if not is_among(vocabulary.drops, *option) and not re.search(r"\bnot\b|!", value):
        return not earlier or not now >= was
    # A filter that names none of the existing tests leaves out only tests that came with it.
    paths = list(filter(tests.holds_old_tests, tests.code_below("")))
    texts = (f"{path} {tests.changes.after.text(path)}" for path in paths)
    return not paths or any(word in text for text in texts for word in now - was)


def _names_in(expression: str) -> set[str]:
    """A file's ending names no test."""
    return set(re.findall(r"\w+", re.sub(r"\.\w+(?=::|$)", "", expression))) - {"not", "and", "or"}


def _words(old: list[RunOptions], new: list[RunOptions], options: set[Option]) -> tuple[str, str]:
    """Those of the options that went and those that came, as they are written."""

    def written_in(runs: list[RunOptions]) -> str:
        written = {key: words for run in runs for key, words in run.settings.items()}
        return ", ".join(filter(None, map(written.get, sorted(options))))

    return written_in(old), written_in(new)
