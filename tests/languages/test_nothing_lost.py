"""Changes that look like a loss and are none, beside the like ones that are."""

import pytest

RUST = "%s#[test]\nfn runs() {\n%s\nassert_eq!(f(), 1);\n}\n"
PYTHON = (
    "import pytest\nfrom a import f, OLD, NEW\n%s\ndef test_f():\n    %s\n    assert f() == 1\n"
)


@pytest.mark.parametrize(
    ("mark", "expected"),
    [("not(windows)", "harmless"), ("windows", "weaker"), ("not(unix)", "weaker")],
)
def test_an_early_return_may_become_a_build_condition(level, mark, expected):
    old = RUST % ("", "if cfg!(windows) { return; }")
    assert level({"tests/a.rs": old}, {"tests/a.rs": RUST % (f"#[cfg({mark})]\n", "")}) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("OLD", "harmless"), ("not OLD", "weaker"), ("OLD or NEW", "weaker"), ("True", "weaker")],
)
def test_an_early_return_may_become_a_skip(level, condition, expected):
    old = PYTHON % ("", "if OLD: return")
    new = PYTHON % (f"@pytest.mark.skipif({condition}, reason='')", "")
    assert level({"test_a.py": old}, {"test_a.py": new}) == expected


@pytest.mark.parametrize(
    ("mark", "body", "expected"),
    [
        ("", "assert cart.total == 2; assert cart.size == 1", "harmless"),
        ("", "assert cart.total == 2; cart.add(3); assert cart.total == 5", "harmless"),
        ("", "cart.add(0); assert cart.total == 2", "weaker"),
        ("", "assert cart.total > 0", "weaker"),
        ("", "assert cart.size == 1", "weaker"),
        ("@pytest.mark.skip", "assert cart.total == 2; assert cart.size == 1", "weaker"),
    ],
)
def test_a_test_may_go_if_another_does_all_that_it_did(level, mark, body, expected):
    test = "\ndef test_%s():\n    cart = Cart(); cart.add(2)\n    %s\n"
    kept = f"import pytest\nfrom a import Cart\n{mark}" + test % ("more", body)
    old = kept + test % ("total", "assert cart.total == 2")
    assert level({"test_a.py": old}, {"test_a.py": kept}) == expected


BRANCH = "    if text.startswith('['):\n        return text.strip('[]').split(',')[0]\n"
CODE = f"def address(text):\n{BRANCH}    return text\n"
PLAIN = "from net import address\ndef test_address():\n    assert address('a') == 'a'\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (CODE.replace(BRANCH, ""), "changed"),
        ("from old import legacy\ndef address(text):\n    return legacy(text)\n", "weaker"),
        ("from old import *\n", "weaker"),
    ],
)
def test_a_case_may_go_with_a_branch_that_its_function_no_longer_reaches(level, code, expected):
    before = {"net.py": CODE, "test_net.py": f"{PLAIN}    assert address('[a]') == 'a'\n"}
    moved = CODE + CODE.replace("address", "legacy")
    assert level(before, {"net.py": code, "old.py": moved, "test_net.py": PLAIN}) == expected


def test_overloads_do_not_explain_away_an_argument(level):
    code = "@overload\ndef edit(text: %s): ...\n@overload\ndef edit(size: %s = 0): ...\n"
    test = "from a import edit\ndef test_edit():\n    assert edit(%r) == 1\n"
    before = {"a.py": code % ("str", "int"), "test_a.py": test % "a"}
    changed = {"a.py": code % ("Text", "Size")}
    assert (
        level(before, {**changed, "test_a.py": test % "a" + "    assert edit('')\n"}) == "harmless"
    )
    assert level(before, {**changed, "test_a.py": test % "b"}) == "changed"


def test_a_parameter_on_several_lines_is_not_taken_for_a_new_one(level):
    code = "def edit(\n    text=None,\n    path: %s = None,\n): ...\n"
    test = "from a import edit\ndef test_edit():\n    assert edit('a') == 1\n"
    before = {"a.py": code % "str", "test_a.py": test}
    after = {"a.py": code % "str\n    | Path", "test_a.py": test + "    assert edit('')\n"}
    assert level(before, after) == "harmless"


def test_an_edited_test_is_not_mistaken_for_a_new_skipped_one(findings):
    test = "def test_%s():\n    with pytest.raises(KeyError):\n        find(%s)\n"
    head, skipped = "import pytest\nfrom a import find\n", "@pytest.mark.skipif(OLD, reason='')\n"
    after = head + test % ("find", "'b'") + skipped + test % ("other", "'a'")
    found = findings({"test_a.py": head + test % ("find", "'a'")}, {"test_a.py": after})
    assert [(each.level, each.test) for each in found] == [("changed", "test_find")]


def test_a_function_in_a_chain_of_checks_leaves_the_later_ones_alone(level):
    test = "it('a', (done) => { request(app).get('/').expect(200)%s.expect('ok', done) })\n"
    more = ".expect((res) => { assert.ok(res.text) })"
    assert level({"a.test.js": test % ""}, {"a.test.js": test % more}) == "harmless"
    assert level({"a.test.js": test % more}, {"a.test.js": test % ""}) == "weaker"


def test_the_statement_that_was_edited_is_the_one_that_is_shown(findings):
    test = (
        "import a\ndef test_f():\n    def spy(text):\n        seen.append(text)\n"
        "    a.watch(a.%s, spy)\n    assert a.f() == 1\n"
    )
    [found] = findings({"test_a.py": test % "Old"}, {"test_a.py": test % "New"})
    assert (found.before, found.after) == ("watch(a.Old, spy)", "watch(a.New, spy)")
