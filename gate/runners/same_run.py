"""Says whether one run of a runner can stand for another."""

from __future__ import annotations

from itertools import pairwise

from gate.paths import below, joined
from gate.record import Record
from gate.runners.options import RunOptions, flags_of, in_force
from gate.runners.table import RUNNERS, is_test_file
from gate.runners.vocabulary import PATH, is_among, normal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.runners.scripts.steps import Step
    from gate.runners.vocabulary import Vocabulary
    from gate.settings.files import FileTree

# Shells, clients and launchers set these for their own use, and so they differ with the spelling.
_BY_THE_WAY = (
    "PATH PWD OLDPWD SHLVL _ COLOR PS1 AI_AGENT "
    "OTEL_METRICS_EXPORTER NoDefaultCurrentDirectoryInExePath PYTHONUNBUFFERED "
    "PYTHONDONTWRITEBYTECODE UV MAKEFLAGS MAKELEVEL MFLAGS BERRY_BIN_FOLDER PROJECT_CWD INIT_CWD "
    "NODE GATE_RUN GATE_STATE_DIR"
)
_BY_THE_WAY_STARTS = (
    "CLAUDE VIRTUAL_ENV _OLD_VIRTUAL_ PYENV_ UV_ POETRY_ PDM_ HATCH_ POE_ MAKE_TERM JUST_ MISE_ "
    "__MISE_ npm_ NPM_CONFIG_ pnpm_config_ PNPM_ YARN_ COREPACK_ NODE_RUN_"
)
# The same goes for these, unless a command sets one on purpose.
_UNLESS_ASSIGNED = "SHELL TERM COLUMNS LINES EDITOR GIT_EDITOR NODE_PATH"
# An interpreter or a runner reads these itself.
_STEERING = ("PYT", "NODE_", "DJANGO_", "VITEST", "JEST", "MOCHA")


class RunStart(Record):
    """How a runner was started, as its own process saw it."""

    runner: str
    folder: str
    args: list[str]
    interpreter: list[str]  # its place, its version and its own options
    programs: str  # the folder of the programs that are installed for that interpreter
    # `python -m pytest` finds modules in the folder, and `pytest` does not.
    imports_from_folder: bool = False
    variables: dict[str, str] = {}  # a hash of each one's value
    packages: str = ""  # stands for those that were installed


def hashed_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Only those that could change a result. A value may be a secret."""
    from hashlib import sha256

    names, starts = f"{_BY_THE_WAY} {_UNLESS_ASSIGNED}".split(), tuple(_BY_THE_WAY_STARTS.split())
    if "TOX_ENV_NAME" in environ:  # tox draws a new seed for each run, as Python would.
        names += ["PYTHONHASHSEED", "PYTHONIOENCODING"]
    return {
        name: sha256(value.encode(errors="replace")).hexdigest()[:16]
        for name, value in environ.items()
        if name not in names and not name.startswith(starts)
    }


def assigned_by(steps: list[Step], env: Mapping[str, str] | None = None) -> set[str]:
    """The assignments that `hashed_variables` passes over, and that may change a result."""
    settings = [f"{name}={value}" for name, value in (env or {}).items()]
    settings += [each for step in steps for each in step.env]
    return {each for each in settings if each.partition("=")[0] in _UNLESS_ASSIGNED.split()}


def is_steered_otherwise(start: RunStart, environ: Mapping[str, str], steps: list[Step]) -> bool:
    """Whether the run had a variable such as PYTEST_ADDOPTS that the steps would not give it."""
    own = {each.partition("=")[0] for step in steps for each in step.env}
    differing = start.variables.items() ^ hashed_variables(environ).items()
    names = {name for name, _ in differing} - own - {"NODE_V8_COVERAGE"}
    return any(name.startswith(_STEERING) for name in names)


def does_as_much(args: Sequence[str], step: Step, files: FileTree, *, is_green: bool) -> bool:
    """Whether the step's runner, given these arguments, gives the result that the step would."""
    module = RUNNERS[step.runner].module()
    vocabulary: Vocabulary = module.OPTIONS
    # A run that stops at its first failure is whole only if it has none.
    idle = f"{vocabulary.aside} {vocabulary.bails if is_green else ''}"
    given, wanted = (_flags(each, vocabulary, idle) for each in (args, step.args))
    if is_green and given != wanted and not _measures_coverage(step, files):
        given = [e for e in given if not is_among(vocabulary.measures, *e) or e[1] == "false"]
    places, wanted_places = ({v for name, v in each if name == PATH} for each in (given, wanted))
    if [each for each in given if each[0] != PATH] != [e for e in wanted if e[0] != PATH]:
        return False
    if places == wanted_places:
        return True
    if not hasattr(module, "usual_tests"):
        return False
    tests = module.usual_tests(step, files)
    return bool(tests) and all(_holds(each, tests, step, files) for each in (places, wanted_places))


def _measures_coverage(step: Step, files: FileTree) -> bool:
    """If not, a run that measures only asks more. If so, another flag may lower the floor."""
    vocabulary = RUNNERS[step.runner].module().OPTIONS
    given = RunOptions(vocabulary, step.folder).with_flags(flags_of(step))
    return bool(in_force(step, given, files).values(f"{vocabulary.measures} *threshold*"))


def _flags(args: Sequence[str], vocabulary: Vocabulary, idle: str) -> list[tuple[str, str]]:
    """The order of one flag's values is kept, since the last may win."""
    if args and is_among(idle, PATH, args[0]):  # a subcommand, such as vitest's `run`
        args = args[1:]
    parsed = vocabulary.parsed(args)
    flags = [(name, "true" if value is None else value) for name, value in parsed.given]
    needed = [
        (normal(name), value)
        for name, value in flags
        if is_among(vocabulary.measures, name, value)
        or not is_among(f"{vocabulary.shown} {idle}", name, value)
    ]
    needed += [(PATH, joined(word) or ".") for word in parsed.operands]
    # In `--cov src`, the word may be the flag's value as well as a path.
    for flag, word in pairwise(args):
        if word in parsed.operands and is_among(vocabulary.measures, flag):
            needed.append((f"after {flag}", word))
    return sorted(needed, key=lambda flag: flag[0])


def _holds(places: set[str], tests: list[str], step: Step, files: FileTree) -> bool:
    """Whether these folders hold the usual tests and no others. With none, a run finds those."""
    folders = [joined(step.folder, each) for each in places]
    inside = (path for path in files.paths() if any(below(path, each) for each in folders))
    are_folders = all(any(below(path, each) for path in tests) for each in folders)
    found = {path for path in inside if is_test_file(path, step.runner)}
    return not places or (are_folders and found == set(tests))
