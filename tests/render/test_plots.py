"""What the plots draw is what was counted."""

import io
import itertools
import warnings

import matplotlib
import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.backends.backend_pdf import PdfPages

import cutline
from cutline.render.plots.figures import KINDS
from cutline.render.plots.lettering import _fonts_for, short_names
from cutline.render.plots.matrix import draw_matrix
from cutline.render.plots.rates import draw_curve
from cutline.render.plots.saving import check_figure, save_figure
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.plots.scores import histogram

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a missing glyph, or a layout that collapsed


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def cells(ax):
    return [text.get_text() for text in ax.texts]


def ticks(ax):
    return [text.get_text() for text in ax.get_xticklabels()]


def saved(figure, form="png"):
    figure.savefig(file := io.BytesIO(), format=form, dpi=50)
    return file.getvalue()


def test_the_areas_under_the_drawn_lines_are_the_metrics(ev):
    x, y = ev.plot("roc").lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(ev.auc)
    x, y = ev.plot("pr").lines[0].get_path().vertices.T
    assert np.trapezoid(y, x) == pytest.approx(ev.average_precision)


@pytest.mark.parametrize(
    ("kind", "x", "y", "chance"),
    [
        ("roc", "fallout", "recall", [0, 1]),
        ("pr", "recall", "precision", None),
        ("gain", "flagged_share", "recall", [0, 1]),
        ("lift", "flagged_share", "lift", [1, 1]),
        ("det", "fallout", "miss_rate", [1, 0]),
    ],
)
def test_the_cut_and_chance_are_marked(ev, kind, x, y, chance):
    cut, ax = ev.best_threshold("f1"), pyplot.subplot()
    assert ev.plot(kind, ax=ax, cut="f1") is ax
    lines = {line.get_label(): line for line in ax.lines}
    assert lines[f"Cut ≥ {cut.threshold_text}"].get_xydata().tolist() == [[cut.value(x), cut.value(y)]]
    assert list(lines["Chance"].get_ydata()) == (chance or [ev.prevalence] * 2)


def test_the_tradeoff_calibration_and_decision_lines_hold_the_metrics(ev):
    lines = {line.get_label(): line.get_xydata() for line in ev.plot("tradeoff").lines}
    for title in ("Recall", "Fall-out", "Precision", "F1"):
        assert all(ev.at(threshold).value(title) == value for threshold, value in lines[title][::17])
    table = ev.calibration()
    assert ev.plot("calibration", bins=10).lines[0].get_ydata().tolist() == table.observed[table.rows > 0].tolist()
    for risk, benefit in ev.plot("decision").lines[0].get_xydata()[::50]:
        assert benefit == pytest.approx(ev.at(risk).value(cutline.net_benefit(risk)))


def test_histograms_hold_each_class_where_it_lies():
    ratings, y = [1, 1, 2, 3, 3, 3, 5, 5], [0, 0, 0, 0, 1, 1, 1, 1]
    for direction in ("higher", "lower"):
        up, down = cutline.evaluate(y, ratings, direction=direction).plot("scores").patches
        assert up.get_data().edges.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
        assert up.get_data().values.tolist() == [0, 0, 0.5, 0, 0.5]
        assert down.get_data().values.tolist() == [-0.5, -0.25, -0.25, 0, 0]


def test_awkward_scores_are_all_on_the_axis_and_in_order(awkward):
    curve = awkward.curve()
    axis = ScoreAxis(curve.threshold, curve)
    places = axis.place(curve.threshold.tolist()) * (-1 if awkward.direction == "higher" else 1)
    assert np.isfinite(places).all() and (np.diff(places) >= 0).all()
    assert len(set(places)) > len(places) // 2
    edges, *shares = histogram(awkward.series(), axis)
    assert (np.diff(edges) > 0).all()
    for share, rows in zip(shares, (awkward.positives, awkward.negatives)):
        assert not rows or (share.sum() == pytest.approx(1) and share.min() >= 0)


def test_awkward_scores_give_an_overview(awkward):
    figure = awkward.plot()
    for kind in ("lift", "det"):
        awkward.plot(kind)
    assert saved(figure).startswith(b"\x89PNG")


