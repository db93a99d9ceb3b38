"""A metric has one key, which Python, the command line and JSON all read and write."""

import json

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.cli import run

random = np.random.default_rng(1)
CLASSES = np.arange(80) % 4
TABLE = (random.dirichlet([1] * 4, 80) + 0.25 * np.eye(4)[CLASSES]) / 1.25
TRUTH, SCORES, RIVAL = (CLASSES == 0).astype(int), TABLE[:, 0], 1 - TABLE[:, 1]
EV, MULTICLASS = cutline.evaluate(TRUTH, SCORES), cutline.evaluate_multiclass(CLASSES, TABLE)
POINT = EV.at(0.3)

# As typed, the key, and the value by another way.
OF_RANKING = [
    ("ROC-AUC", "auc", EV.auc),
    ("Average precision", "average_precision", EV.average_precision),
    ("partial_auc:0.1", "partial_auc:0.1", EV.partial_auc(0.1)),
    ("partial_auc:20%", "partial_auc:0.2", EV.partial_auc(0.2)),
    ("standardized_partial_auc:0.1", "standardized_partial_auc:0.1", EV.partial_auc(0.1, standardized=True)),
]
AT_A_CUT = [
    ("sensitivity", "recall", POINT.recall),
    ("LR-", "negative_likelihood_ratio", POINT.miss_rate / POINT.specificity),
    ("F2.0", "f2", POINT.fbeta(2)),
    ("f0.5", "f0.5", POINT.fbeta(0.5)),
    ("net_benefit:0.2", "net_benefit:0.2", (POINT.tp - POINT.fp / 4) / 80),
]
OF_CLASSES = [
    ("top2", "top_2", MULTICLASS.top_k(2)),
    ("Macro F1", "macro_f1", MULTICLASS.values("f1").mean()),
    ("micro_sensitivity", "micro_recall", MULTICLASS.accuracy),
    ("weighted_f2", "weighted_f2", MULTICLASS.average(cutline.fbeta(2), "weighted")),
    ("macro_partial_auc:0.1", "macro_partial_auc:0.1", MULTICLASS.average(cutline.partial_auc(0.1))),
    ("qwk", "quadratic_kappa", MULTICLASS.confusion.quadratic_kappa),
]
KEYS = [
    pytest.param(result, flags, *case, id=case[0])
    for result, flags, cases in [
        (EV, "--label y --score p_0", OF_RANKING),
        (POINT, "--label y --score p_0 --at 0.3", AT_A_CUT),
        (MULTICLASS, "--label class --score p_*", OF_CLASSES),
    ]
    for case in cases
]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    columns = {f"p_{index}": column for index, column in enumerate(TABLE.T)}
    pl.DataFrame({"y": TRUTH, "class": CLASSES, "rival": RIVAL, **columns}).write_csv("f.csv")

    def command(words, *more):
        with pytest.raises(SystemExit) as ending:
            run([*words.split(), *more, "--json"])
        out, err = capsys.readouterr()
        assert (ending.value.code, err) == (0, "")
        return json.loads(out)

    return command


@pytest.mark.parametrize(("result", "flags", "typed", "key", "value"), KEYS)
def test_a_key_means_the_same_in_python_and_in_a_check(result, flags, typed, key, value, command):
    assert result.value(typed) == result.value(key) == pytest.approx(value)
    assert result.estimate(typed).value == pytest.approx(value)
    assert result.scalars(typed) == pytest.approx({key: value})
    command(f"check f.csv {flags} --table t.csv --require", f"{typed} >= {0.99 * value}")
    assert pl.read_csv("t.csv").select("metric", "value").rows() == [(key, pytest.approx(value))]


@pytest.mark.parametrize(("typed", "key", "value"), OF_RANKING)
def test_a_key_names_what_models_are_compared_on(typed, key, value, command):
    assert cutline.compare(TRUTH, {"a": SCORES, "b": RIVAL}, typed).scalars()[f"a/{key}"] == pytest.approx(value)
    assert command("compare f.csv --label y --score p_0 --score rival --metric", typed)["metric"] == key


@pytest.mark.parametrize(("typed", "key"), [("F2.0", "f2"), ("net_benefit:20%", "net_benefit:0.2")])
def test_a_key_names_the_goal_of_a_cut(typed, key, command):
    cut, found = EV.best_threshold(typed), command("threshold f.csv --label y --score p_0 --maximize", typed)
    assert (found["rule"], found["threshold"], found[key]["value"]) == (key, cut.threshold, cut.value(key))


def test_each_parameter_has_its_own_column_and_an_alias_has_none():
    metrics = ["partial_auc:0.1", cutline.partial_auc(0.2), cutline.partial_auc(0.1), "auc", "auroc"]
    assert list(MULTICLASS.to_dict(metrics))[2:] == list(EV.scalars(metrics)) == [metrics[0], "partial_auc:0.2", "auc"]


def test_metrics_without_a_key_are_kept_apart():
    scalars = POINT.scalars([cutline.cost(fp=1), cutline.cost(fn=1), lambda c: c.tp, lambda c: c.tn])
    assert scalars == {"cost": POINT.fp, "cost 2": POINT.fn, "custom": POINT.tp, "custom 2": POINT.tn}


@pytest.mark.parametrize("result", [EV, MULTICLASS, MULTICLASS.confusion], ids=type)
def test_the_keys_of_scalars_can_be_asked_for(result):
    for key, value in result.scalars().items():
        assert "/" in key or result.value(key) == value


@pytest.mark.parametrize(
    ("result", "key", "advice"),
    [
        (EV, "breir", "Did you mean 'brier'"),
        (EV, "partial_auc", "as in partial_auc:0.1"),
        (EV, "recall", "needs a threshold"),
        (EV, "macro_auc", "name the metric alone"),
        (POINT, "auc", "all thresholds"),
        (MULTICLASS, "top_2.5", "whole number"),
        (MULTICLASS, "f1", "such as macro_f1"),
        (MULTICLASS, "macro_top_2", "has no average"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_key_that_does_not_fit_is_refused(result, key, advice):
    with pytest.raises(cutline.InputError, match=advice):
        result.value(key)


def test_an_average_in_a_key_does_not_silently_replace_the_one_passed():
    assert MULTICLASS.average("micro_f1") == pytest.approx(MULTICLASS.accuracy)
    for average in ("weighted", "macro"):
        with pytest.raises(cutline.InputError, match="an average already"):
            MULTICLASS.average("micro_f1", average)
