"""The pauses between two looks at the cluster."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._common.pauses import pause_after, pause_under_load


@pytest.mark.parametrize(("waited", "pause"), [(0, 0.15), (4, 0.15), (15, 0.5), (60, 2), (86400, 2)])
def test_a_pause_grows_with_the_wait_up_to_two_seconds(waited, pause):
    assert pause_after(waited, shortest=0.15) == pytest.approx(pause)


@pytest.mark.parametrize(("seconds_left", "pause"), [(600, 1), (2, 1), (0.5, 0.25), (0, 0)])
def test_a_load_is_looked_at_once_a_second_until_its_end_is_near(seconds_left, pause):
    assert pause_under_load(seconds_left) == pause
