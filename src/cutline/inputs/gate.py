"""The checks that concern whole rows: lengths, indexes, weights and missing values."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from cutline.arrays import (
    Array,
    as_float,
    beside,
    count_true,
    first_true,
    highest,
    lowest,
    namespace,
    to_host,
    type_name,
)
from cutline.errors import InputError, option, plural
from cutline.inputs.columns import MOST_EXACT, Column, read_amounts
from cutline.inputs.design import EACH_IMAGE, Design, LeftOut, remark_on_images, remark_on_levels
from cutline.inputs.labels import distinct, read_labels, rows_labelled
from cutline.inputs.wrong_rows import Doubt, WrongRows, refuse

Missing = Literal["raise", "drop"]
Direction = Literal["higher", "lower"]
WEIGHT_RANGE = (1e-50, 1e50)  # of the largest weight, so that a product of four totals stays finite
MOST_COUNTED = MOST_EXACT  # so that a count is exact as a float too


def check_direction(direction: str) -> None:
    if not isinstance(direction, str) or direction not in ("higher", "lower"):
        raise InputError(f"direction is {direction!r}; say which scores mean positive: 'higher' or 'lower'.")


def check_missing(missing: str) -> None:
    if missing not in ("raise", "drop"):
        raise InputError(f"missing is {missing!r}; choose 'raise' or 'drop'.")


def admit(
    columns: list[Column],
    sample_weight: object = None,
    counts: object = None,
    cluster: object = None,
    missing: str = "raise",
    whole: bool = True,
    ignore_index: object = None,
    doubt: Doubt = refuse,
) -> Design:
    """Check that the columns describe the same rows, and take the dropped and weightless rows out of each.

    The first column is the truth: where it holds `ignore_index`, the row is left out, whatever the others hold.
    Rows that are not the `whole` input may all be light, since the largest weight may lie elsewhere.
    """
    check_missing(missing)
    weighing = None if sample_weight is None else read_amounts(sample_weight, "sample_weight")
    repeating = None if counts is None else read_amounts(counts, "counts")
    clustering = None if cluster is None else read_labels(cluster, "cluster")
    if weighing or repeating or clustering:
        columns = columns + [column for column in (weighing, repeating, clustering) if column]
    design = Design(columns[0].values.shape[0])
    design.remarks = columns[0].remarks
    gaps = _line_up(columns, design, doubt)
    ignored = None if ignore_index is None else rows_labelled(columns[0], ignore_index)
    if gaps or weighing or repeating or ignored is not None:
        _leave_out(columns, [column for column in (weighing, repeating) if column], ignored, missing, design)
    if weighing:
        design.sample_weight = _sampling_weights(weighing, whole)
    if repeating:
        design.counts = _whole_counts(repeating)
        design.rows = int(namespace(design.counts).sum(design.counts))
    if clustering:
        names, codes = distinct(clustering)
        design.cluster = to_host(codes).astype(np.int64)
        if clustering.name == EACH_IMAGE:
            design.remarks += (remark_on_images(len(names)),)
    return design


def _line_up(columns: list[Column], design: Design, doubt: Doubt) -> bool:
    """Refuse columns that do not pair up, and bring all to one device. Returns whether any value is missing."""
    rows, gaps, indexed = design.rows, False, []
    for column in columns:
        if column.values.shape[0] != rows:
            raise InputError(
                f"{columns[0].name} has {plural(rows, 'row')} but {column.name} has {column.values.shape[0]:,}; "
                "pass one value of each for every row."
            )
        if column.index is not None:
            indexed.append(column)
        if column.levels and (remark := remark_on_levels(column.levels)) not in design.remarks:
            design.remarks += (remark,)
        gaps = gaps or column.missing is not None
    if not rows:
        raise InputError(f"{columns[0].name} has no rows.")
    if indexed:
        design.index = shared_index(indexed, doubt)
    bring_together(columns)
    return gaps


def bring_together(columns: list[Column]) -> None:
    """To the device that any is on; or to the host, for a dtype that only NumPy can be relied on to order."""
    away = None
    for column in columns:
        if not isinstance(column.values, np.ndarray) and (away is None or str(away.device) == "cpu"):
            away = column.values
    if away is None:
        return
    stay = any(type_name(column.values) in ("uint64", "float128") for column in columns)
    move: Callable[[Array], Array] = to_host if stay else partial(beside, away)
    for column in columns:
        if not stay and type_name(column.values) in ("uint16", "uint32"):
            column.values = namespace(column.values).astype(column.values, namespace(column.values).int64)
        column.values = move(column.values)
        column.missing = None if column.missing is None else move(column.missing)


def reordered(one: Any, other: Any) -> bool:
    """Whether two pandas indexes hold the same keys in another order."""
    if one is other or len(one) != len(other) or one.nlevels != other.nlevels or one.equals(other):
        return False
    if one.dtype.kind == other.dtype.kind == "i" and not (one.hasnans or other.hasnans) and one.max() != other.max():
        return False  # as a filtered index beside a fresh one, which is then not hashed
    keys, other_keys = _key_codes(one, other)
    return (keys != other_keys).any() and np.array_equal(np.bincount(keys) > 0, np.bincount(other_keys) > 0)


def _key_codes(one: Any, other: Any) -> Array:
    """A row of codes for each index. Indexes of different dtypes cannot be relied on to compare."""
    return one.append(other).factorize(use_na_sentinel=False)[0].reshape(2, -1)


def shared_index(columns: list[Column], doubt: Doubt = refuse) -> Any:
    """The index of some pandas columns of one length. The default one, 0 to n - 1, stands beside any other keys."""
    first = columns[0]
    for column in columns[1:]:
        if column.index is first.index or column.index.equals(first.index):
            continue
        if reordered(first.index, column.index):
            refuse(_unpaired(first, column, "the same keys in another order"))
        if _is_default(first.index):
            first = column
        elif not _is_default(column.index) and _differing(first.index, column.index).any():
            doubt(_unpaired(first, column, "different keys"))
    return first.index


def _is_default(index: Any) -> bool:
    import pandas as pd

    return index.dtype.kind in "iu" and not index.hasnans and index.astype("int64").equals(pd.RangeIndex(len(index)))


def _differing(one: Any, other: Any) -> Array:
    return np.not_equal(*_key_codes(one, other)) if one.nlevels == other.nlevels else np.ones(len(one), bool)


def _unpaired(first: Column, second: Column, how: str) -> str:
    by_index = f"To pair them by index, pass {second.name}.reindex({first.name}.index); to"
    can_reindex = second.index.is_unique and first.index.nlevels == second.index.nlevels
    return (
        f"the indexes of {first.name} and {second.name} hold {how} "
        f"({second.where(_differing(first.index, second.index), 'row')}). "
        f"{by_index if can_reindex else 'To'} pair them by position, pass {second.name}.to_numpy()."
    )


def refuse_ignoring(ignore_index: object) -> None:
    """For a source that an engine counts."""
    if ignore_index is not None:
        raise InputError(
            f"{option('ignore_index')} needs rows that fit in memory. Filter those rows out of the data first, "
            f"or for a file raise {option('memory_limit')}."
        )


def _leave_out(
    columns: list[Column], weights: list[Column], ignored: Array | None, missing: str, design: Design
) -> None:
    design.ignored = 0 if ignored is None else count_true(ignored)
    weightless = either([ignored, *(_weightless(column, ignored) for column in weights)])
    gaps = [
        (column, column.missing if weightless is None else column.missing & ~weightless)
        for column in columns
        if column.missing is not None
    ]
    gaps = [(column, mask) for column, mask in gaps if count_true(mask)]
    if gaps and missing == "raise":
        found = [column.find(mask, "missing value") for column, mask in gaps]
        raise WrongRows(found, f". Fill them in, or leave those rows out with {option('missing', 'drop')}.")
    dropped = either([mask for _, mask in gaps])
    absent = either([weightless, dropped])
    if absent is None:
        return
    design.kept, design.left_out = ~absent, LeftOut(dropped, ignored)
    design.rows = count_true(design.kept)
    design.dropped = 0 if dropped is None else count_true(dropped)
    if not design.rows:
        nothing = NoRowsLeft(design.dropped, design.ignored)
        nothing.design = design
        raise nothing
    for column in columns:
        column.keep(design.kept)


class NoRowsLeft(InputError):
    """Every row was dropped, ignored or weightless. A source of many batches carries on after this."""

    design: Design  # where the gate raised it

    def __init__(self, dropped: int, ignored: int = 0) -> None:
        super().__init__(dropped, ignored)
        self.dropped, self.ignored = dropped, ignored

    def __str__(self) -> str:
        causes = ["a missing value"] * bool(self.dropped) + ["a label to be ignored"] * bool(self.ignored)
        return f"no rows are left: each has {' or '.join([*causes, 'a weight of zero'])}."


def either(masks: list[Array | None]) -> Array | None:
    joined = None
    for mask in masks:
        if mask is not None:
            joined = mask if joined is None else joined | mask
    return joined


def _weightless(column: Column, ignored: Array | None) -> Array | None:
    values = column.values
    if column.missing is None and lowest(values) > 0:
        return None
    absent = either([column.missing, ignored])
    given = True if absent is None else ~absent
    _refuse_values(column, (values < 0) & given, "negative value", "A weight must be zero or more.")
    zero = (values == 0) & given
    return zero if count_true(zero) else None


def _refuse_values(column: Column, wrong: Array, noun: str, advice: str) -> None:
    if count_true(wrong):
        value = to_host(column.values[first_true(wrong)]).item()
        raise WrongRows([column.find(wrong, noun)], f": {value!r}. {advice}")


def _sampling_weights(column: Column, whole: bool) -> Array:
    weights = as_float(column.values)
    least, most = WEIGHT_RANGE
    if (top := highest(weights)) > most or (whole and top < least):
        _refuse_values(column, weights == top, "extreme value", f"The largest weight must be from {least} to {most}.")
    return weights


def _whole_counts(column: Column) -> Array:
    xp, counts = namespace(column.values), as_float(column.values)
    advice = f"Counts repeat rows; for sampling weights use {option('sample_weight')}."
    _refuse_values(column, counts != xp.floor(counts), "fractional value", advice)
    if xp.sum(counts) >= MOST_COUNTED:
        raise InputError(f"{column.name} adds up to more than the limit of 2**53 rows. {advice}")
    return xp.astype(column.values, xp.int64, copy=False)
