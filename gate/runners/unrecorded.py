"""Finds the programs of a check, or of its tests, that may run the project's code unrecorded."""

from __future__ import annotations

import re
from itertools import takewhile

from gate.languages.table import LANGUAGES, language_of
from gate.paths import below, has_drive
from gate.record import Record
from gate.runners.coverage.probed import GivenProgram
from gate.runners.jobs import LINT, kind_of_name, runs_no_code
from gate.runners.programs import program_name
from gate.runners.scripts.route import Route
from gate.runners.table import RUNNERS
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from gate.languages.table import Language
    from gate.runners.results.lines import Recording, StartedProgram
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

    # It takes a program and how it was started, and gives its path and its first bytes.
    Locate = Callable[[str, StartedProgram], tuple[str, bytes]]

# Compiled programs that run other people's code. Any other one only reads what it is given.
_HOSTS = (
    r"(?i).*(?:chrom|firefox|webkit|edge|driver|electron|playwright).*|docker.*|podman|kubectl|ssh"
    r"|(?:ba|z|da|fi)?sh|pwsh|powershell|cmd|deno|bun|workerd|uwsgi|apache2?|httpd|g?make|just|task"
    r"|mise|uvx?|go|cargo|tmux|screen|script|expect|systemd-run|bwrap|unshare|su|java|ruby|perl|php"
)
_PLAIN_WORD = r"-[a-z]{0,2}|[a-z][a-z_.-]{0,20}"
_MOST_STARTS = 300


class Unrecorded(Record):
    """A program that may have run some of the project's code."""

    why: str  # a clause for a person
    language: str = ""  # of that code; "" for any
    folder: str = ""
    # What it was asked to run. With None it may have run anything.
    given: GivenProgram | None = None
    is_standing: bool = False  # It is a part of the check's own command.


class RecordedRun(Record):
    """What one run of a check showed of the changed lines, and what it ran without a record."""

    route: Route
    recordings: dict[str, Recording] = {}  # by language
    unrecorded: list[Unrecorded] = []


def recorder_of(language: Language) -> Any:
    return language.module_in("gate.runners.coverage")


def interpreted_by(step: Step) -> tuple[Language, GivenProgram] | None:
    """The language of a step that runs a script or some code, and what it runs."""
    program, *args = step.words or (step.program,)
    for language in LANGUAGES.values():
        if language.interpreters and re.fullmatch(language.interpreters, program_name(program)):
            return language, recorder_of(language).program_of(args)
    script = language_of(program)
    return (script, GivenProgram(files=(program,))) if script and script.interpreters else None


def recorded_languages(route: Route) -> list[Language]:
    """The languages whose recorder a command should bring."""
    found = [RUNNERS[name].language for name in route.runners if RUNNERS[name].records_lines]
    for step in route.last_steps:
        if not runs_no_code(step.program, step.args) and (script := interpreted_by(step)):
            found.append(script[0])
    return [row for row in LANGUAGES.values() if any(row is each for each in found)]


def in_check(name: str, route: Route, has_probes: bool) -> Iterator[Unrecorded]:
    """What a check's own command runs without a recorder, as far as its text shows."""
    for step in route.last_steps:
        found = _of_step(step, has_probes, f"check {name} runs `{_shown(step)}`")
        # A check that is called a linter is taken at its word.
        if found and (found.language or kind_of_name(name) != LINT):
            yield found.but(why=f"{found.why}, which gate cannot record", is_standing=True)


def among_starts(
    starts: Iterable[StartedProgram], root: str, files: FileTree, locate: Locate
) -> Iterator[Unrecorded]:
    """What was started while a check ran. A runner's own workers are recorded."""
    distinct = {
        (each.words, each.folder, each.input, each.has_probe): each
        for each in starts
        if each.words and not runs_no_code(program_name(each.words[0]), each.words[1:])
    }
    if len(distinct) > _MOST_STARTS:
        yield Unrecorded("the tests start very many programs")
        return
    for start in distinct.values():
        folder = below(start.folder.replace("\\", "/"), root) or ""
        words = [word.replace("\\", "/") if has_drive(word) else word for word in start.words]
        steps = Route(words, folder, files).last_steps
        if not steps:
            yield Unrecorded(f"a test starts `{one_line(program_name(words[0]), 40)}`")
        for step in steps:
            found = _of_step(step, start.has_probe, f"a test starts `{_shown(step)}`")
            if found and not found.language:
                found = _of_file(found, *locate(step.path or step.program, start), root)
            elif found and found.given and not (found.given.code or found.given.files):
                found = found.but(given=GivenProgram(start.input) if start.input else None)
            if found:
                yield found


def _of_step(step: Step, has_probe: bool, why: str) -> Unrecorded | None:
    if step.runner:
        row = RUNNERS[step.runner]
        is_recorded = has_probe and row.records_lines
        return None if is_recorded else Unrecorded(why, row.language.name)
    if runs_no_code(step.program, step.args):
        return None
    if not (script := interpreted_by(step)):
        return Unrecorded(why)
    language, given = script
    # A compiler may do its work in a thread or a process of its own.
    packages = (re.findall(r"node_modules/@?([\w-]+)", each)[-1:] for each in given.files)
    if any(runs_no_code(name, ()) for names in packages for name in names):
        return None
    variable = recorder_of(language).PATH_VARIABLE
    keeps_probe = not any(each.startswith(f"{variable}=") for each in step.env)
    if has_probe and keeps_probe and given.loads_probe:
        return None
    return Unrecorded(why, language.name, step.folder, given)


def _of_file(found: Unrecorded, path: str, content: bytes, root: str) -> Unrecorded | None:
    """Judge a program that gate does not know by the file that it is. "" is no such file."""
    if not path:
        return None
    first_line = content.partition(b"\n")[0].decode(errors="replace")
    for language in LANGUAGES.values():
        interpreters = language.interpreters
        if interpreters and re.match(rf"#!.*[/ ](?:{interpreters})\b", first_line):
            code = content.decode(errors="replace")
            inside = below(path, root)
            is_source = inside and language_of(inside) is language
            given = GivenProgram(files=(path,)) if is_source else GivenProgram(code, (path,))
            return found.but(language=language.name, given=given)
    is_installed = re.match(r"(?i)/(?:usr|s?bin|opt|nix|snap)/|\w:/(?:windows|program files)", path)
    is_foreign = is_installed and below(path, root) is None
    return None if is_foreign and not re.fullmatch(_HOSTS, program_name(path)) else found


def _shown(step: Step) -> str:
    """The program, and its subcommand or script. Other words may be credentials."""
    program, *args = step.words or (step.program,)
    words = (word.rpartition("/")[2] for word in args[:2])
    plain = takewhile(lambda word: re.fullmatch(_PLAIN_WORD, word) or language_of(word), words)
    return one_line(" ".join([program_name(program), *plain]), 50)
