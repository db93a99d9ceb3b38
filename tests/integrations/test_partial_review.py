"""Sampling weights recover the figures of all rows from those that were reviewed."""

import numpy as np
import pytest

import cutline


def test_the_recipe_prints_what_the_page_shows(recipe, block, capsys):
    recipe("Labels that")
    assert capsys.readouterr().out.split() == block("Labels that", "text").split()


@pytest.mark.parametrize(
    "figure", [lambda ev: ev.at(2).estimate("recall"), lambda ev: ev.estimate("auc")], ids=["recall", "auc"]
)
def test_over_many_reviews_the_weights_give_the_true_figure_and_their_intervals_cover(recipe, figure):
    ran = recipe("Labels that")
    true, found = figure(cutline.evaluate(ran.truth, ran.score)).value, []
    for _ in range(200):
        rows = ran.rng.random(len(ran.score)) < ran.chance
        found.append(figure(cutline.evaluate(ran.truth[rows], ran.score[rows], sample_weight=1 / ran.chance[rows])))
    assert np.mean([one.value for one in found]) == pytest.approx(true, abs=0.004)
    assert np.mean([one.low <= true <= one.high for one in found]) >= 0.92
    assert not figure(ran.alone).low <= true <= figure(ran.alone).high
