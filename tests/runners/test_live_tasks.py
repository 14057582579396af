"""What gate says that a task would run, beside what the real task runner then runs."""

import sys

import pytest

from gate.runners.scripts.filling import variables_of
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree
from tests.runners.tasks import HATCH, JUST, MISE, PDM, POE, TASK

pytestmark = pytest.mark.slow

STAND_INS = ("pytest", "ruff", "mypy")
STAND_IN = """#!/bin/sh
echo "$(printf '%s|' "${0##*/}" "${PWD#"$ROOT"}" "$STAGE" "$LEVEL" "$@")" >> "$ROOT/started"
"""
PROJECTS = {"just": JUST, "mise": MISE, "task": TASK, "hatch": HATCH, "pdm": PDM, "poe": POE}
COMMANDS = {
    "just": [
        *("just", "just t -k one", "just flags=-v test", "just --set flags slow test"),
        *("STAGE=ci just test", "just lint report html 3 inner", "just given 'a b' c"),
        *("just block", "just again", "just web::test", "just web test x", "cd web && just lint"),
        "just -f shared.just -d web lint",
    ],
    "mise": [
        *("mise run test:ci", "mise run test:ci -- -k one", "mise r u -x", "mise lint"),
        *("mise run all", "mise run lint ::: other", "mise run steps", "mise run block -x"),
        *("mise run filed", "mise run check:deep -x", "mise run n", "mise run named"),
        *("mise -E ci run lint", "mise -C web run lint", "mise exec -- pytest -q"),
    ],
    "task": [
        *("task", "task t -- -k 'a b'", "task test WHERE=unit", "task test FLAGS=-v", "task both"),
        *("STAGE=ci task lint", "task web:test", "task w:build", "task plain:test", "task web"),
        *("task -d web build", "task -t web/Taskfile.yml"),
    ],
    "hatch": [
        *("hatch run test", "hatch run cov -k 'a b'", "hatch run all", "hatch run types:check"),
        *("hatch -e types run pytest -q", "hatch env run -e types check", "hatch test"),
        *("hatch test -p -k one", "cd web && hatch run test"),
    ],
    "pdm": [
        *("pdm run test -k 'a b'", "pdm test", "pdm run some", "pdm run some -q", "pdm run all -v"),
        *("pdm run part", "pdm run literal", "cd web && pdm run pytest", "cd web && pdm run lint"),
    ],
    "poe": [
        *("poe test -k one", "poe all", "poe quick -v", "poe block", "poe literal", "poe deep"),
        *("poe -C web test", "LEVEL=3 poe test"),
    ],
}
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
    env = {"ROOT": str(root), "PDM_PYTHON": sys.executable, "PDM_USE_VENV": "false"}
    line = f'export PATH="$ROOT/bin:$PATH"; {command}'

    done = check(line, files, needs=[program], env=env, with_gate=False)

    assert done.code == 0, done.output
    route = Route(command, "", FileTree(lambda path: files.get(path, "").encode(), lambda: files))
    said = [as_noted(step) for step in route.last_steps if step.program in STAND_INS]
    order = sorted if program in UNORDERED else list
    assert order(said) == order((root / "started").read_text().splitlines())
    assert not route.unfollowed
    assert {step.program for step in route.last_steps} <= {*STAND_INS, "cd", "set"}
