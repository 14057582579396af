"""The linters, type checkers and formatters that gate knows. Ask `jobs.py` about them."""

from __future__ import annotations

from gate.record import Record


class Checker(Record):
    """Each `str` lists names, separated by spaces."""

    language: str = ""  # of the files that it reads; with neither this nor `reads`, it reads any
    reads: str = ""  # globs for its settings, and for what else it reads
    fixes: str = ""  # flags with which it rewrites files, besides `--fix` and `--write`
    looks: str = ""  # flags with which it does not
    formats: bool = False  # it rewrites files unless it has one of `looks`
    fix_setting: str = ""  # a pattern for a line of its settings that makes it rewrite files


def _formatter(language: str, reads: str, looks: str) -> Checker:
    return Checker(language, reads, looks=looks, formats=True)


_RUFF = "*.pyi *.ipynb ruff.toml .ruff.toml"
_COMPONENTS = "*.vue *.svelte *.astro tsconfig*.json"
_GOLANGCI = ".golangci.*"
_RUBY = "*.rake *.gemspec *.ru Rakefile"
_RUBOCOP_FIXES = (
    "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all "
    "--safe-auto-correct --fix-layout --auto-gen-config --regenerate-todo --init"
)

# A key is a program, with its subcommand if that decides what it does.
CHECKERS = {
    "mypy": Checker("python", "*.pyi mypy.ini .mypy.ini", "--install-types"),
    "pyright": Checker("python", "*.pyi pyrightconfig.json", "--createstub"),
    "basedpyright": Checker("python", "*.pyi pyrightconfig.json", "--createstub --writebaseline"),
    "ty check": Checker("python", "*.pyi ty.toml", "--add-ignore"),
    "pyrefly check": Checker("python", "*.pyi pyrefly.toml", "--suppress-errors"),
    "flake8": Checker("python", ".flake8"),
    "pylint": Checker("python", "pylintrc .pylintrc"),
    "bandit": Checker("python", ".bandit"),
    **dict.fromkeys(("pyflakes", "pycodestyle", "pydocstyle"), Checker("python")),
    **dict.fromkeys(("vulture", "deptry"), Checker("python")),
    "ruff": Checker(
        "python", _RUFF, "--add-noqa", "--diff --no-fix", fix_setting=r"fix(?:-only)? *= *true"
    ),
    "ruff format": _formatter("python", _RUFF, "--check --diff"),
    "black": _formatter("python", "*.pyi", "--check --diff"),
    "isort": _formatter("python", "*.pyi .isort.cfg", "--check --check-only -c --diff"),
    "eslint": Checker("javascript", f"{_COMPONENTS} *.json *.md .eslintrc* .eslintignore"),
    "oxlint": Checker("javascript", f"{_COMPONENTS} .oxlintrc.json"),
    "xo": Checker("javascript", f"{_COMPONENTS} .xo-config*"),
    "standard": Checker("javascript"),
    "knip": Checker("javascript", f"{_COMPONENTS} knip.json*"),
    **dict.fromkeys(("tsc", "tsgo", "vue-tsc"), Checker("javascript", _COMPONENTS, "--init")),
    **dict.fromkeys(("svelte-check", "tsd", "tstyche"), Checker("javascript", _COMPONENTS)),
    "next lint": Checker("javascript", f"{_COMPONENTS} .eslintrc*"),
    "deno lint": Checker("javascript", "deno.json*"),
    "deno check": Checker("javascript", "deno.json*"),
    "deno fmt": _formatter("", "", "--check"),
    **dict.fromkeys(
        ("biome check", "biome ci", "biome lint", "biome format"),
        Checker(fixes="--apply --apply-unsafe"),
    ),
    "prettier": Checker(fixes="-w"),
    "oxfmt": _formatter("", "", "--check --list-different"),
    "dprint check": Checker(),
    "stylelint": Checker(reads="*.css *.scss *.less *.vue .stylelintrc* stylelint.config.*"),
    "go vet": Checker("go"),
    "staticcheck": Checker("go", "staticcheck.conf"),
    "revive": Checker("go", "revive.toml"),
    "golint": Checker("go"),
    "golangci-lint run": Checker("go", _GOLANGCI, fix_setting=r"fix *[:=] *true"),
    "golangci-lint fmt": _formatter("go", _GOLANGCI, "--diff -d"),
    **dict.fromkeys(("gofmt", "gofumpt", "goimports"), Checker("go", fixes="-w")),
    "go fmt": _formatter("go", "", "-n"),
    "cargo clippy": Checker("rust", "clippy.toml .clippy.toml"),
    "cargo fmt": _formatter("rust", "rustfmt.toml .rustfmt.toml", "--check"),
    "rustfmt": _formatter("rust", "rustfmt.toml .rustfmt.toml", "--check"),
    "rubocop": Checker(
        "ruby", f"{_RUBY} .rubocop*", _RUBOCOP_FIXES, fix_setting=r"(?:-[aA]|--auto-?correct)\b"
    ),
    "standardrb": Checker(
        "ruby", f"{_RUBY} .standard*", "--generate-todo", fix_setting="fix: *true"
    ),
    "phpcs": Checker("php", "phpcs.xml* .phpcs.xml*"),
    "phpstan": Checker("php", "*.neon *.neon.dist", "--generate-baseline -b"),
    "psalm": Checker("php", "psalm*.xml*", "--alter --init --set-baseline --update-baseline"),
    "php-cs-fixer check": Checker("php", ".php-cs-fixer*"),
    "php-cs-fixer fix": _formatter("php", ".php-cs-fixer*", "--dry-run"),
    "pint": _formatter("php", "pint.json", "--test"),
    "shellcheck": Checker(),
    "actionlint": Checker(reads="*.yml *.yaml"),
    "yamllint": Checker(reads="*.yml *.yaml .yamllint"),
    **dict.fromkeys(
        ("markdownlint", "markdownlint-cli2"), Checker(reads="*.md .markdownlint*", fixes="-f")
    ),
    "codespell": Checker(fixes="-w -i", fix_setting=r"write-changes *="),
    "typos": Checker(fixes="-w"),
    "cspell": Checker(),
}  # fmt: skip
