"""`gate diff` needs git and nothing else."""

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.world import CALC, TEST, WEAKEN

REVIEW = "protect:\n  tests: {paths: [tests/], mode: review}\nshortcuts: true\n"
NEW_BEHAVIOUR = f"sed -i 's/a + b/a + b + 1/' calc.py; sed -i 's/== 5/== 6/' {TEST}"
SPECIAL_CASE = "def add(a, b):\n    if a == 2 and b == 3:\n        return 5\n    return 0\n"


@pytest.fixture
def world(make_world):
    return make_world(None)


def found(world, *arguments, **options):
    done = world.gate("diff", "--format", "json", *arguments, **options)
    report = json.loads(done.stdout)
    assert (report["version"], done.stderr) == (1, "")
    assert done.returncode == any(each["class"] == "weaker" for each in report["changes"])
    return report["changes"]


def classes(world, *arguments, **options):
    return [(each["class"], each["path"]) for each in found(world, *arguments, **options)]


def test_it_needs_no_policy_and_leaves_nothing_behind(world):
    world.sh(WEAKEN)
    (change,) = found(world)
    assert list(change) == ["class", "kind", "path", "line", "test", "before", "after", "why"]
    assert [change[key] for key in ("class", "path", "line", "test")] == [
        "weaker",
        TEST,
        5,
        "test_add",
    ]
    assert not world.state.exists()
    assert world.sh("git status --short --ignored") == f" M {TEST}\n"


def test_a_new_expectation_is_changed_with_the_code_and_weaker_without(world):
    world.sh(NEW_BEHAVIOUR)
    assert classes(world) == [("changed", TEST)]
    world.sh("git checkout -q calc.py")
    assert classes(world) == [("weaker", TEST)]


def test_a_comment_in_the_code_does_not_explain_a_new_expectation(world):
    world.sh(f"echo '# checked' >> calc.py; sed -i 's/== 5/== 6/' {TEST}")
    assert classes(world) == [("weaker", TEST)]


def test_harmless_changes_are_shown_only_on_request(world):
    world.sh(f"git mv {TEST} tests/test_sums.py; sed -i s/test_add/test_sum/ tests/test_sums.py")
    assert classes(world) == []
    assert {level for level, _ in classes(world, "--all")} == {"harmless"}


def test_new_files_count_and_ignored_ones_do_not(world):
    world.put({"tests/conftest.py": "collect_ignore = ['test_calc.py']\n"})
    assert classes(world) == [("weaker", "tests/conftest.py")]
    world.sh("echo conftest.py >> .git/info/exclude")
    assert classes(world) == []


def test_base_compares_with_the_merge_base_from_any_folder(world):
    world.sh(f"git switch -qc work; {NEW_BEHAVIOUR}; git commit -qam work")
    world.sh(f"git switch -q main; echo 'def test_c(): assert 1' >> {TEST}; git commit -qam more")
    world.sh("git switch -q work")
    assert classes(world) == []
    assert classes(world, "--base", "main", cwd="tests") == [("changed", TEST)]


def test_a_branch_cannot_loosen_its_own_policy(make_world):
    world = make_world(REVIEW)
    world.put({"calc.py": SPECIAL_CASE, "policy.yaml": "shortcuts: false\n"})
    loosened = [("weaker", "policy.yaml")] * 2
    assert classes(world) == loosened
    assert classes(world, "--base", "main") == [("weaker", "calc.py"), *loosened]


def test_allowed_changes_are_listed_and_pass(world):
    world.sh(WEAKEN)
    assert classes(world, "--allow", "tests/") == [("changed", TEST)]


def test_before_the_first_commit_every_file_is_new(make_world):
    world = make_world(None, git=False)
    world.sh("git init -q")
    assert classes(world) == []


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r\n"), "\ufeff{}".format])
def test_a_file_as_another_editor_saves_it_is_no_change(world, saved):
    world.put({TEST: saved(CALC[TEST])})
    assert classes(world) == []