def test_an_outlier_or_a_skew_does_not_squeeze_the_rest():
    scores, y = np.random.default_rng(0).normal(size=1000), np.arange(1000) % 2
    ax = cutline.evaluate(y, np.append(scores[1:], -9999)).plot("scores")
    assert ax.get_xlim()[0] > -10 and "extremes at the ends" in ax.get_xlabel()
    assert "log scale" in cutline.evaluate(y, np.exp(4 * scores)).plot("scores").get_xlabel()


def test_one_class_says_that_its_curve_is_undefined():
    assert "Undefined" in cells(cutline.evaluate([0, 0], [0.1, 0.2]).plot("roc"))[0]


@pytest.mark.parametrize(("kind", "x", "y"), [("roc", "fallout", "recall"), ("pr", "recall", "precision")])
def test_thinning_moves_the_line_by_less_than_a_pixel(kind, x, y):
    random = np.random.default_rng(0)
    truth = random.random(400_000) < 0.05
    ev = cutline.evaluate(truth, random.normal(size=len(truth)) + truth)
    drawn, curve = ev.plot(kind).lines[0].get_xydata()[1:], ev.curve()
    assert len(drawn) <= 16_000
    following = np.searchsorted(ev.curve(most=16_000).flagged, curve.flagged)
    assert abs(drawn[following] - np.column_stack([curve.value(x), curve.value(y)])).max() < 0.003


def test_plots_on_the_same_axes_share_a_legend(ev):
    ax = ev.plot("roc", label="_old", interval=False)
    ev.plot("roc", label="$new$", ax=ax, lw=3, interval=False)
    draw_curve("roc", [0, 1], [0, 1], label="third", ax=ax)
    assert legend(ax) == [f"_old: AUC {ev.auc:.3f}", f"$new$: AUC {ev.auc:.3f}", "third", "Chance"]
    assert len({line.get_color() for line in ax.get_legend().legend_handles}) == 4


@pytest.mark.parametrize("weight_type", [int, float])
def test_cells_show_every_digit(weight_type):
    weights = np.array([12345678, 120, 35, 1234], weight_type)
    name = "counts" if weight_type is int else "sample_weight"
    cm = cutline.confusion([0, 0, 1, 1], [0, 1, 0, 1], **{name: weights})
    assert cells(cm.plot()) == cells(draw_matrix(cm.matrix, "ab").ax) == ["12,345,678", "120", "35", "1,234"]


def test_long_numbers_stay_inside_their_cells():
    _, ax = pyplot.subplots(figsize=(2, 2))
    texts = draw_matrix(np.full((3, 3), 123456789), "abc", ax=ax).texts
    ax.figure.canvas.draw()
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in itertools.pairwise(texts.flat))


def test_shares_by_row_and_by_column():
    cm = cutline.confusion(list("aaab"), list("aabb"), labels=list("abc"))
    assert cells(cm.plot(normalize="true"))[::3] == ["66.7%", "0.0%", "–"]
    assert cells(cm.plot(normalize="predicted"))[:3] == ["100.0%", "50.0%", "–"]
    assert cells(cm.plot(normalize="all"))[0] == "50.0%"


def test_a_point_draws_its_counts_with_positives_first(ev):
    point = ev.at(0.5)
    assert cells(point.plot()) == [str(n) for n in (point.tp, point.fn, point.fp, point.tn)]
    assert "Cut ≥ 0.5" in legend(point.plot("roc"))


@pytest.mark.parametrize("name", ["confusion", "evaluation", "multiclass", "multilabel", "groups", "comparison"])
def test_names_are_drawn_literally_and_inside_the_figure(results_named, name):
    figure = results_named(["$5_$10", "$$", "_a name that goes on and on, well past any margin"])[name].plot().figure
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        svg = saved(figure, "svg").decode()
    assert "$5_$10" in svg and "$$" in svg
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert drawn.min.min() >= 0 and (drawn.max <= figure.get_size_inches()).all()


def test_korean_names_get_a_font_that_has_them():
    if _fonts_for("정상")[1]:
        pytest.skip("no Korean font is installed")
    ax = cutline.confusion(["정상", "불량"], ["정상", "불량"]).plot()
    assert ticks(ax) == ["불량", "정상"]
    for form in ("png", "pdf"):
        saved(ax.figure, form)  # would warn of each glyph that is missing


def test_letters_that_no_font_has_give_one_warning_and_no_boxes():
    unknown = "\U000f5555"  # for private use
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ax = cutline.confusion([unknown, "a"], [unknown, "a"]).plot()
        saved(ax.figure)
    assert [str(one.message)[:21] for one in caught] == ["No installed font has"]
    assert ticks(ax) == ["a", "[1]"]


