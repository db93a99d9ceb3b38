"""Operating points of arrays on a device are those of the same rows in NumPy."""

import numpy as np
import pytest

import cutline

KEYS = ("recall@fpr=0.1", "precision@recall=0.6", "precision@flagged=20", "recall@precision=0.7", "eer")


@pytest.mark.parametrize("weight", [None, "counts", "sample_weight"])
def test_values_intervals_averages_and_bands(send, weight):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 400)
    rows = {"y_true": y, "y_score": (0.7 * random.random(400) + 0.25 * y).round(2)}
    rows |= {weight: random.integers(1, 4, 400)} if weight else {}

    def figures(rows):
        ev, groups = cutline.evaluate(**rows), cutline.evaluate_groups(**rows, by=np.arange(400) % 3)
        found = [result.estimate(key) for key in KEYS for result in (ev, groups)]
        bands = [ev.band(kind, [0.2, 0.5]).low for kind in ("roc", "pr", "decision")]
        return np.append([(one.value, one.low, one.high) for one in found], bands)

    assert figures({name: send(column) for name, column in rows.items()}) == pytest.approx(figures(rows), rel=1e-7)