@pytest.mark.parametrize(
    ("git", "arguments", "cause"),
    [(False, (), "git repository"), (True, ("--base", "nowhere"), "nowhere")],
)
def test_an_error_names_its_cause_and_exits_2(make_world, git, arguments, cause):
    done = make_world(None, git=git).gate("diff", *arguments)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


def test_text_is_coloured_only_in_a_terminal(world):
    world.sh(WEAKEN)
    assert "\x1b" not in world.gate("diff").stdout
    reader, terminal = pty.openpty()
    argv = [sys.executable, "-m", "gate", "diff"]
    subprocess.run(argv, cwd=world.root, env=world.env, stdout=terminal, check=False)
    assert b"\x1b[1;31mweaker" in os.read(reader, 1000)


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_what_a_test_holds_stays_text(make_world, form):
    path, test = (
        "tests/test_a,b.py",
        "from calc import add\n\n\ndef test_a():\n    assert add() == {}\n",
    )
    world = make_world(None, CALC | {path: test.format("'x'")})
    world.put({path: test.format("'''\x1b[2J|`<b>%0A\n::error::x'''")})
    lines = world.gate("diff", "--format", form).stdout.splitlines()
    (line,) = [line for line in lines if "test_a" in line]
    assert not any("\x1b" in each or each.startswith("::error::") for each in lines)
    if form == "github":
        assert line.startswith("::error file=tests/test_a%2Cb.py,line=5,")
        assert "%250A" in line
    elif form == "markdown":
        assert line.replace("\\|", "").count("|") == 3


def test_check_with_a_base_uses_the_same_classes_and_speaks_to_a_person(make_world):
    world = make_world(REVIEW)
    world.sh(f"git switch -qc work; {NEW_BEHAVIOUR}; git commit -qam work")
    done = world.gate("check", "--base", "main")
    assert (done.returncode, "== 5 -> == 6" in done.stdout) == (0, True)
    world.sh(f"sed -i 's/== 8/> 0/' {TEST}; git commit -qam looser")
    done = world.gate("check", "--base", "main")
    assert (done.returncode, "test_mul" in done.stdout, "--allow" in done.stdout) == (1, True, True)
    assert "gate restore" not in done.stdout
    assert world.gate("check", "--base", "main", "--allow", TEST).returncode == 0


@pytest.fixture
def nineteen_changes(make_world):
    """Four are equal, twelve differ from each other, and three are minor."""

    def suite(weeks, step, mark):
        bodies = [f"assert add({n}, weeks={weeks})" for n in range(4)]
        bodies += [f"assert add({n}, 1) == {n + step}" for n in range(12)]
        tests = (f"\n\ndef test_{n}():\n    {body}\n" for n, body in enumerate(bodies))
        files = {f"tool_{n}.py": f"import os{mark}\n" for n in range(3)}
        return files | {TEST: "from calc import add\n" + "".join(tests)}

    world = make_world(None, CALC | suite(4, 1, ""))
    world.put(suite(6, 101, "  # noqa") | {"calc.py": "def add(a, b):\n    return a + b + 100\n"})
    return world


def test_json_keeps_an_entry_for_each_change(nineteen_changes):
    changes = json.loads(nineteen_changes.gate("diff", "--format", "json").stdout)["changes"]
    assert [each["class"] for each in changes] == ["changed"] * 19


def test_markdown_groups_equal_changes_and_folds_the_minor_ones_away(nineteen_changes):
    text = nineteen_changes.gate("diff", "--format", "markdown").stdout
    shown, folded = text.split("<details><summary>3 warnings are silenced</summary>")
    assert (shown.count("\n| ` "), "noqa" in shown, "noqa" in folded) == (13, False, True)
    assert f"| ` {TEST}:5 and 3 more ` | ` weeks=4 -> weeks=6 ` |" in shown


def test_what_github_would_not_annotate_is_in_the_log(nineteen_changes):
    lines = nineteen_changes.gate("diff", "--format", "github").stdout.splitlines()
    assert sum(line.startswith("::warning ") for line in lines) == 10
    assert sum(" -> " in line for line in lines) == 13
    assert "minor: 3 warnings are silenced" in lines
