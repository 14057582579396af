"""Reads which tests each module of a Maven build runs, and whether their failures count."""

from __future__ import annotations

import re

from gate.languages.roles import source_set_of
from gate.paths import joined
from gate.record import Record
from gate.runners.known.java import class_files, has_tests
from gate.runners.options import split_words
from gate.runners.vocabulary import PATH, is_among
from gate.settings.values import COMPUTED, dig, table
from gate.settings.xml_data import elements, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_USUAL_CLASSES = {
    "surefire": ("Test*", "*Test", "*Tests", "*TestCase"),
    "failsafe": ("IT*", "*IT", "*ITCase"),
}
# Each parameter of the two plugins, with the property that sets it unless the plugin's own does.
_PROPERTIES = {
    "skip": "maven.test.skip",
    "skipTests": "skipTests",
    "skipExec": "maven.test.skip.exec",
    "skipITs": "skipITs",
    "testFailureIgnore": "maven.test.failure.ignore",
    "test": "test",
    "groups": "groups",
    "excludedGroups": "excludedGroups",
    "rerunFailingTestsCount": "surefire.rerunFailingTestsCount",
    "enableAssertions": "enableAssertions",
    "excludesFile": "surefire.excludesFile",
    "includesFile": "surefire.includesFile",
}
_LONGEST_VALUE = 4000
_BEFORE_FAILSAFE = {"clean", "compile", "test", "package"}


class _Module(Record):
    """A pom, with all that it takes from the poms above it."""

    poms: tuple[str, ...] = ()
    # The projects and the profiles that are switched on, from the outermost to the module's own.
    layers: tuple[Any, ...] = ()
    undecided: tuple[Any, ...] = ()  # the profiles that depend on the machine
    properties: dict[str, str] = {}

    @property
    def folder(self) -> str:
        return self.poms[-1].rpartition("/")[0]

    def filled(self, element: Any) -> str:
        """Maven takes a property that nobody sets for no value at all."""
        text = text_in(element)
        for _ in range(5):  # A property may name another.
            text = re.sub(r"\$\{([^}]*)\}", self._value_of, text[:_LONGEST_VALUE])
        return text

    def _value_of(self, reference: re.Match[str]) -> str:
        return self.properties.get(reference[1], "")[:_LONGEST_VALUE]


