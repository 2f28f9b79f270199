"""The pauses between two looks at the cluster."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._common.pauses import pause_after, pause_under_load


@pytest.mark.parametrize(("waited", "pause"), [(0, 0.15), (4, 0.15), (15, 0.5), (60, 2), (86400, 2)])
def test_a_pause_grows_with_the_wait_up_to_two_seconds(waited, pause):
    assert pause_after(waited, shortest=0.15) == pytest.approx(pause)


@pytest.mark.parametrize(
    ("done", "summary_age", "pause"), [(0, 0, 1), (58, 0, 1), (59.5, 0, 0.25), (55, 4.5, 0.25), (55, 9, 0)]
)
def test_a_load_is_looked_at_once_a_second_until_its_end_is_near(done, summary_age, pause):
    assert pause_under_load(60, done, summary_age) == pause
