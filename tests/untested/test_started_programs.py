"""What a program that a test starts may have run, on plain values."""

import pytest

from gate.review.untested.imports.graph import ImportGraph
from gate.review.untested.reach import reach_of
from gate.runners.results.lines import StartedProgram, read_probes
from gate.runners.unrecorded import among_starts
from gate.settings.files import FileTree
from gate.untested import WatchedFile

FILES = {
    "shop/__init__.py": "from shop.cart import Cart, total\n",
    "shop/cart.py": (
        "class Cart:\n    def add(self):\n        return total()\n\n"
        "    def drop(self):\n        pass\n"
        "def total():\n    pass\n@app.route('/')\ndef page():\n    pass\n"
        "def load(name):\n    return importlib.import_module(name)\n"
    ),
    "shop/plain.py": "def one():\n    pass\n",
    "cli.py": "import shop.plain\n",
    "tools/other.py": "def other():\n    pass\n",
    "bin/cli.js": "require('../lib/a');\nrequire('fs');\n",
    "bin/loose.js": "require(process.argv[2]);\n",
    "lib/a.js": "",
    "lib/b.js": "",
}
PLACES = {
    "add": ("shop/cart.py", "Cart.add"),
    "drop": ("shop/cart.py", "Cart.drop"),
    "total": ("shop/cart.py", "total"),
    "page": ("shop/cart.py", "page"),
    "other": ("tools/other.py", "other"),
    "a": ("lib/a.js", ""),
    "b": ("lib/b.js", ""),
}
PYTHON, SCRIPTS = "add drop total page other", "a b"
PROGRAMS = {
    "ffmpeg": ("/usr/bin/ffmpeg", b""),
    "chromium": ("/usr/bin/chromium", b""),
    "/p/built": ("/p/built", b""),
    "tool": ("/env/bin/tool", b"#!/env/bin/python3\nfrom tools.other import other\n"),
    "flask": ("/env/bin/flask", b"#!/env/bin/python3\nfrom flask.cli import main\n"),
}


def may_have_run(*words, given=""):
    files = FileTree(lambda path: FILES[path].encode() if path in FILES else None, FILES.keys)
    start = StartedProgram(words, "/p", input=given)
    found = set()
    for program in among_starts(
        [start], "/p", files, lambda name, _: PROGRAMS.get(name, ("", b""))
    ):
        reached = reach_of(program, ImportGraph(files), "/p")
        for name, (path, function) in PLACES.items():
            is_its_language = program.language in (
                "",
                "python" if path.endswith("py") else "javascript",
            )
            if is_its_language and (reached is None or reached.takes_in(path, function)):
                found.add(name)
    return " ".join(name for name in PLACES if name in found)


@pytest.mark.parametrize(
    ("words", "reached"),
    [
        (["git", "log"], ""),
        (["ffmpeg", "-i", "a"], ""),
        (["not-installed"], ""),
        (["python", "-m", "pip", "list"], ""),
        (["python", "-c", "print(1)"], ""),
        (["python", "-c", "import shop"], "page"),
        (["python", "-Ic", "import shop; shop.Cart().add()"], "add total page"),
        (["python", "-c", "import shop; getattr(shop.Cart(), input())()"], "add drop total page"),
        (["python", "-c", "import shop.cart as c; c.load('x')"], PYTHON),
        (["python", "/p/tools/other.py"], "other"),
        (["python", "-W", "error", "-m", "tools.other"], "other"),
        (["sh", "-c", "cd tools && python other.py"], "other"),
        (["tool"], "other"),
        (["python", "cli.py"], PYTHON),
        (["python", "/tmp/made.py"], PYTHON),
        (["python", "-m", "pytest"], PYTHON),
        (["python"], PYTHON),
        (["flask", "run"], PYTHON),
        (["node", "--no-warnings", "bin/cli.js", "x"], "a"),
        (["node", "bin/loose.js"], SCRIPTS),
        (["node", "dist/cli.js"], SCRIPTS),
        (["chromium"], f"{PYTHON} {SCRIPTS}"),
        (["/p/built"], f"{PYTHON} {SCRIPTS}"),
    ],
)
def test_what_a_program_may_have_run(words, reached):
    assert may_have_run(*words) == reached


def test_an_interpreter_runs_what_it_is_given_to_read():
    assert may_have_run("python", "-", given="from shop import total; total()") == "total page"


@pytest.mark.parametrize(
    ("record", "is_whole"),
    [
        (b"lost\nran 0 3\nfound\n", True),
        (b"lost\nran 0 3\n", False),
        (b"ran 0 3\nstart 0 x6", False),
    ],
)
def test_a_record_that_breaks_off_is_not_whole(record, is_whole):
    found = read_probes({"python.1.txt": record}, [WatchedFile("a.py", b"", [])])
    assert (found.ran, found.is_whole) == ({"a.py": {3}}, is_whole)