def executions(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    """One for each time that a plugin runs the tests of a module."""
    top = joined(step.folder, *given.values("-f --file")[-1:])
    top = top if top.endswith(".xml") else joined(top, "pom.xml")
    if not files.text(top):
        yield given
        return
    flags: list[str] = []
    for name in ("jvm.config", "maven.config"):  # Maven takes the JVM's properties for its own.
        config = joined(top.rpartition("/")[0], ".mvn", name)
        flags += split_words(re.sub(r"(?m)^#.*", "", files.text(config)))
        given = given.from_file(config, "Maven's options")
    flags += step.args
    given = _with_limits(given, flags)
    named = ",".join(re.findall(r"(?:^| )(?:-P ?|--activate-profiles[ =])(\S+)", " ".join(flags)))
    defined = dict(re.findall(r"(?:^| )-D([\w.-]+)(?:=(\S*))?", " ".join(flags)))
    overrides = {name: value or "true" for name, value in defined.items()}
    goals = set(given.values(PATH))
    plugins = ["surefire"] if goals and goals <= _BEFORE_FAILSAFE else list(_USUAL_CLASSES)
    sources = {source_set_of(path)[0] for path in files.paths() if has_tests([path], "maven")}
    for module in _modules(top, files, named.split(","), overrides):
        has_own = module.folder in sources or _last(module, "build", "testSourceDirectory")
        if has_own and dig(files.data(module.poms[-1]), "project", "packaging") != "pom":
            run = given.but(folder=module.folder)
            for path in module.poms:
                run = run.from_file(path, "Maven's test settings")
            for plugin in plugins:
                yield from _of_plugin(run, module, plugin)


def _with_limits(given: RunOptions, flags: list[str]) -> RunOptions:
    """Most of what maven.config holds is about the build, such as its version or its mirrors."""
    every = given.with_flags(flags)
    limits = given.vocabulary.limits()
    kept = {key: words for key, words in every.settings.items() if is_among(limits, *key)}
    return given.but(settings=given.settings | kept)


def _modules(
    top: str, files: FileTree, named: list[str], overrides: dict[str, str]
) -> Iterator[_Module]:
    waiting, seen = [top], {top}
    for path in waiting:
        module = _Module()
        for each in _with_parents(path, files):
            module = _extended(module, each, files, named)
        yield module.but(properties=module.properties | overrides)
        own = _extended(_Module(), path, files, named)
        for layer in (*own.layers, *own.undecided):
            for member in elements(layer, "modules", "module"):
                pom = _pom_at(module.folder, text_in(member))
                if pom not in seen and files.text(pom):
                    seen.add(pom)
                    waiting.append(pom)


def _pom_at(folder: str, written: str) -> str:
    return joined(folder, written if written.endswith(".xml") else f"{written}/pom.xml")


def _with_parents(path: str, files: FileTree) -> list[str]:
    """The outermost comes first. A parent from a repository cannot be read."""
    chain = [path]
    while parent := table(files.data(chain[0]), "project", "parent"):
        above = _pom_at(chain[0].rpartition("/")[0], text_in(parent.get("relativePath")) or "..")
        name = dig(files.data(above), "project", "artifactId")
        if above in chain or name != parent.get("artifactId"):
            break
        chain.insert(0, above)
    return chain


def _extended(module: _Module, path: str, files: FileTree, named: list[str]) -> _Module:
    project = table(files.data(path), "project")
    profiles = elements(project, "profiles", "profile")
    active = [each for each in profiles if dig(each, "id") in named]
    active = active or [e for e in profiles if dig(e, "activation", "activeByDefault") == "true"]
    # A profile that waits for a property is off until somebody asks for it.
    undecided = [
        each
        for each in profiles
        if each not in active
        if table(each, "activation").keys() - {"property", "activeByDefault"}
        or str(dig(each, "activation", "property", "name")).startswith("!")
    ]
    properties = dict(module.properties)
    for layer in (project, *active):
        properties |= {name: text_in(value) for name, value in table(layer, "properties").items()}
    layers = (*module.layers, project, *active)
    return _Module((*module.poms, path), layers, (*module.undecided, *undecided), properties)


def _last(module: _Module, *names: str) -> str:
    found = [each for layer in module.layers for each in elements(layer, *names)]
    return module.filled(found[-1]) if found else ""


def _declarations(layers: tuple[Any, ...], plugin: str) -> list[Any]:
    """What is only managed comes first, since a plugin's own entry overrides it."""
    places = (("build", "pluginManagement"), ("build",))
    found = (
        each
        for place in places
        for layer in layers
        for each in elements(layer, *place, "plugins", "plugin")
    )
    return [each for each in found if dig(each, "artifactId") == f"maven-{plugin}-plugin"]


def _of_plugin(run: RunOptions, module: _Module, plugin: str) -> Iterator[RunOptions]:
    shared: dict[str, Any] = {}
    own: dict[str, dict[str, Any]] = {"default-test": {}} if plugin == "surefire" else {}
    for declaration in _declarations(module.layers, plugin):
        shared |= table(declaration, "configuration")
        for execution in elements(declaration, "executions", "execution"):
            settings = own.setdefault(text_in(dig(execution, "id")) or "default", {})
            settings |= table(execution, "configuration")
            settings["phase"] = dig(execution, "phase") or settings.get("phase")
    if plugin == "failsafe" and not own and _declarations(module.layers, plugin):
        own["default"] = {}  # A parent from a repository may bind it.
    for name, settings in own.items():
        if module.filled(settings.get("phase")) not in ("none", "never"):
            part = run.but(part=f"{module.folder} {plugin} {name}")
            part = _with_switches(part, module, plugin, shared | settings)
            yield _with_classes(part, module, plugin, shared | settings)


def _with_switches(
    run: RunOptions, module: _Module, plugin: str, settings: dict[str, Any]
) -> RunOptions:
    maybe = [table(each, "configuration") for each in _declarations(module.undecided, plugin)]
    for name, key in _PROPERTIES.items():
        if name == "skipITs" and plugin != "failsafe":
            continue
        written = name if name in settings else key
        value = module.filled(settings.get(name, f"${{{key}}}"))
        if value:
            run = run.with_setting(f"-D{key}", value, f"{written} = {value}")
        guesses = [dig(each, "properties", key) for each in module.undecided]
        for guess in map(module.filled, [*guesses, *(each.get(name) for each in maybe)]):
            if guess not in ("", "false"):
                run = run.with_setting(f"-D{key}", COMPUTED + guess, f"{name} = {guess}")
    for pattern in (each for found in maybe for each in _patterns(module, found.get("excludes"))):
        run = run.with_setting("profile.excludes", pattern, f"exclude = {pattern}")
    return run


def _with_classes(
    run: RunOptions, module: _Module, plugin: str, settings: dict[str, Any]
) -> RunOptions:
    source = _last(module, "build", "testSourceDirectory").lstrip("/") or "src"
    included = _patterns(module, settings.get("includes"))
    excluded = _patterns(
        module, settings.get("excludes") or module.properties.get(f"{plugin}.excludes")
    )
    for compiler in _declarations(module.layers, "compiler"):
        excluded += _patterns(module, dig(compiler, "configuration", "testExcludes"))
    excluded += [each[1:] for each in included if each.startswith("!")]
    included = [each for each in included if not each.startswith("!")]
    for pattern in included or _USUAL_CLASSES[plugin]:
        words = f"include = {pattern}" if included else ""
        run = run.with_setting("includes", _glob(source, pattern), words)
    for pattern in excluded:
        # After `#` come the names of methods.
        name, value = ("excludes", _glob(source, pattern))
        if "#" in pattern:
            name, value = "-Dsurefire.excludes", pattern.partition("#")[2]
        run = run.with_setting(name, value, f"exclude = {pattern}")
    return run


def _patterns(module: _Module, element: Any) -> list[str]:
    """The entries of a list may have any name, and each may hold several patterns."""
    names = [name for name in table(element) if not name.startswith("@")]
    entries = [each for name in names for each in elements(element, name)] or [element]
    written = (part.strip() for each in entries for part in module.filled(each).split(","))
    return list(filter(None, written))


def _glob(source: str, pattern: str) -> str:
    if pattern.startswith("%"):  # a regular expression
        return COMPUTED + pattern
    return f"{source}/{class_files(pattern.partition('#')[0])}"
