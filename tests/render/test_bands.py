"""Bands as numbers, and as they are drawn."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import cutline
from cutline import InputError

RANDOM = np.random.default_rng(8)
Y = RANDOM.random(600) < 0.3
NEW, OLD = 1 / (1 + np.exp(1 - RANDOM.normal(size=(2, 600)) - [[1.5], [0.6]] * Y))
DESIGNS = [{}, {"sample_weight": RANDOM.lognormal(0, 0.5, 600)}, {"cluster": np.argsort(np.argsort(NEW)) // 4}]
every_kind = pytest.mark.parametrize("kind", ["roc", "pr", "decision"])


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def shapes_of(ax):
    return [path.vertices for drawn in ax.collections for path in drawn.get_paths()]


@every_kind
@pytest.mark.parametrize("design", DESIGNS, ids=["plain", "weights", "clusters"])
def test_a_band_is_the_interval_at_each_point(kind, design):
    ev = cutline.evaluate(Y, NEW, **design)
    band = ev.band(kind, [0.7, 0.05, 0.3], level=0.9)
    for at, *figures in zip(band.at.tolist(), band.value, band.low, band.high):
        key = {"roc": "recall@fpr=", "pr": "precision@recall=", "decision": "net_benefit:"}[kind] + str(at)
        found = (ev.at(at) if kind == "decision" else ev).estimate(key, level=0.9)
        assert figures == pytest.approx([found.value, found.low, found.high], abs=1e-9)
    assert band.to_polars()["low"].to_list() == band.to_pandas()["low"].tolist() == band.to_dict()["low"]
    assert band.table(level=0.9).to_dict()["low"] == band.low.tolist()
    assert band.table().to_dict()["low"] == ev.band(kind, band.at).low.tolist()
    assert "pointwise" in repr(band)


@every_kind
@pytest.mark.parametrize("rows", [600, 300_000])
def test_what_is_drawn_is_the_band(kind, rows):
    random = np.random.default_rng(0)
    y = random.random(rows) < 0.3
    ev = cutline.evaluate(y, 1 / (1 + np.exp(1 - random.normal(size=rows) - y)))
    ax = ev.plot(kind, ax=Figure().add_subplot(), band=True)
    (shape,) = shapes_of(ax)
    band = ev.band(kind, [x for x in np.unique(shape[:, 0]) if 0.01 < x < 0.6])
    drawn = np.array([[end(shape[shape[:, 0] == x, 1]) for x in band.at] for end in (np.min, np.max)])
    assert (abs(drawn - [band.low, band.high]) < 0.1 * (band.high - band.low)).all()
    assert "95% pointwise band" in legend_of(ax)


@every_kind
def test_each_named_line_has_a_band_and_the_legend_one_entry(kind):
    ax = cutline.compare(Y, {"new": NEW, "old": OLD}).plot(kind, ax=Figure().add_subplot(), band=0.9, linewidth=1)
    assert len(shapes_of(ax)) == 2 and legend_of(ax).count("90% pointwise band") == 1
    many = cutline.evaluate_groups(Y, NEW, np.arange(600) % 10)
    assert len(shapes_of(many.plot(kind, ax=Figure().add_subplot(), band=True))) == 3


def test_an_overview_gives_the_option_to_the_plots_that_take_it():
    figure = cutline.evaluate(Y, NEW).plot(band=True)
    assert ["95% pointwise band" in legend_of(ax) for ax in figure.axes[:2]] == [True, True]


@every_kind
def test_awkward_scores_have_a_band_or_a_reason(awkward, kind):
    if kind == "decision" and not awkward.has_probabilities:
        with pytest.raises(InputError, match="probabilit"):
            awkward.band(kind)
        return
    band = awkward.band(kind)
    assert ((band.low <= band.value) & (band.value <= band.high)).all() or band.notes[0].startswith("No band: ")
    ax = awkward.plot(kind, ax=Figure().add_subplot(), band=True)
    assert len(shapes_of(ax)) == np.isfinite(band.low).all()


def test_the_legend_says_why_there_is_no_band():
    ax = cutline.evaluate([0, 0, 1], [1, 2, 3]).plot("roc", ax=Figure().add_subplot(), band=True)
    assert "No band: a class has fewer than two rows" in legend_of(ax)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda ev: ev.band("gain"), "'roc', 'pr' and 'decision'"),
        (lambda ev: ev.band("roc", [0.5, 2]), "holds 2, but the fallout runs from 0 to 1"),
        (lambda ev: ev.band("pr", 0), "undefined at 0"),
        (lambda ev: ev.band("decision", [1]), "undefined at 1"),
        (lambda ev: ev.band("roc", []), "one list"),
        (lambda ev: ev.band("roc", "low"), "must list values"),
        (lambda ev: ev.band(level=95), "between 0 and 1"),
        (lambda ev: ev.plot("gain", band=True), "band= is an option of 'roc', 'pr'"),
        (lambda ev: ev.plot("roc", ax=Figure().add_subplot(), band=95), "band is 95"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(cutline.evaluate(Y, NEW))
