import pytest

from gate.shell.analysis import Run


def pytest_run(analysis):
    (run,) = [run for run in analysis.runs if run.program == "pytest"]
    return run


def test_a_run_keeps_its_wrappers_variables_and_folder(look):
    analysis = look("export A=1; B=2; cd src && C=3 env D=4 uv run /usr/bin/python -m pytest $X")
    env = ("A=1", "C=3", "D=4")
    args = ("-m", "pytest", "$X")
    assert analysis.runs[-1] == Run("python", args, env, "/p/src", ("env", "uv"), True)
    assert analysis.folders == ("/p/src",)


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "pytest > log 2>&1",
        "cd src && pytest && echo ok",
        "ls; pytest",
        "(pytest)",
        "sh -c 'timeout 9 pytest'",
        "set -o pipefail; pytest | tail",
        "bash -ec 'pytest; echo done'",
        "pytest || exit 1; echo done",
        "pytest || { echo failed; exit 1; }",
        "cd src || exit; pytest",
        "ls || true && pytest",
    ],
)
def test_a_run_decides_the_status_when_its_failure_would_show(look, command):
    assert pytest_run(look(command)).decides_status


@pytest.mark.parametrize(
    "command",
    [
        "pytest | tail",
        "pytest || true",
        "pytest; echo done",
        "pytest || exit 0",
        "pytest || { echo failed; exit; }",
        "true || pytest",
        "pytest && echo ok || echo no",
        "set -e; pytest; echo done",
        "! pytest",
        "pytest &",
        "echo $(pytest)",
        "if pytest; then echo ok; fi",
        "exit 0; pytest",
        "(exit 0); true || exit; exec true; pytest",
        "trap 'exit 0' EXIT; pytest",
        "set -o pipefail; set +o pipefail; pytest | tail",
        "set -o pipefail; sh -c 'pytest | tail'",
        "bash -ec 'pytest && echo ok; echo done'",
        "(pytest || exit 1); true",
        "ls | xargs pytest",
    ],
)
def test_a_masked_or_skippable_run_does_not_decide_the_status(look, command):
    assert not pytest_run(look(command)).decides_status


def test_a_function_hides_the_program_of_its_name(look):
    assert [run.program for run in look("pytest() { true; }; pytest").runs] == ["true"]


@pytest.mark.parametrize(
    ("command", "follows"),
    [
        ("pytest && sed -i s/a/b/ new.py", True),
        ("pytest && python fix.py", True),
        ("pytest; echo x > new.py", True),
        ("pytest && git stash", True),
        ("pytest && just fix", True),
        ("pytest && pdm run sort", True),
        ("pytest && hatch run test", True),
        ("rm new.py; pytest > log", False),
        ("pytest | tee /tmp/log | tail", False),
        ("pytest && git add -A && git commit -m x", False),
    ],
)
def test_a_run_knows_whether_a_change_may_follow_it(look, command, follows):
    assert pytest_run(look(command)).writes_follow == follows


@pytest.mark.parametrize(
    "command",
    [
        "ls -la | grep x | wc -l",
        "cd src && cat app.py 2>/dev/null",
        "git status; git log -3; git branch -a; git stash list",
        "sed -n '/def we/,+3p;s/e/w/g' new.py",
        "awk '$1 > 2 {print $1}' new.py",
        "find . -name '*.py' -exec grep -n x {} +",
        'for f in *.py; do echo "$f"; done',
        "gh pr view 1",
        "",
    ],
)
def test_commands_made_of_known_readers_are_read_only(look, command):
    assert look(command).read_only


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "./ls",
        "$CMD",
        "ls > $OUT",
        "echo $(make)",
        "sed -n 'w out' new.py",
        "sed $FLAGS p new.py",
        "awk '{print > \"out\"}' new.py",
        "sort -o out new.py",
        "find . -mtime 1 -delete",
        "ls | xargs rm",
        "git branch new",
        "git stash",
        "git diff --output=out",
        "gh pr checkout 1",
        "PATH=. ls",
        "source setup.sh",
        "ls 'unclosed",
    ],
)
def test_anything_not_understood_is_not_read_only(look, command):
    assert not look(command).read_only


@pytest.mark.parametrize(
    ("command", "detaches"),
    [
        ("sleep 9 &", True),
        ("(sleep 9 &); ls", True),
        ("nohup make", True),
        ("setsid make", True),
        ("echo make | at now", True),
        ("make 2>&1 && echo '&'", False),
    ],
)
def test_leaving_something_running_is_noticed(look, command, detaches):
    assert look(command).detaches == detaches


@pytest.mark.parametrize(
    ("command", "conditions"),
    [
        ("a && b; c | d", ["", "", "", ""]),
        ("a || b || c", ["", "maybe", "fallback"]),
        ("a || b; c", ["", "maybe", ""]),
        ("if a; then b; else c; fi; d", ["", "maybe", "maybe", ""]),
    ],
)
def test_a_run_says_whether_it_may_be_left_out(look, command, conditions):
    assert [run.condition for run in look(command).runs] == conditions
