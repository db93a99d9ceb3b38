"""Rows that can have several labels at once."""

from typing import Any

from cutline.arrays import count_true, namespace
from cutline.counting.samples import ColumnSamples, by_member
from cutline.errors import InputError, option
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import read_order
from cutline.inputs.tables import in_named_order, read_indicator, read_table
from cutline.render.model import Headline, Report, View
from cutline.results.collection import LABELS, MEANS
from cutline.results.evaluations import Evaluations
from cutline.results.result import Fields, attributes


def evaluate_multilabel(
    y_true: Any,
    y_score: Any,
    labels: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
) -> "Multilabel":
    """Evaluate each column of scores against a column of 0 and 1. Columns with the same names pair up by name.

    >>> evaluate_multilabel([[1, 0], [0, 1], [1, 1]], [[0.9, 0.2], [0.3, 0.8], [0.7, 0.1]]).average("auc")
    0.75
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        y_true, y_score, sample_weight, counts, cluster = fetch_weighted(
            data, [(y_true, "label"), (y_score, "number")], sample_weight, counts, cluster
        )
    truth = read_table(y_true, "y_true", read_indicator)
    scores = read_table(y_score, "y_score")
    design = admit([truth, scores], sample_weight, counts, cluster, missing)
    width = truth.values.shape[1]
    if scores.values.shape[1] != width:
        raise InputError(f"{truth.name} has {width} columns but {scores.name} has {scores.values.shape[1]}.")
    names = read_order(labels) if labels is not None else truth.headers or scores.headers or list(range(width))
    if len(names) != width:
        raise InputError(f"{option('labels')} names {len(names)} labels, but {truth.name} has {width} columns.")
    xp = namespace(truth.values)
    strange = (truth.values != 0) & (truth.values != 1)
    if count_true(strange):
        raise InputError(
            f"{truth.name} must hold 0 and 1, but has {truth.where(xp.any(strange, axis=1), 'other row')}."
        )
    truth.values = truth.values != 0
    if truth.headers and scores.headers:
        scores.values, scores.headers = in_named_order(scores, truth.headers), truth.headers
    truth_columns, score_columns = (by_member(in_named_order(table, names)) for table in (truth, scores))
    return Multilabel(names, ColumnSamples(truth_columns, score_columns, design.own(), direction, scores.type_name))


class Multilabel(Evaluations):
    """An evaluation for each label. `at(threshold)` gives the metrics of hard decisions."""

    members = LABELS

    def fields(self, view: View) -> Fields:
        found = attributes(self, "rows", "dropped", "direction", "notes", "labels")
        return found | self.average_fields(self.shown_averages) | {"classes": self.member_fields(view)}

    def report(self, view: View) -> Report:
        facts = [("Rows", f"{self.rows:,}, with {self.counted}; {self.direction} scores mean positive")]
        headlines = [
            Headline(f"{metric.title}, macro mean", self.estimate(metric)) for metric in self.shown if view.page
        ]
        metrics = [*self.shown, *(() if view.at is None else self.at_a_cut)]
        return Report("Multilabel report", facts, self.notes, self.sections(view), headlines, "", metrics, MEANS)
