"""Reads which tests each task of a Gradle build runs, and whether their failures count.

A build script is code. Only what it says outright is judged, and the rest is marked as computed.
"""

from __future__ import annotations

import re

from gate.languages.roles import source_set_of
from gate.paths import below, joined, upwards
from gate.record import Record
from gate.runners.known.gradle.statements import statements_in, strings_in
from gate.runners.known.java import class_files, has_tests
from gate.runners.table import RUNNERS
from gate.runners.vocabulary import PATH
from gate.settings.values import COMPUTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_EVERY_TASK = r"withType\W+[\w.]*Test|\btestTask\b|\bunitTests\.all\b"
_TASK_NAME = r"\b(?:test|[a-z]\w*Test|test[A-Z]\w*)\b"
_NEW_TASK = r"(?:\btask|register|creat)\w*\b.*\bTest\b"
# These blocks have settings of the same names, which mean something else.
_NOT_THE_TASK = (
    r"\b(?:dependencies|configurations|resources|reports|testLogging|fileTree|retry|extensions"
    r"|(?i:jacoco|kover)\w*|develocity|predictiveSelection|distribution)\b"
)
_CONDITION = r"(?:if|else|when|switch|case)\b"
_SETTING = (
    r"(?P<owner>.*?[.) ])??(?:set|is)?(?P<name>(?i:ignoreFailures|enabled|dryRun|onlyIf"
    r"|use(?:JUnitPlatform|JUnitJupiter|TestNG)"
    r"|(?:in|ex)clude(?:s|TestsMatching|Test|Tags|Categories|Groups|Engines)?))\b"
    r"(?:\.(?:set|add|addAll))? ?(?:\+?=|<<)? ?(?P<value>.*)"
)
_SWITCHES = ("ignorefailures", "enabled", "dryrun")


class _TaskSetting(Record):
    task: str  # "" for every task that runs tests
    scope: str  # the blocks around it, which may name projects
    name: str
    value: str
    words: str


