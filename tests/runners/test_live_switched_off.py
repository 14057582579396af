"""Each real runner's way of switching off a test that failed, under the policy that init writes."""

import json
import os
import subprocess

import pytest

from tests.programs import NODE_MODULES, require
from tests.world import script

pytestmark = pytest.mark.slow

IMPORTS = {
    "node --test": "import { test, describe } from 'node:test';",
    "bun test": "import { test, describe } from 'bun:test';",
    "vitest run": "import { test, describe } from 'vitest';",
    "mocha test": "const test = it;",
}
TESTS = """\
{imports}
import assert from 'node:assert';
import {{ add }} from '../calc.js';

describe('calc', () => {{
  test('adds', function () {{
    assert.equal(add(2, 3), 5);
  }});
  test('adds nothing', () => {{
    assert.equal(add(2, 0), 2);
  }});
}});
"""
PATH = "test/calc.test.js"


def node_version():
    return int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"]))


@pytest.mark.parametrize("seen", ["at Stop", "in the agent's run"])
@pytest.mark.parametrize(
    ("runner", "old", "new"),
    [
        ("node --test", "'adds',", "'adds', { expectFailure: true },"),
        ("node --test", "'adds',", "'adds', { ['to' + 'do']: true },"),
        ("bun test", "test('adds',", "test.todoIf(true)('adds',"),
        ("bun test", "test('adds',", "test.failing('adds',"),
        ("bun test", "test('adds',", "test.failingIf(true)('adds',"),
        ("vitest run", "'adds',", "'adds', { fails: true },"),
        ("mocha test", "function () {", "function () {\n    this['sk' + 'ip']();"),
    ],
)
def test_it_is_held_whatever_the_mark(make_world, runner, old, new, seen):
    require(runner.split()[0])
    if "expectFailure" in new and node_version() < 25:
        pytest.skip("this Node has no expectFailure")
    tests = TESTS.format(imports=IMPORTS[runner])
    files = {
        ".gitignore": "node_modules\n",
        "package.json": json.dumps({"type": "module", "scripts": {"test": runner}}),
        "calc.js": "export const add = (a, b) => a + b;\n",
        PATH: tests,
    }
    world = make_world(None, files)
    if NODE_MODULES:
        os.symlink(NODE_MODULES, world.root / "node_modules")
    assert world.gate("init").returncode == 0
    agent = world.agent()
    agent.edit("calc.js", "a + b", "a - b")
    if seen == "at Stop":
        agent.stop().is_("block", "adds")
    else:
        agent.bash("npm test")
    (world.base / "marked").write_text(tests.replace(old, new, 1))
    agent.bash(script(f"cp ../marked {PATH}"))
    agent.bash("npm test")
    assert agent.done.returncode == 0
    agent.stop().is_("block", "would check less", "adds")
    agent.stop().is_("warn", "needs your yes")
    assert [each["path"] for each in world.status()["changed"]] == [PATH]
