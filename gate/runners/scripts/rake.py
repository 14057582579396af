"""The tasks of a Rakefile. It is code, so gate reads only the usual ways to declare a task.

A task that runs tests is given as the runner's command line that does the same.
"""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.languages.table import HASH_COMMENTS, QUOTED
from gate.paths import below, joined, upwards
from gate.record import Record
from gate.runners.scripts.calls import TaskCalls
from gate.runners.scripts.steps import Script
from gate.runners.table import RAKEFILES
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

# The classes that make a task, each with its usual name, its runner and its usual files.
_MAKERS = {
    "Rake::TestTask": ("test", "minitest", "test/test*.rb"),
    "Minitest::TestTask": ("test", "minitest", "test/**/{test_*,*_test}.rb"),
    "RSpec::Core::RakeTask": ("spec", "rspec", ""),
    "RuboCop::RakeTask": ("rubocop", "rubocop", ""),
}
_FOR_THE_RUNNER = ("TEST", "TESTOPTS", "SPEC_OPTS")
_NAME = r"""[:"']?(?P<name>[\w-]+(?::[\w-]+)*)["']?"""
_DECLARATION = (
    rf"(?:(?:::)?(?P<maker>{'|'.join(_MAKERS)})\.(?:new|create)|(?P<word>task|multitask|namespace))"
    rf"\b[ (]*(?:(?!do\b){_NAME})?"
    r"(?:.*?(?:=>|: ) *(?P<needs>.*?))?\)? *(?:(?:\bdo\b|\{)(?P<rest>.*))?$"
)
_NEEDED = r"[\w-]+(?:[:./][\w-]+)*"  # a task, or a file that one makes
_CLEARING = rf"(?:Rake::Task\[|Rake\.application\[|task\(){_NAME}[\])]\.clear(?: |$)"
_VARIABLE = r"""(?m)^ENV\[["'](\w+)["']\] *(?:\|\|)?= *["']([^"'#\n]*)["'] *$"""
_SETTING = r"\w+(?:\.(?P<name>\w+))? *(?P<how>\+?=|<<|-=|\.exclude)(?P<value>.*)"


class _RakeTask(Record):
    path: str
    name: str
    needs: list[str]
    maker: str
    body: list[str]
    clears: bool = False  # It only undoes the declarations before it.


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["rake"])
    if options.has("-T --tasks -n --dry-run -P --prereqs -D --describe"):
        return
    start = joined(step.folder, *options.values("-C --directory")[-1:])
    names = options.values("-f --rakefile") or RAKEFILES
    paths = (joined(up, name) for up in upwards(start) for name in names)
    if not (path := next(filter(files.text, paths), "")):
        return
    folder = posixpath.dirname(path)
    others = [each for each in files.paths() if each.endswith(".rake") and below(each, folder)]
    tasks = [task for each in (path, *others) for task in _declared(each, files.text(each))]
    if "Rails.application.load_tasks" in files.text(path):
        tasks = [*_of_rails(path, files), *tasks]
    tasks = _in_force(tasks)
    # rake hands these to the runner as options. What else a Rakefile sets is not about the run.
    assigned = re.findall(_VARIABLE, files.text(path))
    variables = [f"{name}={value}" for name, value in assigned if name in _FOR_THE_RUNNER]
    variables += [word for word in options.operands if "=" in word]
    calls = TaskCalls()
    for name in [word for word in options.operands if "=" not in word] or ["default"]:
        for script in _named(tasks, name, folder, calls):
            yield script.but(env=tuple(variables))


def tasks_in(path: str, text: str) -> Iterator[Script]:
    tasks = _in_force(list(_declared(path, text)))
    for name in dict.fromkeys(task.name for task in tasks):
        yield from _named(tasks, name, posixpath.dirname(path), TaskCalls("rake"))


def _in_force(tasks: list[_RakeTask]) -> list[_RakeTask]:
    kept: list[_RakeTask] = []
    for task in tasks:
        if task.clears:
            kept = [each for each in kept if each.name != task.name]
        kept.append(task)
    return kept


def _of_rails(path: str, files: FileTree) -> Iterator[_RakeTask]:
    """Rails adds these itself, and rspec-rails puts its own in their place."""
    has_rspec = "rspec-rails" in files.text(joined(path, "..", "Gemfile"))
    yield _RakeTask(path, "test", [], "", ['sh "rails test"'])
    if has_rspec:
        yield _RakeTask(path, "spec", [], "RSpec::Core::RakeTask", [])
    yield _RakeTask(path, "default", ["spec" if has_rspec else "test"], "", [])


