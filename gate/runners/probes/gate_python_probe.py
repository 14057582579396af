"""Waits in the checked project's Python (3.8 or later) for a test runner, and records its run.

The records are described in gate/runners/results/probe_output.py. Every Python process of a check
loads this, so it imports next to nothing until a runner starts.
"""

from __future__ import annotations

import os
import sys
from os.path import abspath, dirname, isfile, join, normpath  # bound now, as tests may patch them

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType, TracebackType
    from typing import Any

WANTED = "GATE_RUNNERS"
ASK = "GATE_ASK"
RUNNERS = os.environ.get(WANTED, "").split(",")
PYTEST_PROBE = "gate_pytest_probe"
STANDARD_LIBRARY = dirname(os.__file__) + os.sep
FRAME = r'(?m)^(?:[ |]*File "(.+)", line (\d+)|(\S.*?\.py):(\d+):)'
MOST_TEXT = 20_000
# A runner has not yet loaded any of the project's tests when it imports one of these.
FIRST_IMPORTS = {
    "pytest": "pytest",
    "_pytest.config": "pytest",
    "unittest.main": "unittest",
    "django.core.management": "django",
}
folder = ""  # of the probes, within the scratch folder
note_status: Any = None  # This takes the runner's exit status, if gate has asked for it.


def start(sitecustomize: str) -> None:
    global folder
    folder = dirname(abspath(sitecustomize))
    sys.path[:] = [entry for entry in sys.path if abspath(entry) != folder]
    sys.meta_path.insert(0, Watcher())
    record_lines()
    # The project may have a `sitecustomize` too, which gate's has hidden.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def record_lines() -> None:
    lines = join(dirname(folder), "lines")
    if isfile(join(lines, "python.json")):
        load("gate_python_lines", {})["start"](lines, folder, lambda name: load(name, {}))


def ask_gate(runner: str) -> None:
    """The probes in the agent's shell record nothing themselves. gate names others that do."""
    global folder, note_status
    asking, script = load("gate_python_ask", {}), os.environ.get(ASK)
    args, is_entry = asking["arguments"](runner), isfile(join(dirname(folder), "entry"))
    if args is None and not is_entry:
        return
    hidden = hide()
    answer = asking["ask"](script, runner, args) if script and args is not None else {}
    if "status" in answer:
        os._exit(answer["status"])
    if not is_entry:
        os.environ.update({name: value for name, value in hidden.items() if name != ASK})
    elif answer:
        scratch, path = answer["scratch"], (os.getcwd(), asking["imports_from_folder"]())
        folder = join(scratch, "python")
        note_status = lambda *end: asking["note_end"](scratch, *path, *end)  # noqa: E731
        os.environ.update(answer["env"])
        record_lines()


