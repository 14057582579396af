"""A project in memory, for tests of what judges a change."""

from types import SimpleNamespace

from gate.changes import FileChange
from gate.languages.roles import is_test_path

# `shortcuts: true`, as it is compiled.
EVERYWHERE = SimpleNamespace(paths=[SimpleNamespace(needle="", regex="")], except_=[], ignore=[])


class Project:
    """Files before and after some edits, in which None deletes a file."""

    is_test = staticmethod(is_test_path)

    def __init__(self, before, edits):
        self.before, self.after = before, before | edits
        self.changes = changes_between(before, self.after)
        self.opened = set()

    def paths(self):
        return sorted(path for path, content in self.after.items() if content is not None)

    def read(self, path):
        self.opened.add(path)
        return as_bytes(self.before.get(path))


def changes_between(before, after):
    return tuple(
        FileChange(path, as_bytes(before.get(path)), as_bytes(after.get(path)))
        for path in before | after
        if before.get(path) != after.get(path)
    )


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
