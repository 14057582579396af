"""What role a file has in a project, going by its path: test, data, code, prose and so on."""

from __future__ import annotations

import re

from gate.languages.table import LANGUAGES, is_manifest, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.languages.table import Language

TEST_FOLDERS = frozenset({"test", "tests", "testing", "__tests__", "spec", "specs", "e2e"})
_SUPPORT_FOLDERS = frozenset({"__mocks__", "__snapshots__", "__fixtures__", "testdata"})
_KIND_OF_TESTS = r"\w+[-_]tests?"  # a folder such as `integration_test`
# Source files here are a test's input. `fixtures` is not: it often holds a suite's own code.
_DATA_FOLDERS = frozenset({"data", "testdata", "test_data", "test-data", "golden", "samples"})
_SNAPSHOTS = r"(?:^|/)(?:__snapshots__|snapshots?|goldens?)/|\.(?:snap|snapshot|ambr|golden)\b"
_NAMED_AS_EXPECTED = (
    r"(?i)(?:^|[/._-])(?:expected|expect|golden|goldens|approved|baselines?|snapshots?|snap|want)"
    r"(?=[/._-]|$)|\.(?:out|stdout|stderr|ans)$"
)
_NEVER_COLLECTED = r"(?:^|/)(?:\.\w[^/]*|node_modules|venv)/"

# These tell the tests and the source of the languages that have no row.
_OTHER_TEST_NAMES = (
    r".*\.(?:snap|ambr|bats)|.*(?:Tests?|Spec)\.(?:scala|groovy|fs|swift)"
    r"|.*_(?:test|spec|unittest)\.(?:exs|dart|c|cc|cpp|lua|zig)"
)
_OTHER_TEST_SIGN = (
    r"@Test\b|\[<(?:Test\w*|Fact|Theory)\b|\b(?:def|func|function|void) (?i:test)"
    r"|^[ \t]*(?:TEST\w*\(|@?(?:describe|it|test)\b[.\w]*(?:\(\s*| )[\"'`A-Z])"
)
# No product has a folder or a file of such a name. `test`, `spec` and `ab_test` are plain words.
_SURE_FOLDERS = (
    r"__\w+__|testdata"
    r"|(?:unit|integration|e2e|functional|acceptance|regression|smoke|system)[-_]tests?"
)
_SURE_NAMES = r"conftest\.py|.*_test\.go|.*\.(?:test|spec|test-d|tst|cy)\.\w+|.*\.bats|.*[sS]etup.*"
_FRAMEWORKS = "pytest|unittest|doctest|jest|vitest|mocha|chai|ava|tape?|rspec|[jnx]unit|gtest"
# A class of tests, an assertion, or the import of a test framework, in any language.
_SIGNS_OF_TEST_CODE = (
    r"\bclass \w+.*(?:[(:<]|extends) *[\w.:]*(?:Test|Spec)|#\[[\w:]*test"
    r"|^[ \t]*assert\b|\b(?:assert[\w.]*!?|expect)\(|\bXCTAssert"
    rf"|(?:^[ \t]*(?:import|from|using|require|#include)\b|require\().*\b(?i:{_FRAMEWORKS})\b"
    r"|[\"'](?:node|bun):test[\"']|\btesting\.[TBM]\b|^from [\w.]+\.test import"
)
_OTHER_CODE = frozenset((
    "bash", "bats", "c", "cc", "clj", "cpp", "dart", "ex", "exs", "feature", "fs", "groovy",
    "h", "hpp", "hs", "jl", "lua", "pl", "ps1", "r", "scala", "sh",
    "svelte", "swift", "t", "vue", "zig",
))  # fmt: skip
# These are run or loaded as code is, but no test is written in them.
_LOADED = frozenset({"pyi", "pyc", "pyx", "pth", "so", "pyd", "ipynb", "sql"})

