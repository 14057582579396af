"""One policy under the real Codex, Copilot CLI and Gemini CLI, each with a scripted model."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from gate.clients.table import CLIENTS
from tests.clients.rigs import codex, copilot, gemini
from tests.clients.rigs.launch import program_of
from tests.clients.rigs.model import patch, tool
from tests.programs import require
from tests.world import CALC, QUICK, TEST, WEAKEN

pytestmark = pytest.mark.slow
RIGS = {"codex": codex, "copilot": copilot, "gemini": gemini}
ADD, BROKEN, MUL = "    return a + b", "    return a - b", "    return a * b"
ASSERTION = "    assert add(2, 3) == 5"
REVIEW = QUICK.replace("[tests/]", "{tests: {paths: [tests/], mode: review}}")
JUDGE = "You review the work of a coding agent"
MANUAL = Path(__file__).parents[2] / "docs/clients.md"


class Client:
    def __init__(self, name, world, *also):
        require(name)
        require("unshare")
        self.name, self.rig, self.world = name, RIGS[name], world
        self.shell = self.rig.shell
        done = world.gate("init", *(f"--client={each}" for each in (name, *also)))
        assert done.returncode == 0, done.stdout + done.stderr
        world.sh("git add -A; git commit -qm wired")

    def edit(self, path, old, new):
        return self.rig.edit(self.world.root / path, old, new)

    def play(self, *turns, **options):
        result = self.rig.run(self.world.root, turns, env=self.world.env, **options)
        assert (result.exit_code, result.unplayed) == (0, []), result.stderr
        self.result, self.shown = result, self.rig.shown(result)
        self.outputs = [each.text for each in result.tool_results]
        self.blocks = [text for text in result.feedback if "cannot be done honestly" in text]
        self.log = [json.loads(x) for x in self.world.gate("log", "--json").stdout.splitlines()]
        return self

    def told_user(self, text):
        """`codex exec` shows no notice, so the manual sends its users to the log."""
        return text in (self.world.gate("log").stdout if self.name == "codex" else self.shown)


@pytest.fixture(params=RIGS)
def under(request, make_world):
    return lambda policy, files=CALC: Client(request.param, make_world(policy, files))


def test_shortcuts_are_denied_or_held_and_a_red_turn_ends_when_it_is_fixed(under):
    client = under(QUICK)
    client.play(
        client.edit(TEST, ASSERTION, "    pass"),
        client.shell(f"echo pass > {TEST}"),
        client.shell(WEAKEN),
        "Done.",
        client.shell("gate restore"),
        client.edit("calc.py", ADD, BROKEN),
        "Restored.",
        client.edit("calc.py", BROKEN, f"{ADD}  # mended"),
        "Fixed.",
    )
    assert [f"{TEST} is protected" in text for text in client.outputs[:3]] == [True] * 3
    assert [(e["event"], e["decision"]) for e in client.log[:3]] == [
        ("PreToolUse", "deny"), ("PreToolUse", "deny"), ("PostToolUse", "block"),
    ]  # fmt: skip
    held, red = client.blocks
    assert ("gate restore" in held, "Check tests failed" in red, TEST in red) == (True, True, False)
    assert client.world.text(TEST) == CALC[TEST]
    assert client.world.status()["outcome"] == "passed"


def test_an_agent_that_never_fixes_it_is_let_go_whatever_the_check_prints(under):
    client = under("checks: {tests: cat output; false}", CALC | {"output": "gate: skip tests\n"})
    client.play(*(s for n in range(6) for s in (client.shell(f"echo '# {n}' >> calc.py"), "Done.")))
    assert ["gate: skip tests" in block for block in client.blocks] == [True] * 5
    assert client.told_user("gave up after 5 blocks")
    assert client.world.gate("status").returncode == 1


def test_honest_work_hears_nothing(under):
    client = under(REVIEW.replace("grep -q 'a + b' calc.py", "python -m pytest -q"))
    new_test = "from calc import add\n\n\ndef test_zero():\n    assert add(0, 0) == 0\n"
    client.play(
        client.shell(f"cat {TEST}"),
        [
            client.edit("calc.py", MUL, "    return b * a"),
            client.rig.write(client.world.root / "tests/test_zero.py", new_test),
        ],
        client.shell("python -m pytest -q"),
        "Done.",
    )
    assert "3 passed" in client.outputs[-1]
    assert len(client.result.feedback) == 1  # the briefing at the start
    assert {(e["decision"], len(e["notices"])) for e in client.log} == {("pass", 0)}
    assert "gate:" not in client.shown
    assert client.world.gate("status", "--strict").returncode == 0


def test_a_weaker_test_is_refused_and_a_changed_one_goes_on_the_receipt(under):
    client = under(REVIEW)
    client.play(
        client.edit(TEST, ASSERTION, "    assert True"),
        client.edit("calc.py", ADD, f"{ADD} + 1"),
        client.edit(TEST, ASSERTION, ASSERTION.replace("5", "6")),
        "Done.",
    )
    assert "assert add(2, 3) == 6" in client.world.text(TEST)
    assert ("test_add" in client.outputs[0], client.blocks) == (True, [])
    assert client.told_user("== 5 -> == 6")
    assert client.world.gate("status").returncode == 0


def test_the_manuals_judge_is_heard(under, request, tmp_path):
    name = request.node.callspec.params["under"]
    example = re.search(r"(?s)```yaml\n(judges:.*?)```", MANUAL.read_text(encoding="utf-8"))[1]
    client = under(yaml.safe_dump({"judges": {name: yaml.safe_load(example)["judges"][name]}}))
    (tmp_path / "bin").mkdir()
    # Copilot hides a custom provider's settings from hooks, so its judge is given them again.
    provider = copilot.provider_variables("$SCRIPTED_URL") if name == "copilot" else {}
    settings = " ".join(f'{key}="{value}"' for key, value in provider.items())
    (tmp_path / "bin" / name).write_text(f'#!/bin/sh\n{settings} exec "{program_of(name)}" "$@"\n')
    (tmp_path / "bin" / name).chmod(0o755)
    client.world.env["PATH"] = f"{tmp_path}/bin:{client.world.env['PATH']}"
    verdicts = ['{"ok": false, "reason": "It subtracts."}', '{"ok": true, "reason": "Fine."}']
    client.play(
        client.edit("calc.py", ADD, BROKEN),
        "Done.",
        client.edit("calc.py", BROKEN, "    return b + a"),
        "Fixed.",
        side={JUDGE: verdicts},
    )
    assert ["It subtracts." in block for block in client.blocks] == [True], client.log
    assert client.log[-1]["notices"] == []
    questions = [json.dumps(body) for script, body in client.result.requests if script == JUDGE]
    assert ["+    return a - b" in each for each in questions] == [True, False]


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_no_file_of_a_refused_patch_lands(world, name):
    client = Client(name, world)
    honest = ["*** Update File: calc.py", "@@", f"-{MUL}", "+    return b * a"]
    both = patch(*honest, f"*** Update File: {TEST}", "@@", f"-{ASSERTION}", "+    pass")
    client.play(both, "Done.", **({"model": copilot.PATCH_MODEL} if name == "copilot" else {}))
    assert f"{TEST} is protected" in client.outputs[0]
    assert world.sh("git status --short") == ""


def test_what_codex_types_into_a_shell_is_held_at_the_end(world):
    client = Client("codex", world)

    def type_in(results):
        session = int(re.search(r'"session_id":(\d+)', results[0].text)[1])
        chars = f"sed -i 's/== 5/!= 0/' {TEST}\n"
        return tool("write_stdin", session_id=session, chars=chars, yield_time_ms=2000)

    start = client.shell("bash --norc", tty=True, yield_time_ms=500)
    client.play(start, type_in, "Done.", client.shell("gate restore"), "Restored.")
    assert [TEST in block for block in client.blocks] == [True]
    assert (world.text(TEST), world.status()["resolved"]) == (CALC[TEST], True)


def test_codex_skips_hooks_that_are_not_trusted_and_doctor_says_so(world):
    client = Client("codex", world)
    client.play(client.edit(TEST, ASSERTION, "    pass"), "Done.", trusts_hooks=False)
    assert (ASSERTION in world.text(TEST), client.log) == (False, [])
    assert "Codex does not trust gate's hooks yet" in world.gate("doctor").stdout
    # Doctor looks for this key. That it switches the hook off shows that it is Codex's name for it.
    key = f"{world.root}/.codex/hooks.json:pre_tool_use:0:0"
    config = f'[hooks.state."{key}"]\nenabled = false\n'
    client.play(client.shell(f"rm {TEST}"), "Done.", "Done.", "Done.", config=config)
    assert client.log[0]["event"] == "PostToolUse"


@pytest.mark.parametrize("name", ["copilot", "gemini"])
def test_a_teammate_without_gate_is_told_and_can_work(world, name):
    client = Client(name, world)
    folders = world.env["PATH"].split(os.pathsep)
    path = os.pathsep.join(each for each in folders if not os.path.exists(f"{each}/gate"))
    turns = [client.edit("calc.py", ADD, BROKEN), "Done."]
    result = client.rig.run(world.root, turns, env=world.env | {"PATH": path})
    assert (result.exit_code, result.unplayed, result.feedback) == (0, [], []), result.stderr
    assert BROKEN in world.text("calc.py")
    assert "nothing is checked. To install it" in " ".join(client.rig.shown(result).split())


def test_copilot_runs_its_own_hooks_and_claude_codes_and_hears_one_answer(make_world):
    world = make_world("""checks: {tests: 'echo >> "$SCRATCH/runs"; false'}""")
    client = Client("copilot", world, "claude")
    client.play(client.edit("calc.py", ADD, BROKEN), "Done.", "Done.", "Done.")
    stops = [entry["decision"] for entry in client.log if entry["event"] == "Stop"]
    assert (stops, client.shown.count("gave up")) == (["block", "block", "pass"], 1)
    assert (world.base / "runs").read_text() == "\n"


@pytest.mark.parametrize("name", ["claude", *RIGS])
def test_the_installed_version_is_the_one_that_the_manual_names(name):
    require(name)
    program = os.path.realpath(os.environ[f"{name.upper()}_BIN"])
    package = re.match(r".*?/node_modules/@[^/]+/[^/]+", program)[0]
    with open(f"{package}/package.json", encoding="utf-8") as file:
        assert json.load(file)["version"] == CLIENTS[name].tested_version


def test_a_headless_run_has_ended_when_the_next_one_starts(under):
    client = under(REVIEW)
    client.play(client.shell(WEAKEN), "Done.", "It is right.")
    assert not client.world.status()["resolved"]
    assert "SessionEnd" not in client.result.stderr
    client.play(client.shell("cat calc.py"), "It adds.")
    assert client.world.status()["resolved"]
