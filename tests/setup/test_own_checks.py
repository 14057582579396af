"""Which of the commands in a project's CI and tasks init takes, and which it leaves out."""

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gate.rules.coverage import is_due
from tests.setup.workflows import CI, GO, PASSES, PYTHON, Drafted, job, workflow

USUAL = "python -m pytest -q"
TOOLS = "pytest ruff mypy black make tox nox uv go gofmt npm node jest eslint prettier tsc cargo"
SECRET = {"TOKEN": "${{ secrets.TOKEN }}"}
POSTGRES = {"db": {"image": "postgres"}}


@pytest.fixture
def draft(machine):
    """Each tool leaves a trace if it is started, and init must start none."""
    for name in TOOLS.split():
        machine.program(name, f"touch '{machine.home}/ran'")
    yield lambda files, base=PYTHON: Drafted(machine, base | files)
    assert not (machine.home / "ran").exists()


@pytest.mark.parametrize(
    ("step", "commands"),
    [
        ("pip install -e .\n# all\npytest tests \\\n  -x\n./deploy.sh", ["pytest tests -x"]),
        ("pip install . && ruff check . && pytest tests", ["pytest tests", "ruff check ."]),
        ("source .venv/bin/activate; pytest tests 2>&1 | tee log", ["pytest tests"]),
        ("pytest tests > out.txt", ["pytest tests"]),
        ("python -m pytest $GITHUB_WORKSPACE/tests", ["python -m pytest ./tests"]),
        ("cat > a.sh <<END\npytest -k x\nEND\npytest tests", ["pytest tests"]),
        ("echo 'pytest -k x'\necho ${{ a && 'b' }}\npytest tests", ["pytest tests"]),
        ("pytest tests\npytest tests --cov=src\npytest tests/test_a.py", ["pytest tests"]),
        ("pytest -m slow\npytest -m 'not slow'", ["pytest -m slow", "pytest -m 'not slow'"]),
        ("mypy src tests\nmypy --platform win32 src tests", [USUAL, "mypy src tests"]),
        ("black --check .\nruff format --diff", [USUAL, "black --check .", "ruff format --diff"]),
        ("mypy src || true\nruff check --exit-zero\nout=$(mypy .)", [USUAL]),
        ("pytest --benchmark-only\nruff check --help", [USUAL]),
        ("pytest -m smoke\npytest --seed ${{ matrix.seed }}", [USUAL]),
        ("python tests/make_fixtures.py", [USUAL]),
        ({"uses": "astral-sh/ruff-action@v3"}, [USUAL, "ruff check"]),
    ],
)
def test_the_checks_in_a_step_are_taken_and_nothing_else(draft, step, commands):
    assert draft({CI: workflow(step)}).commands == commands


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("ruff check --fix .", "changes files"),
        ("ruff format .", "changes files"),
        ("black .", "changes files"),
        ("prettier -w .", "changes files"),
        ("eslint --fix .", "changes files"),
        ("cargo fmt", "changes files"),
        ("jest -u", "changes files"),
        ("pytest --snapshot-update", "changes files"),
        ("UPDATE_SNAPSHOTS=1 pytest", "rewrite what they expect"),
        ("pre-commit run --all-files", "may rewrite files"),
        ("tsc --noEmit --watch", "never ends"),
        ("pyright src", "`pyright` is not installed"),
        ("python -m pylint src", "`pylint` is not installed"),
        ("poetry run pytest", "`poetry` is not installed"),
        ("sudo pytest", "`sudo`"),
        ("uv run --python 3.9 pytest", "environment anew"),
        ("pnpm dlx eslint .", "download and install"),
        ("npx eslint@9 .", "download and install"),
        ("uvx ruff check .", "download and install"),
        ("pytest --base-url https://shop.org", "a live site"),
        ("go test -exec ./ship ./...", "something else"),
        ("docker run app pytest", "does not know `docker"),
        ("pytest -k ${{ matrix.part }}", "expression"),
        ("pytest -k $PART", "$PART"),
        ("DATABASE_URL=postgres://db/shop pytest", "names a server"),
    ],
)
def test_an_unfit_command_is_commented_out_with_the_reason(draft, command, why):
    found = draft({CI: workflow(command)})
    assert (found.commands, found.commented) == ([USUAL], [command])
    assert why in found.said and why in found.text


