"""Lists, arrays, tensors and the columns of pandas, Polars and Arrow, brought to one shape."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from numbers import Complex, Integral, Number, Real
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, count_true, extremes, first_true, highest, namespace, to_host, type_name
from cutline.errors import InputError, listing
from cutline.inputs.matching import NUMBER
from cutline.inputs.shapes import (
    advice_on_columns,
    advice_on_lengths,
    advice_on_lists,
    advice_on_one_column,
    advice_on_outputs,
    score_name,
)
from cutline.inputs.wrong_rows import Found, WrongRows

MOST_EXACT = 2**53  # up to here every whole number is a float64 too
HOST_DEVICES = ("cpu", "mps")  # whose tensors NumPy counts. Apple's GPUs have no float64.


def position(row: int) -> str:
    return f"position {row}"


class Sourced(NamedTuple):
    """Values that know where they came from, so that messages can point there. They pass wherever a column does."""

    values: Any
    name: str  # "column 'p'"
    place: Callable[[int], str] = position  # row number from 0 -> "line 12 of preds.csv"
    from_file: bool = False
    score_type: str | None = None  # as in a `Column`
    remarks: tuple[str, ...] = ()  # on how its file was read, for the result's notes
    header: str | None = None  # as in a `Column`


class Column:
    """One input. If `classes` is set, `values` are positions in it. Entries marked `missing` hold anything."""

    classes: list[Any] | None = None
    ordered = False  # whether `classes` come in the order to keep
    from_file = False  # then every class is text, and their order is the reader's and not the user's
    missing: Array | None = None
    gaps: Array | None = None  # the missing cells of a table, where `missing` marks their rows
    ignored: Array | None = None  # the cells of a table of labels that held `ignore_index`
    index: Any = None  # of a pandas object
    header: str | None = None  # what the user's file or Series calls it, for titles and axes
    headers: list[Any] | None = None  # of a table
    score_type: str | None = None  # set where `values` were widened from a type that NumPy lacks
    levels: tuple[str, ...] = ()  # the ordered categories that scores came as. `values` are then their ranks.
    ends: tuple[float, float] | None = None  # the lowest and the highest of floats, found while looking for NaN
    remarks: tuple[str, ...] = ()  # as in a `Sourced`
    place: Callable[[int], str] = staticmethod(position)

    def __init__(self, values: Array, name: str) -> None:
        self.values = values
        self.name = name

    @property
    def type_name(self) -> str:
        """The dtype that the caller's values had."""
        return self.score_type or type_name(self.values)

    def mark_missing(self, mask: Array) -> None:
        if count_true(mask):
            self.missing = mask if self.missing is None else self.missing | mask

    def find(self, mask: Array, noun: str) -> Found:
        return Found(self.name, noun, count_true(mask), self.place(first_true(mask)))

    def where(self, mask: Array, noun: str) -> str:
        """`2 negative values, first at position 7`."""
        return self.find(mask, noun).where

    def keep(self, kept: Array) -> None:
        """Leave out the other rows. Places still refer to the input."""
        place = self.place
        self.place = lambda row: place(int(np.flatnonzero(to_host(kept))[row]))
        self.values, self.missing, self.ends = self.values[kept], None, None

    def flatten(self, class_axis: int | None = None) -> None:
        """Make a row of each entry, or of each line along `class_axis`."""

        def flat(cells: Array) -> Array:
            xp = namespace(cells)
            if class_axis is None:
                return xp.reshape(cells, (-1,))
            return xp.reshape(xp.moveaxis(cells, class_axis, -1), (-1, cells.shape[class_axis]))

        if shape := without_axis(self.values.shape, class_axis):
            self.place = lambda row: f"position {tuple(map(int, np.unravel_index(row, shape)))}"
        self.values, self.missing = flat(self.values), None if self.missing is None else flat(self.missing)


def without_axis(shape: tuple[int, ...], axis: int | None) -> tuple[int, ...]:
    return tuple(length for at, length in enumerate(shape) if axis is None or at != axis % len(shape))


def read_column(given: object, name: str) -> Column:
    """One value a row, of any kind."""
    column = unwrap(given, name)
    shape = column.values.shape
    if len(shape) != 1:
        if len(shape) != 2 or shape[1] != 1:
            found = f"has shape {tuple(shape)}" if shape else f"is a single {type(given).__name__}"
            advice = f" {advice_on_one_column(column.values, name)}" if shape else ""
            advice = " To name a column, pass its frame or file as data=." if isinstance(given, str) else advice
            raise InputError(
                advice_on_outputs(given, name) or f"{column.name} {found}, but must hold one value a row.{advice}"
            )
        column.values = column.values[:, 0]
        column.missing = None if column.missing is None else column.missing[:, 0]
    return column


