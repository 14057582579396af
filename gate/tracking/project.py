"""Finds the project that an event is about, with its root, its state and the policy in force."""

from __future__ import annotations

import os

from gate import paths
from gate.record import Record
from gate.tracking.settings_files import all_settings_files
from gate.workspace import locate, system
from gate.workspace.state import State
from gate.workspace.system import expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gate.event import Event
    from gate.policy.schema import Policy


class Given(Record):
    """A check's or a judge's result, to be used instead of running it."""

    code: int | None  # None means that it timed out.
    output: str = ""
    unrun: dict[str, list[int]] = {}  # the changed lines of each file that it did not run


class ProjectOptions(Record):
    policy_flag: str | None = None
    given: Mapping[str, Given] | None = None  # The keys are `checks.NAME` and `judges.NAME`.
    # A command that must leave the real state alone names another folder here.
    state_home: str | None = None
    progress: Callable[[str], None] | None = None
    # No client waits for the answer, so there is no deadline, and no pass is taken from memory.
    by_hand: bool = False
    started: float = 0.0  # This is when the client started this process, if that is known.


class Project:
    # `active_policy.refresh` sets these two.
    policy: Policy
    # These are the policy, the files that it extends, and each place where another could be put.
    policy_files: list[str]

    def __init__(self, start: str, environ: Mapping[str, str], options: ProjectOptions) -> None:
        self.environ, self.options = environ, options
        self.flag = options.policy_flag and os.path.abspath(self.expand(options.policy_flag))
        self.state_home = options.state_home or locate.state_home(environ)
        self._states: dict[str, State] = {}
        self._real: dict[str, str] = {}
        self._settings: dict[str, str] = {}
        self._trees: dict[str, str] = {}
        self.root = self._find_root(start)
        self.state = self.state_of(self.root)
        self.ignore_case = locate.ignores_case(self.root)
        self.policy_key = ""  # It differs whenever the policy in force does.
        # For each rule, this maps the links that it follows to their targets.
        self.links: dict[str, dict[str, str]] = {}
        self.policy_error = ""  # This says why the policy on disk is not the one in force.

    def _find_root(self, start: str) -> str:
        """Find the nearest folder that has a policy, or had one that gate still has a copy of."""
        if self.flag:
            return locate.real(start)
        for root in locate.possible_roots(start):
            if locate.policy_in(root) or os.path.exists(self.state_of(root).path("policy.json")):
                return root
        return locate.real(start)

    def state_of(self, tree_root: str) -> State:
        if tree_root not in self._states:
            flag = self.flag and locate.real(self.flag)
            self._states[tree_root] = State(locate.state_folder(self.state_home, tree_root, flag))
        return self._states[tree_root]

    def tree_roots(self) -> list[str]:
        """List the root, and each worktree that an agent has worked in."""
        return [self.root, *(self.state.read("worktrees") or ())]

    def settings_files(self) -> dict[str, str]:
        """Return every client's settings files, whichever is calling, each with its client."""
        self._settings = self._settings or all_settings_files(self.root, self.environ)
        return self._settings

    def key_of(self, path: str) -> str:
        """Name a file as the ledger does: from the root if it is inside, and else in full."""
        path = paths.normal(path) if paths.has_drive(path) else path
        return paths.below(path, self.root, self.ignore_case) or path

    def places(self, path: str, *, follow: bool = True) -> list[tuple[str, str]]:
        """Return a tree and a path in it for an absolute path as written, and with links resolved.

        A path outside every tree stays absolute. Without `follow`, a final link is not resolved.
        """
        written = paths.normal(path)
        folder, _, name = written.rpartition("/")
        spellings = [written, paths.normal(f"{self.real(folder or '/')}/{name}")]
        if follow:
            spellings += [self.real(written), self.real(path)]
        found = []
        for spelling in dict.fromkeys(spellings):
            tree = self._tree_holding(spelling)
            inside = paths.below(spelling, tree, self.ignore_case)
            found.append((self.root, spelling) if inside is None else (tree, inside))
        if self.links and len(found) > 1:
            # The rules know such a file by its real path, and must not judge it twice.
            links = (item for each in self.links.values() for item in each.items())
            inward = [link for link, target in links if not paths.is_absolute(target)]
            _, as_written = found[0]
            is_linked = any(paths.below(as_written, link) is not None for link in inward)
            return found[1:] if is_linked else found
        return found

    def real(self, path: str) -> str:
        """Do what `locate.real` does with a cache, as a command may name thousands of files."""
        if path not in self._real:
            folder, _, name = path.rpartition("/")
            is_plain = folder and len(path) < 500 and name not in ("", ".", "..")
            if is_plain and not system.may_be_alias(path):
                self._real[path] = f"{self.real(folder).rstrip('/')}/{name}"
            else:
                self._real[path] = locate.real(path)
        return self._real[path]

    def _tree_holding(self, path: str) -> str:
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in self._trees:
            self._trees[folder] = locate.tree_holding(folder, self.root)
        return self._trees[folder]

    def held_out_folders(self) -> list[tuple[str, str]]:
        """List each check that has held-out tests, with their folder."""
        return [
            (check.name, self.real(paths.anchored(self.expand(check.trusted.dir), self.root)))
            for check in self.policy.checks.values()
            if check.trusted and check.trusted.dir
        ]

    def working_folder(self, event: Event) -> str:
        return paths.anchored(event.cwd or ".", self.root)

    def expand(self, path: str) -> str:
        return expand_home(path, self.environ)
