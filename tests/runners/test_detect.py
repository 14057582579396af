import json

import pytest

from gate.runners.detect import runners_of, watching_step
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree

SCRIPTS = {
    "test": "npm run lint && npm run unit",
    "lint": "eslint .",
    "unit": "cross-env TZ=UTC jest --ci",
    "prefull": "node --test",
    "full": "vitest run",
    "loop": "npm run loop",
}
MAKEFILE = """
PY ?= python3
RUN := $(PY) -m
.PHONY: all test
all: build
build:
\tgo build ./...
test: build unit  # everything
\t@$(MAKE) -C web check
unit:
\t-$(RUN) \\
\t  pytest $(ARGS)
maybe:
ifdef SLOW
\tcargo test
endif
loop: loop
\t$(MAKE) loop
"""
FILES = {
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "web/package.json": '{"scripts": {"test": "vitest"}}',
    "broken/package.json": "[",
    "Makefile": MAKEFILE,
    "web/Makefile": "check: ; npm test\n",
    "test.sh": "set -e\ngo test ./...\n",
    "either.sh": 'if [ "$1" ]; then pytest; else jest; fi\n',
}


def read(name):
    return FILES[name].encode() if name in FILES else None


@pytest.mark.parametrize(
    ("command", "runners"),
    [
        ("pytest -q", "pytest"),
        (["python3.12", "-X", "dev", "-Bm", "pytest", "a b"], "pytest"),
        ("uv run --with x pytest", "pytest"),
        (".venv/bin/python -mpytest | tail", "pytest"),
        ("python -m coverage run -m unittest discover", "unittest"),
        ("ruff check && pytest && cargo +nightly test && pytest", "pytest cargo"),
        ("node --import tsx --test src", "node"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest"),
        ("npx --no-install vitest run", "vitest"),
        ("pnpm exec jest", "jest"),
        ("yarn jest", "jest"),
        ("go -C api test ./...", "go"),
        ("npm test", "jest"),
        ("yarn unit", "jest"),
        ("pnpm run full", "node vitest"),
        ("bun run --parallel unit 'f*'", "jest node vitest"),
        ("cd web && npm t", "vitest"),
        ("npm --prefix web test", "vitest"),
        ("make -j 2 test", "pytest vitest"),
        ("bash test.sh", "go"),
    ],
)
def test_the_runners_behind_a_command_are_found(command, runners):
    assert runners_of(command, read) == tuple(runners.split())


@pytest.mark.parametrize(
    "command",
    [
        "echo pytest",
        "pip install pytest",
        "npm install jest",
        "yarn add jest",
        "python tool.py -m pytest",
        "pytest --collect-only",
        "cargo test --no-run",
        "go vet ./test",
        "node test.js",
        "node --test --test-reporter=dot",
        "npm run unit -- --listTests",
        "npm test --workspaces",
        "npm run loop",
        "npm run",
        "npm --prefix broken test",
        "make",
        "make loop",
        "make unit ARGS=--version",
        "",
    ],
)
def test_a_command_that_is_not_sure_to_run_tests_has_no_runner(command):
    assert runners_of(command, read) == ()


@pytest.mark.parametrize(
    ("command", "optional", "has_fallback"),
    [
        ("make maybe", "cargo", False),
        ("sh either.sh", "pytest jest", False),
        ("[ -d web ] && jest; pytest", "jest", False),
        ("for name in a b; do pytest $name; done", "pytest", False),
        ("cd web && jest && pytest", "", False),
        ("pytest || true", "", False),
        ("pytest || pytest --lf", "", True),
        ("pytest || python -m unittest", "unittest", True),
        ("pytest || pytest --lf; true", "", False),
        ("pytest || pytest --lf || true", "", False),
    ],
)
def test_a_branch_makes_a_runner_optional(command, optional, has_fallback):
    route = Route(command, "", FileTree(read))
    assert (route.optional_runners, route.has_fallback) == (set(optional.split()), has_fallback)


@pytest.mark.parametrize(
    ("script", "step"),
    [
        ("jest --watch", "jest --watch"),
        ("eslint . && npm run unit -- --watchAll", "jest --watchAll"),
        ("mocha -w test", "mocha -w test"),
        ("vitest watch", "vitest watch"),
        ("node --test --watch", "node --test --watch"),
        ("nodemon -x mocha", "nodemon -x mocha"),
        ("react-scripts test", "react-scripts test"),
        ("CI=true react-scripts test", ""),
        ("cross-env CI=true react-scripts test", ""),
        ("react-scripts test --watchAll=false", ""),
        ("jest -w 2", ""),
        ("mocha --watch-files src", ""),
        ("vitest", ""),
    ],
)
def test_a_script_that_never_ends_is_found(script, step):
    package = json.dumps({"scripts": {"test": script, "unit": "jest"}}).encode()
    assert watching_step("npm test", {"package.json": package}.get) == step
