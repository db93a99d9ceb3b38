"""Zones, cuts by label and cuts for groups on the command line, and the recheck of their floors."""

from pathlib import Path

import numpy as np
import pytest

import cutline

ONE, BOTH = "--label y_a --score p_a", "--label 'y_*' --score 'p_*'"
ZONE = "--grey-zone sensitivity=0.95,specificity=0.9"


@pytest.fixture
def months(cli):
    """jan.csv and feb.csv are alike. In mar.csv, the model finds less in the US."""
    found = {}
    for seed, month in enumerate(["jan", "feb", "mar"]):
        random = np.random.default_rng(seed)
        y, country = (random.random((2, 1500)) < 0.3).astype(int), np.where(np.arange(1500) % 10, "KR", "US")
        scores = (random.normal(size=y.shape) + y * np.where((country == "US") & (month == "mar"), 0.8, 2)).round(3)
        found[month] = {"y_a": y[0], "y_b": y[1], "p_a": scores[0], "p_b": scores[1], "country": country}
        cli.write(f"{month}.csv", **found[month])
    return found


def outcomes(cli, command, status=0):
    return {each["requirement"]: each["passed"] for each in cli.json(f"check {command}", status)["checks"]}


def test_a_zone_is_chosen_reported_and_rechecked(cli, months):
    zone = cutline.evaluate(months["jan"]["y_a"], months["jan"]["p_a"]).grey_zone(0.95, 0.9, 0.9)
    found = cli.json(f"threshold jan.csv {ONE} {ZONE} --confidence 0.9 --save z.json --table z.csv --html z.html")
    assert (found["clear"]["threshold"], found["share"]["value"]) == (zone.clear.threshold, zone.share)
    later = cli.json(f"report feb.csv {ONE} --at z.json")
    assert later["share"]["value"] == (zone.predict(months["feb"]["p_a"]) == "review").mean()
    assert outcomes(cli, f"feb.csv {ONE} --at z.json") == {"recall >= 0.95": True, "specificity >= 0.9": True}
    assert "Passed 2 of 2" in cli.text(f"check feb.csv {ONE} --at z.json")
    assert "two cuts" in cli.refusal(f"check feb.csv {ONE} --at z.json --require 'recall>=0.9'")
    assert "two cuts" in cli.refusal(f"compare feb.csv {ONE} --score p_b --at z.json")
    assert "--by does not apply" in cli.refusal(f"report feb.csv {ONE} --at z.json --by country")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (f"{ONE} --grey-zone sensitivity=0.5,specificity=0.5", "no grey zone"),
        (f"{ONE} --grey-zone sensitivity=0.9", "a sensitivity and a specificity"),
        (f"{ONE} --grey-zone 0.9", "cannot read"),
        *((f"{ONE} {ZONE} {more}", more.split()[0]) for more in ("--steady", "--maximize f1", "--by country")),
        (f"{ONE} {ZONE} --figure z.png", "--figure does not apply"),
        (f"{BOTH} {ZONE}", "--grey-zone does not apply"),
        (f"{BOTH} --by country", "--by does not apply"),
        (f"{ONE} --by country --errors e.csv", "--errors does not apply"),
    ],
)
def test_what_has_no_meaning_is_refused(cli, months, flags, cause):
    assert cause in cli.refusal(f"threshold jan.csv {flags}")


def test_steady(cli, months):
    cut = cutline.evaluate(months["jan"]["y_a"], months["jan"]["p_a"]).best_threshold("f1", steady=True)
    found = cli.json(f"threshold jan.csv {ONE} --maximize f1 --steady")
    assert (found["threshold"], found["steady"]) == (cut.threshold, True)


