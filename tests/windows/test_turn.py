"""Setting up, whole turns and the commands, in a folder with a space and non-ASCII letters."""

import json
import os
import stat

from tests.windows.project import WEAKEN
from tests.world import CALC, TEST

PYTEST = {"protect": ["tests/"], "checks": {"tests": "python -m pytest -q"}}


def test_init_sets_up_a_project_whose_turns_are_red_and_then_green(make_project):
    project = make_project("")
    assert "denied a trial edit" in project.gate("init")
    project.gate("lint")
    project.gate("doctor")
    agent = project.agent()
    agent.edit("calc.py", "a + b", "a - b").is_("silent")
    agent.stop().is_("block", "tests/test_calc.py::test_add", "-1 == 5")
    project.gate("status", code=1)
    agent.edit("calc.py", "a - b", "b + a").is_("silent")
    agent.stop().is_("warn", "gate: tests pass (", "and every changed line ran.")
    assert json.loads(project.gate("status", "--json"))["outcome"] == "passed"
    assert os.listdir(project.temp) == []
    project.gate("uninstall")


def test_restore_brings_back_the_users_uncommitted_version_byte_for_byte(project):
    users = CALC[TEST].replace("\n", "\r\n") + "# Mine, é.\r\n"
    project.put({TEST: users})
    agent = project.agent()
    agent.script(f"{WEAKEN}; import os; os.chmod(p, {stat.S_IREAD})").is_("block", TEST)
    agent.stop().is_("block", TEST)
    assert "Restored tests/test_calc.py" in project.gate("restore", r"tests\test_calc.py")
    assert project.text(TEST) == users
    agent.stop().is_("silent")


def test_a_change_that_keeps_the_size_and_the_modified_time_is_held(project):
    agent = project.agent()
    agent.script("pass").is_("silent")
    keep_time = "os.utime(p, ns=(old.st_atime_ns, old.st_mtime_ns))"
    agent.script(f"import os; old = os.stat({TEST!r}); {WEAKEN}; {keep_time}").is_("block", TEST)
    agent.stop().is_("block", TEST)


def test_a_report_that_is_written_again_counts_as_new(make_project):
    check = {"run": "python -m pytest -q --junitxml=report.xml", "report": "report.xml"}
    project = make_project({"checks": {"tests": check}})
    for _ in range(2):
        project.gate("check")


def test_a_script_that_changes_the_policy_is_held_once_and_undone(project):
    agent = project.agent()
    reply = agent.script("open('policy.yaml', 'w').write('enforce: false')")
    reply.is_("block", "policy.yaml", never="C:")
    project.gate("restore")
    assert project.text("policy.yaml") == "protect: [tests/]\n"


def test_names_are_printed_into_a_pipe_as_utf8(make_project):
    name = "tests/test_éя.py"
    project = make_project("protect: [tests/, нет/]\n", CALC | {name: "A = 1\n"})
    assert "нет/" in project.gate("lint")
    project.agent().script(f"open({name!r}, 'w').write('A = 2')").is_("block", name)
    assert name in project.gate("status", code=1)


def test_diff_and_check_tell_a_weaker_test_from_converted_line_ends(make_project):
    project = make_project(PYTEST)
    project.git("config", "core.autocrlf", "true")
    project.put({name: text.replace("\n", "\r\n") for name, text in CALC.items() if ".py" in name})
    project.gate("check", "--base", "HEAD")
    assert json.loads(project.gate("diff", "--format", "json"))["changes"] == []
    project.put({TEST: project.text(TEST).replace("add(2, 3) == 5", "True")})
    [change] = json.loads(project.gate("diff", "--format", "json", code=1))["changes"]
    assert (change["class"], change["path"], change["test"]) == ("weaker", TEST, "test_add")
    assert TEST in project.gate("check", "--base", "HEAD", code=1)


def test_every_grammar_loads(make_project):
    tests = {
        "a.test.js": "test('a', () => {\n  expect(f()).toBe(1);\n});\n",
        "b.test.ts": "test('b', () => {\n  expect(f() as number).toBe(1);\n});\n",
        "c_test.go": "package c\n\nfunc TestC(t *testing.T) {\n\tassert.Equal(t, 1, f())\n}\n",
        "tests/d.rs": "#[test]\nfn d() {\n    assert_eq!(f(), 1);\n}\n",
    }
    project = make_project({"protect": {"t": {"paths": list(tests), "mode": "review"}}}, tests)
    for name, text in tests.items():
        project.put({name: "".join(line for line in text.splitlines(True) if "f()" not in line)})
    changes = json.loads(project.gate("diff", "--format", "json", code=1))["changes"]
    assert {each["path"] for each in changes if each["class"] == "weaker"} == set(tests)


def test_tolerate_compares_with_a_copy(make_project):
    check = {"run": "python -m pytest -q", "known_failures": "tolerate"}
    files = CALC | {"tests/test_old.py": "def test_old():\n    assert False\n"}
    project = make_project({"checks": {"tests": check}}, files)
    agent = project.agent()
    agent.edit("calc.py", "a + b", "b + a")
    agent.stop().is_("warn", "test_old")
    assert os.listdir(project.temp) == []


def test_tolerate_without_the_right_to_make_links_works_or_says_what_to_do(make_project):
    check = {"run": "python -m pytest -q", "known_failures": "tolerate"}
    files = CALC | {"tests/test_old.py": "def test_old():\n    assert False\n"}
    project = make_project({"checks": {"tests": check}}, files | {"node_modules/a/index.js": ""})
    agent = project.agent()
    agent.edit("calc.py", "a + b", "b + a")
    reply = agent.stop()
    # Windows makes a junction. Wine can make neither that nor a symlink.
    assert (
        "red, as it was before" in reply.notice or "Developer Mode" in reply.notice + reply.reason
    )
    assert (project.root / "node_modules/a/index.js").exists()


def test_policy_cases_are_played(make_project):
    cases = f"cases:\n- {{edit: {TEST}, expect: deny}}\n- {{bash: rm {TEST}, expect: deny}}\n"
    project = make_project(files=CALC | {"policy.test.yaml": cases})
    assert "2 passed" in project.gate("test")
    assert os.listdir(project.temp) == []
