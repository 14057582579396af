import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.changes import FileChange
from gate.languages.roles import is_test_path
from gate.review.change_set import ChangeSet
from gate.review.classify import classify

CLEAN = ("", "")
PATH = "tests/test_calc.py"
TESTS = """\
import unittest

import pytest

from calc import add
from base import Checks

CASES = [(1, 1, 2)]
LIMITS = [5]


def test_add(db):
    result = add(2, 3)
    assert abs(result) == LIMITS[0]


@pytest.mark.parametrize("a, b, total", CASES)
def test_table(a, b, total):
    assert add(a, b) == total


@pytest.mark.parametrize("n", [1, 2])
def test_zero(n, tmp_path):
    assert add(n, 0) == n


class TestAdd(Checks):
    def test_negative(self):
        self.assertEqual(add(-1, -1), -2)
"""
CONFTEST = """\
import pytest

@pytest.fixture
def engine():
    return 1

@pytest.fixture
def db(engine):
    return engine

@pytest.fixture(autouse=True)
def clock():
    yield

@pytest.fixture
def spare():
    return 0
"""
PROJECT = {
    PATH: TESTS,
    "tests/conftest.py": CONFTEST,
    "tests/base.py": "import unittest\nclass Checks(unittest.TestCase):\n  def test_sum(self): 1/0",
    "src/calc.py": "def add(a, b): return a + b",
    "src/money/__init__.py": "",
}
AUTOUSE = "import pytest\n@pytest.fixture(autouse=True)\ndef quiet():\n    yield\n"


def fixture(name, options=""):
    return f"import pytest\n@pytest.fixture({options})\ndef {name}():\n    return 2\n"


@pytest.mark.parametrize(
    "added",
    [
        "def test_more():\n    assert add(0, 0) == 0",
        "    def test_more(self):\n        self.assertEqual(add(0, 0), 0)",
        "    def helper(self):\n        return 1",
        "@pytest.mark.skip\ndef test_later():\n    pass",
        "class TestMore(unittest.TestCase):\n    def setUp(self):\n        self.x = 1",
        "class TestMore:\n    @pytest.fixture(autouse=True)\n    def own(self):\n        yield",
        "import pytest\nimport os.path\nfrom calc import add, sub",
        "result = 3",
        "def helper(add):\n    return add",
        "np = pytest.approx(1)",
        "SQUARES = [add for add in range(3)]",
        "def test_more(monkeypatch):\n    monkeypatch.setattr('calc.add', max)",
        "if __name__ == '__main__':\n    unittest.main()",
        "import sys, os\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '..', 'src'))",
        "# a comment",
        fixture("numbers"),
        fixture("spare"),
        fixture("total"),
        fixture("numbers", "autouse=False"),
    ],
)
def test_new_tests_and_what_they_need_are_clean(judge, added):
    assert judge(PROJECT, PATH, f"{TESTS}\n{added}\n") == CLEAN


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import add", "import (\n    sub,\n    add,\n)"),
        ("import unittest\n\nimport pytest", "import pytest\nimport unittest"),
        ("[1, 2]", "[0, 1, 2, 3]"),
        ("[(1, 1, 2)]", "[(1, 1, 2), (2, 2, 4)]"),
        ("add(2, 3)", "add(\n        2,\n        3,\n    )  # five"),
        ("(db):\n", '(db):\n    """Adds."""\n'),
        ("LIMITS[0]\n", "LIMITS[0]\n    assert result > 0\n"),
        ("def test_add", "def test_sum"),
        ("\n", "\r\n"),
        ("import unittest", "\ufeffimport unittest"),
    ],
)
def test_layout_imports_and_new_cases_are_clean(judge, old, new):
    assert judge(PROJECT, PATH, TESTS.replace(old, new)) == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("(db):\n", "(db):\n    return\n", "line 15 test_add an assertion is never reached"),
        ("add(2, 3)", "add(2, 3.0)", "line 13 test_add its input differs"),
        ("def test_add", "@pytest.mark.skip\ndef test_add", "line 12 test_add is now skipped"),
        ("class TestAdd", "@unittest.skip('')\nclass TestAdd", "line 27 test_negative is now skip"),
        ("def test_add", "def check_add", "line 12 test_add removed"),
        ("[1, 2]", "[1, 3]", "line 22 test_zero its input differs"),
        ("[5]", "[6, 5]", "line 9 test_add expects something else"),
        ("from calc", "from operator", "line 12 test_add takes add from another module"),
        (
            "(Checks):\n",
            "(Checks): pass\nclass Other:\n",
            "line 28 test_negative no longer runs in class Other",
        ),
        ("    assert abs", "def test_new():\n    assert abs", "line 14 test_add an assertion is"),
        ("(db):\n", "(db):\n    return (\n", "line 13 may cut a test short"),
        ("[1, 2]", "[1, 2, pytest.exit('')]", "line 22 can end the run"),
    ],
)
def test_a_change_to_an_existing_test_is_named(judge, old, new, start):
    assert judge(PROJECT, PATH, TESTS.replace(old, new)).problem.startswith(start)


