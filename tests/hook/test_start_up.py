"""The hook is a new process on every tool call, so what it loads is most of its cost."""

import sys

import pytest

from tests.world import CALC, TEST

POLICY = """\
extends: [secrets, git-safety]
protect: {tests: {paths: [tests/, '*.test.*', '*_test.go'], mode: review}}
shortcuts: true
checks: {tests: {run: 'true', except: ['*.md']}}
claims: {tests: {says: tests-pass, check: tests}}
"""
SOURCES = {
    "a.js": "export const f = () => 1;\n",
    "b.ts": "export const f = (): number => 1;\n",
    "c.go": "package c\n\nfunc F() int { return 1 }\n",
    "src/lib.rs": "pub fn f() -> i32 { 1 }\n",
    "d.py": "A = 1\n",
    "E.java": "class E { int f() { return 1; } }\n",
    "F.kt": "fun f() = 1\n",
    "G.cs": "class G { int F() => 1; }\n",
    "h.rb": "def f = 1\n",
    "i.php": "<?php function f() { return 1; }\n",
}
TESTS = {
    "a.test.js": "test('a', () => { expect(f()).toBe(1); });\n",
    "c_test.go": "package c\n\nfunc TestC(t *testing.T) { assert.Equal(t, 1, F()) }\n",
    "tests/ETest.java": "class ETest { @Test void e() { assertEquals(1, f()); } }\n",
    "tests/FTest.kt": "class FTest {\n  @Test fun e() = assertEquals(1, f())\n}\n",
    "tests/GTests.cs": "class GTests { [Fact] void E() => Assert.Equal(1, F()); }\n",
    "tests/h_spec.rb": "it('h') { expect(f).to eq 1 }\n",
    "tests/ITest.php": "<?php it('i', fn () => expect(f())->toBe(1));\n",
}
GRAMMARS = ("javascript", "go", "java", "kotlin", "c_sharp", "ruby", "php")
HEAVY = {"pydantic", "yaml", "pathspec", "argparse", "typing", "pathlib", "dataclasses", "ast"}
# The audit event also reports a compiled grammar, which gate loads without importing its package.
LOGGING_HOOK = """\
import os, sys
sys.addaudithook(lambda event, given: event == "import" and os.write(2, f" {given[0]} ".encode()))
sys.argv[1:] = ["hook"]
from gate.__main__ import main
main()
"""


@pytest.fixture
def loaded_by(make_world):
    world = make_world(POLICY, CALC | SOURCES | TESTS | {"README.md": "1\n"})
    agent = world.agent()

    def run(name, **fields):
        argv = [sys.executable, "-c", LOGGING_HOOK]
        done = world.run(argv, env=agent.env, stdin=agent.event(name, **fields))
        assert "could not" not in done.stdout
        return {module.partition(".")[0] for module in done.stderr.split()}

    def call(tool, **given):
        fields = {"tool_name": tool, "tool_input": given, "tool_use_id": str(given)}
        before = run("PreToolUse", **fields)
        if tool == "Edit":
            path = world.root / given["file_path"]
            path.write_text(path.read_text().replace(given["old_string"], given["new_string"]))
        return before | run("PostToolUse", **fields, tool_response={})

    run.call = call
    run.edit = lambda path: call("Edit", file_path=path, old_string="1", new_string="2")
    return run


def grammars(loaded):
    return {name.removeprefix("tree_sitter_") for name in loaded if "tree_sitter_" in name}


@pytest.mark.parametrize("path", SOURCES)
def test_an_edit_of_code_loads_no_grammar_and_no_heavy_library(loaded_by, path):
    loaded = loaded_by.edit(path)
    assert not grammars(loaded)
    assert not loaded & {*HEAVY, "subprocess", "sqlite3"}


@pytest.mark.parametrize("command", ["make", "git status", "sed -i s/1/2/ a.js", f"cat {TEST}"])
def test_a_command_loads_only_the_shells_grammar(loaded_by, command):
    loaded = loaded_by.call("Bash", command=command)
    assert grammars(loaded) == {"bash"}
    assert not loaded & {*HEAVY, "subprocess"}


@pytest.mark.parametrize(("path", "grammar"), [*zip(TESTS, GRAMMARS, strict=True)])
def test_an_edit_of_a_test_loads_only_its_own_grammar(loaded_by, path, grammar):
    assert grammars(loaded_by.edit(path)) == {grammar}


def test_a_turn_that_changed_only_prose_loads_no_grammar(loaded_by):
    loaded = loaded_by.edit("README.md") | loaded_by("Stop", last_assistant_message="Done.")
    assert not grammars(loaded | loaded_by("UserPromptSubmit", prompt="Go on."))