def test_tests_that_belong_to_a_deployment_are_never_taken(draft):
    script = "./upload\nBASE=https://shop.example pytest -m smoke\n"
    jobs = {
        "a": job("pytest -k deploy", "sh deploy.sh", "pytest -m live", "mypy src"),
        "b": job("pytest -m staging", environment="staging"),
    }
    found = draft({CI: workflow(jobs=jobs), "deploy.sh": script})
    assert (found.commands, found.commented) == (["pytest -k deploy", "mypy src"], [])


@pytest.mark.parametrize(
    "files",
    [
        {CI: workflow(jobs={"deploy": job("./up"), "b": job("pytest -m live", needs="deploy")})},
        {CI: workflow(jobs={"a": job(environment="x"), "b": job("pytest -m live", needs=["a"])})},
        {".gitlab-ci.yml": "stages: [deploy, after]\na: {stage: after, script: pytest -m live}"},
        {".gitlab-ci.yml": "a: {needs: [{job: deploy}], script: pytest -m live}"},
    ],
)
def test_a_job_that_follows_a_deployment_is_passed_over(draft, files):
    found = draft(files)
    assert (found.commands, found.commented) == ([USUAL], [])


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "test: db\n\tpytest tests\ndb:\n\tdocker compose up -d db\n"},
        {"tox.ini": "[testenv]\ndocker = db\ncommands = pytest tests\n"},
        {".gitlab-ci.yml": "a:\n  services: !reference [.db, services]\n  script: pytest\n"},
    ],
)
def test_tests_with_containers_are_commented_out_once_and_never_run_bare(draft, files):
    found = draft(files)
    assert found.commands == [] and len(found.commented) == 1


def test_a_linter_that_its_settings_make_fix_is_left_out(draft):
    settings = {"pyproject.toml": "[tool.ruff]\nfix = true\n"}
    found = draft({CI: workflow("ruff check .", "ruff check --no-fix src"), **settings})
    assert found.commands == [USUAL, "ruff check --no-fix src"]
    assert "pyproject.toml makes `ruff check .` rewrite files" in found.said


@pytest.mark.parametrize(
    ("text", "need"),
    [
        (workflow("make test", services=POSTGRES), "services"),
        (workflow("docker compose up -d", "make test"), "services"),
        (workflow({"uses": "someone/redis-action@v1"}, "make test"), "services"),
        (workflow({"uses": "docker/setup-qemu-action@v3"}, "make test"), "services"),
        (workflow("docker build -t shop .", "make test"), "services"),
        (workflow("./serve &", "make test"), "services"),
        (workflow("make test", env=SECRET), "secrets"),
        (workflow({"run": "make test", "env": SECRET}), "secrets"),
        (workflow({"uses": "cloud/login@v1", "with": SECRET}, "make test"), "secrets"),
    ],
)
def test_tests_that_need_what_only_ci_has_are_run_under_no_spelling(draft, text, need):
    found = draft({CI: text, "Makefile": "test:\n\tpytest tests\n"})
    assert found.commands == [] and "#   run: make test" in found.text
    assert f"its job has {need}" in found.said and "No check runs the tests" in found.said


def test_other_tests_are_still_run_beside_those_that_need_services(draft):
    found = draft({CI: workflow("go test -tags=db ./...", services=POSTGRES)}, GO)
    assert (found.commands, found.commented) == (["go test ./..."], ["go test -tags=db ./..."])


