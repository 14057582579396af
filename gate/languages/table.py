"""The languages that gate reads. Every warm hook imports this, so it holds only plain data.

Each row that `has_grammar` has a module or a folder of the same name here, which is imported on
first use. It has:

    read(path, source)    the file as a neutral tree, from a subclass of `syntax.grammar.Reader`
    FRAMEWORK             what its tests look like, as an instance of `framework.Framework`
    read_statements(path, source, excluded)    what can be seen to run, if the row `records_lines`

No other code may test a language's name or a file's ending. It asks a row, or `roles.py`.
"""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, Literal


class Language(Record):
    """Each plain `str` but `name` and `folder_module` is a regular expression."""

    name: str
    endings: tuple[str, ...]
    comments: str
    strings: str
    test_names: str  # the names of the files that runners collect
    test_sign: str  # the source that declares a test
    test_globs: tuple[str, ...]  # what `gate init` protects
    manifests: tuple[str, ...]  # the files that mark a folder as a package, by name or as `*.END`
    has_grammar: bool = True  # Without one, the row serves only its runners and `gate init`.
    mixes_with: tuple[str, ...] = ()  # the endings of other languages that one build takes too
    test_folders: str = ""  # the names of its folders of tests, beside those of any language
    product_paths: str = ""  # the paths that its builds ship, whatever their folders are called
    source_roots: str = ""  # the paths below which a folder's name is only that of a package
    support_names: str = ""  # the names of other files that runners load by themselves
    compiled_endings: tuple[str, ...] = ()  # of the files that can be imported as its source is
    passed_over: str = ""  # the paths that runners leave out, although the name fits
    folder_module: str = ""  # the stem of a file that is imported by its folder's name
    imports_test_data: bool = False  # source in a `testdata` folder may be the tests' own code
    # The start of a function's definition up to its name, where no keyword such as `def` shows it.
    typed_heading: str = ""
    docstrings: str = ""  # the strings that serve as comments
    built_endings: tuple[str, ...] = ()  # a build often writes source with these
    package_files: str = ""  # the names of the files that make a package of their folder
    embeds: str = ""  # the source that takes another file into the program
    # How an installed package of the project's own is found: by a search path, or by a link.
    installs_by: Literal["path", "link", ""] = ""
    # These two are for a language that keeps tests in its source files. The first is a sign that a
    # file may have some, and the second matches the whole of each.
    inline_test_sign: str = ""
    inline_tests: str = ""
    records_lines: bool = False  # gate can record which of its lines a check runs
    interpreters: str = ""  # the names of the programs that run a file of it

    def builds(self, path: str) -> bool:
        """Whether the file is source for this language's tools, and so for its runners."""
        return path.rpartition(".")[2] in (*self.endings, *self.mixes_with)

    def is_manifest(self, name: str) -> bool:
        return is_listed(name, self.manifests)

    def module(self) -> ModuleType:
        return __import__(f"gate.languages.{self.name}", fromlist=["read"])

    def module_in(self, package: str) -> Any:
        """The module of this language's name in one of gate's folders, or None if it has none."""
        from importlib.util import find_spec

        name = f"{package}.{self.name}"
        return __import__(name, fromlist=["_"]) if find_spec(name) else None


HASH_COMMENTS = r"#[^\n]*"
SLASH_COMMENTS = r"//[^\n]*|(?s:/\*.*?(?:\*/|\Z))"
_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\(?s:.))*+"'
QUOTED = rf"{_DOUBLE_QUOTED}|'(?:[^'\\\n]|\\.)*+'"
_CHARACTER = r"'\\?.'"

RUST_TEST_MARKS = ("test", "rstest", "test_case", "bench", "quickcheck", "wasm_bindgen_test")
_RUST_TEST = rf"#\[(?:\w+::)*(?:{'|'.join(RUST_TEST_MARKS)})\b"