def read_numbers(given: object, name: str) -> Column:
    """One score a row, in its own dtype. Ordered categories give their ranks."""
    column = read_column(given, name)
    if column.ordered and column.classes and len(column.values) and not column.from_file:
        _rank_categories(column, column.classes)
    return as_numbers(column)


def read_amounts(given: object, name: str) -> Column:
    """One weight or price a row, for which a rank cannot stand."""
    return as_numbers(read_column(given, name))


def _rank_categories(column: Column, categories: list[Any]) -> None:
    """Categories that are numbers, or that spell them, are left to be read as any others."""
    if all(map(_is_real, categories)):
        if categories != sorted(categories):
            raise WrongRows(
                [column.find(np.ones(len(column.values), bool), "category code")],
                f", for the order {listing(categories)}, which is not that of the numbers. To rank by that order, "
                "pass its .cat.codes; by value, its .astype(float).",
            )
    elif not all(re.fullmatch(NUMBER, str(category)) for category in categories):
        column.values, column.classes = column.values.astype(np.int64), None
        column.levels = tuple(map(str, categories))


def as_numbers(column: Column) -> Column:
    values = column.values
    if isinstance(values, np.ndarray):
        if column.classes is not None or values.dtype.kind not in "fiub":
            values = column.values = _numbers_from_objects(column)
        if values.dtype.kind == "b":
            column.values = values.view(np.uint8)
        if values.dtype.kind != "f":
            return column
    elif values.dtype == namespace(values).bool:
        column.values = namespace(values).astype(values, namespace(values).uint8)
        return column
    if values.shape[0]:
        column.ends = low, _ = extremes(values)
        if low != low:
            column.mark_missing(namespace(values).isnan(values))
    return column


def _numbers_from_objects(column: Column) -> Array:
    values = column.values if column.classes is None else np.array([*column.classes, None], object)[column.values]
    if values.dtype.kind not in "OUST":
        raise InputError(f"{column.name} holds {values.dtype} values, but must hold real numbers.")
    column.classes = None
    column.mark_missing(np.vectorize(is_missing, otypes=[bool])(values))
    values = values.astype(object)
    if column.missing is not None:
        values[column.missing] = False  # which widens no dtype
    if any(map(is_array, set(map(type, values.flat)))):
        _open_scalars(values, column)
    strange = ~np.vectorize(_is_real, otypes=[bool])(values)
    if strange.any():
        rows = strange.reshape(len(values), -1).any(axis=1)
        found = column.find(rows, "non-numeric value")
        advice = advice_on_lists(values[strange][:1000], column.name) or "Convert it to numbers first."
        raise WrongRows([found], f": {values[strange][0]!r}. {advice}")
    numbers = np.array(values.tolist())
    if numbers.dtype.kind in "iub":
        return numbers
    if any(isinstance(value, Integral) and _rounded_as_float(int(value)) for value in values[_past_exact(numbers)]):
        raise InputError(f"{column.name} holds whole numbers that no one dtype can keep apart; pass their ranks.")
    return numbers if numbers.dtype.kind == "f" else numbers.astype(np.float64)


def is_array(value: object) -> bool:
    """Of any library. A NumPy scalar is not one."""
    return hasattr(value, "__dlpack__")


def _open_scalars(values: Array, column: Column) -> None:
    """Replace each tensor of one entry by a NumPy scalar, which keeps its dtype."""
    types = set()
    for place, value in np.ndenumerate(values):
        if is_array(value) and set(value.shape) <= {1}:
            cell = unwrap(value, column.name)
            values[place] = to_host(cell.values).flat[0]
            types.add(cell.score_type)
        elif value is not False:
            types.add(None)
    column.score_type = types.pop() if len(types) == 1 else None


def _is_real(value: object) -> bool:
    """A Decimal is a Number, but neither Real nor Complex."""
    return isinstance(value, Real | np.bool_) or (isinstance(value, Number) and not isinstance(value, Complex))


def _past_exact(numbers: Array) -> Array:
    """Where a whole number may have been rounded on its way to a float."""
    if numbers.dtype not in (np.float64, object):
        return np.zeros(numbers.shape, bool)
    size = abs(numbers)
    return (size >= MOST_EXACT) & (size != np.inf)


def _rounded_as_float(whole: int) -> bool:
    return abs(whole) > sys.float_info.max or whole != float(whole)


def is_missing(value: object) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return True
    return not getattr(value, "ndim", 0) and bool(value != value)


def library_of(given: object) -> str:
    return type(given).__module__.partition(".")[0]


