"""The work grows in step with a table's rows. It is counted in calls, so no clock is read."""

import cProfile
import pstats

import pytest

TABLES = {
    "tests/test_a.py": (
        "@pytest.mark.parametrize('a, b', [\n%s])\ndef test_f(a, b):\n    assert f(a) == b\n",
        "(%d, 7),\n",
    ),
    "a.test.js": ("test.each([\n%s])('f', (a, b) => { expect(f(a)).toBe(b) })\n", "[%d, 7],\n"),
}


@pytest.mark.parametrize("path", TABLES)
def test_ten_times_the_rows_take_ten_times_the_work(reviewed, path):
    test, row = TABLES[path]

    def calls_for(count):
        before, after = ("".join(row % at for at in range(size)) for size in (count, count + 1))
        profile = cProfile.Profile()
        assert not profile.runcall(reviewed, {path: test % before}, {path: test % after})
        return pstats.Stats(profile).total_calls

    calls_for(1)  # The first call imports the modules.
    assert calls_for(500) < 10.5 * calls_for(50)
