"""The few operations that differ between NumPy and the arrays of torch, CuPy and the Array API."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from cutline.threads import SPAN_ROWS, map_threads, spans

Array: TypeAlias = Any  # of NumPy, torch, CuPy or the Array API
Values: TypeAlias = Any  # a number, or an array of them
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
FEW_VALUES = 1 << 14


def namespace(array: Array) -> Any:
    """The Array API namespace of `array`."""
    if isinstance(array, np.ndarray):
        return np  # its own namespace; the compatible wrapper takes 200 ms to import
    from array_api_compat import array_namespace

    return array_namespace(array)


def to_host(array: Array) -> Array:
    """`array` as a NumPy array."""
    if isinstance(array, np.ndarray | np.generic):
        return array
    from array_api_compat import is_cupy_array, is_torch_array

    if is_torch_array(array):
        return array.cpu().numpy()
    return array.get() if is_cupy_array(array) else np.from_dlpack(array)


def on_device(value: Any) -> bool:
    """Whether this is an array of another library than NumPy."""
    return not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__")


def all_on_host(value: Any) -> Any:
    """`value` with any arrays in it, or in the tuples, lists and dicts that it is made of, as NumPy arrays."""
    if isinstance(value, dict):
        return {key: all_on_host(entry) for key, entry in value.items()}
    if type(value) in (list, tuple) or hasattr(value, "_make"):
        return getattr(value, "_make", type(value))(map(all_on_host, value))
    return to_host(value) if on_device(value) else value


class PickledOnHost:
    """Whoever loads a pickle may lack the device, and the library, that its arrays were on."""

    def __getstate__(self) -> dict[str, Any]:
        return all_on_host(vars(self))


def to_number(scalar: Array) -> Any:
    """An array of no dimensions as a Python number of the same kind."""
    return to_host(scalar).item()


def on_host_as_numbers(array: Array) -> Values:
    """A Python number for an array of no dimensions, and else a NumPy array."""
    array = to_host(array)
    return array if array.ndim else array.item()


def at_least(array: Array, least: float) -> Array:
    return np.maximum(array, least) if isinstance(array, np.ndarray) else namespace(array).clip(array, min=least)


def beside(array: Array, values: Any) -> Array:
    """`values` in the library and on the device of `array`."""
    xp = namespace(array)
    return xp.asarray(values if xp is np or not isinstance(values, np.ndarray) else values.copy(), device=array.device)


def type_name(array: Array) -> str:
    """`float32`, in whichever library."""
    return _dtype_name(array.dtype)


@lru_cache(typed=True)  # the dtypes of two libraries must not be compared
def _dtype_name(dtype: Any) -> str:
    return str(dtype).rpartition(".")[2]  # NumPy takes two microseconds to spell it


def owned(array: Array | None) -> Array | None:
    """A copy, which the caller's later changes cannot reach."""
    if not isinstance(array, np.ndarray):
        return None if array is None else namespace(array).asarray(array, copy=True)
    if array.ndim > 1 or len(array) <= 4 * SPAN_ROWS:
        return array.copy()
    return by_spans(array.__getitem__, len(array), array.dtype, 4 * SPAN_ROWS)


def as_float(array: Array) -> Array:
    if isinstance(array, np.ndarray):
        return array.astype(np.float64, copy=False)
    xp = namespace(array)
    return xp.astype(array, xp.float64, copy=False)


def dot(left: Array, right: Array) -> Array:
    """The sum of products along the last axis."""
    if isinstance(left, np.ndarray):  # vecdot holds the GIL, and calls BLAS, whose sums depend on its threads
        return np.einsum("...i,...i->...", left, right)
    return namespace(left).sum(left * right, axis=-1)


def steps(running: Array) -> Array:
    """What each entry adds to a running sum."""
    return running[..., 1:] - running[..., :-1]


def running_sum(values: Array) -> Array:
    """The sum before each entry, and the total."""
    if isinstance(values, np.ndarray) and values.dtype in (np.int64, np.float64):
        running = np.empty((*values.shape[:-1], values.shape[-1] + 1), values.dtype)  # NumPy's own would copy it again
        running[..., 0] = 0
        np.add.accumulate(values, axis=-1, out=running[..., 1:])
        return running
    return namespace(values).cumulative_sum(values, axis=-1, include_initial=True)


def extremes(array: Array) -> tuple[Any, Any]:
    """The smallest and the largest entry of a non-empty array, or NaN if it holds one."""
    if not isinstance(array, np.ndarray):
        xp = namespace(array)
        return to_number(xp.min(array)), to_number(xp.max(array))
    if array.size <= FEW_VALUES:
        return array.item(array.argmin()), array.item(array.argmax())  # these start quicker than min and max
    parts = spans(len(array), max(1, 2 * SPAN_ROWS * len(array) // array.size))
    found = np.array(map_threads(lambda span: (array[span].min(), array[span].max()), parts), array.dtype)
    return found.min().item(), found.max().item()


def highest(array: Array) -> Any:
    return extremes(array)[1]


def lowest(array: Array) -> Any:
    return extremes(array)[0]


def bits_used(integers: Array) -> int:
    """How many bits the largest of some NumPy integers takes, or 64 if one is negative. One pass checks both ends."""
    union = int(np.bitwise_or.reduce(integers))
    return union.bit_length() if union >= 0 else 64


def by_spans(function: Callable[[slice], Array], rows: int, dtype: Any, length: int = SPAN_ROWS) -> Array:
    """A NumPy array of `rows` values, filled span by span on all threads."""
    filled = np.empty(rows, dtype)
    map_threads(lambda span: filled.__setitem__(span, function(span)), spans(rows, length))
    return filled


def unique_inverse(values: Array) -> tuple[Array, Array]:
    """The distinct integers in order, on the host, and each entry's position among them. Small ones need no sort."""
    low, top = extremes(values) if isinstance(values, np.ndarray) and values.dtype.kind != "b" else (-1, 0)
    if low < 0 or top >= 4 * values.shape[0] + 1024:
        found, positions = namespace(values).unique_inverse(values)
        return to_host(found), positions
    seen = np.zeros(top + 1, bool)
    seen[values] = True
    (found,) = seen.nonzero()
    return found, values if len(found) > top else (seen.cumsum() - 1).take(values.astype(np.intp, copy=False))


def code_two_words(first_rows: list[Any], equals: Callable[[Any], Array]) -> tuple[Array, list[Any]] | None:
    """Codes and classes, if text holds just the two words that it starts with: comparing is quicker than hashing."""
    words = list(dict.fromkeys(first_rows))
    if len(words) != 2:
        return None
    first, second = map(equals, words)
    return (second.view(np.uint8), words) if np.count_nonzero(first | second) == len(first) else None


def first_true(mask: Array) -> int:
    return int(namespace(mask).nonzero(mask)[0][0])


def count_true(mask: Array) -> int:
    return int(namespace(mask).count_nonzero(mask))
