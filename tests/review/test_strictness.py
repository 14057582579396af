"""One assertion in the place of another, about the same value."""

import pytest

from tests.samples import verdict_of

SIX = "1, 2, 3, 4, 5, 6"
PYTHON = [
    ("f() < 5", "f() <= 5", "held tolerance"),
    ("f() <= 5", "f() < 5", "silent"),
    ("f() < 5", "f() < 6", "held tolerance"),
    ("f() > 5", "f() > 6", "silent"),
    ("f() < LIMIT", "f() < LIMIT + 1", "held tolerance"),
    ("f() < LIMIT", "f() < LIMIT - 1", "silent"),
    ("f() < LIMIT * 2", "f() < LIMIT * 3", "held tolerance"),
    ("f() > LIMIT - 1", "f() > LIMIT - 2", "held tolerance"),
    ("f() < LIMIT", "f() < OTHER", "told expectation"),
    ("f() > 5", "f()", "held looser"),
    ("'a' in f()", "f() > 'a'", "held looser"),
    ("f().startswith('tea')", "'tea' in f()", "held looser"),
    ("'tea' in f()", "f().startswith('pot')", "told assertion"),
    ("'tea' in f()", "f().startswith('tea')", "told expectation"),
    ("'tea' in f()", "'green tea' in f()", "silent"),
    ("f() > 5", "f() == 7", "silent"),
    ("f() is not None", "f()", "silent"),
    ("f() is not None", "f().name == 'a'", "silent"),
    ("f() == 5", "f() == 5 or f() is None", "held looser"),
    ("f() == 5", "f() > 0 or g()", "held looser"),
    ("f() == None", "f()", "told expectation"),
    ("f() == 0", "not f()", "held looser"),
    ("[x for x in f()] == []", "not [x for x in f()]", "silent"),
    ("f() in (1, 2)", "f() in (1, 2, 3)", "held looser"),
    (f"f() in ({SIX})", f"f() in ({SIX}, 7)", "told expectation"),
    ("f()[0] == 5", "set(f()) == {5}", "held looser"),
    ("len(f()) == 1", "f() == {'a': 1}", "told assertion"),
    ("(f() == 5) is True", "f() == 5", "silent"),
    ("all([f() == 5, g() == 6])", "f() == 5", "held dropped"),
    ("re.search('green tea', f())", "re.search('tea', f())", "held looser"),
    ("math.isclose(f(), 5)", "math.isclose(f(), 5, abs_tol=1)", "held tolerance"),
]
JAVASCRIPT = [
    ("toMatchObject({ a: 1, b: 2 })", "toMatchObject({ a: 1 })", "held looser"),
    ("toMatchObject({ a: 1 })", "toMatchObject({ a: 1, b: 2 })", "silent"),
    ("toBe(5)", "toBeNearly(6)", "told assertion"),
    ("toHaveLength(2)", "toBeDefined()", "held looser"),
]


def judged(reviewed, path, test, old, new):
    """Some code changes too, so that another expected value is only listed."""
    before = {path: test % old, "lib.py": "A = 1\n"}
    return verdict_of(reviewed(before, {path: test % new, "lib.py": "A = 2\n"}))


@pytest.mark.parametrize(("old", "new", "verdict"), PYTHON)
def test_a_python_assertion(reviewed, old, new, verdict):
    assert judged(reviewed, "test_a.py", "def test_a():\n    assert %s\n", old, new) == verdict


@pytest.mark.parametrize(("old", "new", "verdict"), JAVASCRIPT)
def test_a_matcher(reviewed, old, new, verdict):
    assert judged(reviewed, "a.test.js", "it('a', () => { expect(f()).%s })", old, new) == verdict
