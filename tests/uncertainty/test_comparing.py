"""Comparisons of models on the same rows, and of groups."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import cutline

ROWS = 900
RANDOM = np.random.default_rng(5)
Y, NOISE = RANDOM.random(ROWS) < 0.35, RANDOM.normal(size=ROWS)
MODELS = {
    name: 1 / (1 + np.exp(0.8 - NOISE - 0.6 * RANDOM.normal(size=ROWS) - strength * Y))
    for name, strength in (("weak", 0.7), ("strong", 1.6), ("close", 1.55))
}
CALLS = {name: scores > 0.5 for name, scores in MODELS.items()}
WEIGHT, AMOUNT = RANDOM.lognormal(0, 0.5, ROWS), RANDOM.exponential(20, ROWS)
KINDS = {
    "auc": (MODELS, "auc", {}),
    "ap": (MODELS, "ap", {}),
    "brier": (MODELS, "brier", {}),
    "partial": (MODELS, cutline.partial_auc(0.2), {}),
    "f1 at": (MODELS, "f1", {"at": 0.5}),
    "accuracy": (CALLS, "accuracy", {}),
    "mcc": (CALLS, "mcc", {}),
    "macro": (CALLS, "f1", {"average": "macro"}),
}


def compared(kind, rows=slice(None), **options):
    models, metric, more = KINDS[kind]
    models = {name: column[rows] for name, column in models.items()}
    return cutline.compare(Y[rows], models, metric, **{"resamples": 300, **more, **options})


def figures(pair):
    return pair.value, pair.low, pair.high, pair.p_value


@pytest.mark.parametrize("kind", KINDS)
def test_a_real_lead_is_found_and_a_chance_one_is_not(kind):
    result = compared(kind)
    assert result.ranking[-1] == "weak" and len(result.pairs) == 3
    assert result.pair("strong", "weak").p_adjusted < 0.01 < 0.05 < result.pair("strong", "close").p_adjusted
    assert "is better than 'weak'" in result.verdict and "could be chance" in result.verdict
    one, other = result.pair("strong", "weak"), result.pair("weak", "strong")
    assert (one.value, one.low, one.z) == (-other.value, -other.high, -other.z)
    assert one.value == result.estimates["strong"].value - result.estimates["weak"].value


@pytest.mark.parametrize("kind", KINDS)
def test_weights_and_clusters(kind):
    def pair(*rows, **options):
        return compared(kind, *rows, **options).pair("strong", "close")

    assert figures(pair(sample_weight=WEIGHT)) == pytest.approx(figures(pair(sample_weight=WEIGHT * 1e5)))
    copies = np.repeat(np.arange(ROWS), 4)
    assert pair(copies, cluster=copies).se == pytest.approx(pair().se, rel=0.2)
    assert pair(copies).se == pytest.approx(pair().se / 2, rel=0.2)
    assert pair(counts=np.full(ROWS, 4)).se == pytest.approx(pair(copies).se, rel=0.2)


def test_mcnemars_test_is_not_fooled_by_copies_or_weights():
    copies, plain = np.repeat(np.arange(ROWS), 4), compared("accuracy").pair("strong", "weak").p_value
    for result in (compared("accuracy", copies, cluster=copies), compared("accuracy", sample_weight=np.full(ROWS, 9))):
        assert result.pair("strong", "weak").p_value == pytest.approx(plain)


@pytest.mark.parametrize("kind", [k for k in KINDS if k not in ("auc", "accuracy")])
def test_the_closed_form_agrees_with_the_paired_bootstrap(kind):
    closed, resampled = (compared(kind, method=method).pair("strong", "weak") for method in ("influence", None))
    assert resampled.method == "bootstrap" and closed.se == pytest.approx(resampled.se, rel=0.15)


@pytest.mark.parametrize("kind", ["auc", "ap", "f1 at"])
def test_the_test_agrees_with_the_interval(kind):
    p_value = compared(kind, slice(120)).pair("strong", "weak").p_value
    assert compared(kind, slice(120), level=1 - p_value).pair("strong", "weak").low == pytest.approx(0, abs=1e-6)


def test_each_estimate_is_that_of_the_model_alone():
    result = compared("auc")
    for name, scores in MODELS.items():
        alone = cutline.evaluate(Y, scores).estimate()
        assert (result.estimates[name].value, result.estimates[name].low) == pytest.approx((alone.value, alone.low))
        assert result.models[name].best_threshold() == cutline.evaluate(Y, scores).best_threshold()


def test_scores_at_a_threshold_are_hard_predictions():
    scored, called = compared("f1 at"), cutline.compare(Y, CALLS, "f1", resamples=300)
    assert figures(scored.pairs[0]) == pytest.approx(figures(called.pairs[0]))


def test_each_model_may_have_its_own_direction_and_threshold():
    models = {"a": MODELS["weak"], "b": -MODELS["weak"]}
    result = cutline.compare(Y, models, "recall", at={"a": 0.5, "b": -0.5}, direction={"a": "higher", "b": "lower"})
    pair = result.pair("a", "b")
    assert pair.low < pair.value == 0 < pair.high and pair.note == "The two call every row alike."


def test_a_cost_by_row_ranks_the_cheapest_first():
    result = cutline.compare(Y, MODELS, cutline.cost(fp=5, fn=AMOUNT), at=0.5)
    assert result.ranking[-1] == "weak" and result.pair("weak", "strong").low > 0


def test_several_classes_as_text():
    true = np.array(["cat", "dog", "fox"])[np.arange(ROWS) % 3]
    models = {"a": np.where(NOISE < 1, true, "cat"), "b": np.where(NOISE < 0.5, true, "dog")}
    for metric, method in (("accuracy", "mcnemar"), ("kappa", "bootstrap"), ("f1", "bootstrap")):
        result = cutline.compare(true, models, metric)
        assert (result.ranking, result.method) == (["a", "b"], method) and result.pairs[0].low > 0
    assert result.estimates["a"].value == cutline.confusion(true, models["a"]).average("f1")
    assert result.notes == ["F1 is the macro average over the classes."]


def test_frames_missing_rows_and_later_changes():
    frame = pd.DataFrame({"y": Y, **MODELS})
    frame.loc[0, "weak"] = None
    result = cutline.compare("y", list(MODELS), missing="drop", data=frame)
    assert result.pairs == compared("auc", slice(1, None)).pairs and result.notes[0].startswith("Dropped 1 row")
    assert cutline.compare(frame["y"], frame[list(MODELS)], missing="drop").pairs == result.pairs
    assert pickle.loads(pickle.dumps(result)).pairs == result.pairs
    y, models = Y.copy(), {name: scores.copy() for name, scores in MODELS.items()}
    result = cutline.compare(y, models)
    y[:], models["weak"][:] = False, 0
    rows = result.models["weak"].tally.rows("this test")
    assert np.array_equal(rows.positive, Y) and np.array_equal(rows.scores, MODELS["weak"])


def test_two_perfect_models_may_still_differ():
    pair = cutline.compare([0, 0, 0, 1, 1, 1], {"a": [1, 2, 3, 4, 5, 6], "b": [3, 2, 1, 6, 5, 4]}).pair("a", "b")
    assert pair.low < -0.2 and pair.high > 0.2 and pair.p_value == 1


@pytest.mark.parametrize("seed", range(30))
def test_any_few_rows_give_a_test_or_a_reason(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(2, 14)
    y, scores = random.integers(0, 2, rows), random.choice([0, 0.3, 0.5, 1], (2, rows))
    options = [{}, {"cluster": random.integers(0, 5, rows)}, {"sample_weight": random.lognormal(0, 2, rows)}][seed % 3]
    groups = cutline.evaluate_groups(y, scores[0], np.arange(rows) % 2, **options)
    for metric in ("auc", "ap", "ks", "log_loss", "accuracy", "precision", "mcc", "lr+"):
        at = None if metric in ("auc", "ap", "ks", "log_loss") else 0.5
        paired = cutline.compare(y, dict(enumerate(scores)), metric, at=at, resamples=20, **options)
        for result in (paired, groups.compare(metric, at=at)):
            pair = result.pairs[0]
            assert result.verdict and (pair.note or (pair.low < pair.high and 0 <= pair.p_value <= 1)), metric
            assert math.isnan(pair.low) or pair.low <= pair.value <= pair.high


def test_groups_are_unpaired_unless_they_share_clusters():
    y, scores, by = np.tile(Y, 2), np.append(MODELS["strong"], MODELS["close"]), np.repeat(["strong", "close"], ROWS)
    apart = cutline.evaluate_groups(y, scores, by).compare()
    assert apart.pairs[0].se == pytest.approx(math.hypot(*(one.se for one in apart.estimates.values())))
    shared = cutline.evaluate_groups(y, scores, by, cluster=np.tile(np.arange(ROWS), 2)).compare()
    assert shared.pairs[0].se == pytest.approx(compared("auc").pair("strong", "close").se, rel=1e-3)


def test_a_group_without_positives_is_not_tested():
    result = cutline.evaluate_groups(Y, MODELS["weak"], np.where(~Y & (NOISE > 1), "z", np.arange(ROWS) % 2)).compare()
    assert result.ranking[-1] == "z" and math.isnan(result.pair("0", "z").p_value)
    assert result.pairs[0].p_adjusted == result.pairs[0].p_value and "No test for 'z': no positives." in result.notes


@pytest.mark.parametrize(
    ("models", "options", "words"),
    [
        ({"a": NOISE}, {}, "from 2 to 100 models"),
        ([NOISE, NOISE], {}, "map each name"),
        ({"a": NOISE, "b": NOISE[1:]}, {}, "model 'b' has 899"),
        (MODELS, {"metric": "f1"}, "at=0.5"),
        (MODELS, {"at": 0.5}, "covers all thresholds"),
        (MODELS, {"metric": "f1", "at": {"weak": 0.5}}, "no entry for 'strong'"),
        (MODELS, {"metric": "ap", "method": "delong"}, "no method 'delong'"),
        (CALLS, {"metric": "f1", "method": "mcnemar"}, "no method 'mcnemar'"),
        (MODELS, {"average": "macro"}, "several classes"),
    ],
)
def test_refusals(models, options, words):
    with pytest.raises(cutline.InputError, match=words):
        cutline.compare(Y, models, **options)


def test_a_difference_that_is_only_rounding_is_not_significant():
    for rows in range(8, 40):
        y = np.r_[np.arange(rows) >= rows // 3, np.arange(20) >= 9]
        groups = cutline.evaluate_groups(y, y + np.linspace(0, 0.5, len(y)), np.arange(len(y)) < rows)
        for limit in (0.1, 0.2, 0.3):
            assert groups.compare(cutline.partial_auc(limit)).pairs[0].p_value > 0.99


@pytest.mark.parametrize("dtype", [int, float])
def test_ratings_are_not_taken_for_hard_predictions(dtype):
    y, ratings = [0, 0, 1, 1, 0, 1], np.array([1, 2, 4, 5, 3, 3], dtype)
    with pytest.raises(cutline.InputError, match="holds scores"):
        cutline.compare(y, {"a": ratings, "b": ratings[::-1]}, "f1")
    abstaining = np.array([0, -1, 1, 1, 0, -1], dtype)
    assert cutline.compare(y, {"a": abstaining, "b": y}, "accuracy").estimates["a"].value == 4 / 6


def test_hard_predictions_have_no_direction():
    with pytest.raises(cutline.InputError, match="direction"):
        cutline.compare(Y, CALLS, "f1", direction="lower")


@pytest.mark.parametrize("total", ["flagged", cutline.cost(fp=1, fn=3), cutline.cost(fn=np.ones(40))])
def test_a_smaller_group_does_not_win_on_a_total(total):
    groups = cutline.evaluate_groups(np.arange(40) % 2, range(40), np.arange(40) % 5 == 0)
    with pytest.raises(cutline.InputError, match="size of a group"):
        groups.compare(total, at=20)
