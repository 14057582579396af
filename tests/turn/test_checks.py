"""When, where and how checks run."""

import json
import time

import pytest

from tests.programs import is_alive
from tests.world import CALC, TEST

COUNTED = 'echo >> "$SCRATCH/runs"'


def runs(world):
    path = world.base / "runs"
    return path.stat().st_size if path.exists() else 0


def test_a_check_runs_only_for_a_change_under_when_and_a_pass_is_remembered(make_world):
    world = make_world(f"checks: {{c: {{run: '{COUNTED}', when: '*.py'}}}}")
    agent = world.agent()
    agent.write("README.md", "hello")
    agent.stop().is_("silent")
    assert runs(world) == 0
    agent.tidies()
    agent.stop().is_("silent")
    agent.write("README.md", "again")
    agent.stop().is_("silent")
    assert runs(world) == 1


def test_what_a_check_writes_is_no_change(make_world):
    world = make_world(f"protect: [tests/]\nchecks: {{c: '{COUNTED}; date +%N > tests/out.log'}}")
    agent = world.agent()
    agent.tidies()
    for _ in range(2):
        agent.stop().is_("silent")
    assert runs(world) == 1


def test_a_check_that_rewrites_a_protected_file_is_reported(make_world):
    agent = make_world(f"protect: [tests/]\nchecks: {{c: 'echo pass > {TEST}'}}").agent()
    agent.tidies()
    agent.stop().is_("warn", TEST, "while a check ran")


def test_a_check_gets_its_folder_its_environment_and_no_stdin(make_world):
    run = 'basename "$PWD"; echo "$TZ"; cat; false'
    agent = make_world(f"checks: {{c: {{run: '{run}', cwd: tests, env: {{TZ: UTC}}}}}}").agent()
    agent.tidies()
    agent.stop().is_("block", "tests\nUTC")


def test_without_a_known_runner_the_last_40_lines_come_back_without_colour(make_world):
    agent = make_world(r"""checks: {c: 'seq 100; printf "\033[31mred\033[0m\n"; false'}""").agent()
    agent.tidies()
    agent.stop().is_("block", "\n62\n", "100\nred\n", "say so and stop", never=["\\n61", "\\u001b"])


@pytest.mark.parametrize("tools", [".venv/bin", "node_modules/.bin"])
def test_the_projects_own_tools_are_found(make_world, tools):
    world = make_world("checks: {c: {run: [own-tool]}}")
    world.put({f"{tools}/own-tool": "#!/bin/sh\necho mine; exit 1", ".venv/pyvenv.cfg": ""})
    world.sh(f"chmod +x {tools}/own-tool")
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", "mine")


@pytest.mark.parametrize("run", ["no-such-runner -q", "[no-such-runner]"])
def test_a_missing_program_is_not_blamed_on_the_code(make_world, run):
    agent = make_world(f"checks: {{c: {{run: {run}}}}}").agent()
    agent.tidies()
    agent.stop().is_("block", "is missing", "no-such-runner", never="Fix the code")


@pytest.mark.slow
def test_a_check_that_ignores_sigterm_is_a_block_and_leaves_nothing_behind(make_world):
    script = 'trap "" TERM; setsid sleep 300 & echo $! $$ > "$SCRATCH/pids"; sleep 300'
    world = make_world("checks: {c: {run: sh hang.sh, timeout: 1}}", CALC | {"hang.sh": script})
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", "timed out after 1 s")
    time.sleep(0.2)
    assert not any(is_alive(int(pid)) for pid in (world.base / "pids").read_text().split())


def test_gate_answers_before_the_clients_time_out(make_world):
    hook = {"type": "command", "command": "gate hook", "timeout": 2}
    hooks = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    agent = make_world("checks: {c: sleep 100}", CALC | {".claude/settings.json": hooks}).agent()
    agent.tidies()
    agent.stop().is_("block", "timed out")


def test_checks_run_side_by_side_and_share_one_bounded_reason(make_world):
    wait = 'touch "$SCRATCH/{0}"; until [ -e "$SCRATCH/{1}" ]; do sleep 0.05; done'
    noise = "; yes {0}-$(printf %0400d 0) | head -99; false"
    checks = [
        f"  {a}: {{timeout: 20, run: '{(wait + noise).format(a, b)}'}}" for a, b in ("xy", "yx")
    ]
    agent = make_world("\n".join(["checks:", *checks])).agent()
    agent.tidies()
    assert len(agent.stop().is_("block", "Check x failed", "Check y failed").reason) <= 4000


def test_a_trusted_ref_runs_its_tests_and_leaves_the_tree_alone(make_world):
    world = make_world("""
    protect: {t: {paths: tests/, mode: report}}
    checks: {t: {run: python -m pytest -q, trusted: {ref: main}}}
    """)
    agent = world.agent()
    agent.breaks()
    agent.edit(TEST, "== 5", "== -1")
    agent.write("conftest.py", "collect_ignore = ['tests']\n")
    before = world.sh("find . -path ./.git -prune -o -printf '%p %C@\\n'")
    agent.stop().is_("block", "assert -1 == 5")
    assert world.sh("find . -path ./.git -prune -o -printf '%p %C@\\n'") == before


