import json
import math

import pytest

import cutline
from cutline import sample_size
from cutline.intervals.interval import normal_quantile, wilson_bounds
from cutline.intervals.sizes import positives_for_auc


def test_sizes_for_an_auc_are_those_of_proc(shared):
    known = json.loads((shared / "reference" / "clinical.json").read_text())
    plans = [plan for name, plan in known["power_without_data"].items() if "power" in name]
    plans += [scores["power_one_curve"]["size_for_power_0.9"] for scores in known["asah"]["scores"].values()]
    for plan in plans:
        ratio, z_power = plan["ncontrols"] / plan["ncases"], normal_quantile(2 * plan["power"] - 1)
        assert positives_for_auc(plan["auc"], ratio, normal_quantile(0.95), z_power) == pytest.approx(plan["ncases"])
        found = sample_size(auc=plan["auc"], power=plan["power"], ratio=ratio)
        assert (found.positives, found.negatives) == (math.ceil(plan["ncases"]), math.ceil(plan["ncontrols"]))


@pytest.mark.parametrize("rate", [0.02, 0.5, 0.9, 0.999])
@pytest.mark.parametrize(("width", "level"), [(0.02, 0.95), (0.1, 0.95), (0.3, 0.8)])
def test_a_size_is_the_least_at_which_the_interval_is_so_narrow(rate, width, level):
    rows = sample_size(recall=rate, width=width, level=level).positives
    enough, short = (wilson_bounds(rate, trials, normal_quantile(level)) for trials in (rows, rows - 1))
    assert enough[1] - enough[0] <= width < short[1] - short[0]
    assert sample_size(specificity=rate, width=width, level=level).negatives == rows


def test_the_prevalence_gives_the_other_class_and_the_harder_rate_decides():
    assert sample_size(recall=0.9, width=0.1, prevalence=0.05).scalars() == {
        "positives": 141,
        "negatives": 2679,
        "rows": 2820,
    }
    both = sample_size(recall=0.9, specificity=0.5, width=0.1, ratio=2)
    assert (both.positives, both.negatives) == (191, 381)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "one goal"),
        ({"recall": 0.9}, "one goal"),
        ({"auc": 0.8, "width": 0.1}, "one goal"),
        ({"recall": 0.9, "width": 0.1, "power": 0.9}, "one goal"),
        ({"auc": 0.5}, "above 0.5"),
        ({"auc": 80}, "between 0 and 1"),
        ({"auc": 0.8, "power": 0.1}, "chance of success"),
        ({"auc": 0.8, "ratio": 2, "prevalence": 0.1}, "Keep one"),
        ({"auc": 0.8, "ratio": 0}, "above 0"),
        ({"auc": 0.8, "level": 95}, "level is 95"),
        ({"recall": 0.9, "width": 1e-200}, "no study is large enough"),
    ],
)
def test_a_plan_with_no_one_reading_is_refused(given, words):
    with pytest.raises(cutline.InputError, match=words):
        sample_size(**given)
