"""A saved cut on a later file: what it must remember, and what must not pass."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import cutline

RANDOM = np.random.default_rng(4)
Y, LATER = RANDOM.integers(0, 2, (2, 900))
P, GOOD = (expit(RANDOM.normal(3 * y - 1.5)) for y in (Y, LATER))
SITE = np.arange(900) % 3


@pytest.mark.parametrize(("score", "direction"), [(0.3, "higher"), (0.7, "higher"), (0.3, "lower"), (0.7, "lower")])
def test_a_float32_cut_flags_its_own_score_widened_or_as_text(tmp_path, score, direction):
    scores = np.float32([score, score - 0.1 if direction == "higher" else score + 0.1])
    cutline.evaluate([1, 0], scores, direction=direction).best_threshold().save(tmp_path / "c.json")
    for later in (scores, scores.astype(float), [*map(float, map(str, scores))]):
        assert cutline.load_cut(tmp_path / "c.json").predict(later).tolist() == [True, False]


@pytest.mark.parametrize(("chosen_on", "later"), [(Y == 1, LATER), (Y, LATER == 1)])
def test_true_and_1_are_one_class(cli, chosen_on, later):
    cutline.evaluate(chosen_on, P).best_threshold("precision", at_least={"recall": 0.8}).save("c.json")
    cli.write("a.csv", y=later, p=GOOD)
    assert "useless" not in cli.text("check a.csv --label y --score p --at c.json")


def test_a_pass_by_a_useless_model_or_without_the_floors_is_noted(cli):
    cutline.evaluate(Y, P).best_threshold("precision", at_least={"recall": 0.9}).save("c.json")
    cli.write("a.csv", y=LATER, p=RANDOM.uniform(0.9, 1, 900))
    check = "check a.csv --label y --score p --at c.json"
    assert any("useless" in note for note in cli.json(check)["notes"])
    assert any("floors were not checked" in note for note in cli.json(f"{check} --require 'recall>=0.5'")["notes"])
    Path("c.json").write_text(json.dumps(json.loads(Path("c.json").read_text()) | {"floors": ["banana"]}))
    assert "file is damaged" in cli.refusal(check)


def test_a_cut_for_groups_is_rechecked_in_groups(cli):
    cutline.evaluate_groups(Y, P, SITE).best_threshold("recall", at_most={"fpr": 0.05}).save("c.json")
    cli.write("a.csv", y=LATER, p=np.where(SITE == 0, GOOD**0.2, GOOD), site=SITE)
    assert "Name the groups with --by" in cli.refusal("check a.csv --label y --score p --at c.json")
    assert not cli.json("check a.csv --label y --score p --at c.json --by site", 1)["passed"]


def test_a_saved_label_may_not_be_absent(cli):
    names = ["cat", "dog", "eel"]
    result = cutline.evaluate_multilabel(np.c_[Y, Y, Y], np.c_[P, P, P], names)
    result.best_threshold("f1", at_least={"recall": 0.5}).save("c.json")
    cli.write("a.csv", y_cat=LATER, y_dog=LATER, p_cat=GOOD, p_dog=GOOD)
    assert "also for 'eel'" in cli.refusal("check a.csv --label 'y_*' --score 'p_*' --at c.json")
