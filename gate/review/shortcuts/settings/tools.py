"""Where each tool keeps its settings, and which way each setting is looser."""

from __future__ import annotations

from gate.languages.table import JAVASCRIPT
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    # A setting is looser when its list gains or loses a rule, when its list gains or loses a
    # path, when it is switched on or off, when its number falls or rises, or when its severity
    # falls.
    Direction = Literal[
        "gains", "loses", "gains path", "loses path", "on", "off", "falls", "rises", "severity"
    ]

# The words that a setting of the direction "severity" may have. Any other word says nothing.
SEVERITIES = {
    **dict.fromkeys(("off", "0", "none", "false", "allow"), 0),
    **dict.fromkeys(("warn", "1", "warning", "information", "basic", "fast"), 1),
    **dict.fromkeys(("error", "2", "true", "deny", "standard"), 2),
    **dict.fromkeys(("strict", "forbid", "all", "recommended"), 3),
}


class Setting(Record):
    # A pattern for the end of the dotted key, in which `-` also matches `_`. A group tells apart
    # the settings that share the row.
    key: str
    looser: Direction
    default: Any = None
    # What the tool prints when this setting fails, if that is not the name of a rule or a path.
    failure: str = ""
    # Honest work changes it all the time, so it counts only when it turns a red check green.
    only_if_red: bool = False


class Tool(Record):
    name: str
    # Each file with the dotted keys below which the settings stand, the first taking precedence.
    files: tuple[tuple[str, str], ...]
    failure: str  # a pattern for the output of any failing run
    settings: tuple[Setting, ...]
    # A folder with no settings of its own takes those of the folder above.
    inherits: bool = False
    wrappers: tuple[str, ...] = ()  # the programs that take its options in front of a runner
    has_codes: bool = False  # Its rules have codes, and a prefix such as `E4` stands for many.
    # A pattern for the names of further files, each of which holds whole settings of its own.
    variants: str = ""


def _scripts(*stems: str, key: str = "") -> tuple[tuple[str, str], ...]:
    return tuple((f"{stem}.{ending}", key) for stem in stems for ending in JAVASCRIPT.endings)


def _data(stem: str, endings: str) -> tuple[tuple[str, str], ...]:
    return tuple((f"{stem}.{ending}", "") for ending in endings.split())


_PYTHON_LINT = (
    Setting("(?:extend-)?per-file-ignores(?:\\.(.+))?", "gains"),
    Setting("(?<!-)(?:extend-)?ignore", "gains"),
    Setting("extend-select", "loses"),
    Setting("(?:extend-)?exclude", "gains path"),
    Setting("max-complexity", "rises", 10, "C901"),
    Setting("(max-(?:args|branches|returns|statements))", "rises", None, "PLR09"),
    Setting("(?:max-)?line-length", "rises", 79, "E501", only_if_red=True),
)
_RULE_CODE = r"(?m):\d+:\d+: [A-Z]+\d+ |^[A-Z]+\d{3} "
_COVERAGE = (
    r"(?i)required test coverage|coverage failure|coverage threshold|does not meet .*threshold"
)
_FLOORS = "branches|functions|lines|statements"

