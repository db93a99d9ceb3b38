"""The metric reference and the tutorial say what the code does."""

import math
import re
from pathlib import Path

import pytest

import cutline
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import resolve_any
from cutline.stats.metric import Metric, declared

DOCS = Path(__file__).parents[2] / "docs"
COLUMNS = ("name", "english", "korean", "formula", "range", "best", "aliases")
LINES = [line for line in (DOCS / "metrics.md").read_text("utf-8").splitlines() if re.match(r"\| `\w+` \|", line)]
ROWS = {line.split("`")[1]: dict(zip(COLUMNS, map(str.strip, line.split("|")[1:]))) for line in LINES}


def worked_out(formula, **values):
    python = formula.translate(str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt", "∞": "inf"}))
    return eval(python, {"sqrt": math.sqrt, "inf": math.inf}, values)


def test_the_reference_lists_the_declared_metrics_and_no_other():
    assert set(ROWS) == {metric.name for metric in declared(Metric)}


@pytest.mark.parametrize("metric", declared(Metric), ids=lambda metric: metric.name)
def test_each_row_agrees_with_its_declaration(metric):
    row = ROWS[metric.name]
    assert set(re.findall("`(.+?)`", row["aliases"])) == set(metric.aliases)
    assert tuple(map(worked_out, row["range"].split(" to "))) == resolve_any(metric.name).bounds  # for two classes
    assert row["best"] == (metric.best or "")
    assert re.search("[가-힣]", row["korean"])
    assert {resolve_any(term).name for term in row["korean"].split(", ")} == {metric.name}
    if isinstance(metric, CountMetric):
        written = worked_out(row["formula"], TP=26, FP=14, FN=15, TN=58, P=41, N=72, n=113)
        assert written == pytest.approx(cutline.Counts(tp=26, fp=14, fn=15, tn=58).value(metric))


@pytest.mark.parametrize("name", ["tutorial.md", "tutorial.ko.md"])
def test_every_decimal_in_the_tutorials_prose_was_printed_by_its_code(name):
    """The printed blocks themselves are checked with the other examples."""
    page = (DOCS / name).read_text("utf-8")
    printed = re.findall(r"\d+\.\d+", "".join(re.findall(r"```text\n(.*?)```", page, re.S)))
    quoted = re.findall(r"\d+\.\d+", re.sub(r"```.*?```|`.*?`", "", page, flags=re.S))
    assert quoted and set(quoted) <= set(printed)