@pytest.mark.parametrize(
    "text",
    [
        workflow("pytest tests", {"run": "./deploy.sh", "env": SECRET}),
        workflow({"uses": "a/b@v1", "with": {"t": "${{ secrets.GITHUB_TOKEN }}"}}, "pytest tests"),
        workflow("pytest tests", env={"GITHUB_TOKEN": "${{ secrets.GITHUB_TOKEN }}"}),
        workflow("./a &\n./b &\nwait", "pytest tests"),
        workflow("pytest tests", container="python:3.12"),
        workflow("pytest tests", strategy={"matrix": {"python": ["3.11", "3.12"]}}),
        workflow("pytest tests", on={"push": {"branches": ["main"], "tags": ["v*"]}}),
        workflow("pytest tests", **{"if": "!startsWith(github.ref, 'refs/tags/')"}),
        workflow(
            jobs={"a": job("pytest", **{"runs-on": "windows-2025"}), "b": job("pytest tests")}
        ),
        "\ufeff# ours\r\non: [push]\r\nx: &s\r\n  - run: |\r\n      pytest tests\r\n"
        "jobs:\r\n  a:\r\n    steps: *s\r\n",
    ],
)
def test_an_ordinary_job_gives_its_command(draft, text):
    assert draft({CI: text}).commands == ["pytest tests"]


@pytest.mark.parametrize(
    "text",
    [
        workflow("mypy src", on={"schedule": [{"cron": "0 0 * * *"}]}),
        workflow("mypy src", on=["release", "workflow_dispatch"]),
        workflow("mypy src", on={"push": {"tags": ["v*"]}}),
        workflow("mypy src", on="workflow_call"),
        workflow("mypy src", **{"continue-on-error": True}),
        workflow({"run": "mypy src", "continue-on-error": True}),
        workflow("mypy src", **{"if": "startsWith(github.ref, 'refs/tags/')"}),
        workflow({"run": "mypy src", "if": "failure()"}),
        workflow({"uses": "actions/checkout@v4", "with": {"repository": "a/b"}}, "mypy src"),
    ],
)
def test_what_ci_does_not_enforce_on_a_change_is_passed_over(draft, text):
    found = draft({CI: text})
    assert (found.commands, found.said) == ([USUAL], "")


def test_the_projects_own_workflows_and_actions_are_followed(draft):
    files = {
        CI: workflow(jobs={"a": {"uses": "./.github/workflows/all.yml"}}),
        ".github/workflows/all.yml": workflow("mypy src", {"uses": "./ci"}, on="workflow_call"),
        "ci/action.yml": "runs:\n  steps:\n    - run: pytest tests\n",
    }
    assert draft(files).commands == ["pytest tests", "mypy src"]


@pytest.mark.parametrize("path", [CI, ".gitlab-ci.yml"])
@pytest.mark.parametrize("text", ["jobs: [", "- a\n- b\n", b"\xff\xfej\0o\0"])
def test_a_broken_workflow_is_named_and_the_others_are_read(draft, path, text):
    found = draft({path: text, ".github/workflows/lint.yml": workflow("mypy src")})
    assert f"{path} is broken" in found.said and found.commands == [USUAL, "mypy src"]


@pytest.mark.parametrize("path", ["mise.toml", "Taskfile.yml"])
def test_a_broken_file_of_tasks_is_named(draft, path):
    found = draft({path: "tasks: ["})
    assert f"{path} is broken" in found.said and found.commands == [USUAL]


