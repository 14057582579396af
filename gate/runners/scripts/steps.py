"""A script of the project's, and the programs that it starts."""

from __future__ import annotations

import posixpath
import re
import shlex
from functools import lru_cache

from gate.paths import joined
from gate.record import Record
from gate.runners.programs import program_name, real_program, runner_for
from gate.runners.scripts.filling import absolute, words_of
from gate.shell.analyse import NO_DISK, analyse
from gate.shell.programs.table import TASK_RUNNERS, TOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.shell.analysis import Analysis, Run

SHELLS = ("sh", "bash", "zsh", "dash")
# Their plain commands look as they do in `sh`.
_OTHER_SHELLS = ("pwsh", "powershell", "cmd", "fish", "nu")
# Stands among a step's variables if it runs in a folder that gate had to guess.
GUESSED_FOLDER = "PWD=$PWD"
_MOST_LINES = 500


class Step(Record):
    """One program that a script may start."""

    folder: str
    program: str
    args: tuple[str, ...]
    runner: str = ""  # the runner that it is, if any
    path: str = ""  # the program as it was written, if that is a path
    env: tuple[str, ...] = ()
    condition: str = ""  # as in `Run`
    decides: bool = True  # if it fails, the whole surely fails
    excuse: str = ""  # as in `Run`
    words: tuple[str, ...] = ()  # with what starts the program, such as `python -m` or `c8`

    @property
    def text(self) -> str:
        return " ".join([self.program, *self.args])


class Script(Record):
    """Commands that stand in a file of the project."""

    path: str
    name: str  # for a sentence, such as `the "test" script`
    text: str  # as a shell would read it
    folder: str
    task: str = ""  # the name of the target, the script or the CI job
    args: tuple[str, ...] = ()  # what `$@` stands for
    env: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # of the shell that runs it, such as "errexit"
    may_not_run: bool = False
    excuse: str = ""  # the setting that keeps it from running or from failing, as the file has it
    settings: str = ""  # whatever else in the file bears on these commands
    unread: str = ""  # a part of the task that may run anything, and that gate cannot read
    is_paraphrase: bool = False  # gate wrote the text, for a task that is code and no command

    def with_line(self, line: str) -> Script:
        """make, just, tox and hatch all ignore the failure of a line that begins with `-`."""
        # A variable that stands for Python may be unknown, which leaves `-m pytest`.
        is_ignored = re.match(r"[\s@+]*-(?!m )", line)
        excuse = "a leading -" if is_ignored else self.excuse
        return self.but(text=line.lstrip("\t @+-"), excuse=excuse)

    def run_by(self, interpreter: Sequence[str] = ()) -> Script:
        """With no `interpreter`, the text's first line names one."""
        first_line = self.text.partition("\n")[0] if self.text.startswith("#!") else ""
        named = shlex.join(interpreter) or first_line[2:].strip()
        words = words_of(re.sub(r"^(?:\S*/)?env +(?:-S *)?", "", named)) or ["sh"]
        program, flags = program_name(words[0]), " ".join(words[1:])
        if program in SHELLS and not re.search(r"(?<!\S)-[a-z]*n", flags):
            return self.but(options=shell_options(flags))
        if program in _OTHER_SHELLS:
            return self.but(unread=program)
        if re.search(r"(?<!\S)-[a-z]*c[a-z]*$", flags):
            return self.but(text=shlex.join([*words, self.text]))
        return self.but(text=f"{shlex.join(words)} $script", settings=self.settings + self.text)


def shell_options(flags: str) -> tuple[str, ...]:
    signs = {"errexit": r"errexit|(?<!\S)-[a-z]*e", "pipefail": "pipefail"}
    return tuple(option for option, sign in signs.items() if re.search(sign, flags))


def steps_of(script: Script, caller: Step) -> tuple[list[Step], bool]:
    """Also says whether all of the script could be read."""
    analysis = _analysed(script, caller)
    is_whole = not analysis.refusal and not analysis.has_unparsed
    return list(_steps(analysis, script, caller)), is_whole


def readable_steps_of(script: Script) -> Iterator[Step]:
    """A script in another shell's language still shows which commands it runs, line by line."""
    caller = Step(script.folder, "", ())
    steps, is_whole = steps_of(script, caller)
    if is_whole:
        yield from steps
        return
    for line in script.text.split("\n")[:_MOST_LINES]:
        yield from steps_of(script.but(text=line), caller)[0]


def _analysed(script: Script, caller: Step) -> Analysis:
    options = [word for option in script.options for word in ("-o", option)]
    if re.match(r"#!.* -\w*e", script.text):
        options.append("-e")
    shell = ["sh", *options, "-c", script.text, script.path, *script.args]
    command = shlex.join(["env", *caller.env, *script.env, *shell])
    return _analysis_of(command, absolute(script.folder))


@lru_cache(maxsize=1024)  # `gate init` tries the same few hundred commands for each package.
def _analysis_of(command: str, folder: str) -> Analysis:
    return analyse(command, folder, NO_DISK, whole=tuple(TASK_RUNNERS))


def _steps(analysis: Analysis, script: Script, caller: Step) -> Iterator[Step]:
    for run in analysis.runs[1:]:  # The first is the shell.
        # A script that changes to a folder that cannot be known is usually finding the root.
        is_known = run.cwd and run.cwd.startswith("/-/")
        folder = joined(posixpath.relpath(run.cwd or "", TOP)) if is_known else caller.folder
        program, args = real_program(run.program, run.args)
        runner = runner_for(program, args)
        # Where the project lies is not known, but any other step's paths can be followed.
        root = posixpath.relpath(TOP, absolute(folder))
        from_here = "$PWD" if root == "." else f"$PWD/{root}"
        args = tuple(each.replace(TOP, from_here if runner else root) for each in args)
        env = tuple(each.replace(TOP, from_here) for each in run.env)
        if not is_known and GUESSED_FOLDER not in env:
            env += (GUESSED_FOLDER,)
        if run.program.startswith("python") and not {"-O", "-OO"}.isdisjoint(run.args):
            env += ("PYTHONOPTIMIZE=1",)  # Both switch `assert` off.
        yield Step(
            folder,
            program,
            args,
            runner,
            run.path.replace(TOP, root),
            env,
            _condition(run, script, caller),
            decides=caller.decides and not script.excuse and run.decides_status,
            excuse=run.excuse or script.excuse or caller.excuse,
            words=tuple(each.replace(TOP, root) for each in (run.path or run.program, *run.args)),
        )


def _condition(run: Run, script: Script, caller: Step) -> str:
    conditions = {run.condition, caller.condition}
    if script.may_not_run or "maybe" in conditions:
        return "maybe"
    if "fallback" not in conditions:
        return ""
    is_heard = caller.condition or (caller.decides and not script.excuse)
    return "fallback" if is_heard and (run.condition or run.decides_status) else "maybe"
