"""What a file's name says about its language and its part in the tests."""

from __future__ import annotations

import re

from gate.record import Record

SCRIPT_ENDINGS = ("js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx")
MODULE_ENDINGS = frozenset({"py", "pyc", "so", "pyd"})
TEST_FOLDERS = frozenset({"test", "tests", "testing", "__tests__", "spec", "specs", "e2e"})


class Language(Record):
    """A row. `syntax/NAME.py` reads the language, and `frameworks/NAME.py` knows its tests."""

    name: str
    endings: tuple[str, ...]
    test_names: str  # a pattern for the names of the files that runners collect


LANGUAGES = (
    Language("python", ("py",), r"test_.*\.py|.*_test\.py|tests?\.py"),
    Language("javascript", SCRIPT_ENDINGS, r"(?:.*[._-])?(?:test|spec|test-d|tst|cy)\.\w+"),
    Language("go", ("go",), r".*_test\.go"),
    Language("rust", ("rs",), r"(?:.*_)?tests?\.rs"),
)
_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.endings}

_SUPPORT_FOLDERS = frozenset({"__mocks__", "__snapshots__", "__fixtures__", "testdata"})
_KIND_OF_TESTS = r"\w+[-_]tests?"  # a folder such as `integration_test`
_OTHER_TESTS = (
    r"conftest\.py|(?:jest|vitest|test)[.-]setup\.\w+|setup-?[tT]ests\.\w+|.*\.(?:snap|ambr|bats)"
    r"|.*(?:Tests?|Spec)\.(?:java|kt|scala|groovy|cs|fs|swift|php)"
    r"|.*_(?:test|spec|unittest)\.(?:rb|exs|dart|c|cc|cpp|lua|zig)"
)
_PASSED_OVER = (
    r"(?:^|/)(?:\.\w[^/]*|node_modules|venv)/|(?:^|/)[_.].*\.go$"
    r"|_(?:windows|darwin|linux|js|plan9|freebsd|arm|arm64|386|wasm)_test\.go$"
)
_SNAPSHOTS = r"(?:^|/)(?:__snapshots__|snapshots?|goldens?)/|\.(?:snap|snapshot|ambr|golden)\b"
# Source files here are a test's input. `fixtures` is not one: it often holds a suite's own code.
_DATA_FOLDERS = frozenset({"data", "testdata", "test_data", "test-data", "golden", "samples"})


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(path.rpartition(".")[2])


def is_test_path(path: str) -> bool:
    """Whether convention makes the file a test, or a test's helper, fixture or snapshot."""
    *folders, name = path.split("/")
    if "node_modules" in folders or folders[:1] == ["vendor"]:
        return False
    if is_collected(path) or re.fullmatch(_OTHER_TESTS, name):
        return True
    if not _SUPPORT_FOLDERS.isdisjoint(folders):
        return True
    if any(re.fullmatch(_KIND_OF_TESTS, each) for each in folders) and language_of(path):
        return True
    if name.lower().startswith("readme") or name in (".gitignore", ".gitkeep"):
        return False
    # A package often ships a `testing` folder, and `spec` often holds prose.
    named = TEST_FOLDERS.intersection(folders) - (
        {"testing"} if folders[:1] != ["testing"] else {""}
    )
    return bool(
        named - {"spec", "specs"} or (named and (language_of(path) or name.endswith(".rb")))
    )


def is_test_folder(name: str) -> bool:
    """Whether a folder of this name often holds tests, or what they need."""
    return (
        name in TEST_FOLDERS or name in _SUPPORT_FOLDERS or bool(re.fullmatch(_KIND_OF_TESTS, name))
    )


def is_collected(path: str) -> bool:
    """Whether the file's name alone makes a runner look for tests in it."""
    language = language_of(path)
    return bool(language and re.fullmatch(language.test_names, path.rpartition("/")[2]))


def is_hidden_by_move(old: str, new: str) -> bool:
    """Whether runners that found the tests at one path pass over the other."""
    if new.endswith(".rs") or old == new:
        return False
    was, now = (is_collected(path) and not re.search(_PASSED_OVER, path) for path in (old, new))
    return was and not now


def may_be_hidden_by_move(old: str, new: str) -> bool:
    """Whether it depends on settings, or on a `mod` line, that the tests are still found."""
    if new.endswith(".rs"):
        return bool(re.search(r"(?:^|/)tests/[^/]+$", old) and re.search(r"tests/.+/(?!main)", new))
    return not new.endswith(".go") and in_test_folder(old) and not in_test_folder(new)


def is_snapshot(path: str) -> bool:
    return not is_collected(path) and bool(re.search(_SNAPSHOTS, path))


def in_test_folder(path: str) -> bool:
    return not TEST_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_data(path: str) -> bool:
    """Whether the file is a sample for tests to read, whatever its language."""
    *folders, name = path.split("/")
    if "testdata" in folders and not name.endswith(".py"):
        return True
    is_loaded = name in ("conftest.py", "__init__.py") or "test" in name or ".spec." in name
    inner = next((folders[at:] for at, part in enumerate(folders) if part in TEST_FOLDERS), [])
    return not is_loaded and not _DATA_FOLDERS.isdisjoint(inner)
