"""The test runners that gate knows. Every warm hook imports this, so it holds only plain data.

Each row has a module of the same name in `known/`, which is imported on first use. It has:

    matches(args)                     whether the row's program runs tests with these arguments
    instrument(plan)                  the plan, with what makes the runner report each test
    read_report(lines, files, tally)  reads the printed output, if no probe recorded the run
    GREEN, RED, PARTIAL               patterns for output that shows a pass, a failure, or a filter
    LANDMARK                          a pattern for a line that every run prints
    OPTIONS                           what its flags and settings do to the set of tests
    settings(step, given, files)      the options of a command line with those of its files, if any
    usual_tests(step, files)          the test files of a run with no paths, if that is sure
    default_command(folder)           the command for a folder with its tests, or else ""

Some have these too:

    read_results(lines, files, tally) reads the runner's own reports, before any printed output
    parts(step, given, files)         as `settings`, for each module, suite or project of a run
    other_work(args)                  an argument that asks for more than a build and its tests

A row without `has_results` needs nothing that instruments a run or reads its output.
"""

from __future__ import annotations

import re

from gate.languages.table import (
    CPP,
    CSHARP,
    GO,
    JAVA,
    JAVASCRIPT,
    PHP,
    PYTHON,
    RUBY,
    RUST,
    is_listed,
)
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from gate.languages.table import Language


class Runner(Record):
    name: str
    language: Language
    programs: tuple[str, ...]  # the programs, Python modules and scripts that start it
    command: str  # how a project usually starts it
    test_files: str  # a pattern for the paths in which it looks for tests by default
    test_globs: tuple[str, ...]  # for a policy: its tests, and what they record
    config_files: tuple[str, ...] = ()  # by name, or as `*.END`
    # What joins a workspace's package to a printed name. With none, the package is left out.
    after_package: str = "/"
    is_recorded: bool = True  # the recorder of its language, if there is one, works under it
    has_results: bool = True  # Without them, gate goes by its exit status.
    reports: str = ""  # a glob for the JUnit XML that it writes, from each module's folder
    reuses_reports: bool = False  # It runs nothing for a module whose last report still holds.
    has_other_jobs: bool = False  # Only its arguments tell whether its program runs tests.
    builds_members: bool = False  # One run takes in the packages inside its own.
    builder: str = ""  # the program that must run first, since it tests whatever was last built
    lists_tests: bool = False  # Its configuration files declare the tests, under any names.
    drives_browser: bool = False  # Its tests seldom take the place of a package's own suite.

    @property
    def names_by_title(self) -> bool:
        """Several tests may then share a name, and an expected failure may print as a pass."""
        return self.language is JAVASCRIPT or self.language is RUBY

    @property
    def records_lines(self) -> bool:
        return self.is_recorded and self.language.records_lines

    @property
    def asks_gate(self) -> bool:
        """Its probe runs inside it, and so can record the agent's own run."""
        return self.is_recorded and bool(self.language.interpreters)

    def is_config(self, path: str) -> bool:
        return is_listed(path.rpartition("/")[2], self.config_files)

    def module(self) -> ModuleType:
        return __import__(f"gate.runners.known.{self.name}", fromlist=["matches"])