PYTHON = Language(
    name="python",
    endings=("py",),
    comments=HASH_COMMENTS,
    strings=rf"(?s:\"\"\".*?\"\"\"|'''.*?''')|{QUOTED}",
    test_names=r"test_.*\.py|.*_test\.py|tests?\.py",
    test_sign=r"^[ \t]*(?:async )?def test",
    test_globs=("tests/", "test_*.py", "*_test.py", "tests.py", "conftest.py", "__snapshots__/"),
    manifests=(
        *("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"),
        *("noxfile.py", "requirements.txt", "manage.py"),
    ),
    support_names=r"conftest\.py",
    compiled_endings=("pyc", "so", "pyd"),
    folder_module="__init__",
    imports_test_data=True,
    package_files=r"__init__\.py",
    installs_by="path",
    records_lines=True,
    interpreters=r"(?:python|pypy)w?[\d.]*t?|py|coverage",
    # A docstring starts its own line and follows a colon, a blank line or nothing.
    docstrings=r'(?:\A|(?<=[:\n])\n)\s*(?s:""".*?""")',
)
JAVASCRIPT = Language(
    name="javascript",
    endings=("js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"),
    comments=SLASH_COMMENTS,
    strings=rf"{QUOTED}|`(?:[^`\\]|\\(?s:.))*+`",
    test_names=r"(?:.*[._-])?(?:test|spec|test-d|tst|cy)\.\w+",
    test_sign=r"(?:(?<![\w$.])|\b(?:t|tap|Deno)\.)(?:it|test|describe|suite)(?:\.\w+)*\s*\(",
    test_globs=(
        *("tests/", "test/", "__tests__/", "*.test.*[jt]s", "*.test.[jt]sx", "*.spec.*[jt]s"),
        *("*.spec.[jt]sx", "__snapshots__/", "__mocks__/"),
    ),
    manifests=("package.json",),
    support_names=r"(?:jest|vitest|test)[.-]setup\.\w+|setup-?[tT]ests\.\w+",
    folder_module="index",
    built_endings=("js", "cjs", "mjs"),
    installs_by="link",
    records_lines=True,
    interpreters=r"node|tsx|ts-node",
)
GO = Language(
    name="go",
    endings=("go",),
    comments=SLASH_COMMENTS,
    strings=rf"{_CHARACTER}|{_DOUBLE_QUOTED}|`[^`]*+`",
    test_names=r".*_test\.go",
    test_sign=r"^func (?:Test|Example)",
    test_globs=("*_test.go", "testdata/"),
    manifests=("go.mod",),
    package_files=r".*",
    embeds=r"//go:embed .*",
    records_lines=True,
    passed_over=r"(?:^|/)[_.]|_(?:windows|darwin|linux|js|plan9|freebsd|arm|arm64|386|wasm)_test\.",
)
RUST = Language(
    name="rust",
    endings=("rs",),
    comments=SLASH_COMMENTS,
    strings=rf"{_CHARACTER}|(?s:r#\".*?\"#)|{_DOUBLE_QUOTED}",
    test_names=r"(?:.*_)?tests?\.rs",
    test_sign=_RUST_TEST,
    test_globs=("tests/", "tests.rs", "*.snap"),
    manifests=("Cargo.toml",),
    folder_module="mod",
    package_files=r".*",
    embeds=r"include_(?:str|bytes)!\(.*",
    # An example in the documentation is a test too.
    inline_test_sign=rf"{_RUST_TEST}|\btest[,)]|```",
    # A formatter closes an item at the indentation where it opened.
    inline_tests=(
        rf"(?ms)^([ \t]*)(?:#\[cfg\((?:all\()?test\b|{_RUST_TEST})[^\n]*?\]"
        r"[^{};]*\{(?:[^\n]*\}[ \t]*$|.*?^\1\})"
    ),
)
_TYPED_HEADING = (
    r"(?:@\w+ +)*(?!(?:return|new|else|throw|await|yield|case|using|assert|var)\b)"
    r"[\w.]+(?:<[^()=\n]*>)?[][?]*(?: +[\w.<>][][\w.<>,?]*)*? +(?=\w+(?:<[^()]*>)?\()"
)
_TRIPLE_QUOTED = r'(?s:""".*?""")'
JAVA = Language(
    name="java",
    endings=("java",),
    comments=SLASH_COMMENTS,
    strings=rf"{_TRIPLE_QUOTED}|{_CHARACTER}|{_DOUBLE_QUOTED}",
    test_names=r"(?:Test[A-Z_]\w*|\w*(?:Tests?|TestCase|[a-z\d]IT))\.java",
    test_sign=r"@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Theory)\b|\bvoid test\w*\(\)",
    test_globs=("**/src/test/",),
    manifests=(
        *("pom.xml", "build.gradle", "build.gradle.kts"),
        *("settings.gradle", "settings.gradle.kts"),
    ),
    mixes_with=("kt",),
    typed_heading=_TYPED_HEADING,
    # Gradle's source sets, such as `jvmTest` and `testFixtures`.
    test_folders=r"[a-z]\w*Test|test[A-Z]\w*",
    product_paths=r"(?:^|/)src/(?:main|\w+Main)/(?!.*[a-z]Tests?\.\w+$)",
    source_roots=r"(?:^|/)src/\w+/(?:java|kotlin)/",
    package_files=r".*",
)
KOTLIN = JAVA.but(
    name="kotlin",
    endings=("kt",),
    test_names=r"(?:Test[A-Z_]\w*|\w*(?:Tests?|TestCase|[a-z\d]IT))\.kt",
    test_sign=r"@(?:[\w.]+\.)?(?:\w*[a-z])?(?<!Before)(?<!After)Test(?:Factory|Template)?\b",
    manifests=(),  # Its packages are Java's.
    mixes_with=("java",),
    typed_heading="",
)
CSHARP = Language(
    name="csharp",
    endings=("cs",),
    comments=SLASH_COMMENTS,
    strings=rf'{_TRIPLE_QUOTED}|@\$?"(?:[^"]|"")*+"|{_CHARACTER}|{_DOUBLE_QUOTED}',
    test_names=r"\w*(?:Tests?|Specs)(?:\.\w+)?\.cs",
    test_sign=r"[\[,] *(?:[\w.]+\.)?(?:\w*(?:Fact|Theory|TestMethod)|Test(?:Case\w*)?) *[](,]",
    test_globs=("*.Tests/", "*Tests.cs"),
    manifests=("*.sln", "*.slnx", "*.csproj"),
    typed_heading=_TYPED_HEADING,
    # A project of tests, such as `Shop.Specs` or `Shop.UnitTests`.
    test_folders=r"(?:[\w.-]+\.)?(?:\w*Tests|Test|Specs)(?:\.[\w.]+)?",
    package_files=r".*",
)
RUBY = Language(
    name="ruby",
    endings=("rb",),
    comments=rf"(?ms:^=begin\b.*?^=end\b)|{HASH_COMMENTS}",
    strings=QUOTED,
    test_names=r"(?:.*_(?:test|spec)|(?:test|spec)_(?!helper\.).*)\.rb",
    test_sign=r"^[ \t]*(?:def test_|[xf]?(?:it|specify|test|scenario|example)\b *[(\"'{])",
    test_globs=("spec/", "test/", "*_spec.rb", "*_test.rb"),
    manifests=("Gemfile", "Rakefile", ".rspec", "*.gemspec"),
    support_names=r"(?:spec|test|rails)_helper\.rb",
)
PHP = Language(
    name="php",
    endings=("php",),
    comments=rf"#(?!\[)[^\n]*|{SLASH_COMMENTS}",
    strings=QUOTED,
    test_names=r"\w*Test\.php",
    test_sign=r"\bfunction test|@test\b|#\[[\w\\]*Test\b|^[ \t]*(?:it|test)\(",
    test_globs=("tests/", "*Test.php"),
    manifests=("composer.json", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"),
    test_folders=r"Tests",
    support_names=r"Pest\.php",
)
CPP = Language(
    name="cpp",
    endings=("c", "cc", "cpp", "cxx", "h", "hpp"),
    comments=SLASH_COMMENTS,
    strings=rf"{_CHARACTER}|{_DOUBLE_QUOTED}",
    test_names=r"(?:test_.*|.*_(?:test|unittest))\.(?:c|cc|cpp|cxx)",
    test_sign=r"^[ \t]*TEST\w*\(",
    test_globs=("tests/", "test/"),
    manifests=("CMakeLists.txt",),
    has_grammar=False,
)

_ROWS = (PYTHON, JAVASCRIPT, GO, RUST, JAVA, KOTLIN, CSHARP, RUBY, PHP, CPP)
LANGUAGES = {row.name: row for row in _ROWS}
BY_ENDING = {ending: row for row in _ROWS if row.has_grammar for ending in row.endings}


def language_of(path: str) -> Language | None:
    """None for a file that gate has no grammar for."""
    return BY_ENDING.get(path.rpartition(".")[2])


def is_listed(name: str, names: tuple[str, ...]) -> bool:
    """Whether a row lists the file, by its name or as `*.END`."""
    return name in names or f"*.{name.rpartition('.')[2]}" in names


def is_manifest(name: str) -> bool:
    """Whether a file of this name marks its folder as a package, in any language."""
    return any(row.is_manifest(name) for row in LANGUAGES.values())


def loaded_by(path: str) -> Language | None:
    """The language that can import this file, as source or compiled."""
    ending = path.rpartition(".")[2]
    compiled = (row for row in LANGUAGES.values() if ending in row.compiled_endings)
    return language_of(path) or next(compiled, None)
