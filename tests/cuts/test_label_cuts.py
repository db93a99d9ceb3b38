"""A cut for each label."""

import numpy as np
import polars as pl
import pytest

from cutline import InputError, compare, cost, evaluate, evaluate_multilabel, load_cut

LABELS = ["cat", "dog", "eel"]


def sample(seed=0, rows=500):
    random = np.random.default_rng(seed)
    y = (random.random((rows, 3)) < [0.4, 0.3, 0.15]).astype(int)
    return y, random.normal(size=y.shape) + 1.5 * y + [0, 3, -2]


def labelled(seed=0, **options):
    return evaluate_multilabel(*sample(seed), LABELS, **options)


@pytest.mark.parametrize("options", [{}, {"sample_weight": np.arange(500) % 3 + 1}, {"cluster": np.arange(500) // 2}])
def test_each_is_that_labels_own_cut_at_a_share_of_the_risk(options):
    (y, scores), floors = sample(), {"recall": 0.6}
    cuts = labelled(**options).best_threshold("f1", floors, confidence=0.85, steady=True)
    for place, label in enumerate(LABELS):
        alone = evaluate(y[:, place], scores[:, place], **options)
        assert cuts[label] == alone.best_threshold("f1", floors, confidence=0.95, steady=True)
    assert "85% confidence: recall >= 0.6 for every label" in " ".join(repr(cuts).split())


def test_they_predict_by_position_or_by_name_and_from_a_file(tmp_path):
    cuts, (y, scores) = labelled().best_threshold("f1"), sample(1)
    cuts.save(tmp_path / "cuts.json")
    saved, flagged = load_cut(tmp_path / "cuts.json"), scores >= [*cuts.thresholds.values()]
    shuffled = pl.DataFrame({f"{LABELS[place]}_prob": scores[:, place] for place in (2, 0, 1)})
    assert saved == cuts.rule
    for rule in (cuts, saved):
        assert (rule.predict(scores) == flagged).all() and (rule.predict(shuffled) == flagged).all()
        later = evaluate_multilabel(y[:, ::-1], scores[:, ::-1], LABELS[::-1]).at(rule)
        assert [later[label].flagged for label in LABELS] == flagged.sum(axis=0).tolist() and not later.notes
        assert "chose the cut" in labelled().at(rule).estimate("f1").note
    with pytest.raises(InputError, match="has 2 columns, but the cuts are for 'cat'"):
        saved.predict(scores[:, :2])
    with pytest.raises(InputError, match="missing value"):
        saved.predict([[0, 1, np.nan]])
    with pytest.raises(InputError, match="no threshold is given for the label 'fox'"):
        evaluate_multilabel(y, scores, ["cat", "dog", "fox"]).at(saved)
    with pytest.raises(InputError, match="need several labels a row"):
        evaluate(y[:, 0], scores[:, 0]).at(saved)


def test_expected_is_the_mean_of_the_labels_own_and_takes_out_the_flattery():
    cuts = labelled().best_threshold("f1")
    assert cuts.expected("f1").value == pytest.approx(np.mean([cuts[label].expected().value for label in LABELS]))
    fresh = evaluate_multilabel(*sample(1, 200_000), LABELS).at(cuts)
    for average in ("macro", "weighted", "micro"):
        found = cuts.expected(f"{average}_f1")
        assert found.low < fresh.average("f1", average) < found.high and found.value < cuts.average("f1", average)
    assert cuts.scalars()["expected_macro_f1"] == cuts.expected().value
    with pytest.raises(InputError, match="no samples average"):
        cuts.expected("f1", "samples")


def test_a_label_of_one_positive_never_helps_and_one_of_none_is_refused():
    y, scores = sample()
    y[:, 2] = scores[:, 2] == scores[:, 2].max()
    cuts = evaluate_multilabel(y, scores, LABELS).best_threshold("f1")
    assert cuts["eel"].f1 == 1 and "find nothing: label 'eel'" in cuts.expected().note
    assert cuts.expected().value == pytest.approx(sum(cuts[label].expected().value for label in LABELS[:2]) / 3)
    with pytest.raises(InputError, match=r"for the label 'eel', recall >= 0.5 cannot be guaranteed"):
        evaluate_multilabel(y, scores, LABELS).best_threshold("f1", {"recall": 0.5}, confidence=0.9)
    with pytest.raises(InputError, match="label 'eel': no positives"):
        evaluate_multilabel(y * [1, 1, 0], scores, LABELS).best_threshold("f1")
    with pytest.raises(InputError, match="one value a row"):
        labelled().best_threshold(cost(fp=1, fn=np.ones(500)))


def test_a_blank_cell_leaves_its_row_out_of_that_label_only():
    y, scores = sample()
    scores[:100, 0] = np.nan
    cuts = evaluate_multilabel(y, scores, LABELS, missing="drop").best_threshold(cost(fp=1, fn=3))
    assert cuts["cat"] == evaluate(y[100:, 0], scores[100:, 0]).best_threshold(cost(fp=1, fn=3))
    assert cuts["dog"].total == 500 and cuts.expected().value > cuts.average(cuts.goal.objective)


def test_models_are_compared_at_cuts_from_other_rows_only():
    y, scores = sample()
    models = {"a": scores, "b": sample(5)[1]}
    with pytest.raises(InputError, match="these very rows"):
        compare(y, models, "macro_f1", labels=LABELS, at=labelled().best_threshold("f1").rule)
    assert compare(y, models, "macro_f1", labels=LABELS, at=labelled(1).best_threshold("f1")).ranking == ["a", "b"]
