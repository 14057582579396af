import pytest

from gate.shell.analyse import analyse
from gate.shell.files import normal

FILES = (
    ".env .git/HEAD README.md new.py src/app.py src/tests/x.py tests/a.py tests/b.py tests/.hidden "
    "tests/data.txt tests/deep/c.py empty/.keep"
)


class ListedDisk:
    def __init__(self, root):
        self.files = {f"{root}/{name}" for name in FILES.split()}

    def kind(self, path):
        if normal(path) in self.files:
            return "file"
        return "folder" if self.names(path) else None

    def names(self, folder):
        prefix = normal(folder).rstrip("/") + "/"
        return list({f[len(prefix) :].split("/")[0] for f in self.files if f.startswith(prefix)})


@pytest.fixture
def look():
    def look(command, root="/p", **options):
        return analyse(command, root, ListedDisk(root), home="/home/u", **options)

    return look


@pytest.fixture
def spell():
    """Paths as one string, relative to /p: `tests/**` is a folder, `tests/**/*.py` part of one."""

    def spell(items):
        words = set()
        for item in items:
            path = normal(item.path)
            below = "/".join(["", "**", *item.names]) if item.below else ""
            words.add((path + below).removeprefix("/p/"))
        return " ".join(sorted(words))

    return spell
