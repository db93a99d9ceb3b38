"""The smooth curve, its band and its plot."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import expit

import cutline
from cutline.intervals.calibration_curve import smooth_curve

RANDOM = np.random.default_rng(0)
LOGITS = RANDOM.normal(-0.5, 1.2, 4000)
Y, P = RANDOM.random(4000) < expit(LOGITS), expit(2 * LOGITS)


def curve(rows=slice(None), **design):
    return np.array(smooth_curve(cutline.evaluate(Y[rows], P[rows], **design).sample))


def plot(result, **options):
    return result.plot("calibration", ax=Figure().add_subplot(), **options)


def test_the_band_holds_the_true_curve_and_not_the_diagonal():
    predicted, observed, low, high = curve()
    truth = 1 / (1 + np.sqrt(1 / predicted - 1))
    assert len(predicted) == 40 and (np.diff(predicted) > 0).all() and ((low <= observed) & (observed <= high)).all()
    assert ((low < truth) & (truth < high)).mean() > 0.85 and ((low < predicted) & (predicted < high)).mean() < 0.5


def test_the_bands_ends_stay_as_released():
    assert curve()[2:, [5, 20, 35]].ravel() == pytest.approx(
        [0.04045952, 0.30572652, 0.6562597, 0.23725969, 0.45418475, 0.95677546], abs=1e-7
    )


def test_few_scores_give_wilsons_interval_at_each():
    ev = cutline.evaluate([1, 0, 1, 0], [0.2, 0.2, 0.9, 0.9], counts=[30, 70, 160, 40])
    one, other = (cutline.Counts(tp=k, fn=n - k, fp=0, tn=0).estimate("recall") for k, n in ((30, 100), (160, 200)))
    found = np.array(smooth_curve(ev.sample))[:, [0, -1]]
    assert found.T.ravel() == pytest.approx([0.2, 0.3, one.low, one.high, 0.9, 0.8, other.low, other.high])


def test_equal_weights_change_nothing_and_copies_in_a_cluster_narrow_nothing():
    assert curve(sample_weight=np.full(4000, 7.0)) == pytest.approx(curve())
    copies = np.arange(4000).repeat(5)
    alone, clustered = (np.diff(curve(copies, **design)[2:], axis=0) for design in ({}, {"cluster": copies}))
    assert np.median(clustered / alone) == pytest.approx(5**0.5, rel=0.1)


def test_the_plot_is_the_curve_with_its_band_above_each_class():
    ax = plot(cutline.evaluate(Y, P))
    assert pytest.approx(curve()[:2]) == ax.lines[0].get_xydata().T
    assert "95% pointwise band" in [text.get_text() for text in ax.get_legend().get_texts()]
    assert len(ax.patches) == 2 and ax.get_ylim()[0] < 0 and min(ax.get_yticks()) == 0


def test_the_range_suits_a_rare_outcome():
    p = expit(RANDOM.normal(-4.6, 0.8, 20_000))
    ax = plot(cutline.evaluate(RANDOM.random(20_000) < p, p))
    assert np.quantile(p, 0.99) < ax.get_xlim()[1] < 0.15 and ax.get_ylim()[1] < 0.3


def test_a_second_plot_on_the_same_axes_keeps_the_first_in_view():
    ax = plot(cutline.evaluate(Y, P))
    cutline.evaluate(Y, P / 10).plot("calibration", ax=ax)
    assert ax.get_xlim()[1] > 1 and len(ax.texts) == 2


def test_bins_are_drawn_on_request():
    ev = cutline.evaluate(Y, P)
    ax = plot(ev, bins=5, strategy="quantile")
    assert ax.lines[0].get_ydata().tolist() == ev.calibration(5, "quantile").observed.tolist()
    with pytest.raises(cutline.InputError, match="Leave out band="):
        plot(ev, bins=5, band=True)


@pytest.mark.parametrize(("y", "p"), [([0, 0], [0, 0]), ([0, 1], [0, 1]), ([0, 1], [0.5, 0.5]), ([1, 1], [0.1, 0.9])])
def test_the_least_input_is_drawn(y, p):
    points = plot(cutline.evaluate(y, p)).lines[0].get_xydata()
    assert len(points) and np.isfinite(points).all()
