"""What `gate init` writes passes the real Prettier, however the project has set that up."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from gate.clients import table
from gate.policy.load import load
from gate.setup.first_policy import as_asked
from gate.setup.prettier_style import Style, style_for
from gate.setup.wiring.settings_file import SettingsFile
from tests.programs import NODE_MODULES, require
from tests.setup.workflows import CI, PYTHON, job, workflow

pytestmark = pytest.mark.slow

NAMES = [row.name for row in table.WITH_HOOKS]
WORKSPACE = {
    "package.json": {"workspaces": ["packages/*"], "scripts": {"test": "npm test -ws"}},
    "packages/it's [web]/package.json": {"scripts": {"test": "tap"}},
    "packages/core/package.json": {"scripts": {"test": "node --test"}},
    "packages/core/speed.test.groups.js": "export const groups = 2;\n",
    "README.md": "# Shop\n",
}
FOR_JSON = {"files": ["*.{json,yaml}"], "excludeFiles": "hooks.json", "options": {"tabWidth": 3}}
SET_UPS = {
    "defaults": {},
    "quotes and width": {".prettierrc": "singleQuote: true\ntabWidth: 4\nprintWidth: 60\n"},
    "tabs": {".prettierrc": '{\n\t"useTabs": true,\n\t"bracketSpacing": false\n}\n'},
    "line ends": {".prettierrc.toml": 'endOfLine = "crlf"\nprintWidth = 120\n'},
    "wrapped prose": {".prettierrc.json5": "// ours\n{proseWrap: 'always', printWidth: 20,}"},
    "overrides": {".prettierrc.json": {"tabWidth": 4, "overrides": [FOR_JSON]}},
    "in the manifest": {"package.json": WORKSPACE["package.json"] | {"prettier": {"tabWidth": 8}}},
    "a script": {"prettier.config.mjs": "const c = {tabWidth: 4};\nexport default c;\n"},
    "shared": {
        ".prettierrc": '"./style.json"',
        "style.json": {"useTabs": True, "singleQuote": True, "endOfLine": "crlf"},
    },
    "extended": {
        ".prettierrc.cjs": "module.exports = {...require('./style.json'), semi: false};",
        "style.json": {"tabWidth": 4, "singleQuote": True},
    },
    "editorconfig": {
        ".editorconfig": "\ufeffroot = true\r\n[*]\r\n  indent_style = Tab\r\n; ours\r\n"
        "indent_size = 4\r\nquote_type = single\r\n[.claude/**]\r\nindent_style = space\r\n"
    },
    "editorconfig and settings": {
        ".editorconfig": "[*]\nindent_size = 4\n[*.{yml,yaml}]\nend_of_line = crlf\n",
        ".prettierrc.yaml": "useTabs: true\n",
    },
}


def prettier(root, action):
    require("prettier")
    argv = [str(Path(NODE_MODULES, ".bin", "prettier")), action, "."]
    environ = {"PATH": os.environ["PATH"], "HOME": str(root)}
    done = subprocess.run(argv, cwd=root, env=environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("files", SET_UPS.values(), ids=SET_UPS)
def test_a_formatted_project_stays_formatted(machine, files):
    machine.program("npm", "exit 0")
    machine.write(WORKSPACE | files | {".gemini/settings.json": '{"ui": {"theme": "x"}}'})
    prettier(machine.root, "--write")
    before = machine.files()
    machine.gate("init", *(f"--client={name}" for name in NAMES))
    prettier(machine.root, "--check")
    is_read = {"style.json", ".prettierrc.json5"}.isdisjoint(files)
    assert ("prettier-ignore" not in machine.policy.read_text()) == is_read
    machine.gate("uninstall")
    machine.policy.unlink()
    assert machine.files() == before


def test_a_project_without_tests_gets_a_formatted_policy(machine):
    machine.gate("init", "--local")
    prettier(machine.root, "--check")


@pytest.mark.parametrize("options", ["", "singleQuote: true\ntabWidth: 4\nprintWidth: 40\n"])
@pytest.mark.parametrize("taken", [[], ["mypy src"], ["mypy src", "pytest -k 'a: \"b\" #c'"]])
def test_checks_from_ci_and_their_comments_are_written_as_prettier_would(machine, options, taken):
    for name in ("pytest", "mypy"):
        machine.program(name, "exit 0")
    env = {"DEBUG": True, "NAME": "it's #1", "EMPTY": ""}
    jobs = {"a": job(*taken, env=env), "b \n#": job("pytest", env=env, services={"db": {}})}
    machine.write(PYTHON | {".prettierrc": options, CI: workflow(jobs=jobs)})
    prettier(machine.root, "--write")
    machine.gate("init")
    assert len(load(str(machine.policy)).policy.checks) == len(taken)
    prettier(machine.root, "--check")


def test_options_on_prettiers_command_line_are_taken_from_what_it_wrote(machine):
    manifest = {"scripts": {"test": "prettier --check --tab-width 4 ."}}
    machine.write({"package.json": json.dumps(manifest, indent=4)})
    assert style_for(str(machine.settings)) == Style(tab_width=4, is_certain=False)


@pytest.mark.parametrize("options", ["", "singleQuote: true\ntabWidth: 4\nprintWidth: 40\n"])
def test_any_command_is_written_as_prettier_would(machine, options):
    machine.write({".prettierrc": options})
    style, chance = style_for(str(machine.policy)), random.Random(0)
    pieces = [*"ab :#'\"\\*-[]{}&!|>,\n\té😀", "npm run test ", "a long word " * 8]
    for index in range(300):
        command = "".join(chance.choices(pieces, k=chance.randint(1, 6))) + "x"
        text = as_asked(command, ["*.snap", "it's/", 'say "so"'], 1.5, style).encode()
        [check] = load("policy.yaml", lambda _, text=text: text).policy.checks.values()
        assert check.run == command
        machine.write({f"{index}.yaml": text})
    prettier(machine.root, "--check")


def own_settings():
    other, bare = ({"type": "command", "command": name} for name in ("x", "gate hook"))
    yield from ({}, {"hooks": {}}, {"hooks": {"Stop": []}}, {"hooks": {"Stop": [{"hooks": []}]}})
    yield from ({"hooks": {"Stop": [{"hooks": [each]}]}} for each in (other, bare))
    # One of these lengths fills its line exactly, so that a comma after it no longer fits.
    for length in range(5, 70):
        yield {"permissions": {"allow": ["x" * length]}}
        yield {"model": "m", "permissions": {"allow": ["x" * length], "deny": []}}


@pytest.mark.parametrize("options", ["", "useTabs: true\ntabWidth: 4\nbracketSpacing: false\n"])
def test_formatted_settings_stay_formatted_and_come_back_exactly(machine, options):
    files = {f"{n}.json": json.dumps(each) for n, each in enumerate(own_settings())}
    machine.write(files | {".prettierrc": options})
    prettier(machine.root, "--write")
    before, state = machine.files(), str(machine.home)

    def read(name):
        return SettingsFile.read(table.format_of(table.DEFAULT), str(machine.root / name))

    for name in (*files, *files):
        read(name).install(read(name).with_gate("gate hook", 0, lambda _: True), state)
    prettier(machine.root, "--check")
    for name in files:
        read(name).uninstall(state)
    changed = [name for name, data in machine.files().items() if data != before[name]]
    assert changed == [name for name in files if "gate hook" in files[name]]
