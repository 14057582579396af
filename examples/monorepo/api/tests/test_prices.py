from prices import total


def test_adds_tax():
    assert total([100, 200], 10) == 330


def test_half_a_cent_rounds_up():
    assert total([5], 10) == 6