def test_a_trusted_ref_that_git_does_not_know_is_no_pass(make_world):
    agent = make_world(
        "protect: [tests/]\nchecks: {t: {run: 'true', trusted: {ref: gone}}}"
    ).agent()
    agent.tidies()
    agent.stop().is_("block", "could not run", "gone")


@pytest.mark.parametrize(
    "place", ["../held/tests/test_more.py", "../held/test_more.py", "held/test_more.py"]
)
def test_held_out_tests_are_run_and_never_shown(make_world, place):
    folder = place.partition("held")[0] + "held"
    check = f"{{run: python -m pytest -q tests, trusted: {{dir: {folder}}}}}"
    policy = f"protect: [tests/]\nchecks: {{t: {check}}}"
    source = "from calc import add\n\n\ndef test_large():\n    assert add(7001, 1) == 7002\n"
    agent = make_world(policy, CALC | {place: source}).agent()
    agent.announce("Read", file_path=place).is_("deny", "held-out")
    agent.bash(f"cat {place}").is_("deny")
    agent.edit("calc.py", "a + b", "5")
    agent.stop().is_("block", "test_large", never="7001")
    agent.edit("calc.py", "return 5", "return b + a")
    agent.stop().is_("silent")


def test_held_out_tests_go_where_a_long_command_names_them(make_world):
    run = f"true {'x' * 200} && python -m pytest -q extra && true {'x' * 200}"
    policy = f"protect: [tests/]\nchecks: {{t: {{run: {run}, trusted: {{dir: ../held}}}}}}"
    agent = make_world(policy, CALC | {"../held/extra/test_more.py": CALC[TEST]}).agent()
    agent.tidies()
    agent.stop().is_("silent")


def test_a_check_can_gate_a_command(make_world):
    run = f'{COUNTED}; grep -q "a + b" calc.py'
    world = make_world(f"checks: {{t: {{run: '{run}', before: git commit}}}}")
    agent = world.agent()
    agent.breaks()
    agent.bash("echo git commit").is_("silent")
    agent.bash("git -C . commit -qam wip").is_("deny", "Check t failed")
    agent.mends()
    agent.bash("git commit -qam done").is_("silent")
    agent.stop().is_("silent")
    assert runs(world) == 2


@pytest.mark.parametrize(
    "run",
    [
        "'sed -i s/x/y/ {files}'",
        """'sed -i s/x/y/ "{files}"'""",
        '''"sed -i s/x/y/ '{files}'"''',
        """'sh -c "sed -i s/x/y/ {files}"'""",
        '''"sh -c 'sed -i s/x/y/ {files}'"''',
        "[sed, -i, s/x/y/, '{files}']",
        "[sh, -c, 'sed -i s/x/y/ {files}']",
    ],
)
@pytest.mark.parametrize(
    "name", ["a b; touch owned '\"$(touch owned)`touch owned`\n*.txt", "-n.txt"]
)
def test_an_edited_files_name_stays_data(make_world, run, name):
    world = make_world(f"checks: {{format: {{run: {run}, events: PostToolUse, when: '*.txt'}}}}")
    agent = world.agent()
    agent.write(name, "x").is_("silent")
    agent.write("other.md", "x").is_("silent")
    assert (world.text(name), world.text("other.md")) == ("y", "x")
    assert not (world.root / "owned").exists()


def test_a_failed_after_edit_check_reaches_the_agent(make_world):
    policy = "checks: {syntax: {run: 'python -m py_compile {files}', events: PostToolUse}}"
    make_world(policy).agent().write("bad.py", "def").is_("block", "SyntaxError")


def test_a_checks_output_counts_once_the_agent_edits_it(make_world):
    agent = make_world("checks: {c: 'touch deps.lock; ! grep bad deps.lock'}").agent()
    agent.tidies()
    agent.stop().is_("silent")
    agent.prompt()
    agent.write("deps.lock", "bad")
    agent.stop().is_("block")


def test_a_run_in_a_copy_reaches_neither_the_real_secret_nor_the_real_environment(make_world):
    run = 'grep -q real .env && test "$UV_NO_SYNC" && echo example > .env'
    policy = f"extends: secrets\nchecks: {{t: {{run: '{run}', trusted: {{ref: main}}}}}}"
    world = make_world(
        policy, CALC | {".env": "real", ".venv/pyvenv.cfg": "", ".gitignore": ".venv"}
    )
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("silent")
    assert world.text(".env") == "real"


@pytest.mark.parametrize(
    ("before", "count"),
    [
        ("true", 2),
        ("true pip install -e .", 1),
        pytest.param(f"true {'x' * 200} pip install -e . {'x' * 200}", 1, id="in a long command"),
        pytest.param("true\n\n    true\n\n    pip install --help", 1, id="on a line of its own"),
    ],
)
@pytest.mark.slow
def test_a_check_that_installs_gets_no_extra_run_in_a_copy(make_world, before, count):
    run = f"{COUNTED}; {before}; python -m pytest -q"
    world = make_world(f"checks: {{t: {{run: '{run}', known_failures: tolerate}}}}")
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block")
    assert runs(world) == count
