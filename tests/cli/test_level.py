"""`--level`, `--intervals` and `--methods` reach everything that any command prints or writes."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cutline

ONE = "preds.csv --label y --score strong"
TWO = f"compare {ONE} --score weak"
DRAWN = [
    "demo",
    f"report {ONE} --at 0.4 --prevalence 5% --metric eer",
    f"report {ONE} --by country --at 0.4",
    "report days.csv --label y --score p --by day --every 1mo",
    f"report {ONE} --fold country",
    "report digits.csv --label level --score 'p_*'",
    "report digits.csv --label level --predicted guess",
    "report days.csv --label y --predicted guess --by site",
    "report digits.csv --label 'y_*' --score 'p_*' --at 0.5",
    f"threshold {ONE} --prevalence 5%",
    f"threshold {ONE} --cost fn=amount --cost fp=5",
    f"threshold {ONE} --maximize recall --at-most fpr=0.2 --by country",
    "threshold digits.csv --label 'y_*' --score 'p_*' --maximize f1",
    TWO,
    f"{TWO} --metric recall --at 0.4",
    f"{TWO} --fold country",
]
OTHERS = [
    f"threshold {ONE} --grey-zone sensitivity=0.97,specificity=0.97",
    f"check {ONE} --require 'auc>=0.94' --baseline-score weak --no-worse auc",
    "check preds.csv --label y --score weak --at cut.json",
    "counts --tp 26 --fp 14 --fn 15 --tn 58 --prevalence 5%",
    "size --recall 0.9 --width 0.1",
]
SAYS_95 = re.compile(r"(?<![\d.])95% (interval|pointwise|band|level|CI|confidence)|\"level\": 0\.95\b")


@pytest.fixture
def files(cli, preds, digits):
    days = np.datetime64("2026-01-01") + np.arange(400) // 5
    guess = (preds["strong"] > 0.4).astype(int)
    cli.write("days.csv", y=preds["y"], p=preds["strong"], guess=guess, day=days, site=preds["country"])
    cli.text(f"threshold {ONE} --maximize recall --at-most fpr=0.9 --save cut.json")


@pytest.fixture
def levels(monkeypatch):
    """Those of all the estimates that are made."""
    seen, make = set(), cutline.Estimate.__init__

    def spy(self, *given, **named):
        make(self, *given, **named)
        seen.add(self.level)

    monkeypatch.setattr(cutline.Estimate, "__init__", spy)
    return seen


@pytest.mark.parametrize("command", DRAWN + OTHERS)
def test_no_output_has_another_level(cli, files, levels, command):
    import matplotlib

    more = "--html page.html --figure plots.svg" * (command in DRAWN)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ran = [
            cli(f"{command} --level 80% --methods {flags}")
            for flags in (f"--table table.md {more}", "--json --table table.csv")
        ]
    assert [(one.status in (0, 1), one.err) for one in ran] == [(True, "")] * 2
    written = [
        path.read_text("utf-8") for name in ("table.md", "page.html", "plots.svg") if (path := Path(name)).exists()
    ]
    for text in [one.out for one in ran] + written:
        assert not SAYS_95.search(" ".join(text.split()))
    assert "80%" in ran[0].out and "The analysis used cutline" in ran[0].out
    assert levels <= {0.8, 1 - (1 - 0.8) / 3}  # the weakest of three groups is judged at Bonferroni's level


@pytest.mark.parametrize("command", DRAWN + OTHERS[:-1])
def test_each_report_names_its_methods(cli, files, command):
    assert re.search(r"Method:\*\* Intervals: .*(wilson|validated|out-of-bag)", cli(f"{command} --markdown").out)
    printed = cli(command).out
    assert "Intervals: " in printed or printed.count("\n") <= 24


def test_the_level_moves_the_bounds_as_it_does_in_python(cli, preds):
    own = cutline.evaluate(preds["y"], preds["strong"]).estimate("auc", level=0.8)
    assert cli.json(f"report {ONE} --level 0.8")["auc"] == own.to_dict()
    assert cli.json(f"report {ONE}")["auc"]["level"] == 0.95


@pytest.mark.parametrize(("typed", "advice"), [("95", "95%"), ("0.05", "0.95")])
def test_a_level_that_is_none(cli, preds, typed, advice):
    assert advice in cli.refusal(f"report {ONE} --level {typed}")
    assert cli.json(f"report {ONE} --level {advice}")["auc"]["level"] == 0.95


@pytest.mark.parametrize("command", DRAWN + OTHERS[:-1])
def test_classic_intervals_everywhere(cli, files, command):
    ran = cli(f"{command} --intervals classic --methods --table table.csv")
    assert ran.status in (0, 1) and not ran.err
    rows = pl.read_csv("table.csv").filter(pl.col("low").is_not_null())
    methods = {(row["metric"], row["method"].partition(",")[0]) for row in rows.iter_rows(named=True)}
    assert methods and not methods & {("auc", "delong-wilson"), ("recall", "modified-wilson")}


@pytest.mark.parametrize("flag", ["--weight amount", "--cluster card"])
@pytest.mark.parametrize("command", [f"report {ONE}", TWO, f"check {ONE} --require 'auc>=0.5'"])
def test_weights_and_clusters_rule_out_the_classic_intervals(cli, preds, command, flag):
    assert "Leave out --intervals classic" in cli.refusal(f"{command} {flag} --intervals classic")
    assert ("weights" if "weight" in flag else "clustered") in cli.json(f"{command} {flag} --methods")["methods"]


def test_a_sample_size_has_no_classic_form(cli):
    assert "does not apply" in cli.refusal("size --auc 0.8 --intervals classic")
