"""Finds what has happened to the code since a test last changed."""

from __future__ import annotations

from gate.workspace.repository import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gate.changes import FileChange
    from gate.workspace.snapshots import Changes

# A turn that changes more files than this, as a code generator may, is read only in part.
MOST_FILES = 2000
_MOST_COMMITS = 20


class CodeHistory:
    """This is a `gate.changes.Past`. `files` gives each file's digest as the code is now."""

    def __init__(
        self,
        root: str,
        tip: str,
        files: Callable[[], Mapping[str, str]],
        with_contents: Callable[[Changes], list[FileChange]],
        own: Callable[[], Changes] = dict,
    ) -> None:
        self._root, self._tip = root, tip
        self._files, self._with_contents, self._own = files, with_contents, own
        self._versions: dict[str, list[tuple[str, bytes]]] = {}
        self._since: dict[str, list[FileChange]] = {}

    def own_changes(self) -> list[FileChange]:
        return self._with_contents(self._own())

    def since(
        self, path: str, has_the_test: Callable[[bytes], bool], is_code: Callable[[str], bool]
    ) -> list[FileChange]:
        commit = self._last_change(path, has_the_test)
        if commit and commit not in self._since:
            then, now = git.files_at(self._root, commit), self._files()
            changes = {
                path: (then.get(path), now.get(path))
                for path in then.keys() | now.keys()
                if then.get(path) != now.get(path) and is_code(path)
            }
            # Among only some of the files, a function that has moved would seem to be gone.
            self._since[commit] = self._with_contents(changes) if len(changes) <= MOST_FILES else []
        return self._since.get(commit, [])

    def _last_change(self, path: str, has_the_test: Callable[[bytes], bool]) -> str:
        """The commit that gave the test its text. Later ones may hold the change being judged."""
        if path not in self._versions:
            arguments = ("rev-list", f"-{_MOST_COMMITS}", self._tip, "--", path)
            commits = git.ask_line(self._root, "--literal-pathspecs", *arguments).split()
            self._versions[path] = [
                (e, git.content_at(self._root, e, path) or b"") for e in commits
            ]
        found = ""
        for commit, content in self._versions[path]:
            if has_the_test(content):
                found = commit
            elif found:
                break
        return found
