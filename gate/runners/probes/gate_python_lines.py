"""Records which changed statements run in this Python (3.8 or later), and what programs it starts.

gate/runners/results/lines.py has the format. This module is kept out of `sys.modules`, where tools
that fake the file system would find and replace its functions.
"""

from __future__ import annotations

import os
import sys
from os import O_APPEND, O_CREAT, O_WRONLY, close, fsdecode, fsencode, getcwd, getpid, write
from os import open as open_descriptor
from os.path import basename, join, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import CodeType
    from typing import Any

open_file = open
# Python itself does not run, or does not report, the functions that these take over.
UNSEEN_RUNNERS = (b"numba", b"triton", b"taichi", b"torch.jit")
UNSEEN_CALLERS = (b"sys.settrace", b"sys.setprofile", b"sys.monitoring", b"sys.addaudithook")
# Each is imported just before it starts a Python that runs whatever it is handed.
PROCESS_POOLS = ("popen_spawn_posix", "popen_spawn_win32", "popen_forkserver", "popen_loky_posix")
# gate reads what these are told to run. Whatever else they start is a tool of their own.
TASK_RUNNERS = {"tox", "nox", "hatch", "pdm", "poe", "poethepoet", "poetry"}
MOST_INPUT = 100_000


def content_of(path: str) -> bytes | None:
    try:
        with open_file(path, "rb") as file:
            return file.read()
    except (OSError, ValueError):
        return None


class ChangedFile:
    def __init__(self, number: int, path: str, heads: list[list[int]]) -> None:
        self.number, self.path, self.content = number, path, content_of(path) or b""
        # This maps each line of a statement's head to the statement's first line.
        self.first_lines = {line: head[0] for head in heads for line in range(head[0], head[2] + 1)}
        self.is_seen = not any(word in self.content for word in UNSEEN_RUNNERS + UNSEEN_CALLERS)


class Recorder:
    def __init__(self, folder: str, probes: str) -> None:
        self.record, self.probes = join(folder, f"python.{getpid()}.txt"), probes
        listed = eval(content_of(join(folder, "python.json")) or b"[]")
        self.files = [ChangedFile(*each) for each in listed]
        self.by_filename: dict[str, ChangedFile | None] = {}
        self.marked: list[CodeType] | None = None  # None if Python reports lines by itself
        words = getattr(sys, "orig_argv", [])[2:] if sys.argv[:1] == ["-m"] else sys.argv
        self.is_task_runner = not TASK_RUNNERS.isdisjoint(map(basename, words[:1]))

    def note(self, *words: object) -> None:
        """A forked child runs no exit handler, and a test may close every open file."""
        try:
            descriptor = open_descriptor(self.record, O_WRONLY | O_CREAT | O_APPEND, 0o600)
            write(descriptor, " ".join(map(str, words)).encode() + b"\n")
            close(descriptor)
        except OSError:
            pass  # The check has ended, and this process has outlived it.

    def note_lines(self, word: str, file: ChangedFile, lines: Iterable[int | None]) -> None:
        firsts = {file.first_lines[line] for line in lines if line in file.first_lines}
        if firsts or word == "loaded":
            self.note(word, file.number, *firsts)

    def file_named(self, filename: str) -> ChangedFile | None:
        """tox and a plain install run a copy of the file."""
        if filename not in self.by_filename:
            name = basename(realpath(filename))
            named = [each for each in self.files if basename(each.path) == name]
            same = [each for each in named if realpath(each.path) == realpath(filename)]
            same = same or [each for each in named if each.content == content_of(filename)]
            self.by_filename[filename] = same[0] if same else None
            for each in same:
                if not each.is_seen or len(same) > 1:
                    self.note("unseen", each.number)
        return self.by_filename[filename]

    def note_start(self, words: Any, env: Any = None, cwd: Any = None) -> None:
        if self.is_task_runner:
            return
        env = os.environ if env is None else env
        variables = {fsdecode(name): fsdecode(value) for name, value in env.items()}
        if isinstance(words, (str, bytes)):
            words = ["sh", "-c", fsdecode(words).replace(os.sep, "/")]
        has_probe = self.probes in variables.get("PYTHONPATH", "").replace("/", os.sep)
        texts = [variables.get("PATH", ""), join(getcwd(), fsdecode(cwd or "")), *words]
        self.note("start", int(has_probe), *(f"x{fsencode(text).hex()}" for text in texts))


