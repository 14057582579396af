"""Has a check's run record the changed lines, and reads what it recorded."""

from __future__ import annotations

import os
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence

from gate import paths
from gate.languages.table import Language, language_of
from gate.record import Record
from gate.runners.plan import Plan
from gate.runners.results.lines import Recording, StartedProgram
from gate.runners.scripts.route import Route
from gate.runners.table import RUNNERS
from gate.runners.unrecorded import (
    RecordedRun,
    Unrecorded,
    among_starts,
    in_check,
    recorded_languages,
    recorder_of,
)
from gate.settings.files import FileTree
from gate.tracking.tree import Tree
from gate.untested import WatchedFile
from gate.workspace.files import names_in, read_bytes
from gate.workspace.system import confinement

_RECORD_LIMIT = 512 * 2**20
_SCRIPT_LIMIT = 20_000
_CACHES = ("GOCACHE", "UV_CACHE_DIR", "npm_config_cache")


class Wanted(Record):
    """What a run is to do beyond its own job."""

    watched: Sequence[WatchedFile] = ()
    # If only some tests are to run, the names of those in each file.
    chosen: Mapping[str, Sequence[str]] | None = None


def _of_language(watched: Sequence[WatchedFile], language: Language) -> list[WatchedFile]:
    return [each for each in watched if language_of(each.path) is language]


def with_lines(
    plan: Plan, language: Language, watched: Sequence[WatchedFile], root: str, files: FileTree
) -> Plan:
    recorded: Plan = recorder_of(language).record(
        plan, _of_language(watched, language), root, files
    )
    return recorded


class RunRecorder:
    def __init__(
        self, name: str, route: Route, wanted: Wanted, root: str, has_probes: bool
    ) -> None:
        """`root` is the folder that the check runs in, which may be a copy of the tree."""
        self.name, self.route, self.wanted, self.root = name, route, wanted, root
        self.has_probes = has_probes
        is_needed = has_probes and bool(wanted.watched or wanted.chosen)
        self.languages = recorded_languages(route) if is_needed else []

    def prepare(self, plan: Plan) -> Plan:
        """Even a language with no changed file gets its recorder, to see what its tests start."""
        for language in self.languages:
            plan = with_lines(plan, language, self.wanted.watched, self.root, self.route.files)
            chosen = (self.wanted.chosen or {}).items()
            if own := {path: names for path, names in chosen if language_of(path) is language}:
                plan = recorder_of(language).choose(plan, own, self.root)
        return plan

    def read(self, scratch: str) -> RecordedRun:
        found = RecordedRun(self.route, {}, list(in_check(self.name, self.route, self.has_probes)))
        for language in self.languages:
            names = (e for e in names_in(f"{scratch}/lines") if e.startswith(f"{language.name}."))
            left = {e: read_bytes(f"{scratch}/lines/{e}", _RECORD_LIMIT) or b"lost" for e in names}
            watched = _of_language(self.wanted.watched, language)
            recording = recorder_of(language).read(left, watched, self.route.files)
            recording.scripts = [self._inside(each) for each in recording.scripts]
            found.recordings[language.name] = recording
            found.unrecorded += among_starts(recording.starts, self.root, self.route.files, locate)
            if not recording.is_whole:
                why = f"a process of check {self.name} ended before it could report"
                found.unrecorded.append(Unrecorded(why, language.name))
            elif self._has_missed_a_run(language, recording, scratch):
                why = f"its recorder did not reach the runner of check {self.name}"
                found.unrecorded.append(Unrecorded(why, language.name, is_standing=True))
        return found

    def _inside(self, location: str) -> str:
        location = location.replace("\\", "/")
        return paths.below(location, self.root) or location

    def _has_missed_a_run(self, language: Language, recording: Recording, scratch: str) -> bool:
        """A script that sets its own environment may keep the probes from a runner."""
        steps = [each for each in self.route.tests if RUNNERS[each.runner].language is language]
        due = Counter(each.runner for each in steps if not each.condition)
        if recording.runs is not None:
            is_needed = bool(_of_language(self.wanted.watched, language))
            return is_needed and recording.runs < max(due.total(), 1)
        names = (re.fullmatch(r"(\w+)\.[\d-]+\.\w+", name) for name in names_in(scratch))
        seen = Counter(each[1] for each in names if each)
        return bool(due - seen) or (bool(steps) and not any(seen[e.runner] for e in steps))


def with_confinement(plan: Plan, tree: Tree, copy: str, caches: str) -> Plan:
    """The tools' own caches are out of reach, so they get others."""
    env = plan.env | {name: f"{caches}/{name}" for name in _CACHES} | {"TMPDIR": "/tmp"}
    linked = (tree.location(name) for name in ("node_modules", ".venv", "venv"))
    readable = [tree.root, tree.project.root, *linked]
    writable = [copy, caches, plan.scratch]
    command = confinement.confined(plan.command, env, tree.project.environ, writable, readable)
    return plan.but(command=command, env=env)


def locate(program: str, start: StartedProgram) -> tuple[str, bytes]:
    """The file that a start ran, and its content if it is a short script."""
    if re.fullmatch(r"[\w.+-]+", program):
        found = shutil.which(program, path=start.search_path or None) or ""
        location = found and paths.anchored(found.replace("\\", "/"), start.folder)
    else:
        location = paths.anchored(program, start.folder)
    is_script = (read_bytes(location, _SCRIPT_LIMIT) or b"").startswith(b"#!")
    content = read_bytes(location) if is_script else b""
    return (location and os.path.normpath(location).replace("\\", "/")), content or b""