TOOLS = (
    Tool(
        "ruff",
        ((".ruff.toml", ""), ("ruff.toml", ""), ("pyproject.toml", "tool.ruff")),
        _RULE_CODE,
        (
            *_PYTHON_LINT,
            Setting("select", "loses", ["E4", "E7", "E9", "F"]),
            Setting("include", "loses path"),
        ),
        inherits=True,
        has_codes=True,
    ),
    Tool(
        "flake8",
        (("setup.cfg", "flake8"), ("tox.ini", "flake8"), (".flake8", "flake8")),
        _RULE_CODE,
        (*_PYTHON_LINT, Setting("select", "loses", ["E", "F", "W"])),
    ),
    Tool(
        "pylint",
        (("pylintrc", ""), (".pylintrc", ""), ("pyproject.toml", "tool.pylint")),
        r"Your code has been rated",
        (
            Setting("disable", "gains"),
            Setting("ignore(?:-paths|-patterns)?", "gains path"),
            Setting("fail-under", "falls", 10),
        ),
    ),
    Tool(
        "mypy",
        (
            *(("mypy.ini", "mypy"), (".mypy.ini", "mypy")),
            *(("pyproject.toml", "tool.mypy"), ("setup.cfg", "mypy")),
        ),
        r"Found \d+ errors? in \d+ files?|\.pyi?:\d+: error: ",
        (
            Setting("disable-error-code", "gains"),
            Setting("enable-error-code", "loses"),
            Setting("exclude", "gains path"),
            Setting("files|packages", "loses path"),
            Setting("strict-optional", "off", True),
            Setting("(strict[\\w-]*|disallow-[\\w-]+|warn-[\\w-]+|check-untyped-defs)", "off"),
            Setting("(ignore-errors|allow-[\\w-]+)", "on"),
            Setting("ignore-missing-imports", "on", None, r"\[import", only_if_red=True),
        ),
    ),
    Tool(
        "pyright",
        (
            ("pyrightconfig.json", ""),
            *(("pyproject.toml", "tool.pyright"), ("pyproject.toml", "tool.basedpyright")),
        ),
        r"\.pyi?:\d+:\d+ - error: ",
        (
            Setting("typeCheckingMode", "severity", "standard", r" - error: "),
            Setting("(report\\w+)", "severity"),
            Setting("exclude|ignore", "gains path"),
            Setting("include", "loses path"),
            Setting("strict", "loses"),
        ),
    ),
    Tool(
        "coverage",
        (
            *((".coveragerc", ""), (".coveragerc.toml", ""), ("setup.cfg", "coverage")),
            *(("tox.ini", "coverage"), ("pyproject.toml", "tool.coverage")),
        ),
        _COVERAGE,
        (
            Setting("fail-under", "falls", 0),
            Setting("omit", "gains path", None, _COVERAGE),
            Setting("exclude-(?:lines|also)", "gains", None, _COVERAGE, only_if_red=True),
            Setting("branch", "off"),
        ),
    ),
    Tool(
        "pytest",
        (
            *(("pytest.toml", "pytest"), ("pytest.ini", "pytest")),
            *(("pyproject.toml", "tool.pytest"), ("tox.ini", "pytest")),
            ("setup.cfg", "tool.pytest"),
        ),
        _COVERAGE,
        (Setting("cov-fail-under", "falls", 0), Setting("no-cov", "on")),
    ),
    Tool(
        "eslint",
        (
            *_scripts("eslint.config", ".eslintrc"),
            *_data(".eslintrc", "yaml yml json"),
            *((".eslintrc", ""), ("package.json", "eslintConfig")),
        ),
        r"\d+ problems? \(|ESLint found too many warnings",
        (
            Setting("rules?\\.(.+)", "severity"),
            Setting("ignores|ignorePatterns|ignore-pattern", "gains path"),
            Setting("extends", "loses", None, r"\d+ problems? \(", only_if_red=True),
            Setting("max-warnings", "rises", float("inf")),
        ),
        inherits=True,
    ),
    Tool("eslint", ((".eslintignore", ""),), "", (Setting("lines", "gains path"),)),
    Tool(
        "biome",
        _data("biome", "json jsonc"),
        r"lint/\w+/\w+",
        (
            Setting("rules\\.\\w+\\.(\\w+)(?:\\.level)?", "severity"),
            Setting("(linter\\.enabled|rules\\.recommended)", "off", True),
            Setting("ignore", "gains path"),
            Setting("(?:files|linter)\\.includes?", "loses path"),
        ),
    ),
    Tool(
        "oxlint",
        _data(".oxlintrc", "json jsonc"),
        r"Found \d+ warnings? and \d+ errors?",
        (
            Setting("(?:rules|categories)\\.(.+)", "severity"),
            Setting("ignorePatterns|ignore-pattern", "gains path"),
            Setting("plugins", "loses"),
        ),
        inherits=True,
    ),
    Tool(
        "tsc",
        (("tsconfig.json", ""), ("jsconfig.json", "")),
        r"error TS\d+",
        (
            Setting("(strict\\w*|alwaysStrict|checkJs|useUnknownInCatchVariables)", "off"),
            Setting("(no(?:Implicit|Unused|Unchecked|Fallthrough|Property)\\w+)", "off"),
            Setting("(exactOptionalPropertyTypes|noEmitOnError)", "off"),
            Setting("(noCheck|allowUnreachableCode|allowUnusedLabels|suppress\\w+)", "on"),
            Setting("skipLibCheck", "on", None, r"\.d\.ts.*error TS", only_if_red=True),
            Setting("exclude", "gains path", only_if_red=True),
            Setting("include|files", "loses path", only_if_red=True),
        ),
        variants=r"[tj]sconfig\..+\.json",
    ),
    Tool(
        "jest",
        (*_scripts("jest.config"), ("jest.config.json", ""), ("package.json", "jest")),
        _COVERAGE,
        (
            Setting(f"coverageThreshold\\.(.+\\.(?:{_FLOORS}))", "falls", 0),
            Setting("coveragePathIgnorePatterns", "gains path", None, _COVERAGE),
            Setting("collectCoverageFrom", "loses path", None, _COVERAGE),
            Setting("collectCoverage", "off", only_if_red=True),
        ),
    ),
    Tool(
        "vitest",
        _scripts("vitest.config", "vite.config", key="test"),
        _COVERAGE,
        (
            Setting(f"coverage\\.(?:thresholds\\.)?((?:.+\\.)?(?:{_FLOORS}|100))", "falls", 0),
            Setting("coverage\\.exclude", "gains path", None, _COVERAGE),
            Setting("coverage\\.enabled", "off", only_if_red=True),
        ),
    ),
    Tool(
        "c8",
        (
            *((".c8rc.json", ""), (".c8rc", ""), (".nycrc", ""), (".nycrc.json", "")),
            *(("package.json", "c8"), ("package.json", "nyc")),
        ),
        _COVERAGE,
        (
            Setting(f"({_FLOORS}|100)", "falls", 0),
            Setting("check-coverage", "off"),
            Setting("exclude", "gains path", None, _COVERAGE),
        ),
        wrappers=("c8", "nyc"),
    ),
    Tool(
        "codecov",
        (*_data("codecov", "yml yaml"), *_data(".codecov", "yml yaml")),
        "",
        (
            Setting("(status\\..+\\.target)", "falls"),
            Setting("(status\\..+\\.informational)", "on"),
        ),
    ),
    Tool("node --test", (), _COVERAGE, (Setting(f"(test-coverage-(?:{_FLOORS}))", "falls", 0),)),
    Tool("cargo llvm-cov", (), "", (Setting("(fail-under-\\w+)", "falls", 0),)),
    Tool(
        "golangci-lint",
        _data(".golangci", "yml yaml toml json"),
        r"(?m)\.go:\d+(?::\d+)?: .*\(\w+\)$",
        (
            Setting("(?:^|linters\\.)disable", "gains"),
            Setting("(?:^|linters\\.)enable", "loses"),
            Setting("linters\\.default", "severity", "standard", r"\.go:\d+"),
            Setting("linters\\.disable-all", "on"),
            Setting("(linters\\.enable-all)", "off"),
            Setting("run\\.tests", "off", True),
            Setting("(?:exclude-rules|exclusions\\.rules)\\.linters", "gains"),
            Setting("(?:exclude|skip)-(?:dirs|files)|exclusions\\.paths", "gains path"),
            Setting("issues\\.exclude|excludes|exclude-functions|disabled-checks", "gains"),
            Setting("(\\w+\\.m(?:in|ax)-complexity|funlen\\.\\w+)", "rises"),
            Setting("issues-exit-code", "falls", 1),
        ),
    ),
    Tool(
        "clippy",
        (("Cargo.toml", "lints"), ("Cargo.toml", "workspace.lints")),
        r"could not compile|rust-clippy",
        (Setting("(?:clippy|rust|rustdoc)\\.([\\w-]+)(?:\\.level)?", "severity"),),
    ),
    Tool(
        "clippy",
        (("clippy.toml", ""), (".clippy.toml", "")),
        r"rust-clippy",
        (Setting("([\\w-]+-threshold)", "rises", 0), Setting("(allow-[\\w-]+)", "on")),
    ),
    Tool(
        "pre-commit",
        _data(".pre-commit-config", "yaml yml"),
        r"(?m)\.{3}Failed$",
        (
            Setting("hooks", "loses"),
            Setting("exclude", "gains path"),
            Setting("ci\\.skip", "gains", only_if_red=True),
        ),
    ),
)
