"""Cells that hold a list of scores: typed, or printed by JSON, NumPy, torch or Spark."""

from collections.abc import Callable, Iterable

import polars as pl

from cutline.errors import InputError, listing, plural
from cutline.inputs.matching import MISSING_WORDS

# `[0.9, 0.1]`, perhaps inside `array(...)`, or inside the JSON object of a dense vector of Spark's.
_PRINTED = r'^\s*(?:[A-Za-z.]+\(|\{"type": ?"?1"?,[^\[]*)?\[+([^\[\]]*)\]+(?:,?[^\[\]]*\)|\})?\s*$'


def holds_lists(dtype: pl.DataType) -> bool:
    """Spark stores a vector as a struct."""
    if isinstance(dtype, pl.Struct):
        return [field.name for field in dtype.fields] == ["type", "size", "indices", "values"]
    return isinstance(dtype, pl.List | pl.Array) and (dtype.inner.is_numeric() or dtype.inner == pl.String)


def as_lists(raw: pl.Series) -> pl.Series:
    """Null where a cell holds none."""
    if raw.dtype == pl.Struct:
        return raw.to_frame("v").unnest("v").select(pl.when(pl.col("type") == 1).then("values")).to_series()
    if raw.dtype.is_nested():
        return raw.arr.to_list() if raw.dtype == pl.Array else raw
    text = raw.cast(pl.String)
    bare = (text.str.starts_with("[") & text.str.ends_with("]")).all()  # then no slow pattern is needed
    inside = text.str.strip_chars("[]") if bare else text.str.extract(_PRINTED)
    if inside.str.contains(r'[("]').any():
        inside = inside.str.replace_all(r'np\.\w+\(|[)"]', "")
    if inside.str.contains(",", literal=True).any():
        return inside.str.replace_all(r",\s+", ",").str.strip_chars().str.split(",")
    return inside.str.extract_all(r"\S+")


def list_width(cells: Iterable[str]) -> int:
    """How long the list in the first filled cell is, or 0 if that holds none."""
    first = next((cell for cell in cells if cell.strip().casefold() not in MISSING_WORDS), "")
    return (as_lists(pl.Series([first])).list.len()[0] or 0) if "[" in first else 0


def split_lists(raw: pl.Series, width: int, name: str, place: Callable[[int], str]) -> list[pl.Series]:
    """A raw column for each entry."""
    lists = as_lists(raw)
    for row in (lists.list.len().ne_missing(width) & raw.is_not_null()).arg_true():
        if str(raw[row]).strip().casefold() not in MISSING_WORDS:
            found = raw.slice(row, 1).to_list()
            raise InputError(
                f"{name} holds {listing(found)} at {place(row)}, but its first row has a list of "
                f"{plural(width, 'score')}. Write every row's list in full, in the order of the classes."
            )
    return [lists.list.get(at) for at in range(width)]
