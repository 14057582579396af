"""The commands that nox would run, as far as its file spells them out."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.languages.source_text import parse
from gate.paths import joined
from gate.runners.scripts.steps import Script
from gate.shell.options import parse_options
from gate.syntax.node import arguments, dotted, last_name, option, rewrite, strings, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree
    from gate.syntax.node import Node

_INSTALLERS = ("uv", "pip", "poetry", "pdm")
_INSTALLING = ("install", "conda_install", "run_install", "run_always")
_PLAIN_CALLS = (
    "session parametrize param run install conda_install log warn debug error skip print main "
    "load_toml python_versions dependency_groups Path resolve absolute exists joinpath dirname "
    "abspath get getenv str int bool list tuple dict set len sorted range any all isinstance "
    "join split strip format startswith endswith lower items keys values append extend "
    "create_tmp machine python_implementation"
)


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, "-f --noxfile -k -t --tags -p --python -db --envdir")
    path = joined(step.folder, (options.values("-f --noxfile") or ["noxfile.py"])[0])
    if options.has("-l --list --list-sessions --install-only --help -h --version"):
        return
    noxfile = _Noxfile(path, files.text(path))
    named = options.operands[: options.before_dashes] + options.values("--session --sessions")
    posargs = options.operands[len(options.operands[: options.before_dashes]) :]
    is_filtered = options.has("-k -t --tags")
    everything = (function for function, _ in noxfile.sessions())
    for function in everything if is_filtered and not named else noxfile.chosen(named):
        for each in noxfile.scripts(function, posargs):
            may_not_run = each.may_not_run or is_filtered
            yield each.but(folder=step.folder, may_not_run=may_not_run)


def tasks_in(path: str, text: str) -> Iterator[Script]:
    noxfile = _Noxfile(path, text)
    for function, _ in noxfile.sessions():
        yield from noxfile.scripts(function, [])


class _Noxfile:
    def __init__(self, path: str, text: str) -> None:
        tree = parse(path, text.encode())
        self._path, self._statements = path, tree.children if tree else ()
        self._functions = {each.text: each for each in self._statements if each.kind == "function"}

    def sessions(self) -> Iterator[tuple[Node, Node]]:
        """Each session's function, with the mark that makes it one."""
        for function in self._functions.values():
            yield from ((function, mark) for mark in function.marks if "session" in dotted(mark))

    def chosen(self, named: list[str]) -> Iterator[Node]:
        """A name may go on with a version or with parameters, as in `tests-3.12(django)`."""
        names = [re.split(r"-\d|\(", name)[0] for name in named or self._default_names()]
        for function, mark in self.sessions():
            is_default = (option(mark, "default") or mark).text != "False"
            if (option(mark, "name") or function).text in names if names else is_default:
                yield function

    def _default_names(self) -> list[str]:
        for each in reversed(self._statements):
            if each.kind == "assign" and dotted(each.target).endswith("options.sessions"):
                return strings(each.value)
        return []

    def scripts(self, function: Node, posargs: list[str]) -> Iterator[Script]:
        names = dict.fromkeys(each.text for each in walk(function) if each.kind == "name")
        helpers = [self._functions[name] for name in names if name in self._functions]
        bodies = [rewrite(each.body, _without_installs) for each in (function, *helpers)]
        nodes = [node for body in bodies for node in walk(body)]
        can_leave = any(node.kind == "return" or last_name(node) == "skip" for node in nodes)
        name, folder = f"the nox session {function.text}", posixpath.dirname(self._path)
        script = Script(self._path, name, "", folder, function.text, settings=repr(bodies))
        outside = (each for each in self._statements if each.kind != "function")
        run = [node for each in (*outside, function, *helpers) for node in walk(each)]
        known = {each.text for each in helpers}
        has_needs = any(option(mark, "requires") for mark in function.marks if mark.kind == "call")
        is_plain = all(_is_plain(node, known) for node in run if node.kind == "call")
        if has_needs or _installs_outside(function) or not is_plain:
            yield script.but(unread=f"the Python code of {name}")
        for call in nodes:
            if call.kind == "call" and (call.callee.kind, call.callee.text) == ("member", "run"):
                words = (word for each in arguments(call) for word in _words(each, posargs))
                yield script.but(
                    text=shlex.join(words),
                    env=("ENV=$env",) if option(call, "env") else (),
                    may_not_run=can_leave or call not in function.body.children,
                    excuse="success_codes" if _accepts_failure(call) else "",
                )


def _words(argument: Node, posargs: list[str]) -> list[str]:
    if argument.kind == "string":
        return [argument.text]
    is_posargs = argument.kind == "spread" and [*map(last_name, argument.children)] == ["posargs"]
    return posargs if is_posargs else ["$_"]


def _is_plain(call: Node, helpers: set[str]) -> bool:
    """Whether gate follows the call, or it only fills an environment or works out a value."""
    name = last_name(call)
    if name in ("run_install", "run_always"):
        return any(each.text in _INSTALLERS for each in arguments(call)[:1])
    return name in helpers or name in _PLAIN_CALLS.split()


def _installs_outside(function: Node) -> bool:
    """A session with no environment of its own installs into the developer's."""
    marks = (mark for mark in function.marks if mark.kind == "call")
    given = (option(mark, name) for mark in marks for name in ("python", "py", "venv_backend"))
    if not any(each and each.text in ("False", "none") for each in given):
        return False
    return any(last_name(node) in _INSTALLING for node in walk(function) if node.kind == "call")


def _accepts_failure(call: Node) -> bool:
    """A runner gives the status 1 when a test fails."""
    codes = option(call, "success_codes")
    if codes is None:
        return False
    return codes.kind != "list" or any(each.text == "1" for each in codes.children)


def _without_installs(node: Node) -> Node:
    """Choosing its packages does not bear on what a session runs."""
    if node.kind != "block":
        return node
    installs = ("install", "run_install")
    return node.having(e for e in node.children if e.kind != "call" or last_name(e) not in installs)