def test_gitlab_jobs_are_read_with_their_templates_defaults_and_includes(draft):
    pipeline = {
        "include": [{"local": "/ci/lint.yml"}, {"template": "Other.yml"}],
        "default": {"image": "python", "before_script": ["pip install .", "export MODE=fast"]},
        ".db": {"services": ["postgres"]},
        "unit": {"script": ["pytest tests"], "variables": {"TZ": {"value": "UTC"}}},
        "db": {"extends": ".db", "script": "pytest -m db"},
        "live": {"script": "pytest -m live --key $API_KEY"},
        "lenient": {"script": "mypy src", "allow_failure": True},
        "tagged": {"script": "black --check .", "rules": [{"if": "$CI_COMMIT_TAG"}]},
        "nightly": {"script": "mypy tests", "only": ["schedules"]},
    }
    lint = "lint:\n  script: ruff check $CI_PROJECT_DIR\n"
    found = draft({".gitlab-ci.yml": yaml.safe_dump(pipeline), "ci/lint.yml": lint})
    assert found.commands == ["pytest tests", "ruff check ."]
    assert found.checks["tests"].env == {"TZ": "UTC", "MODE": "fast"}
    assert "has services" in found.said and "has secrets" in found.said


def test_a_step_keeps_the_variables_that_bear_on_it(draft):
    env = {"PYTHONPATH": "${{ github.workspace }}/src", "DEBUG": True, "N": 3, "FORCE_COLOR": 1}
    env |= {"PYTHON": "${{ matrix.python }}", "PIP_NO_INPUT": 1, "no name": "x"}
    [check] = draft({CI: workflow("pytest tests", env=env)}).checks.values()
    assert check.env == {"PYTHONPATH": "./src", "DEBUG": "true", "N": "3"}


def test_each_check_of_a_monorepo_has_its_folder_and_its_files(draft):
    scripts = {"test": "jest", "lint": "eslint . && tsc --noEmit", "build": "tsc"}
    api = job("pytest tests", "mypy .", defaults={"run": {"working-directory": "./api"}})
    files = {
        CI: workflow(jobs={"api": api, "web": job("cd web\nnpm run build\nnpm run lint")}),
        "api/pyproject.toml": "",
        "api/tests/test_a.py": PASSES,
        "web/package.json": {"scripts": scripts},
        "web/a.test.ts": "",
        "mypy.ini": "",
    }
    checks = draft(files, {}).checks
    assert {name: (check.cwd, check.run) for name, check in checks.items()} == {
        "api-tests": ("api", "pytest tests"),
        "web-tests": ("web", "npm test"),
        "api-mypy": ("api", "mypy ."),
        "web-lint": ("web", "npm run lint"),
    }
    for path, due in {
        "api/a.py": {"api-tests", "api-mypy"},
        "api/data.csv": {"api-tests"},
        "web/src/a.ts": {"web-tests", "web-lint"},
        "mypy.ini": {"api-tests", "web-tests", "api-mypy"},
    }.items():
        assert {name for name in checks if is_due(checks[name], [path])} == due


@pytest.mark.parametrize("folder", ["..", "/tmp", "gone", "${{ matrix.package }}"])
def test_a_folder_that_is_not_the_projects_is_never_used(draft, folder):
    found = draft({CI: workflow({"run": "pytest -x", "working-directory": folder})})
    assert (found.commands, found.commented) == ([USUAL], ["pytest -x"])


@pytest.mark.parametrize(
    "first",
    [
        "black .",
        "pip install -e .",
        "python manage.py migrate",
        "./deploy.sh",
        "rm -rf src",
        "rm -rf ~/build",
        "git stash",
        "go build -o /usr/local/bin/shop",
        """awk 'BEGIN { system("./deploy.sh") }'""",
        "echo 1 > src/version.py",
        "sed -i s/a/b/ src/shop.py",
        "echo $$(./deploy.sh)",
        "echo $(shell ./deploy.sh)",
    ],
)
@pytest.mark.parametrize("ci", [{}, {CI: workflow("make test")}])
def test_a_task_with_an_unfit_prerequisite_gives_only_its_runners_line(draft, first, ci):
    found = draft({"Makefile": f"test: first\n\tpytest tests\nfirst:\n\t{first}\n", **ci})
    assert (found.commands, found.commented) == (["pytest tests"], ["make test"])


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "include a.mk\ntest: ship\n\tpytest tests\n", "a.mk": "ship:\n\t./ship\n"},
        {"Makefile": "test: a.ship\n\tpytest tests\n%.ship:\n\t./ship\n"},
        {"Makefile": "X := $(shell ./ship)\ntest:\n\tpytest tests\n"},
        {"tox.ini": "[testenv]\ncommands_pre = ./ship\ncommands = pytest tests\n"},
        {"tox.ini": "[testenv]\ncommands = pytest tests\ncommands_post = ./ship\n"},
        {
            "noxfile.py": "import nox\n@nox.session\ndef tests(s):\n"
            "    s.run('pytest', 'tests')\n    s.notify('ship')\n"
        },
        {
            "noxfile.py": "import nox, os\n@nox.session\ndef tests(s):\n"
            "    os.system('./ship')\n    s.run('pytest', 'tests')\n"
        },
    ],
)
def test_a_task_is_not_taken_for_the_part_of_it_that_is_in_sight(draft, files):
    assert draft(files).commands == ["pytest tests"]


