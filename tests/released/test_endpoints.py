"""Every interval, test and guaranteed cut gives what was released. `record.py` writes the values."""

import math

import pytest
from released import cases, pins

ENDPOINTS, RESAMPLED = pins.read("endpoints.json"), pins.read("resampled.json")
TIGHT = {"rel_tol": 1e-7, "abs_tol": 1e-10}
# A test's z is found by a search that stops within 1e-6.
SEARCHED = {"z": {"abs_tol": 1e-5}, "p_value": {"rel_tol": 1e-4}, "p_adjusted": {"rel_tol": 1e-4}}


def agrees(name, found, pinned):
    found = pins.written(found, 17)
    if isinstance(found, float) and isinstance(pinned, list):
        mean, tolerance = pinned
        return abs(found - mean) <= tolerance
    if isinstance(found, float) and isinstance(pinned, float):
        return math.isclose(found, pinned, **SEARCHED.get(name, TIGHT))
    return found == pinned


def check(results, released):
    found = {key: pins.figures(result) for key, result in results}
    assert list(found) == list(released)
    moved = []
    for key, figures in found.items():
        if len(figures) != len(released[key]):
            moved.append(f"{key}: {figures}, released {released[key]}")
            continue
        for (name, figure), pinned in zip(figures.items(), released[key]):
            if not agrees(name, figure, pinned):
                moved.append(f"{key}: {name} is {figure}, released {pinned}")
    assert not moved, "\n".join(moved)


@pytest.mark.parametrize("study", list(ENDPOINTS | cases.EXACT))
def test_closed_forms_are_as_released(study):
    check(cases.EXACT[study](), ENDPOINTS[study])


@pytest.mark.parametrize("study", list(RESAMPLED | cases.RESAMPLED))
def test_resampled_values_are_as_released_within_their_noise(study):
    check(cases.RESAMPLED[study](seed=0), RESAMPLED[study])
