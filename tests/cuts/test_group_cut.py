"""One cut whose floors hold in every group."""

import math

import numpy as np
import polars as pl
import pytest

from cutline import InputError, cost, evaluate, evaluate_groups, load_cut


def sample(seed=0, rows=240, gap=0.4):
    random = np.random.default_rng(seed)
    y, group = random.random(rows) < 0.4, np.arange(rows) % 3
    return y, (random.normal(size=rows) + 2 * y + gap * group).round(1), group


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("metric", "at_least", "at_most"),
    [
        ("recall", {}, {"fpr": 0.1}),
        ("specificity", {"recall": 0.85}, {}),
        ("recall", {"precision": 0.8}, {}),
        ("f1", {"recall": 0.6, "precision": 0.7}, {"flagged": 45}),
    ],
)
def test_it_is_the_best_of_the_scores_that_pass_in_every_group(seed, metric, at_least, at_most):
    (y, scores, group), sign = sample(seed), (-1) ** seed
    weights = np.arange(240) % 4 / 4 + 0.5 if seed % 3 == 0 else None
    groups = evaluate_groups(y, sign * scores, group, None, "higher" if sign > 0 else "lower", weights)

    def passes(threshold):
        at = groups.at(threshold)
        low = all((at.values(name) >= bound - 1e-12).all() for name, bound in at_least.items())
        return low and all((at.values(name) <= bound + 1e-12).all() for name, bound in at_most.items())

    allowed = [*filter(passes, sign * np.unique(scores)[::-1])]
    if not allowed:
        with pytest.raises(InputError, match=r"no threshold reaches|no one cut serves"):
            groups.best_threshold(metric, at_least, at_most)
        return
    best = max(allowed, key=lambda threshold: round(groups.pooled.at(threshold).value(metric), 12))
    assert groups.best_threshold(metric, at_least, at_most).threshold == best
    assert groups.best_threshold(metric, at_least, at_most, steady=True).threshold in allowed


def test_a_monotone_floor_needs_no_share_of_the_risk_and_precision_does():
    groups = evaluate_groups(*sample(rows=3000))
    own = [ev.best_threshold("specificity", {"recall": 0.9}, confidence=0.85).threshold for _, ev in groups.items()]
    assert groups.best_threshold("specificity", {"recall": 0.9}, confidence=0.85).threshold == min(own)
    own = [ev.best_threshold("recall", {"precision": 0.7}, confidence=0.95).threshold for _, ev in groups.items()]
    cut = groups.best_threshold("recall", {"precision": 0.7}, confidence=0.85)
    assert cut.threshold == max(own) and "precision >= 0.7 in every group" in cut.notes[0]


def test_refusals_name_the_groups():
    groups = evaluate_groups(*sample(gap=2))
    with pytest.raises(InputError, match=r"no one cut serves them all: 0 needs the score \S+ flagged, and 2 needs"):
        groups.best_threshold("f1", {"recall": 0.7, "specificity": 0.7})
    assert all(ev.best_threshold("f1", {"recall": 0.7, "specificity": 0.7}).recall >= 0.7 for _, ev in groups.items())
    with pytest.raises(InputError, match=r"for the group 0, recall >= 0.99 cannot be guaranteed"):
        groups.best_threshold("f1", {"recall": 0.99}, confidence=0.95)
    with pytest.raises(InputError, match="precision is undefined at every cut"):
        groups.best_threshold("precision", at_most={"flagged": 0})
    with pytest.raises(InputError, match="not bounded in each"):
        groups.best_threshold("f1", at_most={cost(fn=np.ones(240)): 5})


@pytest.mark.parametrize("options", [{}, {"cluster": np.arange(240) // 2}])
def test_a_group_without_positives_has_a_fallout_but_no_recall(options):
    y, scores, group = sample()
    groups = evaluate_groups(y & (group > 0), scores, group, **options)
    assert (groups.best_threshold("recall", None, {"fpr": 0.3}, 0.9).groups.values("fpr") < 0.3).all()
    with pytest.raises(InputError, match=r"for the group 0, .*no positives"):
        groups.best_threshold("f1", {"recall": 0.5})


@pytest.mark.parametrize("options", [{}, {"counts": np.arange(240) % 2 + 1}])
def test_with_one_group_it_expects_what_a_plain_cut_does(options):
    y, scores, _ = sample()
    cut = evaluate_groups(y, scores, np.zeros(240, int), **options).best_threshold("recall", {"precision": 0.8})
    alone = evaluate(y, scores, **options).best_threshold("recall", {"precision": 0.8})
    assert cut == alone and cut.expected("precision").value < cut.precision
    assert cut.expected("precision").value == pytest.approx(alone.expected("precision").value, abs=0.003)


def test_it_is_saved_and_reported_as_one_cut(tmp_path):
    groups = evaluate_groups(*sample())
    cut = groups.best_threshold(cost(fp=1, fn=np.full(240, 9.0)), at_most={"fpr": 0.1})
    cut.save(tmp_path / "cut.json")
    saved = load_cut(tmp_path / "cut.json")
    assert (saved, saved.floors) == (cut.rule, ("fallout <= 0.1",)) and groups.at(saved)[0].chosen_here
    assert "fallout <= 0.1 in every group" in cut.explain() and cut.scalars()["2/fallout"] == cut.groups[2].fallout
    assert groups.best_threshold("f1") == groups.pooled.best_threshold("f1")


def test_a_source_without_rows_gives_the_same_cut(tmp_path):
    y, scores, group = sample(rows=60_000)
    pl.DataFrame({"y": y, "s": scores, "g": group}).write_parquet(tmp_path / "t.parquet")
    large = evaluate_groups("y", "s", "g", data=tmp_path / "t.parquet", memory_limit="1MB")
    cut, same = (
        one.best_threshold("recall", None, {"fpr": 0.1}, 0.95) for one in (large, evaluate_groups(y, scores, group))
    )
    assert cut == same and math.isnan(cut.expected().value) and "needs the rows" in " ".join(repr(cut).split())
