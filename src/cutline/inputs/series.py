"""The columns of pandas, Polars and Arrow. Numbers keep their dtype, and text is coded by its own library."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, code_two_words
from cutline.errors import InputError


class Unpacked(NamedTuple):
    """The fields of a `Column` that a series can give."""

    values: Array
    missing: Array | None = None
    classes: list[Any] | None = None
    ordered: bool = False
    keys: object = None  # the index of pandas


def unpack(series: Any, name: str, library: str) -> Unpacked:
    """Of a series, or of a frame of one column."""
    if len(getattr(series, "shape", ())) == 2:
        series = series[getattr(series, "column_names", series.columns)[0]]
    if not (hasattr(series, "__len__") and hasattr(series, "to_numpy")):
        raise InputError(f"{name} is a {type(series).__name__}, not a column. Name the column and pass data=.")
    if library != "pandas":
        return _from_polars(series) if library == "polars" else _from_arrow(series)
    import pandas as pd

    return _from_pandas(series)._replace(keys=series.index if isinstance(series, pd.Series) else None)


def _from_pandas(series: Any) -> Unpacked:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        values = np.asarray(getattr(series, "values", series))
        if dtype.kind == "O" and len(series) and isinstance(values[0], str):
            with suppress(TypeError):  # the gate explains a cell that cannot be hashed
                codes, classes = pd.factorize(values)
                return Unpacked(codes, codes < 0, classes.tolist())
        return Unpacked(values)
    if isinstance(dtype, pd.CategoricalDtype):
        coded = getattr(series, "array", series)
        if len(coded) < len(dtype.categories) and not dtype.ordered:  # a batch need not pay for every class
            coded = coded.remove_unused_categories()
        return Unpacked(coded.codes, coded.codes < 0, coded.categories.tolist(), bool(dtype.ordered))
    if dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        values = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Unpacked(values, np.asarray(series.isna()))
    if getattr(dtype, "storage", None) == "pyarrow":
        import pyarrow as pa

        return _from_arrow(pa.array(getattr(series, "array", series)))
    return Unpacked(np.asarray(series))


def _from_polars(series: Any) -> Unpacked:
    import polars as pl

    dtype = series.dtype
    if not series.null_count() and (dtype.is_float() or dtype == pl.Int64):
        chunks = [chunk.to_numpy() for chunk in series.get_chunks()]  # NumPy joins them five times faster than Polars
        return Unpacked(np.concatenate(chunks) if len(chunks) > 1 else series.to_numpy())
    series = series.alias("")  # a Series' methods would read a name such as '^y.*$' as a pattern
    nulls = series.is_null().to_numpy() if series.null_count() else None
    if nulls is None and dtype == pl.String:  # noqa: SIM102
        if two := code_two_words(series.head(64).to_list(), lambda word: (series == word).to_numpy()):
            return Unpacked(two[0], classes=two[1])
    if dtype in (pl.String, pl.Categorical):
        for among in (series.gather_every(len(series) // 2048 + 1), series):  # a sample usually shows every class
            coded = series.cast(pl.Enum(among.drop_nulls().unique().cast(pl.String)), strict=False)
            if coded.null_count() == series.null_count():
                break
        series = coded
    if series.dtype == pl.Enum:
        codes = series.to_physical().fill_null(0).to_numpy()
        return Unpacked(codes, nulls, series.dtype.categories.to_list(), dtype == pl.Enum)
    if dtype.is_decimal() or dtype == pl.Int128:
        return Unpacked(np.array(series.to_list(), object), nulls)
    if nulls is not None and (dtype.is_numeric() or dtype == pl.Boolean):
        series = series.fill_null(strategy="zero")
    values = series.to_numpy()
    return Unpacked(values, nulls if values.ndim == 1 else None)


def _from_arrow(array: Any) -> Unpacked:
    import pyarrow as pa

    kind = array.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        array = array.dictionary_encode()
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    nulls = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if pa.types.is_dictionary(array.type):
        if pa.types.is_dictionary(kind) and len(array.dictionary.unique()) < len(array.dictionary):
            return _from_arrow(array.dictionary_decode())  # Arrow lets one value have two codes
        codes = array.indices if nulls is None else array.indices.fill_null(0)
        return Unpacked(codes.to_numpy(), nulls, array.dictionary.to_pylist(), array.type.ordered)
    if nulls is not None and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        array = array.fill_null(pa.scalar(0).cast(kind))  # or else they would come back as floats
    return Unpacked(array.to_numpy(zero_copy_only=False), nulls)
