"""A cut knows the rows that chose it: as an object, as a rule and as a file."""

import json
import pickle

import numpy as np
import pytest

from cutline import InputError, Rule, compare, evaluate, evaluate_groups, load_cut

CHOSE = "rows that chose the cut"


def sample(seed, rows=300):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 3 == 0
    return y, (random.normal(size=rows) + y).astype(np.float32)


@pytest.fixture(params=["live", "rule", "pickle", "file", "saved again"])
def kept(request, tmp_path):
    def through_a_file(cut):
        cut.save(tmp_path / "cut.json")
        return load_cut(tmp_path / "cut.json")

    return {
        "live": lambda cut: cut,
        "rule": lambda cut: cut.rule,
        "pickle": lambda cut: pickle.loads(pickle.dumps(cut.rule)),
        "file": through_a_file,
        "saved again": lambda cut: through_a_file(through_a_file(cut)),
    }[request.param]


def test_the_same_rows_are_marked_in_any_order_and_after_a_text_file(kept):
    y, scores = sample(0)
    cut = kept(evaluate(y, scores).best_threshold())
    point = evaluate(y[::-1], [float(str(score)) for score in scores[::-1]]).at(cut)
    assert CHOSE in point.estimate("recall").note
    assert all(CHOSE in row["method"] for row in point.table(["recall", "f1"]))
    groups = evaluate_groups(y, scores, by=np.arange(300) % 2).at(cut)
    assert CHOSE in groups[0].estimate("recall").note and CHOSE in repr(groups)


def test_other_rows_of_the_same_counts_are_not_marked(kept):
    cut = kept(evaluate(*sample(0)).best_threshold())
    assert not any(evaluate(*sample(seed)).at(cut).chosen_here for seed in range(1, 50))
    perfect = kept(evaluate([0, 1], [0.1, 0.8]).best_threshold())
    assert not evaluate([0, 1], [0.2, 0.9]).at(perfect).chosen_here


def test_a_comparison_is_refused_and_other_rows_mend_it(kept):
    y, models = sample(0)[0], {"a": sample(0)[1], "b": sample(1)[1]}
    cuts = {name: kept(evaluate(y, scores).best_threshold("f1")) for name, scores in models.items()}
    with pytest.raises(InputError, match="chosen on these very rows"):
        compare(y, models, "f1", at=cuts)
    assert compare(y, {"a": sample(2)[1], "b": sample(3)[1]}, "f1", at=cuts).pairs[0].p_value > 0.05


def test_the_fingerprint_holds_no_score_and_changes_no_equality(tmp_path):
    ev = evaluate(*sample(0))
    (cut := ev.best_threshold()).save(tmp_path / "cut.json")
    saved = json.loads((tmp_path / "cut.json").read_text())["chosen_on"]
    assert saved.keys() == {"rows", "digest"} and len(saved["digest"]) == 16
    typed = Rule(cut.threshold, "higher", True)
    assert (cut.rule, hash(cut.rule), repr(cut.rule)) == (typed, hash(typed), repr(typed))
    assert not ev.at(typed).chosen_here and ev.at(0.5).rule.chosen_on is None
