"""Every interval, test and guaranteed cut gives what was released. `record.py` writes the values."""

import pytest
from released import cases, pins

ENDPOINTS, RESAMPLED = pins.read("endpoints.json"), pins.read("resampled.json")


@pytest.mark.parametrize("study", list(ENDPOINTS | cases.EXACT))
def test_closed_forms_are_as_released(study):
    moved = pins.moved(cases.EXACT[study](), ENDPOINTS[study])
    assert not moved, "\n".join(moved)


@pytest.mark.parametrize("study", list(RESAMPLED | cases.RESAMPLED))
def test_resampled_values_are_as_released_within_their_noise(study):
    moved = pins.moved(cases.RESAMPLED[study](seed=0), RESAMPLED[study])
    assert not moved, "\n".join(moved)
