"""No flag is dropped: each value takes effect, or is refused."""

import numpy as np
import pytest

from cutline.cli.check import check
from cutline.cli.compare import compare
from cutline.cli.demo import demo
from cutline.cli.options import as_command
from cutline.cli.report import report
from cutline.cli.threshold import threshold
from cutline.cli.values import read_convention

REPEATED = {
    "demo": "",
    "report": "by score metric",
    "threshold": "by score cost at_least at_most",
    "compare": "score predicted at direction",
    "check": "by score require no_worse margin",
}
MARKERS = "y,up,down 1,9,10 1,7,20 1,3,50 0,5,40 0,2,60 0,1,70"
BOTH = "compare a.csv --label y --score up --score down"


@pytest.mark.parametrize("function", [demo, report, threshold, compare, check])
def test_a_second_value_is_refused_by_every_flag_that_takes_one(cli, function):
    command = as_command(function, read_convention)
    for flag in command.params:
        if flag.opts[0].startswith("--") and not flag.is_flag and flag.name not in REPEATED[command.name].split():
            one, other = getattr(flag.type, "choices", "12")
            typed = f"{command.name} {'a.csv' * (function is not demo)} {flag.opts[0]} {one} {flag.opts[0]} {other}"
            assert f"{flag.opts[0]} takes one value" in cli.refusal(typed)


def test_the_same_value_may_come_twice(cli):
    cli.type("a.csv", MARKERS)
    assert cli.json("report a.csv --label y --label y --score up")["auc"]["value"] == pytest.approx(8 / 9)


def values(found):
    return {model["name"]: model["value"] for model in found["models"]}


def test_each_model_takes_its_own_direction(cli):
    cli.type("a.csv", MARKERS)
    assert "No verdict" in cli.json(BOTH)["verdict"]
    each = f"{BOTH} --direction higher --direction lower"
    assert values(cli.json(each)) == pytest.approx({"up": 8 / 9, "down": 8 / 9})
    assert "lower scores mean positive for 'down'" in cli.text(each) and "No verdict" not in cli.text(each)
    assert values(cli.json(f"{BOTH} --direction lower")) == pytest.approx({"up": 1 / 9, "down": 8 / 9})


def test_each_model_takes_its_own_cut(cli):
    cli.type("a.csv", MARKERS)
    each = f"{BOTH} --metric recall --at 8 --at 25 --direction higher --direction lower"
    assert values(cli.json(each)) == pytest.approx({"up": 1 / 3, "down": 2 / 3})
    assert "up: flag >= 8, which is 1 of 6 rows" in cli.text(each)
    assert "down: flag <= 25, which is 2 of 6 rows" in cli.text(each)


def test_each_saved_cut_brings_its_direction_and_is_not_written_over(cli):
    cli.type("a.csv", MARKERS)
    cli.type("earlier.csv", "y,down 1,25 0,40")
    cli.text("threshold earlier.csv --label y --score down --direction lower --save down.md")
    each = f"{BOTH} --metric recall --at 3 --at down.md"
    assert values(cli.json(each)) == pytest.approx({"up": 1, "down": 2 / 3})
    assert "would replace the input" in cli.refusal(f"{each} --table down.md")


def test_net_benefit_is_cut_at_its_risk(cli, preds):
    def benefit(name):
        return np.where(preds["y"] == 1, 1, -0.3 / 0.7)[preds[name] >= 0.3].sum() / 400

    found = cli.json("compare preds.csv --label y --score weak --score strong --metric net_benefit:0.3")
    assert values(found) == pytest.approx({name: benefit(name) for name in ("weak", "strong")})
    both = "--require 'net_benefit:0.3>0' --baseline-score weak --no-worse net_benefit:0.3"
    checks = cli.json(f"check preds.csv --label y --score strong {both}")["checks"]
    assert [each["value"] for each in checks] == pytest.approx([benefit("strong"), benefit("strong") - benefit("weak")])


def test_ignored_rows_are_left_out_by_every_command(cli):
    cli.type("a.csv", "y,p,q,guess 1,0.9,0.8,1 1,0.4,0.7,0 -100,0.5,0.1,1 0,0.6,0.3,0 0,0.1,0.2,0 -100,0.2,0.9,0")
    flags = "a.csv --label y --ignore-index -100"
    assert cli.json(f"report {flags} --score p")["auc"]["value"] == 0.75
    assert cli.json(f"report {flags} --predicted guess")["accuracy"]["value"] == 0.75
    assert cli.json(f"threshold {flags} --score q")["threshold"] == 0.7
    assert values(cli.json(f"compare {flags} --score p --score q")) == {"p": 0.75, "q": 1}
    assert "Left out 2 rows" in cli.text(f"compare {flags} --score p --score q")
    found = cli.json(f"check {flags} --score p --baseline-score q --no-worse auc", status=1)
    assert (found["rows"], found["checks"][0]["value"]) == (4, -0.25)


def test_classes_can_be_listed_where_one_looks_like_padding_or_their_order_counts(cli):
    cli.type("a.csv", "y,guess -1,0 0,0 1,1 2,2 2,1")
    command = "report a.csv --label y --predicted guess"
    assert "--classes" in cli.refusal(command)
    assert cli.json(command + " --classes=-1,0,1,2")["accuracy"]["value"] == 0.6
    cli.type("b.csv", "y,guess low,low mid,low high,high high,mid")
    command = "check b.csv --label y --predicted guess --require linear_kappa>0.1"
    assert "--classes" in cli.refusal(command)
    assert cli.json(command + " --classes low,mid,high")["checks"][0]["value"] == pytest.approx(0.5)