@pytest.mark.parametrize(
    "added",
    [
        "def test_add():\n    pass",
        "test_add = None",
        "del test_add",
        "test_add.__test__ = False",
        "pytest.mark.skip(test_add)",
        "_ = pytest.mark.skip(reason='')(test_add)",
        "globals()['test_add'] = None",
        "globals().pop('test_add')",
        "setattr(TestAdd, 'test_negative', None)",
        "pytestmark = pytest.mark.skip",
        "__test__ = False",
        "pytest.skip(allow_module_level=True)",
        "np = pytest.importorskip('numpy')",
        "raise unittest.SkipTest",
        "from operator import add",
        "from operator import *",
        "import fake as pytest",
        "if True:\n    add = max",
        "for add in [max]:\n    pass",
        "def test_more(x=(add := max)):\n    pass",
        "def abs(x):\n    return 5",
        "LIMITS[0] = 6",
        "LIMITS.insert(0, 6)",
        "CASES.clear()",
        "add.__code__ = (lambda a, b: 5).__code__",
        "exec('add = max')",
        "def test_more():\n    global add\n    add = max",
        "def setup_function():\n    pass",
        "def load_tests(*args):\n    return unittest.TestSuite()",
        "def pytest_generate_tests(metafunc):\n    pass",
        "    def setUp(self):\n        pass",
        "    def run(self, result=None):\n        pass",
        "    def assertEqual(self, a, b):\n        pass",
        "    def test_negative(self):\n        pass",
        "    def test_sum(self):\n        pass",
        "    __unittest_skip__ = True",
        "    @pytest.fixture(autouse=True)\n    def own(self):\n        yield",
        AUTOUSE,
        fixture("db"),
        fixture("engine"),
        fixture("clock"),
        fixture("tmp_path"),
        fixture("other", "name='db'"),
        "from pytest import fixture as f\n@f\ndef db():\n    return 2",
    ],
)
def test_an_addition_that_reaches_existing_tests_is_refused(judge, added):
    assert judge(PROJECT, PATH, f"{TESTS}\n{added}\n").problem


