"""Works out which files a tool call can change, in the same way before it runs and after."""

from __future__ import annotations

import os

from gate import paths
from gate.engine.ledger import OpenCall
from gate.workspace.files import RealDisk
from gate.workspace.system import user_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call, Edit, Event
    from gate.shell.analysis import Analysis
    from gate.tracking.tree import Tree, Trees

_TEXT_LIMIT = 4000
_MOST_PLACES = 50
# Seconds between a call's end and this hook's start, on a busy machine.
_SLACK = 5
_SEPARATORS = dict.fromkeys(map(ord, "\"'`/\\()[]{}<>,;:=|&"), " ")


def analyse_call(call: Call, cwd: str, home: str) -> Analysis:
    from gate.shell.analyse import analyse

    return analyse(call.command, cwd, RealDisk(), home=home, dialect=call.dialect)


def _file_names(text: str) -> str:
    """Keep only the words that could be a file's name, since a command may hold a secret."""
    words = dict.fromkeys(word for word in text.translate(_SEPARATORS).split() if "." in word[-8:])
    return " ".join(words)[:_TEXT_LIMIT]


class Reach:
    """Describes the files and trees that one call can affect.

    `at` is the time at which gate heard of the call.
    """

    def __init__(self, trees: Trees, event: Event, call: Call, at: float) -> None:
        self.call, self.at, self._trees = call, at, trees
        self.id = call.id or f"{event.conversation} {event.agent} {call.tool}"
        self.conversation, self.agent = event.conversation, event.agent
        self.has_exit_codes = event.abilities.has_exit_codes
        project = self._project = trees.project
        self.cwd = project.working_folder(event)
        self.analysis: Analysis | None = None
        # Each edit comes with its file's location, and with the tree and path for each name of that
        # file.
        self.edits: list[tuple[Edit, str, list[tuple[str, str]]]] = []
        self.only_tests = False
        self.runs_a_script = call.kind == "opaque"
        self.may_write = call.kind in ("edit", "opaque")
        self.is_aimed = bool(call.edits)  # An aimed call can change only the files that it names.
        if call.kind == "shell":
            from gate.runners.jobs import runs_a_script, runs_only_tests

            self.analysis = analyse_call(call, self.cwd, user_home(project.environ))
            self.may_write = not self.analysis.read_only
            self.only_tests = self.may_write and runs_only_tests(self.analysis.runs)
            self.runs_a_script = self.may_write and runs_a_script(self.analysis.runs)
        for edit in call.edits:
            location = self.locate(edit.path)
            self.edits.append((edit, location, project.places(location)))
            if edit.path_may_be_partial and not os.path.lexists(location):
                self.is_aimed = False
                self.edits += [(edit, each, project.places(each)) for each in self._ending_in(edit)]
            # Through a hard link, an edit also changes a file of another name.
            self.is_aimed &= not os.path.isfile(location) or os.stat(location).st_nlink < 2
        self.places = [place for _, _, places in self.edits for place in places]
        self.runs = self.analysis.runs if self.analysis else ()

    @property
    def may_edit(self) -> bool:
        """Say whether the call may change files other than by running tests."""
        is_plain = self.analysis and not self.analysis.writes
        return not (self.only_tests and is_plain and all(run.program != "git" for run in self.runs))

    @property
    def shows_status(self) -> bool:
        """A pipe or a client may hide a failure, and then only the output shows it."""
        return self.has_exit_codes and all(run.decides_status for run in self.runs)

    @property
    def restores(self) -> bool:
        if "restore" not in self.call.command:
            return False
        from gate.rules.guard import gate_command

        return any(gate_command(run) == "restore" for run in self.runs)

    @property
    def earliest_start(self) -> float:
        """The time before which a call that has just ended was not yet running, or 0."""
        return 0.0 if self.call.seconds is None else self.at - self.call.seconds - _SLACK

    def _ending_in(self, edit: Edit) -> list[str]:
        """List the guarded files that the client may take a partial path for."""
        tree, ending = self._trees.holding(self.cwd), paths.normal(f"/{edit.path}")
        files = [
            *map(tree.location, tree.scan_watched().paths()),
            *tree.own_files.locations.values(),
        ]
        return [file for file in files if file.endswith(ending) and os.path.lexists(file)]

    def locate(self, path: str) -> str:
        return paths.anchored(self._project.expand(path), self.cwd)

    def trees(self) -> list[Tree]:
        """List the trees that the call works in."""
        if self.edits:
            return [self._trees.at(root) for root in dict.fromkeys(root for root, _ in self.places)]
        folders = [self.cwd]
        if self.analysis:
            folders += [*self.analysis.folders, *(write.path for write in self.analysis.writes)]
        return list(
            dict.fromkeys(map(self._trees.holding, list(dict.fromkeys(folders))[:_MOST_PLACES]))
        )

    def edits_by_tree(self) -> dict[Tree, dict[str, Edit]]:
        """Group the edits that are inside a tree, each under its file's path in that tree."""
        found: dict[Tree, dict[str, Edit]] = {}
        for edit, _, places in self.edits:
            for root, path in places:
                if not paths.is_absolute(path):
                    tree = self._trees.at(root)
                    found.setdefault(tree, {})[tree.spelling_on_disk(path)] = edit
        return found

    def targets_in(self, tree: Tree) -> list[str] | None:
        if not self.is_aimed:
            return None
        targets = [path for root, path in self.places if root == tree.root]
        watched = [
            path
            for path in targets
            if tree.coverage.is_watched(path) and not paths.is_absolute(path)
        ]
        watched += [tree.spelling_on_disk(path) for path in watched]
        return list(dict.fromkeys(watched + self.guard_targets(tree)))

    def guard_targets(self, tree: Tree) -> list[str]:
        return [path for _, location, _ in self.edits for path in tree.own_files.at(location)]

    def record(self, tree: Tree, turn_began: float) -> tuple[str, OpenCall] | None:
        """Return the call as a ledger keeps it, or None if it cannot change a watched file."""
        targets = self.targets_in(tree)
        if targets == []:
            return None
        analysis = self.analysis
        written = " ".join(write.path for write in analysis.writes) if analysis else ""
        named = written if self.only_tests else self.call.command
        offered: list[tuple[str, str]] = []
        may_offer = any(word in self.call.command for word in ("stash", "--squash"))
        if analysis and may_offer:
            from gate.tracking.calls.git_commands import offered_by

            offered = offered_by(analysis.runs, tree.root, turn_began)
        return self.id, OpenCall(
            self.conversation, self.agent, self.at, targets,
            _file_names(named), only_tests=self.only_tests, writes=_file_names(written),
            seldom_edits=self._seldom_edits(), restores=self.restores, offered=offered,
        )  # fmt: skip

    def _seldom_edits(self) -> bool:
        if not self.analysis or any(write.below for write in self.analysis.writes):
            return False
        from gate.runners.jobs import seldom_edits

        return seldom_edits(self.runs)

    def written(self) -> list[tuple[str, str]]:
        """List the files that it writes on purpose, each as a tree and a path in it."""
        writes = self.analysis.writes if self.analysis and not self.only_tests else ()
        locations = [write.path for write in writes[:_MOST_PLACES] if write.kind != "delete"]
        return self.places + [place for each in locations for place in self._project.places(each)]

    def may_run_a_check(self) -> bool:
        """Say cheaply whether `execution.own_runs.typed` needs to look at this command at all."""
        checks, text = self._project.policy.checks.values(), self.call.command
        commands = (each.run.split() if isinstance(each.run, str) else each.run for each in checks)
        return bool(self.runs) and any(all(word in text for word in words) for words in commands)