def test_tasks(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    """One for each module's tasks that the command reaches."""
    start = joined(step.folder, *given.values("-p --project-dir")[-1:])
    listings = (path for up in upwards(start) for path in _scripts_at(up, "settings", files))
    listing = next(listings, "")
    top = listing.rpartition("/")[0] if listing else start
    source_sets: dict[str, set[str]] = {}
    for path in files.paths():
        module, name = source_set_of(path)
        if has_tests([path], "gradle") and below(module, start) is not None:
            source_sets.setdefault(module, set()).add(name)
    # A script that is no module's own is a plugin, and any module may apply it.
    plugins = [
        path
        for path in files.paths()
        if RUNNERS["gradle"].is_config(path) and ".gradle" in path and below(path, top)
        if not re.search(r"(?:^|/)(?:build|settings)\.gradle(?:\.kts)?$", path)
    ]
    for module, names in sorted(source_sets.items()):
        if module == top or _is_included(module, files.text(listing)):
            above = [up for up in reversed(upwards(module)) if below(up, top) is not None]
            scripts = [path for up in above for path in _scripts_at(up, "build", files)]
            near = [e for e in plugins if _nearest_module(e, source_sets) in (module, top, None)]
            run = given.but(folder=module)
            for path in filter(None, [listing, *near, *scripts]):
                run = run.from_file(path, "Gradle's test settings")
            yield from _of_module(run, names, near, files)


def _scripts_at(folder: str, stem: str, files: FileTree) -> list[str]:
    paths = [joined(folder, f"{stem}.gradle{end}") for end in ("", ".kts")]
    return list(filter(files.text, paths))


def _nearest_module(path: str, modules: dict[str, set[str]]) -> str | None:
    return next((up for up in upwards(path.rpartition("/")[0]) if up in modules), None)


def _is_included(module: str, listing: str) -> bool:
    """A script that works its projects out may take in any folder."""
    text = "\n".join(statement for _, statement in statements_in(listing))
    if re.search(r"\binclude\b ?\(?[^\s\"'(]|\binclude.*\$", text):
        return True
    names = {part for each in strings_in(text) for part in re.split("[:/]", each)}
    return module.rpartition("/")[2] in names


def _of_module(
    run: RunOptions, source_sets: set[str], plugins: list[str], files: FileTree
) -> Iterator[RunOptions]:
    settings, declared = [], set()
    for path in run.files:
        is_own = path in plugins or path.rpartition("/")[0] == run.folder
        text = files.text(path)
        settings += [e for e in _settings_in(text) if _applies(e.scope, run.folder, is_own)]
        for _, statement in statements_in(text) if is_own else ():
            if re.search(_NEW_TASK, statement):
                declared.update(re.findall(_TASK_NAME, statement)[:1])
    for task in sorted(source_sets | declared):
        if _is_asked_for(task, run):
            source = f"src/{task if task in source_sets else 'test'}"
            own = [each for each in settings if each.task in ("", task)]
            yield _with(run.but(part=f"{run.folder}:{task}"), source, own)


def _applies(scope: str, module: str, is_own: bool) -> bool:
    if named := re.findall(r"\bproject ?\(\W*([\w:.-]+)", scope):
        return str(named[-1]).rpartition(":")[2] == module.rpartition("/")[2]
    if re.search(r"\bsubprojects\b", scope):
        return not is_own
    return is_own or bool(re.search(r"\ballprojects\b", scope))


def _is_asked_for(task: str, run: RunOptions) -> bool:
    for word in run.values(PATH) or ["check"]:
        project, _, name = word.rpartition(":")
        is_here = not project or project.rpartition(":")[2] == run.folder.rpartition("/")[2]
        # Android has a task for each variant, and Kotlin's common tests run with every target's.
        is_variant = task == "test" and name.startswith("test")
        is_shared = task == "commonTest" and name.endswith("Test")
        if is_here and (name in (task, "check", "build", "allTests") or is_variant or is_shared):
            return True
    return False


def _with(run: RunOptions, source: str, settings: list[_TaskSetting]) -> RunOptions:
    if not any(each.name == "include" for each in settings):
        run = run.with_setting("include", source, "")
    for each in settings:
        value = each.value
        if each.name in ("include", "exclude") and not value.startswith(COMPUTED):
            value = f"{source}/{class_files(value)}"
        run = run.with_setting(each.name, value, each.words)
    return run


def _settings_in(text: str) -> Iterator[_TaskSetting]:
    for headings, statement in statements_in(text):
        if "excludedTaskNames" in statement:
            for excluded in strings_in(statement):
                yield _TaskSetting(excluded, "allprojects", "disabled", "true", statement)
            continue
        written = statement[:500]
        if headings and re.search(r"\bonlyIf\b", headings[-1]):
            headings, written = headings[:-1], f"{headings[-1]} {{ {written} }}"
        found = re.fullmatch(_SETTING, written)
        places = [*headings, found["owner"] or ""] if found else []
        scope = " ".join(places)
        task = _task_of(places)
        if found and task is not None and not re.search(_NOT_THE_TASK, scope):
            is_sure = not any(re.match(_CONDITION, each) for each in places)
            for name, value in _meanings(found["name"].lower(), found["value"]):
                yield _TaskSetting(
                    task, scope, name, value if is_sure else COMPUTED + value, written
                )


def _task_of(places: list[str]) -> str | None:
    for place in reversed(places):
        named = None if re.match(_CONDITION, place) else re.search(_TASK_NAME, place)
        if re.search(_EVERY_TASK, place) and not (named and re.search(r"named|Name", place)):
            return ""
        if named:
            return named[0]
    return None


def _meanings(name: str, written: str) -> Iterator[tuple[str, str]]:
    """The names and the values that the vocabulary has for a statement."""
    plain = written.strip("(){} ")
    if name == "onlyif" and not plain:
        return  # The block's own statements follow.
    if name.startswith("use"):
        yield "framework", "true"  # Without it, Gradle looks for JUnit 4's tests alone.
    elif name in ("onlyif", "enabled"):
        if plain != "true":
            yield "disabled", "true" if plain == "false" else COMPUTED + plain
    elif name in _SWITCHES:
        if plain != "false":
            yield name, plain if plain == "true" else COMPUTED + plain
    else:
        name = name[:-1] if name in ("includes", "excludes") else name
        for value in strings_in(written) or [COMPUTED + written]:
            yield name, value
