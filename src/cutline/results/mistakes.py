"""The rows that a model got most wrong."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.samples import ColumnSamples
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.intervals.table_samples import AtThreshold
from cutline.render.frames import as_lists, as_polars
from cutline.stats.class_scores import top_class, true_scores
from cutline.stats.counts import CELLS

if TYPE_CHECKING:
    import polars as pl


def at_threshold(table: AtThreshold, most: int) -> "pl.DataFrame":
    """The misses that scored least like positives, and then the false alarms that scored most like them."""
    sample = table.sample
    scores, cells = sample.with_rows("a list of the mistakes")[0].scores, table.rows[1]
    higher = sample.tally.direction == "higher"
    misses = _first(np.flatnonzero(cells == CELLS.index("fn")), scores, not higher, most)
    alarms = _first(np.flatnonzero(cells == CELLS.index("fp")), scores, higher, most)
    rows = np.concatenate([misses, alarms])
    mistakes = np.repeat(["miss", "false alarm"], [len(misses), len(alarms)])
    return as_polars({"mistake": mistakes, **_where(sample.design, rows), "score": scores[rows]})


def of_classes(classes: ColumnSamples, labels: list[Any], most: int) -> "pl.DataFrame":
    """The rows whose highest score is for a wrong class, by how far that is above the true class's."""
    scores, truth = to_host(classes.scores), to_host(classes.truth).astype(np.intp)
    top = top_class(scores)
    highest, own = true_scores(scores, top), true_scores(scores, truth)
    with np.errstate(invalid="ignore"):
        rows = _first(np.flatnonzero(top != truth), np.subtract(highest, own, dtype=np.float64), True, most)
    names = as_lists({"true": [labels[n] for n in truth[rows]], "predicted": [labels[n] for n in top[rows]]})
    return as_polars({**_where(classes.design, rows), **names, "score": highest[rows], "true_score": own[rows]})


def _first(rows: Array, keys: Array, highest: bool, most: int) -> Array:
    """Among equal keys, the earlier rows."""
    if not (isinstance(most, Integral) and most >= 0):
        raise InputError(f"most is {most!r}, but must be a whole number from 0.")
    rows = rows[::-1] if highest else rows
    ranked = rows[np.argsort(keys[rows], kind="stable")]
    return (ranked[::-1] if highest else ranked)[:most]


def _where(design: Design, rows: Array) -> dict[str, Any]:
    """Positions in the input, from 0, which count the rows that were left out; and a pandas index's keys."""
    if not design.in_order:
        raise InputError("these rows were pooled or accumulated, and have no positions. Evaluate them in one call.")
    if design.origin:
        return _where(design.origin[0], design.origin[1][rows])
    positions = rows if design.kept is None else np.flatnonzero(to_host(design.kept))[rows]
    return {"position": positions} | ({} if design.index is None else {"index": design.index[positions].tolist()})
