"""Small projects whose suites note each run of theirs, and one turn of work in each."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.programs import require
from tests.untested.turns import start

PYTEST = "python -m pytest -q"
NOTE_PY = "import os\n\nopen(os.environ['SCRATCH'] + '/runs', 'a').write('.')\n"
NOTE_JS = "require('fs').appendFileSync(process.env.SCRATCH + '/runs', '.');\n"
PYTHON = {
    ".gitignore": "__pycache__/\n.*_cache/\n.venv/\n.coverage\nuv.lock\n",
    "calc.py": "def add(a, b):\n    return a + b\n",
    "conftest.py": NOTE_PY,
    "tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    "tests/test_more.py": "def test_more():\n    assert len('ab') == 2\n",
    "Makefile": "test:\n\tpytest\n",
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
}
_TESTS = {
    "vitest": "import { test } from 'vitest';\nimport { createRequire } from 'module';\n"
    "import { add } from '../calc.js';\nconst require = createRequire(import.meta.url);\n",
    "jest": "const { add } = require('../calc.js');\n",
    "mocha": "const { add } = require('../calc.js');\nconst test = it;\n",
    "node": "const { add } = require('../calc.js');\nconst test = require('node:test');\n",
    "ava": "const { add } = require('../calc.js');\nconst test = require('ava').default;\n",
}
NODE_COMMANDS = {"vitest": "vitest run", "node": "node --test"}


def runs(world):
    notes = world.base / "runs"
    return len(notes.read_text()) if notes.exists() else 0


def python_world(make_world, check=PYTEST, files=(), **options):
    """Its virtual environment is not activated, and borrows the packages of gate's own."""
    world = start(make_world, check, PYTHON | dict(files), **options)
    folder = world.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    script = Path(sys.executable).with_name("pytest").read_text()
    (folder / "bin/pytest").write_text(f"#!{folder}/bin/python\n{script}")
    (folder / "bin/pytest").chmod(0o755)
    world.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "UV_OFFLINE": "1"}
    return world


def activate(world):
    world.env["PATH"] = f"{world.root}/.venv/bin:{world.env['PATH']}"
    return world


def node_world(make_world, runner, script="{}", files=(), check="npm test"):
    require("npm")
    export = "export function add" if runner == "vitest" else "exports.add = function add"
    body = "require('assert').strictEqual(add(2, 3), 5);" + (" t.pass();" * (runner == "ava"))
    test = f"test('adds', ({'t' * (runner == 'ava')}) => {{ {body} }});\n"
    package = {"scripts": {"test": script.format(NODE_COMMANDS.get(runner, runner))}}
    own = {
        "package.json": json.dumps(package | {"type": "module"} if runner == "vitest" else package),
        "calc.js": f"{export}(a, b) {{\n  return a + b;\n}}\n",
        "test/calc.test.js": _TESTS[runner] + NOTE_JS + test,
    }
    return start(make_world, check, own | dict(files), needs={"mocha", runner} - {"node"})


def works(world, *, is_red=False):
    """The agent gives `add` a branch that no test takes, on line 3."""
    agent = world.agent(is_recorded=True)
    result = "a - b" if is_red else "b + a"
    if Path(world.root, "calc.py").exists():
        path, branch = "calc.py", "if a is None:\n        return b\n    "
    else:
        path, branch = "calc.js", "if (!a) {\n    return b;\n  }\n  "
    agent.edit(path, "return a + b", f"{branch}return {result}")
    return agent
