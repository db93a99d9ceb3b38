"""Named columns as plain lists, and as the frames of pandas and Polars."""

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Columns = Mapping[str, Any]  # each a list or a NumPy array


def as_lists(columns: Columns) -> dict[str, list[Any]]:
    """What `json.dumps` takes. A label of another type, such as a date, becomes its text."""

    def plain(column: Any) -> list[Any]:
        if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
            return column.astype(np.float64 if column.dtype.kind == "f" else column.dtype, copy=False).tolist()
        return [value if isinstance(value, str | int | float | None) else str(value) for value in column]

    return {name: plain(column) for name, column in columns.items()}


def as_pandas(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    def kept(column: Any) -> Any:
        """Beside None, pandas would turn the class 1 into 1.0."""
        whole = isinstance(column, list) and None in column and any(type(value) is int for value in column)
        return pd.Series(column, dtype=object) if whole else column

    return pd.DataFrame({name: kept(column) for name, column in columns.items()})


def as_polars(columns: Columns) -> "pl.DataFrame":
    import polars as pl

    def kept(column: Any) -> Any:
        members = isinstance(column, list) and any(isinstance(value, Enum) for value in column)
        return as_lists({"": column})[""] if members else column

    return pl.DataFrame({name: kept(column) for name, column in columns.items()}, strict=False)


class Tabular:
    """Gives its `_columns` in each of those forms."""

    @property
    def _columns(self) -> Columns:
        raise NotImplementedError

    def to_dict(self) -> dict[str, list[Any]]:
        return as_lists(self._columns)

    def to_pandas(self) -> "pd.DataFrame":
        return as_pandas(self._columns)

    def to_polars(self) -> "pl.DataFrame":
        return as_polars(self._columns)
