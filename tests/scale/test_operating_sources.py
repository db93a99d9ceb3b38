"""Operating points of every large source are those of the same rows in memory."""

import numpy as np
import polars as pl
import pytest

import cutline


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w"}], ids=["plain", "weights"])
def test_intervals_and_a_band(source, options):
    random = np.random.default_rng(1)
    y = random.integers(0, 2, 5000)
    rows = pl.DataFrame({"y": y, "p": (0.7 * random.random(5000) + 0.25 * y).round(3), "w": 1 + random.random(5000)})

    def figures(ev):
        found = [ev.estimate(key) for key in ("recall@fpr=0.01", "recall@precision=0.8", "eer")]
        return [n for one in found for n in (one.value, one.low, one.high)] + ev.band("pr", [0.5, 0.9]).low.tolist()

    large, expected = (
        cutline.evaluate("y", "p", **source(rows), **options),
        cutline.evaluate("y", "p", data=rows, **options),
    )
    assert large.tally.most_gathered, "the rows were evaluated in memory"
    assert figures(large) == (pytest.approx(figures(expected), rel=1e-7) if options else figures(expected))