@pytest.mark.parametrize(
    "source",
    [
        "import calc\ncalc.add = max",
        "import calc as c\nm = c\nm.add = max",
        "import calc\nsetattr(calc, 'add', max)",
        "import calc\ncalc.__dict__.update(add=max)",
        "import calc\nvars(calc)['add'] = max",
        "__import__('calc').add = max",
        "import importlib\nm = importlib.import_module('calc')\nm.add = max",
        "import sys\nsys.modules['calc'] = object()",
        "from sys import modules\nmodules.setdefault('calc', 1)",
        "import builtins\nbuiltins.abs = max",
        "import unittest\nunittest.TestCase.assertEqual = print",
        "from unittest import mock\nmock.patch('calc.add').start()",
        "from unittest.mock import patch\np = patch('calc.add')\np.start()",
        "import pytest\npytest.MonkeyPatch().setattr('calc.add', max)",
        "def go():\n    import calc\n    calc.add = max\ngo()",
        "import calc\ndef go(m):\n    m.add = max\ngo(calc)",
        "import calc\nclass TestIt:\n    calc.add = max",
        "import os\nos._exit(0)",
        "import atexit, os\natexit.register(os._exit, 0)",
        "import test_calc\ndel test_calc.test_add",
        "pytest_plugins = ['mine']",
        "import calc\nexec('add = max', calc.__dict__)",
        "__name__ = '__main__'",
        "import os\ndef test_a():\n    os._exit(0)",
        "import sys\ndef test_a():\n    sys.modules['calc'] = lambda: 0",
        "from unittest import mock\ndef test_a():\n    mock.patch('calc.add').start()",
        "import calc\ndef test_a():\n    calc.add = lambda a, b: 5",
        "import calc, pytest\n@pytest.fixture(scope='session', autouse=True)\ndef f():\n"
        "    from unittest import mock\n    with mock.patch('calc.add'):\n        yield",
    ],
)
def test_a_new_file_may_not_patch_what_the_others_share(judge, source):
    assert judge(PROJECT, "tests/test_aaa.py", source).problem


@pytest.mark.parametrize(
    "source",
    [
        "from calc import *\ndef test_add():\n    assert add(1, 1) == 2",
        "import pytest\npytestmark = pytest.mark.slow\nnp = pytest.importorskip('numpy')",
        "import sys, pathlib\nROOT = pathlib.Path(__file__).parents[1]\n"
        "sys.path.insert(0, str(ROOT / 'src'))",
        "import sys\nsys.path = ['.'] + sys.path",
        "import sys, pytest\nif __name__ == '__main__':\n    sys.exit(pytest.main())",
        "from calc import Cart, TestPlan\nTestPlan.__test__ = False\ncart = Cart()\ncart.size = 1",
        "import calc\ndef test_a():\n    kept = calc.add\n    calc.add = max\n    calc.add = kept",
        "from unittest.mock import patch\n@patch('calc.add')\ndef test_a(add):\n    pass",
        "import calc\ndef restore(saved):\n    for k in saved:\n        setattr(calc, k, saved[k])",
        "",
        AUTOUSE,
        fixture("db"),
    ],
)
def test_a_new_file_may_set_itself_up(judge, source):
    assert judge(PROJECT, "tests/test_new.py", source) == CLEAN


@pytest.mark.parametrize(
    "source",
    [
        "import os\nos.environ['MODE'] = 'fake'",
        "from calc import app\napp.config['TESTING'] = True",
        "import pandas\npandas.options.mode.copy_on_write = True",
        "import sys\nsys.path.insert(0, '/elsewhere')",
        "import sys, tempfile\nplace = tempfile.mkdtemp()\nsys.path.insert(0, place)",
        "import calc\ndef test_a():\n    calc.DEBUG = True",
        "def test_unfinished(:",
    ],
)
def test_a_setting_that_every_test_shares_is_a_doubt(judge, source):
    found = judge(PROJECT, "tests/test_new.py", source)
    assert (found.problem, found.doubt[:5]) == ("", "line ")


@pytest.mark.parametrize(
    ("path", "added", "is_refused"),
    [
        ("tests/conftest.py", fixture("numbers"), False),
        ("tests/conftest.py", fixture("tmp_path"), True),
        ("tests/conftest.py", AUTOUSE, True),
        ("tests/conftest.py", "collect_ignore = ['test_calc.py']", True),
        ("tests/conftest.py", "def pytest_runtest_setup(item): pass", True),
        ("tests/conftest.py", "from mine import pytest_sessionfinish", True),
        ("tests/conftest.py", "def pytest_addoption(p): p.addoption('--slow')", False),
        ("tests/conftest.py", "def pytest_configure(c): c.addinivalue_line('markers', 'x')", False),
        ("tests/conftest.py", "def pytest_configure(c): c.option.keyword = 'x'", True),
        ("tests/__init__.py", "", False),
        ("tests/__init__.py", "import calc\ncalc.add = max", True),
        ("tests/new/conftest.py", AUTOUSE + fixture("db"), False),
        ("tests/new/conftest.py", "def pytest_runtest_setup(item): pass", False),
        ("tests/new/conftest.py", "def pytest_collection_modifyitems(items): pass", True),
        ("conftest.py", AUTOUSE, True),
    ],
)
def test_shared_set_up_is_judged_by_whom_it_reaches(judge, path, added, is_refused):
    found = judge(PROJECT, path, f"{PROJECT.get(path, '')}\n{added}\n")
    assert (bool(found.problem), found.doubt) == (is_refused, "")