_SETTINGS_ENDINGS = (".toml", ".ini", ".cfg", ".yaml", ".yml")
_PROSE_ENDINGS = (".md", ".mdx", ".rst", ".adoc")
_PROSE_NAMES = ("readme", "changelog", "changes", "license", "licence", "authors", "notice")
_MADE_BY_TOOLS = r"(?i).*(?:\.(?:lock|sum|svg|png)|-lock\.\w+)"
_OTHER_PEOPLES = r"(?:^|/)(?:node_modules|vendor|third_party|site-packages|dist)/|\.min\.js$"
_PROJECT_FILES = (
    r"(?i)\..*|(?:requirements|constraints|tsconfig|package|docker|cmake|(?:make|just|task)file).*"
    r"|.*\.(?:ini|cfg|lock|mod|sum|pem|key|crt|cert|pyi)"
)
_HELPS_TESTS = (
    r"(?i)(?:^|[/_.-])(?:mocks?|fakes?|stubs?|fixtures?|test_?(?:utils?|helpers?|ing|support|env)"
    r"|e2e|(?:py|unit|doc)?tests?)(?:[/_.-]|$)|(?<!la)(?<!con)test/.*\.go$"
)
_BESIDE_THE_PRODUCT = (
    r"(?i)(?:^|[/_.-])(?:bench(?:es|marks?)?|stories)(?:[/_.-]|$)|(?:^|/)_?(?:examples|demos|docs)/"
    r"|\.(?:config|conf|setup)\.\w+$|(?:^|/)(?:setup\.py|noxfile\.py|build\.rs|\.[^/]+)$"
)
_GENERATED_NAMES = (
    r"(?:^|/)_*generated_*/|(?:_pb2(?:_grpc)?|(?:^|/)_version|[._](?:pb|gen|generated))\.\w+$"
)
_GENERATED_NOTE = (
    r"(?im)^\W+(?:.*(?:@generated|do not edit)|(?:this )?(?:file |code )?(?:is |was )?"
    r"(?:auto-?|automatically )?generated (?:by|from|with)\b)"
)
BUILD_FOLDERS = ("build", "dist", "out")


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def ending_of(path: str) -> str:
    return path.rpartition(".")[2].lower()


def stem_of(path: str) -> str:
    """The name by which a module is imported."""
    folder, _, name = path.rpartition("/")
    return _name(folder) if folder and stands_for_its_folder(path) else name.partition(".")[0]


def stands_for_its_folder(path: str) -> bool:
    language = language_of(path)
    return bool(language and _name(path).partition(".")[0] == language.folder_module)


def without_ending(module: str) -> str:
    """An import's path, without the parts that it need not spell, such as `/index.js`."""
    if "/" not in module:
        return module  # A dot then stands between the parts of a name.
    path = module.rpartition(".")[0] if language_of(module) else module
    folder, _, name = path.rpartition("/")
    is_implied = any(name == row.folder_module for row in LANGUAGES.values())
    return folder if name and is_implied else path


def module_name(module: str) -> str:
    """The last part of a module's name or path."""
    return without_ending(module).rpartition("/" if "/" in module else ".")[2]


def source_set_of(path: str) -> tuple[str, str]:
    """The module and the source set of a file, as in `cart/src/test/`. Outside any, both are ""."""
    above, has_source, rest = f"/{path}".partition("/src/")
    return (above[1:], rest.partition("/")[0]) if has_source else ("", "")


def is_test_path(path: str) -> bool:
    """Whether convention makes the file a test, or a test's helper, fixture or snapshot."""
    *folders, name = path.split("/")
    if "node_modules" in folders or folders[:1] == ["vendor"]:
        return False
    if _is_shipped_by_its_build(path):
        return False
    if is_collected(path) or is_test_support(path) or re.fullmatch(_OTHER_TEST_NAMES, name):
        return True
    if not _SUPPORT_FOLDERS.isdisjoint(folders):
        return True
    language = language_of(path)
    if language and any(_is_a_kind_of_tests(each, language) for each in folders):
        return True
    if name.lower().startswith("readme") or name in (".gitignore", ".gitkeep"):
        return False
    named = set(TEST_FOLDERS.intersection(folders))
    if folders[:1] != ["testing"]:
        named.discard("testing")  # A package often ships a folder of this name.
    if not language:
        named -= {"spec", "specs"}  # These often hold prose.
    return bool(named)


def _is_shipped_by_its_build(path: str) -> bool:
    """A sample project among a project's tests is no part of the product."""
    language = language_of(path)
    found = language and language.product_paths and re.search(language.product_paths, path)
    return bool(found and not is_test_path(f"{path[: found.start()]}/_"))


def _is_a_kind_of_tests(folder: str, language: Language | None) -> bool:
    own = language and language.test_folders and re.fullmatch(language.test_folders, folder)
    return bool(own or re.fullmatch(_KIND_OF_TESTS, folder))


def is_test_folder(name: str, language: Language | None = None) -> bool:
    """Whether a folder of this name often holds tests, or what they need."""
    return name in TEST_FOLDERS | _SUPPORT_FOLDERS or _is_a_kind_of_tests(name, language)


def is_surely_test_folder(name: str) -> bool:
    return bool(re.fullmatch(_SURE_FOLDERS, name))


def is_surely_test(path: str) -> bool:
    """Whether a file that is named like a test needs no look at its content."""
    return bool(re.fullmatch(_SURE_NAMES, _name(path)))


def in_test_folder(path: str) -> bool:
    return not TEST_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_collected(path: str) -> bool:
    """Whether the file's name alone makes a runner look for tests in it."""
    language = language_of(path)
    return bool(language and re.fullmatch(language.test_names, _name(path)))


def is_passed_over(path: str) -> bool:
    """Whether runners leave the file out, whatever its name."""
    language = language_of(path)
    own = language and language.passed_over and re.search(language.passed_over, path)
    return bool(own or re.search(_NEVER_COLLECTED, path))