def test_a_command_is_never_both_run_and_commented_out(draft):
    step = {"run": "make test", "working-directory": "${{ env.GOPATH }}/src/shop"}
    found = draft({CI: workflow(step), "Makefile": "test:\n\tgo test ./...\n"}, GO)
    assert (found.commands, found.said) == (["make test"], "")


def test_a_task_may_print_build_and_clear_its_own_output(draft):
    recipe = "\t@echo go\n\trm -rf build coverage.out\n\tgo build ./...\n\tgo test $(ALL)\n"
    recipe += "\tgo clean -testcache\n"
    found = draft({"Makefile": f"ALL = $(shell go list ./...)\ntest:\n{recipe}"}, GO)
    assert found.commands == ["make test"]


def test_an_extra_suite_does_not_stand_in_for_a_main_one_that_is_left_out(draft):
    files = {"pytest.ini": "[pytest]\naddopts = -m 'not slow'\n", "Makefile": "test:\n\t./all\n"}
    found = draft(files | {CI: workflow("make test", "pytest -m slow")})
    assert found.commands == ["pytest -m slow", USUAL]


def test_a_package_script_is_held_to_the_same_rule(draft):
    scripts = {"pretest": "prettier --write .", "test": "jest --ci"}
    found = draft({"package.json": {"scripts": scripts}, "a.test.js": ""}, {})
    assert (found.commands, found.commented) == (["jest --ci"], ["npm test"])


def test_lint_tasks_that_no_ci_enforces_are_not_taken(draft):
    found = draft({"Makefile": "lint:\n\truff check .\ntest:\n\tpytest tests\n"})
    assert found.commands == ["make test"]


def test_tox_provides_its_own_tools_and_runs_for_one_python(draft):
    ini = "[tox]\nenvlist = py39,py312\n[testenv]\ncommands = pytest\n"
    ini += "[testenv:lint]\ncommands = flake8\n"
    jobs = {"a": job("tox", strategy={"matrix": {"python": [1, 2]}}), "b": job("tox -e lint")}
    found = draft({"tox.ini": ini, CI: workflow(jobs=jobs)})
    assert found.commands == ["tox -e py", "tox -e lint"]


@pytest.mark.parametrize(
    "step",
    [
        "tox -e ${{ matrix.env }}",
        "tox -e py --installpkg dist/*.whl",
        "tox -e py --installpkg `find dist -name '*.whl'`",
        "tox --skip-pkg-install -e py",
    ],
)
def test_tox_is_run_without_what_ci_has_prepared(draft, step):
    ini = "[testenv]\ncommands =\n  {env:RUN:pytest} {posargs}\n  diff-cover coverage.xml\n"
    assert draft({"tox.ini": ini, CI: workflow(step)}).commands == ["tox -e py"]


