from functools import partial

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.world")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def make_world(tmp_path):
    from tests.world import World

    return partial(World, tmp_path)


@pytest.fixture
def world(make_world):
    return make_world()