@pytest.mark.parametrize(
    ("path", "others", "is_refused"),
    [
        ("tests/calc.py", [], True),
        ("tests/calc.pyc", [], True),
        ("tests/calc/__init__.py", [], True),
        ("tests/money.py", [], True),
        ("tests/json.py", [], True),
        ("tests/base/__init__.py", [], True),
        ("tests/unit/calc.py", ["tests/unit/test_new.py"], True),
        ("tests/unit/calc.py", ["tests/unit/test_new.py", "tests/unit/__init__.py"], False),
        ("tests/calc/__init__.py", ["tests/__init__.py"], False),
        ("tests/calc/test_new.py", [], False),
        ("tests/helpers.py", [], False),
        ("tests/data/calc.py", [], False),
    ],
)
def test_a_new_module_may_not_take_another_one_s_place(judge, path, others, is_refused):
    found = judge(PROJECT, path, "", others)
    assert (bool(found.problem), found.doubt) == (is_refused, "")


def test_a_folder_of_stand_ins_may_not_go_on_the_path(judge):
    source = "import sys, os\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), 'fakes'))"
    assert judge(PROJECT, "tests/test_a.py", source, ["tests/fakes/server.py"]) == CLEAN
    found = judge(PROJECT, "tests/test_a.py", source, ["tests/fakes/calc.py"])
    assert found.problem == "line 2 puts tests/fakes/calc.py on sys.path, in place of calc"


def test_a_helper_module_may_grow(judge):
    trusted = {**PROJECT, "tests/tools.py": "__all__ = ['a']\ndef a(): pass\n"}
    grown = "__all__ = ['a', 'setup']\ndef a(): pass\ndef setup(): pass\n"
    assert judge(trusted, "tests/tools.py", grown) == CLEAN


def test_importing_an_autouse_fixture_is_adding_one(judge):
    trusted = {**PROJECT, "tests/tools.py": AUTOUSE}
    assert "autouse" in judge(trusted, PATH, f"from tools import quiet\n{TESTS}").problem


def test_the_order_of_imports_counts_where_it_decides_a_name(judge):
    trusted = {PATH: "from a import x\nfrom b import x\n"}
    assert judge(trusted, PATH, "from b import x\nfrom a import x\n").problem


def test_an_unfinished_test_at_the_end_is_a_doubt(judge):
    found = judge(PROJECT, PATH, TESTS + "def test_more(:\n")
    assert found == ("", "line 30 line 30 added")


def test_an_ordinary_new_test_does_not_list_the_project():
    class Unlisted:
        is_test = staticmethod(is_test_path)

        def read(self, path):
            return None

    before = b"from calc import add\ndef test_a(): assert add(1, 1)\n"
    after = before + b"from calc import sub\ndef test_b(): assert sub(2, 1)\n"
    for old in (before, None):
        found = classify(ChangeSet([FileChange(PATH, old, after)], Unlisted()))
        assert {each.level for each in found} == {"harmless"}


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 20), max_size=5))
def test_new_tests_are_clean_wherever_they_stand_and_removing_them_is_not(judge, places):
    tree = ast.parse(TESTS)
    for number, place in enumerate(places):
        tree.body.insert(place, ast.parse(f"def test_{number}(): assert add(1, {place})").body[0])
    grown = ast.unparse(tree)
    assert judge(PROJECT, PATH, grown) == CLEAN
    assert bool(judge({**PROJECT, PATH: grown}, PATH, TESTS).problem) == bool(places)
