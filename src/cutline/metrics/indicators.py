"""Multilabel input: tables of 0 and 1, dense or sparse. A sparse table is counted without being filled in."""

from typing import Any

import numpy as np

from cutline.arrays import Array, highest, lowest
from cutline.errors import InputError, listing
from cutline.inputs.columns import Column
from cutline.inputs.labels import read_order
from cutline.metrics.targets import check_headers, line_up_on_host, read_columns
from cutline.stats.counts import TwoByTwo


def read_dense_indicators(given: Any, name: str) -> Column:
    table = read_columns(given, name)
    line_up_on_host([table])
    values = table.values
    if values.dtype.kind == "f" or lowest(values) < 0 or highest(values) > 1:
        strange = ((values != 0) & (values != 1)).any(axis=1)
        if strange.any():
            raise InputError(f"{name} is a table and must hold 0 and 1, but has {table.where(strange, 'other row')}.")
    table.values = values.astype(bool)
    return table


def _is_sparse(given: Any) -> bool:
    return hasattr(given, "tocsr")


def _read_indicators(given: Any, name: str) -> Column:
    if not _is_sparse(given):
        return read_dense_indicators(given, name)
    from scipy.sparse import csr_array

    table = csr_array(given, copy=True)
    table.sum_duplicates()
    table.eliminate_zeros()
    if len(strange := np.flatnonzero(table.data != 1)):
        row = table.indptr.searchsorted(strange[0], "right") - 1
        raise InputError(f"{name} must hold 0 and 1, but has {table.data[strange[0]].item()!r} at position {row}.")
    return Column(table.astype(bool), name)


def require_same_columns(truth: Column, other: Column) -> None:
    if truth.values.shape[1] != other.values.shape[1]:
        raise InputError(
            f"{truth.name} has {truth.values.shape[1]} columns but {other.name} has {other.values.shape[1]}; "
            "pass one of each for every label."
        )
    check_headers(other, truth.headers)


class Indicators:
    """True and predicted labels. A label is the position of its column. `weights` has an entry for every row."""

    def __init__(self, y_true: Any, y_pred: Any, sample_weight: Any) -> None:
        tables = [_read_indicators(y_true, "y_true"), _read_indicators(y_pred, "y_pred")]
        require_same_columns(*tables)
        self.weights = _weights_of_all_rows(tables, sample_weight)
        self.true, self.predicted = (table.values for table in tables)
        if _is_sparse(self.true) != _is_sparse(self.predicted):
            from scipy.sparse import csr_array

            self.true, self.predicted = csr_array(self.true), csr_array(self.predicted)
        self.labels = list(range(self.true.shape[1]))

    def listed(self, labels: Any) -> list[Any]:
        if labels is None:
            return self.labels
        listed = read_order(labels)
        if strangers := [label for label in listed if label not in range(len(self.labels))]:
            raise InputError(f"labels holds {listing(strangers)}, but the columns are 0 to {len(self.labels) - 1}.")
        return listed

    def by_class(self, listed: list[Any]) -> TwoByTwo[Any]:
        """A 2x2 table for each of the `listed` labels."""
        total = self.true.shape[0] if self.weights is None else self.weights.sum()
        tp, fp, fn = (self._column_sums(cell) for cell in self._cells(listed))
        return TwoByTwo(tp, fp, tp + fn, np.maximum(total - tp - fn, fp), fn=fn)

    def by_row(self, listed: list[Any]) -> TwoByTwo[Any]:
        """An unweighted 2x2 table for each row, over the `listed` labels."""
        tp, fp, fn = (cell.sum(axis=1) for cell in self._cells(listed))
        return TwoByTwo(tp, fp, tp + fn, len(listed) - tp - fn, fn=fn)

    def mistakes(self) -> Array:
        """How many labels each row has wrong."""
        return (self.true != self.predicted).sum(axis=1)

    def _cells(self, listed: list[Any]) -> tuple[Array, Array, Array]:
        true, predicted = self.true, self.predicted
        if listed != self.labels:
            columns = np.array(listed, np.intp)
            true, predicted = true[:, columns], predicted[:, columns]
        return true * predicted, predicted > true, true > predicted

    def _column_sums(self, table: Array) -> Array:
        if self.weights is None:
            return table.sum(axis=0)
        return self.weights @ table if _is_sparse(table) else np.einsum("i,ij->j", self.weights, table)


def _weights_of_all_rows(tables: list[Column], sample_weight: Any) -> Array | None:
    """The gate knows no sparse tables, so it sees a stand-in with the same rows."""
    stand_ins = [Column(np.empty(table.values.shape[0], bool), table.name) for table in tables]
    for stand_in, table in zip(stand_ins, tables):
        stand_in.index = table.index
    design = line_up_on_host(stand_ins, sample_weight)
    if design.kept is None:
        return design.sample_weight
    weights = np.zeros(len(design.kept))
    weights[design.kept] = design.sample_weight
    return weights