class Watcher:
    """An import finder that notices runners as they are imported, and loads the other probes."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name in (PYTEST_PROBE, "gate_unittest_probe"):
            from importlib.machinery import ModuleSpec

            return ModuleSpec(name, self)  # type: ignore[arg-type]
        is_first = WANTED in os.environ and FIRST_IMPORTS.get(name) in RUNNERS
        if is_first and isfile(join(folder, "gate_python_ask.py")):
            ask_gate(FIRST_IMPORTS[name])
        if WANTED not in os.environ:
            return None
        if name == "pytest" and "pytest" in RUNNERS and sys.argv[:1] == ["-m"]:
            # The real pytest would be recorded, so what a stand-in for it prints is not to be read.
            os.close(os.open(join(folder, "..", "pytest.watched"), os.O_CREAT | os.O_WRONLY))
        elif name == "_pytest.config" and "pytest" in RUNNERS:
            # This variable holds even where plugins are not loaded automatically.
            plugins = [os.environ.get("PYTEST_PLUGINS"), PYTEST_PROBE]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        elif name == "unittest.main" and "unittest" in RUNNERS:
            __import__("gate_unittest_probe").watch("unittest")
        elif name == "django.core.management" and "django" in RUNNERS and "test" in sys.argv:
            __import__("gate_unittest_probe").watch_django()
        elif name in ("tox.run", "nox.command"):
            follow_subprocesses()
        return None

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        load(module.__name__, vars(module))


def load(probe: str, names: dict[str, Any]) -> dict[str, Any]:
    with open(join(folder, f"{probe}.py"), "rb") as source:
        exec(compile(source.read(), f"<{probe}>", "exec"), names)
    return names


def chosen_tests() -> dict[str, list[str]] | None:
    """If only some tests are to run, the names of those in each file."""
    path = join(dirname(folder), "chosen.json")
    if not isfile(path):
        return None
    import json

    with open(path, "rb") as file:
        chosen: dict[str, list[str]] = json.load(file)
    return chosen


def follow_subprocesses() -> None:
    """tox and nox give each command an environment of their own making, without the probe."""
    from subprocess import Popen

    start_process = Popen.__init__

    def start_with_probe(*args: Any, **named: Any) -> None:
        if env := named.get("env"):
            entries = [folder, *filter(None, env.get("PYTHONPATH", "").split(os.pathsep))]
            path = os.pathsep.join(dict.fromkeys(entries))
            own = {name: os.environ[name] for name in (WANTED, ASK) if name in os.environ}
            named["env"] = {**env, "PYTHONPATH": path, **own}
        start_process(*args, **named)

    Popen.__init__ = start_with_probe  # type: ignore[method-assign]


def hide() -> dict[str, str]:
    """Take gate out of the environment, so that no test sees it. Returns what would put it back."""
    scratch, before = dirname(folder), dict(os.environ)
    os.environ.pop(WANTED, None)
    os.environ.pop(ASK, None)
    for name in ("PYTHONPATH", "PATH"):
        _remove(name, os.pathsep, lambda entry: dirname(normpath(entry)) == scratch)
    _remove("PYTEST_PLUGINS", ",", PYTEST_PROBE.__eq__)
    preload = '--require "{}/node_modules/gate_node_probe.cjs"'.format(scratch.replace("\\", "/"))
    if os.environ.get("NODE_OPTIONS") == preload:
        del os.environ["NODE_OPTIONS"]
    elif preload in os.environ.get("NODE_OPTIONS", ""):
        os.environ["NODE_OPTIONS"] = before["NODE_OPTIONS"].replace(f" {preload}", "")
    return {name: value for name, value in before.items() if os.environ.get(name) != value}


def _remove(variable: str, separator: str, is_ours: Any) -> None:
    entries = os.environ.get(variable, "").split(separator)
    kept = [entry for entry in entries if not is_ours(entry)]
    if not kept:
        del os.environ[variable]
    elif kept != entries:
        os.environ[variable] = separator.join(kept)


class Project:
    """Tells the project's files from those of Python and of installed packages."""

    def __init__(self) -> None:
        self.cwd = os.getcwd()

    def path(self, *parts: str) -> str:
        return normpath(join(self.cwd, *parts)).replace(os.sep, "/")

    def own_file(self, file: str) -> str:
        """The empty string for somebody else's. tox tests an installed copy of the project."""
        path = self.path(file)
        if "-packages/" in path:
            within = path.rpartition("-packages/")[2]
            return next(filter(isfile, (self.path(top, within) for top in ("", "src"))), "")
        return path if isfile(path) and not normpath(path).startswith(STANDARD_LIBRARY) else ""

    def raised_in(self, trace: TracebackType | None) -> str:
        """The project's innermost file in a traceback."""
        found = ""
        while trace:
            found = self.own_file(trace.tb_frame.f_code.co_filename) or found
            trace = trace.tb_next
        return found


class Run(Project):
    def __init__(self, runner: str) -> None:
        import json
        import time

        super().__init__()
        # Tests may replace `json.dumps`, `open`, or the whole file system.
        self.dumps = json.dumps
        path = join(dirname(folder), f"{runner}.{time.time_ns()}-{os.getpid()}.jsonl")
        self.file = open(path, "a", encoding="ascii", buffering=1)  # noqa: SIM115

    def record(self, test: str, outcome: str, message: str = "", trace: str = "") -> None:
        record = {"test": test, "outcome": outcome}
        if outcome == "failed":
            if len(trace) > MOST_TEXT:
                trace = trace[: MOST_TEXT // 2] + "\n" + trace[-MOST_TEXT // 2 :]
            record.update(self.last_own_frame(trace), message=message[:MOST_TEXT], trace=trace)
        self.file.write(self.dumps(record) + "\n")

    def record_skip(self, test: str, origin: str) -> None:
        self.file.write(self.dumps({"test": test, "outcome": "skipped", "origin": origin}) + "\n")

    def record_error(self, test: str, error: BaseException) -> None:
        import traceback

        message = "".join(traceback.format_exception_only(type(error), error))
        trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        self.record(test, "failed", message, trace)

    def last_own_frame(self, trace: str) -> dict[str, str]:
        import linecache
        import re

        for frame in reversed(re.findall(FRAME, trace)):
            if file := self.own_file(frame[0] or frame[2]):
                line = frame[1] or frame[3]
                source = linecache.getline(file, int(line)).strip()
                return {"place": f"{file}:{line}", "source": source}
        return {}

    def end(self, finished: bool, status: int, adds_folders: bool = False) -> None:
        """`adds_folders` says that the runner puts the folder of each test on `sys.path`."""
        self.file.write(self.dumps({"finished": finished}) + "\n")
        self.file.close()
        if note_status:
            try:  # noqa: SIM105
                note_status(status, adds_folders)
            except Exception:  # The run must end as it would without gate, and then proves nothing.
                pass
