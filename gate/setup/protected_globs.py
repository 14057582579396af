"""Chooses the globs that cover a project's tests, including those that will be added later."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator

from gate.languages.table import LANGUAGES, language_of
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.setup.own_tests import OwnTests

_USUAL = {name: row.test_globs for name, row in LANGUAGES.items()}
_ANY_LANGUAGE = [glob for globs in _USUAL.values() for glob in globs]
USUAL_GLOBS = frozenset((*_ANY_LANGUAGE, *(f"/{glob}" for glob in _ANY_LANGUAGE)))
_PLAIN_FOLDERS = ("tests", "test", "__tests__", "__snapshots__", "testdata")
_MARKS = ("_test.", "_spec.", "-test.", ".test-d.", ".cy.", "Test.", "Tests.", "Spec.")


def globs_for_tests(
    files: Iterable[str], languages: Iterable[str], text_of: Callable[[str], str]
) -> tuple[list[str], list[str]]:
    """Return a rule's `paths` and `except`, which together cover no production code.

    The paths are the usual globs of the project's languages, and more for tests that those miss.
    """
    files = [path for path in files if {"vendor", "third_party"}.isdisjoint(path.split("/"))]
    own = OwnTests(files, text_of)
    tests = [path for path in files if own.is_test(path)]
    production = [path for path in files if own.is_production(path)]
    used = {*languages, *_languages_of(tests)} or set(_languages_of(files))
    usual = [glob for name in _USUAL if name in used for glob in _USUAL[name]] or ["tests/"]
    # A usual name stays whole, since a new test of that name may come to stand in any folder.
    globs = [
        f"/{glob}" if glob.endswith("/") and _matched(glob, production) else glob
        for glob in dict.fromkeys(usual)
    ]
    compiled = compile_globs(globs)
    for path in tests:
        if not first_match(compiled, path):
            choices = _globs_for(path, own.folder_of(path))
            glob = next((each for each in choices if not _matched(each, production)), literal(path))
            globs.append(glob)
            compiled += compile_globs([glob])
    return globs, [literal(path) for path in production if first_match(compiled, path)]


def literal(path: str) -> str:
    """Return a glob for this one path. A character that a glob cannot hold becomes `?`."""
    return "/" + path.translate(dict.fromkeys(map(ord, "*[{\\\xa0"), "?"))


def _languages_of(paths: list[str]) -> Iterator[str]:
    return (language.name for language in map(language_of, paths) if language)


def _matched(glob: str, paths: list[str]) -> bool:
    compiled = compile_globs([glob])
    return any(first_match(compiled, path) for path in paths)


def _globs_for(test: str, folder: str) -> Iterator[str]:
    """Yield globs that cover the test and its like, the widest first."""
    if folder:
        if (name := posixpath.basename(folder)) in _PLAIN_FOLDERS:
            yield f"{name}/"
        elif posixpath.basename(posixpath.dirname(folder)) == "src":
            yield f"**/src{literal(name)}/"  # Each module of the build may have such a folder.
        yield f"{literal(folder)}/"
        return
    above, name = posixpath.split(test)
    glob, ending = literal(name)[1:], literal(name.rpartition(".")[2])[1:]
    if mark := next((each for each in _MARKS if each in name), ""):
        glob = f"*{mark}{ending}"
    elif ending in ("snap", "ambr", "bats"):
        glob = f"*.{ending}"
    # These characters mean something else at the start of a glob.
    if not glob.startswith(("!", "#", " ")):
        yield glob
    yield posixpath.join(literal(above), glob)