def test_a_line_of_a_task_is_not_taken_with_values_that_gate_guessed(draft):
    guessed = "GO = go\nifdef WINDIR\nGO = go.exe\nendif\ntest:\n\t$(GO) test -race ./...\n"
    assert draft({"Makefile": guessed}, GO).commands == ["go test ./..."]
    unknown = "export ID = $(shell id -u)0\ntest:\n\t./ship\n\tgo test -race ./...\n"
    [check] = draft({"Makefile": unknown}, GO).checks.values()
    assert (check.run, check.env) == ("go test -race ./...", {})


def test_what_mise_runs_to_install_a_tool_is_no_part_of_a_task(draft, machine):
    machine.program("mise", "exit 1")
    tasks = "tools.go = {version = '1', postinstall = 'go install x'}\ntasks.ci = 'go test ./...'"
    assert draft({"mise.toml": tasks, CI: workflow("mise run ci")}, GO).commands == ["mise run ci"]


def test_a_task_is_found_for_tests_with_unusual_names(draft):
    files = {"Makefile": "test:\n\tpython -m unittest shop.checks\n", "shop/checks.py": ""}
    assert draft(files, {}).checks["tests"].run == "make test"


def test_hatch_is_not_left_to_run_a_whole_matrix(draft, machine):
    machine.program("hatch", "exit 1")
    envs = '[envs.test]\nscripts.test = "pytest tests"\n[[envs.test.matrix]]\npython = ["3.9"]\n'
    found = draft({"hatch.toml": envs})
    assert (found.commands, found.commented) == (["pytest tests"], ["hatch run test:test"])


def test_a_test_command_that_checks_prose_is_due_for_prose(draft):
    files = {"Makefile": "test:\n\tprettier --check .\n\tpytest\n", "README.md": ""}
    assert is_due(draft(files).checks["tests"], ["README.md"])


def test_a_commented_check_works_once_its_marks_are_removed(draft, machine):
    step = {"run": "pytest -m db", "env": {"DB": "on"}, "working-directory": "tests"}
    text = draft({CI: workflow(step, services=POSTGRES)}).text
    lines = [line for line in text.splitlines() if "Left out" not in line]
    checks = yaml.safe_load("\n".join(line.replace("  # ", "  ", 1) for line in lines))["checks"]
    assert {"run": "pytest -m db", "cwd": "tests", "env": {"DB": "on"}} in checks.values()


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('a :#"\\{}\n\r\t\0\x1b\x85\u2028\ufeffé', min_size=1), st.booleans())
def test_text_from_a_workflow_stays_text(draft, text, has_services):
    command = f"pytest -k '{text}\nenforce: false'" if has_services else f"pytest -k '{text}'"
    settings = {"services": POSTGRES} if has_services else {}
    jobs = {f"{text}\nenforce: false": job(command, env={"A": text}, **settings)}
    found = draft({CI: workflow(jobs=jobs)})
    assert "enforce" not in yaml.safe_load(found.text)
    assert set(found.commands) <= {USUAL, command}
    assert all(line.isprintable() for line in found.text.split("\n"))


@pytest.mark.parametrize("odd", [None, 1, True, "x", [], [None], [[1]], {"a": None}, {1: [2]}])
def test_a_value_of_the_wrong_shape_never_crashes(draft, odd):
    keys = "env if uses with defaults strategy container shell working-directory run"
    steps = [{"run": "mypy src", key: odd} for key in keys.split()]
    jobs = {key: job(odd, *steps) | {key: odd} for key in (*keys.split(), "steps")}
    keys = "script before_script rules only extends variables inherit parallel include default"
    pipeline = {f"job {key}": {"script": "mypy src", key: odd} for key in keys.split()}
    files = {
        CI: workflow(jobs=jobs | {"odd": odd}),
        ".github/workflows/b.yml": workflow("mypy src", on={"push": odd, "pull_request": odd}),
        ".github/workflows/c.yml": workflow("mypy src", on=odd),
        ".gitlab-ci.yml": yaml.safe_dump(pipeline | dict.fromkeys(keys.split(), odd)),
    }
    assert draft(files).commands == [USUAL, "mypy src"]