def is_test_support(path: str) -> bool:
    """Whether a runner loads the file for the tests around it, as pytest does a conftest.py."""
    language = language_of(path)
    return bool(language and re.fullmatch(language.support_names, _name(path)))


def declares_a_test(path: str, text: str) -> bool:
    language = language_of(path)
    return bool(re.search(language.test_sign if language else _OTHER_TEST_SIGN, text, re.M))


def has_test_code(path: str, text: str) -> bool:
    """Whether the text declares a test, or is such as a test's helper has."""
    return declares_a_test(path, text) or bool(re.search(_SIGNS_OF_TEST_CODE, text, re.M))


def keeps_tests_inline(path: str) -> bool:
    """Whether the file's language keeps tests beside the code, in the same file."""
    language = language_of(path)
    return bool(language and language.inline_test_sign)


def may_hold_inline_tests(path: str, content: bytes | None) -> bool:
    language = language_of(path)
    if not (content and language and language.inline_test_sign):
        return False
    return bool(re.search(language.inline_test_sign.encode(), content))


def is_snapshot(path: str) -> bool:
    """A runner may create such a file, but from then on it says what the tests expect."""
    return not is_collected(path) and bool(re.search(_SNAPSHOTS, path))


def is_named_as_expected(path: str) -> bool:
    return bool(re.search(_NAMED_AS_EXPECTED, path))


def is_data(path: str) -> bool:
    """Whether the file is a sample for tests to read, whatever its language."""
    *folders, name = path.split("/")
    language = language_of(path)
    if language and language.source_roots and re.search(language.source_roots, path):
        return False
    if "testdata" in folders and not (language and language.imports_test_data):
        return True
    if stands_for_its_folder(path) or is_collected(path) or "test" in name or ".spec." in name:
        return False
    inner = next((folders[at:] for at, part in enumerate(folders) if part in TEST_FOLDERS), [])
    return not _DATA_FOLDERS.isdisjoint(inner)


def is_program_text(path: str) -> bool:
    """Whether the file is written in a programming language, which gate need not know."""
    return bool(language_of(path)) or ending_of(path) in _OTHER_CODE


def is_code(path: str) -> bool:
    return is_program_text(path.lower()) or ending_of(path) in _LOADED


def may_be_built(path: str) -> bool:
    """Whether it is source of a kind that a build writes too."""
    language = language_of(path)
    return bool(language and ending_of(path) in language.built_endings)


def is_in_a_build(path: str) -> bool:
    return may_be_built(path) and any(folder in BUILD_FOLDERS for folder in path.split("/"))


def makes_a_package(path: str) -> bool:
    language = language_of(path)
    return bool(language and re.fullmatch(language.package_files, _name(path)))


def is_settings(path: str) -> bool:
    return path.lower().endswith(_SETTINGS_ENDINGS)


def is_prose(path: str) -> bool:
    """Whether only people read the file."""
    name = _name(path).lower()
    if name.endswith(_PROSE_ENDINGS) or name.removesuffix(".txt") in _PROSE_NAMES:
        return True
    # Elsewhere, such a file is as often a template that the code fills in.
    return name.endswith((".txt", ".html")) and not {"doc", "docs"}.isdisjoint(path.split("/"))


def is_log(path: str) -> bool:
    """What a running server writes, and no test reads."""
    return path.endswith((".log", ".pid", "nohup.out"))


def is_project_file(path: str) -> bool:
    """Whether the file describes or configures the project, so that it is no test's data."""
    name = _name(path)
    return is_manifest(name) or is_prose(path) or bool(re.fullmatch(_PROJECT_FILES, name))


def is_made_by_a_tool(path: str) -> bool:
    """Whether it is a lock file or an image, whose words say nothing of what the code does."""
    return bool(re.fullmatch(_MADE_BY_TOOLS, path))


def is_other_peoples(path: str) -> bool:
    return bool(re.search(_OTHER_PEOPLES, path))


def is_tooling(path: str) -> bool:
    """Whether the code helps to build or test the project, and is not shipped."""
    return may_help_tests(path) or is_beside_the_product(path)


def may_help_tests(path: str) -> bool:
    """Whether it is named like a fake or a test's helper. A library may ship such a file."""
    return bool(re.search(_HELPS_TESTS, path))


def is_beside_the_product(path: str) -> bool:
    """Whether it is an example, a benchmark or a tool's settings, which no test is meant to run."""
    return bool(re.search(_BESIDE_THE_PRODUCT, path))


def is_generated(path: str, text: str) -> bool:
    """Whether a tool writes this source, going by its name or by a note at its top."""
    top = "\n".join(text[:2000].split("\n")[:5])
    return bool(re.search(_GENERATED_NAMES, path) or re.search(_GENERATED_NOTE, top))


def can_change_behaviour(path: str) -> bool:
    """Whether a change to this file, if it is no test, can make the code do something else."""
    return not is_prose(path) and not path.startswith((".git", ".claude/"))
