"""Lists, arrays, tensors and the columns of pandas, Polars and Arrow, brought to one shape."""

import sys
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from numbers import Complex, Integral, Number, Real
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, count_true, extremes, first_true, highest, namespace, to_host, type_name
from cutline.errors import InputError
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


class Column:
    """One input. If `classes` is set, `values` are positions in it. Entries marked `missing` hold anything."""

    classes: list[Any] | None = None
    ordered = False  # whether `classes` come in the order to keep
    from_file = False  # then every class is text, and their order is the reader's and not the user's
    missing: Array | None = None
    gaps: Array | None = None  # the missing cells of a table, where `missing` marks their rows
    ignored: Array | None = None  # the cells of a table of labels that held `ignore_index`
    index: Any = None  # of a pandas object
    headers: list[Any] | None = None  # of a table
    score_type: str | None = None  # set where `values` were widened from a type that NumPy lacks
    ends: tuple[float, float] | None = None  # the lowest and the highest of floats, found while looking for NaN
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


def read_column(given: object, name: str) -> Column:
    """One value a row, of any kind."""
    column = unwrap(given, name)
    shape = column.values.shape
    if len(shape) != 1:
        if len(shape) != 2 or shape[1] != 1:
            found = f"has shape {tuple(shape)}" if shape else f"is a single {type(given).__name__}"
            advice = _shape_advice(given, column.values, name)
            raise InputError(f"{column.name} {found}, but must hold one value a row.{advice}")
        column.values = column.values[:, 0]
        column.missing = None if column.missing is None else column.missing[:, 0]
    return column


def _shape_advice(given: object, values: Array, name: str) -> str:
    shape = values.shape
    if isinstance(given, str):
        return " To name a column, pass its frame or file as data=."
    if not shape:
        return ""
    if len(shape) == 2 and shape[0] > 1 and name in ("y_true", "y_pred"):
        return (
            " For a column for each class, pass its argmax(axis=1); for several labels a row, use evaluate_multilabel; "
            "for batches, sequences or images, pass its reshape(-1), with each entry's image as cluster=."
        )
    if len(shape) == 2 and "score" in name and (shape[0] > 1 or shape[1] == 2):
        return " " + advice_on_columns(values, name)
    return " If each entry is a row, pass its reshape(-1)."


def advice_on_columns(table: Array, name: str) -> str:
    """How to get one score a row from a model's columns. One logit alone does not rank the rows as the model does."""
    some = to_host(table[: min(table.shape[0], 1000), :])
    with np.errstate(all="ignore"):
        some = some.astype(np.float64) if some.dtype.kind in "fiub" else np.zeros(some.shape)
        shares = (some >= 0).all(where=~np.isnan(some)) and np.nanmax(abs(some.sum(axis=1) - 1), initial=0) <= 0.02
    if table.shape[1] > 2:
        return (
            "Pass the positive class's column if they are probabilities, or use evaluate_multilabel or "
            f"evaluate_multiclass{'' if shares else ', with logits=True if they are logits'}."
        )
    if shares:
        return (
            f"Pass the positive class's probability: {name}[:, 1] if it is the second of the model's classes, "
            f"and {name}[:, 0] if it is the first."
        )
    return (
        f"Its rows are not probabilities that sum to 1. If they are logits, pass the positive class's less the "
        f"other's: {name}[:, 1] - {name}[:, 0] if it is the second class. For two labels, use evaluate_multilabel."
    )


def read_numbers(given: object, name: str) -> Column:
    """One number a row, in its own dtype."""
    return as_numbers(read_column(given, name))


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
    strange = ~np.vectorize(_is_real, otypes=[bool])(values)
    if strange.any():
        rows = strange.reshape(len(values), -1).any(axis=1)
        found = column.find(rows, "non-numeric value")
        raise WrongRows([found], f": {values[strange][0]!r}. Convert it to numbers first.")
    numbers = np.array(values.tolist())
    if numbers.dtype.kind in "iub":
        return numbers
    if any(isinstance(value, Integral) and _rounded_as_float(int(value)) for value in values[_past_exact(numbers)]):
        raise InputError(f"{column.name} holds whole numbers that no one dtype can keep apart; pass their ranks.")
    return numbers if numbers.dtype.kind == "f" else numbers.astype(np.float64)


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
    return not isinstance(value, np.ndarray) and bool(value != value)


def library_of(given: object) -> str:
    return type(given).__module__.partition(".")[0]


def unwrap(given: object, name: str) -> Column:
    if type(given) is np.ndarray and given.dtype.isnative:
        return Column(given, name)
    if isinstance(given, Sourced):
        column = unwrap(given.values, given.name)
        column.place, column.from_file = given.place, given.from_file
        column.score_type = given.score_type or column.score_type
        return column
    if torch := sys.modules.get("torch"):
        if isinstance(given, torch.Tensor):
            return _from_torch(given, name, torch)
        if isinstance(given, list | tuple) and given and all(isinstance(row, torch.Tensor) for row in given):
            if len({row.shape for row in given}) > 1:
                raise _ragged(name)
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
    column = Column(_from_sequence(list(given) if isinstance(given, Iterator | ValuesView) else given, name), name)
    if isinstance(given, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        column.mark_missing(np.ma.getmaskarray(np.asanyarray(given)))
    return column


def _from_series(given: object, name: str) -> Column:
    from cutline.inputs.series import unpack  # only for users of pandas, Polars or Arrow

    found = unpack(given, name, library_of(given))
    column = Column(found.values, name)
    column.classes, column.ordered, column.index = found.classes, found.ordered, found.keys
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
        raise _ragged(name) from None
    # From a list, NumPy would turn NaN beside text into 'nan', and round a huge integer beside a float.
    kind = values.dtype.kind
    if listed and (kind in "US" or (kind == "f" and _past_exact(values).any())):
        return np.array(given, dtype=object)
    return values.astype(values.dtype.newbyteorder("="), copy=False) if kind in "fiu" else values


def _ragged(name: str) -> InputError:
    return InputError(f"the rows of {name} have different lengths. If they are batches, concatenate them first.")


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
