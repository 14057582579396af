"""What gate works out about a tool call, the same before it runs and after."""

from __future__ import annotations

import os

from gate import paths
from gate.workspace.files import RealDisk
from gate.workspace.system import user_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import OpenCall
    from gate.event import Call
    from gate.runtime.session import Session
    from gate.runtime.tree import Tree
    from gate.shell.analysis import Analysis, Run

_TEXT_LIMIT = 4000
_SEPARATORS = dict.fromkeys(map(ord, "\"'`/\\()[]{}<>,;:=|&"), " ")
# These print, and add nothing to a test run but a view of its output.
_VIEWERS = ("cd", "echo", "tail", "head", "grep", "cat", "true", "wc", "sort", "export", "set")


def analyse_call(call: Call, cwd: str, home: str) -> Analysis:
    from gate.shell.analyse import analyse

    return analyse(call.command, cwd, RealDisk(), home=home, dialect=call.dialect)


class Reach:
    """Where a call can have effects."""

    def __init__(self, session: Session, call: Call) -> None:
        self.session, self.call = session, call
        self.id = call.id or f"{session.event.conversation} {session.event.agent} {call.tool}"
        project = session.project
        self.analysis: Analysis | None = None
        self.places: list[tuple[str, str]] = []  # of the file that it edits
        self.may_write = call.kind in ("edit", "opaque")
        self.is_aimed = call.kind == "edit"  # it can change its one file and no other
        if call.kind == "shell":
            self.analysis = analyse_call(call, session.cwd, user_home(project.environ))
            self.may_write = not self.analysis.read_only
        elif call.kind == "edit" and call.path:
            self.location = self.locate(call.path)
            self.places = project.places(self.location)
            # Through a hard link, an edit also changes a file of another name.
            self.is_aimed = not os.path.isfile(self.location) or os.stat(self.location).st_nlink < 2

    def locate(self, path: str) -> str:
        return paths.anchored(self.session.project.expand(path), self.session.cwd)

    def trees(self) -> list[Tree]:
        """The trees that it works in."""
        session = self.session
        if self.call.kind == "edit":
            return [session.tree(root) for root in dict.fromkeys(root for root, _ in self.places)]
        folders = [session.cwd]
        if self.analysis:
            folders += [*self.analysis.folders, *(write.path for write in self.analysis.writes)]
        return list(dict.fromkeys(map(session.tree_at, list(dict.fromkeys(folders))[:50])))

    def targets_in(self, tree: Tree) -> list[str] | None:
        if not self.is_aimed:
            return None
        targets = [path for root, path in self.places if root == tree.root]
        watched = [
            path for path in targets if tree.is_watched(path) and not paths.is_absolute(path)
        ]
        if self.session.project.ignore_case:
            watched += [tree.spelling_on_disk(path) for path in watched]
        return watched + self.guard_targets(tree)

    def guard_targets(self, tree: Tree) -> list[str]:
        return tree.own_files.at(self.location) if self.places else []

    def record(self, tree: Tree, asked: list[str]) -> tuple[str, OpenCall] | None:
        """The call as a tree's ledger keeps it. None if it cannot change what that tree watches."""
        targets, event = self.targets_in(tree), self.session.event
        if targets == []:
            return None
        runs = self.analysis.runs if self.analysis else ()
        only_tests = bool(self.analysis and not self.analysis.writes) and _are_tests(runs)
        # Only the words that could be a file's name are kept, since a command may hold a secret.
        words = "" if only_tests else self.call.command.translate(_SEPARATORS)
        text = " ".join(dict.fromkeys(word for word in words.split() if "." in word[-8:]))
        return self.id, {
            "conversation": event.conversation, "agent": event.agent, "at": self.session.started,
            "targets": targets, "text": text[:_TEXT_LIMIT], "asked": asked,
            "only_tests": only_tests, "reflog": -1,
        }  # fmt: skip


def _are_tests(runs: tuple[Run, ...]) -> bool:
    work = [run for run in runs if run.program not in _VIEWERS]
    return bool(work) and all(map(_runs_tests, work))


def _runs_tests(run: Run) -> bool:
    words = (run.program, *run.args[:3])
    if run.program.startswith("python"):
        return "-m" in words and bool({"pytest", "unittest", "coverage"} & set(words))
    if run.program in ("npm", "pnpm", "yarn", "make", "go", "cargo", "node"):
        return any(word in ("test", "--test") or word.startswith("test:") for word in words)
    return run.program in ("pytest", "py.test", "jest", "vitest", "tox", "nox", "coverage")
