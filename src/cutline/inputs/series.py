"""The columns of pandas, Polars and Arrow. Numbers keep their dtype, and text is coded by its own library."""

from contextlib import suppress
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError
from cutline.inputs.columns import Column
from cutline.inputs.labels import code_two_words, plain


def from_series(series: Any, name: str, library: str) -> Column:
    shape: tuple[int, ...] = getattr(series, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"{name} is a frame of {shape[1]} columns, but must be one column.")
        series = series[getattr(series, "column_names", series.columns)[0]]
    if not (hasattr(series, "__len__") and hasattr(series, "to_numpy")):
        raise InputError(f"{name} is a {type(series).__name__}, not a column. Name the column and pass data=.")
    return {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}[library](series, name)


def _coded(codes: Array, classes: list[Any], name: str, ordered: bool = False) -> Column:
    column = Column(codes, name)
    column.classes, column.ordered = classes, ordered
    return column


def _from_pandas(series: Any, name: str) -> Column:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        column = Column(np.asarray(getattr(series, "values", series)), name)
        if dtype.kind == "O" and len(series) and isinstance(column.values[0], str):
            with suppress(TypeError):  # the gate explains a cell that cannot be hashed
                codes, classes = pd.factorize(column.values)
                column = _coded(codes, [*map(plain, classes)], name)
                column.mark_missing(codes < 0)
    elif isinstance(dtype, pd.CategoricalDtype):
        coded = getattr(series, "array", series)
        if len(coded) < len(dtype.categories) and not dtype.ordered:  # a batch need not pay for every class
            coded = coded.remove_unused_categories()
        column = _coded(coded.codes, coded.categories.tolist(), name, bool(dtype.ordered))
        column.mark_missing(column.values < 0)
    elif dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        column = Column(series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), name)
        column.mark_missing(np.asarray(series.isna()))
    elif getattr(dtype, "storage", None) == "pyarrow":
        import pyarrow as pa

        column = _from_arrow(pa.array(getattr(series, "array", series)), name)
    else:
        column = Column(np.asarray(series), name)
    column.index = series.index if isinstance(series, pd.Series) else None
    return column


def _from_polars(series: Any, name: str) -> Column:
    import polars as pl

    dtype = series.dtype
    if not series.null_count() and (dtype.is_float() or dtype == pl.Int64):
        chunks = [chunk.to_numpy() for chunk in series.get_chunks()]  # NumPy joins them five times faster than Polars
        return Column(np.concatenate(chunks) if len(chunks) > 1 else series.to_numpy(), name)
    series = series.alias("")  # a Series' methods would read a name such as '^y.*$' as a pattern
    nulls = series.is_null().to_numpy() if series.null_count() else None
    if nulls is None and dtype == pl.String:  # noqa: SIM102
        if coded := code_two_words(series.head(64).to_list(), lambda word: (series == word).to_numpy()):
            return _coded(*coded, name)
    ordered = dtype == pl.Enum
    if dtype in (pl.String, pl.Categorical):
        for among in (series.gather_every(len(series) // 2048 + 1), series):  # a sample usually shows every class
            coded = series.cast(pl.Enum(among.drop_nulls().unique().cast(pl.String)), strict=False)
            if coded.null_count() == series.null_count():
                break
        series = coded
    if series.dtype == pl.Enum:
        column = _coded(series.to_physical().fill_null(0).to_numpy(), series.dtype.categories.to_list(), name, ordered)
    elif series.dtype.is_decimal() or series.dtype == pl.Int128:
        column = Column(np.array(series.to_list(), object), name)
    else:
        numeric = series.dtype.is_numeric() or series.dtype == pl.Boolean
        column = Column(
            (series.fill_null(strategy="zero") if numeric and nulls is not None else series).to_numpy(), name
        )
    column.missing = nulls if column.values.ndim == 1 else None
    return column


def _from_arrow(array: Any, name: str) -> Column:
    import pyarrow as pa

    kind = array.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        array = array.dictionary_encode()
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    nulls = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if pa.types.is_dictionary(array.type):
        if pa.types.is_dictionary(kind) and len(array.dictionary.unique()) < len(array.dictionary):
            return _from_arrow(array.dictionary_decode(), name)  # Arrow lets one value have two codes
        codes = array.indices if nulls is None else array.indices.fill_null(0)
        column = _coded(codes.to_numpy(), array.dictionary.to_pylist(), name, array.type.ordered)
    else:
        if nulls is not None and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
            array = array.fill_null(pa.scalar(0).cast(kind))  # or else they would come back as floats
        column = Column(array.to_numpy(zero_copy_only=False), name)
    column.missing = nulls
    return column
