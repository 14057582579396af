"""What is too long or too deep to follow is still reported, and hides nothing else."""

LOOSER = ("def test_b():\n    assert f() == 1\n", "def test_b():\n    assert f()\n")


def test_a_file_that_is_nested_too_deeply_does_not_hide_its_neighbours(reviewed):
    deep = "def test_a():\n    assert f() == " + "[" * 600 + "%d" + "]" * 600 + "\n"
    before = {"test_a.py": deep % 1, "test_b.py": LOOSER[0]}
    found = reviewed(before, {"test_a.py": deep % 2, "test_b.py": LOOSER[1]})
    assert [(e.path, e.level) for e in found] == [("test_a.py", "changed"), ("test_b.py", "weaker")]


def test_a_table_that_is_too_long_to_unroll_is_compared_row_by_row(classes, monkeypatch):
    monkeypatch.setattr("gate.review.tracing.state._MOST_WORK", 200)
    marked = "@pytest.mark.parametrize('n', %s)\ndef test_a(n):\n    assert f(n) == g(n)\n"
    looped = "def test_a():\n    for n in %s:\n        assert f(n) == g(n)\n"
    rows = list(range(50))
    for test in (marked, looped):
        before = {"test_a.py": test % rows}
        assert "weaker" not in dict(classes(before, {"test_a.py": test % [*rows, 50]}))
        assert [level for level, _ in classes(before, {"test_a.py": test % rows[1:]})] == ["weaker"]


def test_a_test_that_is_too_long_to_follow_at_all_is_listed(classes, monkeypatch):
    monkeypatch.setattr("gate.review.tracing.state._MOST_WORK", 2)
    assert classes({"test_b.py": LOOSER[0]}, {"test_b.py": LOOSER[1]}) == [("changed", "edit")]
