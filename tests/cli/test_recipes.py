"""The commands of docs/recipes.md, as they are written there, on simulated data whose truth is known."""

import re
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs" / "recipes.md"


def commands(title):
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {title}")[1].split("\n## ")[0]
    return re.findall(r"^cutline (.*)", re.sub(r"\\\n\s*", "", section), re.MULTILINE)


def transactions(seed):
    """A month of 400,000 payments, 0.2% of them fraud, of which one honest payment in 20 was kept."""
    rng = np.random.default_rng(seed)
    fraud = np.repeat([1, 0], [800, 19_960])
    card = rng.integers(0, 6000, len(fraud))
    score = (2.2 * fraud + 0.4 * rng.normal(size=6000)[card] + rng.normal(size=len(fraud))).round(3)
    amount, country = rng.lognormal(5.5, 1, len(fraud)).round(2), np.take(["DE", "KR", "NA"], card % 3)
    return {
        "card": card,
        "country": country,
        "amount": amount,
        "weight": 20 - 19 * fraud,
        "fraud": fraud,
        "score": score,
    }


def test_fraud(cli):
    jan, feb = transactions(1), transactions(2)
    cli.write("jan.csv", **jan)
    cli.write("feb.csv", **feb)
    choose, recheck = commands("Fraud")
    cut = cli.json(choose)

    def cost_and_alerts(threshold):
        alerts = jan["weight"][jan["score"] >= threshold].sum()
        return 5 * alerts + jan["amount"][(jan["score"] < threshold) & (jan["fraud"] == 1)].sum(), alerts

    outcomes = [cost_and_alerts(threshold) for threshold in np.unique(jan["score"][jan["score"] > 1])]
    assert min(outcomes)[1] > 9000  # so the ceiling binds
    least = min(outcome for outcome in outcomes if outcome[1] <= 9000)
    assert (cut["cost"]["value"], cut["flagged"]["value"]) == pytest.approx(least)
    groups = cli.json(recheck)["groups"]
    assert [group["group"] for group in groups] == ["DE", "KR", "NA"]
    for group in groups:
        flagged = (feb["country"] == group["group"]) & (feb["score"] >= cut["threshold"])
        assert group["cuts"][0]["tp"] == feb["fraud"][flagged].sum()
        assert group["cuts"][0]["fp"] == 20 * (1 - feb["fraud"][flagged]).sum()


def test_clinic(cli):
    ill = np.repeat([True, False], [40, 80])
    ferritin = np.random.default_rng(3).lognormal(4 - 1.2 * ill, 0.7).round(1)
    cli.write("clinic.csv", diagnosis=np.where(ill, "deficient", "normal"), ferritin=[None, *ferritin[1:].tolist()])
    (command,) = commands("Clinic")
    cut = cli.json(command)
    flagged, ill = ferritin[1:] <= cut["threshold"], ill[1:]
    found, false = flagged[ill].mean(), flagged[~ill].mean()
    expected = {"recall": found, "specificity": 1 - false, "precision": ill[flagged].mean()}
    expected |= {"npv": 1 - ill[~flagged].mean(), "positive_likelihood_ratio": found / false}
    expected["negative_likelihood_ratio"] = (1 - found) / (1 - false)
    for name, value in expected.items():
        assert cut[name]["low"] < cut[name]["value"] == pytest.approx(value) and cut[name]["high"] > value
    rare = cut["at_prevalence"]["precision"]
    assert rare["low"] < rare["value"] == pytest.approx(0.05 * found / (0.05 * found + 0.95 * false))
    shown = cli.text(command)
    assert all(word in shown for word in ("sensitivity", "Specificity", "PPV", "NPV", "LR+", "LR-", "5% prevalence"))


def test_screening(cli):
    cancer = np.repeat([1, 0], [100, 900])
    risk = 2 * cancer + np.random.default_rng(4).normal(size=1000)
    cli.write("screen.csv", cancer=cancer, risk=risk)
    (command,) = commands("Screening")
    cut = cli.json(command)
    assert cut["tp"] == 96  # the least k for which a true recall of 0.9 gives k of 100 at most 5% of the time
    assert cut["threshold"] == np.sort(risk[:100])[4]
    assert 1 - NormalDist(2).cdf(cut["threshold"]) >= 0.9


def test_competition(cli):
    rng = np.random.default_rng(5)
    target, ids = rng.integers(0, 2, 2000), np.array([f"{row:05}" for row in range(2000)])
    cli.write("solution.csv", id=ids, target=target)
    for name, strength in {"a": 0.8, "b": 1.5, "c": 1.48}.items():
        order = rng.permutation(2000)
        cli.write(f"{name}.csv", target=(strength * target + rng.normal(size=2000))[order], id=ids[order])
    (command,) = commands("Competition")
    found = cli.json(command)
    assert found["ranking"][-1] == "a"
    real = {frozenset((pair["a"], pair["b"])): pair["p_adjusted"] < 0.05 for pair in found["pairs"]}
    assert real == {frozenset("ab"): True, frozenset("ac"): True, frozenset("bc"): False}


@pytest.mark.parametrize(
    ("rows", "noise", "status", "said"),
    [(5000, 0.02, 0, "Passed"), (5000, 0.8, 1, "is worse"), (40, 0.3, 1, "too few rows to tell")],
)
def test_release_gate(cli, rows, noise, status, said):
    rng = np.random.default_rng(6)
    y, ids = np.arange(rows) % 2, np.arange(rows)
    old = 2 * y + rng.normal(size=rows)
    cli.write("old.csv", id=ids[::-1], y=y[::-1], score=old[::-1])
    cli.write("new.csv", id=ids, y=y, score=old + noise * rng.normal(size=rows))
    (command,) = commands("Release gate")
    assert said in cli.text(command, status)
