"""What gate says of a task, above all of the parts that it cannot read."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.runners.scripts.route import Route
from gate.runners.scripts.tasks import tasks_in
from gate.settings.files import FileTree
from gate.settings.values import Unreadable
from tests.runners.tasks import COMMANDS, PROJECTS

NOX = "import nox\n@nox.session\ndef test(session):\n    session.run('pytest')\n"
FILES = {
    "make": "Makefile",
    "just": "justfile",
    "mise": "mise.toml",
    "task": "Taskfile.yml",
    "hatch": "hatch.toml",
    "pdm": "pyproject.toml",
    "poe": "poe_tasks.toml",
    "tox": "tox.ini",
    "nox": "noxfile.py",
}
LAUNCHERS = {"hatch": "hatch run", "pdm": "pdm run", "tox": "tox -e", "nox": "nox -s"}


def route_of(command, files, saved=str.encode):
    tree = FileTree(lambda path: saved(files[path]) if path in files else None, lambda: files)
    return Route(command, "", tree)


def route_of_test(program, text):
    return route_of(f"{LAUNCHERS.get(program, program)} test", {FILES[program]: text})


@pytest.mark.parametrize(
    ("program", "text", "shown"),
    [
        ("make", "A := $(shell deploy)\ntest:\n\tpytest", "deploy"),
        ("make", "A != deploy\ntest:\n\tpytest", "deploy"),
        ("make", "A = $(shell deploy)\ntest:\n\tpytest '$(A)'", "deploy"),
        ("make", "include a.mk\ntest:\n\tpytest", "include a.mk"),
        ("make", "test: absent\n\tpytest", "make absent"),
        ("make", "test: a.out\n\tpytest\n%.out:\n\tdeploy", "deploy"),
        ("make", "test:\n\tpytest\nMakefile:\n\tdeploy", "deploy"),
        ("make", "$(eval test: more)\ntest:\n\tpytest", "$(eval test: more)"),
        ("make", "test:\n\t$(FIRST) pytest", "$(FIRST)"),
        ("make", "ifdef A\nB = deploy\nelse\nB = pytest\nendif\ntest:\n\t$(B)", "$(B)"),
        ("make", "test:\n\tpytest\n\t$(if $(CI),deploy)", "$(if)"),
        ("make", "test:\n\tpytest $(if $(CI),&& deploy)", "${if}"),
        ("make", "test:\n\tpytest\n\t$(foreach a,$(shell ls),deploy;)", "deploy"),
        ("make", "SHELL = deploy\ntest:\n\tpytest", "SHELL = deploy"),
        ("make", "test:\n\tpytest\n\tcd $$A && $(MAKE) b\nb:\n\tpytest", "make b"),
        ("just", "a := `deploy`\ntest:\n  pytest", "deploy"),
        ("just", "test:\n  pytest '{{shell('deploy')}}'", "deploy"),
        ("just", "test a=`deploy`:\n  pytest", "deploy"),
        ("just", "test: a\n  pytest\na:\n  #!/usr/bin/env ruby\n  puts 1", "ruby $script"),
        ("just", "test: a\n  pytest\n[script('node')]\na:\n  go()", "node $script"),
        ("just", "test:\n  pytest\n  {{env('A')}} now", "${A} now"),
        ("just", "import 'a.just'\ntest:\n  pytest", "import 'a.just'"),
        ("just", "test: absent\n  pytest", "just absent"),
        ("just", "[windows]\ntest:\n  deploy\n[unix]\ntest:\n  pytest", "deploy"),
        ("just", "set shell := ['nu', '-c']\ntest:\n  pytest", "nu"),
        ("mise", "tasks.test = {run = 'pytest', depends = 'absent'}", "mise run absent"),
        ("mise", "tasks.test = ['pytest', '{{vars.a}} now']", "${_} now"),
        ("mise", "tasks.test = 'pytest {{exec(command=\"a\")}}'", "${_}"),
        ("mise", "tasks.test = 'pytest {% if a %}; deploy{% endif %}'", "${_}"),
        ("mise", "env._.source = 'a.sh'\ntasks.test = 'pytest'", "env._ = {'source': 'a.sh'}"),
        ("mise", "tasks.test = {run = 'pytest', run_windows = 'deploy'}", "deploy"),
        ("just", "test:\n  pytest\n  {{justfile_directory()}}/bin/go.sh", "go.sh"),
        ("mise", "hooks.postinstall = 'a'\ntasks.test = 'pytest'", "mise's hooks"),
        ("task", "vars: {A: {sh: deploy}}\ntasks: {test: pytest}", "deploy"),
        ("task", "tasks: {test: {env: {A: {sh: deploy}}, cmd: pytest}}", "deploy"),
        ("task", "tasks: {test: {preconditions: [deploy], cmd: pytest}}", "deploy"),
        ("task", "tasks: {test: [pytest, defer: deploy]}", "deploy"),
        ("task", "tasks: {test: [pytest, task: absent]}", "task absent"),
        ("task", "tasks: {test: ['{{.A}} pytest']}", "{{.A}}"),
        ("task", "tasks: {test: ['pytest {{if .A}}; deploy{{end}}']}", "${_}"),
        ("task", "includes: {a: ./a.yml}\ntasks: {test: pytest}", "the Taskfile ./a.yml"),
        ("hatch", "[envs.default]\npre-install-commands = ['go']\nscripts.test = 'pytest'", "go"),
        ("hatch", "[envs.default]\nscripts.test = ['pytest', '{env:A} now']", "${A} now"),
        ("pdm", "[tool.pdm.scripts]\ntest = 'pytest'\npre_run = 'deploy'", "deploy"),
        (
            "pdm",
            "[tool.pdm.scripts]\ntest = 'pytest'\npost_test.call = 'a:go'",
            "python -c import a; a.go()",
        ),
        ("poe", "tasks.test = [{cmd = 'pytest'}, {script = 'a:go'}]", "python -c a:go"),
        ("poe", "tasks.test = {cmd = 'pytest', uses.A = 'a'}\ntasks.a = 'deploy'", "deploy"),
        ("poe", "tasks.test = {cmd = 'pytest', deps = ['absent']}", "poe absent"),
        ("poe", "include = 'a.toml'\ntasks.test = 'pytest'", "what a.toml gives poe"),
        ("tox", "[testenv]\ncommands_pre = deploy\ncommands = pytest", "deploy"),
        ("tox", "[testenv]\ncommands = pytest\n[testenv:{a,test}]\ncommands_post = go", "go"),
        ("nox", f"{NOX}    shutil.rmtree('a')", "the Python code of the nox session test"),
        ("tox", "[testenv]\ncommands = pytest\ndocker = db", "docker = db"),
        ("tox", "[testenv]\nsetenv = test: A = go\ncommands = pytest\n  {env:A:mypy}", "go"),
        (
            "nox",
            NOX.replace("nox.session", "nox.session(python=False)") + "    session.install('.')",
            "the Python code of the nox session test",
        ),
        ("nox", f"{NOX}os.system('a')", "the Python code of the nox session test"),
    ],
)
def test_whatever_else_may_run_is_shown_beside_the_runner(program, text, shown):
    route = route_of_test(program, text)

    assert route.runners == ("pytest",)
    assert shown in route.unfollowed | {step.text for step in route.last_steps}


def test_a_session_that_only_installs_and_runs_is_read_whole():
    text = f"{NOX}    session.install('.')\n    session.run('mypy', *session.posargs)"
    text += "\n    session.log(session.create_tmp(), platform.machine())"
    route = route_of("nox -s test -- src", {"noxfile.py": text})

    assert [step.text for step in route.last_steps] == ["pytest", "mypy src"]
    assert not route.unfollowed


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("make", "test:\n\tpytest $(shell ls)"),
        ("make", "test:\n\tpytest $(wildcard ignored/*)"),
        ("make", "test:\n\tpytest $(if $(shell ls),a,b) $(firstword $(shell ls))"),
        ("make", "test:\n\tpytest $(CURDIR)/tests"),
        ("make", "ifdef A\nB = -x\nendif\ntest:\n\tpytest $(B)"),
        ("make", "test:\n\tcd $$A && pytest"),
        ("just", "test where:\n  pytest {{where}}"),
        ("just", "test:\n  pytest {{ if os() == 'linux' { 'a' } else { 'b' } }}"),
        ("just", "set dotenv-load\ntest:\n  pytest {{env('A', 'b')}}"),
        ("mise", "tasks.test = 'pytest {{arg(name=\"a\")}}'"),
        ("mise", "tasks.test = {run = 'pytest', dir = '{{env.A}}'}"),
        ("task", "dotenv: [.env]\ntasks: {test: 'pytest {{.A | default \"b\"}}'}"),
        ("task", "tasks: {test: [{for: [a, b], cmd: 'pytest {{.ITEM}}'}]}"),
        ("task", "tasks: {test: {dir: /srv, cmd: pytest}}"),
        ("hatch", "envs.default.scripts.test = 'pytest {matrix:a}'"),
        ("poe", "tasks.test = {cmd = 'pytest', env.A = '${B}'}"),
        ("tox", "[testenv]\ncommands = pytest {env:A}"),
        ("nox", NOX.replace("'pytest'", "'pytest', *more")),
        ("nox", NOX.replace("'pytest'", "'pytest', env=more")),
    ],
)
def test_what_is_not_resolved_keeps_a_dollar_sign(program, text):
    (step,) = route_of_test(program, text).tests

    assert "$" in " ".join([step.folder, *step.args, *step.env])


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("make", "include .env\nexport\ntest:\n\tpytest"),
        ("just", "set dotenv-path := '.env'\ntest:\n  pytest"),
        ("mise", "env._.file = '.env'\ntasks.test = 'pytest'"),
        ("task", "dotenv: [.env]\ntasks: {test: pytest}"),
        ("task", "tasks: {test: {dotenv: [.env], cmd: pytest}}"),
        ("pdm", "[tool.pdm.scripts]\n_.env_file = '.env'\ntest = 'pytest'"),
        ("poe", "envfile = '.env'\ntasks.test = 'pytest'"),
    ],
)
def test_a_file_of_variables_is_among_the_settings_and_is_not_read(program, text):
    route = route_of_test(program, text)

    assert ".env" in route.scripts[-1].settings
    assert ".env" not in route.files.consulted


@pytest.mark.parametrize(
    "command", ["just --list", "just -n t", "mise run -n u", "task -l", "task --dry", "poe -d test"]
)
def test_a_rehearsal_runs_nothing(command):
    assert not route_of(command, PROJECTS[command.split()[0]]).runners


def test_a_script_is_found_by_its_path_from_the_root():
    files = {"justfile": "test:\n  {{justfile_directory()}}/bin/test", "bin/test": "pytest"}

    assert route_of("just test", files).runners == ("pytest",)


def test_a_projects_own_script_may_have_a_task_runners_name():
    assert route_of("./task test", {"task": "#!/bin/sh\npytest"}).runners == ("pytest",)


@pytest.mark.parametrize(
    ("script", "ran"),
    [
        ('pnpm run "/^test:.*/"', "jest, vitest run, mocha"),
        ("pnpm '/^test:[a-z]+$/' --ci", "jest --ci, vitest run --ci"),
        ("pnpm run '/(/'", "pnpm run /(/"),
        ("run-s test:*", "jest, vitest run"),
        ("yarn run-p 'test:**'", "jest, vitest run, mocha"),
        ("npm-run-all -s 'test:{web,none} -- --ci'", "vitest run --ci"),
        ("concurrently -c auto 'npm:test:*(!web)'", "jest"),
        ("bun run --parallel 'test:w*'", "vitest run, mocha"),
    ],
)
def test_package_scripts_may_be_chosen_by_a_pattern(script, ran):
    scripts = {"test:unit": "jest", "test:web": "vitest run", "test:web:old": "mocha"}
    files = {"package.json": json.dumps({"scripts": {"test": script, **scripts}})}

    assert ", ".join(step.text for step in route_of("npm test", files).last_steps) == ran


def test_turbo_runs_what_a_task_depends_on():
    files = {
        "package.json": '{"workspaces": ["a"]}',
        "turbo.json": '{"tasks": {"test": {"dependsOn": ["^build"]}}}',
        "a/package.json": '{"scripts": {"test": "jest", "build": "tsc"}}',
    }

    assert [step.text for step in route_of("turbo run test", files).last_steps] == ["tsc", "jest"]


@pytest.mark.parametrize(
    ("program", "path", "names"),
    [
        ("just", "justfile", "all test report inner given block again"),
        ("mise", "mise.toml", "lint test:unit test:ci report all steps block filed"),
        ("mise", "mise-tasks/check/deep", "check:deep"),
        ("task", "Taskfile.yml", "default lint once test both"),
        ("hatch", "pyproject.toml", "test cov all types:check"),
        ("pdm", "pyproject.toml", "lint pre_test test post_test some all part literal"),
        ("poe", "pyproject.toml", "lint all quick block literal test deep"),
    ],
)
def test_tasks_are_listed_by_the_names_that_start_them(program, path, names):
    listed = dict.fromkeys(each.task for each in tasks_in(path, PROJECTS[program][path]))

    assert list(listed) == names.split()


@pytest.mark.parametrize("program", PROJECTS)
def test_a_file_from_windows_says_the_same(program):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    for command in COMMANDS[program]:
        clean = route_of(command, PROJECTS[program])
        assert clean.last_steps == route_of(command, PROJECTS[program], saved).last_steps


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("task", "tasks: {test: [task: test, task: test]}"),
        ("poe", "tasks.test = ['test', 'test']"),
        ("hatch", "envs.default.scripts.test = ['test {args} {args}', 'test']"),
        ("pdm", "[tool.pdm.scripts]\ntest.composite = ['test {args} {args} a', 'test']"),
        ("just", "test a='x': (test a + a) (test a + 'b')"),
        ("just", "test a='x': (own::test a + 'b')\nmod own 'justfile'"),
        ("make", "A = $(A) $(A)\ntest:\n\t$(A)"),
    ],
)
def test_a_task_that_calls_itself_ends_and_is_not_taken_as_read(program, text):
    route = route_of_test(program, text)

    assert route.unfollowed or any("$" in step.program for step in route.last_steps)


KEYS = "test cmd cmds task deps vars env sh for defer dir includes args ref switch include"
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "test", "{{", "'", "pytest $A", "*"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
)


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(sorted(PROJECTS)), st.data())
def test_a_damaged_file_is_no_crash(program, data):
    path, text = next(iter(PROJECTS[program].items()))
    start = data.draw(st.integers(0, len(text)))
    text = text[:start] + data.draw(st.text("{}()[]'\"`$:=\n \\#@")) + text[start + 3 :]
    assert_is_read(COMMANDS[program][0], PROJECTS[program] | {path: text}, path)


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(["task", "poe"]), VALUES, VALUES)
def test_settings_of_any_shape_are_no_crash(program, task, others):
    path = {"task": "Taskfile.yml", "poe": "poe_tasks.json"}[program]
    data = (others if isinstance(others, dict) else {}) | {"tasks": {"test": task}}
    assert_is_read(f"{program} test", {path: json.dumps(data)}, path)


def assert_is_read(command, files, path):
    assert route_of(command, files).steps[0].program == command.split()[0]
    try:
        assert all(isinstance(each.text, str) for each in tasks_in(path, files[path]))
    except Unreadable:
        assert not route_of(command, {path: files[path]}).runners
