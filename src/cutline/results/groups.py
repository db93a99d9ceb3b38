"""One binary problem, evaluated within each group of rows."""

from operator import call
from typing import Any

import numpy as np

from cutline.arrays import Array, beside, owned, running_sum, to_host
from cutline.counting.tally import Rows
from cutline.inputs.columns import read_numbers
from cutline.inputs.design import Design, row_weights
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import distinct, read_labels
from cutline.inputs.slips import MOST_GROUPS, review_groups
from cutline.inputs.two_classes import TwoClasses, split_classes
from cutline.objects import lazy
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations
from cutline.threads import map_threads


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
        from cutline.sources.large.choosing import Engine, columns_or_engine

        parts = {"label": y_true, "score": y_score, "group": by}
        found = columns_or_engine(data, memory_limit, sample_weight, counts, cluster, **parts)
        if isinstance(found, Engine):
            from cutline.results.large import evaluate_large_groups

            return evaluate_large_groups(found, pos_label, direction, missing)
        y_true, y_score, by, sample_weight, counts, cluster = found
    labels, scores, groups = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score"), read_labels(by, "by")
    design = admit([labels, scores, groups], sample_weight, counts, cluster, missing)
    positive, classes = split_classes(labels, pos_label)
    names, codes = distinct(groups, MOST_GROUPS, "groups")
    design = design.own()
    design.remarks += review_groups(groups.name, names, design.rows)
    rows = Rows(positive, owned(scores.values), design.counts, design.sample_weight)
    return Groups(names, to_host(codes), rows, classes, design, direction, scores.type_name)


class Groups(Evaluations):
    """An evaluation for each group. `pooled` is that of all rows, and a group's `support` is its size."""

    noun = "group"
    pos_label: Any
    _classes: TwoClasses
    _given: Rows
    _order: Array  # the rows' places, group after group
    _edges: Array  # where each group starts in `_order`

    def __init__(
        self,
        labels: list[Any],
        codes: Array,
        rows: Rows,
        classes: TwoClasses,
        design: Design,
        direction: Direction,
        score_type: str,
    ) -> None:
        codes = codes.astype(np.min_scalar_type(len(labels)))
        order, sizes = map_threads(call, [lambda: codes.argsort(kind="stable"), lambda: np.bincount(codes)])
        held = {"_given": rows, "_order": order, "_edges": running_sum(sizes), "_classes": classes}
        super().__init__(labels, design, direction, score_type, pos_label=classes.positive, **held)

    def _member_rows(self) -> int:
        return int(self._edges[-1]) // len(self)

    def _rows_of(self, index: int) -> tuple[Rows, TwoClasses, Design]:
        span = slice(*self._edges[index : index + 2].tolist())
        rows = _taken(self._given, self._order[span])
        design = Design(span.stop - span.start if rows.counts is None else int(to_host(rows.counts).sum()))
        if self._design.cluster is not None:
            design.cluster = np.unique(self._design.cluster[self._order[span]], return_inverse=True)[1]
        return rows, self._classes, design

    @property
    def _on_host(self) -> bool:  # type: ignore[override]
        return isinstance(self._given.scores, np.ndarray)

    def _sizes(self) -> Array:
        return np.diff(self._edges)

    def _stack(self, members: Array) -> Rows:
        first, last = self._edges[members, None], self._edges[members + 1, None] - 1
        return _taken(self._given, self._order[np.minimum(first + np.arange((last - first).max() + 1), last)])

    @lazy
    def support(self) -> Array:
        weights = row_weights(self._given.counts, self._given.sample_weight)
        if weights is None:
            return np.diff(self._edges)
        return np.add.reduceat(to_host(weights)[self._order], self._edges[:-1])

    @lazy
    def pooled(self) -> Evaluation:
        """All the rows, whatever their group."""
        return self._evaluate(self._given, self._classes, self._design)

    def compare(self, metric: Any = "auc", **options: Any) -> Any:
        """Test whether the groups differ. See `cutline.compare`."""
        from cutline.results.comparison.groups import compare_groups

        return compare_groups(self, metric, **options)


def _taken(rows: Rows, order: Array) -> Rows:
    return rows.take(beside(rows.scores, order))
