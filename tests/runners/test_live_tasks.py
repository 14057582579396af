"""What gate says that a task would run, beside what the real task runner then runs."""

import json

import pytest

from gate.runners.scripts.filling import variables_of
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree
from tests.programs import task_runner_settings
from tests.runners.tasks import COMMANDS, PROJECTS, SUITES
from tests.runners.test_live_turns import with_programs
from tests.untested.test_python_lines import BOTH, REBATE, SHOP
from tests.untested.turns import IGNORED, items, play, start

pytestmark = pytest.mark.slow

STAND_INS = ("pytest", "ruff", "mypy")
STAND_IN = """#!/bin/sh
echo "$(printf '%s|' "${0##*/}" "${PWD#"$ROOT"}" "$STAGE" "$LEVEL" "$@")" >> "$ROOT/started"
"""
# These start a task's prerequisites side by side.
UNORDERED = ("mise", "task")


def as_noted(step):
    env = variables_of(step.env)
    folder = f"/{step.folder}".rstrip("/")
    words = [step.program, folder, env.get("STAGE", ""), env.get("LEVEL", ""), *step.args]
    return "|".join([*words, ""])


@pytest.mark.parametrize(
    ("program", "command"), [(name, each) for name in COMMANDS for each in COMMANDS[name]]
)
def test_the_steps_are_those_that_really_run(check, tmp_path, program, command):
    root = (tmp_path / "project").resolve()
    files = {"web/.keep": "", **PROJECTS[program], **{f"bin/{e}": STAND_IN for e in STAND_INS}}
    env = {"ROOT": str(root)}
    line = f'export PATH="$ROOT/bin:$PATH"; {command}'

    done = check(line, files, needs=[program], env=env, with_gate=False)

    assert done.code == 0, done.output
    route = Route(command, "", FileTree(lambda path: files.get(path, "").encode(), lambda: files))
    said = [as_noted(step) for step in route.last_steps if step.program in STAND_INS]
    order = sorted if program in UNORDERED else list
    assert order(said) == order((root / "started").read_text().splitlines())
    assert not route.unfollowed
    assert {step.program for step in route.last_steps} <= {*STAND_INS, "cd", "set"}


def start_with(make_world, command, files, more=""):
    world = start(make_world, command, files, more=more, needs=[command.split()[0]])
    world.env |= task_runner_settings(world.root)
    return world


@pytest.mark.parametrize("name", SUITES)
def test_results_and_lines_come_from_the_runner_behind_a_task(make_world, name):
    command, files = SUITES[name]
    files = SHOP | files | {".gitignore": f"{IGNORED}.pdm-python\n__pypackages__/\n"}
    world = start_with(make_world, command, files, "protect: {t: {paths: [tests/], mode: review}}")
    path = next(iter(SUITES[name][1]))
    (world.root / path).chmod(0o755)

    reply = play(world, BOTH)
    assert items(reply) == REBATE
    assert reply.notice.startswith("gate: tests pass (2, 1 new).")

    agent = world.agent()
    agent.edit("shop/price.py", "sum(prices)", "0")
    agent.stop().is_("block", "FAILED tests/test_price.py::PriceTest::test_total")
    agent.bash(f"sed -i 's/pytest -q/pytest -q -k net/' {path}")
    agent.stop().is_("block", path, "fewer tests run")


def test_go_tests_behind_a_tag_and_a_task(check):
    test = '//go:build integration\npackage a\nimport "testing"\nfunc TestA(t *testing.T) {}\n'
    files = {"go.mod": "module a\n", "a.go": "package a\n", "a_test.go": test}
    files["mise.toml"] = (
        '[tasks]\nvet = "go vet ./..."\n'
        '"test:ci" = { depends = ["vet"], run = "go test -tags=integration ./..." }\n'
    )

    run = check("mise run test:ci", files, needs=["mise", "go"])

    assert run.is_green and list(run.report.tests) == ["a TestA"]


def test_scripts_that_pnpm_chooses_by_a_pattern(make_world):
    scripts = {"test": 'pnpm run "/^test:.*/"', "test:a": "node --test a.test.js"}
    scripts |= {"test:b": "node --test b.test.js"}
    test = 'require("node:test")("NAME", () => require("assert").equal(require("./one.js"), 1));'
    files = {f"{name}.test.js": test.replace("NAME", name) for name in "ab"}
    files |= {"one.js": "module.exports = 1;", ".gitignore": "node_modules\npnpm-lock.yaml\n"}
    files["package.json"] = json.dumps({"version": "1.0.0", "scripts": scripts}, indent=2)
    world = with_programs(make_world("", files), "pnpm")
    assert world.gate("init").returncode == 0

    agent = world.agent()
    agent.edit("package.json", "1.0.0", "1.1.0")
    agent.edit("one.js", "1", "2 - 1")
    agent.stop().is_("warn", "gate: tests pass (2)")
    agent = world.agent()
    agent.bash("sed -i 's/b.test.js/b.test.js || true/' package.json")
    agent.stop().is_("block", "package.json", "a failing test no longer fails the check")
