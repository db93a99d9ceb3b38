"""What a journal asks of a figure."""

import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import cutline
from cutline.intervals.convention import reporting
from cutline.render.plots.saving import save_figure

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
RANDOM = np.random.default_rng(3)
Y = RANDOM.random(400) < 0.3
MODELS = {f"model {n}": 1 / (1 + np.exp(1 - RANDOM.normal(size=400) - 0.2 * n * Y)) for n in range(1, 8)}
SCORES = MODELS["model 7"]


def legend(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def said(found, level="95%"):
    return f"{found.value:.3f} ({level} CI {found.low:.3f}–{found.high:.3f})"


@pytest.mark.parametrize(("kind", "word"), [("roc", "AUC"), ("pr", "AP")])
@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(400) // 4}, {"sample_weight": 1 + np.arange(400) % 3}])
def test_the_legend_has_the_estimate(kind, word, design):
    ev = cutline.evaluate(Y, SCORES, **design)
    assert legend(ev.plot(kind))[0] == f"{word} {said(ev.estimate(word))}"
    assert legend(ev.plot(kind, interval=False))[0] == f"{word} {ev.value(word):.3f}"


def test_the_legend_follows_the_level_and_the_method_in_force():
    ev = cutline.evaluate(Y, SCORES)
    with reporting(0.8, "classic"):
        ax = ev.plot("roc", band=True)
    assert legend(ax)[0] == f"AUC {said(ev.estimate('auc', 0.8, 'delong'), '80%')}"
    assert "80% pointwise band" in legend(ax)


def test_the_legend_of_a_comparison_or_of_folds_agrees_with_its_table():
    found = cutline.compare(Y, MODELS, method="delong", level=0.9)
    assert legend(found.plot("roc"))[:7] == [f"{n}: AUC {said(found.estimates[n], '90%')}" for n in found.ranking]
    assert "(90% CI" in legend(found.plot("pr"))[0]
    folds = cutline.evaluate_folds(Y, SCORES, np.arange(400) % 5)
    assert f"Mean of 5 folds: AUC {said(folds.estimate('auc'))}" in legend(folds.plot("roc"))


def test_an_estimate_without_an_interval_shows_none():
    assert legend(cutline.evaluate([0, 0, 1], [1, 2, 3]).plot("roc"))[0] == "AUC 1.000"


@pytest.mark.parametrize("kind", ["roc", "pr", "calibration", "decision"])
def test_lines_differ_without_their_colours(kind):
    ax = cutline.compare(Y, MODELS).plot(kind)
    lines = [line for line in ax.lines if line.get_label().startswith("model")]
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 7
    assert {line.get_linestyle() for line in cutline.compare(Y, MODELS).plot(kind, ls=":").lines[:7]} == {":"}


def test_a_tiff_is_compressed_without_loss_or_alpha(ev, tmp_path):
    for name in ("a.tif", "a.png"):
        save_figure(lambda: ev.plot("roc"), tmp_path / name, dpi=150)
    with Image.open(tmp_path / "a.tif") as tiff, Image.open(tmp_path / "a.png") as png:
        assert (tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == ("RGB", "tiff_lzw", (150, 150))
        assert tiff.width == 690 and tiff.tobytes() == png.convert("RGB").tobytes()


def test_a_decision_curve_of_rare_positives_keeps_to_low_risks():
    random = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(6 - random.normal(size=100_000)))
    ev = cutline.evaluate(random.random(len(risk)) < risk, risk)
    ax = ev.plot("decision")
    (low, high), (x, y) = ax.get_xlim(), ax.lines[0].get_data()
    assert low == 0 and high < 0.06 and (x <= high).sum() > 200
    assert abs(y[x > high]).max() < 0.02 * ev.prevalence  # what is left out is flat
    assert cutline.evaluate(Y, SCORES).plot("decision", ax=ax).get_xlim()[1] > 0.5
    assert ev.plot("decision", ax=ax).get_xlim()[1] > 0.5


def test_a_decision_curve_takes_the_risks_that_matter(ev):
    ax = ev.plot("decision", risks=(0.2, 0.5))
    x, y = ax.lines[0].get_data()
    assert ax.get_xlim() == (0.2, 0.5) and ax.get_ylim()[1] == pytest.approx(1.08 * y[(x >= 0.2) & (x <= 0.5)].max())
    for wrong in (0.3, (5, 30), (0.3, 0.1), ("low", "high")):
        with pytest.raises(cutline.InputError, match=r"as in risks=\(0.05, 0.3\)"):
            ev.plot("decision", risks=wrong)


def test_a_forest_has_values_and_counts_beside_it():
    groups = cutline.evaluate_groups(Y, SCORES, np.where(np.arange(400) < 150, "a", "b"))
    ax = groups.plot("intervals")
    rows = {
        tick.get_text(): [one.get_text() for one in ax.texts[1 + row :: 3]]
        for row, tick in enumerate(ax.get_yticklabels())
    }
    assert [one.get_text() for one in ax.texts[::3]] == ["Value", "95% CI", "Rows", "Positives"]
    for name, group in groups.items():
        found = group.estimate("auc")
        assert rows[name] == [
            f"{found.value:.3f}",
            f"[{found.low:.3f}, {found.high:.3f}]",
            str(group.rows),
            str(group.positives),
        ]
    ax.figure.draw_without_rendering()
    assert not any(
        a.get_window_extent().overlaps(b.get_window_extent()) for a, b in itertools.combinations(ax.texts, 2)
    )
    assert not groups.plot("intervals", ax=Figure((3, 3)).add_subplot()).texts