def watch_events(recorder: Recorder) -> None:
    """Audit events cannot be faked away by a test, and leave nothing for it to see."""

    def on_popen(program: Any, words: Any, cwd: Any, env: Any) -> None:
        process = sys._getframe(2).f_locals["self"]
        if recorder.is_task_runner or str(words[-1]).endswith("/gate_ask.sh"):
            return
        if isinstance(words, str):  # Windows has joined them already.
            words = process.args
        recorder.note_start(words, env, cwd)
        if isinstance(words, list) and all(fsdecode(each).startswith("-") for each in words[1:]):
            note_input(recorder, process)

    def on_spawn(program: Any, words: Any, env: Any) -> None:
        if sys._getframe(2).f_globals.get("__name__") != "subprocess":
            recorder.note_start([program, *words[1:]], env)

    def on_import(module: str, filename: Any, *rest: Any) -> None:
        if module.endswith(PROCESS_POOLS):
            recorder.note_start([sys.executable, "-m", module.partition(".")[0]], {})
        # Only a compiled module comes with its file, and one may stand in for the source.
        for each in recorder.files if filename else ():
            if basename(each.path) == f"{module.rpartition('.')[2]}.py":
                recorder.note("unseen", each.number)

    def on_compile(source: Any, filename: Any) -> None:
        if filename == "<string>" and isinstance(source, bytes):
            for each in recorder.files:
                if each.content.replace(b"\r\n", b"\n") in source:
                    recorder.note("unseen", each.number)

    def on_exec(code: Any) -> None:
        marked = recorder.marked
        is_unmarked = marked is not None and not any(code is each for each in marked)
        if is_unmarked and (file := recorder.file_named(code.co_filename)):
            recorder.note("unseen", file.number)

    listeners: dict[str, Callable[..., None]] = {
        "subprocess.Popen": on_popen,
        "os.system": recorder.note_start,
        "os.exec": on_spawn,
        "os.posix_spawn": on_spawn,
        "os.spawn": lambda mode, program, words, env: recorder.note_start(words, env),
        "import": on_import,
        "compile": on_compile,
        "exec": on_exec,
    }

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if event in listeners:
            try:
                listeners[event](*details)
            except Exception:  # It would otherwise be raised in the project's own call.
                recorder.note("lost")

    sys.addaudithook(on_event)


def note_input(recorder: Recorder, process: Any) -> None:
    """An interpreter that is given no file reads its program from its input."""
    from weakref import ref

    weakly = ref(process)

    def communicate(input: Any = None, timeout: Any = None) -> Any:
        if input and len(input) < MOST_INPUT:
            text = input.encode(errors="replace") if isinstance(input, str) else bytes(input)
            recorder.note("input", f"x{text.hex()}")
        process: Any = weakly()
        return type(process).communicate(process, input, timeout)

    process.communicate = communicate


def lines_in(code: CodeType) -> Iterator[int | None]:
    yield from (line for _, _, line in code.co_lines())
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from lines_in(constant)


def monitor(recorder: Recorder, monitoring: Any) -> None:
    """Each event switches itself off, so a line costs nothing after its first run."""
    # The lower numbers are those of debuggers, coverage tools and profilers.
    tool = next(number for number in (4, 3) if monitoring.get_tool(number) is None)

    def on_start(code: CodeType, offset: int) -> object:
        if file := recorder.file_named(code.co_filename):
            if code.co_name == "<module>":
                recorder.note_lines("loaded", file, lines_in(code))
            monitoring.set_local_events(tool, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def on_line(code: CodeType, line: int) -> object:
        if file := recorder.file_named(code.co_filename):
            recorder.note_lines("ran", file, [line])
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "gate")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)


def start(folder: str, probes: str, load: Callable[[str], dict[str, Any]]) -> None:
    recorder = Recorder(folder, probes)
    try:
        if recorder.files:
            record_lines(recorder, load)
        watch_events(recorder)
    except Exception:  # The run must go on as it would without gate.
        recorder.note("lost")


def record_lines(recorder: Recorder, load: Callable[[str], dict[str, Any]]) -> None:
    # A `.pth` file may have imported some of the project already.
    for module in list(sys.modules.values()):
        if file := recorder.file_named(getattr(module, "__file__", None) or ""):
            recorder.note("unseen", file.number)
    if monitoring := getattr(sys, "monitoring", None):
        monitor(recorder, monitoring)
    else:
        load("gate_python_marks")["mark_on_import"](recorder)