def unwrap(given: object, name: str) -> Column:
    if type(given) is np.ndarray and given.dtype.isbuiltin == 1:
        return Column(given, name)
    if isinstance(given, Sourced):
        column = unwrap(given.values, given.name)
        column.place, column.from_file, column.remarks = given.place, given.from_file, given.remarks
        column.score_type, column.header = given.score_type or column.score_type, given.header
        return column
    if torch := sys.modules.get("torch"):
        if isinstance(given, torch.Tensor):
            return _from_torch(given, name, torch)
        if isinstance(given, list | tuple) and given and all(isinstance(row, torch.Tensor) for row in given):
            if len({row.shape for row in given}) > 1:
                raise _ragged(given, name)
            return _from_torch(torch.stack([row.detach().to(given[0].device) for row in given]), name, torch)
    if library_of(given) in ("pandas", "polars", "pyarrow"):
        return _from_series(given, name)
    if library_of(given) in ("cupy", "array_api_strict"):
        return Column(given, name)
    if library_of(given) in ("dask", "pyspark"):  # NumPy would quietly fetch all of it
        raise InputError(
            f"{name} lives on a cluster. Name the column and pass its frame as data=, or compute it first."
        )
    if isinstance(given, Mapping | Set):
        if isinstance(given, Mapping) and isinstance(first := next(iter(given.values()), None), Sourced):
            if len(given) == 1:  # a list of names or a pattern, beside data=
                return unwrap(first, name)
            raise InputError(f"{name} names {len(given)} columns, but must name one.")
        raise InputError(f"{name} is a {type(given).__name__}, which has no order of rows; pass a list or an array.")
    if hasattr(given, "toarray"):
        return _from_sparse(given, name)
    column = Column(_from_sequence(list(given) if isinstance(given, Iterator | ValuesView) else given, name), name)
    if column.values.dtype.type.__module__ == "ml_dtypes":  # JAX's narrow types, which float32 holds exactly
        column.score_type = "bfloat16" if column.type_name == "bfloat16" else None
        column.values = column.values.astype(np.float32)
    if isinstance(given, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        column.mark_missing(np.ma.getmaskarray(np.asanyarray(given)))
    return column


def _from_sparse(given: Any, name: str) -> Column:
    """Only a single column: a whole table may be far too large to fill in."""
    if given.shape[1:] not in ((), (1,)):
        raise InputError(
            f"{name} is sparse with shape {given.shape}, but must hold one value a row. For one column, pass "
            f"{name}.tocsc()[:, [1]] and the like; for several labels a row, use evaluate_multilabel."
        )
    return unwrap(given.toarray(), name)


def _from_series(given: Any, name: str) -> Column:
    from cutline.inputs.series import unpack  # only for users of pandas, Polars or Arrow

    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[1] != 1:
        called = score_name(name) if min(shape) else None
        advice = f" {advice_on_columns(np.asarray(given), f'np.asarray({called})')}" if called else ""
        raise InputError(f"{name} is a frame of {shape[1]} columns, but must be one column.{advice}")
    found = unpack(given, name, library_of(given))
    column = Column(found.values, name)
    column.classes, column.ordered, column.index = found.classes, found.ordered, found.keys
    if len(shape) < 2 and isinstance(header := getattr(given, "name", None), str):
        column.header = header or None
    if found.missing is not None:
        column.mark_missing(found.missing)
    return column


def _from_sequence(given: Any, name: str) -> Array:
    listed = isinstance(given, list | tuple) and len(given) > 0
    if listed and isinstance(given[0], str):
        return np.fromiter(given, object, len(given))
    if listed and type(given[0]) in (int, bool):
        with suppress(TypeError, ValueError):  # small whole numbers convert four times faster as bytes
            small = np.frombuffer(bytearray(given), np.uint8)
            return small.astype(bool if type(given[0]) is bool and highest(small) <= 1 else np.int64)
    try:
        values = np.asarray(given)
    except ValueError:
        raise _ragged(given, name) from None
    # From a list, NumPy would turn NaN beside text into 'nan', and round a huge integer beside a float.
    kind = values.dtype.kind
    if listed and (kind in "US" or (kind == "f" and _past_exact(values).any())):
        return np.array(given, dtype=object)
    return values.astype(values.dtype.newbyteorder("="), copy=False) if kind in "fiu" else values


def _ragged(given: object, name: str) -> InputError:
    return InputError(advice_on_outputs(given, name) or advice_on_lengths(name))


def _from_torch(tensor: Any, name: str, torch: Any) -> Column:
    if tensor.is_sparse or (tensor.is_floating_point() and tensor.element_size() == 1):
        raise InputError(f"{name} is a sparse or float8 tensor; pass {name}.to_dense().float().")
    widened = tensor.dtype == torch.bfloat16  # to float32, which is exact and keeps every tie
    tensor = tensor.float() if widened else tensor
    # torch can neither compare nor search its wider unsigned integers.
    on_host = tensor.device.type in HOST_DEVICES or tensor.dtype in (torch.uint16, torch.uint32, torch.uint64)
    column = Column(tensor.numpy(force=True) if on_host else tensor.detach(), name)
    column.score_type = "bfloat16" if widened else None
    return column