def _scripts(*stems: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{ending}" for stem in stems for ending in (*JAVASCRIPT.endings, "json"))


# In the order in which pytest looks for them.
PYTEST_CONFIGS = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile")
TASKFILES = tuple(
    f"{stem}{kind}.{ending}"
    for kind in ("", ".dist")
    for ending in ("yml", "yaml")
    for stem in ("Taskfile", "taskfile")
)
POE_FILES = ("pyproject.toml", *(f"poe_tasks.{end}" for end in ("toml", "yaml", "yml", "json")))
# mise reads them all, and a later one overrides an earlier one.
MISE_FILES = (
    *(".config/mise/config.toml", ".config/mise.toml", ".mise/config.toml", "mise/config.toml"),
    *("mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml"),
)
MISE_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", ".config/mise/tasks", "mise/tasks")
# Python imports these by itself, before any runner.
START_UP_MODULES = frozenset({"sitecustomize", "usercustomize"})
# The runners, and modules that they import before they load a test.
RUNNER_MODULES = {
    "pytest": frozenset(
        {"pytest", "_pytest", "pluggy", "iniconfig", "pygments", "unittest", "argparse", "difflib"}
    ),
    "unittest": frozenset({"unittest", "argparse", "difflib"}),
    "django": frozenset({"unittest", "argparse", "difflib"}),
}
# The usual names, without their ending, of scripts that run before every JavaScript test.
SET_UP_SCRIPTS = ("jest.setup", "vitest.setup", "setuptests", "test-setup")

_OWN = r"(?!(.*/)?node_modules/)"
_SCRIPT = r"\.([cm]?[jt]s|[jt]sx)"
_SCRIPT_GLOBS = ("*.test.*", "*.spec.*")
_NOT_VENDORED = r"(?!(.*/)?vendor/)"
_JVM_TESTS = r"(.*/)?src/(test\w*|\w+Test|it)/.*\.(java|kt|groovy|scala)"
_PHP_TESTS = rf"{_NOT_VENDORED}.*Test\.php"
# In the order in which PHPUnit looks for them.
_PHPUNIT_CONFIGS = ("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist")
RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb")

# Of the rows of one language, the first that claims a folder gives `gate init` its command.
_ROWS = (
    Runner(
        "pytest", PYTHON, ("pytest", "py.test"), "python -m pytest -q",
        r"(.*/)?(test_[^/]*|[^/]*_test)\.py",
        ("test_*.py", "*_test.py", "conftest.py", "__snapshots__/"),
        (*PYTEST_CONFIGS, "conftest.py", "setup.py", "entry_points.txt"),
    ),
    Runner(
        "django", PYTHON, ("manage.py", "django-admin", "django"), "python manage.py test",
        r"(.*/)?test[^/]*\.py", ("test_*.py", "tests.py"), ("manage.py", "settings.py"),
    ),
    Runner(
        "unittest", PYTHON, ("unittest",), "python -m unittest",
        r"(.*/)?test[^/]*\.py", ("test_*.py", "tests.py"),
    ),
    Runner(
        "vitest", JAVASCRIPT, ("vitest",), "npm test",
        rf"{_OWN}.*\.(test|spec){_SCRIPT}", (*_SCRIPT_GLOBS, "__snapshots__/"),
        _scripts("vitest.config", "vite.config", "vitest.workspace", "vitest.projects"),
    ),
    Runner(
        "jest", JAVASCRIPT, ("jest", "react-scripts test"), "npm test",
        rf"{_OWN}((.*[/.])?(test|spec)|(.*/)?__tests__/.*){_SCRIPT}",
        (*_SCRIPT_GLOBS, "__tests__/", "__snapshots__/"), _scripts("jest.config"),
    ),
    Runner(
        "mocha", JAVASCRIPT, ("mocha", "_mocha"), "npm test",
        rf"{_OWN}(.*\.(test|spec)|(.*/)?(test|tests?/.*|spec/.*)){_SCRIPT}",
        (*_SCRIPT_GLOBS, "test/", "/test.js"),
        tuple(f".mocharc.{end}" for end in ("cjs", "js", "mjs", "yaml", "yml", "jsonc", "json")),
    ),
    Runner(
        "ava", JAVASCRIPT, ("ava",), "npm test",
        rf"{_OWN}(.*\.(test|spec)|(.*/)?(test|test-[^/]*|(tests?|__tests__)/.*)){_SCRIPT}",
        (*_SCRIPT_GLOBS, "test/", "/test.js", "test-*.js", "*.js.snap"),
        ("ava.config.js", "ava.config.cjs", "ava.config.mjs"),
    ),
    Runner(
        "bun", JAVASCRIPT, ("bun",), "bun test",
        rf"{_OWN}.*[._](test|spec){_SCRIPT}", (*_SCRIPT_GLOBS, "__snapshots__/"), ("bunfig.toml",),
        after_package=" > ", is_recorded=False,
    ),
    Runner(
        "node", JAVASCRIPT, ("node", "tsx"), "npm test",
        rf"{_OWN}(.*[._-]test|(.*/)?(test|test-[^/]*|test/.*)){_SCRIPT}", ("*.test.*", "test/"),
        after_package="",
    ),
    Runner(
        "playwright", JAVASCRIPT, ("playwright",), "npx playwright test",
        rf"{_OWN}.*\.(test|spec){_SCRIPT}", (*_SCRIPT_GLOBS, "*-snapshots/"),
        tuple(f"playwright.config.{end}" for end in ("ts", "js", "mts", "mjs", "cts", "cjs")),
        is_recorded=False, drives_browser=True,
    ),
    Runner(
        "go", GO, ("go",), "go test ./...",
        r"(?!(.*/)?testdata/).*_test\.go", ("*_test.go", "testdata/"), ("go.mod",),
        after_package=" > ",
    ),
    Runner(
        "cargo", RUST, ("cargo",), "cargo test",
        r"(.*/)?(tests/.*|tests?)\.rs", ("tests/", "tests.rs"), ("Cargo.toml",),
        after_package=" > ",
    ),
    Runner(
        "maven", JAVA, ("mvn", "mvnw"), "mvn verify", _JVM_TESTS, ("**/src/test/",),
        ("pom.xml", "maven.config", "jvm.config"), after_package="",
        reports="target/*-reports/TEST-*.xml", has_other_jobs=True, builds_members=True,
    ),
    Runner(
        "gradle", JAVA, ("gradle", "gradlew"), "gradle check", _JVM_TESTS, ("**/src/test/",),
        ("*.gradle", "*.kts"), after_package="", reports="build/test-results/*/TEST-*.xml",
        reuses_reports=True, has_other_jobs=True, builds_members=True,
    ),
    Runner(
        "dotnet", CSHARP, ("dotnet",), "dotnet test",
        r"(.*/)?([^/]*([Tt]ests?|Specs)(\.[\w.]+)?/.*|\w*(Tests?|Specs))\.cs", ("*.Tests/",),
        ("*.csproj", "*.sln", "*.slnx", "*.runsettings", "Directory.Build.props"),
        has_results=False, builds_members=True,
    ),
    Runner(
        "rspec", RUBY, ("rspec",), "rspec", rf"{_NOT_VENDORED}.*_spec\.rb", ("spec/",),
        (".rspec", ".rspec-local", "spec_helper.rb", "rails_helper.rb"),
    ),
    Runner(
        "minitest", RUBY, ("ruby", "rails", "minitest"), "rake test",
        rf"{_NOT_VENDORED}(.*_(test|spec)|(.*/)?(test|spec)_(?!helper\.)[^/]*)\.rb", ("test/",),
        has_other_jobs=True,
    ),
    Runner(
        "pest", PHP, ("pest", "artisan test"), "vendor/bin/pest", _PHP_TESTS, ("tests/",),
        _PHPUNIT_CONFIGS, has_results=False,
    ),
    Runner(
        "phpunit", PHP, ("phpunit",), "vendor/bin/phpunit", _PHP_TESTS, ("tests/",),
        _PHPUNIT_CONFIGS,
    ),
    Runner(
        "ctest", CPP, ("ctest",), "ctest",
        r"(?i)(.*/)?((unit_?)?test(s|ing)?/.*|test[^/]*|[^/]*tests?)\.(c|cc|cpp|cxx)", ("tests/",),
        ("CMakeLists.txt", "*.cmake", "CMakePresets.json"), after_package="",
        builds_members=True, builder="cmake", lists_tests=True,
    ),
)  # fmt: skip
RUNNERS = {row.name: row for row in _ROWS}
BY_PROGRAM = {program: row for row in _ROWS for program in row.programs}

_MODULE_ENDINGS = (*PYTHON.endings, *PYTHON.compiled_endings)
_MODULES = START_UP_MODULES | RUNNER_MODULES["pytest"]
_LAUNCHERS = ("test", "tests", "check", "ci", "runtests", "run-tests", "run_tests")
_SCRIPT_FOLDERS = frozenset({"scripts", "script", "bin", "tools", "ci", ".ci"})
_NAMES = frozenset(
    name.lower()
    for name in (
        *(name for row in _ROWS for name in row.config_files),
        *("package.json", "pnpm-workspace.yaml", ".npmrc", "tox.toml", "noxfile.py", *MAKEFILES),
        *("hatch.toml", *JUSTFILES, *POE_FILES, *RAKEFILES, "composer.json"),
        *(f"{module}.{ending}" for module in _MODULES for ending in _MODULE_ENDINGS),
        *_scripts(*SET_UP_SCRIPTS),
    )
)
_ENDINGS = (".sh", ".bash", ".mk", ".just", ".rake", *(e[1:] for e in _NAMES if e[0] == "*"))
_FOLDERS_OF = {
    **dict.fromkeys(_LAUNCHERS, _SCRIPT_FOLDERS),
    **dict.fromkeys(("__init__.py", "__main__.py", "__init__.pyc"), _MODULES),
    **dict.fromkeys(("config", "config.toml"), frozenset({".cargo", "mise", ".mise"})),
}
# Whatever lies in one of these may be a task.
_TASK_FOLDERS = tuple(f"/{name}/" for name in (*MISE_TASK_FOLDERS, "taskfiles", ".taskfiles"))


def may_steer(path: str) -> bool:
    """Whether a file of this name could decide which tests run, for any runner."""
    folder, _, name = path.lower().rpartition("/")
    if name in _NAMES or name.endswith(_ENDINGS):
        return True
    if name.startswith(("taskfile", "mise.", ".mise.")) and name.endswith((".toml", "yml", "yaml")):
        return True
    if any(each in f"/{folder}/" for each in _TASK_FOLDERS):
        return True
    # A second configuration, such as `jest.unit.config.js`, is named by a script.
    if name.startswith(("jest.", "vitest.", "ava.", "playwright.")) and ".config." in name:
        return True
    return name in _FOLDERS_OF and folder.rpartition("/")[2] in _FOLDERS_OF[name]


def is_runner_settings(path: str) -> bool:
    """Whether some runner takes settings from a file of this name, if it is started near it."""
    name = path.rpartition("/")[2]
    return name in (*PYTEST_CONFIGS, "package.json", "go.mod")


def lists_tests(path: str) -> bool:
    """Whether a file of this name may declare tests for a runner, as an entry of its build."""
    return any(row.lists_tests and row.is_config(path) for row in _ROWS)


def may_be_run(path: str) -> bool:
    """Whether the file is code, or could decide which tests run."""
    from gate.languages.roles import is_code

    return is_code(path) or may_steer(path)


def is_source(path: str) -> bool:
    """Whether it is code or settings, and so not what a test run may leave behind."""
    from gate.languages.roles import is_settings

    return may_be_run(path) or is_settings(path)


def is_named_by(command: str | list[str], path: str) -> bool:
    """Whether a command may start this file or take settings from it, as in `pytest -c ci.ini`."""
    text = command if isinstance(command, str) else " ".join(command)
    name = path.rpartition("/")[2]
    if name not in text:
        return False
    lead = r"(?:^|[;&|(]|\b(?:ba|z|da)?sh(?: -\w+)*|\s(?:-c|-f|--conf[\w-]*)=?)"
    return bool(re.search(rf"{lead}\s*[\"']?(?:\S*/)?{re.escape(name)}(?![\w./-])", text))


def is_test_file(path: str, runner: str) -> bool:
    """Whether the runner, as projects usually set it up, looks for tests in this file."""
    return runner in RUNNERS and bool(re.fullmatch(RUNNERS[runner].test_files, path))