def test_without_a_korean_font_the_figure_says_which_to_install(monkeypatch):
    fonts = font_manager.fontManager
    monkeypatch.setattr(fonts, "ttflist", [font for font in fonts.ttflist if font.name.startswith("DejaVu")])
    with pytest.warns(UserWarning, match=r"\[1\] is 불량 부품, \[2\] is 정상. Install NanumGothic"):
        ax = cutline.confusion(["정상 A", "불량 부품"], ["정상 A", "불량 부품"]).plot()
    saved(ax.figure)
    assert ticks(ax) == ["[1]", "[2] A"] and "fonts-nanum" in ax.figure.get_supxlabel()


def test_shortened_names_stay_distinct():
    assert len(set(short_names([f"{'a' * 40}{middle}{'z' * 40}" for middle in "123"]))) == 3


def test_a_thousand_classes_show_the_most_confused():
    truth = np.arange(3000) % 1000
    ax = cutline.confusion(truth, np.where(truth == 700, 41, truth)).plot()
    assert ticks(ax)[:2] == ["700", "41"] and cells(ax)[1] == "3"
    assert sum(int(cell.replace(",", "")) for cell in cells(ax)) == 3000


def test_many_groups_name_the_best_and_the_worst():
    random = np.random.default_rng(0)
    y, by = np.arange(6000) % 2, np.arange(6000) // 40
    groups = cutline.evaluate_groups(y, random.normal(size=6000) + y * ((by == 7) * 9 - (by == 99) * 9), by)
    best, _, worst, crowd, _ = legend(groups.plot("roc", interval=False))
    assert (best, worst, crowd) == ("7 (best): AUC 1.000", "99 (worst): AUC 0.000", "100 of 150 groups")
    assert groups.plot("intervals").get_yticklabels()[-1].get_text() == "99"


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "trend"])
def test_classes_have_every_kind_of_plot(results_named, kind):
    drawn = results_named(list("abc"))["multiclass"].plot(kind)
    assert len(drawn.figure.axes) == (3 if kind in ("tradeoff", "scores") else 1)


def test_a_comparison_draws_each_difference_with_its_interval(results_named):
    comparison = results_named(list("abc"))["comparison"]
    spans = [list(line.get_xdata()) for line in comparison.plot("intervals").lines[1::2]]
    assert spans == [[pair.low, pair.high] for pair in comparison.pairs]


def test_a_pdf_saved_later_has_truetype_fonts_and_no_setting_changes(ev):
    before = dict(matplotlib.rcParams)
    figure = ev.plot("roc").figure
    pdf = saved(figure, "pdf")
    assert b"/CIDFontType2" in pdf and b"/Type3" not in pdf
    assert dict(matplotlib.rcParams) == before
    with PdfPages(file := io.BytesIO()) as pages:
        pages.savefig(figure)
    assert b"/CIDFontType2" not in file.getvalue()  # its text and its fonts must be of one type


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_saving_leaves_a_file_and_no_open_figure(ev, tmp_path, suffix, start):
    save_figure(lambda: ev.best_threshold().plot("roc"), path := tmp_path / f"roc.{suffix}")
    assert path.read_bytes().startswith(start) and not pyplot.get_fignums()


def test_every_result_saves_its_default_figure(results_named, tmp_path):
    for name, result in results_named(list("abc")).items():
        save_figure(result.plot, path := tmp_path / f"{name}.svg")
        assert path.stat().st_size > 5_000


def test_refusals_say_what_to_do(ev, tmp_path):
    wrong = {
        "Did you mean 'roc'": lambda: ev.plot("rocc"),
        "name one": lambda: ev.plot(ax=pyplot.subplot()),
        "needs probabilities": lambda: cutline.evaluate([0, 1], [1, 2]).plot("decision"),
        "choose 'true'": lambda: ev.at(0.5).plot(normalize="rows?"),
        "needs scores": lambda: save_figure(lambda: cutline.confusion([0], [0]).plot("roc"), tmp_path / "a.png"),
        "End its name": lambda: check_figure(tmp_path / "roc.jpg"),
    }
    for message, call in wrong.items():
        with pytest.raises(cutline.InputError, match=message):
            call()
