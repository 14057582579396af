"""Projects for each task runner. Their programs are stand-ins that note how they were started."""

JUST = {
    "justfile": """\
# The project's tasks.
set export := false
import 'shared.just'
import? 'absent.just'
mod web

alias t := test
flags := "-q " + '-x'
export STAGE := env("STAGE", "dev")
target := (if STAGE == "dev" { "tests" } else { "all" }) / "unit"

[private]
@all: lint (test "-k" "one") && report
    # A comment, with an apostrophe's trap
    -ruff check \\
        src

[group('checks'), doc("Runs: tests")]
test *args: lint
    @{{ runner }} {{flags}} {{ target }} {{args}}

report kind="xml" $LEVEL='2':
    mypy --{{kind}} '{{{{x}}'

[working-directory: 'web']
inner:
    pytest

[positional-arguments]
given +words:
    pytest "$@"

block:
    #!/usr/bin/env bash
    set -euo pipefail
    cd {{justfile_directory()}}/web
    STAGE=block pytest {{flags}}

again:
    {{just_executable()}} lint inner
""",
    "shared.just": 'runner := "pytest"\nlint:\n\truff check .\n',
    "web/mod.just": "test word='':\n  pytest web {{word}}\n",
}
MISE = {
    "mise.toml": """\
[env]
STAGE = "dev"
[vars]
flags = "-q"
[tasks]
lint = "ruff check ."
"test:unit" = { run = "pytest {{vars.flags}} unit", depends = "lint", alias = "u" }
[tasks."test:ci"]
description = "All of it"
depends = ["lint"]
depends_post = ["report --xml"]
env = { LEVEL = 2, STAGE = "ci" }
dir = "{{config_root}}/web"
run = ["mypy src", "pytest -x {{env.STAGE}}"]
[tasks.report]
run = "mypy"
[tasks.all]
depends = ["test:*"]
[tasks.steps]
run = [{ task = "lint" }, "pytest"]
[tasks.block]
run = '''
#!/usr/bin/env bash
cd web
pytest "$@"
'''
[tasks.filed]
file = "web/go.sh"
""",
    ".config/mise.toml": '[tasks.other]\nrun = "pytest other"\n[tasks.lint]\nrun = "mypy"\n',
    "mise.ci.toml": '[tasks.lint]\nrun = "ruff check ci"\n',
    "web/go.sh": "#!/bin/sh\npytest filed\n",
    "mise-tasks/check/deep": (
        '#!/bin/sh\n#MISE depends=["lint"]\n#MISE env={LEVEL = "3"}\npytest deep "$@"\n'
    ),
    ".mise/tasks/named.sh": '#!/bin/bash\n#MISE alias="n"\n#MISE dir="web"\npytest named\n',
}
TASK = {
    "Taskfile.yml": """\
version: '3'
includes:
  plain: ./web
  web: {taskfile: ./web/Taskfile.yml, dir: ./web, aliases: [w], vars: {KIND: browser}}
  absent: {taskfile: ./absent.yml, optional: true}
env: {STAGE: dev}
vars:
  FLAGS: -q
  RUN: 'pytest {{.FLAGS}}'
tasks:
  default: [{task: test}]
  lint: ruff check .
  once: {run: once, cmd: mypy src}
  test:
    aliases: [t]
    deps: [lint, once]
    env: {LEVEL: 2}
    vars: {WHERE: '{{.WHERE | default "tests"}}'}
    cmds:
      - defer: mypy last
      - task: once
      - '{{.RUN}} {{.WHERE}} {{.UNSET}} {{.CLI_ARGS}}'
  both:
    dir: '{{.ROOT_DIR}}/web'
    cmds:
      - {task: test, vars: {WHERE: unit}}
      - cmd: |
          STAGE=both pytest one
          pytest two
        ignore_error: true
""",
    "web/Taskfile.yml": """\
version: '3'
vars: {WHERE: inner}
tasks:
  default: pytest default
  test:
    deps: [':lint', build]
    cmds: ['pytest {{.KIND}}']
  build: mypy .
""",
}
HATCH = {
    "pyproject.toml": """\
[project]
name = "shop"
version = "1"
[tool.hatch.envs.default]
installer = "uv"
skip-install = true
env-vars = { STAGE = "dev" }
[tool.hatch.envs.default.scripts]
test = "pytest {args:tests}"
cov = "test -x {args}"
all = ["- ruff check .", "cov {env:STAGE} {env:UNSET:unit}", "cd {root}/web && pytest"]
[tool.hatch.envs.types]
env-vars = { LEVEL = "2" }
scripts = { check = ["mypy src", "test"] }
[tool.hatch.envs.hatch-test]
installer = "uv"
skip-install = true
dependencies = []
extra-args = ["-vv"]
matrix = [{ kind = ["one"] }]
""",
    "web/hatch.toml": '[envs.default]\ninstaller = "uv"\nskip-install = true\n'
    'scripts = { test = "pytest web" }\n',
    "web/pyproject.toml": '[project]\nname = "web"\nversion = "1"\n',
}
PDM = {
    "pyproject.toml": """\
[project]
name = "shop"
version = "1"
[tool.pdm.scripts]
_.env = { STAGE = "dev" }
lint = "ruff check ."
pre_test = { cmd = ["mypy", "a b"] }
test = { cmd = "pytest -q", env = { LEVEL = "2" } }
post_test = { shell = "cd web && mypy ." }
some = { shell = "pytest {args:tests} -x", working_dir = "web" }
all = { composite = ["lint", "test -x", "mypy src"], env = { LEVEL = "3" } }
part = { composite = ["lint", "some {args:unit}"] }
literal = "pytest && ruff"
""",
}
POE = {
    "pyproject.toml": """\
[tool.poe]
executor = "simple"
include = "more.toml"
env = { STAGE = "dev" }
[tool.poe.tasks]
lint = "ruff check ."
all = ["lint", "test -x", { cmd = "mypy src" }]
quick = { ref = "test -k one", env = { STAGE = "quick" } }
block = { shell = "cd web\\npytest $STAGE" }
literal = "pytest && ruff"
[tool.poe.tasks.test]
cmd = '''
pytest -q  # quietly
  "${STAGE} tests"
'''
env = { LEVEL.default = "2" }
[tool.poe.tasks.deep]
deps = ["lint", "other"]
cwd = "web"
cmd = "pytest ${where}"
args = [{ name = "where", default = "unit" }]
""",
    "more.toml": '[tool.poe.tasks]\nother = { cmd = "mypy other", deps = ["lint"] }\n',
    "web/poe_tasks.yaml": "executor: simple\ntasks:\n  test: pytest web\n",
}
MAKE = {
    "Makefile": """\
include rules.mk
-include absent.mk
FLAGS ?= -q
NOW := $(FLAGS)
FLAGS += -x  # a comment
export STAGE = dev
define twice
\tmypy $(1)
\tmypy again
endef
.PHONY: all test lint
all: lint test | check-web
test: export LEVEL = 2
test: lint Makefile
\t@$(RUN) $(FLAGS) $(NOW) \\
\t  $@
check-%:
\tcd $(CURDIR)/$* && $(MAKE) -f ../rules.mk lint
types: ; $(call twice,src)
""",
    "rules.mk": "RUN = pytest\nlint:\n\t-ruff check .\n",
    "web/Makefile": ".ONESHELL:\nall:\n\t@cd ..\n\tpytest\n",
    "functions.mk": """\
HERE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
FOLDERS = . $(patsubst %/,%,$(dir $(wildcard */Makefile)))
NAMES := $(sort $(filter-out b%,c.py b.py a.py a.py))
each:
\t@$(foreach d,$(FOLDERS),(cd $(HERE)$(d) && pytest $(if $(V),-v,-q) $(notdir x/$(d))) &&) mypy
words:
\truff $(NAMES:.py=.pyi) $(addprefix -I,$(subst .,-,$(NAMES))) $(addsuffix /,$(firstword a b))
\t$(shell which mypy) $(filter %.py c,a.py b c) $(findstring a,b a) $(findstring c,b a)
""",
}
TOX = {
    "tox.ini": """\
[tox]
envlist = py,py-typed
[testenv]
skip_install = true
allowlist_externals = *
passenv = ROOT,RUN
setenv =
    FLAGS = -q
    typed: RUN = mypy --strict
commands = {env:RUN:pytest} {env:FLAGS} {posargs:{env:WHERE:tests}}
""",
    "other/tox.toml": """\
[env_run_base]
skip_install = true
allowlist_externals = ["*"]
pass_env = ["ROOT"]
set_env.FLAGS = "-x"
commands = [
  ["pytest", { replace = "env", name = "FLAGS", default = "-q" }],
  { replace = "posargs", default = [["mypy", "{env:WHERE:src}"]], extend = true },
]
""",
}
_PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
# For each task runner, a command that reaches pytest through a second task, beside a third.
SUITES = {
    "just": (
        "just check",
        {"justfile": "check: unit\nunit:\n  pytest -q\ndocs:\n  mkdocs build\n"},
    ),
    "mise": (
        "mise run check",
        {
            "mise.toml": '[tasks]\ndocs = "mkdocs build"\ncheck.depends = ["unit"]\n'
            '[tasks.unit]\nrun = "pytest -q"\n'
        },
    ),
    "mise file": ("mise run check", {".mise/tasks/check": "#!/bin/sh\npytest -q\n"}),
    "task": (
        "task check",
        {
            "Taskfile.yml": "version: '3'\ntasks:\n  docs: mkdocs build\n  check: {deps: [unit]}\n"
            "  unit:\n    cmds:\n      - pytest -q\n"
        },
    ),
    "hatch": (
        "hatch run check",
        {
            "pyproject.toml": f'{_PROJECT}[tool.hatch.envs.default]\ninstaller = "uv"\n'
            "skip-install = true\n[tool.hatch.envs.default.scripts]\n"
            'check = ["unit"]\nunit = "pytest -q"\ndocs = "mkdocs build"\n'
        },
    ),
    "pdm": (
        "pdm run check",
        {
            "pyproject.toml": f'{_PROJECT}[tool.pdm.scripts]\ncheck.composite = ["unit"]\n'
            'unit.shell = "pytest -q"\ndocs = "mkdocs build"\n'
        },
    ),
    "poe": (
        "poe check",
        {
            "pyproject.toml": '[tool.poe.tasks]\ncheck = ["unit"]\n'
            'unit = { shell = "pytest -q" }\ndocs = "mkdocs build"\n'
        },
    ),
}
PROJECTS = {
    "just": JUST,
    "mise": MISE,
    "task": TASK,
    "hatch": HATCH,
    "pdm": PDM,
    "poe": POE,
    "make": MAKE,
    "tox": TOX,
}
COMMANDS = {
    "tox": ["tox", "tox -e py -- -k one", "RUN=ruff tox -e py", "cd other && tox -e py"],
    "make": [
        "make",
        "make test FLAGS=-v LEVEL=3",
        "FLAGS=-v make test",
        "make types",
        "make -C web",
        "make -f functions.mk each words",
        "make -f functions.mk V=1",
    ],
    "just": [
        *("just", "just t -k one", "just flags=-v test", "just --set flags slow test"),
        *("STAGE=ci just test", "just lint report html 3 inner", "just given 'a b' c"),
        *("just block", "just again", "just web::test", "just web test x", "cd web && just lint"),
        "just -f shared.just -d web lint",
    ],
    "mise": [
        *("mise run test:ci", "mise run test:ci -- -k one", "mise r u -x", "mise lint"),
        *("mise run all", "mise run lint ::: other", "mise run steps", "mise run block -x"),
        *("mise run filed", "mise run check:deep -x", "mise run n", "mise run named"),
        *("mise -E ci run lint", "mise -C web run lint", "mise exec -- pytest -q"),
    ],
    "task": [
        *("task", "task t -- -k 'a b'", "task test WHERE=unit", "task test FLAGS=-v", "task both"),
        *("STAGE=ci task lint", "task web:test", "task w:build", "task plain:test", "task web"),
        *("task -d web build", "task -t web/Taskfile.yml"),
    ],
    "hatch": [
        *("hatch run test", "hatch run cov -k 'a b'", "hatch run all", "hatch run types:check"),
        *("hatch -e types run pytest -q", "hatch env run -e types check", "hatch test"),
        *("hatch test -p -k one", "cd web && hatch run test"),
    ],
    "pdm": [
        *("pdm run test -k 'a b'", "pdm test", "pdm run some", "pdm run some -q", "pdm run all -v"),
        *("pdm run part", "pdm run literal", "cd web && pdm run pytest", "cd web && pdm run lint"),
    ],
    "poe": [
        *("poe test -k one", "poe all", "poe quick -v", "poe block", "poe literal", "poe deep"),
        *("poe -C web test", "LEVEL=3 poe test"),
    ],
}
