"""Nothing ranks a worse calibration first, though it may lie on either side of the ideal."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import cutline

RANDOM = np.random.default_rng(0)
LOGITS = RANDOM.normal(-2, 1.5, 3000)
Y = RANDOM.random(3000) < expit(LOGITS)
LEVELS = {"far too low": expit(LOGITS - 2), "too high": expit(LOGITS + 1), "right": expit(LOGITS)}
SLOPES = {"far too timid": expit(LOGITS / 4), "too extreme": expit(2 * LOGITS), "right": expit(LOGITS)}


@pytest.mark.parametrize(
    ("key", "models"), [("observed_expected", LEVELS), ("calibration_intercept", LEVELS), ("calibration_slope", SLOPES)]
)
def test_the_nearest_ranks_first_and_none_is_called_better(key, models):
    found = cutline.compare(Y, models, key)
    assert found.ranking == [*models][::-1] and found.method == "influence"
    assert "ranks first" in found.verdict and "differs from" in found.verdict and "better" not in found.verdict


def test_a_comparison_names_the_certain_rows():
    found = cutline.compare(Y, {"exact": expit(LOGITS), "rounded": expit(LOGITS).round(2)}, "calibration_slope")
    assert [note for note in found.notes if note.startswith("rounded: ") and "at exactly 0" in note]


def test_a_scorer_falls_on_either_side_of_the_ideal():
    features, score, scores = LOGITS[:, None], cutline.scorer("calibration_slope"), []
    for factor in (1, 2, 0.5):
        model = LogisticRegression(C=np.inf, tol=1e-10).fit(features, Y)
        model.coef_ *= factor
        scores.append(score(model, features, Y))
    assert scores == pytest.approx([0, -0.5, -0.5], abs=1e-5)
    model = LogisticRegression().fit(features, classes := np.arange(3000) % 3)
    with pytest.raises(cutline.InputError, match="Score by 'macro_scaled_brier'"):
        score(model, features, classes)
    assert abs(cutline.scorer("macro_scaled_brier")(model, features, classes)) < 0.01


def test_no_worse_is_refused_and_its_advice_works(cli):
    cli.write("p.csv", y=Y, new=SLOPES["too extreme"], old=SLOPES["right"])
    check = "check p.csv --label y --score new"
    said = cli.refusal(f"{check} --baseline-score old --no-worse calibration_slope")
    bounds, other = said.partition("as in ")[2].rstrip(".\n").split(", or use ")
    cli.text(f"{check} {bounds}", 1)
    cli.text(f"check p.csv --label y --score old {bounds}")
    cli.text(f"{check} --baseline-score old {other}", 1)


def test_a_mean_of_slopes_allows_for_the_bias_of_small_groups():
    found = cutline.evaluate_groups(Y, expit(LOGITS), np.arange(3000) % 40).estimate("calibration_slope")
    assert found.value - found.low > found.high - found.value + 0.1 and found.low < 1 < found.high