def test_cuts_by_label_are_chosen_reported_and_rechecked(cli, months):
    found = cli.json(
        f"threshold jan.csv {BOTH} --maximize f1 --at-least recall=0.85 --confidence 0.9 --save l.json --table l.csv"
    )
    saved = cutline.load_cut("l.json")
    assert [(cut["label"], cut["threshold"]) for cut in found["cuts"]] == [
        (r.pos_label, r.threshold) for r in saved.rules
    ]
    assert found["macro"]["expected"]["f1"]["value"] < found["macro"]["f1"]["value"]
    later = cli.json(f"report feb.csv {BOTH} --at l.json --html r.html")
    assert [each["cuts"][0]["threshold"] for each in later["classes"]] == [rule.threshold for rule in saved.rules]
    assert outcomes(cli, f"feb.csv {BOTH} --at l.json") == {"a: recall >= 0.85": True, "b: recall >= 0.85": True}
    assert outcomes(cli, f"feb.csv {BOTH} --at l.json --require 'macro_f1>=0.9'", 1) == {"macro_f1 >= 0.9": False}
    assert "these very rows" in cli.refusal(f"check jan.csv {BOTH} --at l.json")
    for command in ("check", "report"):
        assert "several labels a row" in cli.refusal(f"{command} feb.csv {ONE} --at l.json")


def test_a_floor_that_fails_in_one_group_is_found_only_by_group(cli, months):
    goal = "--maximize specificity --at-least recall=0.8 --at-most flagged=900"
    found = cli.json(f"threshold jan.csv {ONE} {goal} --by country --save cut.json")
    assert [(each["group"], each["recall"]["value"] >= 0.8) for each in found["groups"]] == [("KR", True), ("US", True)]
    assert "Name the groups with --by" in cli.refusal(f"check mar.csv {ONE} --at cut.json")
    saved = cutline.load_cut("cut.json")
    cutline.Rule(saved.threshold, "higher", 1).chosen(None, saved.floors).save("pooled.json")
    assert outcomes(cli, f"mar.csv {ONE} --at pooled.json") == {"recall >= 0.8": True, "flagged <= 900": None}
    assert "Not checked, being a total" in cli.text(f"check mar.csv {ONE} --at pooled.json")
    by_group = outcomes(cli, f"mar.csv {ONE} --at cut.json --by country", 1)
    assert [name for name, passed in by_group.items() if passed is False] == ["US: recall >= 0.8"]
    assert "Passed 2 of 2" in cli.text(f"check feb.csv {ONE} --at cut.json --by country --markdown")
    required = outcomes(cli, f"mar.csv {ONE} --require 'auc>=0.85' --by country", 1)
    assert required == {"KR: auc >= 0.85": True, "US: auc >= 0.85": False}
    assert "--by does not apply" in cli.refusal(f"check mar.csv {ONE} --baseline-score p_b --no-worse auc --by country")


@pytest.mark.parametrize(("found", "status"), [(95, 0), (85, 0), (84, 1), (None, 1)])
def test_a_floor_fails_only_when_the_whole_interval_is_past_it(cli, found, status):
    """Wilson's interval reaches 0.907 from 85 of 100, and 0.899 from 84."""
    cutline.Rule(1, "higher", 1).chosen(None, ["recall >= 0.9"]).save("cut.json")
    positives = [] if found is None else [1] * found + [0] * (100 - found)
    cli.write("a.csv", y=[0] + [1] * len(positives), p=[0, *positives])
    said = cli.text("check a.csv --label y --score p --at cut.json", status)
    assert ("no more than chance" in said) == (found == 85)


def test_floors_are_rechecked_only_alone_and_on_other_rows(cli, months):
    cli.text(f"threshold jan.csv {ONE} --at-least recall=0.9 --save cut.json")
    assert '"format": 1' in Path("cut.json").read_text()
    assert outcomes(cli, f"feb.csv {ONE} --at cut.json --require 'f1>=0.5'") == {"f1 >= 0.5": True}
    assert "these very rows" in cli.refusal(f"check jan.csv {ONE} --at cut.json")
    for goal in ("", "--at-most flagged=400", "--maximize f1 --cost fp=1 --at-most cost=90"):
        cli.text(f"threshold jan.csv {ONE} {goal} --save cut.json")
        assert "nothing to check" in cli.refusal(f"check feb.csv {ONE} --at cut.json")