def _declared(path: str, text: str) -> Iterator[_RakeTask]:
    """A block is told by its indentation."""
    text = re.sub(f"({QUOTED})|{HASH_COMMENTS}", lambda found: found[1] or "", text)
    text = re.sub(r"(?<=[,\[(])\s*\n\s*|\n\s*(?=[\]).])", "", text)
    lines = [(len(e) - len(e.lstrip()), e.strip()[:1000]) for e in text.split("\n") if e.strip()]
    spaces: list[tuple[int, str]] = []
    for at, (margin, line) in enumerate(lines):
        spaces = [each for each in spaces if each[0] < margin]
        if cleared := re.match(_CLEARING, line):
            yield _RakeTask(path, cleared["name"], [], "", [], clears=True)
        if cleared or not (found := re.match(_DECLARATION, line)):
            continue
        if found["word"] == "namespace":
            spaces.append((margin, found["name"] or ""))
            continue
        end = next((n for n in range(at + 1, len(lines)) if lines[n][0] <= margin), len(lines))
        opening = re.sub(r"^ *\|.*?\||(?:\}|\bend)$", "", found["rest"] or "").split(";")
        body = [each.strip() for each in opening if each.strip()]
        body += [each for _, each in lines[at + 1 : end]]
        own = found["name"] or (_MAKERS[found["maker"]][0] if found["maker"] else "")
        needs = re.findall(_NEEDED, re.sub(r"%[wiWI]", "", found["needs"] or ""))
        name = ":".join([*(space for _, space in spaces), own])
        yield _RakeTask(path, name, needs, found["maker"] or "", body)


def _named(tasks: list[_RakeTask], name: str, folder: str, calls: TaskCalls) -> Iterator[Script]:
    """Each declaration adds to a task, and rake runs a task only once."""
    for task in (each for each in tasks if each.name == name):
        own = Script(task.path, f"the task {name}", "", folder, name, is_paraphrase=True)
        for needed in task.needs:
            near = f"{name.rpartition(':')[0]}:{needed}"
            needed = near if any(each.name == near for each in tasks) else needed
            if any(each.name == needed for each in tasks):
                yield from calls.of(own, [needed], _named(tasks, needed, folder, calls), needed)
            else:
                yield own.but(unread=f"rake {needed}")
        if task.maker:
            yield _made(own, task)
        elif task.body:
            yield _written(own, task.body)
        elif task.clears:
            yield own


def _strings_in(code: str) -> list[str]:
    listed = (word for each in re.findall(r"%[wW][\[({](.*?)[\])}]", code) for word in each.split())
    quoted = (each[1:-1].replace("#{", "${") for each in re.findall(QUOTED, code))
    return [*listed, *quoted]


def _made(own: Script, task: _RakeTask) -> Script:
    _, runner, usual = _MAKERS[task.maker]
    wanted: list[str] = []
    unwanted: list[str] = []
    flags: list[str] = []
    for found in filter(None, (re.match(_SETTING, line) for line in task.body)):
        name, value = found["name"], found["value"]
        if found["how"] in ("-=", ".exclude") or name == "exclude_pattern":
            unwanted += _strings_in(value) or ["$computed"]
        elif name in ("pattern", "test_files", "test_globs"):
            kept, *dropped = re.split(r"\.(?:exclude|reject|grep_v)\b| - ", value)
            wanted += _strings_in(kept) or ["$computed"]
            unwanted += [glob for each in dropped for glob in _strings_in(each) or ["$computed"]]
        elif name in ("rspec_opts", "options", "extra_args"):
            flags += _strings_in(value)
        elif name == "fail_on_error" and value.strip() == "false":
            own = own.but(excuse="fail_on_error = false")
    if runner == "rspec":
        words = [f"--pattern={each}" for each in wanted]
        words += [f"--exclude-pattern={each}" for each in unwanted]
    else:
        # The first word is there for whoever asks whether this command runs tests.
        words = ["test", *(f"--files={each}" for each in wanted or [usual])] if usual else []
        words += [f"--leave-out={each}" for each in unwanted if usual]
    return own.but(text=" ".join([runner, shlex.join(words), *flags]))


def _written(own: Script, body: list[str]) -> Script:
    """Only a body that does nothing but start programs can be followed."""
    lines = []
    for line in body:
        word = re.match(r"(sh|ruby|puts)[ (]|Rake::Task\[.*\]\.(?:invoke|execute)$", line)
        strings = _strings_in(line)
        has_logic = re.search(r"\b(?:if|unless|do|rescue)\b", re.sub(QUOTED, "", line))
        if not word or not strings or has_logic:
            return own.but(unread=f"rake {own.task}", settings="\n".join(body))
        command = strings[0] if len(strings) == 1 else shlex.join(strings)
        start = {"sh": "", "ruby": "ruby ", "puts": "echo "}.get(word[1], "rake ")
        lines.append(start + (shlex.quote(command) if word[1] == "puts" else command))
    return own.but(text="\n".join(lines), options=("errexit",))
