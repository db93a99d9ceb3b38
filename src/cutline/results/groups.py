"""One binary problem, evaluated within each group of rows."""

from typing import Any

import numpy as np

from cutline.arrays import Array, beside, namespace, to_host
from cutline.counting.tally import Rows
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import Direction, Intake, Missing, admit, check_direction, row_weights
from cutline.inputs.labels import TwoClasses, distinct, read_labels, split_classes
from cutline.objects import lazy
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations

MOST_GROUPS = 100_000


def evaluate_groups(
    y_true: Any,
    y_score: Any,
    by: Any,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
    memory_limit: str | float | None = None,
) -> "Groups":
    """As `evaluate`, for each value of `by`.

    >>> evaluate_groups([0, 1, 0, 1], [0.2, 0.7, 0.6, 0.3], by=["KR", "KR", "US", "US"])["KR"].auc
    1.0
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.frames import fetch_weighted
        from cutline.sources.large.choosing import Engine, choose_engine

        weights = {"sample_weight": sample_weight, "counts": counts, "cluster": cluster}
        data = choose_engine(data, memory_limit, label=y_true, score=y_score, group=by, **weights)
        if isinstance(data, Engine):
            from cutline.results.large import evaluate_large_groups

            return evaluate_large_groups(data, pos_label, direction, missing)
        y_true, y_score, by, sample_weight, counts, cluster = fetch_weighted(
            data, [(y_true, "label"), (y_score, "number"), (by, "text")], sample_weight, counts, cluster
        )
    labels, scores, groups = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score"), read_labels(by, "by")
    intake = admit([labels, scores, groups], sample_weight, counts, cluster, missing)
    positive, classes = split_classes(labels, pos_label)
    names, codes = distinct(groups, MOST_GROUPS, "groups")
    rows = Rows(positive, scores.values, intake.counts, intake.sample_weight)
    return Groups(names, to_host(codes), rows, classes, intake.own(), direction, scores.type_name)


class Groups(Evaluations):
    """An evaluation for each group. `pooled` is that of all rows, and a group's `support` is its size."""

    noun = "group"
    pos_label: Any
    _classes: TwoClasses
    _grouped: Rows  # group after group
    _order: Array  # where each of those rows stood
    _edges: list[int]

    def __init__(
        self,
        labels: list[Any],
        codes: Array,
        rows: Rows,
        classes: TwoClasses,
        intake: Intake,
        direction: Direction,
        score_type: str,
    ) -> None:
        order = np.argsort(codes.astype(np.min_scalar_type(len(labels))), kind="stable")  # a radix sort
        edges = np.cumulative_sum(np.bincount(codes.astype(np.intp, copy=False)), include_initial=True).tolist()
        held = {"_grouped": _taken(rows, order), "_order": order, "_edges": edges, "_classes": classes}
        super().__init__(labels, intake, direction, score_type, pos_label=classes.positive, **held)

    def _member_rows(self) -> int:
        return self._edges[-1] // len(self)

    def _rows_of(self, index: int) -> tuple[Rows, TwoClasses, Intake]:
        span = slice(self._edges[index], self._edges[index + 1])
        rows = Rows(*[None if column is None else column[span] for column in self._grouped])
        intake = Intake(span.stop - span.start if rows.counts is None else int(to_host(rows.counts).sum()))
        if self._intake.cluster is not None:
            intake.cluster = np.unique(self._intake.cluster[self._order[span]], return_inverse=True)[1]
        return rows, self._classes, intake

    @lazy
    def support(self) -> Array:
        weights = row_weights(self._grouped.counts, self._grouped.sample_weight)
        return np.diff(self._edges) if weights is None else np.add.reduceat(to_host(weights), self._edges[:-1])

    @lazy
    def pooled(self) -> Evaluation:
        """All the rows, whatever their group."""
        back = np.empty_like(self._order)
        back[self._order] = np.arange(len(back))
        return self._evaluate(_taken(self._grouped, back), self._classes, self._intake)

    def compare(self, metric: Any = "auc", **options: Any) -> Any:
        """Test whether the groups differ. See `cutline.compare`."""
        from cutline.results.comparison import compare_groups

        return compare_groups(self, metric, **options)


def _taken(rows: Rows, order: Array) -> Rows:
    xp, places = namespace(rows.scores), beside(rows.scores, order)
    return Rows(*(None if column is None else xp.take(column, places) for column in rows))
